"""A frame and its reference: side by side, flipped, wiped or as a difference, with one zoom."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from gui.widgets.layers import COLOURS, MASKED, Layers
from gui.widgets.live_view import BACKDROP
from gui.widgets.zoom import Zoom, fitted

MODES = SIDE_BY_SIDE, FLIP, WIPE, DIFFERENCE = ("Side by side", "Flip", "Wipe", "Difference")

_GAP_PX = 4


class PairView(QWidget):
    """The wheel zooms and dragging pans, or draws a region while `drawing` is set."""

    region_drawn = Signal(tuple)
    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.smoky: QImage | None = None
        self.clean: QImage | None = None
        self.exact = False
        """Whether `smoky` is the very frame, and not a stand-in while that loads."""
        self.mode, self.flipped, self.drawing = SIDE_BY_SIDE, False, False
        self.layers, self.hidden_layers, self.remark = Layers(), set[str](), ""
        self._zoom, self._wipe = Zoom(), 0.5
        self._size = QSizeF(16, 9)
        self._pressed: QPointF | None = None
        self._pointer = QPointF()
        self.setMinimumSize(360, 160)
        self.setMouseTracking(True)

    def show_pair(
        self, smoky: QImage | None, clean: QImage | None, exact: bool, layers: Layers, remark: str
    ) -> None:
        """Show two pictures with their findings, and a remark beside the frame's caption."""
        self.smoky, self.clean, self.exact = smoky, clean, exact
        self.layers, self.remark = layers, remark
        whole = smoky if exact or not clean else clean
        if whole and whole.size().toSizeF() != self._size:
            self._size = whole.size().toSizeF()
            self.zoomed.emit()
        self.update()

    @property
    def scale(self) -> float:
        """How many of the screen's pixels one pixel of the picture takes."""
        width = self._zoom.place(self._size, self._panes()[0]).width()
        return width * self.devicePixelRatioF() / self._size.width()

    def zoom_by(self, factor: float, at: QPointF | None = None) -> None:
        """Zoom about a point of the widget, or about the middle."""
        pane, actual = self._pane_at(at or QPointF()), self._zoom.factor / self.scale
        self._zoom.scale(self._size, pane, factor, at or pane.center(), min(1, actual))
        self.zoomed.emit()
        self.update()

    def fit(self) -> None:
        """Show the whole picture, as large as it can be."""
        self.zoom_by(1 / self._zoom.factor)

    def _panes(self) -> list[QRectF]:
        """Return the room for each picture. Its caption has a line of its own above that."""
        line = self.fontMetrics().height() + _GAP_PX
        wide, tall = self.width(), self.height() - line
        if self.mode != SIDE_BY_SIDE:
            return [QRectF(0, line, wide, tall)]
        half, low = (wide - _GAP_PX) / 2, (tall - line) / 2
        options = [
            [QRectF(0, line, half, tall), QRectF(half + _GAP_PX, line, half, tall)],
            [QRectF(0, line, wide, low), QRectF(0, 2 * line + low, wide, low)],
        ]
        return max(options, key=lambda panes: fitted(self._size, panes[0]).width())

    def _pane_at(self, point: QPointF) -> QRectF:
        panes = self._panes()
        return panes[-1] if panes[-1].contains(self._pressed or point) else panes[0]

    def _share(self, point: QPointF) -> QPointF:
        return self._zoom.share(self._size, self._pane_at(point), point)

    def _dragged(self) -> QRectF:
        box = QRectF(self._share(self._pressed or self._pointer), self._share(self._pointer))
        return box.normalized().intersected(QRectF(0, 0, 1, 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if not self.smoky:
                return
            # Close up, single pixels matter more than smoothness.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.scale < 3)
            frame = " · ".join(filter(None, ("Frame" if self.exact else "Loading…", self.remark)))
            reference = "Reference" if self.clean else "No reference"
            pane, *others = self._panes()
            flipped = self.mode == FLIP and self.flipped
            self._draw(painter, pane, pane, flipped)
            if others:
                self._draw(painter, others[0], others[0], True)
                self._caption(painter, others[0], reference)
            elif self.mode == WIPE:
                right = pane.adjusted(self._wipe * self.width(), 0, 0, 0)
                self._draw(painter, pane, right, True)
                painter.fillRect(QRectF(right.left(), pane.top(), 2, pane.height()), "white")
                self._caption(painter, pane, reference, Qt.AlignmentFlag.AlignRight)
            elif self.mode == DIFFERENCE and self.clean:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Difference)
                self._draw(painter, pane, pane, True)
                frame = "Difference from the reference"
            self._caption(painter, pane, reference if flipped else frame)

    def _draw(self, painter: QPainter, pane: QRectF, clip: QRectF, reference: bool) -> None:
        if not (image := self.clean if reference else self.smoky):
            return
        place = self._zoom.place(self._size, pane)
        painter.setClipRect(clip)
        painter.drawImage(place, image)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
        onto = QTransform(place.width(), 0, 0, place.height(), place.left(), place.top())
        for name, outline in (self.layers.reference if reference else self.layers.frame).items():
            if name not in self.hidden_layers:
                painter.setPen(QPen(QColor(COLOURS[name]), 1 if name == MASKED else 2))
                painter.setBrush(QColor("black") if name == MASKED else Qt.BrushStyle.NoBrush)
                painter.drawPath(onto.map(outline))
        if self.drawing and self._pressed:
            painter.setPen(QPen(QColor("white"), 2))
            painter.setBrush(QColor(0, 0, 0, 140))
            painter.drawRect(onto.mapRect(self._dragged()))
        painter.setClipping(False)

    def _caption(
        self,
        painter: QPainter,
        pane: QRectF,
        words: str,
        side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
    ) -> None:
        seen = self._zoom.place(self._size, pane).intersected(pane)
        line = self.fontMetrics().height() + _GAP_PX
        painter.setPen("#e6e8eb")
        place = QRectF(seen.left() + _GAP_PX, seen.top() - line, seen.width() - 2 * _GAP_PX, line)
        flags = side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        painter.drawText(place, flags, words)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Say that the scale has changed."""
        self.zoomed.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom about the pointer."""
        self.zoom_by(1.002 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Begin a drag."""
        self._pressed = self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Pan, draw or wipe."""
        if self._pressed and not self.drawing:
            self._zoom.pan(self._share(self._pointer) - self._share(event.position()))
        self._pointer, self._wipe = event.position(), event.position().x() / self.width()
        if self._pressed or self.mode == WIPE:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """End a drag."""
        self._pointer = event.position()
        box, self._pressed = self._dragged(), None
        if self.drawing and min(box.width(), box.height()) > 0.005:
            self.region_drawn.emit((box.left(), box.top(), box.right(), box.bottom()))
        self.update()
