"""Smoke as a camera sees it: mixed in linear light, then exposed, balanced and put on a curve."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from smokekit.arrays import Field, Size, size_of
from smokekit.imaging.model import lifted_share, veil

_LUMA = np.array([[0.114, 0.587, 0.299]], np.float32)
_LAMP_LEVEL = 246  # A place this bright in every colour is a lamp, or its reflection.
_SLOPE_SPAN = (-25, 50)  # In grey levels about a place's own: the contrast of ordinary texture.
_COARSE_WIDTH = 64


@dataclass(frozen=True)
class Smoke:
    """The smoke in front of a scene. `through` has the scene's size, and the rest any."""

    through: Field
    """T: the share of the scene's light that reaches each pixel."""
    light: Field
    """S: what opaque smoke would store, in BGR. Beside a lamp it is far over 255."""
    shadow: Field | None = None
    """The share of the room's light that the smoke lets reach each place of the scene."""
    scatter: float = 0.0
    """The share of the blocked light that arrives all the same, blurred."""
    scatter_px: float = 2.0
    glow: float = 0.0
    """The strength of the halo round lamps."""


@dataclass(frozen=True)
class Camera:
    """How light becomes stored values."""

    gamma: float = 2.2
    """The curve's exponent. With 1, smoke is mixed on stored values."""
    exposure: float = 0.0
    """How fully automatic exposure answers the smoke, from 0 to 1."""
    balance: float = 0.0
    """The same for automatic white balance."""

    def linear(self, stored: Field) -> Field:
        """Return the light, 1 for white, that gives these values."""
        return _power(stored * np.float32(1 / 255), self.gamma)

    def stored(self, linear: Field) -> Field:
        """Return the values for some light. They are not yet clipped at 255."""
        return np.asarray(255 * _power(linear, 1 / self.gamma))

    def gains(self, clean: Field, smoky: Field) -> Field:
        """Return the factor for each colour with which the camera answers the smoke."""
        wanted = (np.array(cv2.mean(clean)[:3]) + 1e-4) / (np.array(cv2.mean(smoky)[:3]) + 1e-4)
        overall = np.exp(np.log(wanted).mean())
        return np.asarray(overall**self.exposure * (wanted / overall) ** self.balance, np.float32)


@dataclass(frozen=True)
class Photograph:
    """A smoky picture, and the truth about it."""

    picture: Field
    """BGR, not yet clipped at 255."""
    opacity: Field
    """1 − t on stored values, which is what density is the mean of."""
    unanswered: Field
    """The same, had the camera not answered the smoke."""


class Photographer:
    """Takes pictures of one clean scene (BGR, 0 to 255) under any smoke."""

    def __init__(self, clean: Field, camera: Camera, grid: Size) -> None:
        """Give the truth about each picture on the coarser `grid`."""
        self._clean, self._camera, self._grid = clean, camera, grid
        self._scene = camera.linear(clean)
        self._blurred: dict[float, Field] = {}

    @cached_property
    def _halo(self) -> Field:
        return _halo(self._clean)

    def take(self, smoke: Smoke) -> Photograph:
        """Return the scene under some smoke."""
        camera, lit, size = self._camera, self._scene, size_of(self._clean)
        blocked, direct = 1 - smoke.through, smoke.through
        if smoke.scatter:
            if smoke.scatter_px not in self._blurred:
                self._blurred[smoke.scatter_px] = cv2.GaussianBlur(lit, (0, 0), smoke.scatter_px)
            lit = veil(lit, 1 - smoke.scatter * blocked, self._blurred[smoke.scatter_px])
        if smoke.shadow is not None:
            shadow = cv2.resize(smoke.shadow, size)
            lit, direct = lit * _thrice(shadow), direct * shadow
        mixed = veil(lit, smoke.through, cv2.resize(camera.linear(smoke.light), size))
        if smoke.glow:
            mixed += _thrice(smoke.glow * blocked * self._halo)
        scene, smoky, direct = (
            cv2.resize(light, self._grid, interpolation=cv2.INTER_AREA)
            for light in (self._scene, mixed, direct)
        )
        gains = camera.gains(scene, smoky)
        opacity = unanswered = _opacity(camera, gains, scene, smoky, direct)
        if (gains != 1).any():
            unanswered = _opacity(camera, np.ones(3, np.float32), scene, smoky, direct)
        return Photograph(camera.stored(cv2.transform(mixed, np.diag(gains))), opacity, unanswered)


def _opacity(camera: Camera, gains: Field, scene: Field, mixed: Field, direct: Field) -> Field:
    """Return the contrast that is lost, or the part of the way to white that is gone, if more."""
    grey, smoky = (cv2.transform(light, _LUMA) for light in (scene, mixed))
    low, high = ((camera.stored(grey) + step).clip(0, 255) for step in _SLOPE_SPAN)
    darker, brighter = (
        camera.stored((_LUMA @ gains) * (smoky + direct * (camera.linear(level) - grey)))
        for level in (low, high)
    )
    lifted = lifted_share(camera.stored(mixed * gains).clip(0, 255), camera.stored(scene))
    lost = 1 - (brighter - darker) / np.maximum(high - low, 1)
    return np.asarray(np.maximum(lost, sum(cv2.split(lifted)) / 3).clip(0, 1), np.float32)


def _halo(clean: Field) -> Field:
    width, height = size = size_of(clean)
    lamps: Field = cv2.inRange(clean, (_LAMP_LEVEL,) * 3, (1e9,) * 3).astype(np.float32) / 255
    grid = _COARSE_WIDTH, max(2, _COARSE_WIDTH * height // width)
    lamps = cv2.resize(lamps, grid, interpolation=cv2.INTER_AREA)
    halo = cv2.GaussianBlur(lamps, (0, 0), 1.5) + 2 * cv2.GaussianBlur(lamps, (0, 0), 4.5)
    # A wide white place is a wall or the sky, and no brighter than it looks.
    return cv2.resize(halo / (1 + 100 * float(lamps.mean())), size)


def _thrice(field: Field) -> Field:
    return cv2.merge([field.astype(np.float32, copy=False)] * 3)


def _power(values: Field, exponent: float) -> Field:
    floored = np.maximum(values, np.float32(1e-7), dtype=np.float32)
    return floored if exponent == 1 else cv2.pow(floored, exponent)
