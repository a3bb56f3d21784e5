"""What is measured of a take. Each record is a function of the footage alone."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from smokekit.arrays import Field, Picture

ZONES = (4, 3)
"""The columns and rows of the parts in which the light is followed."""


@dataclass(frozen=True)
class Timeline:
    """When each frame of the video was taken."""

    times: NDArray[Any]
    cost: NDArray[Any]
    """How many other frames must be decoded to reach each frame."""


@dataclass(frozen=True)
class Sample:
    """One frame by itself. Its maps are (eyes, 9, 16)."""

    phash: int
    fault: str | None
    """Why the pictures cannot be trusted, in words."""
    blank: bool
    """Whether an eye shows too little for smoke to hide."""
    texture: Field
    """The strength of each tile's texture, in grey levels."""
    darkest: Picture
    """The mean of each tile's darkest colour."""


@dataclass(frozen=True)
class LightShift:
    """How the light differs from one frame to another.

    Arrays are (eyes, zones, colours). The first zone is the whole picture, and `ZONES` follow.
    """

    gain: Field
    """The logarithm of the typical pixel's ratio."""
    contrast: Field
    """The logarithm of the slope of the second frame's texture on the first's."""
    level: Field
    """The first frame's typical pixel."""
    smooth: Field
    """Whether the ratio varies smoothly, as it does not where an object moved, in one colour."""
    night: Field
    """(eyes,): +1 if colour went, −1 if it came back."""


@dataclass(frozen=True)
class Jump:
    """A sudden change of the light."""

    before: int
    after: int
    size: Field
    """(eyes, zones + 1, colours): the logarithm of each gain, and then night mode's."""
