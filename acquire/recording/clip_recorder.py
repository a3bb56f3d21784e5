"""Recording one camera into one clip, and the news of it that a take is told."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import av

from hardware.cameras.base import Camera
from hardware.rig import CameraConfig
from smokekit.arrays import Picture
from smokekit.video.frames import FrameConverter, conversion_of
from smokekit.video.writer import CameraFrame, ClipWriter, Encoding

_PREVIEW_WIDTH = 640


@dataclass(frozen=True)
class ClipStarted:
    """A view has a new clip."""

    view: int
    path: Path
    facts: dict[str, Any]


@dataclass(frozen=True)
class FrameWritten:
    """A frame is in a view's clip."""

    view: int
    pts: int
    dts: int
    key: bool
    lost: int
    """How many frames went missing just before it."""


@dataclass(frozen=True)
class ClipClosed:
    """A view's clip is finished."""

    view: int
    sha256: str


@dataclass(frozen=True)
class PreviewReady:
    """A view's latest picture, thinned."""

    view: int
    time_s: float
    picture: Picture


@dataclass(frozen=True)
class RecordingStopped:
    """A camera or the disk has stopped, with the cause, or a replayed file has ended."""

    cause: str | None
    for_good: bool


RecorderEvent = ClipStarted | FrameWritten | ClipClosed | PreviewReady | RecordingStopped


def preview_width(config: CameraConfig) -> int:
    """Return the width that previews are thinned to. Interleaved eyes cannot be thinned."""
    return {"interleaved": 0, "side-by-side": 2 * _PREVIEW_WIDTH}.get(config.layout, _PREVIEW_WIDTH)


def clip_place(path: Path) -> tuple[int, float]:
    """Return a clip's view and when it began. Its name holds both, to survive a crash."""
    view, microseconds = path.stem.split("-", 1)
    return int(view), int(microseconds) / 1e6


class ClipRecorder:
    """Writes a camera's shots, and counts the gaps between them. With no folder, writes none."""

    def __init__(self, folder: Path | None, view: int, camera: Camera) -> None:
        self._folder, self._view, self._camera = folder, view, camera
        self.writer: ClipWriter | None = None
        self._last_s = 0.0
        self._spacings_s: deque[float] = deque([1 / camera.facts["fps"]] * 3, maxlen=15)

    def write(self, shot: CameraFrame) -> list[RecorderEvent]:
        """Store a shot. Those before the first keyframe cannot be decoded, and are left out."""
        events: list[RecorderEvent] = []
        decode_s, lost = shot.time_s - shot.reorder_s, 0
        if self.writer is None:
            if not shot.is_key or self._folder is None:
                return events
            path = self._folder / f"{self._view}-{round(shot.time_s * 1e6)}.nut"
            self.writer = ClipWriter(path, self._camera.source, shot)
            events.append(ClipStarted(self._view, path, self._camera.facts))
        else:
            # The usual spacing is measured, since dim light makes cameras slower than they claim.
            self._spacings_s.append(decode_s - self._last_s)
            lost = max(0, int(self._spacings_s[-1] / max(median(self._spacings_s), 1e-4) + 0.3) - 1)
        self._last_s = decode_s
        if shot.time_s < self.writer.start_s:
            return events  # It is predicted from a picture before the first.
        return [*events, FrameWritten(self._view, *self.writer.write(shot), shot.is_key, lost)]

    def close(self) -> list[RecorderEvent]:
        """Finish the clip, if one began."""
        writer, self.writer = self.writer, None
        return [ClipClosed(self._view, writer.close())] if writer else []


class PreviewDecoder:
    """Turns shots into thinned pictures. Compressed ones must come unbroken from a keyframe."""

    def __init__(self, source: "av.VideoStream | Encoding", width: int) -> None:
        self._source, self._width = source, width
        self._decoder: Any = None
        self._converter: FrameConverter | None = None

    def picture(self, shot: CameraFrame, wanted: bool = True) -> Picture | None:
        """Decode a shot, and return the newest picture if it is `wanted` and there is one."""
        frames = (
            [shot.data] if isinstance(shot.data, av.VideoFrame) else self._decode(bytes(shot.data))
        )
        if not (frames and wanted):
            return None
        if not self._converter:
            stream = None if isinstance(self._source, Encoding) else self._source
            self._converter = FrameConverter(conversion_of(stream, frames))
        return self._converter.picture(frames[-1], self._width)

    def _decode(self, data: bytes) -> list[av.VideoFrame]:
        if self._decoder is None and isinstance(self._source, Encoding):
            self._decoder = av.CodecContext.create(self._source.codec, "r")
        elif self._decoder is None:
            assert not isinstance(self._source, Encoding)
            known = self._source.codec_context
            self._decoder = av.CodecContext.create(known.name, "r")
            for name in ("extradata", "width", "height", "codec_tag", "bits_per_coded_sample"):
                if getattr(known, name):
                    setattr(self._decoder, name, getattr(known, name))
        try:
            return list(self._decoder.decode(av.Packet(data)))
        except av.FFmpegError:
            return []
