"""The 17 density bands as bars, each with its count."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from curate.select.settings import BAND_WIDTH, BANDS


class Bands(QWidget):
    """How many pairs each band holds."""

    def __init__(self) -> None:
        super().__init__()
        self.counts, self._outside = [0] * BANDS, 0
        self.setMinimumSize(340, 90)

    def show_counts(self, counts: Sequence[int], outside: int = 0) -> None:
        """Show new counts, and how many pairs are in no band."""
        self._outside = outside
        self.counts = list(counts) or [0] * BANDS
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw."""
        line, palette = self.fontMetrics().height(), self.palette()
        margin = self.fontMetrics().horizontalAdvance("0.05") / 2 + 2
        pitch, floor = (self.width() - 2 * margin) / BANDS, self.height() - line - 2
        centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        with QPainter(self) as painter:
            painter.setPen(palette.windowText().color())
            title = f"Pairs by density: {sum(map(bool, self.counts))} of {BANDS} bands"
            if self._outside:
                title += f", and {self._outside:,} thinner or thicker"
            painter.drawText(QRectF(0, 0, self.width(), line), centred, title)
            for band, count in enumerate(self.counts):
                height = max(2.0, (floor - 2 * line) * count / max(*self.counts, 5))
                bar = QRectF(margin + band * pitch + 1, floor - height, pitch - 2, height)
                painter.fillRect(bar, palette.highlight() if count else palette.mid())
                if self.fontMetrics().horizontalAdvance(str(max(self.counts))) < pitch:
                    painter.drawText(
                        QRectF(bar.left(), bar.top() - line, bar.width(), line), centred, str(count)
                    )
            for edge in (0, 4, 9, 13, BANDS):
                painter.drawText(
                    QRectF(margin + edge * pitch, floor + 2, 1, line),
                    centred,
                    f"{(edge + 1) * BAND_WIDTH:.2f}",
                )
