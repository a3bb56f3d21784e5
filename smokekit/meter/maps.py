"""The maps that the meter's network gives. Each has a value for each cell of the small picture."""

from enum import IntEnum


class Map(IntEnum):
    """Their order. The first two are amounts, and the rest are chances."""

    OPACITY = 0
    """1 − t of the frame against the reference."""
    REFERENCE_OPACITY = 1
    """1 − t of the reference against the frame."""
    SMOKE = 2
    REFERENCE_SMOKE = 3
    LIGHT = 4
    FOCUS = 5
    OBJECT = 6
    OVERLAY = 7
    """A black border or burnt-in text."""
