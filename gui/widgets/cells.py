"""Cells of tables: a level chosen from a list, and the density bands as small bars."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from curate.select.settings import BANDS
from gui.widgets.basics import plain_typing

FILLED = Qt.ItemDataRole.UserRole
"""Holds how full each band is, from 0 to 1."""

_Index = QModelIndex | QPersistentModelIndex
_BAR_PX = 6


class Cells(QStyledItemDelegate):
    """`levels` gives the list for a cell. With an empty list, the cell is typed in."""

    def __init__(
        self, parent: QWidget, levels: Callable[[_Index], Sequence[str]] = lambda index: ()
    ) -> None:
        super().__init__(parent)
        self._levels = levels

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: _Index) -> QWidget:
        """Return the list, which stores a choice at once."""
        if not (levels := self._levels(index)):
            return super().createEditor(parent, option, index)
        box = plain_typing(QComboBox(parent))
        box.addItems(list(dict.fromkeys(["", *levels, index.data() or ""])))
        box.activated.connect(lambda: self.commitData.emit(box))
        return box

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        """Draw the cell, and its bars if it has any."""
        super().paint(painter, option, index)
        room = option.rect.adjusted(4, 3, 0, -3)
        for band, share in enumerate(index.data(FILLED) or ()):
            bar = QRectF(room.left() + band * _BAR_PX, room.top(), _BAR_PX - 1, room.height())
            painter.fillRect(bar, option.palette.midlight())
            height = max(2, min(share, 1) * bar.height()) if share else 0
            painter.fillRect(bar.adjusted(0, bar.height() - height, 0, 0), option.palette.link())

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        """Make room for the bars."""
        size = super().sizeHint(option, index)
        return QSize(BANDS * _BAR_PX + 8, size.height()) if index.data(FILLED) else size
