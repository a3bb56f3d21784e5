"""Importing a folder: nothing is passed over in silence, and a bad source spoils no other."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest

from curate.ingest.head_start import HeadStart
from curate.ingest.importer import import_take, inspect
from curate.measure.measurer import Measurer
from curate.project.frames import list_frames, load_measurements
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.review.review import Review
from smokekit.scenes.catalogue import SETTINGS, make_scene
from smokekit.video.errors import VideoError
from smokekit.video.like_halves import stereo_layout_of
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.awkward import ffmpeg, plain_pictures
from tests.helpers.exports import exported
from tests.helpers.small_takes import add_take, small_pictures, write_frames


def test_files_are_known_by_content_and_the_rest_is_named(run, project, tmp_path):
    (folder := tmp_path / "card").mkdir()
    for view, (name, kind) in enumerate(
        {"a.mp4": "mp4", "b.h264": "h264", "c.rec": "mpegts"}.items()
    ):
        ffmpeg(folder / name, plain_pictures(view), "-c:v", "libx264", "-f", kind)
    cv2.imwrite(str(folder / "a.jpg"), plain_pictures()[0])
    write_frames(folder / "more", plain_pictures())
    strangers = ["notes.txt", "b.idx", "IMG_1.CR2"]
    for name in [*strangers, "broken.mp4", "Thumbs.db", ".DS_Store", "._a.mp4"]:
        (folder / name).write_bytes(b"fog at noon\n" * 99)
    said = run("import", project.root, folder)
    assert said.refused("broken.mp4") and [take.name for take in project.takes()] == ["a", "b", "c"]
    assert "Left out 5 items" in said.out
    assert all(name in said.out for name in [*strangers, "a.jpg", "more"])


def test_a_folder_with_no_footage_of_its_own_is_searched(run, project, tmp_path):
    for view, name in enumerate(["DCIM/100", "DCIM/101"]):
        write_frames(tmp_path / "card" / name, small_pictures(view))
    assert run("import", project.root, tmp_path).code == 0
    assert [take.name for take in project.takes()] == ["100", "101"]


def test_the_rate_of_any_video_can_be_given_and_is_never_guessed(run, project, tmp_path):
    bare = ffmpeg(tmp_path / "a.mjpeg", plain_pictures())
    assert run("import", project.root, bare).refused("frame rate", "--fps")
    lapse = ffmpeg(tmp_path / "lapse.mp4", plain_pictures(1), rate=25)
    assert run("import", project.root, bare, lapse, "--fps", 0.5).code == 0
    assert [row.time_s for row in list_frames(project)] == [*range(0, 16, 2)] * 2


def test_a_take_that_cannot_be_curated_leaves_nothing(run, project, tmp_path, monkeypatch):
    def fail(*_):
        raise VideoError("it is damaged.")

    monkeypatch.setattr("smokekit.video.reader.VideoReader.read", fail)
    video, frames = (
        ffmpeg(tmp_path / "a.mp4", plain_pictures()),
        write_frames(tmp_path / "b", small_pictures(1)),
    )
    assert run("import", project.root, video, frames).refused(
        "a.mp4 was not imported: it is damaged"
    )
    assert list(project.scenes()) == ["b"] and len(list((project.root / "takes").iterdir())) == 1


@pytest.mark.parametrize("curated", [True, False])
def test_an_export_names_an_unreadable_take_and_writes_the_rest(run, project, tmp_path, curated):
    lost, good = (add_take(project, f"room {view}", small_pictures(view)) for view in (0, 1))
    borrower = add_take(project, "room 0", small_pictures(0, (0, 0, 0.2, 0.3), seed=1))
    Review(project, borrower).borrow_reference(lost.id)
    shutil.rmtree(project.root / lost.folder)
    if not curated:
        with project.index.write() as connection:
            connection.exec_driver_sql("DELETE FROM measurements")
            connection.exec_driver_sql("UPDATE takes SET selected_with = 'old'")
    said = run("export", project.root, tmp_path / "out")
    assert said.code == 1 and f"Take {lost.name} cannot be read" in said.err and "aside" in said.err
    assert borrower.name in said.out + said.err
    assert {row["take"] for row in exported(tmp_path / "out")} == {good.name}


@pytest.mark.parametrize("how", ["layout", "import"])
def test_stereo_that_came_in_as_mono_is_noticed_and_can_be_corrected(run, project, tmp_path, how):
    left = small_pictures(0, size=(320, 216))
    both = write_frames(tmp_path / "both", [np.vstack([eye, np.roll(eye, -6, 1)]) for eye in left])
    assert "seems to be top-bottom stereo" in run("import", project.root, both).out
    assert "top-bottom stereo" in run("export", project.root, tmp_path / "out").out
    run("drop", project.root, "both", 3)
    run("ignore", project.root, "both", 0, 0, 20, 20)
    words = ("both", "top-bottom") if how == "layout" else (both, "--stereo", "top-bottom")
    said = run(how, project.root, *words)
    assert said.code == 0 and "seems to be" not in said.out and len(project.takes()) == 1
    run("export", project.root, tmp_path / "out")
    rows = [row for row in exported(tmp_path / "out") if row["eye"] == "left"]
    assert [row["frame"] for row in rows] == [2, 4]
    assert all(np.array_equal(row["smoky"], left[row["frame"]]) for row in rows)
    run("reviewed", project.root, "both")
    assert run("layout", project.root, "both", "mono").refused("reviewed")


@pytest.mark.parametrize("setting", SETTINGS)
def test_only_two_eyes_have_like_halves(setting):
    for seed in range(3):
        scene = make_scene(setting, 400 + seed, (384, 288))
        left = scene.clean.astype(np.uint8)
        right = np.roll(left, (1, -9), (0, 1))
        assert stereo_layout_of(left) is None
        assert stereo_layout_of(np.hstack([left, right])[:, ::2].copy()) == "side-by-side"


def test_importing_the_original_again_restores_a_take(run, project, tmp_path):
    sources = (
        ffmpeg(tmp_path / "a.mp4", plain_pictures()),
        write_frames(tmp_path / "b", small_pictures(1)),
    )
    run("import", project.root, *sources)
    shutil.rmtree(project.root / project.take(1).folder)
    next((project.root / project.clips(2)[0].path).iterdir()).unlink()
    said = run("import", project.root, *sources, "--fps", 9).out
    assert said.count("restored") == said.count("keeps the frame rate") == 2
    assert run("check", project.root).code == 0 and len(project.takes()) == 2


def test_a_batch_is_measured_once_and_its_export_finds_the_cache(
    run, project, video, tmp_path, monkeypatch
):
    synthetic.curate_file(alone := Project.open_or_create(tmp_path / "alone"), video)
    measured, real = [], Measurer.readings

    def noting(self, ordinals, reference):
        measured.append(reference.take_id)
        return real(self, ordinals, reference)

    monkeypatch.setattr(Measurer, "readings", noting)
    assert run("import", project.root, video, video, video, video, "--again").code == 0
    assert set(measured) == {0}
    for take in project.takes():
        rows = [(row.ordinal, row.status, row.density) for row in list_frames(project, take.id)]
        assert rows == [(row.ordinal, row.status, row.density) for row in list_frames(alone)]
    pictures = TakePictures(project, project.take(1))
    costly = next(
        at for at, status, _ in rows if status == "kept" and pictures.footage.cost[at] > 5
    )
    monkeypatch.setattr(pictures.footage, "read", lambda ordinals: iter(()))
    assert pictures.frame(costly).ordinal == costly


def test_a_source_that_changes_during_its_import_is_measured_from_the_copy(
    project, video, tmp_path
):
    incoming = inspect([source := Path(shutil.copy(video, tmp_path))])
    with ThreadPoolExecutor(1) as pool:
        start = HeadStart(project, incoming, pool)
    os.utime(source, (1, 1))
    start.hand_over(take := import_take(project, incoming), lambda *step: None)
    assert not load_measurements(project, take.id)
