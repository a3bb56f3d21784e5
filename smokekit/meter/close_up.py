"""A closer look at the few places where a frame fits its reference worst.

An instrument's tip that moves a few pixels is lost in the small picture. The same network sees it
in a patch cut from the detail picture.
"""

import cv2

from smokekit.arrays import Field, Picture

Spot = tuple[float, float]
"""A place, as shares of the width and height."""

ZOOMS = (1, 2)

_PATCH = (192, 144)  # The network takes small marks near a picture's rim for burnt-in text.
_MIDDLE_CELLS = 6
_SURE = 0.85


def cut_patch(picture: Picture, spot: Spot, zoom: int) -> Picture:
    """Return a patch with the spot in its middle."""
    centre = round(spot[0] * picture.shape[1]) + 0.5, round(spot[1] * picture.shape[0]) + 0.5
    patch = cv2.getRectSubPix(picture, (_PATCH[0] // zoom, _PATCH[1] // zoom), centre)
    return cv2.resize(patch, _PATCH, interpolation=cv2.INTER_CUBIC)


def shows_change(maps: Field) -> bool:
    """Whether the network's maps of one patch mark a change at its spot."""
    down, across = (slice(n // 2 - _MIDDLE_CELLS, n // 2 + _MIDDLE_CELLS) for n in maps.shape[1:])
    return bool(maps[1, down, across].max() > _SURE)
