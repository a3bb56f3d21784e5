"""Measuring a take: its samples, its stretches with their references, and the frames between."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from curate.measure.figures import Chosen, Figures
from curate.measure.lighting import Lighting
from curate.measure.source import Source
from curate.project.records import FrameId, Measurement, Origin, Reason
from curate.select.checks import SPOILT, failure, is_clear, is_plain_dimming
from curate.select.references import Lack, ReferenceFinder, near_crispest
from curate.select.rules import select
from curate.select.sampler import interval_samples, probes
from curate.select.settings import Settings
from smokekit.meter.look import Look
from smokekit.meter.meter import Region
from smokekit.video.footage import nearest

_ROUNDS = 9
_EDGE_S = 0.35


class Survey:
    """Measures one take. It can go on from stored measurements, or as a live take grows."""

    def __init__(
        self,
        take_id: int,
        source: Source,
        settings: Settings,
        ignored: Sequence[Region] = (),
        chosen: Chosen | None = None,
        previous: Look | None = None,
    ) -> None:
        # Stretches are the same whether or not moves are corrected later.
        settings = replace(settings, realign_px=0)
        self._take_id, self._source, self._settings = take_id, source, settings
        self._chosen, self._figures = chosen, Figures(source, ignored, chosen)
        self.lighting = Lighting(source)
        self.lack: Lack | None = None
        """Why the take has no reference, if it has none."""
        self._finder = ReferenceFinder(source, self.lighting, settings, ignored, previous)
        self._frames: dict[int, Measurement] = {}
        self._anchors: dict[int, FrameId] = {}
        """The frames that match a reference with no smoke between. They bound its stretch."""
        self.stand_in: FrameId | None = None
        """The clearest frame of a take that has no reference."""
        self._level: tuple[int, float] = (0, 0.0)
        """A frame of this take, and how its light differs from that of a borrowed reference."""

    @property
    def measurements(self) -> list[Measurement]:
        """Every frame considered, in order."""
        return [self._frames[at] for at in sorted(self._frames)]

    def state(self) -> dict[str, Any]:
        """Return what `resume` needs beside the measurements, in a form that JSON holds."""
        chance = round(self._figures.print_chance, 2)
        return {"steps": self.lighting.steps, "level": self._level, "print_chance": chance}

    def resume(self, measurements: Sequence[Measurement], state: dict[str, Any]) -> None:
        """Go on from an earlier `run`, to `add` frames."""
        self.lighting = Lighting(self._source, state["steps"])
        self._level = tuple(state["level"])
        self._figures.print_chance = state.get("print_chance", 1.0)
        self._frames = {frame.ordinal: frame for frame in measurements}
        self._anchors = {
            frame.ordinal: frame.reference
            for frame in measurements
            if frame.reference and frame.origin is Origin.INTERVAL and self._matches(frame)
        }

    def run(self, growing: bool = False) -> None:
        """Measure the whole take as it stands. If it is `growing`, its end is not looked into."""
        frames = self._source.frames
        samples = interval_samples(frames.times, frames.cost, self._settings.interval_s)
        if growing:  # The newest frames may still lack their other eye, or a later neighbour.
            samples = [
                at for at in samples if not at or frames.times[at] < frames.times[-1] - _EDGE_S
            ]
        self._source.fetch(samples)
        sound = [at for at in samples if not self._figures.bare(at).fault]
        self.lighting.inspect(sound)
        self._frames, self._anchors, self.stand_in, self.lack = {}, {}, None, None
        if self._chosen:
            self._adopt(self._chosen.frame, sound)
        else:
            self._find_stretches(sound, growing)
        self._place({*samples, *self._anchors}, Origin.INTERVAL)
        for round_ in range(_ROUNDS):
            verdicts = select(self._take_id, self.measurements, self._settings, {})
            wanted = probes(
                self.measurements,
                verdicts,
                bisect=round_ > 1 and round_ % 2 == 0,
                summit=not growing,
            )
            if not wanted:
                break
            self.add(wanted, Origin.AUGMENT)

    def add(self, ordinals: Iterable[int], origin: Origin) -> None:
        """Measure more frames, each against the reference of its stretch."""
        fresh = set(ordinals) - self._frames.keys()
        self._source.fetch(fresh, "Looking between samples")
        steps = len(self.lighting.steps)
        self._inspect_around(fresh, [at for at, one in self._frames.items() if not one.fault])
        self._place(fresh, origin)
        if len(self.lighting.steps) > steps:
            self._frames = {at: self._lit(frame) for at, frame in self._frames.items()}

    def _inspect_around(self, fresh: set[int], known: Sequence[int]) -> None:
        order = sorted({*known, *(at for at in fresh if not self._figures.bare(at).fault)})
        for is_fresh, run in groupby(range(len(order)), lambda index: order[index] in fresh):
            indices = list(run)
            if is_fresh:
                self.lighting.inspect(order[max(0, indices[0] - 1) : indices[-1] + 2])

    def _adopt(self, reference: FrameId, sound: list[int]) -> None:
        if reference.take_id == self._take_id:
            self._inspect_around({reference.ordinal}, sound)
            self._anchors = {reference.ordinal: reference}
            return
        # No step in time links two takes, so their light is compared where this one is clearest.
        for at in list(self._finder.by_crispness(sound))[:1]:
            clearest = self._measure([at], reference)[0]
            dimmed = is_plain_dimming(clearest.density or 0, clearest.airlight)
            self._level = at, abs(1 - clearest.contrast) if dimmed or clearest.contrast > 1 else 0

    def _find_stretches(self, sound: list[int], growing: bool) -> None:
        first = self._finder.find(sound, [])
        if sound and first != sound[0]:
            # The only clean moment may fall before the second sample or after the last.
            times = self._source.frames.times
            early = nearest(times, np.linspace(0, self._settings.interval_s, 5)[1:-1]).tolist()
            extra = {*early, 0 if growing else len(times) - 1} - set(sound)
            self._source.fetch(extra)
            self._inspect_around(extra, sound)
            first = self._finder.find(
                sorted({*sound, *(at for at in extra if not self._figures.bare(at).fault)}), []
            )
        if first is None:
            self.lack = self._finder.lack
            # Densities are still worth showing, against the first of the clearest frames.
            for at in near_crispest(self._finder.by_crispness(sound))[:1]:
                self.stand_in = FrameId(self._take_id, at)
            return
        found, explained = [first], set[int]()
        runs = self._claim(first, sorted({*sound, first}), explained)
        while runs:
            run = runs.pop(0)
            pool = [at for at in run if at not in explained]
            fresh = self._finder.find(pool, [first, *found[1:][-1:]]) if pool else None
            if fresh is not None:
                found.append(fresh)
                runs += self._claim(fresh, run, explained)

    def _claim(self, at: int, run: list[int], explained: set[int]) -> list[list[int]]:
        """Anchor the frames of a run that match a new reference, and return the runs between."""
        reference = FrameId(self._take_id, at)
        self._anchors[at] = reference
        for frame in self._measure(run, reference):
            verdict = failure(frame, self._settings)
            if self._matches(frame):
                self._anchors[frame.ordinal] = reference
            relit = verdict and verdict.reason is Reason.LIGHTING
            veiled = (frame.density or 0) > 0.2 and frame.doubt_px < 1 and frame.changed_share < 0.3
            if not verdict or verdict.reason not in SPOILT or (veiled and not relit):
                explained.add(frame.ordinal)
        return [list(rest) for held, rest in groupby(run, self._anchors.__contains__) if not held]

    def _matches(self, frame: Measurement) -> bool:
        return is_clear(frame, self._settings) and not failure(frame, self._settings)

    def _candidates(self, at: int, anchors: list[int]) -> list[FrameId]:
        if self._chosen:
            return [self._chosen.frame]
        if at in self._anchors:
            return [self._anchors[at]]
        index = bisect(anchors, at)
        bounds = [self._anchors[one] for one in anchors[max(0, index - 1) : index + 1]]
        return list(dict.fromkeys(bounds))

    def _place(self, ordinals: Iterable[int], origin: Origin) -> None:
        anchors = sorted(self._anchors)
        for references, group in groupby(
            sorted(ordinals), lambda at: self._candidates(at, anchors)
        ):
            run = list(group)
            if references:
                tries = [self._measure(run, reference) for reference in references]
                placed = [self._likeliest(options) for options in zip(*tries, strict=True)]
                placed = self._try_earlier(placed, references, anchors)
            elif self.stand_in:
                placed = [replace(one, reference=None) for one in self._measure(run, self.stand_in)]
            else:
                placed = [self._figures.bare(at) for at in run]
            self._frames |= {frame.ordinal: replace(frame, origin=origin) for frame in placed}

    def _try_earlier(
        self, placed: list[Measurement], tried: list[FrameId], anchors: list[int]
    ) -> list[Measurement]:
        """Give spoilt frames the stretch before the last, in case its change has been undone."""
        past = [self._anchors[at] for at in reversed(anchors) if at < placed[0].ordinal]
        earlier = next((reference for reference in past if reference not in tried), None)
        verdicts = {frame.ordinal: failure(frame, self._settings) for frame in placed}
        spoilt = [at for at, verdict in verdicts.items() if verdict and verdict.reason in SPOILT]
        again = self._measure(spoilt, earlier) if earlier else []
        better = {frame.ordinal: frame for frame in again if not failure(frame, self._settings)}
        return [better.get(frame.ordinal, frame) for frame in placed]

    def _likeliest(self, options: Sequence[Measurement]) -> Measurement:
        passing = [frame for frame in options if not failure(frame, self._settings)]
        if passing:
            return replace(passing[0], ambiguous=len(passing) > 1)
        return min(
            options,
            key=lambda one: (one.density is None, one.light_change > self._settings.light_change),
        )

    def _measure(self, ordinals: Sequence[int], reference: FrameId) -> list[Measurement]:
        return [self._lit(frame) for frame in self._figures.against(ordinals, reference)]

    def _lit(self, frame: Measurement) -> Measurement:
        if frame.reference is None:
            return frame
        own = frame.reference.take_id == self._take_id
        at, offset = (frame.reference.ordinal, 0) if own else self._level
        return replace(frame, light_change=offset + self.lighting.change(frame.ordinal, at))
