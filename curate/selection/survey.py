"""Measuring a take: its samples, its stretches with their references, and the frames between."""

import math
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from statistics import fmean
from typing import Any

import cv2
import numpy as np

from common.arrays import Field
from curate.index.records import MAP_SIZE, FrameId, Measurement, Origin, Reason
from curate.selection.checks import SPOILT, failure, is_clear, is_plain_dimming
from curate.selection.lighting import Lighting
from curate.selection.references import Lack, ReferenceFinder, near_crispest
from curate.selection.rules import select
from curate.selection.sampler import interval_samples, probes
from curate.selection.settings import Settings
from curate.selection.source import Sight, Source, perceptual_hash
from smoke.meter.look import Look
from smoke.meter.meter import Meter, Reading, Region
from smoke.meter.version import METER_VERSION
from video.footage import nearest

_BATCH = 16
_ROUNDS = 9
_NO_DOUBT_LIMIT_PX = 999.0


@dataclass(frozen=True)
class Chosen:
    """A reference that a person chose, from this take or another."""

    frame: FrameId
    sight: Sight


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
        self._take_id, self._source, self._settings = take_id, source, settings
        self._ignored, self._chosen = ignored, chosen
        self.lighting = Lighting(source)
        self.lack: Lack | None = None
        """Why the take has no reference, if it has none."""
        self._finder = ReferenceFinder(source, self.lighting, settings, ignored, previous)
        self._meters = lru_cache(3)(self._make_meters)
        self._known: dict[tuple[int, FrameId], Measurement] = {}
        self._plain: dict[int, Measurement] = {}
        self._frames: dict[int, Measurement] = {}
        self._anchors: dict[int, FrameId] = {}
        """The frames that match a reference with no smoke between. They bound its stretch."""
        self._stand_in: FrameId | None = None
        self._level: tuple[int, float] = (0, 0.0)
        """A frame of this take, and how its light differs from that of a borrowed reference."""

    @property
    def measurements(self) -> list[Measurement]:
        """Every frame considered, in order."""
        return [self._frames[at] for at in sorted(self._frames)]

    def state(self) -> dict[str, Any]:
        """Return what `resume` needs beside the measurements, in a form that JSON holds."""
        return {"steps": self.lighting.steps, "level": self._level}

    def resume(self, measurements: Sequence[Measurement], state: dict[str, Any]) -> None:
        """Go on from an earlier `run`, to `add` frames."""
        self.lighting = Lighting(self._source, state["steps"])
        self._level = tuple(state["level"])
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
        self._source.fetch(samples)
        sound = [at for at in samples if not self._unmeasured(at).fault]
        self.lighting.inspect(sound)
        self._frames, self._anchors, self._stand_in, self.lack = {}, {}, None, None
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
        order = sorted({*known, *(at for at in fresh if not self._unmeasured(at).fault)})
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
                sorted({*sound, *(at for at in extra if not self._unmeasured(at).fault)}), []
            )
        if first is None:
            self.lack = self._finder.lack
            # Densities are still worth showing, against the first of the clearest frames.
            for at in near_crispest(self._finder.by_crispness(sound))[:1]:
                self._stand_in = FrameId(self._take_id, at)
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
            elif self._stand_in:
                placed = [
                    replace(one, reference=None) for one in self._measure(run, self._stand_in)
                ]
            else:
                placed = [self._unmeasured(at) for at in run]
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

    def _unmeasured(self, at: int) -> Measurement:
        if at not in self._plain:
            sight, times = self._source.sight(at), self._source.frames.times
            phash = perceptual_hash(sight.eyes[0].small)
            time_s = float(times[at] - times[0])
            self._plain[at] = Measurement(
                at, time_s, Origin.INTERVAL, phash, meter_version=METER_VERSION, fault=sight.fault
            )
        return self._plain[at]

    def _make_meters(self, reference: FrameId) -> list[Meter]:
        sight = self._chosen.sight if self._chosen else self._source.sight(reference.ordinal)
        return [Meter(eye, self._ignored) for eye in sight.eyes]

    def _measure(self, ordinals: Sequence[int], reference: FrameId) -> list[Measurement]:
        fresh = [at for at in ordinals if (at, reference) not in self._known]
        for start in range(0, len(fresh), _BATCH):
            meters = self._meters(reference)
            sights = {at: self._source.sight(at) for at in fresh[start : start + _BATCH]}
            sizes = [meter.reference.size for meter in meters]
            fitting = [at for at, one in sights.items() if [eye.size for eye in one.eyes] == sizes]
            by_eye = [
                meter.read([sights[at].eyes[eye] for at in fitting])
                for eye, meter in enumerate(meters)
                if fitting
            ]
            readings = dict(zip(fitting, zip(*by_eye, strict=True), strict=True))
            for at in sights:
                frame = replace(self._unmeasured(at), reference=reference)
                measurable = at in readings and not frame.fault
                self._known[at, reference] = (
                    _with_readings(frame, readings[at]) if measurable else frame
                )
            self._source.progress("Measuring", start + len(sights), len(fresh))
        return [self._lit(self._known[at, reference]) for at in ordinals]

    def _lit(self, frame: Measurement) -> Measurement:
        if frame.reference is None:
            return frame
        own = frame.reference.take_id == self._take_id
        at, offset = (frame.reference.ordinal, 0) if own else self._level
        return replace(frame, light_change=offset + self.lighting.change(frame.ordinal, at))


def _with_readings(frame: Measurement, eyes: Sequence[Reading]) -> Measurement:
    """Fill in a frame's figures. A stereo frame is as spoilt as its worse eye."""
    worst = max(eyes, key=lambda eye: (eye.changed_share, eye.warp_px))
    shakiest = max(eyes, key=lambda eye: eye.shift_px - 2 * eye.doubt_px)
    column, row = (
        math.floor(share * cells) for share, cells in zip(worst.spot, MAP_SIZE, strict=True)
    )
    residual = np.max([cv2.dilate(eye.residual, np.ones((3, 3), np.uint8)) for eye in eyes], 0)
    return replace(
        frame,
        density=fmean(eye.density for eye in eyes),
        peak=max(eye.peak for eye in eyes),
        contrast=fmean(eye.contrast for eye in eyes),
        airlight=fmean(eye.airlight for eye in eyes),
        shift_px=shakiest.shift_px,
        doubt_px=min(shakiest.doubt_px, _NO_DOUBT_LIMIT_PX),
        changed_share=worst.changed_share,
        warp_px=max(eye.warp_px for eye in eyes),
        spot=row * MAP_SIZE[0] + column,
        transmission=_stored_map(255 * np.mean([eye.transmission for eye in eyes], 0)),
        residual=_stored_map(8 * residual),
    )


def _stored_map(values: Field) -> bytes:
    small = cv2.resize(values.astype(np.float32), MAP_SIZE, interpolation=cv2.INTER_AREA)
    return small.round().clip(0, 255).astype(np.uint8).tobytes()
