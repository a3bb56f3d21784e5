"""Whether a file is a video, a picture or a stack of pictures, by its content."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from pathlib import Path

from smokekit.video.container import open_video, packets
from smokekit.video.dicom import is_dicom
from smokekit.video.errors import VideoError
from smokekit.video.listing import PICTURE_SUFFIXES
from smokekit.video.pictures.header import NotAPictureError, PictureHeader, read_header

# These hold a small preview, which would be read as the picture.
_CAMERA_RAW = {
    ".arw",
    ".cr2",
    ".cr3",
    ".dng",
    ".nef",
    ".nrw",
    ".orf",
    ".pef",
    ".raf",
    ".rw2",
    ".srw",
}


class FileKind(Enum):
    """What a file holds."""

    PICTURE = auto()
    STACK = auto()
    """Pictures with no times, such as the pages of a TIFF file."""
    CINE = auto()
    """A DICOM file with a picture for each frame of a video."""
    VIDEO = auto()


@dataclass(frozen=True)
class KnownFile:
    """A file that can be read."""

    path: Path
    kind: FileKind
    header: PictureHeader | None
    """For all but a video."""
    dicom: bool


def identify(path: Path) -> KnownFile:
    """Return what a file is, or raise `VideoError` with the reason why it is not footage."""
    if not path.is_file():
        raise VideoError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    if path.suffix.lower() in _CAMERA_RAW:
        raise VideoError(f"{path} is a camera's raw file. Develop it as TIFF or PNG first.")
    with path.open("rb") as file:
        dicom = is_dicom(file.read(132))
    named_as_picture = path.suffix.lower() in PICTURE_SUFFIXES and not dicom
    try:
        # A stream of JPEG frames starts as a picture does.
        if named_as_picture or dicom or not _is_jpeg_stream(path):
            if not (header := read_header(path)).animated:
                several = FileKind.CINE if dicom else FileKind.STACK
                return KnownFile(
                    path, several if header.pages > 1 else FileKind.PICTURE, header, dicom
                )
            named_as_picture = False
    except NotAPictureError:
        if named_as_picture and not _holds_video(path):
            raise
    container, stream = open_video(path, dicom=dicom)
    with container:
        if len(list(islice(packets(container, stream), 2))) < 2 and _is_picture_format(
            container.format.name
        ):
            raise VideoError(f"{path} is a kind of picture that cannot be read. Save it as PNG.")
    return KnownFile(path, FileKind.VIDEO, None, dicom)


def _is_picture_format(name: str) -> bool:
    return name in ("image2", "gif", "apng", "ico") or name.endswith("_pipe")


def _is_jpeg_stream(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\xff\xd8" and _holds_video(path)


def _holds_video(path: Path) -> bool:
    """Whether FFmpeg finds more frames than a picture has with its previews."""
    try:
        container, stream = open_video(path)
    except VideoError:
        return False
    with container:
        return len(list(islice(packets(container, stream), 4))) == 4
