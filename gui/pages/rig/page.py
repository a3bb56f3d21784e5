"""The Rig page: choose the camera and outputs, see the picture, test each output, save."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QGroupBox,
    QScrollArea,
    QWidget,
)

from acquire.run.operator import Status
from gui.context import EDIT, AppContext
from gui.pages.rig.forms import CameraForm, OutputForm
from gui.widgets.basics import column, ignore_wheel, label, panel, row
from gui.widgets.controls import button
from gui.widgets.live_view import LiveView
from gui.workers import rig_jobs
from gui.workers.messages import Command
from hardware.cameras import discovery
from hardware.cameras.passwords import HIDDEN
from hardware.rig import SIMULATED, Rig, load_rig, simulated_rig
from smokekit.errors import SmokepairError
from smokekit.toml_files import first_problem

if TYPE_CHECKING:
    from acquire.doctor.report import Report


_READY = "ready"


class RigPage(QWidget):
    """Nothing here needs a file to be edited."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.camera = CameraForm()
        self.outputs = {
            "fog": OutputForm("Fog machine", False),
            "suction": OutputForm("Suction", True),
        }
        self._limits = {
            "burst_s": QDoubleSpinBox(maximum=600, suffix=" s", decimals=1),
            "take_s": QDoubleSpinBox(maximum=3600, suffix=" s", decimals=1),
            "unseen_s": QDoubleSpinBox(maximum=600, suffix=" s", decimals=1),
        }
        limits = QGroupBox("Most fog allowed")
        form = QFormLayout(limits)
        captions = "In one burst", "In one take", "With nothing showing"
        for caption, box in zip(captions, self._limits.values(), strict=True):
            form.addRow(caption, ignore_wheel(box))
        forms = QScrollArea(widgetResizable=True)
        forms.setFrameShape(QFrame.Shape.NoFrame)
        forms.setWidget(panel(column(self.camera, *self.outputs.values(), limits, None)))
        self.save = button("Save the rig", self._save, "Ctrl+S", big=True, primary=True)
        files = row(
            button("Look for devices", self._look),
            button(
                "Load a rig file…",
                lambda: context.pick("Choose a rig file", "file", self._load_file),
            ),
        )
        self._editing = panel(column((forms, 1), files, self.save))
        self._editing.setFixedWidth(self.fontMetrics().horizontalAdvance("x") * 62)

        self.view = LiveView("No live picture. Choose a camera, and press “Show the picture”.")
        self.state = label()
        self.preview = button("Show the picture", self._preview, big=True)
        self.doctor = button("Check everything", self._doctor, big=True)
        self.may_fire = QCheckBox("The room is ready, and real outputs may fire")
        self.tests = {name: button(f"Hold to test the {name}", big=True) for name in self.outputs}
        for name, test in self.tests.items():
            test.pressed.connect(lambda name=name: self._test(name))
            test.released.connect(lambda: context.outputs.send(Command.STOP))
        self.setLayout(
            row(
                self._editing,
                (
                    column(
                        (self.view, 1),
                        self.state,
                        self.may_fire,
                        row(self.preview, self.doctor),
                        row(*self.tests.values()),
                    ),
                    1,
                ),
            )
        )
        self.may_fire.toggled.connect(lambda: context.mended.emit(_READY))
        context.opened.connect(self.state.clear)
        context.rig_changed.connect(self._show_saved)
        self._show_saved()
        context.camera.changed.connect(self._enable)

    def showEvent(self, event: QShowEvent) -> None:
        """List what is plugged in now."""
        self._look()

    def hideEvent(self, event: QHideEvent) -> None:
        """Give the camera back, and take back the leave to fire."""
        self.may_fire.setChecked(False)
        self._context.camera.stop_idling()
        if self._shown != self._tables():
            self._context.tell("The Rig page has unsaved changes, which takes do not use.", "error")

    def _enable(self) -> None:
        idle = not (self._context.armed and self._context.camera.busy)
        for widget in (self._editing, self.preview, self.doctor, *self.tests.values()):
            widget.setEnabled(idle)

    def _look(self) -> None:
        def offer(found: list[list[discovery.Device]]) -> None:
            self.camera.offer(found[0])
            for form in self.outputs.values():
                form.offer(found[1])

        self._context.reader.run(lambda: [discovery.cameras(), discovery.ports()], offer, "devices")

    def _show_saved(self) -> None:
        self._show_rig(self._context.rig or self._context.unfinished_rig or simulated_rig())
        self._shown = self._tables()

    def _tables(self) -> dict[str, Any]:
        tables = {name: form.table() for name, form in self.outputs.items()}
        limits = {key: box.value() for key, box in self._limits.items()}
        return tables | {"camera": self.camera.table(), "limits": limits}

    def _show_rig(self, rig: Rig) -> None:
        self.camera.load(rig.camera)
        for name, form in self.outputs.items():
            form.load(rig.outputs.get(name))
        for key, box in self._limits.items():
            box.setValue(getattr(rig.limits, key))

    def _load_file(self, paths: list[Path]) -> None:
        self._context.reader.run(lambda: load_rig(paths[0]), self._show_rig)

    def _rig(self, **instead: Any) -> Rig | None:
        """Return the rig that the forms describe, or say what is wrong with it."""
        tables = self._tables() | instead
        if HIDDEN in str(tables["camera"]):
            self._context.fail(
                SmokepairError(f"In the camera's settings, replace {HIDDEN} with the real text.")
            )
            return None
        try:
            self._context.mended.emit(EDIT)
            return Rig.model_validate(tables)
        except ValidationError as error:
            key, cause = first_problem(error)
            self._context.fail(SmokepairError(f"In the settings of the {key[0]}, {cause}"))
            return None

    def _save(self) -> None:
        if rig := self._rig():
            news = f"The rig is saved. {rig.simulation} Next, make a take on the Capture page."
            self._context.save_rig(rig, " ".join(news.split()))

    def _show(self, status: Status) -> None:
        if status.eyes:
            self.view.show_eyes(status.eyes)
        if status.warnings:
            self.state.setText(" ".join(status.warnings))

    def _preview(self) -> None:
        if rig := self._rig(fog={"driver": SIMULATED}, suction=None):
            self.state.clear()
            self.view.badge = "SIMULATED" if rig.camera.simulated else ""
            self._context.camera.submit(rig_jobs.preview, rig.camera, event=self._show, idle=True)

    def _doctor(self) -> None:
        def show(status: Status) -> None:
            self._show(status)
            self.state.setText(f"{status.step}…")

        def done(report: "Report") -> None:
            lines = [*map(str, report.checks), f"The report is in {report.file}."]
            self.state.setText("\n".join(lines))

        if rig := self._rig():
            self.view.badge = "SIMULATED" if rig.camera.simulated else ""
            self.state.setText("Checking…")
            arguments = self._context.root, rig, self.may_fire.isChecked()
            self._context.arm(
                self._context.camera,
                rig_jobs.doctor,
                *arguments,
                done=done,
                failed=self._failed,
                watch=show,
            )

    def _failed(self, error: SmokepairError | None) -> None:
        self.state.clear()
        self._context.fail(error)

    def _test(self, output: str) -> None:
        rig = self._rig(camera={"source": SIMULATED})
        if rig and rig.fires and not self.may_fire.isChecked():
            self._context.fail(
                SmokepairError("Tick “The room is ready” before testing a real output."), _READY
            )
        elif rig:
            self.state.setText(f"Testing the {output}, for 5 s at most…")
            self._context.arm(
                self._context.outputs,
                rig_jobs.pulse,
                rig,
                output,
                done=lambda _: self.state.setText(f"The {output} is off."),
                failed=self._failed,
                watch=lambda status: None,
            )
