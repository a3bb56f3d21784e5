"""The imaging model, and the meter on smoke that it was not trained on."""

import json
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import made_takes as made
from curate.select.checks import own_verdict
from curate.select.figures import figures_of
from curate.select.settings import Settings
from smokekit.imaging.jet import Jet
from smokekit.imaging.model import Turbulence, base_for_density, transmission, veil
from smokekit.imaging.optics import Camera, Photographer, Smoke
from smokekit.meter.look import look_at
from smokekit.meter.meter import Meter, lone_density
from smokekit.meter.network import WEIGHTS
from smokekit.meter.reading import Finding
from smokekit.meter.training.clips import make_clip
from smokekit.meter.training.footage import HELD_OUT_VIEWS, load_footage
from smokekit.scenes.catalogue import SETTINGS, make_scene
from smokekit.scenes.props import BurntInClock
from tests.conftest import SIZE


def smoky(scene, density, smoke="white", **events):
    """Return a clean picture and a smoky one."""
    curve = [(0, 0), (1, density)]
    return list(made.Script(scene.clean, curve, smoke, scene.depth, fps=1, **events).pictures())


def read(clean, frame, ignored=()):
    return figures_of(Meter(look_at(clean), ignored).read([look_at(frame)]))


@given(st.floats(0, 0.98), st.floats(0, 255), st.floats(0, 100))
def test_the_model_gives_the_density_asked_for_and_mixes_scene_and_smoke(
    room, density, light, time_s
):
    pattern = Turbulence(np.random.default_rng(3), SIZE).at(time_s)
    through = transmission(base_for_density(pattern, room.depth, density) * pattern, room.depth)
    assert 1 - through.mean() == pytest.approx(density, abs=0.01)
    expected = room.clean * through[..., None] + light * (1 - through[..., None])
    assert np.allclose(
        veil(room.clean, through, np.full_like(room.clean, light)), expected, atol=0.01
    )


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_seed_gives_one_scene_and_another_seed_another(setting):
    first, again, other = (make_scene(setting, seed, (128, 72)).clean for seed in (1, 1, 2))
    assert np.array_equal(first, again) and np.abs(first - other).mean() > 10


@pytest.mark.parametrize("smoke", made.SMOKES)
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
    clean, frame = ((one * scene.aperture[..., None]).astype(np.uint8) for one in whole)
    for picture, time_s in ((clean, 0), (frame, 3777)):
        BurntInClock(np.random.default_rng(4), scene.size).stamp(picture, time_s)
    reading = read(clean, frame)
    assert reading.density == pytest.approx(truth, abs=0.02)
    assert reading.changed_share == 0 and reading.shift_px < 0.2


@pytest.mark.parametrize("density", [0, 0.5, 0.8])
@pytest.mark.parametrize("pixels", [0.3, 2, 25])
def test_a_shift_of_any_size_is_measured_through_smoke(room, density, pixels):
    reading = read(*smoky(room, density, camera_events=[(0.5, 2, made.bump(pixels))]))
    assert reading.shift_px == pytest.approx(pixels, abs=0.15)
    assert reading.density == pytest.approx(density, abs=0.06)


def test_a_turn_of_the_camera_about_its_axis_counts_as_a_shift(room):
    turn = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), 0.6, 1)
    events = [
        (0.5, 2, lambda picture: cv2.warpAffine(picture, turn, SIZE, borderMode=cv2.BORDER_REFLECT))
    ]
    assert read(*smoky(room, 0.3, camera_events=events)).shift_px == pytest.approx(1.33, abs=0.2)


def test_an_object_is_marked_where_it_is_unless_its_region_is_ignored(room):
    pictures = smoky(room, 0.4, scene_events=[(0.5, 2, made.box(colour=(30, 30, 220)))])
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
    densities = [lone_density(look_at(smoky(room, density)[1])) for density in (0, 0.4, 0.8)]
    assert densities[0] < 0.1 < densities[1] < 0.6 < densities[2]


def test_an_even_veil_over_a_busy_picture_shows_in_its_blacks():
    blocks = np.random.default_rng(5).integers(256, size=(36, 64, 3), dtype=np.uint8)
    clean = cv2.resize(blocks, SIZE, interpolation=cv2.INTER_NEAREST)
    assert lone_density(look_at(clean)) < 0.2
    assert lone_density(look_at(cv2.convertScaleAbs(clean, alpha=0.55, beta=0.45 * 215))) > 0.4


def test_the_weights_are_small_and_their_training_runs_from_a_seed(room, tmp_path):
    assert WEIGHTS.stat().st_size < 3_000_000
    (tmp_path / "plumes").mkdir()
    curve = [(0, 0), (3, 0), (4, 0.4), (11, 0.5)]
    pictures = list(made.Script(room.clean[:180, :180], curve, fps=1).pictures())
    clips = {"0-8-trained": "CCCCSSSSSSSS", f"{HELD_OUT_VIEWS[0]}-held-out": "CCCC"}
    made.write_video(tmp_path / "plumes/0-8-trained.mp4", pictures)  # The other is never opened.
    (tmp_path / "plumes/labels.json").write_text(json.dumps(clips))
    footage = load_footage(tmp_path)
    assert footage.clips[0].letters == clips["0-8-trained"]
    first, again = (make_clip((1, 5), (112, 80), footage) for _ in range(2))
    assert all(np.array_equal(*parts) for parts in zip(first, again, strict=True))
    out = tmp_path / "weights.safetensors"
    options = [tmp_path, "--out", out, "--clips", "4", "--steps", "4"]
    subprocess.run([sys.executable, "-m", "smokekit.meter.training.train", *options], check=True)
    assert out.stat().st_size == WEIGHTS.stat().st_size


@pytest.mark.parametrize("gamma", [1, 2.2])
def test_smoke_is_mixed_in_the_cameras_light_and_its_truth_is_on_stored_values(gamma):
    clean, light = (np.full((36, 64, 3), level, np.float32) for level in (60, 220))
    smoke = Smoke(np.full((36, 64), 0.7, np.float32), light)
    photo = Photographer(clean, Camera(gamma), (16, 9)).take(smoke)
    expected = 255 * (0.7 * (60 / 255) ** gamma + 0.3 * (220 / 255) ** gamma) ** (1 / gamma)
    assert photo.picture == pytest.approx(expected, abs=0.1)
    assert photo.opacity.mean() == pytest.approx(0.3 if gamma == 1 else 0.66, abs=0.03)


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
    clean, frame = (cv2.convertScaleAbs(one) for one in (room.clean, photo.picture))
    assert jet.opacity.max() > 0.95 and own_verdict(read(clean, frame), Settings()) is None
    back = read(frame, clean)
    assert back.reference_smoke_share > 0.03 > back.smoke_share
