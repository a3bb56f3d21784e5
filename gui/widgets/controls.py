"""Buttons, ticks and keys. Each is an action, which the menu bar lists while it is in sight."""

from collections.abc import Callable

import qtawesome
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QPushButton,
    QWidget,
)

Action = Callable[[], object]


def literal(text: str) -> str:
    """Return text for a button or a menu, where Qt takes & to mark a key."""
    return text.replace("&", "&&")


def command(owner: QWidget, words: str, action: Action, *keys: str) -> QAction:
    """Return an action whose keys work while its owner is in sight."""
    made = QAction(words, owner)
    made.setShortcuts([QKeySequence(key) for key in keys if key])
    made.triggered.connect(lambda: action())
    owner.addAction(made)
    return made


def enlarge(widget: QWidget, scale: float, bold: bool = False) -> None:
    """Scale a widget's font from the system's."""
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    widget.setFont(font)


def draw_icon(control: QAbstractButton, name: str = "") -> None:
    """Give a control a Material Design icon, or draw the one that it has in today's colours."""
    if name := name or control.property("icon_name"):
        control.setProperty("icon_name", name)
        palette = QApplication.palette()
        ink = "white" if control.property("primary") else palette.buttonText().color()
        faint = palette.color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.ButtonText)
        control.setIcon(qtawesome.icon(f"mdi6.{name}", color=ink, color_disabled=faint))


def _wire(control: QAbstractButton, words: str, action: Action | None, key: str) -> None:
    control.setAccessibleName(words)
    if action:
        control.clicked.connect(lambda: action())
    if action or key:
        # Qt's own shortcut for a button clicks late, after the next key may have acted.
        command(control, words, control.click, key).setAutoRepeat(False)


def button(
    text: str,
    action: Action | None = None,
    key: str = "",
    big: bool = False,
    icon: str = "",
    primary: bool = False,
) -> QPushButton:
    """Return a button, which shows a key of one letter. A `big` one is for gloves."""
    made = QPushButton(f"{text}  ({key})" if len(key) == 1 else text, autoDefault=False)
    made.setProperty("primary", primary)
    made.setToolTip(key if len(key) > 1 else "")
    _wire(made, text, action, key)
    draw_icon(made, icon)
    if big:
        enlarge(made, 1.15, bold=True)
        made.setMinimumHeight(46)
        made.setIconSize(QSize(22, 22))
    return made


def tool(words: str, icon: str, action: Action, key: str = "") -> QPushButton:
    """Return a button that shows only an icon."""
    made = QPushButton(autoDefault=False)
    made.setProperty("tool", True)
    made.setToolTip(f"{words}  ({key})" if key else words)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setIconSize(QSize(18, 18))
    _wire(made, words, action, key)
    draw_icon(made, icon)
    return made


def tick(words: str, key: str, checked: bool = False) -> QCheckBox:
    """Return a box to tick, with a key."""
    made = QCheckBox(f"{words}  ({key})" if key.isalpha() else words)
    made.setChecked(checked)
    made.setToolTip(f"Key: {key}")
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    _wire(made, words, None, key)
    return made
