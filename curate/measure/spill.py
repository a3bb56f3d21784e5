"""Objects that are set down on the disk while a take is measured, so that memory stays flat."""

import pickle
import tempfile
from pathlib import Path
from typing import Generic, TypeVar

Held = TypeVar("Held")


class Spill(Generic[Held]):
    """A ring in a temporary file. Once it is full, new objects take the place of the oldest."""

    def __init__(self, folder: Path, most_bytes: float) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - `close` closes it.
        self._most_bytes, self._end = most_bytes, 0
        self._starts: dict[int, int] = {}

    def __contains__(self, key: int) -> bool:
        return key in self._starts

    def put(self, key: int, held: Held) -> None:
        """Set an object down."""
        if self._end > self._most_bytes:
            self._forget(self._end, float("inf"))
            self._end = 0
        start = self._file.seek(self._end)
        pickle.dump(held, self._file, pickle.HIGHEST_PROTOCOL)
        self._end = self._file.tell()
        self._forget(start, self._end)
        self._starts.pop(key, None)
        self._starts[key] = start

    def get(self, key: int) -> Held:
        """Return an object that it holds."""
        self._file.seek(self._starts[key])
        held: Held = pickle.load(self._file)
        return held

    def close(self) -> None:
        """Delete the file."""
        self._file.close()

    def _forget(self, start: int, end: float) -> None:
        """Forget the oldest objects, as far as they begin in this part of the file."""
        while self._starts and start <= self._starts[oldest := next(iter(self._starts))] < end:
            del self._starts[oldest]
