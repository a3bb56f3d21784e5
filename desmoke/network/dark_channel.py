"""The dark channel prior (He, Sun and Tang, 2009), with their guided filter."""

import cv2
import numpy as np

from smokekit.arrays import Field, Picture

_PATCH = np.ones((15, 15), np.uint8)
_REMOVED = 0.95
_LEAST_TRANSMISSION = 0.1
_BRIGHTEST_SHARE = 0.001
_GUIDE_WINDOW, _GUIDE_FLATNESS = (121, 121), 1e-3


def dark_channel(picture: Picture) -> tuple[Picture, Picture]:
    """Return the clean picture and the smoke map."""
    smoky = picture.astype(np.float32) / 255
    dark = _darkest(smoky).ravel()
    count = max(1, round(_BRIGHTEST_SHARE * dark.size))
    haziest = smoky.reshape(-1, 3)[np.argpartition(dark, -count)[-count:]]
    light = np.maximum(haziest[haziest.sum(1).argmax()], 0.01)
    rough = 1 - _REMOVED * _darkest(smoky / light)
    through = _guided(cv2.cvtColor(smoky, cv2.COLOR_BGR2GRAY), rough).clip(_LEAST_TRANSMISSION, 1)
    clean = (smoky - light) / through[..., None] + light
    return cv2.convertScaleAbs(np.maximum(clean, 0), alpha=255), cv2.convertScaleAbs(
        1 - through, alpha=255
    )


def _darkest(picture: Field) -> Field:
    blue, green, red = cv2.split(picture)
    return cv2.erode(cv2.min(blue, cv2.min(green, red)), _PATCH)


def _guided(guide: Field, rough: Field) -> Field:
    def mean(values: Field) -> Field:
        return cv2.blur(values, _GUIDE_WINDOW)

    level, rough_level = mean(guide), mean(rough)
    slope = (mean(guide * rough) - level * rough_level) / (
        mean(guide * guide) - level**2 + _GUIDE_FLATNESS
    )
    return np.asarray(mean(slope) * guide + mean(rough_level - slope * level))
