"""Things that are laid over a scene: instruments, figures, objects and a burnt-in clock."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture, Size
from smokekit.imaging.noise import fractal_noise, pixel_grid, smoothstep
from smokekit.scenes import materials


@dataclass(frozen=True)
class Prop:
    """A picture (BGR, 0 to 255) and how much of each pixel it covers."""

    light: Field
    cover: Field

    def over(self, clean: Field) -> Field:
        """Return `clean` with the prop in front."""
        return np.asarray(clean + (self.light - clean) * self.cover[..., None], np.float32)


def instrument(rng: np.random.Generator, size: Size, tip: tuple[float, float]) -> Prop:
    """Return a laparoscopic grasper that reaches in to `tip`, given as shares of the picture."""
    columns, rows = pixel_grid(size)
    right, down = columns - tip[0] * size[0], rows - tip[1] * size[1]
    angle = rng.uniform(-0.6, math.pi + 0.6)
    along = right * math.cos(angle) + down * math.sin(angle)
    across = down * math.cos(angle) - right * math.sin(angle)
    radius = size[0] * rng.uniform(0.015, 0.065)
    jaws = 4 * radius
    on_jaws = along < jaws
    gape = np.where(on_jaws, (jaws - along) * rng.uniform(0.05, 0.35), 0)
    half = np.where(on_jaws, radius * (0.2 + 0.6 * along / jaws), radius + 0.035 * along)
    side = (np.abs(across) - gape) / np.maximum(half, 0.5)
    cover = np.clip((1 - np.abs(side)) * half, 0, 1) * np.clip(along, 0, 1)
    roundness = np.sqrt(np.clip(1 - side**2, 0, 1))
    steel = rng.uniform(120, 220) * (0.85 + 0.15 * np.sin(along * 9 / radius))
    metal = on_jaws | (np.abs(along - 1.7 * jaws) < 0.15 * radius)
    tone = np.where(metal, steel, rng.uniform(25, 150)) * (0.25 + 0.75 * roundness)
    tone += rng.uniform(20, 130) * np.exp(-(((across / np.maximum(half, 0.5) - 0.25) / 0.13) ** 2))
    tone *= 1 + 0.05 * fractal_noise(rng, size, 40, 2)
    cast = np.array([rng.uniform(0.75, 1), rng.uniform(0.88, 1), 1], np.float32)
    return Prop(np.minimum(tone[..., None] * cast, 255).astype("f"), cover.astype(np.float32))


def thing(rng: np.random.Generator, size: Size, share: float, at: tuple[float, float]) -> Prop:
    """Return an object or a figure that covers about `share` of the picture, centred on `at`."""
    radius = math.sqrt(share * size[0] * size[1] / math.pi)
    centre = np.array(at) * size
    outline = np.zeros(size[::-1], np.uint8)
    form = rng.uniform()
    stretch = math.exp(rng.normal(0, 0.35))
    if form < 0.3:
        half = 0.886 * radius * np.array([stretch, 1 / stretch])
        cv2.rectangle(outline, (centre - half).astype(int), (centre + half).astype(int), 255, -1)
    elif form < 0.5:
        axes = (int(radius * stretch) + 1, int(radius / stretch) + 1)
        cv2.ellipse(outline, centre.astype(int), axes, rng.uniform(0, 180), 0, 360, 255, -1, 16)
    elif form < 0.75:
        angles = np.linspace(0, 2 * math.pi, rng.integers(3, 14), endpoint=False) + rng.uniform()
        spokes = radius * rng.uniform(0.6, 1.5, (len(angles), 1))
        corners = centre + spokes * np.column_stack([np.cos(angles), np.sin(angles)])
        cv2.fillPoly(outline, [corners.astype(np.int32)], 255, cv2.LINE_AA)
    else:
        _draw_figure(rng, outline, centre, radius)
    softness = rng.uniform(0.3, 0.8) if rng.uniform() < 0.8 else size[0] * rng.uniform(0.002, 0.005)
    cover = cv2.GaussianBlur(outline.astype(np.float32) / 255, (0, 0), softness)
    return Prop(255 * _surface(rng, size), cover)


def _draw_figure(rng: np.random.Generator, outline: Picture, centre: Field, radius: float) -> None:
    def limb(start: tuple[float, float], end: tuple[float, float], girth: float) -> None:
        a, b = ((centre + radius * np.array(point)).astype(int) for point in (start, end))
        cv2.line(outline, a, b, 255, max(1, int(girth * radius)), cv2.LINE_AA)

    limb((0, -1.9), (0, -1.8), 0.55)
    limb((0, -1.1), (0, 0), 0.9)
    for side in (-1, 1):
        limb((0.2 * side, 0), (side * rng.uniform(0.1, 0.8), 2), 0.38)
        limb((0.45 * side, -1.2), (side * rng.uniform(0.4, 1.1), rng.uniform(-0.6, 0.2)), 0.25)


def _surface(rng: np.random.Generator, size: Size) -> Field:
    look = rng.uniform()
    if look < 0.25:
        return materials.leaves(rng, size, 150)
    plain = np.ones((size[1], size[0], 1), np.float32) * materials.colour(rng, 1.0, 0.02)
    if look < 0.55:
        return plain
    folds = fractal_noise(rng, size, rng.uniform(5, 40), 3, 0.7)
    if look < 0.65:
        folds = 2 * smoothstep(folds, -0.1, 0.1) - 1
    return np.asarray(np.clip(plain * np.exp(rng.uniform(0.03, 0.4) * folds)[..., None], 0, 1), "f")


class BurntInClock:
    """A recorder's date and time, printed near an edge after the smoke has done its work."""

    def __init__(self, rng: np.random.Generator, size: Size, zoom: float = 1.0) -> None:
        self._font = int(rng.choice([0, 1, 2, 3]))
        height = max(4.0, zoom * size[1] * rng.uniform(0.02, 0.06))
        self._stroke = max(1, round(height * rng.uniform(0.05, 0.14)))
        self._scale = height / cv2.getTextSize("0", self._font, 1, 1)[0][1]
        date = f"{rng.integers(1995, 2040)}-{rng.integers(1, 13):02}-{rng.integers(1, 29):02} "
        self._prefix = str(rng.choice([date, date, "", f"CAM {rng.integers(1, 20)} ", "REC "]))
        self._start_s = int(rng.integers(86400))
        (width, _), _ = cv2.getTextSize(self._text(0), self._font, self._scale, self._stroke)
        margin = rng.uniform(0.005, 0.07, 2) * size
        left = rng.choice([margin[0], size[0] - width - margin[0], (size[0] - width) / 2])
        base = rng.choice([margin[1] + height, size[1] - margin[1]])
        self._origin = (max(0, int(left)), int(base))
        inks = [(255, 255, 255)] * 4 + [(230, 230, 230), (0, 255, 0), (0, 255, 255), (0, 0, 0)]
        self._ink = inks[rng.integers(len(inks))]
        self._backing = rng.choice(["none", "outline", "box"]) if any(self._ink) else "none"
        pad = math.ceil(0.3 * height)
        self.area: Mask = np.zeros(size[::-1], bool)
        rows = slice(max(0, int(base - height) - pad), int(base) + pad)
        self.area[rows, max(0, self._origin[0] - pad) : self._origin[0] + width + pad] = True

    def _text(self, time_s: float) -> str:
        now = self._start_s + int(time_s)
        return f"{self._prefix}{now // 3600 % 24:02}:{now // 60 % 60:02}:{now % 60:02}"

    def stamp(self, picture: Picture, time_s: float) -> None:
        """Print the time on a picture, in place."""
        text, (left, base) = self._text(time_s), self._origin
        if self._backing == "box":
            picture[self.area] = 0
        shadows = [(-1, -1), (1, 1)] if self._backing == "outline" else []
        for right, down in [*shadows, (0, 0)]:
            ink = (0, 0, 0) if right else self._ink
            place = (left + right, base + down)
            cv2.putText(picture, text, place, self._font, self._scale, ink, self._stroke, 16)
