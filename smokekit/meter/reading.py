"""What the meter says of one frame against its reference. It needs no more than NumPy."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np

from smokekit.arrays import Field, Mask, Picture

WARP_STEPS_A_PX = 16
RESIDUAL_STEPS_A_LEVEL = 4


class Finding(IntFlag):
    """What one cell of the picture shows."""

    SMOKE = 1
    REFERENCE_SMOKE = 2
    LIGHT = 4
    FOCUS = 8
    OBJECT = 16
    MOVEMENT = 32
    """Set by selection, where the warp is over its threshold."""
    UNUSED = 64
    """A black border, burnt-in text or an ignored region."""
    MASKED = 128
    """Set by selection, where the reference is no ground truth."""

    def cells(self, findings: Picture) -> Mask:
        """Return where a map of findings has any of these."""
        return np.asarray(findings & int(self) > 0)


@dataclass(frozen=True)
class Reading:
    """Its maps are bytes, one for each 4×4 cell of `Pyramid.small`."""

    opacity: Picture
    """255 × (1 − t)."""
    findings: Picture
    difference: Picture
    """By how many grey levels the two pictures differ."""
    warp: Picture
    """Local movement that is beyond doubt, in `WARP_STEPS_A_PX`, after the camera's is undone."""
    residual: Picture
    """The texture that smoke does not explain, in `RESIDUAL_STEPS_A_LEVEL`."""
    shift_px: float
    shift_stderr_px: float
    """Infinite where too little of the scene shows."""
    sharpness: float
    """How much of the finest texture is left, as a share of how much of the coarser is."""
    contrast: float
    """The slope of the frame's texture on the reference's. Smoke cannot take it above 1."""
    brightness: float
    """The frame's mean as a share of the reference's."""
    object_hint: float
    """The chance of an object behind haze, at the likeliest place. Glow raises it too."""
    overlay_chance: float
    """How likely it is that the picture has a black border or burnt-in text at all."""

    @property
    def usable(self) -> Mask:
        """The cells that count."""
        return ~Finding.UNUSED.cells(self.findings)

    @property
    def density(self) -> float:
        """1 − mean t over the usable picture."""
        return float(self.opacity[self.usable].mean() / 255)

    @property
    def transmission(self) -> Field:
        """The map of t, which holds its mean where the picture is not usable."""
        return np.where(self.usable, 1 - self.opacity / np.float32(255), 1 - self.density)
