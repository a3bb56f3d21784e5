"""All that reviewing a take needs, read at one go."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from curate.project.decisions import Decisions, load_decisions
from curate.project.frames import list_frames, load_measurements, load_thumbnails
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import Event, FrameRow, Measurement, Take
from curate.select.rules import select
from curate.select.settings import Settings, load_settings


@dataclass(frozen=True)
class Snapshot:
    """One take, as stored."""

    take: Take
    rows: list[FrameRow]
    measurements: list[Measurement]
    decisions: Decisions
    settings: Settings
    journal: list[Event]
    thumbnails: dict[int, bytes]
    times: NDArray[Any]
    """The time of every frame of the video."""

    def rows_with(self, changes: dict[str, float]) -> list[FrameRow]:
        """Return the rows as other thresholds would make them. Nothing is stored."""
        settings = replace(self.settings, **changes)
        verdicts = select(
            self.take.id,
            self.measurements,
            settings,
            self.decisions.by_hand(row.ordinal for row in self.rows),
        )
        return [
            row._replace(**vars(verdicts[row.ordinal])) if row.ordinal in verdicts else row
            for row in self.rows
        ]


def read_snapshot(project: Project, take_id: int) -> Snapshot:
    """Read a finished take."""
    take = project.take(take_id)
    with project.index.read() as connection:
        measurements, decisions = (
            load_measurements(connection, take_id),
            load_decisions(connection, take_id),
        )
    return Snapshot(
        take,
        list_frames(project, take_id),
        measurements,
        decisions,
        load_settings(project),
        project.journal(take_id),
        load_thumbnails(project, take_id),
        TakePictures(project, take).footage.times,
    )
