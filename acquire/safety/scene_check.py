"""The check before a take. The window runs it ahead, and every take runs it before any fog."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from acquire.recording.recording import RESERVE_BYTES, Recording
from acquire.rig.preview import CameraPreview
from acquire.run.operator import Check, Outcome, Status
from curate.measure.source import thumbnail
from curate.measure.stored import read_frame, same_view_index
from curate.project.project import Project
from curate.project.records import Reason
from curate.select.checks.frame_checks import failure, is_clear, shows_smoke
from curate.select.comparison import Comparison, comparison_of
from curate.select.references.leftovers import leftover_density
from curate.select.settings import Settings, load_settings
from hardware.cameras.controls import Locks, lock_cameras, unlocked
from hardware.rig import CameraConfig
from smokekit.arrays import Picture
from smokekit.errors import SmokepairError
from smokekit.meter.meter import Meter, engine, has_texture, single_frame_density, warm_up
from smokekit.meter.pyramid import Pyramid, build_pyramid

WATCH_S = 1.2
WARM_UP_S = 3.0
"""A camera's first pictures may be black."""

BLANK = Check(
    "Picture",
    Outcome.REFUSED,
    "The picture is blank. Is the lens cap on, the light off, or the signal missing?",
)

_LEAST_RATE_SHARE = 0.8
_SMOKY_ALONE = 0.4  # 3 of 18 real clean scenes outdoors read higher, so it can be overruled.


def is_blank(eyes: Sequence[Picture]) -> bool:
    """Whether there is no picture, or one that shows no scene."""
    return not (eyes and all(has_texture(build_pyramid(eye)) for eye in eyes))


def check_before_take(
    project: Project,
    scene: str,
    config: CameraConfig,
    longest_s: float,
    watch: Callable[[Status], None],
) -> list[Check]:
    """Film for a second, and judge what a take would find."""
    warm_up()
    locks = lock_cameras(config)
    project.cache.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=project.cache) as folder,
        CameraPreview(config, scene, Path(folder)) as camera,
    ):
        camera.record(WATCH_S, watch)
        if is_blank(camera.recording.eyes()):
            camera.record(WATCH_S + WARM_UP_S, watch)
        return check_scene(project, camera.recording, config, locks, longest_s)


def check_scene(
    project: Project, recording: Recording, config: CameraConfig, locks: Locks, longest_s: float
) -> list[Check]:
    """Judge the last second of a recording, which may still be growing."""
    footage = recording.footage()
    end = max(0, len(footage) - 3)  # The newest frames may still lack their other eye.
    start = int(np.searchsorted(footage.times, footage.times[-1] - WATCH_S))
    first, *_, last = 2 * list(footage.read([min(start, end), end]))
    if is_blank(last.eyes):
        return [BLANK]
    before, now = (build_pyramid(frame.eyes[0]) for frame in (first, last))
    if before.size != now.size:
        before = now
    both_ways = [comparison_of(Meter(a).read([b])) for a, b in ((before, now), (now, before))]
    settings = load_settings(project)
    return [
        check_rate(config, recording),
        _steadiness(both_ways[0], settings),
        _clearness(
            project,
            now,
            any(_drifts(comparison, settings) for comparison in both_ways),
            config.simulated,
        ),
        check_locks(config, locks),
        check_disk(project.root, recording, longest_s),
        Check("Meter", Outcome.PASSED, f"It runs on {engine().device.upper()}."),
    ]


def check_rate(config: CameraConfig, recording: Recording) -> Check:
    """Judge what a camera really sends against what it was asked for, or says."""
    facts, times = recording.facts[0], recording.footage().times
    fps, wanted = (len(times) - 1) / max(times[-1] - times[0], 1e-3), config.fps or facts["fps"]
    sent = facts.get("pixel_format") if facts.get("codec") == "rawvideo" else facts.get("codec")
    text = "{}×{}".format(*facts["size"]) + f", {sent or 'simulated'}, {fps:.1f} frames a second"
    if config.format and sent and config.format != sent:
        text += f", and not {config.format}. Another size or rate may give that."
    elif fps < _LEAST_RATE_SHARE * wanted and not config.simulated:
        text += f", and not {wanted:g}. Try more light, a smaller size, or mjpeg."
    else:
        return Check("Picture", Outcome.PASSED, f"{text}.")
    return Check("Picture", Outcome.WARNING, text)


def check_locks(config: CameraConfig, locks: Locks) -> Check:
    """Judge whether exposure, white balance and focus will hold still."""
    if loose := unlocked(locks):
        return Check("Exposure", Outcome.WARNING, f"The camera would not lock its {loose}.")
    if locks or config.simulated:
        return Check("Exposure", Outcome.PASSED, "Locked, with white balance and focus.")
    text = "It is not locked from here. Lock it in the camera's own settings."
    return Check("Exposure", Outcome.WARNING, text)


def check_disk(folder: Path, recording: Recording, longest_s: float) -> Check:
    """Judge the free space by how fast a recording grows."""
    room_s = max(0, shutil.disk_usage(folder).free - RESERVE_BYTES) / recording.bytes_a_second()
    time = f"{room_s / 60:.0f} minutes" if room_s < 7200 else f"{room_s / 3600:,.0f} hours"
    outcome = Outcome.PASSED if room_s > longest_s else Outcome.WARNING
    return Check("Disk space", outcome, f"Room for about {time} of this camera.")


def _drifts(frame: Comparison, settings: Settings) -> bool:
    return shows_smoke(frame, settings) and not failure(frame, settings)


def _steadiness(frame: Comparison, settings: Settings) -> Check:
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
        return Check("Steady", Outcome.PASSED, "Nothing moves.")
    return Check("Steady", Outcome.WARNING, problem)


def _clearness(project: Project, pyramid: Pyramid, drifts: bool, simulated: bool) -> Check:
    known, small = same_view_index(project), thumbnail(pyramid)
    for other_clean in known.of(0, small):
        with suppress(SmokepairError, OSError):  # It is unreadable, or of another size.
            meter = Meter(build_pyramid(read_frame(project, other_clean).eyes[0]))
            if density := leftover_density(comparison_of(meter.read([pyramid]))):
                text = f"Smoke of density {density:.2f} is left over. Clear the room."
                return Check("Clear", Outcome.SMOKY, text)
    if drifts:
        return Check("Clear", Outcome.SMOKY, "Leftover smoke is drifting. Clear the room.")
    if not (simulated or known.of_view(small)) and single_frame_density(pyramid) > _SMOKY_ALONE:
        text = "It looks smoky, and no earlier take shows this view. Clear any leftover smoke."
        return Check("Clear", Outcome.SMOKY, text)
    return Check("Clear", Outcome.PASSED, "No smoke shows.")
