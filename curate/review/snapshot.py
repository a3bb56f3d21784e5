"""All that reviewing a take needs, read at one go."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from numpy.typing import NDArray

from curate.measure.measurements import Measurements, NotMeasuredError
from curate.project.clean_frames import OtherTakes, read_other_takes
from curate.project.decisions import Decisions, load_decisions
from curate.project.frames import (
    list_frames,
    load_frames,
    load_measurements,
    load_thumbnails,
    references_in_use,
)
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import Event, FrameRow, SelectedFrame, Take
from curate.select.by_hand import apply_decisions
from curate.select.comparison import Comparer
from curate.select.result import Selection
from curate.select.selection import select_take
from curate.select.settings import Settings, load_settings, settings_of


@dataclass(frozen=True)
class Snapshot:
    """One take, as stored."""

    take: Take
    rows: list[FrameRow]
    frames: dict[int, SelectedFrame]
    lender: Take | None
    """For a take with no reference, another take of its view or its scene that has one."""
    decisions: Decisions
    settings: Settings
    """Those that hold for this take."""
    project_settings: Settings
    journal: list[Event]
    thumbnails: dict[int, bytes]
    times: NDArray[Any]
    """The time of every frame of the video."""
    trial: Callable[[Settings], Selection]
    """Selects with other thresholds, as far as the stored measurements go."""

    def rows_with(self, changes: dict[str, float]) -> list[FrameRow]:
        """Return the rows as other thresholds would make them. Nothing is measured or stored."""
        if self.take.reviewed:
            return self.rows
        try:
            frames = self.trial(replace(self.settings, **changes)).frames
        except NotMeasuredError:
            return self.rows
        verdicts = apply_decisions(frames, self.decisions)
        return [
            row._replace(**vars(verdicts[row.ordinal])) if row.ordinal in verdicts else row
            for row in self.rows
        ]


def read_snapshot(project: Project, take_id: int) -> Snapshot:
    """Read a finished take."""
    take = project.take(take_id)
    with project.index.read() as connection:
        frames, decisions = load_frames(connection, take_id), load_decisions(connection, take_id)
        others = read_other_takes(connection, take_id, decisions.reference)

    @cache
    def comparer() -> Comparer:
        return Comparer(
            Measurements(take_id, decisions.ignored, load_measurements(project, take_id))
        )

    def trial(settings: Settings) -> Selection:
        return select_take(take, comparer(), settings, decisions, others, (NotMeasuredError,))

    return Snapshot(
        take,
        list_frames(project, take_id),
        {frame.ordinal: frame for frame in frames},
        None if all(frame.reference for frame in frames) else _lender(project, take, others),
        decisions,
        settings_of(project, take, decisions),
        load_settings(project),
        project.journal(take_id),
        load_thumbnails(project, take_id),
        TakePictures(project, take).footage.times,
        trial,
    )


def _lender(project: Project, take: Take, others: OtherTakes) -> Take | None:
    alike = {frame.take_id for frames in others.same_view.values() for frame in frames}
    candidates = [
        other
        for other in project.takes()
        if other.id != take.id
        and not other.set_aside
        and (other.id in alike or other.scene == take.scene)
    ]
    candidates.sort(key=lambda other: (other.id not in alike, abs(other.id - take.id)))
    has_one = (
        other
        for other in candidates
        if len(references_in_use(project, [other.id], kept=False)) == 1
    )
    return next(has_one, None)
