"""Surface patterns for simulated scenes. Each is a square BGR tile of reflectances, 0 to 1."""

import colorsys
import string

import cv2
import numpy as np

from smokekit.arrays import Field, Size
from smokekit.imaging.noise import fractal_noise, smooth_noise

TILE_PX = 128
_TILE = (TILE_PX, TILE_PX)


def colour(rng: np.random.Generator, vivid: float = 0.6, darkest: float = 0.06) -> Field:
    """Return a BGR reflectance, more often muted than vivid."""
    saturation = vivid * rng.uniform() ** 1.5
    hue = rng.normal(0.08, 0.04) % 1 if rng.uniform() < 0.4 else rng.uniform()
    return np.array(colorsys.hsv_to_rgb(hue, saturation, rng.uniform(darkest, 0.95))[::-1], "f")


def paint(rng: np.random.Generator, base: Field) -> Field:
    """Return a plain surface with a faint grain."""
    grain = fractal_noise(rng, _TILE, rng.uniform(3, 16), 4, 0.8)
    return np.asarray(base * (1 + rng.uniform(0.01, 0.08) * grain[..., None]), np.float32)


def planks(rng: np.random.Generator, base: Field) -> Field:
    """Return wooden boards."""
    count = int(rng.choice([4, 8, 16]))
    grain = cv2.resize(smooth_noise(rng, (TILE_PX, 8), 64), _TILE)
    boards = np.repeat(rng.normal(1, 0.12, count), TILE_PX // count)
    boards[:: TILE_PX // count] *= 0.55
    return np.asarray(base * (boards + 0.07 * grain)[..., None], np.float32)


def tiles(rng: np.random.Generator, base: Field) -> Field:
    """Return square tiles with grout between them."""
    count = int(rng.choice([2, 4, 8]))
    tones = rng.normal(1, rng.uniform(0.02, 0.12), (count, count))
    surface = paint(rng, base) * np.kron(tones, np.ones((TILE_PX // count,) * 2))[..., None]
    surface[:: TILE_PX // count] *= 0.55
    surface[:, :: TILE_PX // count] *= 0.55
    return np.asarray(surface, np.float32)


def shelves(rng: np.random.Generator, base: Field) -> Field:
    """Return rows of books and binders."""
    surface = paint(rng, base * 0.15)
    pitch = TILE_PX // int(rng.integers(2, 5))
    for floor in range(pitch, TILE_PX + 1, pitch):
        left = 3
        while left < TILE_PX - 3:
            width, height = int(rng.integers(3, 11)), int(pitch * rng.uniform(0.5, 0.85))
            if rng.uniform() < 0.85:
                surface[floor - height : floor, left : left + width - 1] = colour(rng, 0.9)
            left += width
        surface[floor - 3 : floor] = base
    surface[:, :3] = surface[:, -3:] = base
    return surface


def label(rng: np.random.Generator, base: Field) -> Field:
    """Return a carton or a cabinet, with a seam and a printed label."""
    surface = (255 * paint(rng, base)).clip(0, 255).astype(np.uint8)
    left, top = (int(value) for value in rng.integers(8, 50, 2))
    surface[:, 62:65] //= 2
    cv2.rectangle(surface, (left, top), (left + 66, top + 36), (225, 230, 230), -1)
    for line in (15, 30):
        text = "".join(rng.choice(list(string.ascii_uppercase + string.digits), 6))
        cv2.putText(surface, text, (left + 3, top + line), 0, 0.42, (25, 25, 25), 1, cv2.LINE_AA)
    return surface.astype(np.float32) / 255


def leaves(rng: np.random.Generator, size: Size = _TILE, count: int = 60) -> Field:
    """Return overlapping shapes of all sizes, whose edges have the statistics of photographs."""
    palette = 255 * np.array([colour(rng, 1.0, 0.02) for _ in range(rng.integers(3, 14))])
    canvas = np.empty((size[1], size[0], 3), np.uint8)
    canvas[:] = palette[0]
    radii = np.sort(size[0] * 0.008 / np.sqrt(rng.uniform(0.0005, 1, count)))[::-1]
    radii[:8] = size[0] * rng.uniform(0.08, 0.4, 8)
    inks = palette[rng.integers(len(palette), size=count)] * rng.uniform(0.5, 1.2, (count, 1))
    places = (rng.uniform(size=(count, 2)) * size).astype(int)
    for radius, ink, (x, y) in zip(radii, inks.tolist(), places.tolist(), strict=True):
        a, b = (int(radius * stretch) + 1 for stretch in rng.uniform(0.2, 1.6, 2))
        form = rng.uniform()
        if form < 0.5:
            cv2.ellipse(canvas, (x, y), (a, b), rng.uniform(0, 180), 0, 360, ink, -1, cv2.LINE_AA)
        elif form < 0.85:
            cv2.rectangle(canvas, (x - a, y - b), (x + a, y + b), ink, -1)
        else:
            cv2.line(canvas, (x, y), (x + 5 * (a - b), y + 4 * b), ink, 1, cv2.LINE_AA)
    return canvas.astype(np.float32) / 255
