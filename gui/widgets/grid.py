"""A take's frames as thumbnails, with filters."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget
from superqt import QDoubleRangeSlider

from curate.project.records import FrameRow, Reason, Status
from gui.widgets.basics import choice, column, label, panel, row
from gui.widgets.curve import MARKS, mark_of

_THUMBNAIL = QSize(112, 63)
_Index = QModelIndex | QPersistentModelIndex


class _Model(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[FrameRow] = []
        self.thumbnails: Mapping[int, bytes] = {}
        self.drawn: dict[tuple[int, str], QPixmap] = {}

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.rows)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        frame = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            density = "" if frame.density is None else f" {frame.density:.2f}"
            words = "dropped" if frame.reason == Reason.MANUAL else frame.reason or frame.status
            words += f", {frame.failed_check}" if frame.failed_check else ""
            return f"{MARKS[mark_of(frame)][0]} {words}{density}"
        if role == Qt.ItemDataRole.DecorationRole:
            key = frame.ordinal, mark_of(frame)
            if key not in self.drawn:
                self.drawn[key] = self._draw(*key)
            return self.drawn[key]
        return None

    def _draw(self, ordinal: int, mark: str) -> QPixmap:
        image = QImage.fromData(self.thumbnails.get(ordinal, b""))
        pixmap = QPixmap.fromImage(
            image.scaled(
                _THUMBNAIL,
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
        )
        with QPainter(pixmap) as painter:
            painter.fillRect(0, pixmap.height() - 5, pixmap.width(), 5, MARKS[mark][2])
        return pixmap


class _Outlined(QStyledItemDelegate):
    """Marks a selected thumbnail with an outline, since a tint would look like smoke."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        plain = QStyleOptionViewItem(option)
        plain.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver)
        plain.rect = option.rect.adjusted(3, 3, -3, 0)
        super().paint(painter, plain, index)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(option.palette.highlight(), 3))
            painter.drawRoundedRect(option.rect.adjusted(1, 1, -2, -1), 3, 3)

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return _THUMBNAIL + QSize(14, option.fontMetrics.height() + 9)


class Grid(QWidget):
    """A strip, which becomes a grid when given the height. Shift and Ctrl select several frames."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._all: Sequence[FrameRow] = ()
        self._model = _Model(self)
        self.view = QListView(uniformItemSizes=True)
        self.view.setViewMode(QListView.ViewMode.IconMode)
        self.view.setModel(self._model)
        self.view.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.view.setIconSize(_THUMBNAIL)
        self.view.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.view.setItemDelegate(_Outlined(self))
        self.view.setMinimumHeight(_THUMBNAIL.height() + self.fontMetrics().height() + 28)
        self.view.setMovement(QListView.Movement.Static)
        self.view.setResizeMode(QListView.ResizeMode.Adjust)
        self.view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        # The page's keys do the stepping, so that a range always follows the order of the video.
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.pressed.connect(self._pressed)
        self.filter = choice(["all frames", *Status, *Reason])
        self.filter.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.filter.currentIndexChanged.connect(self._apply_filter)
        self.densities: Any = QDoubleRangeSlider(Qt.Orientation.Horizontal)
        self._range = label()
        self.densities.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.densities.setRange(0, 1)
        self.reset()
        self.densities.valueChanged.connect(self._apply_filter)
        filters = panel(column(self.filter, self._range, self.densities, None))
        filters.setFixedWidth(self.fontMetrics().horizontalAdvance(" Density 0.00 to 1.00 "))
        self.setLayout(layout := row(filters, (self.view, 1)))
        layout.setContentsMargins(0, 0, 0, 0)
        self._anchor = 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Wrap once there is room for a second row."""
        self.view.setWrapping(self.height() > 1.6 * self.view.minimumHeight())

    def reset(self) -> None:
        """Show no take, and filter nothing."""
        self.filter.setCurrentIndex(0)
        self.densities.setValue((0, 1))
        self.show_frames((), {})

    @property
    def shown(self) -> list[FrameRow]:
        """The frames that pass the filters."""
        return self._model.rows

    def selected(self) -> list[int]:
        """Return the ordinals of the selected frames."""
        return sorted(self.shown[index.row()].ordinal for index in self.view.selectedIndexes())

    def show_frames(self, rows: Sequence[FrameRow], thumbnails: Mapping[int, bytes]) -> None:
        """Show a take's frames."""
        if thumbnails is not self._model.thumbnails:
            self._model.thumbnails, self._model.drawn = thumbnails, {}
        self._all = rows
        self._apply_filter()

    def select(self, ordinal: int, extend: bool = False) -> None:
        """Select a frame if it is shown, or with `extend` all from the last one chosen to it."""
        self._anchor = self._anchor if extend else ordinal
        low, high = sorted((self._anchor, ordinal))
        inside = [at for at, frame in enumerate(self.shown) if low <= frame.ordinal <= high]
        self.view.clearSelection()
        if inside:
            first, last = self._model.index(inside[0]), self._model.index(inside[-1])
            self.view.selectionModel().select(
                QItemSelection(first, last), QItemSelectionModel.SelectionFlag.Select
            )
            self.view.scrollTo(first if ordinal == low else last)

    def _pressed(self, index: QModelIndex) -> None:
        ordinal, held = self.shown[index.row()].ordinal, QGuiApplication.keyboardModifiers()
        if not held & Qt.KeyboardModifier.ControlModifier:
            self.select(ordinal, extend=bool(held & Qt.KeyboardModifier.ShiftModifier))
        self.chosen.emit(ordinal)

    def _apply_filter(self) -> None:
        kind, (low, high) = self.filter.currentText(), self.densities.value()
        self._range.setText(f"Density {low:.2f} to {high:.2f}")
        bar = (
            self.view.verticalScrollBar()
            if self.view.isWrapping()
            else self.view.horizontalScrollBar()
        )
        selected, scroll = set(self.selected()), bar.value()
        self._model.beginResetModel()
        self._model.rows = [
            frame
            for frame in self._all
            if (
                not self.filter.currentIndex()
                or kind in (frame.status, frame.reason, frame.failed_check)
            )
            and low <= (frame.density or 0) <= high
        ]
        self._model.endResetModel()
        again = QItemSelection()
        for at, frame in enumerate(self.shown):
            if frame.ordinal in selected:
                again.select(self._model.index(at), self._model.index(at))
        self.view.selectionModel().select(again, QItemSelectionModel.SelectionFlag.Select)
        self.view.doItemsLayout()
        bar.setValue(scroll)
