"""The parts of a picture that show no scene."""

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture

_BLACK = 14
_FLAT_LEVELS = 24  # JPEG rings beside a bar's edge.


def brightest(picture: Field) -> Field:
    """Return each pixel's brightest colour, far sooner than `max(2)` does."""
    return np.asarray(np.maximum(np.maximum(picture[..., 0], picture[..., 1]), picture[..., 2]))


def black_border(picture: Picture) -> Mask:
    """Return the black that reaches two corners or more, as around an endoscope's round view."""
    _, parts = cv2.connectedComponents((brightest(picture) < _BLACK).astype(np.uint8))
    corners = parts[[0, 0, -1, -1], [0, -1, 0, -1]]
    return np.isin(parts, corners[corners > 0] if np.count_nonzero(corners) > 1 else [])


def without_bars(picture: Picture) -> Picture:
    """Cut off bars of the corner's colour, if they stand on two opposite sides."""
    other = brightest(cv2.absdiff(picture, np.full_like(picture, picture[0, 0]))) > _FLAT_LEVELS
    spans = []
    for axis in (1, 0):
        shown = np.flatnonzero(other.mean(axis) > 0.02)
        barred = len(shown) > 16 and shown[0] > 0 and shown[-1] < picture.shape[1 - axis] - 1
        spans.append(slice(shown[0] + 1, shown[-1]) if barred else slice(None))
    return np.ascontiguousarray(picture[spans[0], spans[1]])
