"""The workers' jobs that use a camera or an output. Each imports what it needs, there."""

from pathlib import Path
from typing import TYPE_CHECKING

from acquire.protocol.steps import Protocol
from acquire.run.operator import Check
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.review.summary import describe
from curate.select.settings import band_counts
from gui.workers.worker import Job
from hardware.guard.armed import LeftOn
from hardware.rig import CameraConfig, Rig

if TYPE_CHECKING:
    from acquire.doctor.report import Report


def preview(job: Job, camera: CameraConfig) -> None:
    """Show a camera's picture until stopped."""
    from acquire.rig import preview as filming

    filming.preview(camera, job.controls, job.watch)


def watch_room(job: Job, root: Path, scene: str, camera: CameraConfig) -> None:
    """Show a camera's picture and its density until stopped."""
    from acquire.rig import between_takes

    between_takes.watch_room(Project(root), scene, camera, job.controls, job.watch)


def clear_room(job: Job, root: Path, scene: str, rig: Rig) -> str:
    """Run the suction until the view matches its reference."""
    from acquire.rig import between_takes

    return between_takes.clear_room(Project(root), scene, rig, job.controls, job.watch)


def check(job: Job, root: Path, scene: str, rig: Rig, protocol: Protocol) -> list[Check]:
    """Run the check before a take."""
    from acquire.safety.scene_check import check_before_take

    return check_before_take(Project(root), scene, rig.camera, protocol.longest_s(), job.watch)


def pulse(job: Job, rig: Rig, output: str) -> None:
    """Run one output until stopped, for a few seconds at most."""
    from acquire.rig import pulse as core

    core.pulse(rig, output, core.LONGEST_S, 1.0, job.controls, job.watch)


def send_off(job: Job, left: list[LeftOn]) -> None:
    """Send off to outputs that may have been left on."""
    from acquire.safety.left_on import send_off_again

    send_off_again(left)


def doctor(job: Job, root: Path, rig: Rig, may_fire: bool) -> "Report":
    """Check the computer and a rig, and write the report into the project."""
    from acquire.doctor.report import REPORT_NAME, examine

    return examine(root, rig, root / REPORT_NAME, may_fire, job.controls, job.watch)


def capture(
    job: Job,
    root: Path,
    scene: str,
    attributes: dict[str, str],
    rig: Rig,
    protocol: Protocol,
    despite_smoke: bool,
    speed: float,
    operator: str,
) -> tuple[int, str, list[int], bool]:
    """Capture a take. Return its id, summary and pairs by band, and whether it met a fault."""
    from acquire.run import capture as core

    project = Project(root)
    project.describe_scene(scene, attributes)
    result = core.capture(
        project,
        scene,
        rig,
        protocol,
        may_fire=True,
        despite_smoke=despite_smoke,
        controls=job.controls,
        watch=job.watch,
        speed=speed,
        operator=operator,
    )
    rows = list_frames(project, result.take.id)
    bands = band_counts(row.density or 0 for row in rows if row.status == "kept")
    return result.take.id, " ".join(describe(result.take, rows)), bands, result.failed
