"""Import, review and export, through the command line."""

import hashlib
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import av
import cv2
import numpy as np
import pytest

from curate.export.export import export
from curate.project.project import Project
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.exports import exported
from tests.helpers.numbered import decode_in_order
from tests.helpers.videos import H264, write


@pytest.fixture(scope="module")
def template(video, tmp_path_factory):
    project = Project.open_or_create(tmp_path_factory.mktemp("template") / "project")
    synthetic.curate_file(project, video)
    return project.root


@pytest.fixture
def folder(template, tmp_path):
    """Return a copied project with one curated take, called smoke."""
    return shutil.copytree(template, tmp_path / "mon projet é")


def verdicts(run, folder):
    return {row["frame"]: row for row in run("frames", folder, "--json").lines}


@pytest.mark.parametrize("name", ["variable-rate é #1.mp4", "late-start.ts"])
def test_each_exported_picture_is_the_frame_that_its_record_names(
    run, rise_and_fall, tmp_path, name
):
    source = write(
        tmp_path / name, options=H264 | {"crf": "20"}, frames=list(rise_and_fall.pictures())
    )
    in_order, before = decode_in_order(source), source.read_bytes()
    assert run("import", tmp_path / "p", source, "--scene", "=1+1 ../<b>").code == 0
    assert source.read_bytes() == before
    source.unlink()
    assert run("export", tmp_path / "p", tmp_path / "cached").code == 0
    shutil.rmtree(tmp_path / "p/cache")
    assert run("export", tmp_path / "p", tmp_path / "decoded").code == 0
    kept = [at for at, row in verdicts(run, tmp_path / "p").items() if row["status"] == "kept"]
    for out in ("cached", "decoded"):
        rows = exported(tmp_path / out)
        assert [row["frame"] for row in rows] == kept and len(kept) >= 17
        for row in rows:
            assert np.array_equal(row["smoky"], in_order[row["frame"]])
            assert np.array_equal(row["clean"], in_order[row["reference_frame"]])
            assert (
                row["scene"] == "=1+1 ../<b>" and rise_and_fall.density(row["reference_frame"]) == 0
            )


def test_a_folder_of_frames_is_read_in_natural_order_two_seconds_apart(run, room, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    script = synthetic.Script(room.clean, [(0, 0.95), (10, 0), (11, 0)], fps=1)
    for ordinal, picture in enumerate(script.pictures()):
        cv2.imwrite(str(frames / f"{ordinal}.png"), picture)
    assert run("import", tmp_path / "p", frames).code == 0
    rows = run("frames", tmp_path / "p", "--json").lines
    assert [row["time_s"] for row in rows] == list(range(0, 24, 2))
    assert (rows[0]["reason"], rows[10]["status"]) == ("saturated", "reference")
    assert [row["density"] for row in rows] == pytest.approx(
        list(map(script.density, range(12))), abs=0.03
    )


def test_bad_files_are_named_and_leave_nothing(run, video, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("fog at noon\n" * 500)
    (tmp_path / "cut.mp4").write_bytes(video.read_bytes()[:5000])
    (tmp_path / "mixed").mkdir()
    (tmp_path / "bare").mkdir()
    for name, width in (("1.png", 64), ("2.png", 80)):
        cv2.imwrite(str(tmp_path / "mixed" / name), np.zeros((48, width, 3), np.uint8))
    causes = {
        "gone.mp4": "does not exist",
        "empty.mp4": "is empty",
        "notes.txt": "no video",
        "cut.mp4": "cut off",
        "mixed": "80×48",
        "mixed/1.png": "single picture",
        "bare": "no pictures",
    }
    for name, cause in causes.items():
        assert run("import", tmp_path / "p", tmp_path / name).refused(tmp_path / name, cause)
    assert not (tmp_path / "p").exists()


def test_one_bad_file_does_not_lose_the_batch_and_a_file_comes_in_once(
    run, video, folder, tmp_path
):
    short = synthetic.write_video(tmp_path / "short.mp4", decode_in_order(video)[:3])
    result = run("import", folder, tmp_path / "gone.mp4", video, short)
    assert result.refused("gone.mp4") and "already in the project" in result.out
    assert "0 pairs" in result.out and "shorter than one sampling interval" in result.out
    assert run("import", folder, short, "--again").code == 0
    assert [take.name for take in Project(folder).takes()] == ["smoke", "short", "short (2)"]
    assert len(list((folder / "takes").iterdir())) == 3


def test_a_take_owns_a_checksummed_copy(video, folder):
    (clip,) = Project(folder).clips(1)
    assert hashlib.sha256((folder / clip.path).read_bytes()).hexdigest() == clip.sha256
    assert (folder / clip.path).read_bytes() == video.read_bytes()


def test_consecutive_clips_join_into_one_take(run, video, tmp_path):
    pictures = decode_in_order(video)[:120]
    clips = [
        synthetic.write_video(tmp_path / f"{n}.mp4", part)
        for n, part in enumerate((pictures[:50], pictures[50:]))
    ]
    assert run("import", tmp_path / "p", *clips, "--join").code == 0
    run("export", tmp_path / "p", tmp_path / "out")
    joined, rows = (
        [picture for clip in clips for picture in decode_in_order(clip)],
        exported(tmp_path / "out"),
    )
    assert rows[-1]["frame"] > 50
    assert all(
        np.array_equal(row["smoky"], joined[row["frame"]])
        and row["time_s"] == pytest.approx(row["frame"] / 10)
        for row in rows
    )


def test_a_stereo_pair_is_kept_or_dropped_whole(run, room, tmp_path):
    curve, spoil = [(0, 0), (2, 0), (14, 0.6)], [(7, 9, synthetic.box(colour=(0, 0, 255)))]
    left = synthetic.write_video(tmp_path / "l.mp4", synthetic.Script(room.clean, curve).pictures())
    right = synthetic.write_video(
        tmp_path / "r.mp4",
        synthetic.Script(room.clean[:, ::-1], curve, scene_events=spoil).pictures(),
    )
    assert run("import", tmp_path / "p", left, "--right", right).code == 0
    assert verdicts(run, tmp_path / "p")[80]["reason"] == "changed"
    run("export", tmp_path / "p", tmp_path / "out")
    rows, eyes = (
        exported(tmp_path / "out"),
        {"left": decode_in_order(left), "right": decode_in_order(right)},
    )
    assert [row["eye"] for row in rows] == ["left", "right"] * (len(rows) // 2) and len(rows) > 10
    assert [row["pair_id"] for row in rows[::2]] == [row["pair_id"] for row in rows[1::2]]
    assert all(np.array_equal(row["smoky"], eyes[row["eye"]][row["frame"]]) for row in rows)


def test_frames_of_another_size_are_never_paired(run, video, tmp_path):
    pictures = decode_in_order(video)
    parts = [pictures[:70], [cv2.resize(picture, (320, 180)) for picture in pictures[70:120]]]
    streams = [synthetic.write_video(tmp_path / "part.h264", part).read_bytes() for part in parts]
    (path := tmp_path / "resized.h264").write_bytes(b"".join(streams))
    assert run("import", tmp_path / "p", path).code == 0
    rows = verdicts(run, tmp_path / "p")
    assert {row["reason"] for at, row in rows.items() if at >= 70} == {"changed"}


def test_an_export_replaces_only_an_earlier_export_and_keeps_its_ids(run, folder, tmp_path):
    out = tmp_path / "out"
    run("export", folder, out)
    first = exported(out)
    run("drop", folder, "smoke", first[0]["frame"])
    assert run("export", folder, out).code == 0
    names = [row["smoky_file_name"] for row in first[1:]]
    assert [row["smoky_file_name"] for row in exported(out)] == names
    assert (
        len(list((out / "train/smoky").iterdir()))
        == len(list((out / "train/clean").iterdir()))
        == len(names)
    )
    (out / "train/mine.txt").write_text("precious")
    assert run("export", folder, out).refused(out, "train/mine.txt")
    assert (out / "train/mine.txt").read_text() == "precious"


def test_a_cancelled_export_leaves_the_earlier_one(folder, tmp_path):
    def cancel(step, done, total):
        if done == 5:
            raise KeyboardInterrupt

    result = export(Project(folder), tmp_path / "sets/out")
    with pytest.raises(KeyboardInterrupt):
        export(Project(folder), tmp_path / "sets/out", cancel)
    assert len(exported(result.out)) == result.pairs and list(result.out.parent.iterdir()) == [
        result.out
    ]


def test_a_take_whose_video_was_swapped_is_not_exported(run, video, folder, tmp_path):
    shutil.rmtree(folder / "cache")
    synthetic.write_video(
        folder / Project(folder).clips(1)[0].path,
        [picture[::-1] for picture in decode_in_order(video)],
    )
    assert run("export", folder, tmp_path / "out").refused("checksum")
    assert not (tmp_path / "out").exists()


def test_a_project_from_a_newer_version_is_refused_untouched(run, folder):
    with closing(sqlite3.connect(folder / "index.sqlite")) as index, index:
        index.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (folder / "index.sqlite").read_bytes()
    assert run("curate", folder).refused("index.sqlite", "newer")
    assert (folder / "index.sqlite").read_bytes() == before


def test_decisions_survive_measuring_again_and_can_be_undone(run, folder, tmp_path):
    before = verdicts(run, folder)
    inserted = next(at for at in range(61, 80) if at not in before)
    assert (
        run("keep", folder, "smoke", inserted).code
        == run("drop", folder, "smoke", "150-180").code
        == 0
    )
    assert run("settings", folder, "interval_s=3").code == 0
    after = verdicts(run, folder)
    assert after[inserted]["status"] == "kept" and 30 in after
    assert {row["reason"] for at, row in after.items() if 150 <= at <= 180} == {"manual"}
    assert any(150 <= at <= 180 for at in after.keys() - before.keys())
    run("settings", folder, "interval_s=2")
    assert run("undo", folder, "smoke").code == run("undo", folder, "smoke").code == 0
    assert verdicts(run, folder) == before
    assert run("undo", folder, "smoke").refused("nothing to undo")
    run("redo", folder, "smoke")
    assert verdicts(run, folder)[inserted]["origin"] == "manual"


def test_keeping_a_failing_frame_needs_confirming_and_its_row_names_the_check(
    run, folder, tmp_path
):
    assert run("keep", folder, "smoke", 125).refused("saturated", "--confirm")
    assert 125 not in verdicts(run, folder)
    assert run("keep", folder, "smoke", 125, "--confirm").code == 0
    assert "against a check" in run("export", folder, tmp_path / "out").out
    assert {
        row["frame"]: row["failed_check"]
        for row in exported(tmp_path / "out")
        if row["failed_check"]
    } == {125: "saturated"}
    assert run("keep", folder, "smoke", 0).refused("reference")
    assert run("keep", folder, "smoke", 9999).refused("0 to 250")


def test_a_new_threshold_selects_again_without_the_video_or_torch(run, folder):
    shutil.rmtree(folder / "takes")
    code = (
        "import sys, main\ntry: main.main()\nfinally: assert not {'torch', 'av'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", code, "settings", folder, "saturated_above=0.5"], check=True
    )
    assert (
        0.4
        < max(row["density"] for row in verdicts(run, folder).values() if row["status"] == "kept")
        <= 0.5
    )
    assert run("settings", folder, "moved_px=nan").refused("moved_px")
    assert run("settings", folder, "speed=3").refused("no setting speed")


def test_a_take_can_be_given_another_frame_or_another_takes_reference(
    run, room, video, folder, tmp_path
):
    assert run("reference", folder, "smoke", 100).refused("holds smoke", "--confirm")
    assert run("reference", folder, "smoke", 235).code == 0
    assert {row["reference_frame"] for row in verdicts(run, folder).values()} == {235}
    for name, clean in (("late", room.clean), ("bumped", synthetic.bump(3)(room.clean))):
        script = synthetic.Script(clean, [(0, 0.5), (6, 0.8)], depth=room.depth)
        run("import", folder, synthetic.write_video(tmp_path / f"{name}.mp4", script.pictures()))
        assert run("reference", folder, name, "--from-take", "smoke").code == 0
    run("export", folder, tmp_path / "out")
    borrowed = [row for row in exported(tmp_path / "out") if row["take"] != "smoke"]
    assert {row["take"] for row in borrowed} == {"late"}
    assert np.array_equal(borrowed[0]["clean"], decode_in_order(video)[235])


def test_an_ignored_region_no_longer_spoils_frames(run, room, tmp_path):
    screen = [(3, 99, synthetic.box(colour=(0, 0, 255)))]
    script = synthetic.Script(room.clean, [(0, 0), (2, 0), (8, 0.6)], scene_events=screen)
    run("import", tmp_path / "p", synthetic.write_video(tmp_path / "screen.mp4", script.pictures()))
    assert verdicts(run, tmp_path / "p")[60]["reason"] == "changed"
    assert run("ignore", tmp_path / "p", "screen", 110, 112, 62, 62).code == 0
    assert verdicts(run, tmp_path / "p")[60]["status"] == "kept"
    assert run("ignore", tmp_path / "p", "screen", 300, 0, 200, 50).refused("inside the picture")


def test_density_of_pictures(run, rise_and_fall, video, tmp_path):
    pictures = decode_in_order(video)
    paths = [tmp_path / f"{at}.png" for at in (90, 0, 50)]
    for path in paths:
        cv2.imwrite(str(path), pictures[int(path.stem)])
    lines = run("density", *paths, "--reference", paths[1], "--json").lines
    assert [line["file"] for line in lines] == list(map(str, paths))
    assert [line["density"] for line in lines] == pytest.approx([0.72, 0, 0.24], abs=0.03)
    cv2.imwrite(str(tmp_path / "small.png"), pictures[0][:100])
    assert run("density", tmp_path / "small.png", "--reference", paths[1]).refused(
        "384×100", "384×216"
    )


def test_damage_in_mid_video_makes_frames_corrupt_and_not_smoky(run, video, tmp_path):
    with av.open(str(video)) as source, av.open(str(tmp_path / "hurt.mkv"), "w") as hurt:
        stream = hurt.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            if index == 60:
                data = bytearray(bytes(packet))
                data[len(data) // 3 :] = bytes(
                    np.random.default_rng(0).integers(1, 255, len(data) - len(data) // 3, np.uint8)
                )
                packet.update(data)
            packet.stream = stream
            hurt.mux(packet)
    assert run("import", tmp_path / "p", tmp_path / "hurt.mkv").code == 0
    rows = verdicts(run, tmp_path / "p")
    assert {row["reason"] for row in rows.values() if 6 <= row["time_s"] < 8} == {"corrupt"}
    after = next(row for row in rows.values() if row["time_s"] >= 8)
    assert after["status"] == "kept" and abs(after["density"] - 0.12 * (after["time_s"] - 3)) < 0.03
