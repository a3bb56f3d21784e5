"""What the window has its workers do. Each imports what it needs, there and not in the window."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from acquire.run.operator import Status
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.project.records import Take
from curate.review.summary import describe
from gui.workers.worker import Job
from smokekit.errors import SmokepairError, explain
from smokekit.progress import silent

Outcome = tuple[list[str], list[str]]
"""Sentences on what was done, and on what went wrong."""


def _summary(project: Project, take: Take) -> str:
    return " ".join(describe(take, list_frames(project, take.id)))


def sorted_out(results: Iterable[object]) -> Outcome:
    """Return the sentences and the errors among some results."""
    every = list(results)
    said = [one for one in every if isinstance(one, str)]
    return said, [str(one) for one in every if isinstance(one, SmokepairError)]


def nothing(job: Job) -> None:
    """Mark a place in a lane's queue."""


def catch_up(job: Job, root: Path) -> Outcome:
    """Finish what a crash left, and apply the settings to every take."""
    from acquire.run import catch_up as core

    return sorted_out(core.catch_up(Project(root), job.progress))


def demo(job: Job, root: Path) -> Outcome:
    """Capture the demo's takes."""
    from acquire.run.demo import capture_demo

    def watch(status: Status) -> None:
        if not job.controls.stop.is_set():
            job.progress(f"Demo: {status.step}", 0, 0)

    capture_demo(root, job.controls, watch, lambda project, take: None)
    return ["The demo's takes are ready to review."], []


def import_files(job: Job, root: Path, paths: Sequence[Path], eyes: str = "mono") -> Outcome:
    """Import and curate each source as a take of its own, or as a paired set."""
    from curate.curator import curate_take
    from curate.ingest import importer
    from curate.ingest.paired import files, intake
    from smokekit.video.stereo import Layout

    project, said, problems = Project(root), [], []
    for source in (source for path in paths for source in importer.expand(path)):
        try:
            if eyes == Layout.MONO and (found := files.find_paired_set(source)):
                said += intake.import_pairs(project, found, progress=job.progress)
                continue
            incoming = importer.inspect([source], layout=Layout(eyes))
            take = importer.import_take(project, incoming, progress=job.progress)
            said.append(_summary(project, curate_take(project, take.id, job.progress)))
        except importer.AlreadyImportedError:
            said.append(f"{source.name} is already in the project.")
        except (SmokepairError, OSError) as error:
            problems.append(explain(error))
    return said, problems


def decide(job: Job, root: Path, take_id: int, action: str, *arguments: Any) -> None:
    """Call a method of `Review`. A decision is never cancelled, even as the window closes."""
    from curate.review.review import Review

    project = Project(root)
    getattr(Review(project, project.take(take_id), silent), action)(*arguments)


def set_thresholds(job: Job, root: Path, take_id: int, changes: dict[str, float]) -> None:
    """Store settings, and apply them to the take that is being looked at."""
    from curate.curator import curate_take
    from curate.select.settings import change_settings

    change_settings(project := Project(root), **changes)
    curate_take(project, take_id)
