"""A strip across the window for news, errors, cues and alarms."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from gui.widgets.basics import button, label, row

# Each kind's opening word, text colour and background. They read the same on light and dark.
_KINDS = {
    "info": ("", "#10301a", "#cfeed8"),
    "error": ("Problem: ", "#4a1000", "#ffd9c2"),
    "on cue": ("▶ ", "#000000", "#ffd83d"),
    "off cue": ("■ ", "#ffffff", "#1746b5"),
    "alarm": ("ALARM: ", "#ffffff", "#b3001b"),
}
_MOST_CHARACTERS = 700


class Banner(QFrame):
    """Hidden while it has nothing to say."""

    def __init__(
        self, scale: float, answer: str, action: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self.message = label(scale=scale, bold=scale > 1)
        self.answer = button(answer, action or self.hide, big=scale > 1)
        self.setLayout(row((self.message, 1), self.answer))
        self._kind = ""
        self.hide()

    def tell(self, text: str, kind: str = "info") -> None:
        """Show a message, or with no text hide."""
        opening, ink, paper = _KINDS[kind]
        if kind != self._kind:
            self._kind = kind
            self.setStyleSheet(f"Banner {{ background: {paper}; }} QLabel {{ color: {ink}; }}")
        cut = text if len(text) < _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"
        self.message.setText(opening + cut)
        self.setVisible(bool(text))
