"""Endoscope views: wet tissue under the scope's own light, with an instrument."""

import cv2
import numpy as np

from smokekit.arrays import Field, Size
from smokekit.imaging.noise import fractal_noise, pixel_grid, smoothstep, swirled_noise
from smokekit.scenes import props
from smokekit.scenes.scene import Scene

# Each tissue as its brightness, its load of blood and its load of yellow pigment.
_TISSUES = {
    "muscle": (0.80, 1.15, 0.10),
    "liver": (0.55, 0.95, 0.05),
    "fat": (1.00, 0.35, 0.45),
    "bowel": (0.95, 0.50, 0.08),
    "fascia": (0.95, 0.30, 0.06),
    "peritoneum": (0.9, 0.38, 0.12),
    "clot": (0.55, 2.0, 0.10),
}
_BLOOD_ABSORBS = np.array([1.08, 1.0, 0.13], np.float32)
_WARM_LAMP = np.array([0.93, 0.96, 1.0], np.float32)
_PIGMENT_ABSORBS = np.array([1.0, 0.18, 0.0], np.float32)


def make_endoscope(rng: np.random.Generator, size: Size, border: bool = True) -> Scene:
    """Return a surgical view, round with a black border unless `border` is false."""
    columns, rows = pixel_grid(size)
    radius = np.hypot(columns - size[0] / 2, rows - size[1] / 2) / (size[0] / 2)
    folds = np.sqrt(swirled_noise(rng, size, rng.uniform(2, 5), 3, 0.4) ** 2 + 0.01)
    folds *= rng.uniform(0.3, 1)
    relief = folds + rng.uniform(0.03, 0.2) * swirled_noise(rng, size, rng.uniform(8, 22), 3, 0.55)
    slant = rng.uniform(0, 0.6) * (0.5 - rows / size[1])
    depth = np.exp(slant - 0.16 * relief + 0.1 * fractal_noise(rng, size, 2, 1))
    squareness = _squareness(relief, rng.uniform(0.03, 0.07))
    lamp = np.exp(-rng.uniform(0.1, 0.9) * radius**2) / depth ** rng.uniform(0.6, 1.5)
    crevices = 1 - 0.6 * rng.uniform() ** 2 * np.exp(-((3 * folds / folds.mean()) ** 2))
    lit = lamp * (0.25 + 0.75 * squareness) * crevices
    lit = lit * np.exp(rng.uniform(0, 0.35) * fractal_noise(rng, size, 3, 3))
    clean = _tissue(rng, size, lit / lit.mean()) * lit[..., None]
    clean *= rng.normal(210, 16) / np.quantile(clean[::4, ::4, 2], 0.9)
    film = relief + rng.uniform(0.02, 0.06) * fractal_noise(rng, size, 45, 2)
    tilted = film + columns * (rng.uniform(4, 10) / size[0])
    glints = _squareness(tilted, 0.08) ** rng.uniform(60, 300)
    wet = smoothstep(fractal_noise(rng, size, 5, 2), -0.3, 1.5)
    sheen = _squareness(film, 0.03) ** rng.uniform(3, 12)
    shine = (rng.uniform(60, 400) * glints + rng.exponential(14) * sheen) * wet * lit / lit.mean()
    clean += shine[..., None] * _WARM_LAMP
    for _ in range(rng.choice(3, p=[0.2, 0.55, 0.25])):
        tool = props.instrument(rng, size, (rng.uniform(0.3, 0.7), rng.uniform(0.3, 0.7)))
        # Steel mirrors the tissue around it, and is often too near to be in focus.
        mirrored = tool.light + rng.uniform(0, 0.35) * (clean.mean((0, 1)) - tool.light)
        blur_px = size[0] * rng.uniform(0.001, 0.005)
        tool = props.Prop(
            *(cv2.GaussianBlur(values, (0, 0), blur_px) for values in (mirrored, tool.cover))
        )
        clean, depth = tool.over(clean), depth * (1 - 0.3 * tool.cover)
    clean = cv2.GaussianBlur(np.minimum(clean, 255).astype(np.float32), (0, 0), 0.6)
    rim = rng.uniform(1.05, 1.45) * min(size) / size[0]
    aperture = 1 - smoothstep(radius, rim - 0.012, rim) if border else None
    depth = np.asarray(depth / depth.mean(), np.float32)
    return Scene(clean, depth, (1.03, 0.97, 0.98), aperture)


def _squareness(relief: Field, steepness: float) -> Field:
    """Return the cosine between the surface's normal and the scope's axis."""
    down, right = np.gradient(relief * (steepness * relief.shape[1]))
    return np.asarray(1 / np.sqrt(1 + down**2 + right**2), np.float32)


def _tissue(rng: np.random.Generator, size: Size, lit: Field) -> Field:
    kinds = np.array(list(_TISSUES.values()), np.float32)[rng.integers(len(_TISSUES), size=4)]
    mix = np.ones((size[1], size[0], 1), np.float32) * kinds[0]
    for kind in kinds[1:]:
        start = rng.uniform(0, 1)
        patches = swirled_noise(rng, size, rng.uniform(2, 7), 5, 0.6)
        mix += (kind - mix) * smoothstep(patches, start, start + rng.uniform(0.2, 2.5))[..., None]
    brightness, blood, pigment = cv2.split(mix)
    blood = blood * np.exp(rng.uniform(0.08, 0.35) * swirled_noise(rng, size, 14, 4, 0.75))
    # Where the light is strong, more of it comes straight back, and the tissue looks paler.
    blood *= np.exp(rng.uniform(0, 0.3) * fractal_noise(rng, size, 3, 2)) / lit ** rng.uniform(
        0, 0.7
    )
    for cells, girth in ((5, 0.05), (11, 0.08)):
        vessels = np.exp(-((swirled_noise(rng, size, cells, 3) / girth) ** 2))
        blood += rng.uniform(0.1, 0.8) * vessels * smoothstep(fractal_noise(rng, size, 4, 1), 0, 1)
    fibres = fractal_noise(rng, size, 70, 2, 0.8)
    brightness = brightness * np.exp(rng.uniform(0.01, 0.12) * fibres)
    absorbed = blood[..., None] * _BLOOD_ABSORBS + pigment[..., None] * _PIGMENT_ABSORBS
    return np.asarray(brightness[..., None] * np.exp(-rng.uniform(1, 1.6) * absorbed), "f")
