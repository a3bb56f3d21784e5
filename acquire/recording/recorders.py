"""The two ways to record: a simulated camera in step with the take, and real ones in a process."""

import multiprocessing
import queue
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from acquire.recording import camera_process
from acquire.recording.clip_recorder import (
    ClipRecorder,
    PreviewDecoder,
    PreviewReady,
    RecorderEvent,
    RecordingStopped,
)
from hardware.cameras.base import Camera
from hardware.rig import CameraConfig

_TICK_S = 0.04
_STOP_TIMEOUT_S = 20.0


class Recorder(Protocol):
    """Cameras being recorded."""

    def poll(self) -> list[RecorderEvent]:
        """Wait for a moment, and return what has happened."""

    def stop(self) -> list[RecorderEvent]:
        """Finish the clips, and return the last news. Calling it twice is safe."""


class InlineRecorder:
    """Takes one shot at each poll, so a simulated clock moves on a frame at a time."""

    def __init__(self, camera: Camera, folder: Path | None, preview_width: int) -> None:
        self._camera, self._clip_recorder = camera, ClipRecorder(folder, 0, camera)
        self._preview_decoder = PreviewDecoder(camera.source, preview_width)

    def poll(self) -> list[RecorderEvent]:
        """Record one shot."""
        shot = self._camera.read()
        if shot is None:
            return [RecordingStopped(None, for_good=True)]
        picture = self._preview_decoder.picture(shot)
        return self._clip_recorder.write(shot) + (
            [] if picture is None else [PreviewReady(0, shot.time_s, picture)]
        )

    def stop(self) -> list[RecorderEvent]:
        """Finish the clip."""
        self._camera.close()
        return self._clip_recorder.close()


class ProcessRecorder:
    """Runs `camera_process`, which can be killed when a camera's driver hangs."""

    def __init__(self, config: CameraConfig, folder: Path | None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(
            target=camera_process.record, args=(config, folder, far_end), daemon=True
        )
        self._process.start()
        far_end.close()
        self._news: queue.SimpleQueue[RecorderEvent] = queue.SimpleQueue()
        self._stopping = False
        self._listener = threading.Thread(
            target=self._listen, name="recorder listener", daemon=True
        )
        self._listener.start()

    def poll(self) -> list[RecorderEvent]:
        """Wait for a tick, and return the news."""
        time.sleep(_TICK_S)
        return self._drain()

    def stop(self) -> list[RecorderEvent]:
        """Finish the clips."""
        self._stopping = True
        with suppress(OSError):
            self._pipe.send("stop")
        self._listener.join(_STOP_TIMEOUT_S)
        self._process.kill()
        self._process.join()
        self._listener.join()
        self._pipe.close()
        return self._drain()

    def _drain(self) -> list[RecorderEvent]:
        return [self._news.get() for _ in range(self._news.qsize())]

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._news.put(self._pipe.recv())
        if not self._stopping:
            self._news.put(RecordingStopped("The camera's process died.", for_good=False))
