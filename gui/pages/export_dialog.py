"""The export dialog."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QWidget

from common.errors import SmokepairError
from gui.desk import Desk
from gui.widgets.basics import button, column, label, row
from gui.work import jobs

_WHAT = (
    "Every kept frame is written with its reference, as PNG, in a layout that BasicSR and "
    "Hugging Face both read. The folder must be new, empty, or an earlier export."
)


class ExportDialog(QDialog):
    """The export goes on if this is closed."""

    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent)
        self._desk = desk
        self.setWindowTitle("Export the dataset")
        self.folder = QLineEdit()
        self.start = button("Export", self._start)
        self.cancel = button("Cancel the export", lambda: desk.tasks.tell("stop"))
        self._bar = QProgressBar()
        self.outcome = label()
        browse = button(
            "Browse…",
            lambda: desk.pick(
                "Choose the export's folder",
                "folder",
                lambda found: self.folder.setText(str(found[0])),
            ),
        )
        actions = row(self.cancel, None, button("Close", self.close), self.start)
        self.setLayout(
            column(
                label(_WHAT),
                row(label("Folder", wrap=False), self.folder, browse),
                self._bar,
                (self.outcome, 1),
                actions,
            )
        )
        self.resize(640, 240)
        desk.opened.connect(lambda: self.folder.setText(str(desk.root / "export")))
        self._end("")

    def _start(self) -> None:
        if self._desk.edits.busy:
            # The export must hold what the screen shows, so decisions on their way come first.
            self._desk.edits.submit(jobs.nothing, done=lambda _: self._start())
            return
        self.start.setEnabled(False)
        self.cancel.setEnabled(True)
        self.outcome.setText("Exporting…")
        out = self._desk.root / Path(self.folder.text().strip()).expanduser()
        self._desk.tasks.submit(
            jobs.export,
            self._desk.root,
            out,
            done=lambda lines: self._end("\n".join(lines[:8])),
            failed=self._fail,
            event=self._advance,
        )

    def _advance(self, step: tuple[str, int, int]) -> None:
        self._bar.setValue(100 * step[1] // max(step[2], 1))
        self._desk.progressed.emit(*step)

    def _fail(self, error: SmokepairError | None) -> None:
        self._end(
            f"Nothing was exported: {error}" if error else "Cancelled. Nothing was written.",
            "error" if error else "news",
        )

    def _end(self, outcome: str, kind: str = "news") -> None:
        self.start.setEnabled(True)
        self.cancel.setEnabled(False)
        self._bar.setValue(100 * outcome.startswith("Exported"))
        self.outcome.setText(outcome)
        if outcome and not self.isVisible():
            self._desk.said.emit(outcome, kind)
