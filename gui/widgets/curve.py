"""Density over time, with the spans of fog and suction, and in review every frame's verdict."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QMouseEvent
from PySide6.QtWidgets import QWidget

from curate.project.records import Event, FrameRow, Reason, Status
from gui.widgets.basics import column

# Colour is never the only sign: spans have their own hatching, and verdicts their own shapes.
_SPANS = {
    "fog": ("#e08a00", Qt.BrushStyle.BDiagPattern),
    "suction": ("#2a8fd4", Qt.BrushStyle.FDiagPattern),
}
MARKS = {
    "reference": ("★", "star", "#d9a400"),
    "kept": ("●", "o", "#1f9d55"),
    "spoilt": ("✕", "x", "#e0453a"),
    "unverified": ("▲", "t1", "#b45fe0"),
    "dropped": ("■", "s", "#8a8f98"),
}
"""Each kind of verdict's character, plotted shape and colour."""

_HARMLESS = (Reason.CLEAR, Reason.REDUNDANT, Reason.SATURATED, Reason.MANUAL)


def mark_of(row: FrameRow) -> str:
    """Return the key in `MARKS` for a frame."""
    if row.status != Status.DROPPED:
        return row.status
    if row.reason == Reason.UNVERIFIED:
        return "unverified"
    return "dropped" if row.reason in _HARMLESS else "spoilt"


class Curve(QWidget):
    """Pressing or dragging on it asks for a time."""

    scrubbed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._plot = pg.PlotWidget(background=None, enableMenu=False)
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.setYRange(-0.08, 1.4, padding=0)
        self._plot.getAxis("left").setTicks([[(0, "0"), (1, "1")]])
        self._plot.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._line = self._plot.plot()
        self._marks = {
            kind: pg.ScatterPlotItem(
                symbol=shape, brush=colour, pen=None, size=15 if shape == "star" else 8
            )
            for kind, (_, shape, colour) in MARKS.items()
        }
        self._cursor = pg.InfiniteLine()
        self._cursor.hide()
        for item in (*reversed(self._marks.values()), self._cursor):
            self._plot.addItem(item)
        self._spans: list[tuple[Any, Any]] = []
        self.setLayout(layout := column(self._plot))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setMinimumHeight(80)
        self._recolour()

    def show_curve(
        self,
        times: Sequence[float],
        densities: Sequence[float],
        journal: Sequence[Event],
        end_s: float,
    ) -> None:
        """Show densities, and the outputs' spans from a journal, from 0 to `end_s`."""
        self._line.setData(list(times), list(densities))
        self._plot.setXRange(0, max(end_s, 1), padding=0.01)
        spans = []
        for name in _SPANS:
            switches = [event for event in journal if event.subject == name]
            ends = [*(event.time_s for event in switches[1:]), end_s]
            spans += [
                (name, event.time_s, end)
                for event, end in zip(switches, ends, strict=False)
                if event.level
            ]
        while len(self._spans) < len(spans):
            self._spans.append(
                (pg.LinearRegionItem(movable=False, pen=pg.mkPen(None)), pg.TextItem(anchor=(0, 0)))
            )
            self._spans[-1][0].setZValue(-10)
            for item in self._spans[-1]:
                self._plot.addItem(item)
        for index, (region, caption) in enumerate(self._spans):
            region.setVisible(index < len(spans))
            caption.setVisible(index < len(spans))
            if index < len(spans):
                name, start_s, stop_s = spans[index]
                colour = QColor(_SPANS[name][0])
                named = stop_s - start_s > end_s / 16 or name not in (
                    its[0] for its in spans[:index]
                )
                caption.setText(name if named else "", QColor(colour))
                caption.setPos(start_s, 1.48)
                colour.setAlpha(110)
                region.setBrush(QBrush(colour, _SPANS[name][1]))
                region.setRegion((start_s, stop_s))

    def hide_densities(self) -> None:
        """Show only the outputs, over seconds."""
        self._plot.hideAxis("left")
        self._plot.getAxis("bottom").setLabel("seconds")

    def show_verdicts(self, rows: Sequence[FrameRow]) -> None:
        """Mark every frame that was considered."""
        for kind, marks in self._marks.items():
            mine = [row for row in rows if mark_of(row) == kind]
            marks.setData([row.time_s for row in mine], [row.density or 0 for row in mine])

    def point_at(self, time_s: float) -> None:
        """Show the cursor."""
        self._cursor.setPos(time_s)
        self._cursor.show()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Ask for the time under the pointer."""
        place = self._plot.mapToScene(event.position().toPoint())
        self.scrubbed.emit(self._plot.getViewBox().mapSceneToView(place).x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Go on asking while the button is down."""
        self.mousePressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        """Follow the system between light and dark."""
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()

    def _recolour(self) -> None:
        ink = self.palette().windowText().color()
        self._plot.setBackground(self.palette().base().color())
        self._line.setPen(pg.mkPen(ink))
        self._cursor.setPen(pg.mkPen(self.palette().highlight().color(), width=2))
        for side, title in (("left", "density"), ("bottom", "")):
            self._plot.getAxis(side).setPen(ink)
            self._plot.getAxis(side).setTextPen(ink)
            self._plot.getAxis(side).setLabel(title or None)
