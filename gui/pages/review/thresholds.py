"""Sliders for the project's thresholds."""

from dataclasses import fields

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QGridLayout, QSlider, QWidget

from curate.select.settings import Settings
from gui.widgets.basics import button, column, label, row

# Each slider's lowest value, its step and its number of steps.
_SCALES = {
    "clear_below": (0, 0.01, 30),
    "plume_above": (0.01, 0.01, 99),
    "saturated_above": (0.4, 0.01, 60),
    "moved_px": (0.1, 0.1, 49),
    "realign_px": (0, 1, 40),
    "warp_px": (0.1, 0.1, 49),
    "changed_share": (0, 0.001, 50),
    "restless_share": (0, 0.002, 50),
    "light_share": (0, 0.01, 50),
    "light_change": (0.05, 0.01, 45),
    "hash_bits": (0, 1, 32),
    "map_difference": (0, 0.002, 50),
}
_SETTLE_MS = 400


class Thresholds(QDialog):
    """`moved` fires at every step of a slider, and `settled` once it has come to rest."""

    moved = Signal(dict)
    settled = Signal(dict)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Thresholds for the whole project")
        self._values: dict[str, float] = {}
        self._rest = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._rest.timeout.connect(self.flush)
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in _SCALES}
        self._figures = {name: label(wrap=False) for name in _SCALES}
        self.interval = QDoubleSpinBox(minimum=0.01, maximum=3600, singleStep=0.5, suffix=" s")
        self.interval.setKeyboardTracking(False)
        self.interval.valueChanged.connect(lambda value: self._change("interval_s", value))
        meanings = {one.name: one.metadata["meaning"] for one in fields(Settings)}
        grid = QGridLayout()
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("0.0000"))
        for at, (name, slider) in enumerate(self.sliders.items()):
            slider.setMaximum(_SCALES[name][2])
            slider.setMinimumWidth(200)
            for side, widget in enumerate(
                (label(meanings[name], wrap=False), slider, self._figures[name])
            ):
                grid.addWidget(widget, at, side)
            slider.valueChanged.connect(
                lambda step, name=name: self._change(
                    name, round(_SCALES[name][0] + step * _SCALES[name][1], 4)
                )
            )
        grid.addWidget(
            label(f"{meanings['interval_s']} (measures again)", wrap=False), len(_SCALES), 0
        )
        grid.addWidget(self.interval, len(_SCALES), 1)
        self.setLayout(
            column(
                grid,
                row(button("Back to the defaults", self._reset), None, button("Close", self.close)),
            )
        )

    def show_settings(self, settings: Settings) -> None:
        """Show stored settings, unless a change is still on its way to the store."""
        if self._values or any(slider.isSliderDown() for slider in self.sliders.values()):
            return
        for name, widget in (*self.sliders.items(), ("interval_s", self.interval)):
            widget.blockSignals(True)
            if isinstance(widget, QSlider):
                widget.setValue(
                    round((getattr(settings, name) - _SCALES[name][0]) / _SCALES[name][1])
                )
                self._figures[name].setText(f"{getattr(settings, name):g}")
            else:
                self.interval.setValue(settings.interval_s)
            widget.blockSignals(False)

    def flush(self) -> None:
        """Hand over what has changed now, without waiting."""
        values, self._values = self._values, {}
        if values:
            self.settled.emit(values)

    def _change(self, name: str, value: float) -> None:
        self._values[name] = value
        if name in self._figures:
            self._figures[name].setText(f"{value:g}")
        self.moved.emit(self._values)
        self._rest.start()

    def _reset(self) -> None:
        self._values = {}
        self.show_settings(Settings())
        for name, value in vars(Settings()).items():
            self._change(name, value)
