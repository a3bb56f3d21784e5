"""Moving a frame back onto its reference, after the camera was nudged."""

import cv2
import numpy as np

from curate.select.checks.frame_checks import REALIGNED_WITHIN_PX
from smokekit.arrays import Mask, Picture, size_of
from smokekit.meter.alignment import Aligner, undo
from smokekit.meter.pyramid import build_pyramid

_ATTEMPTS = 3
_SETTLED_PX = 0.08


class Realigner:
    """Corrects frames against one eye of one reference. Threads may share it."""

    def __init__(self, reference: Picture, fixed: Mask, most_warp_px: float) -> None:
        """Leave out what is `fixed` to the camera as it moves: a border, or burnt-in text."""
        detail = build_pyramid(reference).detail
        self._aligner, self._most_warp_px = Aligner(detail), most_warp_px
        self._usable = cv2.resize(fixed.astype(np.uint8), size_of(detail)) == 0
        scale = round(reference.shape[1] / detail.shape[1])
        half = (scale - 1) / 2
        self._scale = scale
        self._to_whole = np.array([[scale, 0, half], [0, scale, half], [0, 0, 1]])

    def correct(self, frame: Picture) -> Picture | None:
        """Return a frame moved back and checked again, or None if it still does not fit."""
        motion, moved = np.eye(3), frame
        for attempt in range(_ATTEMPTS + 1):
            found = self._aligner.measure(build_pyramid(moved).detail, self._usable)
            if attempt == _ATTEMPTS or self._scale * found.shift_px < _SETTLED_PX:
                break
            step = np.vstack([found.motion, [0, 0, 1]])
            motion = motion @ self._to_whole @ step @ np.linalg.inv(self._to_whole)
            moved = undo(frame, motion[:2], cv2.INTER_LANCZOS4)
        fits = self._scale * (found.shift_px + found.shift_stderr_px) <= REALIGNED_WITHIN_PX
        return moved if fits and self._scale * found.warp.max() <= self._most_warp_px else None
