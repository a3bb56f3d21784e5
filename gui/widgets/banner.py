"""A strip across the window for news, errors, cues and alarms."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QPlainTextEdit

from gui.widgets.basics import button, column, label, row

# Each kind's opening word, text colour and background. They read the same on light and dark.
_KINDS = {
    "info": ("", "#10301a", "#cfeed8"),
    "error": ("Problem: ", "#4a1000", "#ffd9c2"),
    "on cue": ("▶ ", "#000000", "#ffd83d"),
    "off cue": ("■ ", "#ffffff", "#1746b5"),
    "alarm": ("ALARM: ", "#ffffff", "#b3001b"),
}
_MOST_CHARACTERS, _MOST_LINES = 700, 8


class Banner(QFrame):
    """Hidden while it has nothing to say."""

    def __init__(
        self, scale: float, answer: str, action: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self.message = label(scale=scale, bold=scale > 1)
        self.answer = button(answer, action or self.hide, big=scale > 1)
        self.more = button("Show all", self._show_all)
        self.setLayout(row((self.message, 1), self.more, self.answer))
        self._kind = self._text = ""
        self.hide()

    def tell(self, text: str, kind: str = "info") -> None:
        """Show a message, or with no text hide."""
        opening, ink, paper = _KINDS[kind]
        if kind != self._kind:
            self._kind = kind
            self.setStyleSheet(f"Banner {{ background: {paper}; }} QLabel {{ color: {ink}; }}")
        self._text = text
        start = "\n".join(text[:_MOST_CHARACTERS].split("\n")[:_MOST_LINES])
        self.message.setText(opening + (text if start == text else f"{start}…"))
        self.more.setVisible(start != text)
        self.setVisible(bool(text))

    def _show_all(self) -> None:
        dialog, text = QDialog(self.window()), QPlainTextEdit(self._text)
        text.setReadOnly(True)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setLayout(column(text, row(None, button("Close", dialog.close))))
        dialog.resize(900, 500)
        dialog.show()
