"""Each frame's figures against a reference, measured once and remembered."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean

import cv2
import numpy as np

from curate.measure.source import Sight, Source, perceptual_hash
from curate.project.records import MAP_SIZE, FrameId, Measurement, Origin
from smokekit.arrays import Field
from smokekit.meter.meter import Meter, Reading, Region
from smokekit.meter.version import METER_VERSION

_BATCH = 16
_NO_DOUBT_LIMIT_PX = 999.0


@dataclass(frozen=True)
class Chosen:
    """A reference that a person chose, from this take or another."""

    frame: FrameId
    sight: Sight


class Figures:
    """Runs the meter on a take's frames."""

    def __init__(self, source: Source, ignored: Sequence[Region], chosen: Chosen | None) -> None:
        self._source, self._ignored, self._chosen = source, ignored, chosen
        self._meters = lru_cache(3)(self._make_meters)
        self._known: dict[tuple[int, FrameId], Measurement] = {}
        self._plain: dict[int, Measurement] = {}
        self.print_chance = 0.0
        """The most that any frame has suggested a black border or burnt-in text."""

    def bare(self, at: int) -> Measurement:
        """Return what is known of a frame with no reference."""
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

    def against(self, ordinals: Sequence[int], reference: FrameId) -> list[Measurement]:
        """Return frames' figures against a reference, all but the change of light."""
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
            chances = (one.print_chance for eye in by_eye for one in eye)
            self.print_chance = max([self.print_chance, *chances])
            for at in sights:
                frame = replace(self.bare(at), reference=reference)
                measurable = at in readings and not frame.fault
                self._known[at, reference] = (
                    _with_readings(frame, readings[at]) if measurable else frame
                )
            self._source.progress("Measuring", start + len(sights), len(fresh))
        return [self._known[at, reference] for at in ordinals]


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
