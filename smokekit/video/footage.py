"""A take's clips, read as one run of frames with one eye or two."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smokekit.arrays import Picture
from smokekit.errors import explain
from smokekit.parallel import WORKERS, in_order
from smokekit.video.conversion import ClipFormat
from smokekit.video.errors import VideoError
from smokekit.video.pictures.folder import FolderReader, folder_format
from smokekit.video.probe import video_format
from smokekit.video.reader import VideoReader
from smokekit.video.stereo import Layout, split_eyes
from smokekit.video.table import FrameTable, Wanted, decoding_runs, keyframe_before

_LONGEST_SHARED_RUN = 8  # In whole frames wanted, which all wait in memory.
_THINNED_SHARE = 1 / 50  # Of a whole frame's memory.
_KEYFRAME_COST = 4  # In other frames.
_LARGEST_SHARE = 0.75  # Of the work. One run that has more is given all the cores.
_MOST_READERS = 4

_Reader = FolderReader | VideoReader


@dataclass(frozen=True)
class Clip:
    """A video file or a folder of frames, and when its first picture was taken."""

    path: Path
    table: FrameTable
    start_s: float = 0.0
    format: ClipFormat | None = None
    """If it is not given, it is found from the files."""


@dataclass(frozen=True)
class Frame:
    """One moment of a take."""

    ordinal: int
    eyes: tuple[Picture, ...]
    fault: str | None = None
    """Why the pictures cannot be trusted, in words."""


def format_of(path: Path) -> ClipFormat:
    """Find the format of a video, or of a folder in which each file is one frame."""
    return folder_format(path) if path.is_dir() else video_format(path)


class _View:
    """One camera's clips, end to end."""

    def __init__(self, clips: Sequence[Clip], interleaved: bool) -> None:
        self._clips, self._interleaved = clips, interleaved
        self.readers = _Readers()
        self._formats: dict[Path, ClipFormat] = {}
        self._firsts = np.cumsum([0, *(len(clip.table) for clip in clips)])
        self.times = np.concatenate([clip.table.rows["time_s"] + clip.start_s for clip in clips])
        self.keys = np.concatenate([clip.table.rows["key"] for clip in clips])

    def read(self, wanted: Sequence[Wanted]) -> Iterator[tuple[Picture, bool]]:
        """Yield a picture for each of `wanted`, whose ordinals never fall but may repeat."""
        for clip, first, end in zip(self._clips, self._firsts, self._firsts[1:], strict=False):
            inside = [Wanted(int(at - first), width) for at, width in wanted if first <= at < end]
            if not inside:
                continue
            try:
                distinct = sorted(set(inside))
                pictures = _read_clip(clip, self._format(clip), distinct, self.readers)
                read = zip(distinct, pictures, strict=True)
                for _, same in groupby(inside, itemgetter(0)):
                    asked = list(same)
                    found = dict(islice(read, len(set(asked))))
                    yield from (found[its] for its in asked)
            except OSError as error:
                raise VideoError(explain(error)) from error

    def _format(self, clip: Clip) -> ClipFormat:
        if clip.path not in self._formats:
            format = clip.format or format_of(clip.path)
            if self._interleaved:  # The two fields are the two eyes.
                format = replace(format, conversion=replace(format.conversion, fields=""))
            self._formats[clip.path] = format
        return self._formats[clip.path]


class _Readers:
    """Lends out open readers. While `keeping`, those that come back stay open for the next read."""

    def __init__(self) -> None:
        self.keeping = False
        self._idle: dict[tuple[Path, int], list[_Reader]] = {}

    @contextmanager
    def lent(self, clip: Clip, format: ClipFormat, threads: int) -> Iterator[_Reader]:
        if (key := (clip.path, threads)) not in self._idle and len(self._idle) >= _MOST_READERS:
            self.close()
        idle = self._idle.setdefault(key, [])
        try:
            reader = idle.pop()
        except IndexError:
            reader = _kind_of(clip, format)(clip.path, clip.table, format, threads)
        sound = True
        try:
            yield reader
        except Exception:
            sound = False
            raise
        finally:
            kept = sound and self.keeping and self._idle.get(key) is idle
            idle.append(reader) if kept else reader.close()

    def close(self) -> None:
        idle, self._idle = self._idle, {}
        for reader in chain.from_iterable(idle.values()):
            reader.close()


def _kind_of(clip: Clip, format: ClipFormat) -> type[_Reader]:
    return FolderReader if format.pages or clip.path.is_dir() else VideoReader


def _share_out(
    clip: Clip, format: ClipFormat, wanted: list[Wanted]
) -> tuple[list[list[Wanted]], int]:
    """Return the runs that can be read apart from each other, and how many readers should."""
    at_each = {at: list(same) for at, same in groupby(wanted, itemgetter(0))}
    runs, costs = list(at_each.values()), [1] * len(at_each)
    if _kind_of(clip, format) is VideoReader:
        starts = keyframe_before(clip.table.rows["key"])
        decoded = decoding_runs(starts, list(at_each))
        runs = [[its for at in run for its in at_each[at]] for run in decoded]
        costs = [run[-1] - starts[run[0]] + _KEYFRAME_COST for run in decoded]
    longest = max(sum(_THINNED_SHARE if its.width else 1 for its in run) for run in runs)
    even = max(costs) < _LARGEST_SHARE * sum(costs)
    shared = clip.table.seekable and longest <= _LONGEST_SHARED_RUN and even
    return runs, min(len(runs), WORKERS, _MOST_READERS) if shared else 1


def _read_clip(
    clip: Clip, format: ClipFormat, wanted: list[Wanted], readers: _Readers
) -> Iterator[tuple[Picture, bool]]:
    """Read frames. Decoders side by side use the cores better than one decoder's own threads."""
    runs, workers = _share_out(clip, format, wanted)
    with ExitStack() as opened:
        threads = 0 if workers == 1 else WORKERS // workers
        idle = [opened.enter_context(readers.lent(clip, format, threads)) for _ in range(workers)]
        if workers == 1:
            yield from idle[0].read(wanted)
            return

        def read(run: list[Wanted]) -> list[tuple[Picture, bool]]:
            reader = idle.pop()
            try:
                return list(reader.read(run))
            finally:
                idle.append(reader)

        results = in_order((partial(read, run) for run in runs), workers, ahead=workers)
        yield from chain.from_iterable(opened.enter_context(closing(results)))


class Footage:
    """Frames by ordinal. Each read has readers to itself, so threads may read side by side."""

    def __init__(
        self,
        views: Sequence[Sequence[Clip]],
        layout: Layout = Layout.MONO,
        swap_eyes: bool = False,
        errors_s: Sequence[float] = (),
    ) -> None:
        """`errors_s` are the times at which a live stream lost data."""
        self._views = [_View(clips, layout is Layout.INTERLEAVED) for clips in views]
        self._layout, self._swap_eyes = layout, swap_eyes
        self.times: NDArray[Any] = self._views[0].times
        """Each frame's time in seconds."""
        self.cost: NDArray[Any] = np.arange(len(self)) - keyframe_before(self._views[0].keys)
        """How many other frames must be decoded to reach each frame."""
        self._matches = [nearest(view.times, self.times) for view in self._views[1:]]
        self._smeared = np.zeros(len(self), bool)
        for error_s in errors_s:
            # A decoder hides the loss, and smears the pictures up to the next keyframe.
            repaired_s = max(
                view.times[view.keys & (view.times > error_s)].min(initial=np.inf)
                for view in self._views
            )
            self._smeared |= (error_s <= self.times) & (self.times < repaired_s)
        self._period_s = float(np.median(np.diff(self.times))) if len(self) > 1 else 1.0

    def __len__(self) -> int:
        return len(self.times)

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """Keep the files open from one read to the next, which saves a keyframe's time for each."""
        try:
            for view in self._views:
                view.readers.keeping = True
            yield
        finally:
            for view in self._views:
                view.readers.keeping = False
                view.readers.close()

    def read(self, ordinals: Iterable[int], width: int = 0) -> Iterator[Frame]:
        """Yield these frames in rising order. With `width`, thin them to about that width."""
        return self.read_each(Wanted(int(at), width) for at in ordinals)

    def read_each(self, wanted: Iterable[Wanted]) -> Iterator[Frame]:
        """Yield a frame for each of `wanted`, in their sorted order. None is decoded twice."""
        asked = sorted(set(wanted))
        ordinals = np.array([its.ordinal for its in asked], np.intp)
        widths = [0 if self._layout is Layout.INTERLEAVED else its.width for its in asked]
        picks = [ordinals, *(match[ordinals] for match in self._matches)]
        readers = [
            view.read(list(map(Wanted, pick.tolist(), widths)))
            for view, pick in zip(self._views, picks, strict=True)
        ]
        for ordinal, *found in zip(ordinals.tolist(), *readers, strict=True):
            eyes = tuple(eye for picture, _ in found for eye in split_eyes(picture, self._layout))
            damaged = self._smeared[ordinal] or any(flag for _, flag in found)
            fault = "the video is damaged here" if damaged else self._skew_fault(ordinal)
            yield Frame(ordinal, eyes[::-1] if self._swap_eyes else eyes, fault)

    def _skew_fault(self, ordinal: int) -> str | None:
        for view, match in zip(self._views[1:], self._matches, strict=True):
            skew_s = abs(view.times[match[ordinal]] - self.times[ordinal])
            if skew_s > self._period_s / 2 + 1e-3:  # Matroska rounds times to 1 ms.
                return f"the eyes were taken {1000 * skew_s:.0f} ms apart"
        return None


def nearest(times: NDArray[Any], moments: NDArray[Any]) -> NDArray[Any]:
    """Return, for each moment, the index of the closest of the sorted `times`."""
    return np.searchsorted((times[:-1] + times[1:]) / 2, moments)
