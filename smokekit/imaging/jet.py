"""A jet of dense smoke: opaque, with sharp billowing edges, shading itself and the scene."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from smokekit.arrays import Field, Size, size_of
from smokekit.imaging.model import veil
from smokekit.imaging.noise import displace, pixel_grid, smooth_noise
from smokekit.imaging.optics import Smoke

_SHEET = (256, 96)
_SHEET_PX_A_RADIUS = 14


@dataclass(frozen=True)
class Plume:
    """One moment of some dense smoke."""

    opacity: Field
    shading: Field
    """Its brightness, as a factor on stored values: under 1 where it shades itself."""

    def resized(self, size: Size) -> "Plume":
        """Return the plume for a picture of another size."""
        return Plume(cv2.resize(self.opacity, size), cv2.resize(self.shading, size))

    def before(self, smoke: Smoke, light: Field, shadow: float = 0.0) -> Smoke:
        """Return `smoke` with the plume in front. Its shadow takes that share of the light."""
        size = size_of(self.opacity)
        behind, light = cv2.resize(smoke.light, size), cv2.resize(light, size)
        blocked = 1 - cv2.resize(smoke.through, size) * (1 - self.opacity)
        share = (self.opacity / np.maximum(blocked, 1e-4)).clip(0, 1)
        mixed = veil(light * cv2.merge([self.shading] * 3), share, behind)
        through = smoke.through * (1 - cv2.resize(self.opacity, size_of(smoke.through)))
        cast = None
        if shadow:
            reach_px = 0.05 * size[0]
            soft = cv2.blur(self.opacity, (int(reach_px / 2) + 1,) * 2)
            cast = 1 - shadow * displace(soft, 0.7 * reach_px, reach_px)
        return replace(smoke, through=through, light=mixed, shadow=cast)


class Jet:
    """A cone of billows that grow as they roll away from a nozzle."""

    def __init__(
        self,
        rng: np.random.Generator,
        size: Size,
        nozzle: tuple[float, float],
        angle: float,
        length: float,
    ) -> None:
        """`nozzle` is in shares of the picture, `length` in widths, and `angle` 0 to the right."""
        columns, rows = pixel_grid(size)
        nozzle, angle, length = (float(nozzle[0]), float(nozzle[1])), float(angle), float(length)
        right, down = (columns - nozzle[0] * size[0], rows - nozzle[1] * size[1])
        along = (right * math.cos(angle) + down * math.sin(angle)) / (length * size[0])
        across = (down * math.cos(angle) - right * math.sin(angle)) / (length * size[0])
        spread = rng.uniform(0.18, 0.36)
        radius = 0.025 + spread * np.maximum(along, 0)
        self._along = along
        self._aside = (across - rng.normal(0, 0.2) * along**2) / radius
        self._travelled = np.log(radius) / spread  # In radii, so that billows stay round.
        self._billows: Field = np.sum(
            [
                (0.6**octave * (np.abs(smooth_noise(rng, _SHEET, 9 * 2**octave)) - 0.6))
                for octave in range(4)
            ],
            0,
        )
        self._crispness = float(np.exp(rng.uniform(1, 3)))
        self._sun = rng.normal(0, 0.6), rng.uniform(0.4, 1)
        self._relief = rng.uniform(0.15, 0.55)

    def at(self, time_s: float, strength: float = 1.0) -> Plume:
        """Return the jet at a moment. A weaker one is shorter and thinner."""
        places = (
            (_SHEET_PX_A_RADIUS * (self._travelled - 3 * time_s)) % (2 * _SHEET[0]),
            (_SHEET[1] / 2 + _SHEET_PX_A_RADIUS * self._aside).clip(0, _SHEET[1] - 1),
        )
        columns, rows = (place.astype(np.float32) for place in places)
        billows = cv2.remap(self._billows, columns, rows, 1, borderMode=cv2.BORDER_REFLECT)
        tail = np.maximum(self._along, 0) / max(math.sqrt(strength), 1e-3)
        body = (
            1
            - self._aside**2
            - np.square(np.square(np.minimum(tail, 3)))
            + 30 * np.minimum(self._along, 0)
        )
        body = np.maximum(body + 0.7 * billows, 0).astype(np.float32)
        thinning = strength * self._crispness / (1 + 3 * tail**2)
        bulk = cv2.GaussianBlur(np.sqrt(body), (0, 0), 1.0)
        reach_px = 1 + 0.008 * size_of(body)[0]
        facing = bulk - displace(bulk, reach_px * self._sun[0], reach_px * self._sun[1])
        shading = 0.9 + self._relief * (0.6 * facing + 0.18 * billows * np.minimum(body, 1))
        return Plume(
            np.asarray(-np.expm1(-thinning * body * np.sqrt(body)), np.float32),
            np.asarray(shading.clip(0.45, 1.15), np.float32),
        )
