"""Finding a burnt-in clock: a place that differs within a pair, where the meter sees text."""

from collections.abc import Sequence

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture, size_of
from smokekit.imaging.borders import black_border
from smokekit.meter.maps import Map
from smokekit.meter.meter import engine
from smokekit.meter.pyramid import build_pyramid

_STROKE_LEVELS = 10  # Compression leaves about 6.
_MARGIN = 0.25  # Recorders print within this share of an edge.
_LIKELY_TEXT, SURELY_TEXT = 0.2, 0.4
_ON_ONE_FRAME = 0.8  # In an imported pair from an operation, a glint can pass for a short word.
_TALLEST = 0.22


def find_clocks(clean: Picture, smoky: Sequence[Picture]) -> Mask:
    """Return boxes around the lines of text that change between a reference and its frames."""
    if not smoky:
        return np.zeros(clean.shape[:2], bool)
    reference, pyramids = build_pyramid(clean), [build_pyramid(picture) for picture in smoky]
    width, height = size = size_of(reference.detail)
    changed = (
        _unexplained(reference.detail, [pyramid.detail for pyramid in pyramids]) > _STROKE_LEVELS
    )
    top, side = round(_MARGIN * height), round(_MARGIN * width)
    changed[top : height - top, side : width - side] = False
    # An endoscope's border is not veiled either, so its outline never fits.
    reach = max(2, height // 36)
    border = _grown(_grown(black_border(reference.detail), reach, reach) == 0, reach, reach) == 0
    changed &= (_grown(border, reach, reach) & _grown(~border, reach, reach)) == 0
    if changed.sum() < 4:  # The meter is slow to load.
        return np.zeros(clean.shape[:2], bool)
    maps = engine().pair_maps(
        [pyramid.small for pyramid in pyramids], [reference.small] * len(pyramids)
    )
    text = cv2.resize(maps[:, Map.OVERLAY].max(0), size)
    printed, sure = text > _LIKELY_TEXT, text > (SURELY_TEXT if smoky[1:] else _ON_ONE_FRAME)
    # The meter marks a black border as it does text, so there only the changes tell the extent.
    rim = _grown(border, 2 * reach, 2 * reach) > 0
    lines = _grown(changed & printed, reach // 2, 2 * reach) | (printed & ~rim)
    boxes = np.zeros(size[::-1], np.uint8)
    for left, top, wide, tall, _ in cv2.connectedComponentsWithStats(lines)[2][1:].tolist():
        box = slice(top, top + tall), slice(left, left + wide)
        worded = sure[box].any(0).sum() > tall and tall <= _TALLEST * height
        boxes[box] |= bool(worded and (changed & printed)[box].sum() >= 4)
    whole = cv2.resize(_grown(boxes, 1, reach), size_of(clean), interpolation=cv2.INTER_NEAREST)
    return np.asarray(whole > 0)


def _grown(mask: Mask, rows: int, columns: int) -> Picture:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * rows + 1, 2 * columns + 1), np.uint8))


def _unexplained(clean: Picture, smoky: Sequence[Picture]) -> Field:
    """Return the most, in grey levels, by which a frame is not its reference, locally faded."""
    window = (max(7, clean.shape[0] // 36) | 1,) * 2

    def strokes(picture: Picture) -> Field:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
        return grey - cv2.blur(grey, window)

    known = strokes(clean)
    energy, most = cv2.blur(known * known, window) + 1, np.zeros_like(known)
    for seen in map(strokes, smoky):
        fading = (cv2.blur(known * seen, window) / energy).clip(0, 1.5)
        allowed = 0.25 * np.sqrt(np.abs(cv2.blur(seen * seen, window)))
        most = np.maximum(most, np.abs(cv2.blur(seen - fading * known, (2, 2))) - allowed)
    return most
