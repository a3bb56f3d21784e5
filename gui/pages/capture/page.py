"""The Capture page: set a take up, and watch it from a metre away."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from acquire.protocol.steps import Protocol
from acquire.run.operator import Status
from curate.project.records import Event
from gui.context import AppContext
from gui.pages.capture.take_setup import TakeSetup
from gui.widgets.bands import Bands
from gui.widgets.basics import column, label, panel, row
from gui.widgets.controls import button, tick
from gui.widgets.curve import Curve
from gui.widgets.live_view import LiveView
from gui.workers import rig_jobs
from gui.workers.messages import Command, Heartbeat
from hardware.outputs import OFF, Levels
from smokekit.errors import SmokepairError
from smokekit.words import count

SIMULATED_SPEED = 3.0

_BASELINE_S = 2.0
_CURVE_STEP_S = 0.25
_NO_PICTURE = "No live picture."


class CapturePage(QWidget):
    """The set-up gives way to the picture while a take runs."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.status = Status("")
        self._points: list[tuple[float, float]] = []
        self._switches: list[Event] = []
        self._last_take = 0
        self._camera_failed = self.closing = False
        self._looker = QTimer(self, interval=300)
        self._looker.timeout.connect(self._watch_room)
        self.setup = TakeSetup(context, self._show_picture)
        self.view = LiveView(_NO_PICTURE)
        self._step = label("No take is running", 1.9, bold=True, wrap=False)
        self.density = label("", 1.9, bold=True, wrap=False)
        self._counts = label(scale=1.2, wrap=False)
        self._warnings = label(scale=1.3, bold=True)
        self._warnings.hide()
        self.overlay = tick("Show the smoke", "O")
        self.curve, self.bands = Curve(), Bands()
        self.holds = {name: button(f"Hold for {name}", big=True) for name in Levels._fields}
        for hold in self.holds.values():
            hold.pressed.connect(self._hold)
            hold.released.connect(self._hold)
        self.mark = button("Mark this frame", lambda: context.tell_rig(Command.MARK), "M", big=True)
        self.next_step = button("Next step", lambda: context.tell_rig(Command.NEXT_STEP), big=True)
        self.finish = button("Finish take", lambda: context.tell_rig(Command.FINISH), big=True)
        self.finish.setToolTip("Ends the fog, clears the room and keeps the take.")
        self.clear = button("Clear the room", self._clear, big=True)
        self.clear.setToolTip("Runs the suction until the view matches its reference.")
        self.review = button(
            "Review this take", lambda: context.review_wanted.emit(self._last_take, -1), big=True
        )
        self._hands = [*self.holds.values(), self.mark, self.next_step, self.finish]
        plots = panel(row((self.curve, 3), (self.bands, 2)))
        plots.setMaximumHeight(200)
        live = column(
            row(self._step, None, self.density),
            row(self._counts, None, self.overlay),
            self._warnings,
            (self.view, 3),
            (plots, 1),
            row(*self._hands, self.clear, self.review),
        )
        self.setLayout(row(self.setup, (live, 1)))
        self.setup.started.connect(self._start)
        self.setup.scene.activated.connect(self._look_again)
        self.view.went_stale.connect(self.density.clear)
        context.opened.connect(self._forget_take)
        context.rig_changed.connect(self._look_again)
        self._set_running(False)

    def showEvent(self, event: QShowEvent) -> None:
        """Show the room whenever the camera has nothing else to do."""
        self._look_again()
        self._looker.start()

    def hideEvent(self, event: QHideEvent) -> None:
        """Give the camera back."""
        self._looker.stop()
        self._context.camera.stop_idling()

    def _look_again(self) -> None:
        rig, self._camera_failed = self._context.rig, False
        self.view.hint = _NO_PICTURE
        self.view.badge = "SIMULATED" if rig and rig.camera.simulated else ""
        self.clear.setEnabled(bool(rig and rig.suction))
        if self.isVisible():
            self._context.camera.stop_idling()

    def _watch_room(self) -> None:
        def failed(error: SmokepairError | None) -> None:
            self._camera_failed, self.view.hint = True, f"{_NO_PICTURE} {error}"
            self.view.update()

        context = self._context
        occupied = (
            context.camera.busy or context.camera.idling or self._camera_failed or self.closing
        )
        if context.rig and context.project and not occupied:
            arguments = context.root, self.setup.scene.currentText().strip(), context.rig.camera
            context.camera.submit(
                rig_jobs.watch_room, *arguments, failed=failed, event=self._show_picture, idle=True
            )

    def _forget_take(self) -> None:
        self._last_take = 0
        self._step.setText("No take is running")
        self.curve.show_curve([], [], [], 0)
        self.bands.show_counts([])
        self._set_running(False)

    def _set_running(self, running: bool) -> None:
        between = [self.setup, self.clear, *([self.review] if self._last_take else [])]
        # With both sets in sight for even a moment, the window would grow.
        for control in (self.setup, self.clear, self.review, *self._hands):
            control.hide()
        for control in self._hands if running else between:
            control.show()
        self._enable_hands(False)

    def _enable_hands(self, enabled: bool) -> None:
        for hand in (self.mark, self.next_step, self.finish):
            hand.setEnabled(enabled)
        for name, hold in self.holds.items():
            hold.setEnabled(
                enabled and bool(self._context.rig and name in self._context.rig.outputs)
            )

    def _clear(self) -> None:
        def ended(outcome: str | SmokepairError | None) -> None:
            self._step.setText("No take is running")
            self._look_again()
            self.setup.forget_check()
            self._context.tell(str(outcome), "info" if isinstance(outcome, str) else "error")

        context = self._context
        if context.rig and not context.armed:
            self.clear.setEnabled(False)
            arguments = context.root, self.setup.scene.currentText().strip(), context.rig
            context.arm(
                context.camera,
                rig_jobs.clear_room,
                *arguments,
                done=ended,
                failed=ended,
                watch=self._show,
            )

    def _hold(self) -> None:
        self._context.by_hand = Levels(*(float(hold.isDown()) for hold in self.holds.values()))
        self._context.tell_rig(Heartbeat(self._context.by_hand))

    def _start(
        self, scene: str, attributes: dict[str, str], protocol: Protocol, despite_smoke: bool
    ) -> None:
        def ended(error: SmokepairError | None = None) -> None:
            self._step.setText("The take has ended")
            self._counts.clear()
            self._warnings.hide()
            self._set_running(False)
            self._look_again()
            self._context.takes_changed.emit()
            if error:
                self._context.fail(error)

        def done(result: tuple[int, str, list[int], bool]) -> None:
            self._last_take, summary, bands, failed = result
            self.bands.show_counts(bands)
            self._context.tell(summary, "error" if failed else "info")
            ended()

        assert self._context.rig  # The check before a take needs one.
        self._points, self._switches, self.status = [], [], Status("")
        self._step.setText("Starting")
        self._context.tell("")
        self._set_running(True)
        arguments = (
            self._context.root,
            scene,
            attributes,
            self._context.rig,
            protocol,
            despite_smoke,
            SIMULATED_SPEED,
            self.setup.operator.text(),
        )
        self._context.arm(
            self._context.camera,
            rig_jobs.capture,
            *arguments,
            done=done,
            failed=ended,
            watch=self._show,
        )

    def _show_picture(self, status: Status) -> None:
        if status.eyes:
            self.view.show_eyes(
                status.eyes, status.transmission if self.overlay.isChecked() else None
            )
            about = "about " if status.transmission is None else ""
            density = status.density
            self.density.setText("" if density is None else f"Density {about}{density:.2f}")

    def _show(self, status: Status) -> None:
        before, self.status = self.status.levels if self.status.frames else OFF, status
        self._step.setText(
            f"{status.step}: up to {status.left_s:.0f} s more" if status.frames else status.step
        )
        self._show_picture(status)
        if not status.frames:
            return
        # These take the place of Start, so a slow double click must not fog the baseline.
        self._enable_hands(status.time_s >= _BASELINE_S)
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
