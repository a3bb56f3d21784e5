"""The fields of one step of a protocol. `acquire.protocol.steps` judges what they hold."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QGroupBox, QLineEdit, QSpinBox

from acquire.protocol.steps import MAX_HOURS, MAX_STEPS, ONLY_FOR, Step
from gui.widgets.basics import ignore_wheel

Table = dict[str, Any]


def _density() -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=3, maximum=0.999, singleStep=0.05)
    box.setSpecialValueText("no")
    return box


class StepForm(QGroupBox):
    """It shows the fields that the step's kind takes."""

    edited = Signal(dict)

    def __init__(self) -> None:
        super().__init__("The selected step")
        captioned = {
            "name": ("Name", QLineEdit(placeholderText="shown during the take")),
            "seconds": (
                "Lasts up to",
                QDoubleSpinBox(minimum=0.01, maximum=MAX_HOURS * 3600, suffix=" s"),
            ),
            "times": ("Repeats up to", QSpinBox(minimum=1, maximum=MAX_STEPS, suffix=" times")),
            "level": ("Output", QSpinBox(minimum=1, maximum=100, suffix="%")),
            "pairs_per_band": ("Pairs in each band", QSpinBox(minimum=1, maximum=1000)),
            "until_above": ("Ends above density", _density()),
            "until_below": ("Ends below density", _density()),
            "until_level": ("", QCheckBox("Ends when the density stops changing")),
        }
        self.fields: dict[str, Any] = {key: field for key, (_, field) in captioned.items()}
        self._form, self._step = QFormLayout(self), Table()
        for key, (caption, field) in captioned.items():
            self._form.addRow(caption, ignore_wheel(field))
            changed = next(
                getattr(field, name)
                for name in ("valueChanged", "toggled", "textChanged")
                if hasattr(field, name)
            )
            changed.connect(lambda value, key=key: self._change(key, value))

    def show_step(self, step: Table) -> None:
        """Show a step's table, or with an empty one nothing."""
        self._step = {}
        for key, field in self.fields.items():
            takes_it = bool(step) and step["do"] in ONLY_FOR.get(key, [step["do"]])
            self._form.setRowVisible(field, takes_it)
            value = step.get(key, Step.model_fields[key].default)
            if isinstance(field, QLineEdit):
                field.setText(value)
            elif isinstance(field, QCheckBox):
                field.setChecked(value)
            else:
                field.setValue(round(100 * value) if key == "level" else value or 0)
        self._step = step

    def _change(self, key: str, value: Any) -> None:
        if self._step:
            self._step = {name: held for name, held in self._step.items() if name != key}
            if value:
                self._step[key] = value / 100 if key == "level" else value
            self.edited.emit(self._step)
