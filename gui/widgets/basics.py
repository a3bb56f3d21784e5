"""Small makers of widgets. All text is plain, so that no name is ever read as markup."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import cv2
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QImage, QShortcut
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QCompleter,
    QInputDialog,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QTreeWidget,
    QWidget,
)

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
    return made


def enlarge(widget: QWidget, scale: float, bold: bool = False) -> None:
    """Scale a widget's font from the system's."""
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    widget.setFont(font)


def give_key(control: QAbstractButton, key: str) -> None:
    """Make a key click at once. Qt's own shortcut clicks after the next key may have acted."""
    QShortcut(key, control, autoRepeat=False).activated.connect(control.click)


def button(
    text: str, action: Callable[[], object] | None = None, key: str = "", big: bool = False
) -> QPushButton:
    """Return a button. Its key is shown on it, and works while it is in sight."""
    made = QPushButton(f"{text}  ({key})" if key else text)
    made.setAutoDefault(False)
    if key:
        give_key(made, key)
    if action:
        made.clicked.connect(lambda: action())
    if big:  # For gloves.
        enlarge(made, 1.2, bold=True)
        made.setMinimumHeight(48)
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


def ask(parent: QWidget, question: str, yes: str, action: Callable[[], object]) -> None:
    """Ask before an action. Like every dialog here, it leaves the Stop button within reach."""
    box = QMessageBox(
        QMessageBox.Icon.Warning, "Smokepair", question, QMessageBox.StandardButton.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.addButton(yes, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: action())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.setModal(False)
    box.show()


def ask_text(
    parent: QWidget,
    question: str,
    action: Callable[[str], object],
    text: str = "",
    known: Iterable[str] = (),
    secret: bool = False,
    only_known: bool = False,
) -> None:
    """Ask for a line of text, which may be picked from those `known`."""
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Smokepair")
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    if secret:
        dialog.setTextEchoMode(QLineEdit.EchoMode.Password)
    for words in dialog.findChildren(QLabel):
        words.setTextFormat(Qt.TextFormat.PlainText)
    if items := list(known):
        dialog.setComboBoxEditable(not only_known)
        dialog.setComboBoxItems(items)
        for box in dialog.findChildren(QComboBox):
            plain_typing(box)
    dialog.textValueSelected.connect(action)
    dialog.show()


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
    pixels = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32).copy()
