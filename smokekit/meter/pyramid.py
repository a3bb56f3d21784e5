"""The reduced copies of a picture that measuring works on."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from smokekit.arrays import Field, Picture, Size, size_of

CELL_PX = 4
"""The side of one cell of the meter's maps, in pixels of the small picture."""

_SMALL_AREA_PX = 256 * 144
_DETAIL_AREA_PX = 1024 * 600


@dataclass(frozen=True)
class Pyramid:
    """All that the meter needs of one picture."""

    small: Picture
    """BGR, about 256×144 in area, for smoke and for objects."""
    detail: Picture
    """BGR, at most about 960×600 in area, for movement of a pixel or less."""
    size: Size
    """The size of the whole picture."""


def small_size(size: Size) -> Size:
    """Return the size at which pictures of `size` are measured: whole multiples of 16."""
    scale = min(1.0, math.sqrt(_SMALL_AREA_PX / (size[0] * size[1])))
    width, height = (16 * max(2, round(side * scale / 16)) for side in size)
    return width, height


def build_pyramid(picture: Picture) -> Pyramid:
    """Reduce a BGR picture."""
    size = size_of(picture)
    # OpenCV shrinks by exact halves several times faster than by any other factor.
    while picture.shape[0] * picture.shape[1] > _DETAIL_AREA_PX and min(picture.shape[:2]) > 64:
        height, width = picture.shape[0] // 2, picture.shape[1] // 2
        even = picture[: 2 * height, : 2 * width]
        picture = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
    small = cv2.resize(picture, small_size(size), interpolation=cv2.INTER_AREA)
    return Pyramid(small, picture, size)


def in_cells(small: Picture) -> Field:
    """Return the mean of each cell of a small picture."""
    shrink = 1 / CELL_PX
    pixels = small.astype(np.float32)
    return cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
