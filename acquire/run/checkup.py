"""Looking through a camera without making a take: a preview, and the check before a take."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from acquire.recording.recorders import InlineRecorder, ProcessRecorder, Recorder
from acquire.recording.recording import Recording
from acquire.run.operator import Controls, Status
from acquire.run.session import FIRST_PICTURE_S, RESERVE_BYTES
from curate.measure.source import thumbnail
from curate.measure.stored import possible_rivals, read_frame
from curate.project.project import Project
from curate.project.records import Reason
from curate.select.checks import failure, is_clear
from curate.select.figures import figures_of
from curate.select.leftovers import leftover_density
from curate.select.remarks import HAZY_ALONE
from curate.select.settings import Settings, load_settings
from hardware.camera import CameraError
from hardware.cameras.controls import Locks, lock_cameras, unlocked
from hardware.clock import WallClock
from hardware.rig import SIMULATED, CameraConfig
from hardware.simulated.devices import SimulatedCamera
from smokekit.errors import SmokepairError
from smokekit.meter.look import Look, look_at
from smokekit.meter.meter import Meter, engine, has_texture, lone_density, warm_up

_WATCH_S = 1.2


@dataclass(frozen=True)
class Check:
    """One line of the check before a take."""

    name: str
    passed: bool
    text: str


@contextmanager
def _filming(
    config: CameraConfig, scene: str, folder: Path | None, watch: Callable[[Status], None]
) -> Iterator[tuple[Recording, Callable[[], None]]]:
    """Give a recording, and a function that moves it on by a moment."""
    clock = WallClock()
    recording = Recording(config, clock.now())
    recorder: Recorder
    if config.source == SIMULATED:
        recorder = InlineRecorder(
            SimulatedCamera(config, scene, clock), folder, recording.preview_width
        )
    else:
        recorder = ProcessRecorder(config, folder)

    def step() -> None:
        recording.hear(recorder.poll(), clock.now())
        if recording.stopped:
            raise CameraError(recording.stopped.cause or "The replayed video has ended.")
        if clock.now() - recording.seen_s > FIRST_PICTURE_S:
            raise CameraError("The camera sends no picture.")
        watch(Status("Preview", eyes=recording.eyes()))

    try:
        yield recording, step
    finally:
        recording.hear(recorder.stop(), clock.now())


def preview(config: CameraConfig, controls: Controls, watch: Callable[[Status], None]) -> None:
    """Show a camera's picture, with its controls locked as for a take, until stopped."""
    loose = unlocked(lock_cameras(config))
    warnings = [f"The camera would not lock its {loose}."] if loose else []
    with _filming(
        config, "", None, lambda now: watch(Status(now.step, eyes=now.eyes, warnings=warnings))
    ) as (_, step):
        while not controls.stop.is_set():
            step()


def check_before_take(
    project: Project,
    scene: str,
    config: CameraConfig,
    longest_s: float,
    watch: Callable[[Status], None],
) -> list[Check]:
    """Film for a second, and judge steadiness, leftover smoke, exposure lock and disk space."""
    warm_up()
    locks = lock_cameras(config)
    project.cache.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=project.cache) as folder:
        with _filming(config, scene, Path(folder), watch) as (recording, step):
            while not recording.started or recording.seen_s - recording.origin_s < _WATCH_S:
                step()
        footage = recording.footage()
        looks = [look_at(frame.eyes[0]) for frame in footage.read([0, len(footage) - 1])]
        bytes_a_second = sum(path.stat().st_size for path in Path(folder).iterdir()) / _WATCH_S
    room_s = max(0, shutil.disk_usage(project.root).free - RESERVE_BYTES) / bytes_a_second
    hours = f"{room_s / 60:.0f} minutes" if room_s < 7200 else f"{room_s / 3600:.0f} hours"
    return [
        _steadiness(looks[0], looks[-1], load_settings(project)),
        _clearness(project, looks[-1]),
        _lock(config, locks),
        Check("Disk space", room_s > longest_s, f"Room for about {hours} of this camera."),
        Check("Meter", True, f"It runs on {engine().device.upper()}."),
    ]


def _steadiness(first: Look, last: Look, settings: Settings) -> Check:
    if not has_texture(first):
        return Check("Steady", False, "The picture is blank. Is the lens cap on?")
    frame = figures_of(Meter(first).read([last]))
    verdict = failure(frame, settings)
    reason = verdict.reason if verdict else None
    if reason is Reason.MOVED:
        problem = f"The camera moves by {frame.shift_px:.1f} px. Tighten its mount."
    elif reason is Reason.CHANGED:
        problem = "Something in the picture is moving."
    elif reason is Reason.BLURRED:
        problem = "The focus is changing."
    elif verdict or abs(1 - frame.contrast) > 0.03 or not is_clear(frame, settings):
        problem = "The light is still settling, or smoke is drifting."
    else:
        return Check("Steady", True, "Nothing moves.")
    return Check("Steady", False, problem)


def _clearness(project: Project, look: Look) -> Check:
    for rival in possible_rivals(project).of(0, thumbnail(look)):
        with suppress(SmokepairError, OSError):  # It is unreadable, or of another size.
            meter = Meter(look_at(read_frame(project, rival).eyes[0]))
            if density := leftover_density(figures_of(meter.read([look]))):
                text = f"Density {density:.2f} is left from an earlier take. Run the suction."
                return Check("Clear", False, text)
    if lone_density(look) > HAZY_ALONE:
        return Check("Clear", True, "It looks hazy by itself. Make sure that the air is clear.")
    return Check("Clear", True, "No smoke shows.")


def _lock(config: CameraConfig, locks: Locks) -> Check:
    if loose := unlocked(locks):
        return Check("Exposure", False, f"The camera would not lock its {loose}.")
    if locks or config.source == SIMULATED:
        return Check("Exposure", True, "Locked, with white balance and focus.")
    return Check(
        "Exposure", False, "It is not locked from here. Lock it in the camera's own settings."
    )
