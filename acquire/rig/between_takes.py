"""The room between takes: its live picture with its density, and clearing it."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import lru_cache, partial

from acquire.protocol.clearing import clearing
from acquire.protocol.take_progress import TakeProgress
from acquire.rig.preview import CameraPreview
from acquire.run.background import RepeatedJob
from acquire.run.live_curation import DENSITY_EVERY_S, Density
from acquire.run.operator import Controls, Status
from acquire.safety.outputs import RigOutputs
from acquire.safety.scene_check import is_blank
from curate.measure.source import thumbnail
from curate.measure.stored import same_view_index
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import FrameId
from curate.select.comparison import comparison_of
from hardware.cameras.base import CameraError
from hardware.clock import WallClock
from hardware.rig import SIMULATED, CameraConfig, OutputConfig, Rig
from smokekit.arrays import Picture
from smokekit.errors import SmokepairError
from smokekit.meter.meter import Meter, single_frame_density
from smokekit.meter.pyramid import build_pyramid

_MOST_CHANGED_SHARE = 0.3  # More than this is another view.
_UNCHECKED_S = 60.0  # Of suction, when nothing tells what it does.


class RoomMeter:
    """Reads previews against the project's cleanest reference of their view."""

    def __init__(self, project: Project, preview_width: int) -> None:
        self._project, self._width = project, preview_width
        self._known = same_view_index(project)
        self._meter = lru_cache(4)(self._open)

    def read(self, picture: Picture, time_s: float) -> Density:
        """Return the density. With no reference of this view, it is rough and has no map."""
        pyramid = build_pyramid(picture)
        # Thick smoke hides which view it is, so the last take's is tried too.
        for frame in [*self._known.of_view(thumbnail(pyramid))[:1], *self._known.frames[-1:]]:
            if (meter := self._meter(frame)) and meter.reference.size == pyramid.size:
                figures = comparison_of(meter.read([pyramid], thorough=False))
                if figures.changed_share < _MOST_CHANGED_SHARE:
                    return Density.of(figures, time_s)
        return Density(time_s, single_frame_density(pyramid))

    def _open(self, frame: FrameId) -> Meter | None:
        with suppress(SmokepairError, OSError):
            footage = TakePictures(self._project, self._project.take(frame.take_id)).footage
            return Meter(build_pyramid(next(footage.read([frame.ordinal], self._width)).eyes[0]))
        return None


class _Room:
    """A camera, with densities from a thread."""

    def __init__(self, project: Project, config: CameraConfig, scene: str, stack: ExitStack):
        self._densities: RepeatedJob[Density] = RepeatedJob(DENSITY_EVERY_S)
        stack.callback(self._densities.finish)
        self.camera = stack.enter_context(CameraPreview(config, scene))
        self._meter = RoomMeter(project, self.camera.recording.preview_width)
        self.latest: Density | None = None

    def status(self, step: str, left_s: float = 0.0) -> Status:
        now_s, recording = self.camera.clock.now(), self.camera.recording
        if not (eyes := recording.live_eyes(now_s)):
            self.latest = None
            return Status(step, left_s=left_s)
        read = partial(self._meter.read, eyes[0], recording.seen_s)
        self.latest = latest = self._densities.poll(now_s, read) or self.latest
        return Status(
            step,
            left_s=left_s,
            density=latest.density if latest else None,
            eyes=eyes,
            transmission=latest.transmission if latest else None,
        )


def watch_room(
    project: Project,
    scene: str,
    config: CameraConfig,
    controls: Controls,
    watch: Callable[[Status], None],
) -> None:
    """Show the picture and its density until stopped. Nothing is armed, and nothing is stored."""
    with ExitStack() as stack:
        room = _Room(project, config, scene, stack)
        while not controls.stop.is_set():
            room.camera.step()
            watch(room.status("No take is running"))


def clear_room(
    project: Project, scene: str, rig: Rig, controls: Controls, watch: Callable[[Status], None]
) -> str:
    """Run the suction until the view matches its reference. Raise if that was not seen.

    The caller has had the operator's yes. Only the suction is armed, as the fog may be faulty.
    """
    if not rig.suction:
        raise SmokepairError("The rig has no suction, so the room must be aired by hand.")
    rig = rig.model_copy(update={"fog": OutputConfig(driver=SIMULATED)})
    clock, progress, fault = WallClock(), TakeProgress(), ""
    with ExitStack() as stack:
        rig_outputs = RigOutputs(rig, clock, controls, project.root)
        stack.callback(rig_outputs.shut_down, watch)
        room = _Room(project, rig.camera, scene, stack)
        stack.callback(rig_outputs.switch_off)
        progress.now_s = clock.now()
        for demand in clearing(progress, rig, _UNCHECKED_S):
            if controls.stop.is_set() or controls.silent or rig_outputs.broken:
                break
            rig_outputs.hold(controls.allowed(demand.levels)._replace(fog=0.0))
            rig_outputs.reports()
            try:
                room.camera.step(rig_outputs.levels)
            except CameraError as error:
                fault = str(error)  # The room needs its suction all the same.
            watch(rig_outputs.describe(room.status(demand.step, demand.left_s)))
            progress.now_s, latest = clock.now(), room.latest
            progress.trusted = latest is not None and latest.transmission is not None
            if latest and (not progress.history or progress.history[-1][0] != latest.time_s):
                progress.add(latest.time_s, latest.density, latest.plume)
    if rig_outputs.broken:
        raise SmokepairError(rig_outputs.broken)
    if progress.sees_clear:
        return "The room is clear: the view matches its reference."
    if controls.stop.is_set():
        return "Clearing was stopped, and the suction is off."
    if not fault and is_blank(room.camera.recording.eyes()):
        fault = "The picture is blank."
    elif not fault and progress.trusted:
        fault = f"The density stays at {progress.density:.2f}. Check the lens and the light."
    raise SmokepairError(
        "The suction ran and is off, but the app could not confirm that the smoke has gone. "
        + (fault or "The project has no reference of this view.")
    )
