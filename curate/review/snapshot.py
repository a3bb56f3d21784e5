"""All that reviewing a take needs, read at one go."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate.measure.measurements import Measurements, NotMeasuredError
from curate.project.clean_frames import read_other_takes
from curate.project.decisions import Decisions, load_decisions
from curate.project.findings import masked_cells
from curate.project.frames import list_frames, load_frames, load_measurements, load_thumbnails
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import Event, FrameId, FrameRow, Take
from curate.select.by_hand import apply_decisions
from curate.select.comparison import Comparer
from curate.select.result import Selection
from curate.select.selection import select_take
from curate.select.settings import Settings, load_settings, settings_of
from smokekit.arrays import Mask, Region


@dataclass(frozen=True)
class Snapshot:
    """One take, as stored."""

    take: Take
    rows: list[FrameRow]
    masked: dict[FrameId | None, Mask]
    """For each reference, the cells of each eye that exports black out."""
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

    def hidden_regions(self, reference: FrameId | None, eye: int) -> list[Region]:
        """Return what exports black out in the pairs of a reference, apart from any clock."""
        regions = list(self.decisions.ignored)
        if (masked := self.masked.get(reference)) is not None:
            cells = masked[eye % len(masked)]
            rows, columns = cells.shape
            for row, line in enumerate(cells):
                edges = np.flatnonzero(np.diff(line, prepend=False, append=False)) / columns
                runs = edges.reshape(-1, 2).tolist()
                regions += [(left, row / rows, right, (row + 1) / rows) for left, right in runs]
        return regions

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
        masked_cells(frames),
        decisions,
        settings_of(project, take, decisions),
        load_settings(project),
        project.journal(take_id),
        load_thumbnails(project, take_id),
        TakePictures(project, take).footage.times,
        trial,
    )
