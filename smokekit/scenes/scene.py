"""A simulated scene, and what a camera's sensor makes of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from smokekit.arrays import Field, Picture, Size, size_of


@dataclass(frozen=True)
class Scene:
    """A still set-up as a noiseless camera sees it."""

    clean: Field
    """J: BGR, 0 to 255."""
    depth: Field
    """The length of each pixel's path through the smoke, with a mean of 1."""
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)
    """The colour that the scene's light gives to smoke, as BGR factors."""
    aperture: Field | None = None
    """1 inside an endoscope's round view and 0 on its black border."""
    grey: bool = False
    """Whether the camera is in infrared mode, which records no colour."""

    @property
    def size(self) -> Size:
        """Width and height."""
        return size_of(self.clean)


class Sensor:
    """Turns the light of a scene into noisy 8-bit pictures."""

    _SPARE_PX = 48

    def __init__(self, rng: np.random.Generator, scene: Scene, noise: float = 1.5) -> None:
        self._rng = rng
        self._grey = scene.grey
        self._aperture = None if scene.aperture is None else cv2.merge([scene.aperture] * 3)
        # Fresh noise would cost more than the rest of a frame, so frames crop one larger sheet.
        width, height = scene.size
        shape = (height + self._SPARE_PX, width + self._SPARE_PX, 3)
        self._sheet = noise * rng.standard_normal(shape, dtype=np.float32)

    def expose(self, light: Field) -> Picture:
        """Return one picture of `light` (BGR, 0 to 255)."""
        if self._aperture is not None:
            light = light * self._aperture
        top, left = self._rng.integers(self._SPARE_PX, size=2)
        noise = self._sheet[top : top + light.shape[0], left : left + light.shape[1]]
        picture = cv2.add(np.asarray(light, np.float32), noise, dtype=cv2.CV_8U)
        if self._grey:
            return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        return picture
