"""A clip's frame table: row N describes the Nth picture in display order."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ROW = np.dtype([("pts", "<i8"), ("time_s", "<f8"), ("key", "?")])


class Wanted(NamedTuple):
    """A picture that is to be read."""

    ordinal: int
    width: int = 0
    """If given, the picture is thinned to about this many columns, and no fewer."""


@dataclass(frozen=True)
class FrameTable:
    """Each picture's timestamp in the file, its time from the first picture, and its key flag."""

    rows: NDArray[Any]

    @classmethod
    def of(cls, pts: ArrayLike, time_s: ArrayLike, key: ArrayLike) -> Self:
        """Build a table from its columns."""
        rows = np.zeros(np.size(time_s), _ROW)
        rows["pts"], rows["time_s"], rows["key"] = pts, time_s, key
        return cls(rows)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        """Read what `to_bytes` wrote."""
        return cls(np.frombuffer(zlib.decompress(stored), _ROW))

    def to_bytes(self) -> bytes:
        """Return the table as the index stores it."""
        return zlib.compress(self.rows.tobytes(), 1)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def seekable(self) -> bool:
        """Whether timestamps tell the pictures apart. If not, they are decoded in order."""
        return bool((np.diff(self.rows["pts"]) > 0).all())

    @property
    def duration_s(self) -> float:
        """The time from the first picture to the end of the last."""
        times = self.rows["time_s"]
        return float(times[-1] + (np.median(np.diff(times)) if len(times) > 1 else 0))


def decoding_runs(starts: NDArray[Any], ordinals: Sequence[int]) -> list[list[int]]:
    """Split rising ordinals wherever a seek saves decoding. `starts` is from `keyframe_before`."""
    wanted = np.array(ordinals)
    jumps = np.flatnonzero(starts[wanted[1:]] > wanted[:-1] + 1) + 1
    return [run.tolist() for run in np.split(wanted, jumps)]


def keyframe_before(key: NDArray[Any]) -> NDArray[Any]:
    """Return, for each picture, the ordinal at which decoding must start to reach it."""
    return np.maximum.accumulate(np.where(key, np.arange(len(key)), 0))
