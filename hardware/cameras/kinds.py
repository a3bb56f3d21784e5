"""The kinds of real camera, by what a rig file's `source` looks like. Each opens a stream."""

import os
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO

import av
from av.container import InputContainer

from hardware.cameras.discovery import find_camera
from hardware.cameras.passwords import encode_login, redact
from hardware.cameras.systems import this_system
from hardware.rig import CameraConfig
from smokekit.video.container import open_video

Started = Callable[["subprocess.Popen[bytes]"], None]
"""Given a program at once, so that it can be ended even if opening never returns."""

_OPEN_TIMEOUT_S, _READ_TIMEOUT_S = 8.0, 3.0
_QUICK_START = {"analyzeduration": "500000", "fpsprobesize": "2"}


class CameraKind(ABC):
    """One view's source. A failure to open is FFmpeg's error, `OSError` or `SmokepairError`."""

    replayed = False
    """Whether its packets must be paced, as nothing else holds them back."""
    lockable = False
    """Whether its exposure can be set from this computer."""
    most_backlog = 30
    """How many packets opening may leave waiting."""

    def __init__(self, config: CameraConfig, view: int) -> None:
        self.config = config
        self.source, self.command = config.feeds[view]

    @staticmethod
    @abstractmethod
    def accepts(source: str) -> bool:
        """Whether a source is of this kind."""

    @abstractmethod
    def open(self, cleanup: ExitStack, started: Started) -> InputContainer:
        """Open the stream. Whatever else must be closed with it goes on `cleanup`."""

    @property
    def name(self) -> str:
        """What messages call it. It holds no password."""
        return redact(self.source)

    @property
    def advice(self) -> str:
        """A sentence to add when it gives no picture, with a space before it."""
        return ""

    def has_finished(self) -> bool:
        """Whether the end of its stream is no fault."""
        return self.replayed

    def explain(self, cause: str) -> str:
        """Return the end of a sentence on why it failed."""
        return f"{cause.rstrip('.')}.{self.advice}"


class Pipe(CameraKind):
    """A program that writes video to its standard output."""

    _program: "subprocess.Popen[bytes] | None" = None
    _complaints: IO[bytes]

    @staticmethod
    def accepts(source: str) -> bool:
        """Take the word `pipe`."""
        return source == "pipe"

    @property
    def name(self) -> str:
        """The program's name."""
        return self.command[0]

    def open(self, cleanup: ExitStack, started: Started) -> InputContainer:
        """Start the program."""
        self._complaints = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._program = subprocess.Popen(
            self.command,
            0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        started(cleanup.enter_context(self._program))
        cleanup.callback(self._program.kill)
        assert self._program.stdout
        unseekable = SimpleNamespace(read=self._program.stdout.read)  # Windows claims that it can.
        return av.open(unseekable, "r", options=_QUICK_START, buffer_size=1 << 20)

    def has_finished(self) -> bool:
        """Whether the program ended well."""
        return self._program is not None and self._program.wait() == 0

    def explain(self, cause: str) -> str:
        """Prefer the program's own last words."""
        if self._program:
            self._complaints.seek(0)
            last = (self._complaints.read().decode(errors="replace").splitlines() or [cause])[-1]
            cause = " ".join(map(redact, last.split()))
        return super().explain(cause)


class Network(CameraKind):
    """An address such as rtsp://host/path."""

    most_backlog = 600

    @staticmethod
    def accepts(source: str) -> bool:
        """Take anything with a scheme."""
        return "://" in source

    def open(self, cleanup: ExitStack, started: Started) -> InputContainer:
        """Connect. The probe ends as soon as the size is known, which may take a keyframe."""
        options = {
            "rtsp_transport": "tcp",
            # With sound, FFmpeg would follow the camera's wall clock, and each step of it.
            "allowed_media_types": "video",
            "analyzeduration": "7000000",
            "probesize": "50000000",
            "fpsprobesize": "2",
        }
        timeout = _OPEN_TIMEOUT_S, _READ_TIMEOUT_S
        return av.open(encode_login(self.source), "r", options=options, timeout=timeout)


class VideoFile(CameraKind):
    """A video, replayed in real time."""

    replayed = True

    @staticmethod
    def accepts(source: str) -> bool:
        """Take a file that exists."""
        return os.path.isfile(source)

    def open(self, cleanup: ExitStack, started: Started) -> InputContainer:
        """Open the file."""
        return open_video(Path(self.source))[0]


class NamedPipe(CameraKind):
    """A FIFO that another program writes video to."""

    @staticmethod
    def accepts(source: str) -> bool:
        """Take a FIFO that exists."""
        return Path(source).is_fifo()

    def open(self, cleanup: ExitStack, started: Started) -> InputContainer:
        """Wait for the writer."""
        timeout = _OPEN_TIMEOUT_S, _READ_TIMEOUT_S
        return av.open(self.source, "r", options=_QUICK_START, timeout=timeout)


class PluggedIn(CameraKind):
    """A USB camera or a capture card."""

    lockable = True

    @staticmethod
    def accepts(source: str) -> bool:
        """Take whatever is left."""
        return True

    def open(self, cleanup: ExitStack, started: Started) -> InputContainer:
        """Open the first mode that the camera has."""
        system = this_system()
        url = system.url(find_camera(self.source)[1].address)
        *better, last = system.modes(self.config)
        for options in better:
            with suppress(av.FFmpegError):
                return av.open(url, "r", format=system.name, options=options)
        return av.open(url, "r", format=system.name, options=last)

    @property
    def advice(self) -> str:
        """What the system may want."""
        return this_system().advice


KINDS: list[type[CameraKind]] = [Pipe, Network, VideoFile, NamedPipe, PluggedIn]


def camera_kinds(config: CameraConfig) -> list[CameraKind]:
    """Return the unopened camera of each view, by the first kind that accepts it."""
    return [
        next(kind for kind in KINDS if kind.accepts(source))(config, view)
        for view, (source, _) in enumerate(() if config.simulated else config.feeds)
    ]
