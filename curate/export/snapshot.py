"""The one state of a project that an export reads, whatever other programs do meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from curate.curator import curate_take, is_curated
from curate.export.options import Options
from curate.plan.counts import exportable
from curate.project.project import Project
from curate.project.records import Take, UnreadableTakeError
from curate.splits.assign import Splits, assign_splits
from smokekit.errors import SmokepairError
from smokekit.progress import Progress

_ATTEMPTS = 5


@dataclass(frozen=True)
class ProjectSnapshot:
    """A copy of the index in which every take that is exported is up to date."""

    project: Project
    takes: list[Take]
    splits: Splits
    unreadable: dict[int, str]
    """Why some takes cannot be read, by their ids."""


@contextmanager
def take_snapshot(
    project: Project, options: Options, progress: Progress
) -> Iterator[ProjectSnapshot]:
    """Curate and split as far as is needed, and copy the index."""
    for _ in range(_ATTEMPTS):
        known = project.takes()
        unreadable = {}
        for take in exportable(known):
            try:
                curate_take(project, take.id, progress)
            except UnreadableTakeError as error:
                unreadable[error.take_id] = str(error)
                unreadable.setdefault(take.id, f"The reference of {take.name} cannot be read.")
        # A take that another program adds from now on is left for the next export.
        earlier = {take.id for take in known}
        curated = [replace(take, split=None) for take in project.takes() if take.id in earlier]
        splits = assign_splits(project) if options.split else Splits()
        with project.frozen() as frozen:
            takes = [take for take in frozen.takes() if take.id in earlier]
            unchanged = [replace(take, split=None) for take in takes] == curated
            readable = [take for take in exportable(takes) if take.id not in unreadable]
            if unchanged and all(is_curated(frozen, take) for take in readable):
                yield ProjectSnapshot(frozen, takes, splits, unreadable)
                return
    raise SmokepairError(
        f"Another program keeps changing {project.root}. Export again when it has finished."
    )
