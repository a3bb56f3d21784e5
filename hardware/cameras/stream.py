"""Every real camera is an FFmpeg stream: a device, a network address, a pipe or a file."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av

from hardware.cameras.base import CameraError
from hardware.cameras.kinds import CameraKind, Started
from smokekit.errors import SmokepairError
from smokekit.video.container import packets
from smokekit.video.errors import check_size
from smokekit.video.writer import CameraFrame

_REPLAY_BUFFER_FRAMES = 4
_RAW_CODECS = {"rawvideo", "v210", "wrapped_avframe"}
_MOST_FPS = 1000
_NOT_READY_S = 0.002


class StreamCamera:
    """A camera's packets, on the computer's clock. Raw ones become frames; none is recompressed."""

    def __init__(self, kind: CameraKind, started: Started) -> None:
        self._kind, self._cleanup = kind, ExitStack()
        try:
            self._container = self._cleanup.enter_context(kind.open(self._cleanup, started))
            if not self._container.streams.video:
                raise CameraError("it sends no video")
            self.source = self._container.streams.video[0]
            if not (self.source.codec_context and self.source.width):
                raise CameraError("it sent no keyframe; set it to send one every 2 s")
            check_size(Path(kind.name), (self.source.width, self.source.height))
        except (av.FFmpegError, OSError, SmokepairError) as error:
            failure = self._failure("cannot be opened", error)
            self.close()
            raise failure from None  # FFmpeg's error holds the address, with its password.
        # A camera that states no rate seems to have that of its clock.
        rates = self.source.guessed_rate, self.source.average_rate, kind.config.fps, 30
        self._period_s = 1 / float(next(rate for rate in rates if rate and rate <= _MOST_FPS))
        codec = self.source.codec_context
        self.facts: dict[str, Any] = {
            "codec": codec.name,
            "pixel_format": codec.pix_fmt,
            "size": (self.source.width, self.source.height),
            "fps": round(1 / self._period_s, 3),
        }
        self._shots = self._replay() if kind.replayed else self._live()

    def read(self) -> CameraFrame | None:
        """Wait for the next shot. Return None when a file or a program has come to its end."""
        try:
            if shot := next(self._shots, None):
                return shot
        except (av.FFmpegError, OSError) as error:
            raise self._failure("stopped", error) from None
        if self._kind.has_finished():
            return None
        raise self._failure("stopped", CameraError("its stream ended"))

    def close(self) -> None:
        """Release it."""
        self._cleanup.close()

    def _failure(self, what: str, error: Exception) -> CameraError:
        cause = self._kind.explain(getattr(error, "strerror", None) or str(error))
        return CameraError(f"The camera {self._kind.name} {what}: {cause}")

    def _packets(self) -> "Iterator[av.Packet[av.VideoStream]]":
        while True:
            try:
                yield from packets(self._container, self.source)
                return
            except BlockingIOError:  # macOS does not wait for a frame.
                time.sleep(_NOT_READY_S)

    def _stamped(self) -> "Iterator[tuple[float, float, av.Packet[av.VideoStream]]]":
        """Yield each packet with the times, on the stream's own clock, to show and to decode it."""
        tick_s, decode_s = float(self.source.time_base or 0), None
        lead_s = self._period_s * self.source.codec_context.reorder_depth
        for packet in self._packets():
            if packet.dts is not None:
                decode_s = packet.dts * tick_s
            elif decode_s is None:  # As at the start of reordered video.
                decode_s = (packet.pts or 0) * tick_s - lead_s
            else:
                decode_s += self._period_s
            yield decode_s if packet.pts is None else packet.pts * tick_s, decode_s, packet

    def _shot(
        self, show_s: float, decode_s: float, packet: "av.Packet[av.VideoStream]", offset_s: float
    ) -> CameraFrame:
        raw = self.source.codec_context.name in _RAW_CODECS
        return CameraFrame(
            show_s + offset_s, packet.decode()[0] if raw else packet, show_s - decode_s
        )

    def _replay(self) -> Iterator[CameraFrame]:
        self.source.thread_type = "SLICE"
        offset_s = None
        for show_s, decode_s, packet in self._stamped():
            offset_s = time.perf_counter() - decode_s if offset_s is None else offset_s
            late_s = time.perf_counter() - decode_s - offset_s
            time.sleep(max(0.0, -late_s))
            if (
                late_s <= _REPLAY_BUFFER_FRAMES * self._period_s
            ):  # A camera keeps no more than that.
                yield self._shot(show_s, decode_s, packet, offset_s)

    def _live(self) -> Iterator[CameraFrame]:
        # Opening leaves a backlog. The first packet that must be waited for sets the clock.
        backlog: deque[tuple[float, float, av.Packet[av.VideoStream]]] = deque()
        offset_s, asked_s, last_s = None, time.perf_counter(), 0.0
        for stamped in self._stamped():
            backlog.append(stamped)
            now_s, decode_s = time.perf_counter(), stamped[1]
            if offset_s is None:
                waited = now_s - asked_s > 0.3 * self._period_s
                if self._container.format.name.endswith("v4l2") and 0 <= now_s - decode_s < 5:
                    offset_s = 0.0  # Linux stamps frames with the very clock that is used here.
                elif waited or len(backlog) > self._kind.most_backlog:
                    offset_s = now_s - decode_s
            elif not -0.5 < decode_s - last_s < now_s - asked_s + 5:
                offset_s = now_s - decode_s  # The camera's own clock jumped.
            while backlog and offset_s is not None:
                yield self._shot(*backlog.popleft(), offset_s)
            asked_s, last_s = time.perf_counter(), decode_s
