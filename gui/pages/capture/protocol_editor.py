"""A protocol as a table of steps. It is saved with the project only once it is sound."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from pydantic import ValidationError
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QTreeWidgetItem, QWidget

from acquire.protocol.steps import Protocol, Step, save_protocol, unrolled
from curate.project.records import Event
from gui.pages.capture.step_form import StepForm, Table
from gui.widgets.basics import column, label, row, tree
from gui.widgets.controls import button, tool
from gui.widgets.curve import Curve
from gui.widgets.dialogs import ask
from hardware.rig import Limits
from smokekit.errors import SmokepairError, explain
from smokekit.toml_files import first_problem
from smokekit.words import format_duration

_NEW: dict[str, Table] = {
    "wait": {"seconds": 5},
    "fog": {"seconds": 5},
    "suction": {"seconds": 120, "until_below": 0.025},
    "sweep": {"seconds": 1800},
    "repeat": {"times": 3, "step": [{"do": "wait", "seconds": 5}]},
}
_TABLE = Qt.ItemDataRole.UserRole
_MOST_PLOTTED = 200


def _cells(step: Table) -> list[str]:
    ends = [
        f"{side} {step[key]:g}" for side in ("above", "below") if (key := f"until_{side}") in step
    ]
    ends += ["when it stops changing"] if step.get("until_level") else []
    lasts = f"{step['times']} times" if step["do"] == "repeat" else f"{step['seconds']:g} s"
    output = "" if step["do"] in ("wait", "repeat") else f"{step.get('level', 1):.0%}"
    return [step["do"].capitalize(), step.get("name", ""), lasts, output, ", or ".join(ends)]


def _item(step: Table) -> QTreeWidgetItem:
    item = QTreeWidgetItem(_cells(step))
    item.setData(0, _TABLE, {key: value for key, value in step.items() if key != "step"})
    item.addChildren(list(map(_item, step.get("step", ()))))
    return item


def _tables(parent: QTreeWidgetItem) -> list[Table]:
    children = [child for at in range(parent.childCount()) if (child := parent.child(at))]
    return [
        child.data(0, _TABLE) | ({"step": _tables(child)} if child.childCount() else {})
        for child in children
    ]


class ProtocolEditor(QDialog):
    """Calls `saved` with the protocol's name."""

    def __init__(
        self,
        parent: QWidget,
        protocol: Protocol,
        name: str,
        folder: Path,
        limits: Limits,
        saved: Callable[[str], object],
    ) -> None:
        super().__init__(parent)
        self._folder, self._limits, self._saved = folder, limits, saved
        self.setWindowTitle("Edit the protocol")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.name, self.description = QLineEdit(name), QLineEdit(protocol.description)
        self.steps = tree(
            {"Step": 14, "Name": 24, "Up to": 10, "Output": 9, "Ends early at a density": 20}
        )
        self.steps.addTopLevelItems(
            list(map(_item, protocol.model_dump(exclude_unset=True)["step"]))
        )
        self.steps.expandAll()
        self.form, self._plot, self.verdict = StepForm(), Curve(), label(bold=True)
        self.form.setFixedWidth(self.fontMetrics().horizontalAdvance("x") * 58)
        self._plot.hide_densities()
        self._plot.setFixedHeight(100)
        self.steps.currentItemChanged.connect(self._select)
        self.form.edited.connect(self._store)
        self.save = button("Save", self._save, primary=True)
        head = QFormLayout()
        head.addRow("Name", self.name)
        head.addRow("Description", self.description)
        edits = row(
            label("Add", wrap=False),
            *(button(kind.capitalize(), partial(self._add, kind), icon="plus") for kind in _NEW),
            tool("Move the step up", "arrow-up", partial(self._shift, -1)),
            tool("Move the step down", "arrow-down", partial(self._shift, 1)),
            tool("Remove the step", "delete-outline", self._remove),
            None,
        )
        hint = label(
            "A new step follows the selected one, or goes inside a selected repeat. "
            "A sweep doses fog by itself, until every density has its pairs."
        )
        foot = row((self.verdict, 1), button("Cancel", self.reject), self.save)
        self.setLayout(
            column(head, (row((self.steps, 1), self.form), 1), edits, hint, self._plot, foot)
        )
        self.resize(1080, 600)
        self.steps.setCurrentIndex(self.steps.model().index(0, 0))
        self._check()
        self._unchanged = self._table()

    def reject(self) -> None:
        """Close, but ask first if there are changes."""
        if self._table() == self._unchanged:
            super().reject()
        else:
            ask(self, "Discard the changes to this protocol?", "Discard", partial(self.done, 0))

    def _table(self) -> Table:
        steps = _tables(self.steps.invisibleRootItem())
        return {"description": self.description.text(), "step": steps}

    def _parent(self, item: QTreeWidgetItem) -> QTreeWidgetItem:
        return item.parent() or self.steps.invisibleRootItem()

    def _select(self, item: QTreeWidgetItem | None) -> None:
        self.form.show_step(item.data(0, _TABLE) if item else {})

    def _store(self, step: Table) -> None:
        if item := self.steps.currentItem():
            item.setData(0, _TABLE, step)
            for at, text in enumerate(_cells(step)):
                item.setText(at, text)
        self._check()

    def _add(self, kind: str) -> None:
        new, here = _item({"do": kind} | _NEW[kind]), self.steps.currentItem()
        if not here:
            self.steps.addTopLevelItem(new)
        elif here.data(0, _TABLE)["do"] == "repeat":
            here.addChild(new)
        else:
            self._parent(here).insertChild(self._parent(here).indexOfChild(here) + 1, new)
        self._changed(new)

    def _shift(self, by: int) -> None:
        """Move the step. At the end of a repeat, it moves out of it."""
        if not (item := self.steps.currentItem()):
            return
        parent = self._parent(item)
        at, target = parent.indexOfChild(item) + by, parent
        if not 0 <= at < parent.childCount():
            if not item.parent():
                return
            target = self._parent(parent)
            at = target.indexOfChild(parent) + (by > 0)
        parent.takeChild(parent.indexOfChild(item))
        target.insertChild(at, item)
        self._changed(item)

    def _remove(self) -> None:
        if item := self.steps.currentItem():
            self._parent(item).removeChild(item)
            self._check()

    def _changed(self, item: QTreeWidgetItem) -> None:
        self.steps.expandAll()
        self.steps.setCurrentItem(item)
        self._check()

    def _check(self) -> Protocol | None:
        """Return the protocol and show its times, or say what is wrong with it."""
        try:
            protocol = Protocol.model_validate(self._table(), context=self._limits)
        except ValidationError as error:
            key, cause = first_problem(error)
            place = ".".join(str(part + 1) for part in key if isinstance(part, int))
            cause = cause.partition(", which a file")[0].removesuffix(".")
            self.verdict.setText(f"In step {place}, {cause}." if place else f"Not yet: {cause}.")
            self.save.setEnabled(False)
            return None
        self.save.setEnabled(True)
        self.verdict.setText(describe_times(protocol))
        self._draw(list(islice(unrolled(protocol.step), _MOST_PLOTTED)))
        return protocol

    def _draw(self, steps: list[Step]) -> None:
        switches, now_s = [], 0.0
        for step in steps:
            output = "fog" if step.do == "sweep" else step.do
            switches += [Event(now_s, output, step.level), Event(now_s + step.seconds, output, 0)]
            now_s += step.seconds
        self._plot.show_curve([], [], switches, now_s)

    def _save(self) -> None:
        if protocol := self._check():
            try:
                path = save_protocol(self._folder, self.name.text(), protocol)
            except (SmokepairError, OSError) as error:
                self.verdict.setText(explain(error))
                return
            self._saved(path.stem)
            self.accept()


def describe_times(protocol: Protocol) -> str:
    """Return how long a protocol can take, if no step ends early."""
    return f"It takes up to {format_duration(protocol.longest_s())}."
