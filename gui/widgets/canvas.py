"""A picture to click and paint on."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from gui.widgets.live_view import BACKDROP
from gui.widgets.zoom import Zoom

_INSIDE, _OUTSIDE = QColor("#00e676"), QColor("#ff1744")


class Canvas(QWidget):
    """The left button means inside or add, and the right one outside or erase.

    The wheel zooms. The middle button, or Shift with any, pans.
    """

    drawn = Signal(list, bool)
    """The pixels that the pointer passed while a button was down, and whether it was the left."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.brush_px = 0
        """The radius of the line that a drag shows."""
        self._clicks: Sequence[Sequence[float]] = ()
        self._path: list[tuple[float, float]] = []
        self._adds, self._zoom = True, Zoom()
        self._held: QPointF | None = None
        self.setMinimumSize(320, 200)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def show_image(self, image: QImage, clicks: Sequence[Sequence[float]] = ()) -> None:
        """Show a picture, with a dot for each click."""
        self.image, self._clicks = image, clicks
        self.update()

    def _geometry(self) -> tuple[QSizeF, QRectF]:
        return self.image.size().toSizeF().expandedTo(QSizeF(1, 1)), self.rect().toRectF()

    def zoom_by(self, factor: float, at: QPointF | None = None) -> None:
        """Zoom about a point of the widget, or about the middle. A factor of 0 fits the picture."""
        self._zoom.scale(*self._geometry(), factor, at or self.rect().toRectF().center())
        self.update()

    def to_screen(self) -> QTransform:
        """Return the way from the picture's pixels to this widget's."""
        place = self._zoom.place(*self._geometry())
        scale = place.width() / self._geometry()[0].width()
        return QTransform(scale, 0, 0, scale, place.left(), place.top()).translate(0.5, 0.5)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            painter.setRenderHints(
                QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
            )
            painter.setTransform(way := self.to_screen())
            painter.drawImage(QRectF(self.image.rect()).translated(-0.5, -0.5), self.image)
            pen = QPen(_INSIDE if self._adds else _OUTSIDE, 2 * self.brush_px)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            painter.drawPolyline([QPointF(*point) for point in self._path if self.brush_px])
            painter.setPen(QPen(QColor("white"), 0))
            for x, y, inside in self._clicks:
                painter.setBrush(_INSIDE if inside else _OUTSIDE)
                painter.drawEllipse(QPointF(x, y), 5 / way.m11(), 5 / way.m11())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom about the pointer."""
        self.zoom_by(1.002 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Start a click, a stroke or a pan."""
        self._path, self._adds = [], event.button() == Qt.MouseButton.LeftButton
        shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        pans = shift or event.button() == Qt.MouseButton.MiddleButton
        self._held = self._zoom.share(*self._geometry(), event.position()) if pans else None
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Follow the pointer while it is over the picture."""
        point = self.to_screen().inverted()[0].map(event.position()).toPoint()
        if self._held is not None:
            self._zoom.pan(self._held - self._zoom.share(*self._geometry(), event.position()))
        elif self.image.rect().contains(point):
            self._path.append((point.x(), point.y()))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Report it."""
        path, self._path = self._path, []
        if path:
            self.drawn.emit(path, self._adds)
