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
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QDoubleSpinBox, QListView, QWidget

from curate.project.records import FrameRow, Reason, Status
from gui.widgets.basics import choice, column, label, row
from gui.widgets.curve import MARKS, mark_of

_THUMBNAIL = QSize(128, 72)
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


class Grid(QWidget):
    """Shift and Ctrl select several frames."""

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
        self.view.setGridSize(_THUMBNAIL + QSize(10, self.fontMetrics().height() + 14))
        self.view.setMovement(QListView.Movement.Static)
        self.view.setResizeMode(QListView.ResizeMode.Adjust)
        self.view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        # The page's keys do the stepping, so that a range always follows the order of the video.
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.pressed.connect(self._pressed)
        self.filter = choice(["all frames", *Status, *Reason])
        self.limits = [QDoubleSpinBox(maximum=1, singleStep=0.05, value=value) for value in (0, 1)]
        self.filter.currentIndexChanged.connect(self._apply_filter)
        for limit in self.limits:
            limit.valueChanged.connect(self._apply_filter)
            limit.editingFinished.connect(limit.clearFocus)
        filters = row(
            (self.filter, 1),
            label("density", wrap=False),
            self.limits[0],
            label("to", wrap=False),
            self.limits[1],
        )
        self.setLayout(layout := column(filters, self.view))
        layout.setContentsMargins(0, 0, 0, 0)
        self._anchor = 0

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
        kind, (low, high) = self.filter.currentText(), (limit.value() for limit in self.limits)
        selected, scroll = set(self.selected()), self.view.verticalScrollBar().value()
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
        self.view.verticalScrollBar().setValue(scroll)
