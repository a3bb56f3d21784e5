"""A frame and its reference: side by side, flipped, wiped or as a difference, with one zoom."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from gui.widgets.live_view import BACKDROP, fitted

MODES = ("Side by side", "Flip", "Wipe", "Difference")

_MOST_ZOOM = 32


class PairView(QWidget):
    """The wheel zooms and dragging pans, or draws a region while `drawing` is set."""

    region_drawn = Signal(tuple)

    def __init__(self) -> None:
        super().__init__()
        self.smoky: QImage | None = None
        self.clean: QImage | None = None
        self.exact = False
        """Whether `smoky` is the very frame, and not a stand-in while that loads."""
        self.mode, self.flipped, self.drawing = MODES[0], False, False
        self._regions: Sequence[tuple[float, float, float, float]] = ()
        self._zoom, self._centre, self._wipe = 1.0, QPointF(0.5, 0.5), 0.5
        self._pressed: QPointF | None = None
        self._pointer = QPointF()
        self.setMinimumSize(360, 160)
        self.setMouseTracking(True)

    def show_pair(
        self,
        smoky: QImage | None,
        clean: QImage | None,
        exact: bool,
        regions: Sequence[tuple[float, float, float, float]],
    ) -> None:
        """Show two pictures, and the regions that exports black out."""
        self.smoky, self.clean, self.exact, self._regions = smoky, clean, exact, regions
        self.update()

    def zoom_by(self, factor: float, at: QPointF | None = None) -> None:
        """Zoom about a point of the widget, or about the middle."""
        before = self._share(at) if at else self._centre
        self._zoom = min(max(self._zoom * factor, 1), _MOST_ZOOM)
        self._pan(before - self._share(at) if at else QPointF())

    def _pan(self, by: QPointF) -> None:
        half, wanted = 0.5 / self._zoom, self._centre + by
        self._centre = QPointF(
            *(min(max(value, half), 1 - half) for value in (wanted.x(), wanted.y()))
        )
        self.update()

    def _panes(self) -> list[QRectF]:
        whole = self.rect().toRectF()
        if self.mode != MODES[0]:
            return [whole]
        shape = self.smoky.size().toSizeF() if self.smoky else QSizeF(16, 9)
        half_wide, half_high = (
            QSizeF(whole.width() / 2 - 2, whole.height()),
            QSizeF(whole.width(), whole.height() / 2 - 2),
        )
        options = [
            [QRectF(QPointF(), half_wide), QRectF(QPointF(half_wide.width() + 4, 0), half_wide)],
            [QRectF(QPointF(), half_high), QRectF(QPointF(0, half_high.height() + 4), half_high)],
        ]
        return max(options, key=lambda panes: fitted(shape, panes[0]).width())

    def _place(self, pane: QRectF) -> QRectF:
        """Return where the whole picture lies, zoomed, for a pane."""
        size = (
            fitted(self.smoky.size().toSizeF() if self.smoky else QSizeF(1, 1), pane).size()
            * self._zoom
        )
        offset = QPointF(self._centre.x() * size.width(), self._centre.y() * size.height())
        return QRectF(pane.center() - offset, size)

    def _share(self, point: QPointF) -> QPointF:
        """Return a point of the widget as shares of the picture."""
        panes = self._panes()
        place = self._place(panes[-1] if panes[-1].contains(self._pressed or point) else panes[0])
        return QPointF(
            (point.x() - place.left()) / place.width(), (point.y() - place.top()) / place.height()
        )

    def _dragged(self) -> tuple[float, float, float, float]:
        box = QRectF(self._share(self._pressed or self._pointer), self._share(self._pointer))
        box = box.normalized().intersected(QRectF(0, 0, 1, 1))
        return box.left(), box.top(), box.right(), box.bottom()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if not self.smoky:
                return
            # Close up, single pixels matter more than smoothness.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._zoom < 3)
            frame = self.smoky, "Frame" if self.exact else "Loading…"
            reference = self.clean, "Reference" if self.clean else "No reference"
            panes = self._panes()
            self._draw(
                painter,
                panes[0],
                panes[0],
                *(reference if self.mode == "Flip" and self.flipped else frame),
            )
            if self.mode == "Side by side":
                self._draw(painter, panes[1], panes[1], *reference)
            elif self.mode == "Wipe":
                self._draw(
                    painter,
                    panes[0],
                    panes[0].adjusted(self._wipe * self.width(), 0, 0, 0),
                    *reference,
                )
                painter.fillRect(QRectF(self._wipe * self.width(), 0, 2, self.height()), "white")
            elif self.mode == "Difference" and self.clean:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Difference)
                self._draw(painter, panes[0], panes[0], self.clean, "Difference from the reference")

    def _draw(
        self, painter: QPainter, pane: QRectF, clip: QRectF, image: QImage | None, caption: str
    ) -> None:
        place = self._place(pane)
        painter.setClipRect(clip)
        if image:
            painter.drawImage(place, image)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
        painter.setPen(QPen(QColor("#ffd83d"), 2))
        painter.setBrush(QBrush(QColor("#ffd83d"), Qt.BrushStyle.DiagCrossPattern))
        for left, top, right, bottom in [
            *self._regions,
            *([self._dragged()] if self.drawing and self._pressed else []),
        ]:
            corner = place.topLeft() + QPointF(left * place.width(), top * place.height())
            painter.drawRect(
                QRectF(
                    corner, QSizeF((right - left) * place.width(), (bottom - top) * place.height())
                )
            )
        tag = QRectF(
            clip.intersected(place).topLeft(),
            self.fontMetrics().size(0, f"  {caption}  ").toSizeF(),
        )
        painter.fillRect(tag, BACKDROP)
        painter.setPen("white")
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, caption)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom about the pointer."""
        self.zoom_by(1.002 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Begin a drag."""
        self._pressed = self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Pan, draw or wipe."""
        if self._pressed and not self.drawing:
            self._pan(self._share(self._pointer) - self._share(event.position()))
        self._pointer, self._wipe = event.position(), event.position().x() / self.width()
        if self._pressed or self.mode == "Wipe":
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """End a drag."""
        self._pointer = event.position()
        left, top, right, bottom = region = self._dragged()
        self._pressed = None
        if self.drawing and min(right - left, bottom - top) > 0.005:
            self.region_drawn.emit(region)
        self.update()
