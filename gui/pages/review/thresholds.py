"""Sliders for the thresholds of one take, or of the whole project."""

from dataclasses import asdict, fields
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QGridLayout, QRadioButton, QSlider, QWidget

from curate.review.snapshot import Snapshot
from curate.select.settings import Settings, format_setting
from gui.widgets.basics import column, label, panel, row
from gui.widgets.controls import button

_MEANINGS = {setting.name: setting.metadata["meaning"] for setting in fields(Settings)}
_SCALES = {
    setting.name: scale for setting in fields(Settings) if (scale := setting.metadata["slider"])
}
_SETTLE_MS = 400


class Thresholds(QDialog):
    """`moved` fires at every step of a slider, and `settled` once it has come to rest."""

    moved = Signal(dict)
    settled = Signal(dict, bool)
    """The changes, and whether they are for the whole project."""
    reset_take = Signal()
    undo_project = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Thresholds")
        self._snapshot: Snapshot | None = None
        self._values: dict[str, float] = {}
        self._for_project = False
        self._rest = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._rest.timeout.connect(self.flush)
        self.this_take = QRadioButton("This take")
        self.this_take.setChecked(True)
        self.whole_project = QRadioButton("Every take that is not marked as reviewed")
        self.whole_project.toggled.connect(self._choose_scope)
        self.note = label()
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in _SCALES}
        self._figures = {name: label(wrap=False) for name in _SCALES}
        self.interval = QDoubleSpinBox(minimum=0.01, maximum=3600, singleStep=0.5, suffix=" s")
        self.interval.setKeyboardTracking(False)
        self.interval.valueChanged.connect(partial(self._change, "interval_s"))
        self._form = panel(self._lay_out_sliders())
        self._take_actions = panel(row(button("Use the project's thresholds", self._reset_take)))
        self._project_actions = panel(
            row(
                button("Undo the last change", self._undo),
                button("Back to the defaults", self._reset),
            )
        )
        self._project_actions.hide()
        actions = row(self._take_actions, self._project_actions, None, button("Close", self.close))
        scope = row(label("Change", bold=True), self.this_take, self.whole_project, None)
        self.setLayout(column(scope, self._form, self.note, actions))

    def _lay_out_sliders(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("00 of 64 bits *"))
        for at, (name, slider) in enumerate(self.sliders.items()):
            low, high, step = _SCALES[name]
            slider.setMaximum(round((high - low) / step))
            slider.setMinimumWidth(200)
            slider.valueChanged.connect(partial(self._slide, name))
            grid.addWidget(label(_MEANINGS[name], wrap=False), at, 0)
            grid.addWidget(slider, at, 1)
            grid.addWidget(self._figures[name], at, 2)
        interval = label(f"{_MEANINGS['interval_s']} (measures again)", wrap=False)
        grid.addWidget(interval, len(_SCALES), 0)
        grid.addWidget(self.interval, len(_SCALES), 1)
        return grid

    def show_take(self, snapshot: Snapshot) -> None:
        """Show stored settings, unless a change is still on its way to the store."""
        self._snapshot = snapshot
        if self._values or any(slider.isSliderDown() for slider in self.sliders.values()):
            return
        own = snapshot.decisions.thresholds
        frozen = snapshot.take.reviewed and not self._for_project
        self._form.setEnabled(not frozen)
        self._take_actions.setEnabled(bool(own) and not frozen)
        self._show(snapshot.project_settings if self._for_project else snapshot.settings)
        for name in own.keys() & self._figures.keys():
            self._figures[name].setText(f"{self._figures[name].text()} *")
        if frozen:
            self.note.setText("This take is marked as reviewed. Reopen it to change these.")
        else:
            self.note.setText("* This take has a value of its own." if own else "")

    def flush(self) -> None:
        """Hand over what has changed now, without waiting."""
        values, self._values = self._values, {}
        if values:
            self.settled.emit(values, self._for_project)

    def _show(self, settings: Settings) -> None:
        values = asdict(settings)
        for widget in (self.interval, *self.sliders.values()):
            widget.blockSignals(True)
        self.interval.setValue(settings.interval_s)
        for name, (low, _, step) in _SCALES.items():
            self.sliders[name].setValue(round((values[name] - low) / step))
            self._figures[name].setText(format_setting(name, values[name]))
        for widget in (self.interval, *self.sliders.values()):
            widget.blockSignals(False)

    def _choose_scope(self, for_project: bool) -> None:
        self.flush()
        self._for_project = for_project
        self._take_actions.setVisible(not for_project)
        self._project_actions.setVisible(for_project)
        if self._snapshot:
            self.show_take(self._snapshot)

    def _slide(self, name: str, position: int) -> None:
        low, _, step = _SCALES[name]
        self._change(name, round(low + position * step, 4))

    def _change(self, name: str, value: float) -> None:
        self._values[name] = value
        if name in self._figures:
            self._figures[name].setText(format_setting(name, value))
        own = self._snapshot.decisions.thresholds if self._snapshot and self._for_project else {}
        self.moved.emit(self._values | own)
        self._rest.start()

    def _reset(self) -> None:
        self._show(Settings())
        for name, value in asdict(Settings()).items():
            self._change(name, value)

    def _reset_take(self) -> None:
        self.flush()
        self.reset_take.emit()

    def _undo(self) -> None:
        self.flush()
        self.undo_project.emit()
