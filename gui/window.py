"""The window: its pages, and the Stop that works from all of them."""

import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QShortcut
from PySide6.QtWidgets import QApplication, QButtonGroup, QProgressBar, QStackedWidget, QWidget

from acquire.run.operator import Status
from curate.project.project import INDEX_NAME
from gui.desk import Desk
from gui.pages.capture.page import CapturePage
from gui.pages.dataset.page import DatasetPage
from gui.pages.review.page import ReviewPage
from gui.pages.rig.page import RigPage
from gui.pages.start.page import StartPage
from gui.widgets.banner import Banner
from gui.widgets.basics import button, column, enlarge, give_key, label, panel, row

_BEEP_MS = 1000
_STOP_STYLE = (
    "QPushButton { background: #b3001b; color: white; "
    "border: 2px solid #6d0010; border-radius: 8px }"
    "QPushButton:pressed { background: #6d0010 }"
)


def _underline(tab: QWidget, current: bool) -> None:
    """Mark the current page, whose pressed look is hard to see in a dark theme."""
    font = tab.font()
    font.setUnderline(current)
    tab.setFont(font)


class Window(QWidget):
    """It closes only once the rig is off and every decision is stored."""

    def __init__(self) -> None:
        super().__init__()
        self.desk = desk = Desk(self)
        self.start, self.rig, self.capture = StartPage(desk), RigPage(desk), CapturePage(desk)
        self.review, self.dataset = ReviewPage(desk), DatasetPage(desk)
        self._pages, self._tabs = QStackedWidget(), QButtonGroup(self)
        pages = {
            "Start": self.start,
            "Rig": self.rig,
            "Capture": self.capture,
            "Review": self.review,
            "Dataset": self.dataset,
        }
        for at, (name, page) in enumerate(pages.items()):
            tab = button(name, big=True)
            tab.setCheckable(True)
            tab.toggled.connect(partial(_underline, tab))
            give_key(tab, f"Ctrl+{at + 1}")
            tab.setToolTip(f"Ctrl+{at + 1}")
            tab.setEnabled(page is self.start)
            self._tabs.addButton(tab, self._pages.addWidget(page))
        self._tabs.idClicked.connect(self._pages.setCurrentIndex)
        self.stop = button("STOP\nEsc")
        self.stop.pressed.connect(desk.stop)
        self.stop.setMinimumHeight(130)
        self.stop.setStyleSheet(_STOP_STYLE)
        enlarge(self.stop, 2, bold=True)
        self.outputs = label(scale=1.3, bold=True)
        self.outputs.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.cue = Banner(2.4, "It is off", self._confirm)
        self.notice = Banner(1, "Close")
        self._task, self._bar = label(wrap=False), QProgressBar()
        self._progress = panel(
            row(self._task, (self._bar, 1), button("Cancel", lambda: desk.tasks.tell("stop")))
        )
        self._progress.hide()
        side = panel(column(*self._tabs.buttons(), None, self.outputs, self.stop))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("x") * 19)
        self.setLayout(
            row(side, (column(self.cue, self.notice, (self._pages, 1), self._progress), 1))
        )
        self._beeper = QTimer(self, interval=_BEEP_MS)
        self._beeper.timeout.connect(QApplication.beep)
        self._closing = self._unsafe = False
        QShortcut("Ctrl+Q", self).activated.connect(self.close)
        self.setAcceptDrops(True)
        self.setWindowTitle("Smokepair")
        self._connect()
        self._restore()
        self.turn_to(self.start)

    def _connect(self) -> None:
        desk = self.desk
        desk.said.connect(self.notice.tell)
        desk.opened.connect(self._opened)
        desk.progressed.connect(self._show_progress)
        desk.rig_reported.connect(self._show_rig)
        desk.not_off.connect(self._show_not_off)
        desk.review_wanted.connect(self.review.open_take)
        desk.review_wanted.connect(lambda: self.turn_to(self.review))
        desk.capture_wanted.connect(self.capture.setup.prepare)
        desk.capture_wanted.connect(lambda: self.turn_to(self.capture))
        for lane in desk.lanes:
            lane.changed.connect(self._lane_changed)

    def _restore(self) -> None:
        self.resize(1340, 720)
        stored: list[Any] = [self.desk.memory.value(key) for key in ("geometry", "splitter")]
        if all(stored):
            self.restoreGeometry(stored[0])
            self.review.viewer.splitter.restoreState(stored[1])

    def turn_to(self, page: QWidget) -> None:
        """Show a page."""
        self._pages.setCurrentWidget(page)
        self._tabs.button(self._pages.indexOf(page)).setChecked(True)

    def _opened(self) -> None:
        self.setWindowTitle(f"{self.desk.root.name} – Smokepair")
        for tab in self._tabs.buttons():
            tab.setEnabled(True)
        if project := self.desk.project:
            self.desk.reader.run(
                project.takes,
                lambda takes: self.turn_to(
                    self.review
                    if takes
                    else self.dataset
                    if self.desk.tasks.waiting > 1
                    else self.rig
                ),
            )

    def _show_progress(self, step: str, done: int, total: int) -> None:
        self._task.setText(step)
        self._bar.setRange(0, 100 if total else 0)
        self._bar.setValue(100 * done // max(total, 1))
        self._progress.show()

    def _show_rig(self, status: Status) -> None:
        running = [f"{name.upper()} ON" for name, level in status.levels._asdict().items() if level]
        self.outputs.setText("\n".join(running) or ("Armed" if self.desk.armed else ""))
        if self._unsafe and not self.desk.armed:
            return
        self._unsafe = False
        urgent = status.alarm or status.cue
        if urgent and not self.cue.message.text().endswith(urgent):
            QApplication.beep()
        self.cue.tell(urgent, "alarm" if status.alarm else "cue")
        self.cue.answer.setVisible(status.confirm)
        if not (status.alarm or status.confirm):
            self._beeper.stop()
        elif not self._beeper.isActive():
            self._beeper.start()

    def _show_not_off(self, text: str) -> None:
        """Keep an alarm up after its take has ended, until the operator answers it."""
        self._unsafe = bool(text)
        self.cue.tell(text, "alarm")
        self.cue.answer.show()
        if text:
            self._beeper.start()
        else:
            self._beeper.stop()
            self._lane_changed()

    def _confirm(self) -> None:
        self.desk.tell_rig("confirm")
        if self._unsafe:
            self._show_not_off("")

    def _lane_changed(self) -> None:
        if not self.desk.tasks.busy:
            self._progress.hide()
        # Every key passes through this filter, so Esc works in dialogs and open lists too.
        if app := QApplication.instance():
            (app.installEventFilter if self.desk.armed else app.removeEventFilter)(self)
        if self._closing:
            self.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Make Esc a Stop, wherever the keyboard is."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.desk.stop()
        return False

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Take files and folders."""
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        """Open a project that is dropped here, and import anything else."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1 and (paths[0] / INDEX_NAME).is_file():
            self.desk.open(paths[0])
        else:
            self.desk.import_files(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Switch off at once, and close when the workers have come to rest."""
        self._closing = True
        self.desk.stop()
        self.desk.tasks.tell("stop")
        self.review.thresholds.flush()
        if self._unsafe or any(lane.busy for lane in self.desk.lanes):
            event.ignore()
            return
        self.desk.memory.setValue("geometry", self.saveGeometry())
        self.desk.memory.setValue("splitter", self.review.viewer.splitter.saveState())
        self.review.viewer.pictures.close()
        self.desk.reader.close()
        for lane in self.desk.lanes:
            lane.close()


def run(project: Path | None) -> None:
    """Show the window until it is closed."""
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Smokepair")
    app.setStyle("Fusion")  # It follows the system's light or dark theme everywhere.
    window = Window()
    window.show()
    if project:
        window.desk.open(project)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.close())
    # Python handles a signal only when it runs, so it is woken now and then.
    waker = QTimer(interval=100)
    waker.timeout.connect(lambda: None)
    waker.start()
    app.exec()
