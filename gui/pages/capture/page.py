"""The Capture page: set a take up, and watch it from a metre away."""

from PySide6.QtWidgets import QCheckBox, QWidget

from acquire.protocol.steps import Protocol
from acquire.run.operator import Status
from curate.project.records import Event
from gui.desk import Desk
from gui.pages.capture.take_setup import TakeSetup
from gui.widgets.bands import Bands
from gui.widgets.basics import button, column, give_key, label, panel, row
from gui.widgets.curve import Curve
from gui.widgets.live_view import LiveView
from gui.workers import jobs
from hardware.outputs import OFF, Levels
from smokekit.errors import SmokepairError
from smokekit.words import count

SIMULATED_SPEED = 3.0

_BASELINE_S = 2.0
_CURVE_STEP_S = 0.25


class CapturePage(QWidget):
    """The set-up gives way to the picture while a take runs."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.status = Status("")
        self._points: list[tuple[float, float]] = []
        self._switches: list[Event] = []
        self._last_take = 0
        self.setup = TakeSetup(desk, self._show_picture)
        self.view = LiveView("Name the scene, and press “Check the scene” to see the picture.")
        self._step = label("No take is running", 1.9, bold=True, wrap=False)
        self._density = label("", 1.9, bold=True, wrap=False)
        self._counts = label(scale=1.2, wrap=False)
        self._warnings = label(scale=1.3, bold=True)
        self._warnings.hide()
        self.overlay = QCheckBox("Show the smoke  (O)")
        give_key(self.overlay, "O")
        self.curve, self.bands = Curve(), Bands()
        self.holds = {name: button(f"Hold for {name}", big=True) for name in Levels._fields}
        for hold in self.holds.values():
            hold.pressed.connect(self._hold)
            hold.released.connect(self._hold)
        self.mark = button("Mark this frame", lambda: desk.tell_rig("mark"), "M", big=True)
        self.review = button(
            "Review this take", lambda: desk.review_wanted.emit(self._last_take), big=True
        )
        plots = panel(row((self.curve, 3), (self.bands, 2)))
        plots.setMaximumHeight(200)
        live = column(
            row(self._step, None, self._density),
            row(self._counts, None, self.overlay),
            self._warnings,
            (self.view, 3),
            (plots, 1),
            row(*self.holds.values(), self.mark, self.review),
        )
        self.setLayout(row(self.setup, (live, 1)))
        self.setup.started.connect(self._start)
        desk.opened.connect(self._forget_take)
        self._set_running(False)

    def _forget_take(self) -> None:
        self._last_take = 0
        self._set_running(False)

    def _set_running(self, running: bool) -> None:
        self.setup.setVisible(not running)
        self.review.setVisible(not running and bool(self._last_take))
        self._enable_hands(False)

    def _enable_hands(self, enabled: bool) -> None:
        self.mark.setEnabled(enabled)
        for name, hold in self.holds.items():
            hold.setEnabled(enabled and bool(self._desk.rig and name in self._desk.rig.outputs))

    def _hold(self) -> None:
        self._desk.by_hand = Levels(*(float(hold.isDown()) for hold in self.holds.values()))
        self._desk.tell_rig("answer", self._desk.by_hand)

    def _start(self, scene: str, attributes: dict[str, str], protocol: Protocol) -> None:
        def ended(error: SmokepairError | None = None) -> None:
            self._step.setText("The take has ended")
            self._counts.clear()
            self._warnings.hide()
            self._set_running(False)
            self._desk.takes_changed.emit()
            if error:
                self._desk.fail(error)

        def done(result: tuple[int, str, list[int], bool]) -> None:
            self._last_take, summary, bands, failed = result
            self.bands.show_counts(bands)
            self._desk.said.emit(summary, "error" if failed else "news")
            ended()

        self._points, self._switches, self.status = [], [], Status("")
        self._step.setText("Starting")
        self._desk.said.emit("", "news")
        self._set_running(True)
        arguments = self._desk.root, scene, attributes, self._desk.rig, protocol, SIMULATED_SPEED
        self._desk.arm(
            self._desk.camera, jobs.capture, *arguments, done=done, failed=ended, watch=self._show
        )

    def _show_picture(self, status: Status) -> None:
        if status.eyes:
            self.view.show_eyes(
                status.eyes, status.transmission if self.overlay.isChecked() else None
            )

    def _show(self, status: Status) -> None:
        before, self.status = self.status.levels if self.status.frames else OFF, status
        self._step.setText(
            f"{status.step}: up to {status.left_s:.0f} s more" if status.frames else status.step
        )
        if not status.frames:
            return
        # These take the place of Start, so a slow double click must not fog the baseline.
        self._enable_hands(status.time_s >= _BASELINE_S)
        self._show_picture(status)
        self._density.setText("" if status.density is None else f"Density {status.density:.2f}")
        self._counts.setText(
            f"{status.time_s:.0f} s   ·   {count(status.pairs, 'pair')}   ·   "
            f"{count(status.dropped, 'dropped frame')}"
        )
        self._warnings.setText("\n".join(f"⚠ {warning}" for warning in status.warnings[-3:]))
        self._warnings.setVisible(bool(status.warnings))
        self.bands.show_counts(status.bands)
        self._switches += [
            Event(status.time_s, name, now)
            for name, was, now in zip(Levels._fields, before, status.levels, strict=True)
            if was != now
        ]
        if status.density is not None and (
            not self._points or status.time_s - self._points[-1][0] >= _CURVE_STEP_S
        ):
            self._points.append((status.time_s, status.density))
            times, densities = zip(*self._points, strict=True)
            self.curve.show_curve(times, densities, self._switches, status.time_s)
