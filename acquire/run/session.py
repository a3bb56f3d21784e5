"""The loop of a running take. It renews the fog's lease only while all is well."""

import shutil
from collections.abc import Callable, Iterator

from acquire.protocol.clearing import clearing
from acquire.protocol.runner import Demand, run_steps
from acquire.protocol.steps import Protocol, Step
from acquire.protocol.take_progress import TakeProgress
from acquire.recording.recorders import Recorder
from acquire.recording.recording import RESERVE_BYTES, Recording
from acquire.rig.preview import FIRST_PICTURE_S, no_picture
from acquire.run.journal import Journal
from acquire.run.live_curation import LiveCuration
from acquire.run.operator import Controls, Status
from acquire.safety.fog_permission import FogPermission
from acquire.safety.outputs import RigOutputs
from curate.project.project import Project
from hardware.cameras.base import CameraError
from hardware.clock import Clock
from hardware.outputs import OFF, Levels, Report
from hardware.rig import Rig
from smokekit.errors import as_sentence
from smokekit.words import count

_RECONNECT_AFTER_S = 3.0
_GIVE_UP_S = 30.0
_LOW_DISK_S = 300
_DRIFT_STEP = Step(do="wait", name="Checking for drift", seconds=3)


class Session:
    """Ties the recorder, the outputs, the protocol and the live meter together, tick by tick."""

    def __init__(
        self,
        project: Project,
        rig: Rig,
        clock: Clock,
        rig_outputs: RigOutputs,
        recording: Recording,
        journal: Journal,
        start_recorder: Callable[[], Recorder],
        apply_levels: Callable[[Levels, float], None],
        controls: Controls,
        watch: Callable[[Status], None],
    ) -> None:
        """`apply_levels` tells a simulated camera what the outputs do."""
        self._project, self._clock, self._rig_outputs = project, clock, rig_outputs
        self._recording, self._journal = recording, journal
        self._start_recorder, self._apply_levels = start_recorder, apply_levels
        self._controls, self._watch = controls, watch
        self._recorder = start_recorder()
        self._reconnected_s = self._ticked_s = clock.now()
        self._rig, self._step = rig, ""
        self._fog_locked = self._meter_broke = self._camera_gone = False
        self._disk = (clock.now(), shutil.disk_usage(project.root).free)
        self._disk_warning = ""
        self._errors_logged = 0
        self.progress = TakeProgress(may_fog=False)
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
                cause = stopped and stopped.cause
                raise CameraError(cause) if cause else no_picture(self._rig.camera)
        return self._recording.started

    def run(self, protocol: Protocol, live: LiveCuration, permission: FogPermission) -> None:
        """Run a protocol to its end, or until the operator or a fault stops it."""
        self._recording.hear(self._recorder.poll(), self._clock.now())
        self.progress.now_s = self._ticked_s = self._clock.now()
        for demand in self._demands(protocol, permission):
            if not self._tick(demand, live, permission):
                break
        self._rig_outputs.hold(OFF)
        if warning := permission.warning():
            self._note(warning)

    def _demands(self, protocol: Protocol, permission: FogPermission) -> Iterator[Demand]:
        """Yield the protocol's demands. If it cannot go on, clear the room in its place."""
        progress, fogs = self.progress, protocol.longest_s("fog", "sweep") > 0
        for demand in run_steps(protocol.step, progress, self._rig):
            if self._controls.finish.is_set():
                self._note("It was finished early by the operator.")
                break
            if self._camera_gone or (self._fog_locked and (fogs or permission.fogged_s)):
                break
            yield demand
        else:
            return
        if permission.fogged_s:
            yield from clearing(progress, self._rig, permission.fogged_s)
            if progress.sees_clear:
                yield from run_steps([_DRIFT_STEP], progress, self._rig)
            else:
                self._note("The app could not confirm that the smoke has gone.")

    def _tick(self, demand: Demand, live: LiveCuration, permission: FogPermission) -> bool:
        """Act on one demand, and return whether the take may go on."""
        self._rig_outputs.hold(self._allowed(demand, permission))
        if demand.step != self._step:
            self._step = demand.step
            self._journal.add([Report(self._clock.now(), "step", text=demand.step)])
        self._hear_outputs()
        self._watch(self._status(demand, live, permission))
        self._recording.hear(self._recorder.poll(), self._clock.now())
        now_s = self.progress.now_s = self._clock.now()
        self._measure(now_s, live, permission)
        self._hear_operator()
        if self._controls.stop.is_set():
            self._note("It was stopped by the operator.")
            return False
        if fault := self._rig_outputs.broken or self._check_disk(now_s):
            self._note(fault, failed=True)
            return False
        stopped, has_fired = self._recording.stopped, self._rig.fires and permission.fogged_s > 0
        if stopped and not stopped.cause and (self._rig.camera.replays or not has_fired):
            return False  # A file or a program has come to its end.
        if not self._camera_gone and (cause := self._check_camera(now_s)):
            self._camera_gone = self._fog_locked = True
            self._note(cause, failed=True)
        return True

    def stop_recording(self) -> None:
        """Finish the clips, and note what the take's summary must say."""
        self._recording.hear(self._recorder.stop(), self._clock.now())
        self._log_stream_errors()
        if dropped := self._recording.dropped:
            self._note(
                f"{count(dropped, 'frame')} dropped, of {self._recording.frames + dropped:,}."
            )
        for text in self.progress.notes:
            self._note(text)

    def _allowed(self, demand: Demand, permission: FogPermission) -> Levels:
        levels, now_s = self._controls.allowed(demand.levels), self._clock.now()
        if self._controls.silent:
            self._lock_fog("The window stopped answering.")
        permission.require_usable_scene(now_s, demand.waits_to_fog or levels.fog > 0)
        if fault := permission.fault(now_s):
            self._lock_fog(fault)
        barred = (
            self._fog_locked or self._controls.finish.is_set() or not permission.is_ready(now_s)
        )
        return levels._replace(fog=0.0) if barred else levels

    def _lock_fog(self, cause: str) -> None:
        if not self._fog_locked:
            self._fog_locked = True
            self._note(f"{cause} The fog was locked off.", failed=True)

    def _hear_outputs(self) -> None:
        reports = self._rig_outputs.reports()
        if any(report.subject == "lapsed" for report in reports):
            self._fog_locked = self.failed = True
        if reports:
            self._apply_levels(self._rig_outputs.levels, reports[-1].time_s)
        self._journal.add(reports)

    def _measure(self, now_s: float, live: LiveCuration, permission: FogPermission) -> None:
        fog_s, self._ticked_s = (now_s - self._ticked_s) * bool(self._rig_outputs.levels.fog), now_s
        self.progress.fogged_at_s = now_s if fog_s else self.progress.fogged_at_s
        self._log_stream_errors()
        try:
            permission.pyramid(now_s, fog_s)
            blind = bool(permission.lost) or self._meter_broke
            if density := live.poll(now_s, permission.fogged_s > 0, blind):
                permission.measured(density, now_s)
                self.progress.add(density.time_s, density.density, density.plume)
        except Exception as error:  # The room must be cleared, and the take kept, all the same.
            if not self._meter_broke:
                self._meter_broke = True
                self._lock_fog(f"The live meter failed. {as_sentence(error)}")
        self.progress.bands, self.progress.may_fog = live.tally.bands, permission.is_ready(now_s)
        self.progress.trusted = permission.trusts_density(now_s)

    def _hear_operator(self) -> None:
        if self._controls.next_step.is_set():
            self._controls.next_step.clear()
            self.progress.skip = True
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
            return stopped.cause or "The camera's program ended in mid-take."
        if silence_s > _GIVE_UP_S:
            return f"The camera did not come back within {_GIVE_UP_S:g} s."
        tried_s = now_s - self._reconnected_s
        if (stopped and tried_s > 1) or (
            silence_s > _RECONNECT_AFTER_S and tried_s > min(silence_s, FIRST_PICTURE_S)
        ):
            self._rig_outputs.hold(self._rig_outputs.levels._replace(fog=0.0))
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

    def _note(self, text: str, failed: bool = False) -> None:
        self.failed |= failed
        if text not in self._journal.notes:
            self._journal.add([Report(self._clock.now(), "note", text=text)])

    def _status(self, demand: Demand, live: LiveCuration, permission: FogPermission) -> Status:
        warnings = [
            *self._rig_outputs.warnings,
            *self._journal.notes,
            permission.warning(),
            live.tally.warning,
            self._disk_warning,
        ]
        status = Status(
            step=demand.step,
            time_s=self._clock.now() - self._recording.origin_s,
            left_s=demand.left_s,
            density=self.progress.density if self.progress.trusted else None,
            bands=live.tally.bands,
            pairs=live.tally.pairs,
            frames=self._recording.frames,
            dropped=self._recording.dropped,
            warnings=[warning for warning in warnings if warning],
            eyes=self._recording.live_eyes(self._clock.now()),
            transmission=permission.latest.transmission if permission.latest else None,
            checks=permission.checks if permission.passed else [],
        )
        return self._rig_outputs.describe(status)
