"""Small makers of widgets. All text is plain, so that no name is ever read as markup."""

from collections.abc import Iterable
from typing import TypeVar

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QCompleter,
    QLabel,
    QLayout,
    QSizePolicy,
    QTreeWidget,
    QWidget,
)
from superqt import QElidingLabel

from gui.widgets.controls import enlarge
from smokekit.arrays import Picture

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A part of a row or column: with a share of the spare room, or None for the room itself."""
Control = TypeVar("Control", bound=QWidget)


class _WheelFilter(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if wheel := event.type() == QEvent.Type.Wheel:
            event.ignore()  # It goes on to whatever scrolls.
        return wheel


def ignore_wheel(control: Control) -> Control:
    """Keep a list or a number from changing as its form scrolls by."""
    control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    control.installEventFilter(_WheelFilter(control))
    return control


def label(text: str = "", scale: float = 1.0, bold: bool = False, wrap: bool = True) -> QLabel:
    """Return a label of plain text."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    enlarge(made, scale, bold)
    made.setMinimumWidth(wrap)  # Or one long word would widen the window.
    return made


def one_line() -> QLabel:
    """Return a label of plain text, which ends in … where it has no more room."""
    made: QLabel = QElidingLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return made


def centred(text: str) -> QLabel:
    """Return words for the middle of a page that is empty."""
    made = label(text, 1.25)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def choice(items: Iterable[str] = (), editable: bool = False) -> QComboBox:
    """Return a list to choose from, which long entries do not widen."""
    made = ignore_wheel(QComboBox(editable=editable, minimumContentsLength=10))
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    made.addItems(list(items))
    return plain_typing(made) if editable else made


def plain_typing(box: QComboBox) -> QComboBox:
    """Stop a list from completing a new name into one that it knows."""
    if completer := box.completer():
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
    return box


def refill(box: QComboBox, items: Iterable[str]) -> None:
    """Change a list's entries, and keep what was chosen or typed."""
    text = box.currentText()
    box.blockSignals(True)
    box.clear()
    box.addItems(list(items))
    box.setCurrentText(text)
    box.blockSignals(False)


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...]) -> QBoxLayout:
    layout = QBoxLayout(direction)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, share)
        else:
            layout.addLayout(item, share)
    return layout


def row(*parts: Part) -> QBoxLayout:
    """Lay parts out from left to right."""
    return _box(QBoxLayout.Direction.LeftToRight, parts)


def column(*parts: Part) -> QBoxLayout:
    """Lay parts out from top to bottom."""
    return _box(QBoxLayout.Direction.TopToBottom, parts)


def panel(layout: QLayout) -> QWidget:
    """Return a widget that is nothing but a layout."""
    made = QWidget()
    layout.setContentsMargins(0, 0, 0, 0)
    made.setLayout(layout)
    return made


def tree(columns: dict[str, int]) -> QTreeWidget:
    """Return a list with branches. Each column has a heading and a width in letters."""
    made = QTreeWidget()
    made.setAlternatingRowColors(True)
    made.setUniformRowHeights(True)
    made.setHeaderLabels(list(columns))
    for at, letters in enumerate(columns.values()):
        made.setColumnWidth(at, letters * made.fontMetrics().horizontalAdvance("x"))
    return made


def as_image(picture: Picture) -> QImage:
    """Return a BGR picture in the form that Qt draws fastest."""
    height, width = picture.shape[:2]
    image = QImage(width, height, QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4)
    cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA, pixels)
    return image
