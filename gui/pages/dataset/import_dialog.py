"""The import dialog, with every option of an import."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QPushButton,
    QWidget,
)

from curate.ingest.options import STEREO_CHOICES, ImportOptions
from gui.context import AppContext
from gui.widgets.basics import choice, column, label, refill, row
from gui.widgets.controls import button
from gui.workers import jobs
from smokekit.errors import SmokepairError
from smokekit.video.listing import natural_order

_ONE_EYE = "One eye in each picture"


class ImportDialog(QDialog):
    """It starts empty after each import, so that no option is used again by mistake."""

    def __init__(self, parent: QWidget, context: AppContext) -> None:
        super().__init__(parent)
        self._context = context
        self.setWindowTitle("Import footage")
        self.sources = QListWidget()
        self.sources.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.scene = choice(editable=True)
        self.join = QCheckBox("These are consecutive clips of one take, in this order")
        self.again = QCheckBox("Import even what the project already has")
        self.fps = QDoubleSpinBox(decimals=3, maximum=10_000, suffix=" frames a second")
        self.fps.setSpecialValueText("As the video says, or 2 s between pictures")
        self.stereo = choice([_ONE_EYE, *STEREO_CHOICES])
        self.swap_eyes = QCheckBox("The right eye comes first")
        self.right = QLineEdit(placeholderText="If it has a video or a folder of its own")
        self.clean = QLineEdit(placeholderText="If you chose one folder of smoky pictures")
        self.problem = label(bold=True)
        if typed := self.scene.lineEdit():
            typed.setPlaceholderText("Each take's own name")
        form = QFormLayout()
        form.addRow("Scene", self.scene)
        form.addRow("Frame rate", self.fps)
        form.addRow("", self.join)
        form.addRow("", self.again)
        form.addRow("Stereo", row((self.stereo, 1), self.swap_eyes))
        form.addRow(
            "Right eye",
            row(self.right, self._video("Video…", self.right), self._folder("Folder…", self.right)),
        )
        form.addRow("Clean pictures", row(self.clean, self._folder("Folder…", self.clean)))
        adding = row(
            button("Add videos…", lambda: context.pick("Choose videos", "files", self._add)),
            button("Add a folder…", lambda: context.pick("Choose a folder", "folder", self._add)),
            None,
            button("Remove", lambda: self.sources.takeItem(self.sources.currentRow())),
        )
        what = label("Videos; or folders of frames, of videos or of pairs. Drag to reorder them.")
        actions = row(None, button("Cancel", self.close), button("Import", self._start))
        self.setLayout(column(what, (self.sources, 1), adding, form, self.problem, actions))
        self.resize(680, 520)
        context.opened.connect(self._clear)

    def showEvent(self, event: QShowEvent) -> None:
        """Offer the project's scenes."""
        if project := self._context.project:
            self._context.reader.run(project.scenes, lambda scenes: refill(self.scene, scenes))

    def _video(self, text: str, field: QLineEdit) -> QPushButton:
        return button(text, lambda: self._context.pick("Choose a video", "file", _filler(field)))

    def _folder(self, text: str, field: QLineEdit) -> QPushButton:
        return button(text, lambda: self._context.pick("Choose a folder", "folder", _filler(field)))

    def _add(self, paths: list[Path]) -> None:
        for path in map(str, natural_order(paths)):
            if not self.sources.findItems(path, Qt.MatchFlag.MatchExactly):
                self.sources.addItem(path)

    def _options(self) -> ImportOptions:
        right, clean = (field.text().strip() for field in (self.right, self.clean))
        return ImportOptions(
            scene=self.scene.currentText().strip() or None,
            again=self.again.isChecked(),
            join=self.join.isChecked(),
            fps=self.fps.value() or None,
            right=Path(right).expanduser() if right else None,
            stereo=self.stereo.currentText() if self.stereo.currentIndex() else None,
            swap_eyes=self.swap_eyes.isChecked(),
            clean=Path(clean).expanduser() if clean else None,
        )

    def _start(self) -> None:
        if not (
            paths := [Path(self.sources.item(at).text()) for at in range(self.sources.count())]
        ):
            self.problem.setText("Add a video or a folder first.")
            return
        try:
            self._context.run_task(jobs.import_files, paths, self._options())
        except SmokepairError as error:
            self.problem.setText(str(error))
        else:
            self._clear()
            self.close()

    def _clear(self) -> None:
        for field in (self.sources, self.right, self.clean, self.problem):
            field.clear()
        for box in (self.join, self.again, self.swap_eyes):
            box.setChecked(False)
        self.scene.clearEditText()
        self.stereo.setCurrentIndex(0)
        self.fps.setValue(0)


def _filler(field: QLineEdit) -> Callable[[list[Path]], None]:
    return lambda paths: field.setText(str(paths[0]))
