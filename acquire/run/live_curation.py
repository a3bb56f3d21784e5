"""Measuring a take while it is recorded: its density now, and its pairs so far."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from acquire.recording.recording import Recording
from acquire.run.background import RepeatedJob
from curate.measure.measurements import Measurements
from curate.measure.measurer import Measurer
from curate.measure.records import Timeline
from curate.measure.source import Source
from curate.measure.stored import read_frame, same_view_index
from curate.project.frames import store_measurements
from curate.project.project import Project
from curate.project.records import FrameId, Status, Take
from curate.select.checks.frame_checks import SPOILT
from curate.select.comparison import PLUME_SHARE, Comparer, Comparison, comparison_of
from curate.select.references.finder import NoReference
from curate.select.selection import Selector
from curate.select.settings import BANDS, Settings, band_counts, load_settings
from smokekit.arrays import Field, Picture
from smokekit.meter.meter import Meter
from smokekit.meter.pyramid import build_pyramid
from smokekit.video.errors import FrameMissingError
from smokekit.video.footage import Footage, Frame
from smokekit.video.table import Wanted

DENSITY_EVERY_S = 0.25
_EDGE_S = 0.35
_SURVEY_DELAY_S = 0.55  # After each sample, since a survey leaves the newest frames alone.
_LACK_WARNINGS = {
    NoReference.BLANK: "The picture is blank.",
    NoReference.SMOKY: "The scene is not yet clear.",
    NoReference.LEFTOVER: "The scene is not yet clear of an earlier take's smoke.",
    NoReference.RESTLESS: "The scene has not yet been both clear and still.",
}


@dataclass(frozen=True)
class Density:
    """The smoke in one preview."""

    time_s: float
    density: float
    transmission: Field | None = None
    """None if there was no reference."""
    has_smoke: bool = False
    """Whether the meter names some of the difference as smoke."""
    plume: bool = False

    @classmethod
    def of(cls, frame: Comparison, time_s: float) -> "Density":
        """Return what a preview's figures say."""
        reading, plume = frame.readings[0], frame.plume > Settings.plume_above
        return cls(
            time_s, reading.density, reading.transmission, frame.smoke_share > PLUME_SHARE, plume
        )


@dataclass(frozen=True)
class LiveCounts:
    """Where curation stands."""

    bands: list[int] = field(default_factory=lambda: [0] * BANDS)
    pairs: int = 0
    warning: str = ""


class _TolerantFootage:
    """Footage in which a packet that gives no picture is a faulty frame, and not the end."""

    def __init__(self, footage: Footage, missing: set[int]) -> None:
        self._footage, self._missing = footage, missing
        self.times, self.cost = footage.times, footage.cost

    def read_each(self, wanted: Iterable[Wanted]) -> Iterator[Frame]:
        left = deque(sorted(set(wanted)))
        while left:
            try:
                for frame in self._footage.read_each(left):
                    left.popleft()
                    yield frame
            except FrameMissingError:
                self._missing.add(lost := left.popleft().ordinal)
                yield Frame(lost, (np.zeros((64, 64, 3), np.uint8),), "no picture")


class LiveCuration:
    """Selects again and again from a growing take, as from an imported video.

    What is measured is remembered, so little is left to do when the take ends.
    """

    def __init__(self, project: Project, take: Take, recording: Recording, threaded: bool) -> None:
        self._project, self._take, self._recording = project, take, recording
        self.settings = load_settings(project)
        self._missing: set[int] = set()
        self._source = Source(recording.footage(), project.cache)
        self._measurer = Measurer(take.id, self._source, (), partial(read_frame, project))
        self._comparer = Comparer(Measurements(take.id, (), {}, lambda: self._measurer))
        self._rivals = same_view_index(project)
        self._densities: RepeatedJob[Density | None] = RepeatedJob(
            DENSITY_EVERY_S, threaded, recording.origin_s
        )
        self._surveys: RepeatedJob[LiveCounts] = RepeatedJob(
            max(1.0, self.settings.interval_s), threaded, recording.origin_s
        )
        self._reference: FrameId | None = None
        self._clean: Picture | None = None
        self._meter: tuple[Picture, Meter] | None = None
        self._seen_s: float | None = None
        self.tally = LiveCounts()

    def poll(self, now_s: float, fogged: bool, lost: bool) -> Density | None:
        """Move the work on, and return a new density if there is one. A `lost` view has none."""
        if lost:
            return None
        self.tally = self._surveys.poll(now_s - _SURVEY_DELAY_S, self._count) or self.tally
        eyes, seen_s = self._recording.eyes(), self._recording.seen_s
        if not eyes:
            return None
        if self._clean is None or not (self._reference or fogged):
            self._clean = eyes[0]  # Until a reference is found, the last picture before fog serves.
        return self._densities.poll(now_s, lambda: self._read(eyes[0], seen_s))

    def store(self) -> None:
        """Store what was measured, unless the finished take's frames must be counted afresh."""
        self._surveys.finish()
        if not self._missing:
            fresh, jpegs = self._comparer.measurements.fresh, self._source.thumbnails
            store_measurements(self._project, self._take.id, fresh, jpegs)

    def close(self) -> None:
        """End the threads and delete the scratch file."""
        jobs: list[RepeatedJob[Any]] = [self._densities, self._surveys]
        for job in jobs:
            job.finish()
        self._source.close()

    def _read(self, picture: Picture, time_s: float) -> Density | None:
        clean = self._clean
        if clean is None or clean.shape != picture.shape or time_s == self._seen_s:
            return None
        if self._meter is None or self._meter[0] is not clean:
            self._meter = clean, Meter(build_pyramid(clean))
        self._seen_s = time_s
        return Density.of(
            comparison_of(self._meter[1].read([build_pyramid(picture)], False)), time_s
        )

    def _rivals_of(self, ordinal: int) -> list[FrameId]:
        return self._rivals.of(self._take.id, self._source.thumbnails[ordinal])

    def _count(self) -> LiveCounts:
        footage = self._source.frames = _TolerantFootage(self._recording.footage(), self._missing)
        if footage.times[-1] < 1:
            return LiveCounts()
        # The newest frames may still lack their other eye, or the neighbours that judge them.
        whole = min(
            np.searchsorted(footage.times, footage.times[-1] - _EDGE_S), len(footage.times) - 2
        )
        self._comparer.measurements.timeline = Timeline(
            footage.times[: max(whole, 1)], footage.cost[: max(whole, 1)]
        )
        selector = Selector(self._comparer, self.settings, same_view=self._rivals_of, growing=True)
        selection = selector.select()
        frames = selection.frames
        if (reference := frames[-1].reference) and reference != self._reference:
            preview = Wanted(reference.ordinal, self._recording.preview_width)
            self._clean = next(footage.read_each([preview])).eyes[0]
            self._reference = reference
        kept = [frame.density or 0 for frame in frames if frame.automatic.status is Status.KEPT]
        latest, no_reference = frames[-1].automatic, selection.no_reference
        warning = f"Pairs are being lost: {latest.detail}." if latest.reason in SPOILT else ""
        return LiveCounts(
            band_counts(kept),
            len(kept),
            _LACK_WARNINGS[no_reference] if no_reference else warning,
        )
