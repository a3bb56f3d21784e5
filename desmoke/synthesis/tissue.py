"""Simulated tissue, varied as real tissue and real endoscopes vary.

Without this, a network learns that every smooth, pale or bright place is smoke.
"""

import math

import cv2
import numpy as np

from smokekit.arrays import Field, Picture, size_of
from smokekit.imaging.borders import brightest
from smokekit.imaging.model import veil
from smokekit.imaging.noise import fractal_noise, pixel_grid, smooth_noise, smoothstep

_GRID = (48, 32)


def vary_tissue(picture: Picture, rng: np.random.Generator) -> Picture:
    """Return a view with other smooth and pale places, other light and another camera's curve."""
    size, scene = size_of(picture), picture.astype(np.float32)

    def patches(share: float) -> Field:
        start = rng.uniform(-0.8, 0.8)
        noise = fractal_noise(rng, _GRID, rng.uniform(1.5, 4), 3)
        return _spread(share * smoothstep(noise, start, start + rng.uniform(0.2, 1.5)), picture)

    scene += patches(rng.uniform(0.2, 0.85)) * (cv2.blur(scene, (size[0] // 24 | 1,) * 2) - scene)
    # Only a brightly exposed view can lack deep shadows.
    level = rng.uniform(70, 190)
    if level < 150 or rng.uniform() < 0.6:
        darkest = scene[::4, ::4].min(2)
        black = np.quantile(
            darkest[darkest > 4] if darkest.max() > 4 else 0, rng.uniform(0.03, 0.25)
        )
        scene = np.maximum(scene - float(black), 0) * float(255 / (255 - black))
    white = cv2.merge([brightest(scene)] * 3)
    sheen = cv2.transform(white, np.diag([rng.uniform(0.85, 1.1), 0.9, 1]))
    scene += patches(rng.uniform(0, 0.6)) * (white / 255) ** 2 * (sheen - scene)
    if rng.uniform() < 0.3:
        scene = _with_shaft(scene, rng)
    light = np.exp(rng.uniform(0.1, 0.35) * smooth_noise(rng, _GRID, rng.uniform(1.5, 4)))
    scene *= _spread(light, picture)
    scene *= float(level / (np.median(scene[::4, ::4, 2][picture[::4, ::4, 2] > 8]) + 1))
    # A camera rolls its highlights off, which pales them, and sharpens or softens.
    scene = 255 * np.tanh((scene / 255) ** rng.uniform(0.95, 1.2) * 1.15)
    scene += rng.uniform(-0.5, 1.5) * (scene - cv2.blur(scene, (3, 3)))
    balanced = cv2.transform(scene, np.diag(np.exp(rng.normal(0.02, (0.06, 0.03, 0.03)))))
    return cv2.convertScaleAbs(np.maximum(balanced, 0)) * (cv2.merge([brightest(picture)] * 3) > 8)


def _with_shaft(scene: Field, rng: np.random.Generator) -> Field:
    """Lay a wide, plain and often pale shaft across a view, as of an instrument near the lens."""
    width, height = size_of(scene)
    columns, rows = pixel_grid((width, height))
    x, y = columns - width * rng.uniform(0.2, 0.8), rows - height * rng.uniform(0.1, 0.9)
    angle = rng.normal(np.pi * rng.integers(2), 0.5)
    across = (y * math.cos(angle) - x * math.sin(angle)) / (height * rng.uniform(0.05, 0.2))
    along = x * math.cos(angle) + y * math.sin(angle)
    cover = smoothstep(1 - np.abs(across), 0, 0.15) * smoothstep(along, 0, 3)
    level = rng.uniform(60, 210) * (1 - 0.6 * np.minimum(across**2, 1))
    steel = cv2.merge([level * float(tint) for tint in rng.uniform((0.75, 0.85, 1), (1, 1, 1.05))])
    return veil(steel, cover, scene)


def _spread(coarse: Field, like: Picture) -> Field:
    return cv2.merge([cv2.resize(coarse.astype(np.float32), size_of(like))] * 3)
