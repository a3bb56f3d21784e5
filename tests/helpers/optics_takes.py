"""Synthetic takes with the faults of real rooms and cameras. They share no code with the app's."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

FPS = 10
RISE_AND_FALL = [(0, 0), (3.6, 0), (8, 0.32), (16, 0.65), (22, 0.5), (27.5, 0), (31, 0)]
NO_SMOKE = [(0, 0), (30, 0)]
PUFFS = [(0, 0)] + [
    (start + offset, density)
    for start, length in ((6.2, 1.6), (12.3, 1.2), (20.1, 1.6), (24.6, 1.0))
    for offset, density in ((0, 0), (length / 2, 0.55), (length, 0))
]


@dataclass
class Take:
    """A photograph under smoke that is mixed in linear light. `kind` names what else happens."""

    kind: str
    photo: np.ndarray
    seed: int = 0

    def __post_init__(self):
        self.curve = {
            "shadow": NO_SMOKE,
            "flicker": NO_SMOKE,
            "puffs": [*PUFFS, (30, 0)],
            "dark": [(0, 0), (3, 0), (4, 0.3), (9, 0.7), (14, 0.5), (17, 0), (20, 0)],
            "sun": [(0, 0), (3.6, 0), (6, 0.14), (30, 0.7)],
        }.get(self.kind, RISE_AND_FALL)
        height, width = self.photo.shape[:2]
        self.y, self.x = np.indices((height, width), np.float32) / np.float32(
            [[[height]], [[width]]]
        )
        self.rng = np.random.default_rng([self.seed, KINDS.index(self.kind)])
        self.at = self.rng.uniform(0.25, 0.75, 2)

    def density(self, ordinal):
        """Return 1 − mean T, in linear light."""
        return float(np.interp(ordinal / FPS, *zip(*self.curve, strict=True)))

    def spoilt(self, ordinal):
        """Return whether a frame must not be kept, or None where that is arguable."""
        amount = self._amount(ordinal / FPS)
        return False if amount < 0.02 else True if amount > 0.5 else None

    def _amount(self, time_s):
        """Return how far the fault has gone, from 0 to 1."""
        return float(
            {
                "hunting": max(0, np.sin(np.pi * (time_s - 7.5) / 3.5)) * (7.5 < time_s < 26),
                "sun": np.clip((time_s - 10) / 12, 0, 1),
                "film": np.clip((time_s - 12) / 8, 0, 1),
                "sag": np.clip((time_s - 13) / 6, 0, 1),
            }.get(self.kind, 0)
        )

    def _blur(self, picture, widths):
        return cv2.GaussianBlur(picture, (0, 0), widths * self.photo.shape[1])

    def _box(self, half_x, half_y):
        return (np.abs(self.x - self.at[0]) < half_x) & (np.abs(self.y - self.at[1]) < half_y)

    def _scene(self):
        photo = self.photo.astype(np.float32)
        if self.kind == "wall":
            photo = np.where(self._box(0.17, 0.2)[..., None], photo, 195 + 12 * self.x[..., None])
        elif self.kind == "contrast":
            photo = (1.7 * (photo - 115) + 115).clip(0, 255)
        elif self.kind == "dark":
            photo *= 0.3
        scene = (photo / 255).astype(np.float32) ** 2.2
        self.lamps = np.zeros_like(scene)
        for x, y in self.rng.uniform(0.1, 0.9, (3, 2)) * (self.kind == "glow"):
            self.lamps[np.hypot(16 * (self.x - x), 9 * (self.y - y)) < 0.2 * bool(x)] = 25
        return scene

    def _light(self, time_s, scene) -> np.ndarray:
        """Return the scene behind the smoke."""
        amount = self._amount(time_s)
        if self.kind == "shadow" and time_s > 4:
            away = np.hypot(self.x - (time_s - 4) / 18 + 0.2, 0.5 * (self.y - self.at[1]))
            return scene * (1 - 0.4 / (1 + np.exp((away - 0.16) * 40)))[..., None] ** 1.5
        if self.kind == "sun":
            patch = self._blur(self._box(0.16, 0.22).astype(np.float32), 0.006)
            return scene * (1 + amount * patch[..., None] * np.float32([1.0, 1.3, 1.6]))
        if self.kind == "sag":
            push = amount * 0.005 * np.exp(-((np.hypot(self.x - 0.5, self.y - 0.5) / 0.2) ** 2))
            height, width = push.shape
            maps = self.x * width, (self.y * height - push * width).astype(np.float32)
            return cv2.remap(scene, *maps, cv2.INTER_CUBIC).clip(0)
        if self.kind == "screen":
            shown = np.random.default_rng(int(2 * time_s)).uniform(0, 1, (4, 5, 3)) ** 2
            shown = cv2.resize(shown.astype(np.float32), scene.shape[1::-1], interpolation=0)
            shown = np.roll(np.tile(shown[::8, ::8], (9, 9, 1)), 3, 0)
            height, width = self.x.shape
            return np.where(self._box(0.055, 0.06)[..., None], shown[:height, :width], scene)
        return scene

    def _camera(self, time_s, light, scene, through):
        amount = self._amount(time_s)
        if self.kind == "flicker":
            return light * (1 + 0.2 * np.sin(2 * np.pi * (3 * self.y + 0.37 * time_s)))[..., None]
        if self.kind == "hunting" and amount > 0.02:
            return self._blur(light, 0.006 * amount)
        if self.kind == "glow":
            soft = self._blur(scene, 0.006) - scene
            halo = cv2.resize(self.lamps, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
            halo = cv2.resize(self._blur(halo, 0.01), scene.shape[1::-1])
            return light + (0.5 * soft * through + halo) * (1 - through) + self.lamps * through
        if self.kind == "balance":
            gains = scene.mean((0, 1)) / light.mean((0, 1))
            return light * (gains / gains[1]) ** 0.8
        if self.kind == "exposure":
            return light * (scene.mean() / light.mean()) ** 0.7
        if self.kind == "film":
            film = (amount * (0.05 + 0.08 * self.x))[..., None]
            return light + film * (0.5 * self._blur(light, 0.02) + 0.25 - light)
        return light

    def pictures(self) -> Iterator[np.ndarray]:
        rng, scene = self.rng, self._scene()
        height, width = self.x.shape
        knots = rng.normal(0, 1, (2, 3, 5, 8)).astype(np.float32)
        smoke = np.float32([0.62, 0.55, 0.5] if self.kind == "balance" else [0.56, 0.54, 0.52])
        noise = rng.normal(0, 1.8, (height + 32, width, 3)).astype(np.float32)
        for ordinal in range(round(self.curve[-1][0] * FPS)):
            time_s = ordinal / FPS
            phases = np.float32([0.3, 0.45, 0.7])[:, None, None] * time_s
            drifting = (knots[0] * np.cos(phases) + knots[1] * np.sin(phases)).sum(0)
            paths = np.exp(0.2 * cv2.resize(drifting, (width, height), interpolation=2))
            through = ((1 - self.density(ordinal)) ** (paths / paths.mean()))[..., None]
            behind = self._light(time_s, scene)
            light = self._camera(time_s, smoke + (behind - smoke) * through, scene, through)
            stored = 255 * cv2.pow(light.astype(np.float32).clip(1e-6, 1), 1 / 2.2)
            top = rng.integers(32)
            yield cv2.add(stored, noise[top : top + height], dtype=cv2.CV_8U)


KINDS = [
    "contrast",
    "shadow",
    "flicker",
    "hunting",
    "sun",
    "wall",
    "glow",
    "balance",
    "exposure",
    "dark",
    "puffs",
    "film",
    "sag",
    "screen",
]
