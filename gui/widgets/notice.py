"""The line at the foot of the window, for news and errors. It never moves the page."""

import time
from collections import deque

from PySide6.QtWidgets import QFrame

from gui.widgets.basics import one_line, row
from gui.widgets.controls import button, tool
from gui.widgets.dialogs import show_text

_ERROR_STYLE = "Notice { background: #ffd9c2; border-radius: 5px } QLabel { color: #4a1000 }"
_NEWS_STYLE = "Notice { background: palette(midlight); border-radius: 5px }"


class Notice(QFrame):
    """It shows the latest message, and keeps earlier ones for reading."""

    def __init__(self) -> None:
        super().__init__()
        self.message = one_line()
        self._topic = ""
        self._earlier: deque[str] = deque(maxlen=200)
        self._controls = (
            button("Show all", self.show_all),
            tool("Close the message", "close", lambda: self.tell("")),
        )
        self.setLayout(layout := row((self.message, 1), *self._controls))
        layout.setContentsMargins(10, 3, 3, 3)
        self.setFixedHeight(self.sizeHint().height())
        self.tell("")

    def tell(self, text: str, kind: str = "info", topic: str = "") -> None:
        """Show an `info` or an `error`, or with no text nothing."""
        opening = "Problem: " if text and kind == "error" else ""
        self._topic = topic
        self.message.setText(opening + " ".join(text.splitlines()))
        self.setStyleSheet(text and (_ERROR_STYLE if opening else _NEWS_STYLE))
        for control in self._controls:
            control.setVisible(bool(text))
        if text:
            self._earlier.appendleft(f"{time.strftime('%H:%M')}  {opening}{text}")

    def withdraw(self, topic: str) -> None:
        """Take the message away if it is on this topic."""
        if topic == self._topic:
            self.tell("")

    def show_all(self) -> None:
        """Show every message whole, the latest first."""
        show_text(self.window(), "Messages", "\n\n".join(self._earlier) or "There are none yet.")
