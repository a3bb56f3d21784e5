"""The imaging model, and the simulated scenes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smokekit.imaging.model import Turbulence, base_for_density, transmission, veil
from smokekit.imaging.optics import Camera, Photographer, Smoke
from smokekit.scenes.catalogue import SETTINGS, make_scene
from tests.helpers.small_takes import SIZE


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


@pytest.mark.parametrize("gamma", [1, 2.2])
def test_smoke_is_mixed_in_the_cameras_light_and_its_truth_is_on_stored_values(gamma):
    clean, light = (np.full((36, 64, 3), level, np.float32) for level in (60, 220))
    smoke = Smoke(np.full((36, 64), 0.7, np.float32), light)
    photo = Photographer(clean, Camera(gamma), (16, 9)).take(smoke)
    expected = 255 * (0.7 * (60 / 255) ** gamma + 0.3 * (220 / 255) ** gamma) ** (1 / gamma)
    assert photo.picture == pytest.approx(expected, abs=0.1)
    assert photo.opacity.mean() == pytest.approx(0.3 if gamma == 1 else 0.66, abs=0.03)
