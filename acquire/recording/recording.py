"""A take's clips as they grow, pieced together from a recorder's news."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from acquire.recording.clip_recorder import (
    ClipClosed,
    ClipStarted,
    FrameWritten,
    PreviewReady,
    RecorderEvent,
    RecordingStopped,
    clip_place,
    preview_width,
)
from hardware.rig import CameraConfig
from smokekit.arrays import Picture
from smokekit.video.footage import Clip, Footage
from smokekit.video.stereo import Layout, split_eyes
from smokekit.video.table import FrameTable
from smokekit.video.writer import TICK_S

RESERVE_BYTES = 300_000_000
"""A take ends while this much of the disk is still free, so that it can be stored and curated."""

_LIVE_S = 1.0


@dataclass
class GrowingClip:
    """One clip, and its checksum once it is finished."""

    path: Path
    rows: list[FrameWritten] = field(default_factory=list)
    sha256: str | None = None

    def table(self) -> FrameTable:
        """Return the frames whose place in display order can no longer change."""
        rows = self.rows[:]
        settled = math.inf if self.sha256 else rows[-1].dts
        ordered = sorted((row.pts, row.key) for row in rows if row.pts <= max(settled, rows[0].pts))
        pts, key = np.array(ordered, np.int64).T
        return FrameTable.of(pts, (pts - pts[0]) * float(TICK_S), key)


class Recording:
    """What has been recorded so far. One thread feeds it, and others may read it."""

    def __init__(self, config: CameraConfig, now_s: float) -> None:
        self._layout, self._swap_eyes = Layout(config.layout), config.swap_eyes
        self.views: list[list[GrowingClip]] = [[] for _ in config.feeds]
        self.facts: list[dict[str, Any]] = [{} for _ in config.feeds]
        self.preview_width = preview_width(config)
        self.frames = self.dropped = 0
        self.errors_s: list[float] = []
        """The take's times at which a stream broke off between keyframes."""
        self.stopped: RecordingStopped | None = None
        self.seen_s = now_s
        """When the latest pictures were taken."""
        self._saw_s = [now_s for _ in config.feeds]
        self._heard_s = [now_s for _ in config.feeds]
        self._pictures: list[Picture | None] = [None for _ in config.feeds]

    @property
    def started(self) -> bool:
        """Whether every view has a frame."""
        return all(clips and clips[0].rows for clips in self.views)

    @property
    def origin_s(self) -> float:
        """The clock's time at the take's first picture."""
        return clip_place(self.views[0][0].path)[1]

    def silence_s(self, now_s: float) -> float:
        """Return how long the quietest view has gone without a frame."""
        return now_s - min(self._heard_s)

    def eyes(self) -> tuple[Picture, ...]:
        """Return the latest thinned pictures, or none until every view has one."""
        pictures = [picture for picture in self._pictures if picture is not None]
        eyes = tuple(eye for picture in pictures for eye in split_eyes(picture, self._layout))
        return eyes[:: -1 if self._swap_eyes else 1] if len(pictures) == len(self.views) else ()

    def live_eyes(self, now_s: float) -> tuple[Picture, ...]:
        """Return the latest pictures, unless one of them is old."""
        return self.eyes() if self.picture_age_s(now_s) < _LIVE_S else ()

    def picture_age_s(self, now_s: float) -> float:
        """Return how long some view has gone without a decoded picture."""
        return now_s - min(self._saw_s)

    def bytes_a_second(self) -> float:
        """Return how fast the clips have grown."""
        size = sum(clip.path.stat().st_size for clips in self.views for clip in clips[:])
        return max(size, 1) / max(self.seen_s - self.origin_s, 0.1)

    def hear(self, all_news: list[RecorderEvent], now_s: float) -> None:
        """Take in a recorder's news."""
        for events in all_news:
            match events:
                case ClipStarted(view, path, facts):
                    self.views[view].append(GrowingClip(path))
                    self.facts[view] = facts
                case FrameWritten():
                    self._add(events)
                    self._heard_s[events.view] = now_s
                case ClipClosed(view, sha256):
                    self.views[view][-1].sha256 = sha256
                case PreviewReady(view, time_s, picture):
                    self._pictures[view], self.seen_s, self._saw_s[view] = picture, time_s, now_s
                case RecordingStopped():
                    self.stopped = self.stopped or events

    def _add(self, row: FrameWritten) -> None:
        clip = self.views[row.view][-1]
        clip.rows.append(row)
        self.frames += row.view == 0
        self.dropped += row.lost
        if row.lost and not row.key and self.started:
            # Decoding order runs ahead of display, so the damage may show from the gap itself.
            since_s = float((clip.rows[-2].dts - clip.rows[0].pts) * TICK_S)
            self.errors_s.append(clip_place(clip.path)[1] - self.origin_s + since_s + 1e-3)

    def footage(self) -> Footage:
        """Return the frames so far, read back from the very files that the take will keep."""
        views = [
            [
                Clip(clip.path, clip.table(), clip_place(clip.path)[1] - self.origin_s)
                for clip in clips[:]
                if clip.rows
            ]
            for clips in self.views
        ]
        return Footage(views, self._layout, self._swap_eyes, self.errors_s[:])
