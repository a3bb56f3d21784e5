"""A frame with its wide haze taken off, so that an object behind thick smoke stands out again."""

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture, size_of

_GRID_PX = 8
_REACH_CELLS = 2.5  # The haze is followed this smoothly, which leaves objects as they are.
_LEAST_THROUGH = 0.12
_HAZE_LEFT = 0.15


def unveil(small: Picture, reference: Picture, opacity: Field, usable: Mask) -> Picture:
    """Return a small picture as it would be under thin, even smoke."""
    width, height = size = size_of(small)
    grid = width // _GRID_PX, height // _GRID_PX
    weights = cv2.resize(usable.astype(np.float32), grid, interpolation=cv2.INTER_AREA) + 1e-4

    def smooth(field: Field) -> Field:
        coarse = cv2.resize(field, grid, interpolation=cv2.INTER_AREA)
        votes = weights if coarse.ndim == 2 else cv2.merge([weights] * 3)
        total, count = (
            cv2.GaussianBlur(values, (0, 0), _REACH_CELLS) for values in (coarse * votes, votes)
        )
        return cv2.resize(cv2.divide(total, count), size, interpolation=cv2.INTER_CUBIC)

    seen, known = small.astype(np.float32), reference.astype(np.float32)
    through = cv2.merge([np.maximum(smooth(1 - opacity), _LEAST_THROUGH)] * 3)
    bare = (seen - smooth(seen - through * known)) / through
    return cv2.convertScaleAbs(np.maximum((1 - _HAZE_LEFT) * bare + _HAZE_LEFT * 150, 0))
