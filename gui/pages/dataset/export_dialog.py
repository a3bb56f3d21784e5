"""The export dialog."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QProgressBar,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from curate.export.card.about import About, load_about
from curate.export.files.layouts import FORMATS
from curate.export.options import CLOCK_CHOICES, EYE_CHOICES, Options
from gui.context import AppContext
from gui.remedies import with_remedy
from gui.widgets.basics import choice, column, label, row
from gui.widgets.controls import button
from gui.workers import dataset_jobs, jobs
from gui.workers.messages import Command
from smokekit.errors import SmokepairError

_WHAT = "The folder must be new, empty, or an earlier export."


class ExportDialog(QDialog):
    """The export goes on if this is closed."""

    def __init__(self, parent: QWidget, context: AppContext) -> None:
        super().__init__(parent)
        self._context = context
        self.setWindowTitle("Export the dataset")
        self.folder = QLineEdit()
        self.start = button("Export", self._start, primary=True)
        self._written: Path | None = None
        self.reveal = button("Open the folder", self._open_folder, icon="folder-open-outline")
        self.size_note = label(bold=True)
        self._rest = QTimer(self, singleShot=True, interval=400)
        self._rest.timeout.connect(self._estimate)
        self.cancel = button("Cancel the export", lambda: context.tasks.send(Command.STOP))
        self._bar = QProgressBar()
        self.outcome = label()
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        said = QScrollArea(widgetResizable=True)
        said.setWidget(self.outcome)
        browse = button(
            "Browse…",
            lambda: context.pick(
                "Choose the export's folder",
                "folder",
                lambda found: self.folder.setText(str(found[0])),
            ),
        )
        self.choices = {
            "layout": choice(FORMATS),
            "eye": choice(EYE_CHOICES),
            "clock": choice(CLOCK_CHOICES),
        }
        examples = {
            "size": "As recorded, or such as 640x512",
            "crop": "None, or left,top,width,height",
            "density": "All, or such as 0.2-0.6",
            "thickness": "All, or such as thin,medium",
        }
        self.typed = {name: QLineEdit(placeholderText=text) for name, text in examples.items()}
        self.max_test = QSpinBox(maximum=10**6, suffix=" pairs")
        self.max_test.setSpecialValueText("No cap")
        self.transmission, self.split = QCheckBox("Add transmission maps"), QCheckBox("Split it")
        self.split.setChecked(True)
        self.reviewed_only = QCheckBox("Only takes that are marked as reviewed")
        self.figures = QCheckBox("Add figures for a paper")
        self.about = {name: QLineEdit() for name in vars(About())}
        self.about["authors"].setPlaceholderText("Name; name")
        self.about["version"].setPlaceholderText("1.0.0")
        options, card = QFormLayout(), QFormLayout()
        fields: list[QWidget] = [*self.choices.values(), *self.typed.values(), self.max_test]
        names = "Format", "Eye", "Burnt-in clock", "Size", "Crop", "Densities", "Smoke", "Test set"
        for name, field in zip(names, fields, strict=True):
            options.addRow(name, field)
        options.addRow(row(self.split, self.transmission))
        options.addRow(self.reviewed_only)
        options.addRow(self.figures)
        card.addRow(label("The dataset card", bold=True))
        for name, field in self.about.items():
            card.addRow(name.capitalize(), field)
        for signal in (
            *(box.currentTextChanged for box in self.choices.values()),
            *(line.textChanged for line in self.typed.values()),
            *(tick.toggled for tick in (self.split, self.transmission, self.reviewed_only)),
            self.max_test.valueChanged,
        ):
            signal.connect(lambda: self._edited())
        actions = row(self.cancel, None, self.reveal, button("Close", self.close), self.start)
        self.setLayout(
            column(
                label(_WHAT),
                row(label("Folder", wrap=False), self.folder, browse),
                row((options, 1), (card, 1)),
                self.size_note,
                self._bar,
                (said, 1),
                actions,
            )
        )
        self.resize(860, 640)
        context.opened.connect(self._start_afresh)
        self._end("")

    def _start_afresh(self) -> None:
        self.folder.setText(str(self._context.root / "export"))
        for line in self.typed.values():
            line.clear()
        self.outcome.clear()
        for box in self.choices.values():
            box.setCurrentIndex(0)
        self.max_test.setValue(0)
        for tick in (self.split, self.transmission, self.reviewed_only, self.figures):
            tick.setChecked(tick is self.split)
        self.reveal.setEnabled(False)

    def _edited(self) -> None:
        self.start.setEnabled(not self.cancel.isEnabled())
        self._rest.start()

    def _estimate(self) -> None:
        def show(found: str | SmokepairError | None) -> None:
            self.size_note.setText(str(found or ""))

        if not self.isVisible():
            return
        try:
            asked = self._context.root, self._options()
        except SmokepairError as error:
            show(error)
            self.start.setEnabled(False)
        else:
            show("Working out its size…")
            self._context.edits.submit(
                dataset_jobs.estimate_export, *asked, done=show, failed=show, idle=True
            )

    def _open_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._written)))

    def showEvent(self, event: QShowEvent) -> None:
        """Show the card's stored details, and the export's size."""

        def show(about: About) -> None:
            for name, text in vars(about).items():
                self.about[name].setText(text)

        if project := self._context.project:
            self._context.reader.run(lambda: load_about(project), show)
            self._estimate()

    def _options(self) -> Options:
        texts: dict[str, Any] = {name: box.currentText() for name, box in self.choices.items()}
        texts |= {name: field.text().strip() for name, field in self.typed.items()}
        return Options.typed(
            **texts,
            transmission=self.transmission.isChecked(),
            max_test=self.max_test.value() or None,
            split=self.split.isChecked(),
            reviewed_only=self.reviewed_only.isChecked(),
            figures=self.figures.isChecked(),
        )

    def _start(self) -> None:
        try:
            options = self._options()
        except SmokepairError as error:
            self._fail(error)
            return
        if self._context.edits.busy:
            # The export must hold what the screen shows, so decisions on their way come first.
            self._context.edits.submit(jobs.nothing, done=lambda _: self._start())
            return
        self.start.setEnabled(False)
        self.cancel.setEnabled(True)
        self.outcome.setText("Exporting…")
        out = self._written = self._context.root / Path(self.folder.text().strip()).expanduser()
        self._context.tasks.submit(
            dataset_jobs.export,
            self._context.root,
            out,
            options,
            {name: field.text() for name, field in self.about.items() if field.isModified()},
            done=self._succeed,
            failed=self._fail,
            event=self._advance,
        )

    def _advance(self, step: tuple[str, int, int]) -> None:
        self._bar.setValue(100 * step[1] // max(step[2], 1))
        self._context.progressed.emit(*step)

    def _succeed(self, lines: list[str]) -> None:
        troubled = any(line.startswith("Problem") for line in lines)
        self._end("\n".join(lines), "error" if troubled else "info")
        self.reveal.setEnabled(True)
        self._bar.setValue(100)

    def _fail(self, error: SmokepairError | None) -> None:
        self._end(
            f"Nothing was exported: {with_remedy(error)}"
            if error
            else "Cancelled. Nothing was written.",
            "error" if error else "info",
        )

    def _end(self, outcome: str, kind: str = "info") -> None:
        self.start.setEnabled(True)
        self.cancel.setEnabled(False)
        self.reveal.setEnabled(False)
        self._bar.setValue(0)
        self.outcome.setText(outcome)
        if outcome:
            self._context.takes_changed.emit()
        if outcome and not self.isVisible():
            self._context.tell(outcome, kind)
