"""What is known about each training frame, and what follows for any two frames of one clip."""

from enum import IntEnum

import cv2
import numpy as np

from smokekit.arrays import Field, Mask

UNSURE = 0.5
"""The label of a cell about which nothing is insisted on."""


class Truth(IntEnum):
    """The maps of one frame, against the clip's bare scene. All but the first two are labels."""

    OPACITY = 0
    UNANSWERED = 1
    """The opacity had the camera not answered the smoke."""
    PLUME = 2
    """Smoke with a shape of its own, which shows as smoke even against thicker smoke."""
    UNMEASURED = 3
    """1 where there may be real smoke, whose opacity is not known."""
    LIGHT = 4
    FOCUS = 5
    OBJECT = 6
    OVERLAY = 7


def label(sure: Mask, possible: Mask) -> Field:
    """Return 1 where something is sure, `UNSURE` where it is possible and beside that, else 0."""
    near = cv2.dilate((possible | sure).astype(np.uint8), np.ones((3, 3), np.uint8))
    return np.where(sure, 1, UNSURE * near).astype(np.float32)
