"""A shortlist, for a reference, of other takes' references that may show it to be hazy.

The meter has the last word. This only saves it from comparing every take with every other.
"""

from collections.abc import Mapping

import cv2
import numpy as np

from curate.project.records import FrameId
from smokekit.arrays import Field
from smokekit.video.pictures.maps import decode

_SIZE = (48, 27)
_MOST_RIVALS = 3
# From the plumes benchmark, with all its clips in one project.
_SAME_VIEW, _VERY_SAME_VIEW = 0.7, 0.93  # The correlation of two textures.
_MOST_CONTRAST = 0.985
_LEAST_VEIL_LEVELS = 1.0


class SameViewIndex:
    """Some clean frames, known by their thumbnails."""

    def __init__(self, thumbnails: Mapping[FrameId, bytes]) -> None:
        self.frames = list(thumbnails)
        described = [_describe(jpeg) for jpeg in thumbnails.values()]
        self._textures = np.array([texture for texture, _ in described])
        self._levels = np.array([level for _, level in described])

    def of(self, take_id: int, thumbnail: bytes) -> list[FrameId]:
        """Return other takes' frames of this view that are crisper and less veiled, best first."""
        found = (frame for frame, crisper in self._ranked(thumbnail) if crisper)
        return [frame for frame in found if frame.take_id != take_id][:_MOST_RIVALS]

    def of_view(self, thumbnail: bytes) -> list[FrameId]:
        """Return all frames of this view, the crispest first."""
        return [frame for frame, _ in self._ranked(thumbnail)]

    def _ranked(self, thumbnail: bytes) -> list[tuple[FrameId, bool]]:
        if not self.frames:
            return []
        texture, level = _describe(thumbnail)
        together, energies = self._textures @ texture, (self._textures**2).sum(1) + 1e-6
        contrast = together / energies
        likeness = together / np.sqrt(energies * (texture @ texture) + 1e-6)
        veil = level - contrast * self._levels
        crisper = (contrast < _MOST_CONTRAST) & (veil > _LEAST_VEIL_LEVELS)
        # Views that match only in part have a low contrast too, so they come after the others.
        order = np.lexsort((contrast, likeness < _VERY_SAME_VIEW))
        return [(self.frames[at], crisper[at]) for at in order[likeness[order] > _SAME_VIEW]]


def _describe(jpeg: bytes) -> tuple[Field, float]:
    grey = cv2.cvtColor(decode(jpeg), cv2.COLOR_BGR2GRAY).astype(np.float32)
    small = cv2.resize(grey, _SIZE, interpolation=cv2.INTER_AREA)
    return (small - cv2.blur(small, (5, 5))).ravel().astype(float), float(small.mean())
