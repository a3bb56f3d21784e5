"""Varied smoke over a clean picture, through the one imaging model."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from desmoke.synthesis.looks import Haze, Look
from smokekit.arrays import Field, Picture, Size, size_of
from smokekit.imaging import optics
from smokekit.imaging.borders import black_border, brightest
from smokekit.imaging.jet import Jet
from smokekit.imaging.model import base_for_density, transmission
from smokekit.imaging.noise import smooth_noise, smoothstep, swirled_noise

_GRID_WIDTH, _RIM_LEVEL = 128, 35


@dataclass(frozen=True)
class Smoke:
    """One synthetic picture."""

    smoky: Picture
    map: Picture
    """Grey: 255 × (1 − t)."""
    density: float


def add_smoke(clean: Picture, rng: np.random.Generator, look: Look) -> Smoke:
    """Return a clean picture under smoke of this look, in a random pattern."""
    width, height = size = size_of(clean)
    grid = (
        min(_GRID_WIDTH, width),
        max(4, min(round(min(_GRID_WIDTH, width) * height / width), 512)),
    )
    small = cv2.resize(clean, grid)
    scene = small.astype(np.float32)
    haze = look(rng, scene)
    pattern = _pattern(rng, grid) ** np.float32(haze.unevenness)
    depth = np.exp(rng.uniform(0, 0.35) * smooth_noise(rng, grid, rng.uniform(1, 3)))
    through = transmission(pattern * base_for_density(pattern, depth, haze.blocked), depth)
    light, camera = _light(rng, scene, haze), haze.camera
    if not np.ptp(
        small[::4, ::4], axis=2
    ).any():  # An infrared camera sees no colour in smoke either.
        light, camera = cv2.merge([light.mean(2)] * 3), replace(camera, balance=0)
    smoke = optics.Smoke(
        cv2.resize(through, size),
        light,
        scatter=rng.uniform(0.1, 0.5) * (rng.uniform() < 0.3),
        scatter_px=width * rng.uniform(0.002, 0.006),
        glow=rng.uniform(0, 12) * (camera.gamma > 1),
    )
    if rng.uniform() < haze.jet_chance:
        x, y = rng.uniform(0.1, 0.9, 2)
        heading = math.atan2(0.5 - y, 0.5 - x) + rng.normal(0, 0.4)
        jet = Jet(rng, (2 * grid[0], 2 * grid[1]), (x, y), heading, rng.uniform(0.3, 0.9))
        plume = jet.at(rng.uniform(0, 30), rng.uniform(0.4, 1))
        smoke = plume.before(smoke, smoke.light, rng.uniform(0, 0.4))
    photo = optics.Photographer(clean.astype(np.float32), camera, grid).take(smoke)
    smoky = cv2.convertScaleAbs(photo.picture)
    hidden = cv2.convertScaleAbs(cv2.resize(photo.opacity, size), alpha=255)
    if _has_rim(small):  # No smoke shows on an endoscope's border.
        border = black_border(clean)
        smoky[border], hidden[border] = clean[border], 0
    return Smoke(smoky, hidden, cv2.mean(hidden)[0] / 255)


def _has_rim(small: Picture) -> bool:
    """Whether black corners end at an edge, as a border does and a dark scene does not."""
    border = black_border(small).astype(np.uint8)
    beside = (cv2.dilate(border, np.ones((5, 5), np.uint8)) > border).astype(np.uint8)
    return max(cv2.mean(small, beside)) > _RIM_LEVEL


def _pattern(rng: np.random.Generator, grid: Size) -> Field:
    """Return a mix of even haze, billows and a plume."""
    noise = swirled_noise(rng, grid, rng.uniform(1.5, 7), 4, rng.uniform(0.4, 0.65))
    billows = np.maximum(1 + rng.uniform(0.05, 0.5) * noise, 0.02)
    start = rng.uniform(-0.5, 1)
    plume = smoothstep(smooth_noise(rng, grid, rng.uniform(1.5, 4)) + 0.3 * noise, start, start + 2)
    return np.asarray(billows * (1 + rng.choice([0, 1, 4, 15]) * plume), np.float32)


def _light(rng: np.random.Generator, scene: Field, haze: Haze) -> Field:
    """Return the smoke's own light, which is brighter where the scene is more strongly lit."""
    grid = size_of(scene)
    lamp = cv2.blur(brightest(scene), (grid[0] // 3 + 1,) * 2) + 30
    lit = (lamp / lamp.mean()) ** (0.5 * rng.uniform() ** 2)
    lit *= np.exp(rng.uniform(0.02, 0.1) * smooth_noise(rng, grid, rng.uniform(1, 3)))
    light = cv2.merge([np.asarray(lit * level, np.float32) for level in haze.light])
    # Smoke that outshines the scene's white does so everywhere, and so dims nothing.
    return np.asarray(np.maximum(light, 255) if haze.light.min() > 255 else light, np.float32)
