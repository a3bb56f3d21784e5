"""The process that reads real cameras and records them. It imports neither OpenCV nor torch.

For each camera, one thread drains it into a bounded queue, one writes that queue to disk, and one
decodes previews. A full queue loses the newest frame, which the gap in timestamps then counts.
"""

import os
import queue
import signal
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from subprocess import Popen

import av
from filelock import FileLock

from acquire.recording.clip_recorder import (
    ClipRecorder,
    PreviewDecoder,
    PreviewReady,
    RecorderEvent,
    RecordingStopped,
    preview_width,
)
from hardware.cameras.kinds import camera_kinds
from hardware.cameras.stream import StreamCamera
from hardware.rig import CameraConfig
from smokekit.errors import SmokepairError
from smokekit.video.writer import CameraFrame

RECORDER_LOCK = ".recorder.lock"

_QUEUE_BYTES = 400_000_000
_PREVIEW_S = 1 / 12


class _Feed:
    def __init__(
        self,
        view: int,
        camera: StreamCamera,
        folder: Path | None,
        config: CameraConfig,
        tell: Callable[[RecorderEvent], None],
    ) -> None:
        self._view, self._camera, self._tell = view, camera, tell
        self._clip_recorder = ClipRecorder(folder, view, camera)
        self._preview_decoder = PreviewDecoder(camera.source, preview_width(config))
        frame_bytes = 3 * camera.source.width * camera.source.height * len(config.feeds)
        self._to_write: queue.Queue[CameraFrame | RecordingStopped | None] = queue.Queue(
            max(8, _QUEUE_BYTES // frame_bytes)
        )
        self._to_show: queue.Queue[CameraFrame] = queue.Queue(8)
        self._stopping = False
        self._writing = threading.Thread(target=self._write, daemon=True)

    def start(self) -> None:
        self._writing.start()
        for job in (self._read, self._show, self._sync):
            threading.Thread(target=job, daemon=True).start()

    def stop(self) -> None:
        self._stopping = True
        while self._writing.is_alive():
            with suppress(queue.Full):
                self._to_write.put(None, timeout=0.1)
            self._writing.join(0.1)

    def _read(self) -> None:
        stands_alone = self._camera.source.codec_context.codec.intra_only
        unbroken, shown_s = False, 0.0
        try:
            while not self._stopping and (shot := self._camera.read()):
                with suppress(queue.Full):
                    self._to_write.put_nowait(shot)
                due = not stands_alone or (
                    shot.time_s - shown_s >= _PREVIEW_S and self._to_show.empty()
                )
                unbroken = (unbroken or shot.is_key) and not self._to_show.full()
                if unbroken and due:
                    self._to_show.put(shot)
                    shown_s = shot.time_s
            self._to_write.put(RecordingStopped(None, for_good=True))
        except SmokepairError as error:
            self._to_write.put(RecordingStopped(str(error), for_good=False))

    def _write(self) -> None:
        try:
            while isinstance(item := self._to_write.get(), CameraFrame):
                for events in self._clip_recorder.write(item):
                    self._tell(events)
            for events in self._clip_recorder.close():
                self._tell(events)
        except (OSError, av.FFmpegError, ValueError) as error:
            item = RecordingStopped(
                f"The recording could not be written: {getattr(error, 'strerror', None) or error}.",
                for_good=True,
            )
        if item:
            self._tell(item)

    def _show(self) -> None:
        told_s = 0.0
        while True:
            shot = self._to_show.get()
            picture = self._preview_decoder.picture(shot, shot.time_s - told_s >= 0.9 * _PREVIEW_S)
            if picture is not None:
                told_s = shot.time_s
                self._tell(PreviewReady(self._view, shot.time_s, picture))

    def _sync(self) -> None:
        """Keep the disk caught up, so that a power cut loses little and the end is quick."""
        while True:
            time.sleep(0.5)
            with suppress(OSError, ValueError):  # The writer meets the same fault, and reports it.
                if writer := self._clip_recorder.writer:
                    writer.sync()


def record(config: CameraConfig, folder: Path | None, parent: Connection) -> None:
    """Record until the parent says stop or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl+C, and then says stop.
    outbox: queue.SimpleQueue[RecorderEvent | None] = queue.SimpleQueue()
    feeds: list[_Feed] = []
    programs: list[Popen[bytes]] = []
    kinds = camera_kinds(config)

    def tell(events: RecorderEvent) -> None:
        # A parent that is held up misses previews, and never holds up the recording.
        if not isinstance(events, PreviewReady) or outbox.qsize() < 4:
            outbox.put(events)

    def send() -> None:
        with suppress(OSError):
            while (events := outbox.get()) is not None:
                parent.send(events)

    def open_camera(view: int) -> None:
        try:
            feed = _Feed(view, StreamCamera(kinds[view], programs.append), folder, config, tell)
        except SmokepairError as error:
            tell(RecordingStopped(str(error), for_good=False))
            together.abort()
            return
        feeds.append(feed)
        with suppress(threading.BrokenBarrierError):
            # Files keep in step by starting together. A live camera must not be kept waiting.
            if all(kind.replayed for kind in kinds):
                together.wait()
            feed.start()

    together = threading.Barrier(len(config.feeds))
    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    with FileLock(folder / RECORDER_LOCK) if folder else nullcontext():
        for view in range(len(config.feeds)):
            threading.Thread(target=open_camera, args=(view,), daemon=True).start()
        with suppress(EOFError, OSError):
            parent.recv()
        for feed in feeds:
            feed.stop()
        for program in programs:
            program.kill()
    outbox.put(None)
    sender.join(5)
    os._exit(0)  # A camera's read may never return.
