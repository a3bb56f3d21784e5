"""Zooming and panning a picture in a pane."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt

_MOST = 32


def fitted(size: QSizeF, room: QRectF) -> QRectF:
    """Return the largest rectangle of a shape that fits in the middle of a room."""
    place = QRectF(room.topLeft(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    place.moveCenter(room.center())
    return place


class Zoom:
    """Points of the picture are shares of its width and height."""

    def __init__(self) -> None:
        self.factor, self._centre = 1.0, QPointF(0.5, 0.5)
        """At 1, the picture fits its pane."""

    def place(self, size: QSizeF, pane: QRectF) -> QRectF:
        """Return where the whole picture lies."""
        shown = fitted(size, pane).size() * self.factor
        offset = QPointF(self._centre.x() * shown.width(), self._centre.y() * shown.height())
        return QRectF(pane.center() - offset, shown)

    def share(self, size: QSizeF, pane: QRectF, point: QPointF) -> QPointF:
        """Return the point of the picture that lies at a point of the pane."""
        place = self.place(size, pane)
        inside = point - place.topLeft()
        return QPointF(inside.x() / place.width(), inside.y() / place.height())

    def scale(self, size: QSizeF, pane: QRectF, by: float, at: QPointF, least: float = 1) -> None:
        """Zoom about a point of the pane."""
        before = self.share(size, pane, at)
        self.factor = min(max(self.factor * by, least), _MOST)
        self.pan(before - self.share(size, pane, at))

    def pan(self, by: QPointF) -> None:
        """Move, as far as the picture's edge."""
        half, wanted = min(0.5 / self.factor, 0.5), self._centre + by
        self._centre = QPointF(*(min(max(at, half), 1 - half) for at in (wanted.x(), wanted.y())))
