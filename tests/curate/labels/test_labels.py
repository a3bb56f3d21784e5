"""Calibration, depth and masks, and their way through an export."""

import json

import cv2
import numpy as np
import pytest

from curate.labels.calibration_files import read_calibration
from curate.project.project import Project
from smokekit.scenes.catalogue import make_scene
from smokekit.scenes.stereo import SecondEye
from tests.helpers.exports import exported
from tests.helpers.small_takes import add_take, small_pictures, write_frames
from tests.helpers.stereo import EYE, TAKE, board_views, depth_error


@pytest.fixture(scope="module")
def rig():
    return SecondEye(make_scene("endoscope", 5, EYE), 80)


def label_of(out, row, role):
    return cv2.imread(str(out / row["split"] / row[f"{role}_file"]), cv2.IMREAD_UNCHANGED)


def test_depth_on_the_simulated_rig_is_true_to_three_percent(stereo, rig):
    error, valid = depth_error(Project(stereo), rig)
    assert error < 0.03 and valid > 0.3


def test_pictures_depth_masks_and_intrinsics_go_through_one_geometry(run, stereo, tmp_path):
    out = tmp_path / "out"
    assert run("depth", stereo).code == 0
    assert run("mask", stereo, TAKE, "--brush", "200,150,12", "--name", "<b>tip").code == 0
    run("export", stereo, out)
    whole = exported(out)[0]
    assert run("export", stereo, out, "--crop", "60,40,280,200", "--size", "210x150").code == 0
    left, right = exported(out)[:2]
    assert (left["eye"], right["eye"], right["mask1_file"]) == ("left", "right", "")
    assert left["fx"] == pytest.approx(0.75 * whole["fx"], abs=0.001)
    assert left["cx"] == pytest.approx(0.75 * (whole["cx"] - 60 + 0.5) - 0.5, abs=0.001)
    depth, valid = label_of(out, left, "depth"), label_of(out, left, "valid") > 0
    assert ((depth > 0) == valid).all()
    # The exported depth and intrinsics must carry the right picture onto the left one.
    rows, columns = np.indices(depth.shape, np.float32)
    disparity = left["fx"] * left["baseline_mm"] / np.maximum(depth, 1)
    misses = [
        np.abs(
            cv2.remap(right["clean"].astype("f"), columns - disparity + off, rows, 1)
            - left["clean"]
        )[valid].mean()
        for off in (-0.5, 0, 0.5)
    ]
    assert misses[1] < 0.95 * min(misses[0], misses[2])
    assert 0.5 < (label_of(out, left, "mask1") > 0).sum() / (np.pi * 9**2) < 1.5
    card = (out / "README.md").read_text()
    assert (
        "model-labelled (opencv-sgbm)" in card
        and "(&lt;b&gt;tip): 1 reference picture drawn" in card
    )
    assert run("export", stereo, out, "--eye", "right").code == 0
    assert {row["eye"] for row in exported(out)} == {"right"}
    assert run("labels", stereo, TAKE, "--remove-depth").out.count("\n") == 1


def test_a_checkerboard_take_recovers_the_rig(run, stereo, rig, tmp_path):
    write_frames(tmp_path / "board", board_views(rig.calibration, 12))
    run("import", stereo, tmp_path / "board", "--stereo", "side-by-side")
    assert run(
        "calibrate", stereo, "--take", "board", "--square-mm", 4, "--corners", "7x6"
    ).refused("7×6")
    assert run("calibrate", stereo, "--take", "board", "--square-mm", 4).code == 0
    found = Project(stereo).setting("calibration")
    assert found["K1"][0][0] == pytest.approx(rig.calibration["K1"][0][0], rel=0.02)
    assert np.linalg.norm(found["T"]) == pytest.approx(4, rel=0.02)


def test_a_calibration_reads_the_same_in_every_form(rig, tmp_path):
    values = rig.calibration
    (tmp_path / "plain.json").write_text(
        "\ufeff" + json.dumps(values, indent=1), "utf-8", newline="\r\n"
    )
    for name in ("a.json", "a.yml", "a.xml"):
        storage = cv2.FileStorage(str(tmp_path / name), cv2.FILE_STORAGE_WRITE)
        for key, numbers in values.items():
            storage.write(key.replace("K", "M"), np.array(numbers, float))
        storage.release()
    for path in tmp_path.iterdir():
        assert read_calibration([path]).values() == values


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"image_size": [1280, 1024]}, "1280×1024, and these are 384×288"),
        ({"R": [0.03, 0, 0]}, "out of level"),
        ({"T": [-0.004, 0, 0]}, "millimetres"),
        ({"T": [4, 0, 0]}, "to the right"),
        ({"D1": [0, 0]}, "“D1”"),
        ({"K2": "none"}, "“K2”"),
    ],
)
def test_a_calibration_that_does_not_fit_is_refused(run, stereo, rig, tmp_path, change, words):
    (tmp_path / "rig.json").write_text(json.dumps(rig.calibration | change))
    assert run("calibrate", stereo, tmp_path / "rig.json").refused(words)
    assert Project(stereo).setting("calibration") is None


def test_imported_maps_are_carried_to_every_pair(run, project, tmp_path):
    take = add_take(project, "room", small_pictures(0)).name
    depth = np.arange(108 * 192, dtype=np.uint16).reshape(108, 192)
    for name, values in {
        "depth": depth,
        "mask": np.uint8(depth > 9000),
        "small": depth[1:],
    }.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), values)
    assert run("import-depth", project.root, take, tmp_path / "small.png").refused("192×107")
    assert run("import-depth", project.root, take, tmp_path / "mask.png").refused("16 bits")
    run("import-depth", project.root, take, tmp_path / "depth.png", "--unit-mm", 0.25)
    run("mask", project.root, take, "--file", tmp_path / "mask.png")
    run("export", project.root, tmp_path / "out")
    for row in (rows := exported(tmp_path / "out")):
        assert (label_of(tmp_path / "out", row, "depth") == depth / 4).all()
        assert (label_of(tmp_path / "out", row, "mask1") == 255 * (depth > 9000)).all()
    assert len(rows) == 3 and "model-labelled" not in (tmp_path / "out/README.md").read_text()
    run("reference", project.root, take, 1)
    run("export", project.root, tmp_path / "out")
    assert all(row["depth_file"] and row["reference_frame"] for row in exported(tmp_path / "out"))
    assert run("labels", project.root, take, "--frame", 1, "--remove-depth").code == 0


def test_a_model_that_cannot_be_had_is_named(run, project, tmp_path):
    take = add_take(project, "room", small_pictures(0)).name
    assert run("mask", project.root, take, "--erase", "9,9,5").refused("empty")
    assert run("mask", project.root, take, "--click", "500,9").refused("outside the picture")
    assert run("mask", project.root, take, "--click", "9,9", "--model", tmp_path).refused(tmp_path)
