"""What the pages share: the open project, its rig, the workers, and messages to the user."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_config_path
from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from acquire.rig.choice import SecretsNeededError, choose_rig, save_rig
from acquire.run.operator import NotOffError, Status
from curate.ingest.options import ImportOptions
from curate.project.project import Project
from gui.remedies import with_remedy
from gui.widgets.dialogs import ask_text
from gui.workers import dataset_jobs, jobs
from gui.workers.messages import Command, Heartbeat
from gui.workers.pictures import Pictures
from gui.workers.process import Arguments, Failed, Result, WorkerDiedError, WorkerProcess
from gui.workers.reader import Reader
from gui.workers.worker import Job
from hardware.outputs import OFF
from hardware.rig import Rig, simulated_rig
from smokekit.errors import SmokepairError

EDIT = "edit"
"""The topic of a change that was refused. The next one that succeeds mends it."""

_RECENT = 8
_HEARTBEAT_MS = 100


class AppContext(QObject):
    """One for each window."""

    opened = Signal()
    takes_changed = Signal()
    rig_changed = Signal()
    said = Signal(str, str, str)
    """A message, its kind, which is `info` or `error`, and its topic."""
    mended = Signal(str)
    """What was wrong on a topic has been put right."""
    full_screen_wanted = Signal()
    full_screen_changed = Signal(bool)
    progressed = Signal(str, int, int)
    """The step of a long task, with the work done and in all."""
    rig_reported = Signal(Status)
    not_off = Signal(str)
    """An output may be on, and the job that drove it has ended."""
    rig_released = Signal()
    """A job that could fire an output has ended, in any way."""
    review_wanted = Signal(int, int)
    """A take, and the frame to show or -1."""
    capture_wanted = Signal(str, dict)
    """The name and attributes of the scene to shoot next."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._window = parent
        self.memory = QSettings(
            str(user_config_path("smokepair") / "window.ini"), QSettings.Format.IniFormat
        )
        self.project: Project | None = None
        self.rig: Rig | None = simulated_rig()
        """None if the project's rig cannot be read: it never becomes the simulated one unasked."""
        self.unfinished_rig: Rig | None = None
        """The project's rig, while it lacks what is never stored."""
        self.reader = Reader(self, self.fail)
        self.pictures = Pictures(self, self.fail)
        self.camera, self.outputs, self.edits, self.tasks = (
            WorkerProcess(self, self.fail) for _ in range(4)
        )
        self.armed = 0
        """How many jobs that can fire an output are running or waiting."""
        self.by_hand = OFF
        """The outputs whose buttons are held down."""
        # It ticks on the loop that handles Stop, so the fog goes off if that loop hangs.
        self._heartbeat = QTimer(self, interval=_HEARTBEAT_MS)
        self._heartbeat.timeout.connect(lambda: self.tell_rig(Heartbeat(self.by_hand)))

    @property
    def workers(self) -> list[WorkerProcess]:
        """Every worker."""
        return [self.camera, self.outputs, self.edits, self.tasks]

    @property
    def root(self) -> Path:
        """The open project's folder."""
        assert self.project
        return self.project.root

    def recent(self) -> list[str]:
        """Return the folders of recent projects, the latest first."""
        stored: Any = self.memory.value("recent", [], list)
        return list(stored)

    def tell(self, text: str, kind: str = "info", topic: str = "") -> None:
        """Show a message."""
        self.said.emit(text, kind, topic)

    def fail(self, error: SmokepairError | None, topic: str = EDIT) -> None:
        """Show an error until its topic is mended, or say that something was cancelled."""
        self.tell(
            with_remedy(error) if error else "Cancelled.", "error" if error else "info", topic
        )

    def choose_project(self, create: bool) -> None:
        """Ask for a project's folder, and open it."""
        title = "Name the new project" if create else "Choose a project's folder"
        self.pick(title, "new" if create else "folder", lambda found: self.open(found[0], create))

    def open(
        self, folder: Path, create: bool = False, then: Callable[[], object] = lambda: None
    ) -> None:
        """Open a project, and bring it up to date in the background."""
        if self.armed:
            self.fail(SmokepairError("A take is running. Stop it before opening another project."))
            return

        def load() -> tuple[Project, Rig | SmokepairError]:
            project = Project.open_or_create(folder) if create else Project(folder)
            try:
                return project, choose_rig(project, None)[0]
            except SmokepairError as error:
                return project, error

        def loaded(found: tuple[Project, Rig | SmokepairError]) -> None:
            for dialog in self._window.findChildren(QDialog):
                dialog.done(0)  # It was about the project before.
            self.project, rig = found
            self.rig = rig if isinstance(rig, Rig) else None
            self.unfinished_rig = rig.rig if isinstance(rig, SecretsNeededError) else None
            self.tell("" if self.rig else f"{rig} Finish the rig on the Rig page.", "error")
            self.pictures.use(self.project)
            if isinstance(rig, SecretsNeededError) and not rig.needs_command:
                self._ask_secrets(self.project, rig, [])
            others = [path for path in self.recent() if path != str(self.root)]
            self.memory.setValue("recent", [str(self.root), *others][:_RECENT])
            self.opened.emit()
            self.rig_changed.emit()
            self.takes_changed.emit()
            self.edits.start()
            self.run_task(jobs.catch_up)
            then()

        self.reader.run(load, loaded, "open")

    def _ask_secrets(self, project: Project, needed: SecretsNeededError, given: list[str]) -> None:
        if len(given) < len(needed.questions):
            ask_text(
                self._window,
                f"{needed.questions[len(given)]}:",
                lambda secret: self._ask_secrets(project, needed, [*given, secret]),
                secret=True,
            )
        elif project is self.project:
            self.save_rig(needed.answered(given), "The rig is ready.")

    def save_rig(self, rig: Rig, news: str) -> None:
        """Make a rig the open project's."""

        def saved(_: object) -> None:
            self.rig, self.unfinished_rig = rig, None
            self.rig_changed.emit()
            self.tell(news)

        if project := self.project:
            self.reader.run(lambda: save_rig(project, rig), saved)

    def run_task(
        self, job: Callable[[Job, Path, *Arguments], jobs.Outcome], *arguments: *Arguments
    ) -> None:
        """Run a long job on the project, with progress, and say how it went."""

        def done(outcome: jobs.Outcome) -> None:
            said, problems = outcome
            self.mended.emit(job.__name__)
            if job.__name__ == dataset_jobs.set_layout.__name__:
                self.pictures.use(self.project)
            if said or problems:
                kind = "error" if problems else "info"
                self.tell("\n".join([*problems, *said]), kind, job.__name__)
            self.takes_changed.emit()

        def failed(error: SmokepairError | None) -> None:
            self.fail(error, job.__name__)
            self.takes_changed.emit()

        self.tasks.submit(
            job,
            self.root,
            *arguments,
            done=done,
            failed=failed,
            event=lambda step: self.progressed.emit(*step),
        )

    def import_files(self, paths: Sequence[Path]) -> None:
        """Import into the open project, or ask where to make one."""
        if self.project:
            self.run_task(jobs.import_files, paths, ImportOptions())
        else:
            self.pick(
                "Name a new project for these files",
                "new",
                lambda folders: self.open(folders[0], True, lambda: self.import_files(paths)),
            )

    def arm(
        self,
        worker: WorkerProcess,
        job: Callable[[Job, *Arguments], Result],
        *arguments: *Arguments,
        done: Callable[[Result], None],
        failed: Failed,
        watch: Callable[[Status], None],
    ) -> None:
        """Run a job that can fire the outputs, for as long as this window answers."""
        last = Status("")

        def ending(report: Callable[[Any], None]) -> Callable[[Any], None]:
            def ended(result: Any) -> None:
                self.armed, self.by_hand = self.armed - 1, OFF
                if not self.armed:
                    self._heartbeat.stop()
                self.rig_reported.emit(Status(""))
                if isinstance(result, NotOffError):
                    self.not_off.emit(str(result))
                elif isinstance(result, WorkerDiedError) and (last.alarm or last.cue):
                    self.not_off.emit("An output may still be on. Switch it off by hand now.")
                self.rig_released.emit()
                report(result)

            return ended

        def event(status: Status) -> None:
            nonlocal last
            last = status
            self.rig_reported.emit(status)
            watch(status)

        self.armed += 1
        worker.submit(job, *arguments, done=ending(done), failed=ending(failed), event=event)
        worker.send(Heartbeat(OFF))
        self._heartbeat.start()

    def tell_rig(self, message: Command | Heartbeat) -> None:
        """Send a message to whatever is using the rig."""
        self.camera.send(message)
        self.outputs.send(message)

    def stop(self) -> None:
        """Switch everything off at once."""
        self.by_hand = OFF
        self.tell_rig(Command.STOP)

    def pick(
        self,
        title: str,
        kind: Literal["folder", "new", "file", "files"],
        chosen: Callable[[list[Path]], object],
    ) -> None:
        """Ask for a `folder`, a `new` name, a `file` or `files`, without blocking the window."""
        modes = {
            "folder": QFileDialog.FileMode.Directory,
            "file": QFileDialog.FileMode.ExistingFile,
            "files": QFileDialog.FileMode.ExistingFiles,
            "new": QFileDialog.FileMode.AnyFile,
        }
        dialog = QFileDialog(self._window, title)
        # The system's own dialog would keep Esc, and the Stop button, from this program.
        dialog.setOption(QFileDialog.Option.DontUseNativeDialog, bool(self.armed))
        dialog.setFileMode(modes[kind])
        if kind == "new":
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setLabelText(QFileDialog.DialogLabel.Accept, "Create")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(lambda names: chosen([Path(name) for name in names]))
        dialog.show()
