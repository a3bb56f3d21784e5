"""Full-size frames for review: fetched on threads, a little ahead of need, and kept for a while."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import FrameId
from gui.widgets.basics import as_image
from gui.workers.process import Failed
from gui.workers.reader import Reader

_MEMORY_BYTES = 500_000_000


class Pictures(QObject):
    """The pictures of one project."""

    arrived = Signal()

    def __init__(self, parent: QObject, failed: Failed) -> None:
        super().__init__(parent)
        # A fetch that runs ahead must never keep the wanted frame waiting.
        self._wanted, self._ahead = Reader(self, failed), Reader(self, lambda error: None)
        self._project: Project | None = None
        self._takes: dict[int, TakePictures] = {}
        self._kept: OrderedDict[FrameId, list[QImage]] = OrderedDict()
        self._lock = threading.Lock()
        self._request = 0

    def use(self, project: Project | None) -> None:
        """Forget all, and read from this project."""
        self._project, self._takes, self._kept = project, {}, OrderedDict()
        self._request += 1

    def get(self, frame: FrameId | None) -> list[QImage] | None:
        """Return a frame's eyes if they are here."""
        with self._lock:
            if frame is None or frame not in self._kept:
                return None
            self._kept.move_to_end(frame)
            return self._kept[frame]

    def fetch(self, wanted: Sequence[FrameId], ahead: Sequence[FrameId]) -> None:
        """Fetch frames, and then those likely to be wanted next. `arrived` tells of the first."""
        self._request += 1
        request = self._request

        def then(_: object) -> None:
            self.arrived.emit()
            self._ahead.run(
                lambda: self._load(ahead, request), lambda _: self.arrived.emit(), "ahead"
            )

        def load() -> None:
            for wanted_frame in wanted:
                self._load([wanted_frame], request)

        self._wanted.run(load, then, "wanted")

    def keep(self, frame: FrameId, eyes: list[QImage]) -> None:
        """Hold on to a frame that was decoded elsewhere."""
        self._keep(self._kept, frame, eyes)

    def close(self) -> None:
        """Stop fetching."""
        self._request += 1
        self._wanted.close()
        self._ahead.close()

    def _load(self, frames: Sequence[FrameId], request: int) -> None:
        project, takes, kept = self._project, self._takes, self._kept
        missing = [frame for frame in frames if frame not in kept]
        for take_id, its in groupby(missing, lambda frame: frame.take_id):
            if not project or request != self._request:
                return
            if take_id not in takes:
                takes[take_id] = TakePictures(project, project.take(take_id))
            for frame in takes[take_id].read(one.ordinal for one in its if one not in kept):
                self._keep(kept, FrameId(take_id, frame.ordinal), list(map(as_image, frame.eyes)))
                if request != self._request:
                    return

    def _keep(
        self, kept: OrderedDict[FrameId, list[QImage]], frame: FrameId, eyes: list[QImage]
    ) -> None:
        with self._lock:
            kept[frame] = eyes
            while len(kept) > max(4, _MEMORY_BYTES // sum(eye.sizeInBytes() for eye in eyes)):
                kept.popitem(last=False)
