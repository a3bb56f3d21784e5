"""A frame's findings, as outlines to draw over it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QPolygonF

from curate.project.findings import unpack_findings
from smokekit.arrays import Mask, Region
from smokekit.meter.reading import Finding

MASKED = "Masked"
COLOURS = {"Smoke": "#35c8ff", "Change": "#ff3b4e", "Other light": "#ffd83d", MASKED: "#b9bec7"}

_FLAGS = {  # On the frame, and on the reference.
    "Smoke": (Finding.SMOKE, Finding.REFERENCE_SMOKE),
    "Change": (Finding.OBJECT | Finding.MOVEMENT | Finding.FOCUS,) * 2,
    "Other light": (Finding.LIGHT,) * 2,
}
_FINER = 4


@dataclass(frozen=True)
class Layers:
    """Outlines by layer, in shares of the picture."""

    frame: dict[str, QPainterPath] = field(default_factory=dict)
    reference: dict[str, QPainterPath] = field(default_factory=dict)
    masked_share: float = 0.0


def layers_of(findings: bytes | None, eye: int, ignored: Sequence[Region]) -> Layers:
    """Return the layers of one eye's stored findings, and of its take's ignored regions."""
    every = unpack_findings(findings)
    cells = np.zeros((90, 160), np.uint8) if every is None else every[eye % len(every)]
    cells = cells.repeat(_FINER, 0).repeat(_FINER, 1)
    masked, (rows, columns) = Finding.MASKED.cells(cells), cells.shape
    for region in ignored:
        left, top, right, bottom = np.rint(np.multiply(region, (columns, rows) * 2)).astype(int)
        masked[top:bottom, left:right] = True
    frame, reference = (
        {name: _outline(flags[side].cells(cells) & ~masked) for name, flags in _FLAGS.items()}
        | {MASKED: _outline(masked)}
        for side in (0, 1)
    )
    return Layers(frame, reference, float(masked.mean()))


def _outline(mask: Mask) -> QPainterPath:
    path, (rows, columns) = QPainterPath(), mask.shape
    for ring in cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        corners = (ring[:, 0] / (columns - 1, rows - 1)).tolist()
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))
        path.closeSubpath()
    return path
