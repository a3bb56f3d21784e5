"""Recording to a file that is whole up to its last frame, whenever the writer dies.

The container is NUT: it takes every camera codec and the fast lossless ones, keeps fine
timestamps, never goes back to patch a header, and can be searched while it still grows.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import ColorRange, VideoReformatter

from smokekit.video.container import COLOUR_TAGS
from smokekit.video.frames import FIELDS_TAG, field_order

TICK_S = Fraction(1, 1_000_000)

# Each packed or half-planar layout, and the planar one that holds the same samples.
_PLANAR = {
    "yuyv422": "yuv422p",
    "uyvy422": "yuv422p",
    "yvyu422": "yuv422p",
    "nv12": "yuv420p",
    "nv21": "yuv420p",
    **{f"yuvj{chroma}p": f"yuv{chroma}p" for chroma in (420, 422, 444)},
    **dict.fromkeys(("bgr24", "rgb24", "bgr0", "rgb0", "0rgb", "bgra", "rgba", "argb"), "gbrp"),
}
_HEAD_ROOM_S = 10  # NUT refuses negative times, which reordered pictures would otherwise get.


@dataclass(frozen=True)
class CameraFrame:
    """One picture from a camera, compressed or raw, and when it was taken."""

    time_s: float
    data: "av.Packet[av.VideoStream] | av.VideoFrame"
    reorder_s: float = 0.0
    """How long before `time_s` it must be decoded."""

    @property
    def is_key(self) -> bool:
        """Whether it decodes without the shots before it."""
        return isinstance(self.data, av.VideoFrame) or self.data.is_keyframe


@dataclass(frozen=True)
class Encoding:
    """How a camera that is no FFmpeg stream compresses its pictures."""

    codec: str
    width: int
    height: int


class _HashedFile:
    def __init__(self, path: Path) -> None:
        self.file = path.open("xb", buffering=0)
        self.digest = hashlib.sha256()

    def write(self, data: bytes) -> int:
        rest = memoryview(data)
        while rest:
            written = self.file.write(rest)
            self.digest.update(rest[:written])
            rest = rest[written:]
        return len(data)


class ClipWriter:
    """Copies compressed shots untouched, and stores raw ones losslessly."""

    def __init__(self, path: Path, source: "av.VideoStream | Encoding", first: CameraFrame) -> None:
        self.start_s = first.time_s
        self._out = _HashedFile(path)
        self._container = av.open(
            self._out, "w", "nut", container_options={"flush_packets": "1"}, buffer_size=1 << 20
        )
        self._converter = VideoReformatter()
        self._last_dts = -1
        self._stream: Any
        if isinstance(first.data, av.VideoFrame):
            self._stream = self._lossless_stream(first.data, source)
        elif isinstance(source, Encoding):
            self._stream = self._container.add_mux_stream(
                source.codec, width=source.width, height=source.height
            )
        else:
            self._stream = self._container.add_stream_from_template(source, opaque=True)
        self._stream.time_base = TICK_S

    def _lossless_stream(
        self, frame: av.VideoFrame, source: "av.VideoStream | Encoding"
    ) -> av.VideoStream:
        layout = _PLANAR.get(frame.format.name, frame.format.name)
        fast = {supported.name for supported in av.Codec("ffvhuff", "w").video_formats or ()}
        even = frame.width % 2 == frame.height % 2 == 0
        stream: av.VideoStream = self._container.add_stream(
            "ffvhuff" if layout in fast and even else "ffv1"
        )
        stream.width, stream.height, stream.pix_fmt = frame.width, frame.height, layout
        if frame.format.name.startswith("yuvj"):
            frame.color_range = ColorRange.JPEG
        stream.metadata.update({name: str(int(getattr(frame, name))) for name in COLOUR_TAGS})
        if not isinstance(source, Encoding):
            stream.metadata[FIELDS_TAG] = field_order(source)
            if source.sample_aspect_ratio:
                stream.codec_context.sample_aspect_ratio = source.sample_aspect_ratio
        stream.codec_context.time_base = TICK_S
        stream.codec_context.gop_size, stream.codec_context.thread_count = 1, 1
        return stream

    def write(self, shot: CameraFrame) -> tuple[int, int]:
        """Store a shot. Return the timestamps, in ticks, at which it is shown and decoded."""
        pts = round((shot.time_s - self.start_s + _HEAD_ROOM_S) / TICK_S)
        self._last_dts = max(pts - round(shot.reorder_s / TICK_S), self._last_dts + 1)
        pts = max(pts, self._last_dts)
        if isinstance(shot.data, av.VideoFrame):
            frame = self._converter.reformat(
                shot.data,
                format=self._stream.pix_fmt,
                src_color_range=shot.data.color_range,
                dst_color_range=shot.data.color_range,
                threads=1,
            )
            frame.pts, frame.time_base = pts, TICK_S
            packets = self._stream.encode(frame)
        else:
            packets = [av.Packet(bytes(shot.data))]
            packets[0].is_keyframe = shot.is_key
        for packet in packets:
            packet.stream, packet.time_base = self._stream, TICK_S
            packet.pts, packet.dts = pts, self._last_dts
            self._container.mux_one(packet)
        return pts, self._last_dts

    def sync(self) -> None:
        """Wait until what has been written is on the disk. Any thread may call this."""
        os.fsync(self._out.file.fileno())

    def close(self) -> str:
        """Finish the file, and return its SHA-256."""
        with self._out.file:
            with suppress(av.FFmpegError, OSError):  # On a full disk, NUT can do without its end.
                self._container.close()
            self.sync()
        return self._out.digest.hexdigest()
