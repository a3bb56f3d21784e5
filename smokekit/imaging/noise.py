"""Smooth random fields, the raw material of smoke and of simulated scenes."""

import math

import cv2
import numpy as np

from smokekit.arrays import Field, Size, size_of


def smooth_noise(rng: np.random.Generator, size: Size, cells: float) -> Field:
    """Return noise of about unit spread with `cells` bumps across the width."""
    width, height = size
    across = min(width, math.ceil(cells) + 1)
    down = min(height, math.ceil(cells * height / width) + 1)
    knots = rng.standard_normal((down, across), dtype=np.float32)
    return cv2.resize(knots, size, interpolation=cv2.INTER_CUBIC)


def fractal_noise(
    rng: np.random.Generator, size: Size, cells: float, octaves: int = 4, falloff: float = 0.5
) -> Field:
    """Return layers of ever finer noise, each `falloff` times as strong as the last."""
    weights = [falloff**octave for octave in range(octaves)]
    total = np.zeros(size[::-1], np.float32)
    for octave, weight in enumerate(weights):
        total += weight * smooth_noise(rng, size, cells * 2**octave)
    return total / math.hypot(*weights)


def pixel_grid(size: Size) -> tuple[Field, Field]:
    """Return each pixel's column and row."""
    columns, rows = np.meshgrid(*(np.arange(count, dtype=np.float32) for count in size))
    return columns, rows


def displace(field: Field, right_px: Field | float, down_px: Field | float) -> Field:
    """Move a field's content by an amount that may differ from pixel to pixel."""
    columns, rows = pixel_grid(size_of(field))
    return cv2.remap(
        field,
        (columns - right_px).astype(np.float32, copy=False),
        (rows - down_px).astype(np.float32, copy=False),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REFLECT,
    )


def swirled_noise(
    rng: np.random.Generator, size: Size, cells: float, octaves: int = 4, falloff: float = 0.5
) -> Field:
    """Return fractal noise drawn out into folds and wisps."""
    reach = 0.35 * size[0] / cells
    right, down = (reach * fractal_noise(rng, size, cells, 2) for _ in range(2))
    return displace(fractal_noise(rng, size, cells, octaves, falloff), right, down)


def smoothstep(field: Field, low: float, high: float) -> Field:
    """Map values below `low` to 0 and above `high` to 1, with no corner between."""
    ramp = np.clip((field - low) / (high - low), 0, 1)
    return np.asarray(ramp * ramp * (3 - 2 * ramp), np.float32)
