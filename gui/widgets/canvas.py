"""A picture to click and paint on."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

_INSIDE, _OUTSIDE = QColor("#00e676"), QColor("#ff1744")


class Canvas(QWidget):
    """The left button means inside or add, and the right one outside or erase."""

    drawn = Signal(list, bool)
    """The pixels that the pointer passed while a button was down, and whether it was the left."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.brush_px = 0
        """The radius of the line that a drag shows."""
        self._clicks: Sequence[Sequence[float]] = ()
        self._path: list[tuple[float, float]] = []
        self._adds = True
        self.setMinimumSize(320, 200)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def show_image(self, image: QImage, clicks: Sequence[Sequence[float]] = ()) -> None:
        """Show a picture, with a dot for each click."""
        self.image, self._clicks = image, clicks
        self.update()

    def to_screen(self) -> QTransform:
        """Return the way from the picture's pixels to this widget's."""
        width, height = max(self.image.width(), 1), max(self.image.height(), 1)
        scale = min(self.width() / width, self.height() / height)
        spare = (self.width() - scale * width) / 2, (self.height() - scale * height) / 2
        return QTransform().translate(*spare).scale(scale, scale).translate(0.5, 0.5)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw."""
        with QPainter(self) as painter:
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

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Start a click or a stroke."""
        self._path, self._adds = [], event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Follow the pointer while it is over the picture."""
        point = self.to_screen().inverted()[0].map(event.position()).toPoint()
        if self.image.rect().contains(point):
            self._path.append((point.x(), point.y()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Report it."""
        path, self._path = self._path, []
        if path:
            self.drawn.emit(path, self._adds)
