"""Where measuring gets its frames from."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import cv2
from numpy.typing import NDArray

from smokekit.meter.pyramid import Pyramid, build_pyramid
from smokekit.progress import Progress, silent
from smokekit.video.footage import Frame

_THUMBNAIL_WIDTH = 192


class Frames(Protocol):
    """Frames by ordinal: a take's stored footage, or a live take's buffer."""

    @property
    def times(self) -> NDArray[Any]:
        """Each frame's time in seconds."""

    @property
    def cost(self) -> NDArray[Any]:
        """How many other frames must be decoded to reach each frame."""

    def read(self, ordinals: Iterable[int], width: int = 0) -> Iterator[Frame]:
        """Yield these frames in rising order, at least `width` wide if that is given."""


@dataclass(frozen=True)
class Reduced:
    """A frame, reduced to what measuring needs."""

    eyes: tuple[Pyramid, ...]
    fault: str | None

    @classmethod
    def of(cls, frame: Frame) -> Self:
        """Reduce a frame."""
        return cls(tuple(map(build_pyramid, frame.eyes)), frame.fault)


class Source:
    """Decodes each wanted frame once, and keeps it reduced on disk so that memory stays flat."""

    def __init__(
        self,
        frames: Frames,
        scratch: Path,
        progress: Progress = silent,
        on_decoded: Callable[[Frame], None] = lambda frame: None,
    ) -> None:
        self.frames = frames
        self.progress = progress
        self.thumbnails: dict[int, bytes] = {}
        self._on_decoded = on_decoded
        scratch.mkdir(parents=True, exist_ok=True)
        self._spill = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115 - `close` closes it.
        self._offsets: dict[int, int] = {}

    def close(self) -> None:
        """Delete the kept frames."""
        self._spill.close()

    def fetch(self, ordinals: Iterable[int], step: str = "Reading frames") -> None:
        """Decode these frames in one pass, ahead of their use."""
        missing = set(ordinals) - self._offsets.keys()
        for done, frame in enumerate(self.frames.read(missing) if missing else (), 1):
            reduced = Reduced.of(frame)
            self._offsets[frame.ordinal] = self._spill.seek(0, 2)
            pickle.dump(reduced, self._spill, pickle.HIGHEST_PROTOCOL)
            self.thumbnails[frame.ordinal] = thumbnail(reduced.eyes[0])
            self._on_decoded(frame)
            self.progress(step, done, len(missing))

    def reduced(self, ordinal: int) -> Reduced:
        """Return one frame, reduced."""
        self.fetch([ordinal])
        self._spill.seek(self._offsets[ordinal])
        reduced: Reduced = pickle.load(self._spill)
        return reduced


def thumbnail(pyramid: Pyramid) -> bytes:
    """Return a small JPEG of a picture."""
    scale = _THUMBNAIL_WIDTH / max(pyramid.size)
    width, height = (max(1, round(side * scale)) for side in pyramid.size)
    picture = cv2.resize(pyramid.small, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
