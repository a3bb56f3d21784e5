"""The loop of a running take. It renews the fog's lease only while all is well."""

import shutil
from collections.abc import Callable, Iterator

from acquire.protocol.gauge import SMOKE_SHOWS, Gauge
from acquire.protocol.runner import Demand
from acquire.recording.recorders import Recorder
from acquire.recording.recording import Recording
from acquire.run.journal import Journal
from acquire.run.live import Density, LiveCuration
from acquire.run.operator import Controls, Status
from acquire.run.switchboard import Switchboard
from curate.project.project import Project
from hardware.camera import CameraError
from hardware.clock import Clock
from hardware.outputs import OFF, Levels, Report
from smokekit.words import count

RESERVE_BYTES = 300_000_000
"""A take ends while this much of the disk is still free, so that it can be stored and curated."""

STALL_S = 1.0
FIRST_PICTURE_S = 12.0
_RECONNECT_AFTER_S = 3.0
_GIVE_UP_S = 30.0
_FOG_SHOULD_SHOW_S = 12.0
_METER_SILENT_S = 10.0
_LOW_DISK_S = 300


class Session:
    """Ties the recorder, the outputs, the protocol and the live meter together, tick by tick."""

    def __init__(
        self,
        project: Project,
        clock: Clock,
        board: Switchboard,
        recording: Recording,
        journal: Journal,
        start_recorder: Callable[[], Recorder],
        feel: Callable[[Levels, float], None],
        controls: Controls,
        watch: Callable[[Status], None],
    ) -> None:
        """`feel` tells a simulated camera what the outputs do."""
        self._project, self._clock, self._board = project, clock, board
        self._recording, self._journal = recording, journal
        self._start_recorder, self._feel = start_recorder, feel
        self._controls, self._watch = controls, watch
        self._recorder = start_recorder()
        self._reconnected_s = self._ticked_s = clock.now()
        self._fog_locked = False
        self._fogged_s = 0.0
        self._disk = (clock.now(), shutil.disk_usage(project.root).free)
        self._disk_warning = ""
        self._latest: Density | None = None
        self._errors_logged = 0
        self.gauge = Gauge()
        self.failed = False
        """Whether a fault ended the take, or kept the fog off."""

    def wait_for_camera(self) -> bool:
        """Wait for the first pictures. Return False if the operator stopped first."""
        while not self._recording.started and not self._controls.stop.is_set():
            self._recording.hear(self._recorder.poll(), self._clock.now())
            self._watch(Status("Starting the camera"))
            stopped = self._recording.stopped
            if not self._recording.started and (
                stopped or self._clock.now() - self._reconnected_s > FIRST_PICTURE_S
            ):
                raise CameraError((stopped and stopped.cause) or "The camera sends no picture.")
        return self._recording.started

    def run(self, demands: Iterator[Demand], live: LiveCuration) -> None:
        """Run a protocol to its end, or until the operator or a fault stops it."""
        self._recording.hear(self._recorder.poll(), self._clock.now())
        step, began_s = "", self._clock.now()
        self.gauge.now_s = self._ticked_s = began_s
        for demand in demands:
            self._board.hold(self._allowed(demand.levels))
            if demand.step != step:
                step = demand.step
                self._journal.add([Report(self._clock.now(), "step", text=step)])
            self._hear_outputs()
            self._watch(self._status(demand, live))
            self._recording.hear(self._recorder.poll(), self._clock.now())
            now_s = self.gauge.now_s = self._clock.now()
            self._measure(now_s, live)
            if self._controls.stop.is_set():
                self._note("It was stopped by the operator.")
                break
            if fault := self._board.broken or self._check_camera(now_s) or self._check_disk(now_s):
                self._note(fault, failed=True)
                break
            if self._recording.stopped and self._recording.stopped.for_good:
                break
        self._board.hold(OFF)

    def stop_recording(self) -> None:
        """Finish the clips, and note what the take's summary must say."""
        self._recording.hear(self._recorder.stop(), self._clock.now())
        self._log_stream_errors()
        if dropped := self._recording.dropped:
            self._note(
                f"{count(dropped, 'frame')} dropped, of {self._recording.frames + dropped:,}."
            )
        for text in [*self.gauge.notes, *self._fog_warning()]:
            self._note(text)

    def _allowed(self, wanted: Levels) -> Levels:
        levels, now_s = self._controls.allowed(wanted), self._clock.now()
        if self._controls.silent:
            self._lock_fog("The window stopped answering.")
        if self._recording.silence_s(now_s) > STALL_S:
            self._lock_fog("The camera stalled.")
        # A protocol that waits for a density must not go on dosing when there is none to be had.
        if self._latest and now_s - self._latest.time_s > _METER_SILENT_S:
            self._lock_fog("The live meter stopped.")
        return levels._replace(fog=0.0) if self._fog_locked else levels

    def _lock_fog(self, cause: str) -> None:
        if not self._fog_locked:
            self._fog_locked = True
            self._note(f"{cause} The fog went off and stayed off.", failed=True)

    def _hear_outputs(self) -> None:
        reports = self._board.reports()
        if any(report.subject == "lapsed" for report in reports):
            self._fog_locked = self.failed = True
        if reports:
            self._feel(self._board.levels, reports[-1].time_s)
        self._journal.add(reports)

    def _measure(self, now_s: float, live: LiveCuration) -> None:
        self._fogged_s += (now_s - self._ticked_s) * bool(self._board.levels.fog)
        self._ticked_s = now_s
        self._log_stream_errors()
        if density := live.poll(now_s, fogged=self._fogged_s > 0):
            self._latest = density
            self.gauge.history.append((density.time_s, density.density))
            self.gauge.densest = max(self.gauge.densest, density.density)
        self.gauge.bands = live.tally.bands
        while not self._controls.marks.empty():
            self._controls.marks.get()
            self._journal.add([Report(self._recording.seen_s, "mark")])

    def _log_stream_errors(self) -> None:
        fresh = self._recording.errors_s[self._errors_logged :]
        self._errors_logged += len(fresh)
        self._journal.add([Report(self._recording.origin_s + at_s, "damage") for at_s in fresh])

    def _check_camera(self, now_s: float) -> str | None:
        stopped, silence_s = self._recording.stopped, self._recording.silence_s(now_s)
        if stopped and stopped.for_good:
            return stopped.cause
        if silence_s > _GIVE_UP_S:
            return f"The camera did not come back within {_GIVE_UP_S:g} s."
        tried_s = now_s - self._reconnected_s
        if (stopped and tried_s > 1) or (
            silence_s > _RECONNECT_AFTER_S and tried_s > min(silence_s, FIRST_PICTURE_S)
        ):
            self._board.hold(OFF)
            self._lock_fog((stopped and stopped.cause) or "The camera stalled.")
            self._recording.hear(self._recorder.stop(), now_s - silence_s)
            self._recording.stopped = None
            self._recorder, self._reconnected_s = self._start_recorder(), self._clock.now()
        return None

    def _check_disk(self, now_s: float) -> str | None:
        checked_s, was_free = self._disk
        if now_s - checked_s < 1:
            return None
        free = shutil.disk_usage(self._project.root).free
        self._disk = now_s, free
        left_s = (free - RESERVE_BYTES) / max((was_free - free) / (now_s - checked_s), 1)
        self._disk_warning = (
            f"The disk has room for about {left_s:.0f} s more." if left_s < _LOW_DISK_S else ""
        )
        return "It ended early because the disk is nearly full." if free < RESERVE_BYTES else None

    def _fog_warning(self) -> list[str]:
        if self._fogged_s < _FOG_SHOULD_SHOW_S or self.gauge.densest >= SMOKE_SHOWS:
            return []
        return [
            "Fog was commanded but never showed: check the machine's heat, fluid and DMX address."
        ]

    def _note(self, text: str, failed: bool = False) -> None:
        self.failed |= failed
        if text not in self._journal.notes:
            self._journal.add([Report(self._clock.now(), "note", text=text)])

    def _status(self, demand: Demand, live: LiveCuration) -> Status:
        warnings = [
            *self._board.warnings,
            *self._journal.notes,
            *self._fog_warning(),
            live.tally.warning,
            self._disk_warning,
        ]
        status = Status(
            step=demand.step,
            time_s=self._clock.now() - self._recording.origin_s,
            left_s=demand.left_s,
            density=self.gauge.density,
            bands=live.tally.bands,
            pairs=live.tally.pairs,
            frames=self._recording.frames,
            dropped=self._recording.dropped,
            warnings=[warning for warning in warnings if warning],
            eyes=self._recording.eyes(),
            transmission=self._latest.transmission if self._latest else None,
        )
        return self._board.describe(status)
