"""The left of the Capture page: the scene, the protocol, the check, and Start."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from acquire.protocol.fill import filling_protocol
from acquire.protocol.steps import FILL, PRESETS, Protocol, load_protocol
from acquire.run.operator import Check, Outcome, Status
from curate.plan.plans import Factors, load_factors
from curate.plan.target import Target, load_target
from curate.project.project import clean_name
from gui.context import AppContext
from gui.pages.capture.protocol_editor import ProtocolEditor, describe_times
from gui.widgets.basics import choice, column, label, refill, row
from gui.widgets.cells import Cells
from gui.widgets.controls import button
from gui.workers import rig_jobs
from hardware.cameras.passwords import redact
from hardware.drivers.names import DRIVER_NAMES
from smokekit.errors import SmokepairError
from smokekit.words import folded

_SUGGESTED: dict[str, list[str]] = {
    name: [] for name in ("room size", "clutter", "light", "angle", "organ", "instrument")
}
_FILLS = "Short bursts of fog, until the scene has the pairs that the plan's target asks for."
_SCENE, _LAST_PROTOCOL = "scene", "last protocol"


class TakeSetup(QWidget):
    """Start is offered once the check has run and the room is said to be ready."""

    started = Signal(str, dict, Protocol, bool)
    """The scene, its attributes, the protocol, and whether leftover smoke is overruled."""

    def __init__(self, context: AppContext, watch: Callable[[Status], None]) -> None:
        super().__init__()
        self._context, self._watch = context, watch
        self._scenes: dict[str, dict[str, str]] = {}
        self._factors: dict[str, list[str]] = _SUGGESTED
        self._has_target = self._just_opened = False
        self._outcomes: set[Outcome] = set()
        self._known_scene = False
        self.scene = choice(editable=True)
        if edit := self.scene.lineEdit():
            edit.setPlaceholderText("Name a new scene, or pick one")
        self.attributes = QTableWidget(0, 2)
        self.attributes.horizontalHeader().hide()
        self.attributes.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.attributes.verticalHeader().hide()
        self.attributes.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.attributes.setMaximumHeight(7 * (self.fontMetrics().height() + 8) + 4)
        self.attributes.setItemDelegateForColumn(1, Cells(self, self._levels))
        self.attributes.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.operator = QLineEdit(
            str(context.memory.value("operator", "")), placeholderText="Your name"
        )
        self.protocol, self.about_protocol = choice(), label()
        self._rig = label()
        self.check = button("1. Check the scene", self._check, big=True)
        self.findings = label()
        self.despite_smoke = QCheckBox("Go on although it looks smoky")
        self.ready = QCheckBox("2. The room is ready for fog")
        self.ready.setStyleSheet("QCheckBox::indicator { width: 26px; height: 26px; }")
        self.ready.setToolTip(
            "Nobody is in the fog's way, the room is ventilated, the fog cannot set off the "
            "building's fire alarm, and you can reach the cut-off switch."
        )
        self.start = button("3. Start the take", self._start, big=True, primary=True)
        self.setLayout(
            layout := column(
                row(label("Operator", bold=True, wrap=False), (self.operator, 1)),
                row(label("Scene", bold=True, wrap=False), (self.scene, 1)),
                (self.attributes, 3),
                row(
                    label("Protocol", bold=True, wrap=False),
                    (self.protocol, 1),
                    button("Edit…", self._edit),
                ),
                self.about_protocol,
                self._rig,
                None,
                self.check,
                self.findings,
                self.despite_smoke,
                self.ready,
                self.start,
            )
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("x") * 52)
        self.scene.currentTextChanged.connect(self._scene_chosen)
        self.protocol.currentTextChanged.connect(self._protocol_chosen)
        context.opened.connect(self._start_afresh)
        self.ready.toggled.connect(self._enable)
        self.despite_smoke.toggled.connect(self._enable)
        context.rig_changed.connect(self._show_rig)
        context.takes_changed.connect(self._list_scenes)
        context.camera.changed.connect(self._enable)
        self._show_attributes({})
        self.forget_check()

    def _protocols(self) -> dict[str, Path]:
        folders = PRESETS, self._context.root / "protocols"
        return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}

    def _list_protocols(self, wanted: str = "") -> None:
        refill(self.protocol, [*self._protocols(), *([FILL] if self._has_target else [])])
        self.protocol.setCurrentText(wanted)
        rig = self._context.rig
        if rig and not rig.suction and self.protocol.currentText() == "bidirectional":
            self.protocol.setCurrentText("smokebench")
        self._describe_protocol()

    def _protocol(self) -> Protocol:
        context, name = self._context, self.protocol.currentText()
        if name == FILL and context.project:
            return filling_protocol(context.project, self.scene.currentText())
        return load_protocol(
            str(self._protocols()[name]), context.rig.limits if context.rig else None
        )

    def _protocol_chosen(self) -> None:
        self._describe_protocol()
        self.forget_check()

    def _describe_protocol(self) -> None:
        try:
            chosen = None if self.protocol.currentText() == FILL else self._protocol()
            words = f"{chosen.description} {describe_times(chosen)}" if chosen else _FILLS
        except SmokepairError as error:
            words = str(error)
        self.about_protocol.setText(words.strip())

    def _start_afresh(self) -> None:
        self.scene.setCurrentText("")
        self._show_attributes({})
        self.ready.setChecked(False)
        self.protocol.blockSignals(True)
        self.protocol.clear()
        self.protocol.blockSignals(False)
        self._has_target, self._just_opened = False, True

    def _show_rig(self) -> None:
        self._list_protocols()
        if rig := self._context.rig:
            outputs = (
                f"{name.capitalize()}: {DRIVER_NAMES[output.driver]}."
                for name, output in rig.outputs.items()
            )
            self._rig.setText(" ".join([f"Camera: {redact(rig.camera.source)[-40:]}.", *outputs]))
        else:
            self._rig.setText("There is no rig. Set one up on the Rig page.")
        self.forget_check()

    def _list_scenes(self) -> None:
        def show(found: tuple[dict[str, dict[str, str]], Factors, Target, str]) -> None:
            before, stale = self._scenes.get(name := self.scene.currentText(), {}), self._factors
            self._scenes, self._factors = found[0], found[1] or _SUGGESTED
            self._has_target = bool(found[2].per_scene)
            self._list_protocols(found[3] if self._just_opened else "")
            self._just_opened = False
            refill(self.scene, self._scenes)
            self._known_scene = name in self._scenes
            if self._attributes() in ({}, before):
                self._show_attributes(self._scenes.get(name, {}))
            elif stale != self._factors:
                self._show_attributes(self._attributes())

        if project := self._context.project:
            self._context.reader.run(
                lambda: (
                    project.scenes(),
                    load_factors(project),
                    load_target(project),
                    project.setting(_LAST_PROTOCOL) or "",
                ),
                show,
                "scenes",
            )

    def prepare(self, scene: str, attributes: dict[str, str]) -> None:
        """Fill in a scene that the plan suggests, and the protocol that meets the target."""
        self.scene.setCurrentText(scene)
        self._show_attributes(attributes)
        self.protocol.setCurrentText(FILL)

    def _levels(self, index: QModelIndex | QPersistentModelIndex) -> list[str]:
        factor = folded(index.sibling(index.row(), 0).data() or "")
        return next((its for name, its in self._factors.items() if folded(name) == factor), [])

    def _scene_chosen(self, name: str) -> None:
        if name in self._scenes or self._known_scene:
            self._show_attributes(self._scenes.get(name, {}))
        self._known_scene = name in self._scenes
        self._context.mended.emit(_SCENE)
        self.forget_check()

    def _show_attributes(self, attributes: dict[str, str]) -> None:
        unset = [name for name in self._factors if folded(name) not in map(folded, attributes)]
        rows = [*attributes.items(), *((name, "") for name in unset), ("", "")]
        self.attributes.setRowCount(len(rows))
        for at, texts in enumerate(rows):
            for side, text in enumerate(texts):
                self.attributes.setItem(at, side, QTableWidgetItem(text))

    def _attributes(self) -> dict[str, str]:
        cells = [
            [self.attributes.item(at, side) for side in (0, 1)]
            for at in range(self.attributes.rowCount())
        ]
        pairs = [[cell.text().strip() if cell else "" for cell in line] for line in cells]
        return {name: value for name, value in pairs if name and value}

    def _edit(self) -> None:
        def saved(name: str) -> None:
            self._list_protocols(name)
            self.forget_check()

        if not (rig := self._context.rig):
            return
        name, folder = self.protocol.currentText(), self._context.root / "protocols"
        # With no limits, a protocol that is over them can be opened and put right.
        path = self._protocols()["sweep" if name == FILL else name]
        title = name if path.parent == folder else f"my-{path.stem}"
        try:
            ProtocolEditor(self, load_protocol(str(path)), title, folder, rig.limits, saved).show()
        except SmokepairError as error:
            self._context.fail(error)

    def forget_check(self) -> None:
        """Ask for a new check, as something has changed."""
        self._outcomes = set()
        self.despite_smoke.setChecked(False)
        self.findings.setText(
            "It looks at steadiness, leftover smoke, exposure lock and disk space."
        )
        self._enable()

    def _enable(self) -> None:
        self.setEnabled(not self._context.armed)
        self.check.setEnabled(bool(self._context.rig) and not self._context.camera.busy)
        self.despite_smoke.setVisible(smoky := Outcome.SMOKY in self._outcomes)
        fit = bool(self._outcomes) and Outcome.REFUSED not in self._outcomes
        fit &= not smoky or self.despite_smoke.isChecked()
        self.start.setEnabled(fit and self.ready.isChecked())

    def _choices(self) -> tuple[str, Protocol] | None:
        try:
            if not self.scene.currentText().strip() or not self._context.rig:
                raise SmokepairError("Name the scene first: a new name for each physical set-up.")
            self._context.mended.emit(_SCENE)
            return clean_name(self.scene.currentText()), self._protocol()
        except SmokepairError as error:
            self._context.fail(error, _SCENE)
            return None

    def _check(self) -> None:
        def show(checks: list[Check]) -> None:
            self.findings.setText("\n".join(map(str, checks)))
            self._outcomes = {check.outcome for check in checks}
            self._enable()

        def failed(error: SmokepairError | None) -> None:
            self.forget_check()
            self._context.fail(error, _SCENE)

        if (chosen := self._choices()) and self._context.rig:
            self.forget_check()
            self.findings.setText("Checking…")
            self._context.camera.submit(
                rig_jobs.check,
                self._context.root,
                chosen[0],
                self._context.rig,
                chosen[1],
                done=show,
                failed=failed,
                event=self._watch,
            )

    def _start(self) -> None:
        if chosen := self._choices():
            self.ready.setChecked(False)  # Each take needs its own yes.
            overruled = self.despite_smoke.isChecked()
            self.forget_check()
            self._context.memory.setValue("operator", self.operator.text())
            if project := self._context.project:
                name = self.protocol.currentText()
                self._context.reader.run(lambda: project.store_setting(_LAST_PROTOCOL, name))
            self.started.emit(chosen[0], self._attributes(), chosen[1], overruled)
