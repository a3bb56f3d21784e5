"""Capturing a take, from arming the rig to the curated result."""

import math
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from filelock import FileLock

from acquire.protocol.steps import Protocol
from acquire.recording.finishing import finish_take
from acquire.recording.recorders import InlineRecorder, ProcessRecorder, Recorder
from acquire.recording.recording import RESERVE_BYTES, Recording
from acquire.run.journal import Journal
from acquire.run.live_curation import LiveCuration
from acquire.run.operator import Controls, SceneRefusedError, Status
from acquire.run.session import Session
from acquire.safety.fog_permission import FogPermission
from acquire.safety.outputs import RigOutputs
from acquire.safety.scene_check import check_scene
from curate.curator import curate_take
from curate.ingest.importer import new_take_folder
from curate.project.project import TAKE_LOCK, Project, clean_name
from curate.project.records import Take
from hardware.cameras.controls import lock_cameras, unlocked
from hardware.clock import Clock, SimulatedClock, WallClock
from hardware.rig import Rig
from hardware.simulated.devices import SimulatedCamera
from smokekit.errors import SmokepairError
from smokekit.meter.meter import engine

_WORTH_KEEPING_S = 15.0  # Of a take whose scene is refused.


@dataclass(frozen=True)
class Captured:
    """A curated take, and whether a fault cut it short."""

    take: Take
    failed: bool


def capture(
    project: Project,
    scene: str,
    rig: Rig,
    protocol: Protocol,
    *,
    may_fire: bool = False,
    despite_smoke: bool = False,
    controls: Controls | None = None,
    watch: Callable[[Status], None] = lambda status: None,
    speed: float = math.inf,
    operator: str = "",
) -> Captured:
    """Record one take and curate it. The outputs are off when this returns or raises.

    Real outputs need `may_fire`. A blank picture is refused before any fog, and so is leftover
    smoke unless `despite_smoke`. `watch` is called at every tick and must be quick. A wholly
    simulated rig runs at most `speed` times as fast as real time.
    """
    scene, controls = project.spelling_of(scene), controls or Controls()
    if rig.fires and not may_fire:
        raise SmokepairError("This rig has real outputs, which fire only after an explicit yes.")
    if shutil.disk_usage(project.root).free < 2 * RESERVE_BYTES:
        raise SmokepairError(
            f"The disk of {project.root} has under 600 MB free, too little for a take."
        )
    simulated = rig.camera.simulated
    clock: Clock = SimulatedClock(speed) if simulated and not rig.fires else WallClock()
    # Off goes out before anything slow, in case an earlier crash left an output on.
    rig_outputs = RigOutputs(rig, clock, controls, project.root)
    with ExitStack() as stack:
        stack.callback(rig_outputs.switch_off)
        watch(Status("Loading the meter"))
        device = engine().device
        locks = lock_cameras(rig.camera)
        if loose := unlocked(locks):
            rig_outputs.warnings.append(f"The camera would not lock its {loose}.")
        settings = {
            "rig": rig.redacted(),
            "protocol": protocol.model_dump(mode="json", exclude_unset=True),
            "controls": locks,
            "device": device,
            "operator": clean_name(operator) if operator.strip() else "",
        }
        folder = new_take_folder()
        (project.root / folder).mkdir(parents=True)
        stack.enter_context(FileLock(project.root / folder / TAKE_LOCK))
        take = project.add_take(
            scene,
            f"{scene[:180]} take {1 + sum(earlier.scene == scene for earlier in project.takes())}",
            folder=folder,
            recording=True,
            simulated=simulated,
            layout=rig.camera.layout,
            swap_eyes=rig.camera.swap_eyes,
            settings=settings,
            notes=[],
        )
        running = _Capture(project, take, rig, clock, rig_outputs, controls, watch)
        return running.run(protocol, despite_smoke, stack)


class _Capture:
    def __init__(
        self,
        project: Project,
        take: Take,
        rig: Rig,
        clock: Clock,
        rig_outputs: RigOutputs,
        controls: Controls,
        watch: Callable[[Status], None],
    ) -> None:
        self._project, self._take, self._rig, self._clock = project, take, rig, clock
        self._rig_outputs, self._watch = rig_outputs, watch
        self._recording = Recording(rig.camera, clock.now())
        self._journal = Journal(project, take, self._recording)
        self._camera = (
            SimulatedCamera(rig.camera, take.scene, clock, take.id) if take.simulated else None
        )
        apply_levels = self._camera.apply_levels if self._camera else lambda levels, time_s: None
        self._session = Session(
            project,
            rig,
            clock,
            rig_outputs,
            self._recording,
            self._journal,
            self._start_recorder,
            apply_levels,
            controls,
            watch,
        )

    def _start_recorder(self) -> Recorder:
        folder = self._project.root / self._take.folder
        return (
            InlineRecorder(self._camera, folder, self._recording.preview_width)
            if self._camera
            else ProcessRecorder(self._rig.camera, folder)
        )

    def run(self, protocol: Protocol, despite_smoke: bool, stack: ExitStack) -> Captured:
        live, refusal, session, recording = None, None, self._session, self._recording
        try:
            if session.wait_for_camera():
                threaded = isinstance(self._clock, WallClock)
                live = LiveCuration(self._project, self._take, recording, threaded)
                stack.callback(live.close)
                facts = self._rig.camera, self._take.settings["controls"], protocol.longest_s()
                check = partial(check_scene, self._project, recording, *facts)
                limit_s = self._rig.limits.unseen_s
                permission = FogPermission(recording, check, threaded, limit_s, despite_smoke)
                stack.callback(permission.close)
                session.run(protocol, live, permission)
        except SceneRefusedError as error:
            refusal = error
            self._journal.notes.append(str(error))
        finally:
            self._end()
        if refusal and recording.seen_s - recording.origin_s < _WORTH_KEEPING_S:
            stack.close()
            self._project.discard_take(self._take)
            raise refusal
        if live is None or self._finished is None:
            raise SmokepairError("The take was stopped before its first picture.")
        self._watch(Status("Curating"))
        # A clip that had to be read back may hold more frames than the live survey knew of.
        if all(clip.sha256 for clips in self._recording.views for clip in clips):
            live.store()
        take = curate_take(self._project, self._take.id)
        return Captured(take, session.failed or refusal is not None)

    def _end(self) -> None:
        """Switch off, and store the take. Each step runs even if the one before it fails."""
        try:
            with ExitStack() as ending:
                ending.callback(self._store)
                ending.callback(self._rig_outputs.wait_until_off, self._watch, self._journal.add)
                ending.callback(self._session.stop_recording)
                self._rig_outputs.switch_off()
                # The operator is told now, and not once the recording has been written out.
                self._journal.add(self._rig_outputs.reports())
                self._watch(self._rig_outputs.describe(Status("Switching off")))
        finally:
            self._rig_outputs.require_off()

    def _store(self) -> None:
        self._journal.close()
        clips = [clip for clips in self._recording.views for clip in clips]
        closed = {clip.path: (clip.table(), clip.sha256) for clip in clips if clip.sha256}
        take = self._project.update_take(
            self._take.id, settings=self._take.settings | {"cameras": self._recording.facts}
        )
        self._finished = finish_take(self._project, take, closed, self._journal.notes)
