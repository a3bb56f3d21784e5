"""Varied smoke over a clean picture, through the one imaging model."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from curate.splits.match_views import black_border
from smokekit.arrays import Field, Picture, Size, size_of
from smokekit.imaging import optics
from smokekit.imaging.jet import Jet
from smokekit.imaging.model import Shade, base_for_density, smoke_light, transmission
from smokekit.imaging.noise import smooth_noise, smoothstep, swirled_noise

_GRID_WIDTH = 128
_JET_SHARE, _BESIDE_LAMP_SHARE, _STORED_MIXING_SHARE = 0.2, 0.2, 0.3
_SHADES = {Shade.WHITE: 0.68, Shade.GREY: 0.26, Shade.BLACK: 0.06}


@dataclass(frozen=True)
class Smoke:
    """One synthetic picture."""

    smoky: Picture
    map: Picture
    """Grey: 255 × (1 − t)."""
    density: float


def add_smoke(clean: Picture, rng: np.random.Generator) -> Smoke:
    """Return a clean picture under smoke of a random pattern, density, colour and blending."""
    width, height = size = size_of(clean)
    grid = (
        min(_GRID_WIDTH, width),
        max(4, min(round(min(_GRID_WIDTH, width) * height / width), 512)),
    )
    small = cv2.resize(clean, grid)
    pattern = _pattern(rng, grid)
    depth = np.exp(rng.uniform(0, 0.35) * smooth_noise(rng, grid, rng.uniform(1, 5)))
    beta = pattern * base_for_density(pattern, depth, 0.88 * rng.uniform() ** 1.15)
    grey = not np.ptp(small, axis=2).any()
    light = _light(rng, small.astype(np.float32), grey)
    camera = _camera(rng, grey)
    through = transmission(beta, depth)
    if camera.gamma > 1:  # In linear light the same smoke hides more, so less of it is drawn.
        through = through ** (0.45 + 0.55 * (1 - float(through.mean())))
    lit_by_lamp = rng.uniform() < _BESIDE_LAMP_SHARE
    if lit_by_lamp:  # It is thin, and adds far more light than it takes.
        shine = rng.uniform(1.3, 2)
        through = through ** np.float32(1 / shine**camera.gamma)
        light = light * np.float32(shine) * (1 if grey else np.array([1.08, 1, 0.96], np.float32))
    smoke = optics.Smoke(
        cv2.resize(through, size),
        light,
        scatter=rng.uniform(0.1, 0.5) * (rng.uniform() < 0.3),
        scatter_px=width * rng.uniform(0.002, 0.006),
        glow=rng.uniform(0, 12) * (camera.gamma > 1),
    )
    if rng.uniform() < _JET_SHARE and not lit_by_lamp:
        x, y = rng.uniform(0.1, 0.9, 2)
        heading = math.atan2(0.5 - y, 0.5 - x) + rng.normal(0, 0.4)
        jet = Jet(rng, (2 * grid[0], 2 * grid[1]), (x, y), heading, rng.uniform(0.3, 0.9))
        plume = jet.at(rng.uniform(0, 30), rng.uniform(0.4, 1))
        smoke = plume.before(smoke, smoke.light, rng.uniform(0, 0.4))
    photo = optics.Photographer(clean.astype(np.float32), camera, grid).take(smoke)
    smoky = cv2.convertScaleAbs(photo.picture)
    hidden = cv2.convertScaleAbs(cv2.resize(photo.opacity, size), alpha=255)
    if black_border(small).any():  # No smoke shows on an endoscope's border.
        border = black_border(clean)
        smoky[border], hidden[border] = clean[border], 0
    return Smoke(smoky, hidden, cv2.mean(hidden)[0] / 255)


def _camera(rng: np.random.Generator, grey: bool) -> optics.Camera:
    gamma = 1.0 if rng.uniform() < _STORED_MIXING_SHARE else rng.uniform(1.8, 2.4)
    exposure, balance = rng.uniform(0, 0.6, 2) * (rng.uniform(size=2) < 0.2)
    return optics.Camera(gamma, exposure, 0 if grey else balance)


def _pattern(rng: np.random.Generator, grid: Size) -> Field:
    """Return a mix of even haze, billows and a plume."""
    noise = swirled_noise(rng, grid, rng.uniform(1.5, 7), 4, rng.uniform(0.4, 0.65))
    billows = np.maximum(1 + rng.uniform(0.05, 0.5) * noise, 0.02)
    start = rng.uniform(-0.5, 1)
    plume = smoothstep(smooth_noise(rng, grid, rng.uniform(1.5, 4)) + 0.3 * noise, start, start + 2)
    return np.asarray(billows * (1 + rng.choice([0, 1, 4, 15]) * plume), np.float32)


def _light(rng: np.random.Generator, scene: Field, grey: bool) -> Field:
    """Return the smoke's own light."""
    grid = size_of(scene)
    cast = (scene.mean((0, 1)) + 20) / (scene.mean() + 20)
    tint = (
        np.ones(3) if grey else cast ** (0.8 * rng.uniform() ** 2) * np.exp(rng.normal(0, 0.025, 3))
    )
    shade = Shade(rng.choice(list(_SHADES), p=list(_SHADES.values())))
    light = smoke_light(rng, grid, shade, (tint[0], tint[1], tint[2]), rng.uniform(0.02, 0.1))
    # Illumination enhancement: smoke is brighter where the scene is more strongly lit.
    lamp = cv2.blur(scene.max(2), (grid[0] // 3 + 1,) * 2) + 30
    light *= ((lamp / lamp.mean()) ** (0.5 * rng.uniform() ** 2))[..., None]
    # Blending: from a plain veil towards a screen, as the scene's own light is scattered onwards.
    glow = cv2.blur(scene, (5, 5)) * (0.4 * rng.uniform() ** 3)
    return np.asarray(np.minimum(light + glow * (1 - light / 255), 255), np.float32)
