"""The Labels tab: depth and masks on each reference."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QListWidget, QSpinBox

from curate.labels.masks import Labeller, Stroke, tinted
from curate.labels.matching import coloured
from curate.project.frames import references_in_use
from curate.project.labels import Label, LabelKind, load_labels, remove_labels
from curate.project.project import Project
from curate.project.records import FrameId, Take
from gui.context import AppContext
from gui.pages.tab import Tab
from gui.widgets.basics import as_image, choice, column, label, panel, refill, row
from gui.widgets.canvas import Canvas
from gui.widgets.controls import button, tool
from gui.widgets.dialogs import ask
from gui.workers import dataset_jobs
from smokekit.video.pictures.maps import decode
from smokekit.video.stereo import EYES

_CLICK, _BRUSH, _DEPTH = "Click to mask", "Brush", "Show the depth"
_ZOOMING = "The wheel zooms, and Shift with a drag pans."
_HINTS = {
    _CLICK: "Left-click the thing, and right-click what is not part of it.",
    _BRUSH: "Drag with the left button to add, and with the right one to erase.",
}


@dataclass(frozen=True)
class _Listing:
    references: list[FrameId]
    takes: dict[int, Take]
    labels: list[Label]


def _view(labeller: Labeller, name: str, depth: bool) -> tuple[QImage, list[list[float]], str]:
    """Return the picture with a label over it, the mask's clicks, and words on the label."""
    found = labeller.stored(LabelKind.DEPTH) if depth else labeller.stored(LabelKind.MASK, name)
    if not found:
        return as_image(labeller.picture), [], f"It has no {'depth' if depth else 'such mask'} yet."
    values = decode(found.image)
    known = values > 0
    if depth:
        low, high = np.quantile(values[known], [0.01, 0.99]) if known.any() else (0, 0)
        words = f"From {low:,.0f} mm (red) to {high:,.0f} mm (blue), known at {known.mean():.0%}."
        return as_image(coloured(-values, known)), [], words
    picture = tinted(labeller.picture, known)
    return as_image(picture), found.facts.get("points", []), f"It covers {known.mean():.1%}."


class LabelsTab(Tab[_Listing]):
    """A label is stored as it is made, and holds for all the reference's pairs."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._listing = _Listing([], {}, [])
        self._shown: tuple[FrameId, int] | None = None
        self.references, self.canvas, self.hint = QListWidget(), Canvas(), label()
        self.eye, self.tool = choice(EYES), choice([_CLICK, _BRUSH, _DEPTH])
        self.name = choice(["instrument"], editable=True)
        self.radius = QSpinBox(minimum=1, maximum=200, value=8, prefix="Radius ", suffix=" px")
        self.unit = QDoubleSpinBox(
            decimals=4, minimum=1e-4, maximum=1000, value=1, prefix="Its unit: ", suffix=" mm"
        )
        self.calibration_unit = choice(["Its own unit", "mm", "cm", "m"])
        self.board, self.corners = choice(), QLineEdit("9x6")
        self.corners.setToolTip("The board's inner corners")
        self.square = QDoubleSpinBox(
            minimum=0.1, maximum=1000, value=5, prefix="Squares ", suffix=" mm"
        )
        self.references.currentRowChanged.connect(self._look)
        self.references.currentRowChanged.connect(lambda: self.canvas.zoom_by(0))
        for box in (self.eye, self.tool, self.name):
            box.currentTextChanged.connect(self._look)
        self.radius.valueChanged.connect(self._look)
        self.canvas.drawn.connect(self._drawn)
        side = panel(
            column(
                label("References", bold=True),
                (self.references, 1),
                label("Stereo calibration", bold=True),
                row(
                    button(
                        "Read files…",
                        lambda: context.pick(
                            "Choose the calibration's file, or its two files",
                            "files",
                            self._calibrate,
                        ),
                    ),
                    (self.calibration_unit, 1),
                ),
                label("Or a checkerboard take, and its inner corners:"),
                self.board,
                row(self.corners, self.square),
                button("Use this checkerboard take", self._use_board),
                button(
                    "Make the missing depth", lambda: context.run_task(dataset_jobs.label_depth)
                ),
            )
        )
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("x") * 42)
        tools = row(
            self.eye,
            (self.tool, 1),
            label("Mask", wrap=False),
            (self.name, 1),
            self.radius,
            tool("Zoom in", "magnify-plus-outline", lambda: self.canvas.zoom_by(2), "+"),
            tool("Zoom out", "magnify-minus-outline", lambda: self.canvas.zoom_by(0.5), "-"),
            tool("Fit", "fit-to-screen-outline", lambda: self.canvas.zoom_by(0), "0"),
        )
        files = row(
            button("Undo", self._undo, "Ctrl+Z", icon="undo"),
            button("Remove this label…", self._remove, icon="delete-outline"),
            None,
            button(
                "Import a mask…", lambda: context.pick("Choose a mask", "file", self._import_mask)
            ),
            button(
                "Import depth…",
                lambda: context.pick("Choose a depth map", "file", self._import_depth),
            ),
            self.unit,
        )
        self.setLayout(row(side, (column(tools, (self.canvas, 1), self.hint, files), 1)))

    def read(self, project: Project) -> _Listing:
        """List the references that have pairs."""
        takes = {take.id: take for take in project.takes()}
        return _Listing(references_in_use(project, takes), takes, load_labels(project))

    def display(self, found: _Listing) -> None:
        """Show them, and stay on the one that was chosen."""
        chosen, self._listing = self._reference(), found
        self.references.blockSignals(True)
        self.references.clear()
        for reference in found.references:
            has = {its.name or its.kind for its in found.labels if its.frame == reference} - {
                "calibration"
            }
            title = f"{found.takes[reference.take_id].name}, frame {reference.ordinal}"
            self.references.addItem(f"{title}: {', '.join(sorted(has))}" if has else title)
        self.references.setCurrentRow(
            found.references.index(chosen) if chosen in found.references else 0
        )
        self.references.blockSignals(False)
        refill(
            self.name,
            dict.fromkeys(["instrument", *(stored.name for stored in found.labels if stored.name)]),
        )
        refill(self.board, [take.name for take in found.takes.values() if take.layout != "mono"])
        self._look()

    def _reference(self) -> FrameId | None:
        at = self.references.currentRow()
        return self._listing.references[at] if 0 <= at < len(self._listing.references) else None

    def _look(self) -> None:
        reference, project, use = self._reference(), self._context.project, self.tool.currentText()
        self.canvas.brush_px = self.radius.value() * (use == _BRUSH)
        if not reference or not project:
            self._shown = None
            self.canvas.show_image(QImage())
            self.hint.setText("A take with pairs is needed first.")
            return
        stereo = self._listing.takes[reference.take_id].layout != "mono"
        self.eye.setVisible(stereo)
        target, name = (reference, self.eye.currentIndex() * stereo), self._mask_name()

        def show(view: tuple[QImage, list[list[float]], str]) -> None:
            self._shown = target
            self.canvas.show_image(*view[:2])
            self.hint.setText(f"{view[2]} {_HINTS.get(use, '')} {_ZOOMING}")

        self._context.reader.run(
            lambda: _view(Labeller(project, *target), name, use == _DEPTH), show, "label"
        )

    def _mask_name(self) -> str:
        return " ".join(self.name.currentText().split())

    def _do(self, change: Callable[[Labeller], object]) -> None:
        """Call a method of `Labeller` on what is on the screen."""
        if self._shown:
            self.hint.setText("Working…")
            self._context.mended.emit(dataset_jobs.undo_labels.__name__)
            self._context.run_task(dataset_jobs.label, *self._shown, change)

    def _drawn(self, path: list[tuple[float, float]], left: bool) -> None:
        if self.tool.currentText() == _CLICK:
            self._do(partial(Labeller.add_click, name=self._mask_name(), click=(*path[0], left)))
        elif self.tool.currentText() == _BRUSH:
            strokes = [Stroke(path, self.radius.value(), left)]
            self._do(partial(Labeller.brush, name=self._mask_name(), strokes=strokes))

    def _remove(self) -> None:
        if self._shown:
            (reference, eye), name = self._shown, self._mask_name()
            which = (None, None) if self.tool.currentText() == _DEPTH else (name or " ", eye)
            held = {its.name for its in self._listing.labels if its.frame == reference}
            if (which[0] or "") not in held:
                self._context.tell("This reference has no such label.")
                return
            what = f"the mask “{name}”" if which[0] else "the depth"
            remove = self._change(lambda project: remove_labels(project, reference, *which))
            ask(self, f"Remove {what} from this reference and all its pairs?", "Remove", remove)

    def _undo(self) -> None:
        if self._shown:  # It waits for any stroke that is still on its way to the store.
            self._context.run_task(dataset_jobs.undo_labels, self._shown[0])

    def _import_mask(self, paths: list[Path]) -> None:
        self._do(partial(Labeller.import_mask, name=self._mask_name(), path=paths[0]))

    def _import_depth(self, paths: list[Path]) -> None:
        self._do(partial(Labeller.import_depth, path=paths[0], unit_mm=self.unit.value()))

    def _calibrate(self, paths: list[Path]) -> None:
        unit = self.calibration_unit
        chosen = unit.currentText() if unit.currentIndex() else None
        self._context.run_task(dataset_jobs.calibrate_from_files, paths, chosen)

    def _use_board(self) -> None:
        if take := self.board.currentText():
            self._context.run_task(
                dataset_jobs.calibrate_from_take, take, self.corners.text(), self.square.value()
            )
