"""Picture files, and folders of them read as a video."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from smokekit.arrays import Field, Picture, Size, size_of
from smokekit.video.container import VideoError, check_size
from smokekit.video.png import encode_png
from smokekit.video.table import FrameTable

PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
MAX_PICTURE_BYTES = 10**9


def natural_order(paths: Iterable[Path]) -> list[Path]:
    """Sort by name, with numbers by their value: 2.png comes before 10.png."""

    def key(path: Path) -> tuple[list[str | int], str]:
        parts = re.split(r"([0-9]+)", path.stem.casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name

    return sorted(paths, key=key)


def list_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """Return a folder's files of these kinds in natural order, without hidden ones."""
    return natural_order(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in suffixes and not path.name.startswith(".") and path.is_file()
    )


def picture_size(path: Path) -> Size:
    """Return a picture's upright size, from its header."""
    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise VideoError(f"{path} is larger than the limit of 1 GB for a picture.")
    with path.open("rb") as file:
        try:
            with Image.open(file) as image:
                # Looking for EXIF in a PNG that has none up front would decode the whole picture.
                tagged = image.format != "PNG" or "exif" in image.info
                turned = tagged and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
                size = (image.height, image.width) if turned else image.size
        except Image.DecompressionBombError as error:
            raise VideoError(f"{path} is far larger than any camera's picture.") from error
        except OSError as error:
            raise VideoError(f"{path} is not a picture that can be read.") from error
    check_size(path, size)
    return size


def read_picture(path: Path) -> Picture:
    """Return a picture file upright, as 8-bit BGR."""
    picture_size(path)
    picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    if picture is None:
        raise VideoError(f"{path} is a damaged picture.")
    return picture


def read_map(path: Path) -> Field:
    """Return the values that a picture file or a NumPy file holds, as they are stored."""
    if path.suffix.lower() == ".npy":
        try:
            values = np.load(path, mmap_mode="r")
        except (ValueError, EOFError) as error:
            raise VideoError(f"{path} is not an array of numbers.") from error
        if values.ndim not in (2, 3) or values.dtype.kind not in "buif":
            raise VideoError(f"{path} is not a map of numbers.")
        check_size(path, size_of(values))
        return np.array(values).squeeze()
    picture_size(path)
    if (found := cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)) is None:
        raise VideoError(f"{path} is a damaged picture.")
    return found


def encode(values: Field) -> bytes:
    """Return bytes as a PNG file, and floating-point values as a TIFF file."""
    if values.dtype == np.uint8:
        return encode_png(values)
    deflate = [cv2.IMWRITE_TIFF_COMPRESSION, 8, cv2.IMWRITE_TIFF_PREDICTOR, 1]
    return cv2.imencode(".tiff", values, deflate)[1].tobytes()


def decode(stored: bytes) -> Field:
    """Return the picture or map that a file's bytes hold."""
    if (found := cv2.imdecode(np.frombuffer(stored, np.uint8), cv2.IMREAD_UNCHANGED)) is None:
        raise VideoError("A stored picture is damaged.")
    return found


def probe_folder(folder: Path, fps: float) -> FrameTable:
    """List a folder's pictures as frames, which must all have one size."""
    files = list_files(folder, PICTURE_SUFFIXES)
    if not files:
        raise VideoError(f"{folder} holds no pictures or videos.")
    first = picture_size(files[0])
    for file in files[1:]:
        if (size := picture_size(file)) != first:
            raise VideoError(
                f"{file} is {size[0]}×{size[1]} but {files[0].name} is {first[0]}×{first[1]}, "
                "and the frames of one take must have one size."
            )
    ordinals = np.arange(len(files))
    return FrameTable.of(ordinals, ordinals / fps, True)


@lru_cache(4)
def _frames_in(folder: Path, changed_ns: int) -> list[Path]:
    return list_files(folder, PICTURE_SUFFIXES)


class FolderReader:
    """Fetches a folder's pictures by ordinal."""

    def __init__(self, folder: Path, table: FrameTable, threads: int = 0) -> None:
        self._files = _frames_in(folder, folder.stat().st_mtime_ns)
        if len(self._files) != len(table):
            raise VideoError(f"{folder} holds {len(self._files)} pictures, not {len(table)}.")

    def close(self) -> None:
        """Do nothing: no file stays open."""

    def read(self, ordinals: Sequence[int], width: int = 0) -> Iterator[tuple[Picture, bool]]:
        """Yield the picture and a damage flag for each ordinal, as `VideoReader.read` does."""
        for file in (self._files[ordinal] for ordinal in ordinals):
            try:
                picture, damaged = read_picture(file), False
            except VideoError:
                picture, damaged = np.zeros((*picture_size(file)[::-1], 3), np.uint8), True
            step = max(1, picture.shape[1] // width) if width else 1
            yield np.ascontiguousarray(picture[::step, ::step]), damaged
