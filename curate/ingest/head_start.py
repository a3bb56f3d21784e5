"""Measuring a video from its source, while it and the takes before it are still being imported.

Curation then finds its measurements stored. Whatever fails here is left for curation to meet.
"""

import threading
from concurrent.futures import Executor, wait
from contextlib import suppress

from curate.ingest.importer import new_take_folder
from curate.ingest.inspection import InspectedTake
from curate.measure.measurements import renumbered
from curate.measure.stored import measuring
from curate.project.clean_frames import OtherTakes
from curate.project.decisions import Decisions
from curate.project.frames import store_measurements
from curate.project.project import Project
from curate.project.records import StoredClip, Take
from curate.select.comparison import Comparer
from curate.select.selection import select_take
from curate.select.settings import load_settings
from smokekit.errors import SmokepairError
from smokekit.progress import Progress

_NO_ID = 0
_REPORT_S = 0.1

_Measured = tuple[dict[str, bytes], dict[int, bytes]]


class HeadStart:
    """For one take, which is to be imported into `folder`. Setting `given_up` ends the work."""

    def __init__(self, project: Project, incoming: InspectedTake, pool: Executor) -> None:
        self.project, self.incoming, self.folder = project, incoming, new_take_folder()
        self._pieces = [piece for view in incoming.views for piece in view]
        self.given_up, self._step = threading.Event(), ("Reading frames", 0, 0)
        self._before = self._stamps()
        self._future = pool.submit(self._measure)

    def hand_over(self, take: Take, progress: Progress) -> None:
        """Wait for the measurements, and store them unless the source has changed meanwhile."""
        while not wait([self._future], _REPORT_S).done:
            progress(*self._step)
        with suppress(OSError):
            if (measured := self._future.result()) and self._stamps() == self._before:
                named = {
                    renumbered(name, {_NO_ID: take.id}): its for name, its in measured[0].items()
                }
                store_measurements(self.project, take.id, named, measured[1])

    def _stamps(self) -> list[tuple[int, int]]:
        return [
            (its.st_size, its.st_mtime_ns) for its in (piece.path.stat() for piece in self._pieces)
        ]

    def _note(self, step: str, done: int, total: int) -> None:
        if self.given_up.is_set():
            raise SmokepairError("The import was given up.")
        self._step = step, done, total

    def _measure(self) -> _Measured | None:
        if any(piece.pictures for piece in self._pieces):
            return None  # Only the copy of a folder has its frames in order.
        incoming, decisions = self.incoming, Decisions()
        take = Take(
            id=_NO_ID,
            scene="",
            name=incoming.name,
            folder=self.folder,
            created_at="",
            recording=False,
            simulated=False,
            layout=incoming.layout,
            swap_eyes=incoming.swap_eyes,
            settings=incoming.settings,
            notes=[],
            reviewed=False,
            set_aside=False,
            summary={},
            selected_with="",
            split=None,
        )
        with suppress(SmokepairError, OSError):
            self._note(*self._step)
            with measuring(self.project, take, decisions, self._note, self._clips()) as measured:
                comparer = Comparer(measured.measurements)
                select_take(take, comparer, load_settings(self.project), decisions, OtherTakes())
            return measured.measurements.fresh, measured.thumbnails
        return None

    def _clips(self) -> list[StoredClip]:
        return [
            piece.as_stored(view, position, str(piece.path.resolve()), "", start_s)
            for view, position, piece, start_s in self.incoming.in_turn()
        ]
