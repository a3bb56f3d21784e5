"""Training scenes: the made rooms and endoscope views, and abstract ones, widely varied."""

from dataclasses import replace

import cv2
import numpy as np

from smokekit.arrays import Field, Size, size_of
from smokekit.imaging.noise import fractal_noise, pixel_grid, smooth_noise, smoothstep
from smokekit.scenes import materials, props
from smokekit.scenes.endoscope import make_endoscope
from smokekit.scenes.room import LIGHTS, make_room
from smokekit.scenes.scene import Scene


def draw_backdrop(rng: np.random.Generator, size: Size, surgical: bool) -> Scene:
    """Return a random scene, as a random camera would render it."""
    if surgical:
        scene = make_endoscope(rng, size, border=rng.uniform() < 0.3)
    elif rng.uniform() < 0.36:
        scene = make_room(rng, size, str(rng.choice(list(LIGHTS))))
    else:
        scene = _abstract(rng, size)
    depth = scene.depth ** (0 if rng.uniform() < 0.3 else rng.uniform(0.3, 1.4))
    aperture = scene.aperture
    if aperture is None and rng.uniform() < 0.08:
        aperture = _border(rng, size)
    return replace(
        scene,
        clean=_render(rng, scene.clean, surgical),
        depth=np.asarray(depth / depth.mean(), np.float32),
        aperture=aperture,
        grey=scene.grey or (not surgical and rng.uniform() < 0.12),
    )


def _abstract(rng: np.random.Generator, size: Size) -> Scene:
    if rng.uniform() < 0.7:
        clean = materials.leaves(rng, size, int(np.exp(rng.uniform(3, 7.5))))
    else:
        cells, falloff = rng.uniform(2, 30), rng.uniform(0.4, 1.1)
        shared, *own = (fractal_noise(rng, size, cells, 5, falloff) for _ in range(4))
        mixed = shared[..., None] + rng.uniform(0, 1.5) * np.dstack(own)
        clean = materials.colour(rng, 0.6, 0.3) + rng.uniform(0.05, 0.25) * mixed
    depth = np.exp(rng.uniform(0, 0.3) * smooth_noise(rng, size, 2))
    depth *= np.exp(rng.uniform(0, 1.2) * (0.5 - pixel_grid(size)[1] / size[1]))
    for _ in range(rng.integers(0, 6)):
        prop = props.thing(rng, size, np.exp(rng.uniform(-5, -0.7)), (rng.uniform(), rng.uniform()))
        clean = prop.over(255 * clean) / 255
        depth *= 1 - rng.uniform(0, 0.5) * prop.cover
    if rng.uniform() < 0.8:
        clean *= np.exp(rng.uniform(0, 0.35) * fractal_noise(rng, size, 3, 3))[..., None]
        grain = fractal_noise(rng, size, rng.uniform(15, 120), 3, rng.uniform(0.5, 1.2))
        patchy = smoothstep(smooth_noise(rng, size, 4), rng.uniform(-3, 0.5), 1)
        clean *= np.exp(rng.uniform(0, 0.25) * grain * patchy)[..., None]
    return Scene(np.asarray(255 * clean.clip(0, 1), np.float32), depth)


def _render(rng: np.random.Generator, clean: Field, surgical: bool) -> Field:
    size = size_of(clean)
    if not surgical and rng.uniform() < 0.2:
        blank = smoothstep(smooth_noise(rng, size, 2), rng.uniform(-1.5, 0), 0.3)[..., None]
        clean = clean + rng.uniform(0.7, 1) * blank * (cv2.blur(clean, (size[0] // 3,) * 2) - clean)
    if rng.uniform() < 0.35:
        clean = cv2.GaussianBlur(clean, (0, 0), rng.uniform(0.4, 1.4))
    elif rng.uniform() < 0.4:
        clean = clean + rng.uniform(0.3, 1.5) * (clean - cv2.GaussianBlur(clean, (0, 0), 1.5))
    spread = 0.1 if surgical else 0.24
    toned = (np.maximum(clean, 0) / 255) ** np.float32(np.exp(rng.normal(0.05, spread)))
    # An endoscope is white-balanced before use, and nothing lifts its blacks.
    cast = rng.normal(0, 0.025 if surgical else 0.04, 3)
    toned *= np.exp(rng.normal(0, spread / 1.2) + cast).astype(np.float32)
    black = rng.uniform(-18, 6) if surgical else rng.uniform(-14, 16)
    if not surgical and rng.uniform() < 0.25:
        black = rng.uniform(15, 70)
    return np.asarray(np.clip(black + (255 - black) * toned, 0, 255), np.float32)


def _border(rng: np.random.Generator, size: Size) -> Field:
    columns, rows = pixel_grid(size)
    across, down = np.abs(columns / size[0] - 0.5), np.abs(rows / size[1] - 0.5)
    form = rng.uniform()
    if form < 0.5:
        reach = np.hypot(across * size[0] / size[1], down) / rng.uniform(0.44, 0.9)
    else:
        reach = (across if form < 0.8 else down) / rng.uniform(0.3, 0.47)
    return 1 - smoothstep(reach, 1 - rng.uniform(0.004, 0.05), 1)
