"""The meter on smoke that it was not trained on."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import cv2
import imagehash
import numpy as np
import pytest
from PIL import Image

from curate.measure.hashing import perceptual_hash
from curate.select.checks.frame_checks import own_verdict
from curate.select.comparison import comparison_of
from curate.select.settings import Settings
from smokekit.imaging.jet import Jet
from smokekit.imaging.optics import Camera, Photographer, Smoke
from smokekit.meter.engine import WEIGHTS, through_onnx, through_torch
from smokekit.meter.meter import Meter, single_frame_density
from smokekit.meter.pyramid import build_pyramid
from smokekit.meter.reading import Finding
from smokekit.meter.training.clips import make_clip
from smokekit.meter.training.footage import HELD_OUT_VIEWS, load_footage
from smokekit.scenes.catalogue import make_scene
from smokekit.scenes.props import BurntInClock
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.small_takes import SIZE


def smoky(scene, density, smoke="white", **events):
    """Return a clean picture and a smoky one."""
    curve = [(0, 0), (1, density)]
    return list(
        synthetic.Script(scene.clean, curve, smoke, scene.depth, fps=1, **events).pictures()
    )


def read(clean, frame, ignored=()):
    return comparison_of(Meter(build_pyramid(clean), ignored).read([build_pyramid(frame)]))


@pytest.mark.parametrize("smoke", synthetic.SMOKES)
def test_density_is_right_for_each_kind_of_smoke(room, smoke):
    errors = [
        read(*smoky(room, density, smoke)).density - density for density in (0, 0.1, 0.4, 0.7, 0.95)
    ]
    assert np.abs(errors).mean() < 0.02


def test_a_black_border_and_a_burnt_in_clock_are_neither_smoke_nor_change():
    scene = make_scene("endoscope", 7002, (640, 360))
    whole = smoky(scene, 0.5)
    inside = cv2.resize(scene.aperture, (64, 36)) > 0.5
    truth = 1 - read(*whole).readings[0].transmission[inside].mean()
    clean, frame = ((reading * scene.aperture[..., None]).astype(np.uint8) for reading in whole)
    for picture, time_s in ((clean, 0), (frame, 3777)):
        BurntInClock(np.random.default_rng(4), scene.size).stamp(picture, time_s)
    reading = read(clean, frame)
    assert reading.density == pytest.approx(truth, abs=0.02)
    assert reading.changed_share == 0 and reading.shift_px < 0.2


@pytest.mark.parametrize("density", [0, 0.5, 0.8])
@pytest.mark.parametrize("pixels", [0.3, 2, 25])
def test_a_shift_of_any_size_is_measured_through_smoke(room, density, pixels):
    reading = read(*smoky(room, density, camera_events=[(0.5, 2, synthetic.bump(pixels))]))
    assert reading.shift_px == pytest.approx(pixels, abs=0.15)
    assert reading.density == pytest.approx(density, abs=0.06)


def test_a_turn_of_the_camera_about_its_axis_counts_as_a_shift(room):
    turn = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), 0.6, 1)
    events = [
        (0.5, 2, lambda picture: cv2.warpAffine(picture, turn, SIZE, borderMode=cv2.BORDER_REFLECT))
    ]
    assert read(*smoky(room, 0.3, camera_events=events)).shift_px == pytest.approx(1.33, abs=0.2)


def test_an_object_is_marked_where_it_is_unless_its_region_is_ignored(room):
    pictures = smoky(room, 0.4, scene_events=[(0.5, 2, synthetic.box(colour=(30, 30, 220)))])
    reading = read(*pictures)
    assert reading.changed_share == pytest.approx(0.03, abs=0.012)
    rows, columns = np.nonzero(reading.cells(Finding.OBJECT)[0])
    assert 0.28 < columns.mean() / 64 < 0.45 and 0.5 < rows.mean() / 36 < 0.8
    assert read(*pictures, [(0.27, 0.5, 0.47, 0.82)]).changed_share == 0


def test_an_object_as_bright_as_its_background_shows_by_its_colour_in_thick_smoke(room):
    def stain(picture):
        picture = picture.copy()
        picture[100:150, 60:110] += (-30, 27, -42)
        return picture

    assert read(*smoky(room, 0.8, scene_events=[(0.5, 2, stain)])).changed_share > 0.005


@pytest.mark.parametrize("size", [(640, 360), (1920, 1080)])
def test_a_thin_tip_that_slides_five_pixels_along_itself_is_a_change(size):
    tissue = make_scene("endoscope", 7003, size)

    def with_tip(right_px):
        picture, side = tissue.clean.copy(), round((0.003 * size[0] * size[1]) ** 0.5)
        picture[size[1] // 5 :][: side // 2, size[0] // 3 + right_px :][:, : 2 * side] = 150
        return picture

    scene = replace(tissue, clean=with_tip(0))
    assert read(*smoky(scene, 0.5)).changed_share == 0
    moved = read(*smoky(scene, 0.5, scene_events=[(0.5, 2, lambda _: with_tip(5))]))
    assert moved.changed_share > 0.001 or moved.warp_px > 0.8


def test_a_frame_alone_reads_denser_with_more_smoke(room):
    densities = [
        single_frame_density(build_pyramid(smoky(room, density)[1])) for density in (0, 0.4, 0.8)
    ]
    assert densities[0] < 0.1 < densities[1] < 0.6 < densities[2]


def test_an_even_veil_over_a_busy_picture_shows_in_its_blacks():
    blocks = np.random.default_rng(5).integers(256, size=(36, 64, 3), dtype=np.uint8)
    clean = cv2.resize(blocks, SIZE, interpolation=cv2.INTER_NEAREST)
    assert single_frame_density(build_pyramid(clean)) < 0.2
    assert (
        single_frame_density(build_pyramid(cv2.convertScaleAbs(clean, alpha=0.55, beta=0.45 * 215)))
        > 0.4
    )


def test_the_weights_are_small_and_their_training_runs_from_a_seed(room, tmp_path):
    assert WEIGHTS.stat().st_size < 3_000_000
    (tmp_path / "plumes").mkdir()
    curve = [(0, 0), (3, 0), (4, 0.4), (11, 0.5)]
    pictures = list(synthetic.Script(room.clean[:180, :180], curve, fps=1).pictures())
    clips = {"0-8-trained": "CCCCSSSSSSSS", f"{HELD_OUT_VIEWS[0]}-held-out": "CCCC"}
    synthetic.write_video(
        tmp_path / "plumes/0-8-trained.mp4", pictures
    )  # The other is never opened.
    (tmp_path / "plumes/labels.json").write_text(json.dumps(clips))
    footage = load_footage(tmp_path)
    assert footage.clips[0].letters == clips["0-8-trained"]
    first, again = (make_clip((1, 5), (112, 80), footage) for _ in range(2))
    assert all(np.array_equal(*parts) for parts in zip(first, again, strict=True))
    out = tmp_path / "weights.safetensors"
    options = [tmp_path, "--out", out, "--clips", "4", "--steps", "4"]
    subprocess.run([sys.executable, "-m", "smokekit.meter.training.train", *options], check=True)
    assert out.stat().st_size == WEIGHTS.stat().st_size


@pytest.mark.parametrize("size", [(256, 144), (32, 32), (112, 80), (176, 208)])
def test_the_shipped_graphs_give_what_torch_does_and_report_to_nobody(rise_and_fall, size):
    clean, *_, smoky = (cv2.resize(its, size)[None] for its in islice(rise_and_fall.pictures(), 70))
    for name, inputs in (("pair", (smoky, clean)), ("single_frame", (smoky,))):
        apart = through_onnx(name)(*inputs) - through_torch(name, "cpu")(*inputs)
        assert np.abs(apart).max() < 1e-3
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_the_perceptual_hash_is_the_usual_one(rise_and_fall):
    for picture in islice(rise_and_fall.pictures(), 0, 90, 30):
        small = cv2.resize(
            cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), (32, 32), interpolation=cv2.INTER_AREA
        )
        assert perceptual_hash(picture) % 2**64 == int(
            str(imagehash.phash(Image.fromarray(small))), 16
        )


def test_smoke_that_only_adds_light_has_density(room):
    clean, frame = (cv2.convertScaleAbs(room.clean * 0.7, beta=lift) for lift in (0, 30))
    reading = read(clean, frame)
    assert reading.density == pytest.approx(np.mean(30 / (265 - clean.astype(float))), abs=0.04)
    assert own_verdict(reading, Settings()) is None


@pytest.mark.parametrize("seed", range(4))
def test_an_opaque_jet_and_its_shadow_are_smoke_in_the_picture_that_holds_them(room, seed):
    jet = Jet(np.random.default_rng(seed), SIZE, (0.15, 0.8), -0.5, 0.55).at(2)
    light = np.full_like(room.clean, 225)
    smoke = jet.before(Smoke(np.ones_like(room.depth), light), light, 0.3)
    photo = Photographer(room.clean, Camera(), (64, 36)).take(smoke)
    clean, frame = (cv2.convertScaleAbs(picture) for picture in (room.clean, photo.picture))
    assert jet.opacity.max() > 0.95 and own_verdict(read(clean, frame), Settings()) is None
    back = read(frame, clean)
    assert back.reference_smoke_share > 0.03 > back.smoke_share


def test_a_near_thing_before_a_far_wall_is_no_change_in_smoke():
    scene = make_scene("daylight", 9003, (1920, 1080))
    curve = list(enumerate((0, 0.4, 0.5, 0.6, 0.65)))
    clean, *smoky = map(
        build_pyramid, synthetic.Script(scene.clean, curve, depth=scene.depth, fps=1).pictures()
    )
    readings = Meter(clean).read(smoky)
    assert not any(Finding.OBJECT.cells(reading.findings).any() for reading in readings)
