"""A stored take's measurements, with its pictures opened only if something is missing."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from curate.measure.measurements import Measurements
from curate.project import clean_frames
from curate.project.decisions import Decisions
from curate.project.frames import load_measurements, store_measurements
from curate.project.project import Project
from curate.project.records import FrameId, StoredClip, Take
from smokekit.progress import Progress

if TYPE_CHECKING:
    from curate.measure.leftover_candidates import SameViewIndex
    from curate.measure.measurer import Measurer
    from smokekit.video.footage import Frame

_SAME_VIEW_LISTED = "same_view_listed"


@dataclass(frozen=True)
class Measured:
    """A take's measurements, and the thumbnails of the frames that were decoded for them."""

    measurements: Measurements
    thumbnails: dict[int, bytes]


@contextmanager
def measuring(
    project: Project,
    take: Take,
    decisions: Decisions,
    progress: Progress,
    clips: Sequence[StoredClip] = (),
) -> Iterator[Measured]:
    """Give a take's measurements, and store nothing. `clips` stand in for those of the index."""
    with ExitStack() as opened:
        thumbnails: dict[int, bytes] = {}

        @cache
        def open_measurer() -> "Measurer":
            from curate.measure.measurer import Measurer
            from curate.measure.source import Source
            from curate.project.pictures import TakePictures

            pictures = TakePictures(project, take, clips)
            opened.callback(pictures.trim_cache)
            opened.enter_context(pictures.footage.held_open())
            source = Source(pictures.footage, project.cache, progress, pictures.remember)
            opened.enter_context(closing(source)).thumbnails = thumbnails
            return Measurer(take.id, source, decisions.ignored, partial(read_frame, project))

        stored = load_measurements(project, take.id)
        yield Measured(Measurements(take.id, decisions.ignored, stored, open_measurer), thumbnails)


@contextmanager
def measurements_of(
    project: Project, take: Take, decisions: Decisions, progress: Progress
) -> Iterator[Measurements]:
    """Give a take's measurements, and store the new ones at the end."""
    with measuring(project, take, decisions, progress) as measured:
        yield measured.measurements
    if measured.measurements.fresh:
        store_measurements(project, take.id, measured.measurements.fresh, measured.thumbnails)


def read_frame(project: Project, frame: FrameId) -> "Frame":
    """Return any frame of a project."""
    from curate.project.pictures import TakePictures

    return TakePictures(project, project.take(frame.take_id)).frame(frame.ordinal)


def same_view_index(project: Project) -> "SameViewIndex":
    """Return the clean frames against which leftover smoke is judged."""
    from curate.measure.leftover_candidates import SameViewIndex

    with project.index.read() as connection:
        jpegs = clean_frames.clean_thumbnails(connection)
        aside = clean_frames.takes_set_aside(connection)
    return SameViewIndex(
        {frame: jpeg for frame, jpeg in jpegs.items() if frame.take_id not in aside}
    )


def refresh_same_view(project: Project) -> list[int]:
    """List each clean frame's rivals anew, if any has come or gone. Return the takes affected."""
    with project.index.read() as connection:
        listed = clean_frames.load_same_view(connection)
        aside = sorted(clean_frames.takes_set_aside(connection))

    def digest(lists: clean_frames.SameViewFrames) -> str:
        return hashlib.sha256(repr([lists, aside]).encode()).hexdigest()

    alone = len({frame.take_id for frame in listed}) < 2 and not any(listed.values())
    if alone or project.setting(_SAME_VIEW_LISTED) == digest(listed):
        return []
    same_view = same_view_index(project)
    with project.index.write() as connection:
        jpegs = clean_frames.clean_thumbnails(connection)
        fresh = {
            frame: same_view.of(frame.take_id, jpegs[frame]) for frame in listed if frame in jpegs
        }
        changed = {frame: its for frame, its in fresh.items() if its != listed[frame]}
        clean_frames.store_same_view(connection, changed)
    project.store_setting(_SAME_VIEW_LISTED, digest(listed | fresh))
    return sorted({frame.take_id for frame in changed})
