"""What the window has its workers do. Each imports what it needs, there and not in the window."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from acquire.run.operator import Status
from curate.curator import curate_take
from curate.ingest.options import ImportOptions
from curate.project.project import Project
from curate.review import queue
from curate.review.review import Review
from curate.select.change_settings import change_settings, undo_settings
from gui.remedies import with_remedy
from gui.workers.worker import Job
from smokekit.errors import SmokepairError

Outcome = tuple[list[str], list[str]]
"""Sentences on what was done, and on what went wrong."""
Decision = Callable[..., object]
"""A method of `Review`, with its arguments given by `partial` so that it can be pickled."""


def as_outcome(results: Iterable[object]) -> Outcome:
    """Return the sentences and the errors among some results."""
    every = list(results)
    said = [result for result in every if isinstance(result, str)]
    return said, [with_remedy(result) for result in every if isinstance(result, SmokepairError)]


def nothing(job: Job) -> None:
    """Mark a place in a lane's queue."""


def catch_up(job: Job, root: Path) -> Outcome:
    """Finish what a crash left, and apply the settings to every take."""
    from acquire.recording import recover_project as core

    return as_outcome(core.catch_up(Project(root), job.progress))


def demo(job: Job, root: Path) -> Outcome:
    """Capture the demo's takes."""
    from acquire.run.demo import capture_demo

    def watch(status: Status) -> None:
        if not job.controls.stop.is_set():
            job.progress(f"Demo: {status.step}", 0, 0)

    capture_demo(root, job.controls, watch, lambda project, take: None)
    return ["The demo's takes are ready to review."], []


def import_files(job: Job, root: Path, paths: Sequence[Path], options: ImportOptions) -> Outcome:
    """Import and curate videos, folders of frames and paired sets."""
    from curate.ingest.add import add_footage

    return as_outcome(
        result if isinstance(result, SmokepairError) else " ".join(result.describe())
        for result in add_footage(root, paths, options, job.progress)
    )


def decide(job: Job, root: Path, take_id: int, decision: Decision) -> None:
    """Make a decision about a take. It is never cancelled, even as the window closes."""
    project = Project(root)
    decision(Review(project, project.take(take_id)))


def answer(job: Job, root: Path, item: queue.QueueItem, accept: bool) -> None:
    """Accept or reject an item of the review queue."""
    queue.answer(Project(root), item, accept)


def withdraw(job: Job, root: Path, item: queue.QueueItem, accepted: bool) -> None:
    """Undo an answer."""
    queue.withdraw(Project(root), item, accepted)


def set_project_thresholds(job: Job, root: Path, take_id: int, changes: dict[str, float]) -> None:
    """Store settings, and apply them to the take that is being looked at."""
    change_settings(project := Project(root), **changes)
    curate_take(project, take_id)


def undo_project_thresholds(job: Job, root: Path, take_id: int) -> None:
    """Undo the last change of settings, and apply that to the take that is being looked at."""
    undo_settings(project := Project(root))
    curate_take(project, take_id)
