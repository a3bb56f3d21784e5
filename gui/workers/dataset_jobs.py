"""The workers' jobs for the Dataset page. Each imports what it needs when it runs."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from curate.export.options import Options, numbers, size_named
from curate.project import labels
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.project.records import FrameId
from curate.review.summary import describe
from gui.workers.jobs import Outcome, as_outcome
from gui.workers.worker import Job
from smokekit.arrays import Picture

if TYPE_CHECKING:
    from curate.labels.masks import Labeller


def export(job: Job, root: Path, out: Path, options: Options, about: dict[str, str]) -> list[str]:
    """Store what the card is to say, and export the project."""
    from curate.export import export as core
    from curate.export.card.about import change_about

    if about:
        change_about(Project(root), about)
    result = core.export(Project(root), out, job.progress, options)
    return [*(f"Problem: {problem}" for problem in result.unreadable), *result.describe()]


def estimate_export(job: Job, root: Path, options: Options) -> str:
    """Return words on how large an export would be."""
    from curate.export import preview

    return preview.estimate_export(Project(root), options).describe()


def exported_pair(job: Job, root: Path, frame: FrameId, eye: int) -> tuple[Picture, Picture, float]:
    """Return a pair as it would be exported."""
    from curate.export import preview

    return preview.exported_pair(Project(root), frame, eye)


def merge(job: Job, root: Path, other: Path) -> Outcome:
    """Bring in another project's takes."""
    from curate.merge.merge import merge_project

    merged = merge_project(Project(root), other, job.progress)
    return merged.describe(), merged.problems


def set_layout(job: Job, root: Path, take_id: int, layout: str, swap_eyes: bool) -> Outcome:
    """Correct how a take holds the eyes, and curate it again."""
    from curate.curator import curate_take
    from curate.ingest import eyes

    project = Project(root)
    eyes.set_layout(project, project.take(take_id), layout, swap_eyes)
    take = curate_take(project, take_id, job.progress)
    return [" ".join(describe(take, list_frames(project, take_id)))], []


def load_plan(job: Job, root: Path, path: Path) -> Outcome:
    """Read a plan's file."""
    from curate.plan import plan_file

    return [plan_file.load_plan(Project(root), path)], []


def check_files(job: Job, root: Path) -> Outcome:
    """Check that the project is whole."""
    from curate.project.integrity import check_project

    found = check_project(Project(root), job.progress)
    return [found.headline(), *found.notes], found.problems


def split(
    job: Job,
    root: Path,
    by: str,
    seed: int,
    shares: str,
    by_hand: dict[str, str] | None,
    reset: bool,
) -> Outcome:
    """Store a rule, and give scenes their splits."""
    from curate.splits.assign import Rule, assign_splits

    job.progress("Comparing views", 0, 0)
    rule = Rule(by, seed, numbers(shares, "80,10,10"))
    return assign_splits(Project(root), rule, by_hand, reset).remarks, []


def label(
    job: Job, root: Path, reference: FrameId, eye: int, change: Callable[["Labeller"], object]
) -> Outcome:
    """Call a method of `Labeller`."""
    from curate.labels.masks import Labeller

    job.progress("Labelling", 0, 0)
    change(Labeller(Project(root), reference, eye))
    return [], []


def undo_labels(job: Job, root: Path, reference: FrameId) -> Outcome:
    """Undo the last change to a reference's labels."""
    labels.undo_labels(Project(root), reference)
    return [], []


def label_depth(job: Job, root: Path) -> Outcome:
    """Give depth to the stereo references that have none."""
    from curate.labels import depth

    return as_outcome(depth.label_depth(Project(root), progress=job.progress))


def calibrate_from_files(job: Job, root: Path, paths: list[Path], unit: str | None) -> Outcome:
    """Read a calibration."""
    from curate.labels import depth

    return [depth.calibrate_from_files(Project(root), paths, unit)], []


def calibrate_from_take(job: Job, root: Path, name: str, corners: str, square_mm: float) -> Outcome:
    """Calibrate from a checkerboard."""
    from curate.labels import depth

    project = Project(root)
    board = project.take(name), size_named(corners), square_mm
    return [depth.calibrate_from_take(project, *board, job.progress)], []
