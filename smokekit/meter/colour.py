"""A check of colour alone. In thick smoke an object's outline fades before its colour does."""

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture
from smokekit.meter.pyramid import in_cells

_SURROUNDINGS_CELLS = 21
_PATCH = np.ones((4, 4), np.uint8)
_LEAST_LEVELS = 2.0


def _chroma(small: Picture) -> Field:
    return in_cells(cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb)[..., 1:]) - 128


def off_colour(frame: Picture, reference: Picture, through: Field) -> Mask:
    """Return the patches of cells whose colour is neither the scene's nor that of nearby smoke."""
    scene = _chroma(reference)
    added = _chroma(frame) - through[..., None] * scene
    # OpenCV's wide median takes bytes only, so it works in quarters of a level.
    quarters = cv2.split(np.clip(4 * added + 128, 0, 255).astype(np.uint8))
    smoke = (
        np.dstack([cv2.medianBlur(quarter, _SURROUNDINGS_CELLS) for quarter in quarters]) / 4 - 32
    )
    # An error in t shows as colour where the scene's differs from the smoke's.
    allowed = _LEAST_LEVELS + 0.2 * np.linalg.norm(scene - smoke, axis=2) + 3 * through
    allowed += 0.3 * np.linalg.norm(smoke, axis=2)  # Tinted smoke is more so where it is thicker.
    stray = np.linalg.norm(added - smoke, axis=2) > allowed
    return np.asarray(cv2.morphologyEx(stray.astype(np.uint8), cv2.MORPH_OPEN, _PATCH) > 0)
