"""Array types. Colour is in BGR order throughout, as OpenCV has it."""

from typing import Any

from numpy.typing import NDArray

Picture = NDArray[Any]
"""8-bit pixels: (height, width, 3) in BGR order, or (height, width) where it says grey."""

Field = NDArray[Any]
"""Floating-point values over a picture: (height, width) or (height, width, 3)."""

Mask = NDArray[Any]
"""Booleans over a picture: (height, width)."""

Size = tuple[int, int]
"""Width and height in pixels."""

Region = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture."""


def size_of(picture: Picture) -> Size:
    """Return a picture's width and height."""
    return picture.shape[1], picture.shape[0]
