"""Runs of frames that are looked through small.

They are decoded together with the whole frames that lie among them, since reaching one frame
decodes all those since its keyframe.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from curate.measure.light import miniature
from smokekit.arrays import Field
from smokekit.video.footage import Frame
from smokekit.video.table import Wanted

SCAN_WIDTH = 256

Scanned = list[tuple[int, list[Field]]]
"""The ordinal of each undamaged frame of a run, with each eye's miniature."""


@dataclass(frozen=True, eq=False)
class _Scan:
    ordinals: Sequence[int]
    done: Callable[[Scanned], None]


class Scans:
    """The runs that wait to be looked through."""

    def __init__(self, read: Callable[[Iterable[Wanted]], Iterator[Frame]]) -> None:
        self._read = read
        self._waiting: list[_Scan] = []

    def add(self, ordinals: Sequence[int], done: Callable[[Scanned], None]) -> None:
        """Put a run of rising ordinals in line. `done` is called once it has been decoded."""
        self._waiting.append(_Scan(ordinals, done))

    def whole(self, ordinals: Collection[int]) -> Iterator[Frame]:
        """Yield whole frames in rising order, and finish the runs that any of them lies in."""
        passed = [
            scan
            for scan in self._waiting
            if any(scan.ordinals[0] < at < scan.ordinals[-1] for at in ordinals)
        ]
        frames, last = self._decode(ordinals, passed), max(ordinals, default=0)
        for frame in frames:
            if frame.ordinal == last:
                list(frames)  # The caller has no reason to come back after its last frame.
            yield frame

    def finish(self) -> None:
        """Decode all the runs that still wait."""
        list(self._decode((), [*self._waiting]))

    def _decode(self, whole: Collection[int], scans: list[_Scan]) -> Iterator[Frame]:
        holders, seen = defaultdict(list), defaultdict[_Scan, Scanned](list)
        for scan in scans:
            for at in scan.ordinals:
                holders[at].append(scan)
        wanted = sorted(chain(map(Wanted, whole), (Wanted(at, SCAN_WIDTH) for at in holders)))
        for (at, width), frame in zip(wanted, self._read(wanted), strict=True):
            if not width:
                yield frame
                continue
            shown = [] if frame.fault else [(at, [miniature(eye) for eye in frame.eyes])]
            for scan in holders[at]:
                seen[scan] += shown
                if at == scan.ordinals[-1] and scan in self._waiting:
                    self._waiting.remove(scan)
                    scan.done(seen.pop(scan))
