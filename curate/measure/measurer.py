"""Measures what `Measurements` lacks. Only this part of curation needs pictures and networks."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import cv2
import numpy as np

from curate.measure.hashing import perceptual_hash
from curate.measure.light import find_jumps, light_shift, miniature
from curate.measure.records import Jump, LightShift, Sample, Timeline
from curate.measure.scans import SCAN_WIDTH, Scanned
from curate.measure.source import Reduced, Source
from curate.project.records import FrameId
from smokekit.arrays import Field, Region
from smokekit.meter.meter import Meter, has_texture, single_frame_density, texture_by_tile, warm_up
from smokekit.meter.reading import Reading
from smokekit.video.footage import Frame
from smokekit.video.table import Wanted

_BATCH = 16
_KEPT_METERS = 3
_JUMP_SPACING_S = 0.08
_ADJACENT_S = 0.26  # Frames further apart than this can differ by a sudden puff of smoke.
_PUFF_SPACING_S = 0.5
_ODD_LEVELS = 8  # Over 1% of the picture. Noise and compression leave about 3.


class Measurer:
    """For one take. It treats each eye alike."""

    def __init__(
        self,
        take_id: int,
        source: Source,
        ignored: Sequence[Region],
        borrow: Callable[[FrameId], Frame],
    ) -> None:
        """`borrow` returns a frame of another take."""
        warm_up()
        self._take_id, self._source, self._ignored, self._borrow = take_id, source, ignored, borrow
        self._meters: dict[FrameId, list[Meter]] = {}
        self._jumps: dict[tuple[int, int], list[Jump] | None] = {}

    def timeline(self) -> Timeline:
        """Return when each frame was taken."""
        return Timeline(self._source.frames.times, self._source.frames.cost)

    def samples(self, ordinals: Sequence[int]) -> Iterator[list[Sample]]:
        """Yield what each frame shows by itself."""
        for frame in self._source.stream(ordinals, "Reading frames"):
            smalls = [eye.small for eye in frame.eyes]
            texture = np.array([texture_by_tile(small) for small in smalls], np.float16)
            blacks = (np.minimum.reduce(cv2.split(small)) for small in smalls)
            darkest = [cv2.resize(black, (16, 9), interpolation=cv2.INTER_AREA) for black in blacks]
            blank = not all(map(has_texture, frame.eyes))
            phash = perceptual_hash(smalls[0])
            yield [Sample(phash, frame.fault, blank, texture, np.array(darkest))]

    def readings(self, ordinals: Sequence[int], reference: FrameId) -> Iterator[list[Reading]]:
        """Yield a reading for each eye of each frame, or none where the two sizes differ."""
        meters = self._meters_of(reference)
        sizes = [meter.reference.size for meter in meters]
        stream = self._source.stream(ordinals)
        for start in range(0, len(ordinals), _BATCH):
            frames = list(islice(stream, _BATCH))
            fits = [[eye.size for eye in frame.eyes] == sizes for frame in frames]
            fitting = [frame for frame, fit in zip(frames, fits, strict=True) if fit]
            by_eye = [
                iter(meter.read([frame.eyes[eye] for frame in fitting]) if fitting else ())
                for eye, meter in enumerate(meters)
            ]
            yield from ([next(eye) for eye in by_eye if fit] for fit in fits)
            self._source.progress("Measuring", start + len(frames), len(ordinals))

    def haze(self, ordinal: int) -> float:
        """Return how smoky a frame looks alone."""
        return round(max(map(single_frame_density, self._source.reduced(ordinal).eyes)), 3)

    def light_shift(self, first: int, last: int) -> LightShift:
        """Return how the light differs between two frames."""
        return light_shift(self._source.miniatures(first), self._source.miniatures(last))

    def expect_jumps(self, first: int, last: int) -> None:
        """Say that `jumps` will be asked, so that it can share the decoding of other frames."""
        if (first, last) in self._jumps:
            return
        spacing_s, count = self._spacing_s(first, last), len(self._source.frames.times)
        # Sparse frames need their neighbours, to tell a jump from the smoke's own pace.
        margin = 2 if spacing_s > _ADJACENT_S else 0
        low, high = max(0, first - margin), min(count - 1, last + margin)
        wanted = [*range(low, high, max(1, round(_JUMP_SPACING_S / spacing_s))), high]

        def judge(frames: Scanned) -> None:
            self._source.progress("Checking the light", first, count)
            found = find_jumps(frames, adjacent=not margin)
            inside = [jump for jump in found if first <= jump.before and jump.after <= last]
            self._jumps[first, last] = inside

        self._jumps[first, last] = None
        self._source.scans.add(wanted, judge)

    def jumps(self, first: int, last: int) -> list[Jump]:
        """Return the jumps of the light from one frame to another."""
        self.expect_jumps(first, last)
        if self._jumps[first, last] is None:
            self._source.scans.finish()
        found = self._jumps.pop((first, last))
        assert found is not None
        return found

    def odd_frames(self, gaps: Sequence[tuple[int, int]]) -> Iterator[list[int]]:
        """Yield for each gap the frame that is least like both its ends, if it is unlike enough."""
        strides = [max(1, round(_PUFF_SPACING_S / self._spacing_s(*gap))) for gap in gaps]
        runs = [
            range(first + stride, last - stride // 2, stride)
            for (first, last), stride in zip(gaps, strides, strict=True)
        ]
        frames = self._source.frames.read_each(Wanted(at, SCAN_WIDTH) for run in runs for at in run)
        for done, (gap, run) in enumerate(zip(gaps, runs, strict=True)):
            self._source.progress("Looking between samples", done, len(gaps))
            ends, oddness = np.array([self._source.miniatures(at) for at in gap]), {}
            for frame in (frame for frame in islice(frames, len(run)) if not frame.fault):
                seen = np.array([miniature(eye) for eye in frame.eyes])
                beyond = np.maximum(seen - ends.max(0), ends.min(0) - seen).mean(3)
                if np.quantile(self._watched(beyond), 0.99) > _ODD_LEVELS:
                    oddness[frame.ordinal] = beyond.clip(0).mean()
            yield sorted(oddness, key=oddness.__getitem__)[-1:]

    def _watched(self, maps: Field) -> Field:
        rows, columns = maps.shape[1:]
        for left, top, right, bottom in self._ignored:
            down = slice(int(top * rows), int(bottom * rows) + 1)
            maps[:, down, int(left * columns) : int(right * columns) + 1] = 0
        return maps

    def _spacing_s(self, first: int, last: int) -> float:
        times = self._source.frames.times
        return max(float(times[last] - times[first]) / (last - first), 1e-6)

    def _meters_of(self, reference: FrameId) -> list[Meter]:
        if not (meters := self._meters.pop(reference, None)):
            own = reference.take_id == self._take_id
            frame = (
                self._source.reduced(reference.ordinal)
                if own
                else Reduced.of(self._borrow(reference))
            )
            meters = [Meter(eye, self._ignored) for eye in frame.eyes]
        self._meters = dict([*self._meters.items(), (reference, meters)][-_KEPT_METERS:])
        return meters
