"""The one way from a recorded picture to an exported one: mask, rectify, crop, scale.

Labels, prompts and intrinsics all go the same way.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from curate.export.options import Box, Options
from curate.labels.calibration import Rectifier
from smokekit.arrays import Field, Mask, Picture, Size, size_of
from smokekit.errors import SmokepairError


class Framing:
    """For every eye of one reference and its pairs."""

    def __init__(
        self,
        hidden: Sequence[Mask],
        clocks: Sequence[Mask],
        margin_px: int,
        rectifier: Rectifier | None,
        options: Options,
    ) -> None:
        """Each eye has what is to be `hidden` in black, and its `clocks`, which may be cropped."""
        self.rectifier = rectifier
        self._hidden = [mask.astype(np.uint8) if mask.any() else None for mask in hidden]
        width, height = whole = size_of(hidden[0])
        left, top, wide, tall = options.crop or (0, 0, *whole)
        if left + wide > width or top + tall > height:
            raise SmokepairError(f"the crop reaches outside its {width}×{height} pictures")
        edges = [max(left, margin_px), max(top, margin_px)]
        edges += [min(left + wide, width - margin_px), min(top + tall, height - margin_px)]
        for eye, mask in enumerate(clocks if options.clock == "crop" else ()):
            level = self._rectified(eye, mask.astype(np.uint8), nearest=True)
            for box in cv2.connectedComponentsWithStats(level)[2][1:, :4].tolist():
                edges = _without(edges, box)
        wide, tall = edges[2] - edges[0], edges[3] - edges[1]
        if min(wide, tall) < 1:
            raise SmokepairError("nothing is left of its pictures after cropping")
        self.size: Size = options.size or (wide, tall)
        shrink = min(wide / self.size[0], tall / self.size[1])
        across, down = (max(1, round(side * shrink)) for side in self.size)
        self.window: Box = (
            edges[0] + (wide - across) // 2,
            edges[1] + (tall - down) // 2,
            across,
            down,
        )
        self._scale = np.divide(self.size, (across, down))

    def picture(self, eye: int, recorded: Picture) -> Picture:
        """Return a picture as it is exported."""
        if (hidden := self._hidden[eye]) is not None:
            recorded = cv2.copyTo(recorded, 1 - hidden)
        return self.smooth_map(eye, recorded)

    def smooth_map(self, eye: int, recorded: Picture) -> Picture:
        """Return a map whose values may be blended."""
        how = cv2.INTER_AREA if self._scale[0] < 1 else cv2.INTER_CUBIC
        return self._cut(self._rectified(eye, recorded), how)

    def mask(self, eye: int, recorded: Picture) -> Picture:
        """Return a mask of 0 and 255, with nothing where the picture is hidden."""
        return self._label(eye, self._rectified(eye, recorded, nearest=True))

    def depth(self, eye: int, depth: Field, rectified: bool) -> Field:
        """Return depths, which are 0 where the picture is hidden."""
        if self.rectifier and not rectified:
            depth = self.rectifier.rectify_depth(eye, depth)
        return self._label(eye, depth)

    def points(self, eye: int, recorded: Field) -> Field:
        """Return where some (x, y) of the recorded picture go."""
        return self._place(
            self.rectifier.rectify_points(eye, recorded) if self.rectifier else recorded
        )

    def intrinsics(self) -> dict[str, float]:
        """Return both eyes' focal lengths and centre in pixels, and the baseline; or zeros."""
        values = [0.0] * 5
        if self.rectifier:
            camera = self.rectifier.camera
            focal, centre = camera.diagonal()[:2] * self._scale, self._place(camera[:2, 2])
            values = [
                round(float(value), 4) for value in (*focal, *centre, self.rectifier.baseline_mm)
            ]
        return dict(zip(("fx", "fy", "cx", "cy", "baseline_mm"), values, strict=True))

    def hidden(self, eye: int) -> Picture | None:
        """Return 255 where an exported picture is masked, even in part, or None for nowhere."""
        if (hidden := self._hidden[eye]) is None:
            return None
        touched = self.smooth_map(eye, hidden * np.uint8(255)) > 0
        return touched * np.uint8(255) if touched.any() else None

    def _place(self, points: Field) -> Field:
        return np.asarray((points - self.window[:2] + 0.5) * self._scale - 0.5)

    def _label(self, eye: int, level: Field) -> Field:
        if (hidden := self._hidden[eye]) is not None:
            level = level * (1 - self._rectified(eye, hidden, nearest=True))
        return self._cut(level, cv2.INTER_NEAREST_EXACT)

    def _rectified(self, eye: int, recorded: Picture, nearest: bool = False) -> Picture:
        return self.rectifier.rectify(eye, recorded, nearest) if self.rectifier else recorded

    def _cut(self, level: Picture, how: int) -> Picture:
        left, top, wide, tall = self.window
        part = level[top : top + tall, left : left + wide]
        return part if (wide, tall) == self.size else cv2.resize(part, self.size, interpolation=how)


def _without(edges: list[int], box: Sequence[int]) -> list[int]:
    """Move whichever of left, top, right and bottom loses least by leaving a box outside."""
    left, top, right, bottom = edges
    x, y, wide, tall = box
    if x >= right or y >= bottom or x + wide <= left or y + tall <= top:
        return edges
    ways = [[x + wide, top, right, bottom], [left, y + tall, right, bottom]]
    ways += [[left, top, x, bottom], [left, top, right, y]]
    return max(ways, key=lambda way: (way[2] - way[0]) * (way[3] - way[1]))
