"""Where measuring gets its frames from."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import cv2
from numpy.typing import NDArray

from curate.measure.light import miniature
from curate.measure.scans import Scans
from curate.measure.spill import Spill
from smokekit.arrays import Field
from smokekit.meter.pyramid import Pyramid, build_pyramid
from smokekit.progress import Progress, silent
from smokekit.video.footage import Frame
from smokekit.video.table import Wanted

SPILL_BYTES = 200_000_000

_THUMBNAIL_WIDTH = 192


class Frames(Protocol):
    """Frames by ordinal: a take's stored footage, or a live take's buffer."""

    @property
    def times(self) -> NDArray[Any]:
        """Each frame's time in seconds."""

    @property
    def cost(self) -> NDArray[Any]:
        """How many other frames must be decoded to reach each frame."""

    def read_each(self, wanted: Iterable[Wanted]) -> Iterator[Frame]:
        """Yield a frame for each of `wanted`, in their sorted order."""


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
    """Decodes the wanted frames, and keeps the latest of them reduced."""

    def __init__(
        self,
        frames: Frames,
        scratch: Path,
        progress: Progress = silent,
        on_decoded: Callable[[Frame], None] = lambda frame: None,
    ) -> None:
        self.frames = frames
        self.scans = Scans(lambda wanted: self.frames.read_each(wanted))
        self.progress = progress
        self.thumbnails: dict[int, bytes] = {}
        self._on_decoded = on_decoded
        scratch.mkdir(parents=True, exist_ok=True)
        self._reduced = Spill[Reduced](scratch, SPILL_BYTES)
        self._miniatures = Spill[list[Field]](scratch, math.inf)

    def close(self) -> None:
        """Delete the kept frames."""
        self._reduced.close()
        self._miniatures.close()

    def stream(self, ordinals: Sequence[int], step: str = "") -> Iterator[Reduced]:
        """Yield rising frames. Those that are not kept are decoded in one pass."""
        missing = {at for at in ordinals if at not in self._reduced}
        decoded = self.scans.whole(missing) if missing else iter(())
        for done, at in enumerate(ordinals, 1):
            yield self._keep(next(decoded)) if at in missing else self.reduced(at)
            if step:
                self.progress(step, done, len(ordinals))

    def reduced(self, ordinal: int) -> Reduced:
        """Return one frame, reduced."""
        if ordinal in self._reduced:
            return self._reduced.get(ordinal)
        return self._keep(next(self.scans.whole([ordinal])))

    def miniatures(self, ordinal: int) -> list[Field]:
        """Return what shows a change of light in each eye of a frame."""
        if ordinal not in self._miniatures:
            self.reduced(ordinal)
        return self._miniatures.get(ordinal)

    def _keep(self, frame: Frame) -> Reduced:
        self._reduced.put(frame.ordinal, reduced := Reduced.of(frame))
        if frame.ordinal not in self._miniatures:
            self._miniatures.put(frame.ordinal, [miniature(eye.small) for eye in reduced.eyes])
            self.thumbnails[frame.ordinal] = thumbnail(reduced.eyes[0])
            self._on_decoded(frame)
        return reduced


def thumbnail(pyramid: Pyramid) -> bytes:
    """Return a small JPEG of a picture."""
    scale = _THUMBNAIL_WIDTH / max(pyramid.size)
    width, height = (max(1, round(side * scale)) for side in pyramid.size)
    picture = cv2.resize(pyramid.small, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
