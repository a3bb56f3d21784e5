"""Training scenes: simulated rooms and endoscope views, abstract ones, photographs, real clips."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
import skimage.data

from smokekit.arrays import Field, Size, size_of
from smokekit.imaging.noise import fractal_noise, pixel_grid, smooth_noise, smoothstep
from smokekit.meter.pyramid import CELL_PX
from smokekit.meter.training.footage import RealClip
from smokekit.meter.training.truth import Truth
from smokekit.scenes import materials, props
from smokekit.scenes.endoscope import make_endoscope
from smokekit.scenes.room import LIGHTS, make_room
from smokekit.scenes.scene import Scene

_STOCK_SIZE = (384, 216)
_STOCK_SCENES = 160  # Of each kind. Every clip takes its own part, colours and tones from one.
# The benchmarks use scikit-image's other photographs, which must stay out of training.
_PHOTOGRAPHS = ("brick", "camera", "grass", "gravel", "immunohistochemistry", "retina", "text")


@dataclass(frozen=True)
class Backdrop:
    """A clip's scene before anything is done to it."""

    scene: Scene
    frames: list[Field]
    """Its light in each frame. Real frames differ by their own noise, shimmer and smoke."""
    truth: Field
    """(frames, len(Truth), rows, columns)."""
    letters: str
    """As `RealClip.letters`."""


def synthetic_backdrop(
    rng: np.random.Generator, size: Size, cells: Size, count: int, surgical: bool
) -> Backdrop:
    """Return a random still scene, as a random camera would render it."""
    kind = 0 if surgical else int(rng.choice([1, 2, 3], p=[0.38, 0.37, 0.25]))
    stock = _stock_scene(kind, int(rng.integers(_STOCK_SCENES)))
    window = _window(rng, _STOCK_SIZE, size, 0.45)
    clean, depth = (_cut(picture, window, size) for picture in (stock.clean, stock.depth))
    depth = depth ** (0 if rng.uniform() < 0.35 else rng.uniform(0.5, 1.3))
    if kind > 1:
        clean = np.ascontiguousarray(clean[..., rng.permutation(3)])
    clean = _render(rng, clean, surgical)
    for _ in range(rng.integers(1, 4) * (rng.uniform() < 0.25)):  # Lamps.
        at = tuple(int(value) for value in rng.uniform(0, 1, 2) * size)
        cv2.circle(clean, at, int(rng.integers(1, 5)), (255, 255, 255), -1)
    scene = replace(
        stock,
        clean=clean,
        depth=np.asarray(depth / depth.mean(), np.float32),
        aperture=_border(rng, size) if rng.uniform() < (0.25 if surgical else 0.05) else None,
        grey=stock.grey or (not surgical and rng.uniform() < 0.1),
    )
    truth = np.zeros((count, len(Truth), *cells[::-1]), np.float32)
    return Backdrop(scene, [clean] * count, truth, "C" * count)


def real_backdrop(rng: np.random.Generator, clip: RealClip, size: Size, count: int) -> Backdrop:
    """Return frames of a real clip, cut and toned alike. The first is clean if any is."""
    letters = np.array(list(clip.letters))
    clean = np.flatnonzero(letters == "C")
    odds = np.where(letters == "C", 1 / max(len(clean), 1), 0.9 / max((letters != "C").sum(), 1))
    picks = rng.choice(len(letters), count, len(letters) < count, odds / odds.sum())
    if len(clean) and picks[0] not in clean:
        picks[0] = rng.choice(clean)
    whole = size_of(clip.pictures[0])
    window = _window(rng, whole, size, min(0.95, 0.8 * size[0] / whole[0]), 1.25 * size[0])
    frames = np.array([_cut(clip.pictures[at], window, size) for at in picks], np.float32)
    if rng.uniform() < 0.6:
        black = rng.uniform(0, 1) * np.quantile(frames[0], 0.01, (0, 1))
        order = rng.permutation(3) if rng.uniform() < 0.4 else np.arange(3)
        gain = np.exp(rng.uniform(-0.3, 0.6) + rng.normal(0, 0.08, 3))
        gain = np.minimum(gain, 280 / (np.quantile(frames[0], 0.97) - black.mean()))
        frames = ((frames - black) * gain).clip(0, 255).astype(np.float32)[..., order]
    cells = size[0] // CELL_PX, size[1] // CELL_PX
    columns, rows = (
        ((start + (np.arange(side) + 0.5) * extent / side) / CELL_PX).astype(int)
        for start, extent, side in zip(window[:2], window[2:], cells, strict=True)
    )
    truth = clip.truth[picks][:, :, rows][..., columns]
    scene = Scene(np.ascontiguousarray(frames[0]), np.ones(size[::-1], np.float32))
    return Backdrop(scene, list(np.ascontiguousarray(frames)), truth, "".join(letters[picks]))


def _window(
    rng: np.random.Generator, whole: Size, shape: Size, least: float, most_px: float = 1e9
) -> tuple[int, int, int, int]:
    """Return the left, top, width and height of a random part with the proportions of `shape`."""
    widest = min(whole[0], whole[1] * shape[0] / shape[1], most_px)
    width = int(rng.uniform(min(least * whole[0], widest), widest))
    height = min(whole[1], width * shape[1] // shape[0])
    left, top = (int(rng.integers(room + 1)) for room in (whole[0] - width, whole[1] - height))
    return left, top, width, height


def _cut(field: Field, window: tuple[int, int, int, int], size: Size) -> Field:
    left, top, width, height = window
    how = cv2.INTER_AREA if width > size[0] else cv2.INTER_CUBIC
    part = field[top : top + height, left : left + width].astype(np.float32)
    return cv2.resize(part, size, interpolation=how)


@cache
def _stock_scene(kind: int, number: int) -> Scene:
    rng = np.random.default_rng([kind, number])
    if kind == 0:
        return make_endoscope(rng, _STOCK_SIZE, border=False)
    if kind == 1:
        return make_room(rng, _STOCK_SIZE, str(rng.choice(list(LIGHTS))))
    scene = _abstract(rng, _STOCK_SIZE)
    if kind == 2:
        return scene
    photo = getattr(skimage.data, str(rng.choice(_PHOTOGRAPHS)))()
    photo = _cut(photo, _window(rng, size_of(photo), _STOCK_SIZE, 0.4), _STOCK_SIZE)
    if photo.ndim == 2:  # A grey photograph takes its colours from the abstract scene.
        colours = scene.clean + 20
        photo = photo[..., None] * (colours / colours.mean(2, keepdims=True)) ** rng.uniform(0, 1.2)
    return replace(scene, clean=np.asarray(photo.clip(0, 255), np.float32))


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
        wall = cv2.blur(clean, (size[0] // 3,) * 2)
        wall += rng.uniform(0, 1) * (rng.uniform(150, 225) - wall)
        clean = clean + min(1, rng.uniform(0.7, 1.3)) * blank * (wall - clean)
    if rng.uniform() < 0.35:
        clean = cv2.GaussianBlur(clean, (0, 0), rng.uniform(0.4, 1.4))
    elif rng.uniform() < 0.4:
        clean = clean + rng.uniform(0.3, 1.5) * (clean - cv2.GaussianBlur(clean, (0, 0), 1.5))
    spread = 0.1 if surgical else 0.24
    toned = (np.maximum(clean, 0) / 255) ** np.float32(np.exp(rng.normal(0.05, spread)))
    # An endoscope is white-balanced before use, and nothing lifts its blacks.
    cast = rng.normal(0, 0.025 if surgical else 0.04, 3)
    toned *= np.exp(rng.normal(0, spread / 1.2) + cast).astype(np.float32)
    black = rng.uniform(-18, 6) if surgical else rng.uniform(-25, 12)
    if not surgical and rng.uniform() < 0.18:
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
