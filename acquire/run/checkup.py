"""Looking through a camera without making a take: a preview, and the check before a take."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from acquire.recording.recorders import InlineRecorder, ProcessRecorder, Recorder
from acquire.recording.recording import Recording
from acquire.run.operator import Controls, Status
from acquire.run.session import FIRST_PICTURE_S, RESERVE_BYTES
from curate.measure.measuring import previous_reference
from curate.project.project import Project
from curate.select.checks import has_moved, is_disturbed
from curate.select.references import SMOKY_ALONE, leftovers
from curate.select.settings import Settings, load_settings
from hardware.camera import CameraError
from hardware.cameras.controls import Locks, lock_cameras, unlocked
from hardware.clock import WallClock
from hardware.rig import SIMULATED, CameraConfig
from hardware.simulated.devices import SimulatedCamera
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
        _clearness(looks[-1], previous_reference(project, scene)),
        _lock(config, locks),
        Check("Disk space", room_s > longest_s, f"Room for about {hours} of this camera."),
        Check("Meter", True, f"It runs on {engine().device.upper()}."),
    ]


def _steadiness(first: Look, last: Look, settings: Settings) -> Check:
    if not has_texture(first):
        return Check("Steady", False, "The picture is blank. Is the lens cap on?")
    reading = Meter(first).read([last])[0]
    if has_moved(reading, settings):
        problem = f"The camera moves by {reading.shift_px:.1f} px. Tighten its mount."
    elif is_disturbed(reading, settings):
        problem = "Something in the picture is moving."
    elif abs(1 - reading.contrast) > 0.03 or reading.peak > 0.1:
        problem = "The light is still settling, or smoke is drifting."
    else:
        return Check("Steady", True, "Nothing moves.")
    return Check("Steady", False, problem)


def _clearness(look: Look, previous: Look | None) -> Check:
    if previous and (density := leftovers(look, Meter(previous))):
        return Check(
            "Clear", False, f"Density {density:.2f} is left from the last take. Run the suction."
        )
    if lone_density(look) > SMOKY_ALONE:
        return Check("Clear", False, "The picture looks smoky, or has very little contrast.")
    return Check("Clear", True, "No smoke shows.")


def _lock(config: CameraConfig, locks: Locks) -> Check:
    if loose := unlocked(locks):
        return Check("Exposure", False, f"The camera would not lock its {loose}.")
    if locks or config.source == SIMULATED:
        return Check("Exposure", True, "Locked, with white balance and focus.")
    return Check(
        "Exposure", False, "It is not locked from here. Lock it in the camera's own settings."
    )
