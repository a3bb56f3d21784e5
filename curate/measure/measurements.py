"""All that selection may know about a take, each thing measured when it is first asked for.

An answer depends on the footage, the ignored regions and the meter, and never on what was asked
before. So selection gives the same result whatever happens to be stored.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from curate.measure.packing import Record, pack, unpack
from curate.measure.records import Jump, LightShift, Sample, Timeline
from curate.project.records import FrameId
from smokekit.meter.reading import Reading
from smokekit.meter.version import METER_VERSION

if TYPE_CHECKING:
    from curate.measure.measurer import Measurer

Result = TypeVar("Result")


class NotMeasuredError(Exception):
    """Selection needs something that is not stored, and the pictures are not at hand."""


@dataclass(frozen=True)
class _Number:
    value: float


def renumbered(name: str, ids: Mapping[int, int]) -> str:
    """Return a measurement's name with another id for the take of its reference, if it has one."""
    return re.sub(r"(?<= reading \w{8} )\d+", lambda found: str(ids[int(found[0])]), name)


def _full_name(prefix: str, item: object) -> str:
    return f"{METER_VERSION} {prefix} {item}"


def no_pictures() -> "Measurer":
    """Refuse to measure."""
    raise NotMeasuredError


class Measurements:
    """One take's. `open_measurer` is called only if something is missing."""

    def __init__(
        self,
        take_id: int,
        ignored: Sequence[Sequence[float]],
        stored: Mapping[str, bytes],
        open_measurer: Callable[[], "Measurer"] = no_pictures,
    ) -> None:
        self.take_id = take_id
        self.fresh: dict[str, bytes] = {}
        """What has been measured since `stored`, by name."""
        self._stored, self._open_measurer = stored, open_measurer
        self._regions = hashlib.sha256(repr([*map(list, ignored)]).encode()).hexdigest()[:8]
        self._records: dict[str, list[Any]] = {}
        self._put_off: list[tuple[int, int]] | None = None

    @cached_property
    def timeline(self) -> Timeline:
        """When each frame was taken. It may be set, for a take that is still growing."""
        return self._one(Timeline, "timeline", lambda measurer: [measurer.timeline()])[0]

    def samples(self, ordinals: Sequence[int]) -> list[Sample]:
        """Return what each frame shows by itself."""
        found = self._many(Sample, "sample", ordinals, lambda measurer, its: measurer.samples(its))
        return [sample for (sample,) in found]

    def readings(self, ordinals: Sequence[int], reference: FrameId) -> list[list[Reading]]:
        """Return a reading for each eye of each frame, or none where the two sizes differ."""
        name = f"reading {self._regions} {reference.take_id} {reference.ordinal}"
        return self._many(
            Reading, name, ordinals, lambda measurer, its: measurer.readings(its, reference)
        )

    def haze(self, ordinal: int) -> float:
        """Return how smoky a frame looks alone, which is only a rough guide."""
        name = f"haze {ordinal}"
        return self._one(_Number, name, lambda measurer: [_Number(measurer.haze(ordinal))])[0].value

    def light_shift(self, first: int, last: int) -> LightShift:
        """Return how the light differs between two frames."""
        name = f"shift {first} {last}"
        return self._one(LightShift, name, lambda measurer: [measurer.light_shift(first, last)])[0]

    def jumps(self, first: int, last: int) -> list[Jump]:
        """Return the jumps of the light from one frame to another, by decoding those between."""
        name = f"jumps {first} {last}"
        stored_as = _full_name(name, "")
        if self._put_off is None or stored_as in self._records or stored_as in self._stored:
            return self._one(Jump, name, lambda measurer: measurer.jumps(first, last))
        self._open_measurer().expect_jumps(first, last)
        self._put_off.append((first, last))
        return []

    def with_jumps_last(self, select: Callable[[], Result]) -> Result:
        """Return what `select` returns, but sooner.

        It first runs as if the light never jumped where nobody has looked yet. The frames that it
        then asks for are decoded in one pass with that search. If a jump is found, it runs again.
        """
        self._put_off = put_off = list[tuple[int, int]]()
        try:
            result = select()
        finally:
            self._put_off = None
        found = [jump for gap in put_off for jump in self.jumps(*gap)]
        return select() if found else result

    def odd_frames(self, gaps: Sequence[tuple[int, int]]) -> list[int]:
        """Return, for those gaps that hold one, the frame that is least like both ends."""
        found = self._many(
            _Number,
            f"odd {self._regions}",
            gaps,
            lambda measurer, its: ([*map(_Number, odd)] for odd in measurer.odd_frames(its)),
        )
        return [int(odd.value) for inside in found for odd in inside]

    def _one(
        self, kind: type[Record], name: str, measure: Callable[["Measurer"], list[Record]]
    ) -> list[Record]:
        return self._many(kind, name, [""], lambda measurer, _: [measure(measurer)])[0]

    def _many(
        self,
        kind: type[Record],
        prefix: str,
        items: Sequence[Any],
        measure: Callable[["Measurer", list[Any]], Iterable[list[Record]]],
    ) -> list[list[Record]]:
        names = {item: _full_name(prefix, item) for item in items}
        unknown = {item: name for item, name in names.items() if name not in self._records}
        if missing := sorted(item for item, name in unknown.items() if name not in self._stored):
            for item, records in zip(missing, measure(self._open_measurer(), missing), strict=True):
                self._records[names[item]], self.fresh[names[item]] = records, pack(records)
        for name in unknown.values():
            if name not in self._records:
                self._records[name] = unpack(kind, self._stored[name])
        return [self._records[names[item]] for item in items]
