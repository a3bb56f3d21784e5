"""The window: its pages, and the Stop that works from all of them."""

import gc
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QDragEnterEvent,
    QDropEvent,
    QIcon,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QApplication, QProgressBar, QStackedWidget, QWidget

from acquire.run.operator import Status
from curate.project.project import INDEX_NAME
from gui.context import AppContext
from gui.help import show_about, show_manual
from gui.menus import Menus
from gui.pages.capture.page import CapturePage
from gui.pages.dataset.page import DatasetPage
from gui.pages.queue.page import QueuePage
from gui.pages.review.page import ReviewPage
from gui.pages.rig.page import RigPage
from gui.pages.start.page import StartPage
from gui.shortcut import ICON
from gui.theme import THEMES, apply_theme
from gui.widgets.alarms import AlarmBanner
from gui.widgets.basics import column, label, one_line, panel, row
from gui.widgets.controls import button, command
from gui.widgets.notice import Notice
from gui.widgets.rail import Rail
from gui.widgets.stop import FOG_COLOUR, OutputLamp, StopButton
from gui.workers import dataset_jobs
from gui.workers.messages import Command
from smokekit.errors import as_sentence
from smokekit.log import log

_FRAME_PX = 8


class Window(QWidget):
    """It closes only once the rig is off and every decision is stored."""

    def __init__(self) -> None:
        super().__init__()
        self.context = context = AppContext(self)
        self._apply_theme()
        self.start, self.rig = StartPage(context), RigPage(context)
        self.capture, self.review = CapturePage(context), ReviewPage(context)
        self.queue, self.dataset = QueuePage(context), DatasetPage(context)
        pages = {
            ("Start", "home-outline"): self.start,
            ("Rig", "connection"): self.rig,
            ("Capture", "record-circle-outline"): self.capture,
            ("Review", "filmstrip"): self.review,
            ("Queue", "playlist-check"): self.queue,
            ("Dataset", "database-outline"): self.dataset,
        }
        self._pages, rail = QStackedWidget(), Rail(list(pages))
        for page in pages.values():
            self._pages.addWidget(page)
            if layout := page.layout():
                layout.setContentsMargins(4, 0, 0, 0)
        self._tabs = rail.tabs
        self._tabs.idClicked.connect(self._turn)
        self.stop, self.outputs = StopButton(context.stop), OutputLamp()
        self.cue, self.notice = AlarmBanner(context), Notice()
        self._simulation = label()
        self._simulation.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._task, self._bar = one_line(), QProgressBar()
        cancel = button("Cancel", lambda: context.tasks.send(Command.STOP))
        self._progress = panel(row((self._task, 1), (self._bar, 1), cancel))
        self._progress.hide()
        self._side = panel(column(rail, self._simulation, None, self.outputs, self.stop))
        self._side.setFixedWidth(self.fontMetrics().horizontalAdvance("x") * 16)
        foot = row((self.notice, 1), (self._progress, 1))
        layout = row(self._side, (column(self.cue, (self._pages, 1), foot), 1))
        layout.setContentsMargins(*[_FRAME_PX + 3] * 4)
        self.menus = self._make_menus()
        layout.setMenuBar(self.menus)
        self.setLayout(layout)
        self._closing = self._fogging = False
        self.setWindowIcon(QIcon(str(ICON)))
        self.setAcceptDrops(True)
        self.setWindowTitle("Smokepair")
        self._connect()
        self._restore()
        self._offer(False)
        self.turn_to(self.start)

    def _make_menus(self) -> Menus:
        context, add = self.context, partial(command, self)
        pages = [
            add(tab.text(), tab.click, f"Ctrl+{at + 1}")
            for at, tab in enumerate(self._tabs.buttons())
        ]
        exchange = [
            add("Import…", self.dataset.importer.show, "Ctrl+I"),
            add("Merge a project in…", self.dataset.merge, "Ctrl+M"),
            add("Export…", self.dataset.export.show, "Ctrl+E"),
            add("Check the files", lambda: context.run_task(dataset_jobs.check_files)),
        ]
        self._needing_a_project = [*pages[1:], *exchange]
        file = [
            add("New project…", lambda: context.choose_project(True), "Ctrl+N"),
            add("Open project…", lambda: context.choose_project(False), "Ctrl+O"),
            None,
            *exchange,
            None,
            add("STOP the fog\tEsc", context.stop),
            add("Quit", self.close, "Ctrl+Q"),
        ]
        view = [
            *pages,
            None,
            add("Full screen", self._toggle_full_screen, "F11"),
            add("Messages…", self.notice.show_all),
        ]
        assistance = [
            add("Guide", lambda: show_manual(self, "guide"), "F1"),
            add("Safety", lambda: show_manual(self, "safety")),
            None,
            add("About Smokepair", lambda: show_about(self)),
        ]
        return Menus(context, file, view, assistance)

    def _connect(self) -> None:
        context = self.context
        context.said.connect(self.notice.tell)
        context.mended.connect(self.notice.withdraw)
        context.opened.connect(self._opened)
        context.progressed.connect(self._show_progress)
        context.rig_reported.connect(self._show_rig)
        context.rig_changed.connect(self._show_simulation)
        context.full_screen_wanted.connect(self._toggle_full_screen)
        self.cue.answered.connect(self._worker_changed)
        context.review_wanted.connect(self.review.open_take)
        context.review_wanted.connect(lambda: self.turn_to(self.review))
        context.capture_wanted.connect(self.capture.setup.prepare)
        context.capture_wanted.connect(lambda: self.turn_to(self.capture))
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        for worker in context.workers:
            worker.changed.connect(self._worker_changed)

    def _apply_theme(self) -> None:
        apply_theme(str(self.context.memory.value("theme", THEMES[0])))

    def _offer(self, has_project: bool) -> None:
        for tab in self._tabs.buttons()[1:]:
            tab.setEnabled(has_project)
        for action in self._needing_a_project:
            action.setEnabled(has_project)

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def changeEvent(self, event: QEvent) -> None:
        """In full screen, give the pictures all the room."""
        if event.type() == QEvent.Type.WindowStateChange:
            self.context.full_screen_changed.emit(self.isFullScreen())
            self._arrange()

    def _arrange(self) -> None:
        """Hide the left strip in full screen, but never while STOP may be needed."""
        viewing = self._pages.currentWidget() in (self.review, self.queue)
        self._side.setHidden(self.isFullScreen() and viewing and not self.context.armed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Leave full screen on Esc."""
        if event.key() == Qt.Key.Key_Escape and self.isFullScreen():
            self._toggle_full_screen()

    def _restore(self) -> None:
        self.resize(1340, 720)
        stored: list[Any] = [self.context.memory.value(key) for key in ("geometry", "strip")]
        if all(stored):
            self.restoreGeometry(stored[0])
            self.review.viewer.splitter.restoreState(stored[1])

    def turn_to(self, page: QWidget) -> None:
        """Show a page."""
        self._turn(self._pages.indexOf(page))

    def _turn(self, at: int) -> None:
        self._pages.setCurrentIndex(at)
        self._tabs.button(at).setChecked(True)
        self.menus.follow(self._tabs.button(at).text(), self._pages)
        self._arrange()

    def _opened(self) -> None:
        self.setWindowTitle(f"{self.context.root.name} – Smokepair")
        self._offer(True)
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
        self._arrange()
        if self._closing:
            self.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Frame the whole window while fog is on."""
        if self._fogging:
            with QPainter(self) as painter:
                painter.setClipRect(inside := self.rect().adjusted(0, self.menus.height(), 0, 0))
                painter.setPen(QPen(QColor(FOG_COLOUR), 2 * _FRAME_PX))
                painter.drawRect(inside)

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
        self.context.memory.setValue("strip", self.review.viewer.splitter.saveState())
        self.review.viewer.player.pause()
        self.context.pictures.close()
        self.context.reader.close()
        for worker in self.context.workers:
            worker.close()


def new_window() -> Window:
    """Return the program's one window."""
    window = Window()
    gc.freeze()  # Looking through the libraries' objects for garbage would stall it for 0.1 s.
    return window


def run(project: Path | None) -> None:
    """Show the window until it is closed."""
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Smokepair")
    log().info("the window opens")
    sys.excepthook = lambda kind, error, trace: window.context.fail(as_sentence(error))
    window = new_window()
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
