"""Playing a take at its own rate. A thread decodes, and frames that come late are left out."""

import queue
import threading
import time
from contextlib import suppress
from typing import Any

from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import Take
from gui.widgets.basics import as_image
from gui.workers.process import Failed
from smokekit.errors import SmokepairError, as_sentence

_AHEAD, _TICK_MS = 6, 4
_LATE_S = 0.25
_LONGEST_GAP_S = 1.0
"""A folder of frames may have minutes between two pictures."""

_Decoded = tuple[int, list[QImage]] | SmokepairError | None
"""None follows the last frame."""


class Player(QObject):
    """It plays one take at a time."""

    shown = Signal(int, list)
    """A frame's ordinal and eyes."""
    stopped = Signal()

    def __init__(self, parent: QObject, failed: Failed) -> None:
        super().__init__(parent)
        self._failed = failed
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._stop = threading.Event()
        self._waiting: queue.Queue[_Decoded] = queue.Queue()
        self._due_s = 0.0

    @property
    def playing(self) -> bool:
        """Whether it is playing."""
        return self._timer.isActive()

    def play(self, project: Project, take: Take, times: NDArray[Any], first: int) -> None:
        """Play from a frame to the end."""
        self.pause()
        stop, waiting = self._stop, self._waiting = threading.Event(), queue.Queue[_Decoded](_AHEAD)
        self._times, self._due_s = times, 0.0

        def put(item: _Decoded) -> bool:
            while not stop.is_set():
                with suppress(queue.Full):
                    waiting.put(item, timeout=0.05)
                    return True
            return False

        def decode() -> None:
            try:
                for frame in TakePictures(project, take).footage.read(range(first, len(times))):
                    if not put((frame.ordinal, [as_image(eye) for eye in frame.eyes])):
                        return
                put(None)
            except Exception as error:  # Otherwise it would seem to play for ever.
                put(as_sentence(error))

        threading.Thread(target=decode).start()
        self._timer.start()

    def pause(self) -> None:
        """Stop playing, if it is."""
        if self.playing:
            self._timer.stop()
            self._stop.set()
            self.stopped.emit()

    def _tick(self) -> None:
        now_s, latest = time.perf_counter(), None
        while now_s >= self._due_s and not self._waiting.empty():
            if not isinstance(item := self._waiting.get(), tuple):
                if latest:
                    self.shown.emit(*latest)
                self.pause()
                if item:
                    self._failed(item)
                return
            latest, around = item, self._times[item[0] : item[0] + 2]
            # A decoder that cannot keep up slows the picture down, and never freezes it.
            start_s = self._due_s if now_s - self._due_s < _LATE_S else now_s
            self._due_s = start_s + min(float(around[-1] - around[0]), _LONGEST_GAP_S)
        if latest:
            self.shown.emit(*latest)
