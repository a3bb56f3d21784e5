"""A rig's outputs as a take sees them: wired or manual, with a journal of what they did."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from wakepy import keep

from acquire.run.operator import Controls, NotOffError, Status
from hardware.clock import Clock
from hardware.guard.armed import ArmedRecord
from hardware.guard.client import GuardedOutputs
from hardware.outputs import OFF, Levels, Outputs, Report
from hardware.rig import MANUAL, Rig
from hardware.simulated.devices import SimulatedOutputs

_ALARM_PATIENCE_S = 5.0


class RigOutputs:
    """Arms the outputs, passes leases on, and cues the operator of those that are manual."""

    def __init__(
        self, rig: Rig, clock: Clock, controls: Controls, project: Path | None = None
    ) -> None:
        self._clock, self._controls = clock, controls
        self._manual = {name for name, output in rig.outputs.items() if output.driver == MANUAL}
        self._project = project
        self._cued: dict[str, ArmedRecord] = {}
        """The manual outputs that may be on."""
        self._has_suction = rig.suction is not None
        self._unconfirmed: set[str] = set()
        self.levels = OFF
        self._alarms: dict[str, str] = {}
        self.broken = ""
        """Why the outputs can no longer be used, if they cannot."""
        self.warnings: list[str] = []
        self._awake = ExitStack()
        wired = any(output.wired for output in rig.outputs.values())
        self._outputs: Outputs = (
            GuardedOutputs(rig, project) if wired else SimulatedOutputs(rig.limits, clock)
        )
        if rig.fires and not self._awake.enter_context(keep.presenting(on_fail="pass")).active:
            self.warnings.append("This computer cannot be kept awake: switch its sleep off.")

    @property
    def alarm(self) -> str:
        """What is said of each link on which off could not be delivered."""
        return " ".join(filter(None, self._alarms.values()))

    def hold(self, levels: Levels) -> None:
        """Take a lease."""
        self._outputs.hold(Levels(levels.fog, levels.suction * self._has_suction))

    def reports(self) -> list[Report]:
        """Return what belongs in the journal. A manual output is off only once confirmed."""
        reports = [self._take_in(report) for report in self._outputs.reports()]
        if self._controls.confirmed.is_set():
            self._controls.confirmed.clear()
            reports += [
                Report(self._clock.now(), name, 0.0, "confirmed by the operator")
                for name in sorted(self._unconfirmed)
            ]
            while self._unconfirmed:
                self._cued.pop(self._unconfirmed.pop()).release(off=True)
        return reports

    def _take_in(self, report: Report) -> Report:
        if report.level is None:
            if report.subject in ("fault", "lost"):
                self.broken = self.broken or report.text
            if report.subject in ("fault", "recovered"):
                self._alarms[report.link] = report.text if report.subject == "fault" else ""
            return report
        self.levels = self.levels._replace(**{report.subject: report.level})
        if report.subject not in self._manual:
            return report
        if report.level:
            self._unconfirmed.discard(name := report.subject)
            if name not in self._cued:
                self._cued[name] = ArmedRecord({name: {"driver": MANUAL}}, self._project)
            return replace(report, text="the operator was cued")
        self._unconfirmed.add(report.subject)
        self._controls.confirmed.clear()
        return Report(
            report.time_s, "cue", text=f"The operator was asked to switch the {report.subject} off."
        )

    def describe(self, status: Status) -> Status:
        """Add the outputs' state to a status."""
        cues = [f"Switch the {name} OFF, then confirm." for name in sorted(self._unconfirmed)]
        cues += [
            f"Switch the {name} ON." for name in sorted(self._manual) if getattr(self.levels, name)
        ]
        # An output whose off is unconfirmed is shown as on.
        levels = self.levels._replace(
            **dict.fromkeys(self._unconfirmed | ({"fog"} if self.alarm else set()), 1.0)
        )
        return replace(
            status,
            levels=levels,
            alarm=self.alarm,
            cue=" ".join(cues),
            confirm=bool(self._unconfirmed),
        )

    def switch_off(self) -> None:
        """Switch off for good."""
        try:
            self._outputs.close()
        finally:
            self._awake.close()

    def wait_until_off(
        self, watch: Callable[[Status], None], log: Callable[[list[Report]], None]
    ) -> None:
        """Wait until everything is known to be off, asking the operator as long as it takes."""
        ends_s = time.perf_counter() + _ALARM_PATIENCE_S
        log(self.reports())
        while self._unconfirmed or (self.alarm and time.perf_counter() < ends_s):
            watch(self.describe(Status("Switching off")))
            absent = self._controls.absent.wait(0.1)
            log(self.reports())
            if absent and self._unconfirmed:
                return

    def shut_down(self, watch: Callable[[Status], None]) -> None:
        """Switch off, wait until that is known, and raise if it is not."""
        self.switch_off()
        self.wait_until_off(watch, lambda reports: None)
        self.require_off()

    def require_off(self) -> None:
        """Raise if an output is not known to be off. That matters more than any other error."""
        for record in self._cued.values():
            record.release(off=False)
        if self.alarm and self._outputs.keeps_trying:
            raise NotOffError(
                f"{self.alarm} If the connection returns within an hour, OFF is sent."
            )
        if self.alarm:
            raise NotOffError(f"{self.alarm} The safety guard has died, so nothing will send OFF.")
        if names := " and the ".join(sorted(self._unconfirmed)):
            raise NotOffError(f"Nobody confirmed that the {names} is off. SWITCH IT OFF NOW.")
