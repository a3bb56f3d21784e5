"""The strip at the top of the window: cues for manual outputs, and alarms that fog may be on."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QApplication, QFrame

from acquire.run.operator import Status
from gui.context import AppContext
from gui.widgets.basics import label, row
from gui.widgets.controls import button
from gui.workers import rig_jobs
from gui.workers.messages import Command
from hardware.guard.armed import LeftOn, forget, left_on
from smokekit.errors import SmokepairError

_BEEP_MS = 1000
_SECOND_LOOK_MS = 1500
# Each kind's opening, text colour and background. They read the same on light and dark.
_ON_CUE = "▶ ", "#000000", "#ffd83d"
_OFF_CUE = "■ ", "#ffffff", "#1746b5"
_ALARM = "ALARM: ", "#ffffff", "#b3001b"


class AlarmBanner(QFrame):
    """An alarm stays up after its take has ended, until the operator answers it."""

    answered = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.message = label(scale=2.4, bold=True)
        self.answer = button("It is off", self._confirm, big=True)
        self._context = context
        self._standing, self._status = "", Status("")
        self._left: list[LeftOn] = []
        self.send = button("Send the OFF command", self._send_off, big=True)
        self.send.hide()
        self.setLayout(row((self.message, 1), self.answer, self.send))
        self.hide()
        self._beeper = QTimer(self, interval=_BEEP_MS)
        self._beeper.timeout.connect(QApplication.beep)
        context.rig_reported.connect(self._show_rig)
        context.not_off.connect(self._raise_alarm)
        # A worker that is dying closes its pipe before it lets go of its record's lock.
        self._second_look = QTimer(self, singleShot=True, interval=_SECOND_LOOK_MS)
        self._second_look.timeout.connect(self._look_for_left_on)
        context.rig_released.connect(self._look_for_left_on)
        context.rig_released.connect(self._second_look.start)
        context.opened.connect(self._look_for_left_on)
        self._look_for_left_on()

    @property
    def unsafe(self) -> bool:
        """Whether an alarm waits for its answer."""
        return bool(self._standing)

    def _show_rig(self, status: Status) -> None:
        self._status = status
        self._show()

    def _raise_alarm(self, text: str) -> None:
        self._standing = text
        self._show()

    def _look_for_left_on(self) -> None:
        def found(left: list[LeftOn]) -> None:
            if left or self._left:  # If its record is gone, off has been delivered.
                self._standing = " ".join(record.alarm for record in left)
            self._left = left
            self._show()

        self._context.reader.run(left_on, found)

    def _show(self) -> None:
        status = self._status
        alarm = status.alarm or self._standing
        text = f"{alarm} {status.cue}".strip()
        if text and not self.message.text().endswith(text):
            QApplication.beep()
        opening, ink, paper = _ALARM if alarm else _OFF_CUE if status.confirm else _ON_CUE
        style = f"AlarmBanner {{ background: {paper}; }} QLabel {{ color: {ink}; }}"
        if style != self.styleSheet():
            self.setStyleSheet(style)
        self.message.setText(opening + text)
        self.setVisible(bool(text))
        self.answer.setVisible(status.confirm or self.unsafe)
        self.send.setVisible(self.unsafe and not all(record.manual for record in self._left))
        if not (alarm or status.confirm):
            if self._beeper.isActive():
                self._beeper.stop()
                self.answered.emit()
        elif not self._beeper.isActive():
            self._beeper.start()

    def _send_off(self) -> None:
        def failed(error: SmokepairError | None) -> None:
            self._context.fail(error)
            self._look_for_left_on()

        def sent(_: None) -> None:
            self._context.tell("OFF was sent. Check that the fog has stopped.", "info")
            self._look_for_left_on()

        self.send.hide()
        wired = [record for record in self._left if not record.manual]
        self._context.outputs.submit(rig_jobs.send_off, wired, done=sent, failed=failed)

    def _confirm(self) -> None:
        if self._status.confirm:
            self._context.tell_rig(Command.CONFIRM_OFF)
            return
        while self._left:
            forget(self._left.pop().record)
        self._raise_alarm("")
