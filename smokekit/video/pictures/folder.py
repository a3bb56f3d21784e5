"""Picture files, one after another, as the frames of a clip."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from smokekit.arrays import Picture
from smokekit.video.conversion import ClipFormat
from smokekit.video.errors import VideoError
from smokekit.video.listing import PICTURE_SUFFIXES, list_files
from smokekit.video.pictures.header import Library, PictureHeader, read_header
from smokekit.video.pictures.reading import read_page, shared_conversion
from smokekit.video.probe import Probe
from smokekit.video.table import FrameTable, Wanted


def probe_pictures(files: Sequence[tuple[Path, PictureHeader]], fps: float) -> Probe:
    """List every page of some files as frames, which must all have one size."""
    first, size = files[0][0], files[0][1].size
    for path, header in files:
        if header.size != size:
            raise VideoError(
                f"{path} is {header.size[0]}×{header.size[1]} but {first.name} is "
                f"{size[0]}×{size[1]}, and the frames of one take must have one size."
            )
    if files[0][1].library in (Library.PYDICOM, Library.TIFFFILE):
        read_page(*files[0], 0, 16)  # A compression that is not supported is no damaged frame.
    pages = tuple(header.pages for _, header in files)
    ordinals = np.arange(sum(pages))
    format = ClipFormat(shared_conversion(files), pages=pages if max(pages) > 1 else ())
    return Probe(FrameTable.of(ordinals, ordinals / fps, True), format)


def clip_files(folder: Path) -> list[Path]:
    """Return the files of a clip that is stored as a folder."""
    return _clip_files(folder, folder.stat().st_mtime_ns)


@lru_cache(4)
def _clip_files(folder: Path, changed_ns: int) -> list[Path]:
    return list_files(folder, PICTURE_SUFFIXES)


@lru_cache(8)
def _header(path: Path, changed_ns: int) -> PictureHeader:
    """Remember a header, as that of a stack lists every page."""
    return read_header(path)


def folder_format(folder: Path) -> ClipFormat:
    """Return the format of a folder in which each file is one frame."""
    if not (files := [(path, read_header(path)) for path in clip_files(folder)]):
        raise VideoError(f"{folder} holds no pictures.")
    return ClipFormat(shared_conversion(files))


class FolderReader:
    """Fetches a folder's pictures by ordinal."""

    def __init__(self, path: Path, table: FrameTable, format: ClipFormat, threads: int = 0) -> None:
        self._files = [path] if path.is_file() else clip_files(path)
        self._used_bits = format.conversion.used_bits
        self._borders = {ordinal: (side, top) for ordinal, side, top in format.borders}
        self._firsts = np.cumsum([0, *format.pages]) if format.pages else np.arange(len(table) + 1)
        if len(self._files) != (stored := len(self._firsts) - 1):
            raise VideoError(f"{path} holds {len(self._files)} pictures, not {stored}.")

    def close(self) -> None:
        """Do nothing: no file stays open."""

    def read(self, wanted: Sequence[Wanted]) -> Iterator[tuple[Picture, bool]]:
        """Yield the picture and a damage flag for each of `wanted`, as `VideoReader.read` does."""
        for ordinal, width in wanted:
            index = int(np.searchsorted(self._firsts, ordinal, "right")) - 1
            path, page = self._files[index], ordinal - int(self._firsts[index])
            header = _header(path, path.stat().st_mtime_ns)
            try:
                picture, damaged = read_page(path, header, page, self._used_bits), False
            except VideoError:
                picture, damaged = np.zeros((*header.size[::-1], 3), np.uint8), True
            side, top = self._borders.get(ordinal, (0, 0))
            step = max(1, picture.shape[1] // width) if width else 1
            inside = picture[top : -top or None : step, side : -side or None : step]
            yield np.ascontiguousarray(inside), damaged
