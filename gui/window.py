"""The window: its pages, and the Stop that works from all of them."""

import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QDragEnterEvent,
    QDropEvent,
    QIcon,
    QPainter,
    QPaintEvent,
    QPen,
    QShortcut,
)
from PySide6.QtWidgets import QApplication, QButtonGroup, QProgressBar, QStackedWidget, QWidget

from acquire.run.operator import Status
from curate.project.project import INDEX_NAME
from gui.context import AppContext
from gui.pages.capture.page import CapturePage
from gui.pages.dataset.page import DatasetPage
from gui.pages.review.page import ReviewPage
from gui.pages.rig.page import RigPage
from gui.pages.start.page import StartPage
from gui.shortcut import ICON
from gui.widgets.alarms import AlarmBanner
from gui.widgets.banner import Banner
from gui.widgets.basics import button, column, give_key, label, panel, row
from gui.widgets.stop import FOG_COLOUR, OutputLamp, StopButton
from gui.workers.messages import Command
from smokekit.errors import as_sentence
from smokekit.log import log

_FRAME_PX = 14


def _underline(tab: QWidget, current: bool) -> None:
    """Mark the current page, whose pressed look is hard to see in a dark theme."""
    font = tab.font()
    font.setUnderline(current)
    tab.setFont(font)


class Window(QWidget):
    """It closes only once the rig is off and every decision is stored."""

    def __init__(self) -> None:
        super().__init__()
        self.context = context = AppContext(self)
        self.start, self.rig, self.capture = (
            StartPage(context),
            RigPage(context),
            CapturePage(context),
        )
        self.review, self.dataset = ReviewPage(context), DatasetPage(context)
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
        self.stop, self.outputs, self.cue = (
            StopButton(context.stop),
            OutputLamp(),
            AlarmBanner(context),
        )
        self._simulation = label(bold=True)
        self.notice = Banner(1, "Close")
        self._task, self._bar = label(wrap=False), QProgressBar()
        self._progress = panel(
            row(
                self._task,
                (self._bar, 1),
                button("Cancel", lambda: context.tasks.send(Command.STOP)),
            )
        )
        self._progress.hide()
        side = panel(column(*self._tabs.buttons(), self._simulation, None, self.outputs, self.stop))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("x") * 19)
        layout = row(side, (column(self.cue, self.notice, (self._pages, 1), self._progress), 1))
        layout.setContentsMargins(*[_FRAME_PX + 2] * 4)
        self.setLayout(layout)
        self._closing = self._fogging = False
        self.setWindowIcon(QIcon(str(ICON)))
        QShortcut("Ctrl+Q", self).activated.connect(self.close)
        self.setAcceptDrops(True)
        self.setWindowTitle("Smokepair")
        self._connect()
        self._restore()
        self.turn_to(self.start)

    def _connect(self) -> None:
        context = self.context
        context.said.connect(self.notice.tell)
        context.opened.connect(self._opened)
        context.progressed.connect(self._show_progress)
        context.rig_reported.connect(self._show_rig)
        context.rig_changed.connect(self._show_simulation)
        self.cue.answered.connect(self._worker_changed)
        context.review_wanted.connect(self.review.open_take)
        context.review_wanted.connect(lambda: self.turn_to(self.review))
        context.capture_wanted.connect(self.capture.setup.prepare)
        context.capture_wanted.connect(lambda: self.turn_to(self.capture))
        for worker in context.workers:
            worker.changed.connect(self._worker_changed)

    def _restore(self) -> None:
        self.resize(1340, 720)
        stored: list[Any] = [self.context.memory.value(key) for key in ("geometry", "splitter")]
        if all(stored):
            self.restoreGeometry(stored[0])
            self.review.viewer.splitter.restoreState(stored[1])

    def turn_to(self, page: QWidget) -> None:
        """Show a page."""
        self._pages.setCurrentWidget(page)
        self._tabs.button(self._pages.indexOf(page)).setChecked(True)

    def _opened(self) -> None:
        self.setWindowTitle(f"{self.context.root.name} – Smokepair")
        for tab in self._tabs.buttons():
            tab.setEnabled(True)
        if project := self.context.project:
            self.context.reader.run(
                project.takes,
                lambda takes: self.turn_to(
                    self.review
                    if takes
                    else self.dataset
                    if self.context.tasks.waiting > 1
                    else self.rig
                ),
            )

    def _show_progress(self, step: str, done: int, total: int) -> None:
        self._task.setText(step)
        self._bar.setRange(0, 100 if total else 0)
        self._bar.setValue(100 * done // max(total, 1))
        self._progress.show()

    def _show_rig(self, status: Status) -> None:
        self.outputs.show_levels(status.levels, bool(self.context.armed))
        if self._fogging != bool(status.levels.fog):
            self._fogging = not self._fogging
            self.update()

    def _show_simulation(self) -> None:
        self._simulation.setText(self.context.rig.simulation if self.context.rig else "")

    def _worker_changed(self) -> None:
        if not self.context.tasks.busy:
            self._progress.hide()
        self.stop.set_armed(bool(self.context.armed))
        if self._closing:
            self.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Frame the whole window while fog is on."""
        if self._fogging:
            with QPainter(self) as painter:
                painter.setPen(QPen(QColor(FOG_COLOUR), 2 * _FRAME_PX))
                painter.drawRect(self.rect())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Take files and folders."""
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        """Open a project that is dropped here, and import anything else."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1 and (paths[0] / INDEX_NAME).is_file():
            self.context.open(paths[0])
        else:
            self.context.import_files(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Switch off at once, and close when the workers have come to rest."""
        self._closing = self.capture.closing = True
        self.context.stop()
        self.context.tasks.send(Command.STOP)
        self.review.thresholds.flush()
        if self.cue.unsafe or any(worker.busy for worker in self.context.workers):
            event.ignore()
            return
        self.context.memory.setValue("geometry", self.saveGeometry())
        self.context.memory.setValue("splitter", self.review.viewer.splitter.saveState())
        self.review.viewer.pictures.close()
        self.context.reader.close()
        for worker in self.context.workers:
            worker.close()


def run(project: Path | None) -> None:
    """Show the window until it is closed."""
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Smokepair")
    app.setStyle("Fusion")  # It follows the system's light or dark theme everywhere.
    log().info("the window opens")
    sys.excepthook = lambda kind, error, trace: window.context.fail(as_sentence(error))
    window = Window()
    window.show()
    if project:
        window.context.open(project)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.close())
    # Python handles a signal only when it runs, so it is woken now and then.
    waker = QTimer(interval=100)
    waker.timeout.connect(lambda: None)
    waker.start()
    app.exec()
