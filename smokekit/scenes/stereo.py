"""A second camera beside a simulated scene's own, a little out of line as real ones are."""

from typing import Any

import cv2
import numpy as np

from smokekit.arrays import Field
from smokekit.imaging.noise import pixel_grid
from smokekit.scenes.scene import Scene

_TURN = (0.006, -0.012, 0.008)
_DISTORTION = (-0.04, 0.0, 0.0, 0.0, 0.0)


class SecondEye:
    """The right camera. The scene is what the left one sees."""

    def __init__(self, scene: Scene, distance_mm: float) -> None:
        width, height = scene.size
        self.depth_mm: Field = scene.depth * distance_mm
        """The left eye's true depths."""
        left = np.array([[0.9 * width, 0, width / 2], [0, 0.9 * width, height / 2], [0, 0, 1]])
        right = left + np.array([[0.01, 0, 0.01], [0, 0.01, -0.004], [0, 0, 0]]) * width
        rotation = cv2.Rodrigues(np.array(_TURN))[0]
        translation = np.array([-0.05, 0.001, 0.0005]) * distance_mm
        parts = (
            left,
            np.zeros(5),
            right,
            np.array(_DISTORTION),
            rotation,
            translation,
            np.array(scene.size),
        )
        keys = "K1", "D1", "K2", "D2", "R", "T", "image_size"
        self.calibration: dict[str, Any] = {
            key: part.tolist() for key, part in zip(keys, parts, strict=True)
        }
        pixels = np.dstack(pixel_grid(scene.size)).reshape(-1, 1, 2)
        flat = cv2.undistortPoints(pixels, right, np.array(_DISTORTION)).reshape(height, width, 2)
        rays = np.dstack([flat, np.ones((height, width))]) @ rotation
        origin, depth = -rotation.T @ translation, self.depth_mm
        for _ in range(6):  # Each ray is followed to the depth that lies where it last landed.
            points = (origin + rays * ((depth - origin[2]) / rays[..., 2])[..., None]) @ left.T
            self._landing = (points[..., :2] / points[..., 2:]).astype(np.float32)
            depth = self.see(self.depth_mm)

    def see(self, left: Field) -> Field:
        """Return the right eye's view of what the left one sees."""
        columns, rows = cv2.split(self._landing)
        return cv2.remap(left, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
