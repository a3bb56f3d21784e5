"""Smoke between scene and camera: I = J·T + S·(1 − T), with T = exp(−β·d)."""

import math
from enum import StrEnum

import cv2
import numpy as np

from smokekit.arrays import Field, Size
from smokekit.imaging.noise import displace, fractal_noise, smooth_noise, swirled_noise

WHITEST = 265.0
"""The most that A can be. It lies just over 255, so that noise in a white place stays small."""

_TURBULENCE_WIDTH = 160


class Shade(StrEnum):
    """How much light the smoke sends back."""

    WHITE = "white"
    GREY = "grey"
    BLACK = "black"


_SHADE_LEVELS = {Shade.WHITE: (175, 240), Shade.GREY: (85, 170), Shade.BLACK: (8, 55)}


def transmission(beta: Field, depth: Field) -> Field:
    """Return T, the share of the scene's light that reaches each pixel."""
    return np.asarray(np.exp(-beta * depth), np.float32)


def veil(clean: Field, through: Field, smoke_light: Field) -> Field:
    """Return I from J and S, which are BGR, and T."""
    clean, smoke_light, through = (
        np.asarray(values, "f") for values in (clean, smoke_light, through)
    )
    return cv2.blendLinear(clean, smoke_light, through, 1 - through)


def lifted_share(smoky: Field, clean: Field) -> Field:
    """Return the least 1 − t with which any smoke can have made stored values this much paler."""
    return np.asarray(np.maximum(smoky - clean, 0) / np.maximum(WHITEST - clean, 10))


def smoke_light(
    rng: np.random.Generator,
    size: Size,
    shade: Shade,
    tint: tuple[float, float, float] = (1, 1, 1),
    unevenness: float = 0.06,
) -> Field:
    """Return S, the smoke's own light: tinted (BGR factors), and brighter in some places."""
    level = rng.uniform(*_SHADE_LEVELS[shade])
    lit = level * np.exp(unevenness * smooth_noise(rng, size, rng.uniform(1, 3)))
    return cv2.merge([np.asarray(lit * factor, np.float32) for factor in tint])


def base_for_density(pattern: Field, depth: Field, density: float) -> float:
    """Return the base level at which β = base × `pattern` gives this density.

    A pattern that leaves part of the picture clear may not reach it, and then comes close.
    """
    paths = (pattern * depth)[::4, ::4]
    low, high = 0.0, 30 / max(float(paths.mean()), 1e-6)
    for _ in range(22):
        base = (low + high) / 2
        low, high = (base, high) if 1 - np.exp(-base * paths).mean() < density else (low, base)
    return low


class Turbulence:
    """β for a base level of 1: that level plus slow billows plus fine noise, evolving in time."""

    def __init__(
        self, rng: np.random.Generator, size: Size, billow: float = 0.25, fine: float = 0.05
    ) -> None:
        self._size = size
        small = (_TURBULENCE_WIDTH, max(8, round(_TURBULENCE_WIDTH * size[1] / size[0])))
        cells = rng.uniform(2, 6)
        self._layers = [
            billow * swirled_noise(rng, small, cells) + fine * swirled_noise(rng, small, 20, 2)
            for _ in range(3)
        ]
        self._flow = [14 * fractal_noise(rng, small, 3, 2) for _ in range(2)]
        self._pace = rng.uniform(0.2, 0.35)

    def at(self, time_s: float) -> Field:
        """Return the pattern at a moment. It is never negative, and its mean is about 1."""
        phase = self._pace * time_s
        mixed = sum(
            layer * (math.sqrt(2 / 3) * math.cos(phase * (0.5 + 0.17 * index) + 2.1 * index))
            for index, layer in enumerate(self._layers)
        )
        right, down = self._flow[0] * math.sin(phase), self._flow[1] * math.cos(0.8 * phase)
        pattern = np.maximum(1 + displace(np.asarray(mixed, np.float32), right, down), 0)
        return np.asarray(cv2.resize(pattern, self._size, interpolation=cv2.INTER_LINEAR))
