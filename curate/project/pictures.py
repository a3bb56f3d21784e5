"""A take's pictures: from its files, or from the cache where they were costly to reach."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

import numpy as np
from isal.isal_zlib import crc32
from numpy.lib.format import read_array

from curate.project.project import Project
from curate.project.records import StoredClip, Take, UnreadableTakeError
from smokekit.errors import Remedy, SmokepairError
from smokekit.video.conversion import ClipFormat
from smokekit.video.errors import VideoError
from smokekit.video.footage import Clip, Footage, Frame
from smokekit.video.stereo import Layout
from smokekit.video.table import FrameTable

CACHE_LIMIT_BYTES = 1_000_000_000

_LONG_S, _LONG_TAKE_BYTES = 600, 200_000_000  # A long take needs the room for measuring.
_COSTLY = 4  # Frames decoded on the way.


def _clip(project: Project, stored: StoredClip) -> Clip:
    format = ClipFormat.from_json(stored.format) if stored.format else None
    return Clip(
        project.root / stored.path,
        FrameTable.from_bytes(stored.frame_table),
        stored.start_s,
        format,
    )


class TakePictures:
    """Reads one take's frames."""

    def __init__(self, project: Project, take: Take, clips: Sequence[StoredClip] = ()) -> None:
        stored = clips or project.clips(take.id)
        if not stored:
            raise SmokepairError(f"Take {take.name} is unfinished.", Remedy.CURATE)
        views = [
            [_clip(project, clip) for clip in view]
            for _, view in groupby(stored, lambda clip: clip.view)
        ]
        errors_s = [event.time_s for event in project.journal(take.id) if event.subject == "damage"]
        self.footage = Footage(views, Layout(take.layout), take.swap_eyes, errors_s)
        self._take = take
        self._folder = project.cache / "pictures"
        # A take's files never change, and no entry outlives a change in how they are read.
        identity = repr(
            [
                str(take.layout),
                take.swap_eyes,
                take.folder,
                *((clip.frame_table, json.dumps(clip.format)) for clip in stored),
            ]
        )
        self._prefix = hashlib.sha256(identity.encode()).hexdigest()[:20]
        self._room = _LONG_TAKE_BYTES if self.footage.times[-1] > _LONG_S else CACHE_LIMIT_BYTES

    def read(self, ordinals: Iterable[int]) -> Iterator[Frame]:
        """Yield these frames in rising order."""
        wanted = sorted(set(ordinals))
        cached = {at for at in wanted if os.path.exists(self._entry(at))}
        decoded = self.footage.read(at for at in wanted if at not in cached)
        try:
            for at in wanted:
                yield self._recall(at) if at in cached else next(decoded)
        except VideoError as error:
            raise UnreadableTakeError.of(self._take, str(error)) from error

    def frame(self, ordinal: int) -> Frame:
        """Return one frame."""
        return next(self.read([ordinal]))

    def remember(self, frame: Frame) -> None:
        """Put a frame in the cache, if it is worth its room."""
        size = sum(eye.nbytes for eye in frame.eyes)
        if frame.fault or self.footage.cost[frame.ordinal] < _COSTLY or size > self._room:
            return
        self._room -= size
        partial = self._folder / f"{uuid.uuid4().hex}.npy"
        with suppress(OSError):  # Without room for a cache, frames are decoded again.
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                with partial.open("wb") as file:
                    for part in (np.array([len(frame.eyes), self._checksum(frame)]), *frame.eyes):
                        np.save(file, np.ascontiguousarray(part))
                partial.replace(self._entry(frame.ordinal))
            finally:
                partial.unlink(missing_ok=True)

    def forget(self, ordinals: Iterable[int]) -> None:
        """Take these frames out of the cache."""
        for at in ordinals:
            with suppress(OSError):
                os.unlink(self._entry(at))

    def trim_cache(self) -> None:
        """Delete the oldest entries of the project's cache that are over its limit."""
        with suppress(FileNotFoundError):
            entries = [(path.stat(), path) for path in self._folder.iterdir()]
            total = 0
            for facts, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                if (total := total + facts.st_size) > CACHE_LIMIT_BYTES:
                    path.unlink(missing_ok=True)

    def _entry(self, ordinal: int) -> str:
        return os.path.join(self._folder, f"{self._prefix}-{ordinal}.npy")

    def _checksum(self, frame: Frame) -> int:
        """Return a CRC of a frame's pixels and of which frame it is."""
        checksum = crc32(f"{self._prefix}-{frame.ordinal}".encode())
        for eye in frame.eyes:
            checksum = crc32(np.ascontiguousarray(eye).data, checksum)
        return checksum

    def _recall(self, ordinal: int) -> Frame:
        unreadable = OSError, ValueError, EOFError, TypeError
        with suppress(*unreadable), open(self._entry(ordinal), "rb") as file:
            count, checksum = read_array(file)
            frame = Frame(ordinal, tuple(read_array(file) for _ in range(count)))
            if checksum == self._checksum(frame):
                return frame
        return next(self.footage.read([ordinal]))
