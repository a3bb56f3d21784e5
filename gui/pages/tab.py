"""What pages and tabs share: they read the project while in sight, and change it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from curate.project.project import Project
from gui.context import EDIT, AppContext
from smokekit.errors import SmokepairError

Found = TypeVar("Found")


class Tab(QWidget, Generic[Found]):
    """While hidden, a tab does not keep up."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        context.takes_changed.connect(self.refresh)

    def read(self, project: Project) -> Found:
        """Return what to show. This runs on the reader's thread."""
        raise NotImplementedError

    def display(self, found: Found) -> None:
        """Show what was read."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        """Read afresh."""
        self.refresh()

    def in_sight(self) -> bool:
        """Whether anything that it shows can be seen."""
        return self.isVisible()

    def refresh(self) -> None:
        """Read the project, if this is in sight."""
        if self.in_sight() and (project := self._context.project):
            self._context.reader.run(lambda: self.read(project), self.display, type(self).__name__)

    def _change(self, change: Callable[[Project], object]) -> Callable[[], None]:
        """Return an action on the project that is open now, whichever is open when it runs."""
        project = self._context.project
        assert project

        def done(_: object) -> None:
            self._context.mended.emit(EDIT)
            self._context.takes_changed.emit()

        def failed(error: SmokepairError | None) -> None:
            self._context.fail(error)
            self.refresh()

        return lambda: self._context.reader.run(lambda: change(project), done, failed=failed)
