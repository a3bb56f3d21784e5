"""What a picture file holds, from its header alone."""

import logging
import struct
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from PIL import ExifTags, Image, ImageFile

from smokekit.arrays import Size
from smokekit.video import dicom
from smokekit.video.conversion import PRIMARIES, TRANSFERS, Conversion
from smokekit.video.errors import VideoError, check_size
from smokekit.video.pictures.profiles import adobe_rgb, name_unless_srgb

MAX_PICTURE_BYTES = 10**9

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"mif1")
_SUFFIXES = {
    "JPEG": ".jpg",
    "MPO": ".jpg",
    "PNG": ".png",
    "BMP": ".bmp",
    "WEBP": ".webp",
    "PPM": ".ppm",
    "AVIF": ".avif",
}
_ADOBE_RGB = "R03"  # As cameras mark it in EXIF, with no profile.

for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class NotAPictureError(VideoError):
    """A file is of no kind of picture that is known here."""


class Library(Enum):
    """Which library decodes a file."""

    OPENCV = auto()
    IMAGECODECS = auto()
    PILLOW = auto()
    TIFFFILE = auto()
    HEIF = auto()
    PYDICOM = auto()


@dataclass(frozen=True)
class PictureHeader:
    """One file. All its pages have the same size."""

    suffix: str
    """The usual one for its kind."""
    library: Library
    size: Size
    """As it is shown: upright, with square pixels."""
    conversion: Conversion
    """Where `used_bits` is 16, only the samples can tell how many are really in use."""
    pages: int = 1
    profile: bytes | None = None
    animated: bool = False
    fps: float | None = None


def read_header(path: Path) -> PictureHeader:
    """Know a picture file by its content."""
    with path.open("rb") as file:
        start = file.read(132)
    if dicom.is_dicom(start):
        header = _of_dicom(path)
    elif start.startswith(_TIFF_STARTS):
        header = _of_tiff(path)
    elif start[4:8] == b"ftyp" and start[8:12] in _HEIF_BRANDS and b"avif" not in start[:32]:
        header = _of_heif(path)
    else:
        header = _of_common_kind(path, start)
    check_size(path, header.size)
    if path.stat().st_size > MAX_PICTURE_BYTES * header.pages:
        raise VideoError(f"{path} is larger than the limit of 1 GB for a picture.")
    return header


def _conversion(profile: bytes | None, stored_bits: int = 8, used_bits: int = 0) -> Conversion:
    stored_bits = 16 if stored_bits > 8 else 8
    used_bits = max(8, used_bits or stored_bits)
    return Conversion(
        profile=name_unless_srgb(profile), stored_bits=stored_bits, used_bits=used_bits
    )


def _of_common_kind(path: Path, start: bytes) -> PictureHeader:
    try:
        with Image.open(path, formats=[name for name in _SUFFIXES if name != "MPO"]) as image:
            # Looking for EXIF in a PNG that has none up front would decode the whole picture.
            exif = image.getexif() if image.format != "PNG" or "exif" in image.info else None
            turned = exif and exif.get(ExifTags.Base.Orientation, 1) > 4
            profile = image.info.get("icc_profile")
            if not profile and exif and ExifTags.Base.ExifOffset in exif:
                has_index = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
                if has_index and exif.get_ifd(ExifTags.IFD.Interop).get(1) == _ADOBE_RGB:
                    profile = adobe_rgb()
            kind, size = str(image.format), image.size
            deep = start[24] == 16 if kind == "PNG" else kind == "PPM" and _is_deep_ppm(image)
            plain_png = kind == "PNG" and image.mode == "RGB" and not exif
            animated = kind != "MPO" and getattr(image, "is_animated", False)
    except Image.DecompressionBombError as error:
        raise VideoError(f"{path} is far larger than any camera's picture.") from error
    except PermissionError:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise NotAPictureError(f"{path} is not a picture that can be read.") from error
    library = Library.PILLOW if kind == "AVIF" else Library.OPENCV
    if plain_png:  # The commonest kind, which this library decodes in two thirds of the time.
        library = Library.IMAGECODECS
    conversion = _conversion(profile, 16 if deep else 8)
    size = (size[1], size[0]) if turned else size
    return PictureHeader(_SUFFIXES[kind], library, size, conversion, 1, profile, animated)


def _is_deep_ppm(image: ImageFile.ImageFile) -> bool:
    decoding = image.tile[0].args
    largest = decoding[-1] if isinstance(decoding, tuple) else 0
    return image.mode == "I" or (isinstance(largest, int) and largest > 255)


def _of_tiff(path: Path) -> PictureHeader:
    import tifffile

    try:
        with tifffile.TiffFile(path) as file:
            every = [page.aspage() for page in file.pages]
            pages = [page for page in every if not (page.is_reduced or page.is_mask)]
            first, imagej = every[0], file.imagej_metadata or {}
            channels = max((series.sizes.get("channel", 1) for series in file.series), default=1)
            truncated = any(series.is_truncated for series in file.series)
            file.filehandle.seek(file.pages.next_page_offset or 0)
            more_promised = any(file.filehandle.read(file.tiff.offsetsize))
            ends = (
                at + size
                for at, size in zip(every[-1].dataoffsets, every[-1].databytecounts, strict=True)
            )
            cut_short = more_promised or max(ends, default=0) > file.filehandle.size
            profile, turned = first.iccprofile, first.tags.valueof("Orientation", 1) > 4
    except (ValueError, IndexError, KeyError, struct.error) as error:
        raise VideoError(f"{path} is a damaged TIFF file.") from error
    problem = ""
    if cut_short and len(every) + more_promised > 1:
        raise VideoError(f"{path} is a stack that is cut short.")
    if first.is_dng or not pages or pages[0] is not first:
        problem = "a camera's raw file, or one that starts with a preview"
    elif first.dtype is None or first.dtype.kind not in "ub" or first.bitspersample > 16:
        problem = "a TIFF file of signed, 32-bit or floating-point numbers"
    elif truncated or imagej.get("images", 1) > len(pages):
        problem = "a stack that lists only some of its pages, or is cut short"
    # Some writers call a stack's only axis the channel, whatever it is.
    elif 1 < channels < len(pages) or (1 < channels <= 4 and first.samplesperpixel == 1):
        problem = "a stack with a page for each channel"
    elif len({(page.shape, page.dtype) for page in pages}) > 1 or pages != every[: len(pages)]:
        problem = "a stack whose pages differ in size or kind"
    elif len(pages) > 1 and first.tags.valueof("Orientation", 1) != 1:
        problem = "a stack whose pages are stored turned or mirrored"
    if problem:
        raise VideoError(f"{path} is {problem}, which cannot be read. Save it as PNG pictures.")
    size = (
        (first.imagelength, first.imagewidth) if turned else (first.imagewidth, first.imagelength)
    )
    simple = len(pages) == 1 and first.bitspersample <= 8
    library = Library.OPENCV if simple or turned else Library.TIFFFILE
    conversion = _conversion(profile, first.bitspersample, first.bitspersample)
    return PictureHeader(".tif", library, size, conversion, len(pages), profile)


def _of_heif(path: Path) -> PictureHeader:
    import pi_heif

    try:
        file = pi_heif.open_heif(path, convert_hdr_to_8bit=False)
    except (ValueError, RuntimeError, EOFError, SyntaxError) as error:
        raise VideoError(f"{path} is a damaged HEIC picture.") from error
    if len({image.size for image in file}) > 1:
        raise VideoError(f"{path} holds several pictures of different sizes.")
    profile, tags = file.info.get("icc_profile"), file.info.get("nclx_profile") or {}
    transfer, primaries = tags.get("transfer_characteristics"), tags.get("color_primaries")
    bits = file.info.get("bit_depth", 8)
    conversion = Conversion(
        transfer=transfer if transfer in TRANSFERS and not profile else 0,
        primaries=primaries if primaries in PRIMARIES and not profile else 0,
        profile=name_unless_srgb(profile),
        stored_bits=bits,
        used_bits=bits,
    )
    return PictureHeader(".heic", Library.HEIF, file.size, conversion, len(file), profile)


def _of_dicom(path: Path) -> PictureHeader:
    header = dicom.read_header(path)
    if header.is_video:
        raise NotAPictureError(f"{path} is a video, and not a picture.")
    if header.stored_bits > 16:
        raise VideoError(f"{path} is a DICOM file of more than 16 bits, which cannot be read.")
    conversion = _conversion(None, header.stored_bits, header.used_bits)
    conversion = replace(conversion, pixel_aspect=header.pixel_aspect)
    size = conversion.square_width(header.size[0]), header.size[1]
    return PictureHeader(".dcm", Library.PYDICOM, size, conversion, header.frames, fps=header.fps)
