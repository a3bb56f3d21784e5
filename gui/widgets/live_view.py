"""A camera's picture, both eyes if it has two, with the smoke drawn over it on request."""

from collections.abc import Sequence

import cv2
import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.widgets.basics import as_image
from gui.widgets.controls import enlarge
from gui.widgets.zoom import fitted
from smokekit.arrays import Field, Picture

BACKDROP = "#16181c"

_LIVE_MS = 800


class LiveView(QWidget):
    """Shows `hint` whenever it has no picture that is live."""

    went_stale = Signal()

    def __init__(self, hint: str) -> None:
        super().__init__()
        self.hint, self.badge = hint, ""
        self.image: QImage | None = None
        self._live = QTimer(self, interval=_LIVE_MS, singleShot=True)
        self._live.timeout.connect(self._forget)
        self.setMinimumSize(320, 150)
        enlarge(self, 1.2)

    def show_eyes(self, eyes: Sequence[Picture], transmission: Field | None = None) -> None:
        """Show pictures side by side. A transmission map is laid over the first."""
        height = eyes[0].shape[0]
        shown = [cv2.resize(eye, (eye.shape[1] * height // eye.shape[0], height)) for eye in eyes]
        if transmission is not None:
            smoke = cv2.resize(
                np.asarray(255 * (1 - transmission), np.uint8), shown[0].shape[1::-1]
            )
            shown[0] = cv2.addWeighted(
                shown[0], 0.5, cv2.applyColorMap(smoke, cv2.COLORMAP_INFERNO), 0.5, 0
            )
        self.image = as_image(np.hstack(shown))
        self._live.start()
        self.update()

    def _forget(self) -> None:
        self.image = None
        self.update()
        self.went_stale.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if self.image:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(
                    fitted(self.image.size().toSizeF(), self.rect().toRectF()), self.image
                )
                if self.badge:
                    place = painter.fontMetrics().boundingRect(self.badge).adjusted(-8, -4, 8, 4)
                    place.moveTo(8, 8)
                    painter.fillRect(place, QColor(BACKDROP))
                    painter.setPen("#ffd83d")
                    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, self.badge)
            else:
                painter.setPen("#d0d4da")
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.hint
                )
