"""A picture file's samples as they are stored, by the library that owns its format."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from smokekit.arrays import Field
from smokekit.video import dicom
from smokekit.video.errors import VideoError
from smokekit.video.pictures.header import Library, PictureHeader


def read_samples(path: Path, header: PictureHeader, page: int = 0) -> Field:
    """Return one page upright, as BGR of 8 or 16 bits."""
    try:
        if header.library is Library.OPENCV:
            flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
            if (samples := cv2.imdecode(np.fromfile(path, np.uint8), flags)) is None:
                raise ValueError("OpenCV cannot decode it")
            return samples
        if header.library is Library.IMAGECODECS:
            from imagecodecs import png_decode

            return cv2.cvtColor(png_decode(path.read_bytes()), cv2.COLOR_RGB2BGR)
        samples = np.atleast_3d(_grey_or_rgb(path, header.library, page))
        if samples.dtype.kind != "u":
            raise VideoError(f"{path} holds signed numbers, which cannot be read as a picture.")
    except (FileNotFoundError, PermissionError):
        raise
    except (ValueError, RuntimeError, EOFError, OSError, IndexError, cv2.error) as error:
        raise VideoError(f"{path} is a damaged picture.") from error
    return np.ascontiguousarray(samples[..., [2, 1, 0] if samples.shape[2] > 2 else [0, 0, 0]])


def _grey_or_rgb(path: Path, library: Library, page: int) -> Field:
    if library is Library.PYDICOM:
        return dicom.read_frame(path, page)
    if library is Library.TIFFFILE:
        return _tiff_page(path, page)
    if library is Library.HEIF:
        import pi_heif

        file = pi_heif.open_heif(path, convert_hdr_to_8bit=False, hdr_to_16bit=False)
        return np.asarray(file[page]).copy()  # The library frees its pixels with the file.
    with Image.open(path) as image:
        return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))


def _tiff_page(path: Path, index: int) -> Field:
    from tifffile import PHOTOMETRIC, TiffFile

    with TiffFile(path) as file:
        page = file.pages[index].aspage()
        samples = page.asarray(maxworkers=1)
        if page.axes == "SYX":
            samples = np.moveaxis(samples, 0, -1)
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            colours = page.colormap >> 8 if page.colormap.max() > 255 else page.colormap
            return np.asarray(colours.T[samples], np.uint8)
        if page.photometric == PHOTOMETRIC.MINISWHITE:
            return np.asarray((1 << page.bitspersample) - 1 - samples, samples.dtype)
        as_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression in (6, 7)
        if page.photometric not in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB) and not as_rgb:
            raise VideoError(f"{path} is a TIFF file that is neither grey nor RGB.")
        return np.asarray(samples)
