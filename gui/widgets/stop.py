"""STOP, and the signs that an output is on."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QPushButton

from gui.widgets.controls import enlarge
from hardware.outputs import Levels

FOG_COLOUR = "#ff7a00"

_STYLE = (
    "QPushButton { background: #b3001b; color: white; "
    "border: 2px solid #6d0010; border-radius: 8px }"
    "QPushButton:pressed { background: #6d0010 }"
)
_PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick


class StopButton(QPushButton):
    """While the rig is armed, no list, menu or dialog can keep a click or Esc from it."""

    def __init__(self, stop: Callable[[], None]) -> None:
        super().__init__("STOP\nEsc")
        self._filter = _StopFilter(self, stop)
        self.pressed.connect(stop)
        self.setMinimumHeight(110)
        self.setAccessibleName("STOP")
        self.setStyleSheet(_STYLE)
        enlarge(self, 2, bold=True)

    def set_armed(self, armed: bool) -> None:
        """Begin or end looking at every event of the program."""
        if app := QApplication.instance():
            (app.installEventFilter if armed else app.removeEventFilter)(self._filter)


class _StopFilter(QObject):
    def __init__(self, button: QPushButton, stop: Callable[[], None]) -> None:
        super().__init__(button)
        self._button, self._stop = button, stop

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self._stop()
        elif isinstance(event, QMouseEvent) and event.type() in _PRESSES:
            # An open list or menu takes the mouse, and would only close.
            place = self._button.mapFromGlobal(event.globalPosition().toPoint())
            if QApplication.activePopupWidget() and self._button.rect().contains(place):
                self._stop()
        elif event.type() == QEvent.Type.Show and isinstance(watched, QDialog):
            # Qt's own dialogs ask questions that would shut the window off from the mouse.
            watched.setAttribute(Qt.WidgetAttribute.WA_ShowModal, False)
        return False


class OutputLamp(QLabel):
    """Says which outputs are on, large enough to read from across the room."""

    def __init__(self) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self.setMinimumHeight(80)
        self._paper = ""
        enlarge(self, 1.5, bold=True)

    def show_levels(self, levels: Levels, armed: bool) -> None:
        """Light up for the outputs that run."""
        running = [f"{name.upper()} ON" for name, level in levels._asdict().items() if level]
        self.setText("\n".join(running) or ("Armed" if armed else ""))
        paper = FOG_COLOUR if levels.fog else "#8fd0ff" if levels.suction else ""
        if paper != self._paper:
            self._paper = paper
            self.setStyleSheet(paper and f"background: {paper}; color: black; border-radius: 8px")
