"""Every real camera is an FFmpeg stream: a device, a network address, a pipe or a file."""

import os
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from hardware.camera import CameraError
from hardware.cameras.discovery import INPUT_FORMAT, find_camera
from hardware.rig import CameraConfig, redact
from smokekit.errors import SmokepairError
from smokekit.video.container import check_size, open_video, packets
from smokekit.video.writer import Shot

_OPEN_TIMEOUT_S, _READ_TIMEOUT_S = 8.0, 3.0
_REPLAY_BUFFER_FRAMES = 4
_RAW_CODECS = {"rawvideo", "v210", "wrapped_avframe"}
_QUICK_START = {"analyzeduration": "500000", "fpsprobesize": "2"}


def is_device(source: str) -> bool:
    """Whether a source names a camera that is plugged in."""
    return not (
        source == "pipe" or "://" in source or os.path.isfile(source) or Path(source).is_fifo()
    )


class StreamCamera:
    """A camera's packets, on the computer's clock. Raw ones become frames; none is recompressed."""

    def __init__(
        self,
        config: CameraConfig,
        source: str,
        command: tuple[str, ...],
        started: Callable[[subprocess.Popen[bytes]], None],
    ) -> None:
        """Open it. `started` is given a pipe's program at once, as opening may never return."""
        self._started = started
        self._name = command[0] if command else redact(source)
        self._replayed = os.path.isfile(source) and not command
        self._cleanup = ExitStack()
        self._program: subprocess.Popen[bytes] | None = None
        try:
            self._container = self._cleanup.enter_context(self._open(config, source, command))
            if not self._container.streams.video:
                raise CameraError(f"The camera {self._name} sends no video.")
            self.source = self._container.streams.video[0]
            check_size(Path(self._name), (self.source.width, self.source.height))
        except (av.FFmpegError, OSError, SmokepairError) as error:
            failure = self._failure("cannot be opened", error)
            self.close()
            raise failure from None  # FFmpeg's error holds the address, with its password.
        self._period_s = 1 / float(
            self.source.guessed_rate or self.source.average_rate or config.fps or 30
        )
        self.facts: dict[str, Any] = {
            "codec": self.source.codec_context.name,
            "size": (self.source.width, self.source.height),
            "fps": round(1 / self._period_s, 3),
        }
        self._shots = self._replay() if self._replayed else self._live()

    def _open(self, config: CameraConfig, source: str, command: tuple[str, ...]) -> InputContainer:
        if self._replayed:
            return open_video(Path(source))[0]
        if command:
            self._complaints = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._program = subprocess.Popen(
                command,
                0,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=self._complaints,
            )
            self._started(self._cleanup.enter_context(self._program))
            self._cleanup.callback(self._program.kill)
            assert self._program.stdout
            return av.open(self._program.stdout, "r", options=_QUICK_START, buffer_size=1 << 20)
        if not is_device(source):
            options = _QUICK_START | {"rtsp_transport": "tcp"}
            return av.open(source, "r", options=options, timeout=(_OPEN_TIMEOUT_S, _READ_TIMEOUT_S))
        address = find_camera(source)[1].address
        options = {"rtbufsize": "256M"} if INPUT_FORMAT == "dshow" else {}
        if config.size:
            options["video_size"] = "{}x{}".format(*config.size)
        if config.fps or INPUT_FORMAT == "avfoundation":  # Its default of 29.97 suits few cameras.
            options["framerate"] = f"{config.fps or 30:g}"
        if config.format and (INPUT_FORMAT == "v4l2" or config.format != "mjpeg"):
            options["input_format" if INPUT_FORMAT == "v4l2" else "pixel_format"] = config.format
        address = {"dshow": f"video={address}", "avfoundation": f"{address}:none"}.get(
            INPUT_FORMAT, address
        )
        return av.open(address, "r", format=INPUT_FORMAT, options=options)

    def read(self) -> Shot | None:
        """Wait for the next shot. Return None when a file or a program has come to its end."""
        try:
            if shot := next(self._shots, None):
                return shot
        except (av.FFmpegError, OSError) as error:
            raise self._failure("stopped", error) from None
        if self._replayed or (self._program and self._program.wait() == 0):
            return None
        raise self._failure("stopped", CameraError("its stream ended"))

    def close(self) -> None:
        """Release it."""
        self._cleanup.close()

    def _failure(self, what: str, error: Exception) -> CameraError:
        cause = getattr(error, "strerror", None) or str(error)
        if self._program:
            self._complaints.seek(0)
            last = (self._complaints.read().decode(errors="replace").splitlines() or [cause])[-1]
            cause = " ".join(map(redact, last.split()))
        return CameraError(f"The camera {self._name} {what}: {cause.rstrip('.')}.")

    def _stamped(self) -> "Iterator[tuple[float, float, av.Packet[av.VideoStream]]]":
        """Yield each packet with the times, on the stream's own clock, to show and to decode it."""
        tick_s, decode_s = float(self.source.time_base or 0), None
        lead_s = self._period_s * self.source.codec_context.reorder_depth
        for packet in packets(self._container, self.source):
            if packet.dts is not None:
                decode_s = packet.dts * tick_s
            elif decode_s is None:  # As at the start of reordered video.
                decode_s = (packet.pts or 0) * tick_s - lead_s
            else:
                decode_s += self._period_s
            yield decode_s if packet.pts is None else packet.pts * tick_s, decode_s, packet

    def _shot(
        self, show_s: float, decode_s: float, packet: "av.Packet[av.VideoStream]", offset_s: float
    ) -> Shot:
        raw = self.source.codec_context.name in _RAW_CODECS
        return Shot(show_s + offset_s, packet.decode()[0] if raw else packet, show_s - decode_s)

    def _replay(self) -> Iterator[Shot]:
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

    def _live(self) -> Iterator[Shot]:
        # Opening leaves a backlog. The first packet that must be waited for sets the clock.
        backlog: deque[tuple[float, float, av.Packet[av.VideoStream]]] = deque()
        offset_s, asked_s, last_s = None, time.perf_counter(), 0.0
        for stamped in self._stamped():
            backlog.append(stamped)
            now_s, decode_s = time.perf_counter(), stamped[1]
            if offset_s is None:
                if (
                    INPUT_FORMAT == "v4l2"
                    and self._container.format.name.endswith("v4l2")
                    and 0 <= now_s - decode_s < 5
                ):
                    offset_s = 0.0  # Linux stamps frames with the very clock that is used here.
                elif now_s - asked_s > 0.3 * self._period_s or len(backlog) > 30:
                    offset_s = now_s - decode_s
            elif not -0.5 < decode_s - last_s < now_s - asked_s + 5:
                offset_s = now_s - decode_s  # The camera's own clock jumped.
            while backlog and offset_s is not None:
                yield self._shot(*backlog.popleft(), offset_s)
            asked_s, last_s = time.perf_counter(), decode_s
