"""The strip at the top of the window: cues for manual outputs, and alarms that fog may be on."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QApplication

from acquire.run.operator import Status
from gui.desk import Desk
from gui.widgets.banner import Banner
from gui.widgets.basics import button
from gui.workers import rig_jobs
from hardware.armed import LeftOn, forget, left_on
from smokekit.errors import SmokepairError

_BEEP_MS = 1000


class AlarmBanner(Banner):
    """An alarm stays up after its take has ended, until the operator answers it."""

    answered = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(2.4, "It is off", self._confirm)
        self._desk = desk
        self.unsafe = False
        """Whether an alarm waits for its answer."""
        self._left: list[LeftOn] = []
        self.send = button("Send off", self._send_off, big=True)
        self.send.hide()
        if layout := self.layout():
            layout.addWidget(self.send)
        self._beeper = QTimer(self, interval=_BEEP_MS)
        self._beeper.timeout.connect(QApplication.beep)
        desk.rig_reported.connect(self._show_rig)
        desk.not_off.connect(self._raise_alarm)
        desk.reader.run(left_on, self._show_left_on)

    def _show_rig(self, status: Status) -> None:
        if self.unsafe and not (status.alarm or status.cue):
            return
        self.unsafe, urgent = False, status.alarm or status.cue
        if urgent and not self.message.text().endswith(urgent):
            QApplication.beep()
        self.tell(urgent, "alarm" if status.alarm else "off cue" if status.confirm else "on cue")
        self.answer.setVisible(status.confirm)
        self.send.hide()
        if not (status.alarm or status.confirm):
            self._beeper.stop()
        elif not self._beeper.isActive():
            self._beeper.start()

    def _raise_alarm(self, text: str) -> None:
        self.unsafe = bool(text)
        self.tell(text, "alarm")
        self.answer.show()
        if text:
            self._beeper.start()
            self._desk.reader.run(lambda: left_on(0), self._offer_off)
        else:
            self._beeper.stop()
            self.answered.emit()

    def _show_left_on(self, left: list[LeftOn]) -> None:
        self._offer_off(left)
        self._raise_alarm(" ".join(one.alarm for one in left))

    def _offer_off(self, left: list[LeftOn]) -> None:
        self._left = left
        self.send.setVisible(self.unsafe and not all(one.manual for one in left))

    def _send_off(self) -> None:
        def failed(error: SmokepairError | None) -> None:
            self._desk.fail(error)
            self._desk.reader.run(left_on, self._show_left_on)

        def sent(_: None) -> None:
            self._desk.said.emit("Off was sent. Look to see that the fog has stopped.", "news")
            self._desk.reader.run(left_on, self._show_left_on)

        self.send.hide()
        wired = [one for one in self._left if not one.manual]
        self._desk.outputs.submit(rig_jobs.send_off, wired, done=sent, failed=failed)

    def _confirm(self) -> None:
        self._desk.tell_rig("confirm")
        if self.unsafe:
            for one in self._left:
                forget(one.record)
            self._raise_alarm("")
