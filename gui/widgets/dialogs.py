"""Questions and longer texts. No dialog is modal, so that the Stop button stays within reach."""

from collections.abc import Callable, Iterable
from textwrap import fill

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QInputDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from gui.widgets.basics import column, plain_typing, row
from gui.widgets.controls import button, literal


def _lines(text: str) -> str:
    """Return text in short lines, which even the longest name cannot widen."""
    return "\n".join(fill(line, 70) for line in text.splitlines())


def ask(parent: QWidget, question: str, yes: str, action: Callable[[], object]) -> None:
    """Ask before an action."""
    box = QMessageBox(
        QMessageBox.Icon.Warning,
        "Smokepair",
        _lines(question),
        QMessageBox.StandardButton.Cancel,
        parent,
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
    long: bool = False,
) -> None:
    """Ask for a line of text or a `long` one, which may be picked from those `known`."""
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Smokepair")
    dialog.setLabelText(literal(_lines(question)))
    dialog.setOption(QInputDialog.InputDialogOption.UsePlainTextEditForTextInput, long)
    dialog.setTextValue(text)
    if secret:
        dialog.setTextEchoMode(QLineEdit.EchoMode.Password)
    for words in dialog.findChildren(QLabel):
        words.setTextFormat(Qt.TextFormat.PlainText)
    if items := list(known):
        dialog.setComboBoxEditable(not only_known)
        dialog.setComboBoxItems(items)
        for box in dialog.findChildren(QComboBox):
            plain_typing(box).setMaximumWidth(600)
    dialog.textValueSelected.connect(action)
    dialog.show()


def show_text(parent: QWidget, title: str, text: str, size: tuple[int, int] = (860, 460)) -> None:
    """Show a text that can be scrolled and copied."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    words = QPlainTextEdit(text, readOnly=True)
    dialog.setLayout(column(words, row(None, button("Close", dialog.close))))
    dialog.resize(*size)
    dialog.show()
