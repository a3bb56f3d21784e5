"""An export reads one state of a project, checks its files, and says how it was made."""

import json
import shutil

import cv2
import numpy as np
import pytest

from curate.curator import curate_take
from curate.export.export import export
from curate.project.pictures import TakePictures
from curate.review.review import Review
from curate.select.change_settings import change_settings
from smokekit.errors import SmokepairError
from smokekit.meter.version import METER_VERSION
from smokekit.version import VERSION
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.exports import exported
from tests.helpers.small_takes import SIZE, add_take, small_pictures, write_frames


def checksums(out):
    return (out / "SHA256SUMS").read_text()


@pytest.mark.parametrize("step", ["Checking the files", "Exporting"])
def test_changes_during_an_export_do_not_reach_it(project, tmp_path, step):
    change_settings(project, realign_px=8)
    for view in range(3):
        pictures = small_pictures(view, size=SIZE)
        pictures[3] = np.roll(pictures[3], 3, 1)
        last = add_take(project, f"room {view}", pictures)
    export(project, tmp_path / "quiet")
    assert any(row["realigned_px"] for row in exported(tmp_path / "quiet"))

    def interfere(now, *_):
        if now == step and not Review(project, last).decisions.ignored:
            change_settings(project, realign_px=0)
            Review(project, last).ignore([(0, 0, 0.5, 0.5)])
            project.move_take(last.id, "room 0")

    export(project, tmp_path / "busy", interfere)
    assert Review(project, last).decisions.ignored
    assert checksums(tmp_path / "busy") == checksums(tmp_path / "quiet")


def test_a_change_between_curating_and_the_snapshot_is_caught_up(project, tmp_path, monkeypatch):
    add_take(project, "room", small_pictures(0))

    def curate_then_change(*arguments):
        curate_take(*arguments)
        change_settings(project, saturated_above=0.5)

    monkeypatch.setattr("curate.export.snapshot.curate_take", curate_then_change)
    assert export(project, tmp_path / "out").pairs == 2


@pytest.mark.parametrize("eye", [0, 1])
def test_a_reference_that_was_overwritten_with_smoke_is_refused(run, project, tmp_path, eye):
    left, right = (write_frames(tmp_path / side, small_pictures(0)) for side in "lr")
    run("import", project.root, left, "--right", right)
    frames = sorted((project.root / project.clips(1)[eye].path).iterdir())
    for reference in frames[:2]:
        shutil.copyfile(frames[2], reference)
    assert run("export", project.root, tmp_path / "out").refused("checksum", "set it aside")
    assert not (tmp_path / "out").exists()


def test_a_file_that_changes_during_an_export_is_refused(project, tmp_path):
    add_take(project, "room", small_pictures(0))
    frames = sorted((project.root / project.clips(1)[0].path).iterdir())

    def overwrite(step, *_):
        if step == "Exporting":
            cv2.imwrite(str(frames[0]), cv2.imread(str(frames[3])))

    with pytest.raises(SmokepairError, match="checksum"):
        export(project, tmp_path / "out", overwrite)
    assert not (tmp_path / "out").exists()


def test_a_cached_picture_that_is_not_its_frame_is_decoded_again(project, video):
    take = synthetic.curate_file(project, video)[0]
    entries = sorted((project.cache / "pictures").iterdir())
    shutil.copyfile(entries[0], entries[1])
    entries[2].write_bytes(entries[2].read_bytes()[:-1000] + bytes(1000))
    entries[3].write_bytes(entries[3].read_bytes()[:-1000])
    pictures = TakePictures(project, take)
    ordinals = [int(entry.stem.split("-")[1]) for entry in entries[:4]]
    for cached, true in zip(pictures.read(ordinals), pictures.footage.read(ordinals), strict=True):
        assert np.array_equal(cached.eyes, true.eyes)


def test_the_summary_and_the_card_say_how_it_was_made(run, project, tmp_path):
    masked = add_take(project, "masked", small_pictures(0))
    clear = add_take(project, "clear", small_pictures(1, (0, 0, 0, 0)))
    aside = add_take(project, "aside", small_pictures(2))
    other = add_take(project, "other", small_pictures(3))
    run("aside", project.root, aside.name)
    run("ignore", project.root, masked.name, 0, 0, 48, 108)
    run("settings", project.root, "--take", masked.name, "moved_px=0.7")
    run("reviewed", project.root, masked.name)
    run("settings", project.root, "hash_bits=12")
    said = run("export", project.root, out := tmp_path / "out").out
    assert f"{clear.name} gave no pair, because no smoke shows" in said
    assert f"set aside ({aside.name})" in said
    assert "12.5% of all pixels" in said and f"25.0% in {masked.name}" in said
    details, card = (
        json.loads((out / "dataset.json").read_text()),
        (out / "README.md").read_text("utf-8"),
    )
    assert (details["smokepair_version"], details["meter_version"]) == (VERSION, METER_VERSION)
    assert details["takes"][other.name]["thresholds"] == details["thresholds"]
    own = details["takes"][masked.name]["thresholds"]
    assert own == details["thresholds"] | {"moved_px": 0.7, "hash_bits": 10}
    assert VERSION in card and all(f"`{name}`" in card for name in own) and "`moved_px` 0.7" in card
    said = run("export", project.root, out, "--reviewed-only").out
    assert {row["take"] for row in exported(out)} == {masked.name} and other.name in said
