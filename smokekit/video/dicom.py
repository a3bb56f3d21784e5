"""Pictures and video inside DICOM, through pydicom.

A header may name a patient. Only its timing and its pixel format are read, and no error repeats
any of it.
"""

import io
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from smokekit.arrays import Field, Size
from smokekit.video.errors import VideoError

_PREAMBLE_BYTES, _ITEM_HEADER_BYTES = 128, 8
_LOSSLESS_JPEG = ("1.2.840.10008.1.2.4.57", "1.2.840.10008.1.2.4.70")
_JPEG_LS = ("1.2.840.10008.1.2.4.80", "1.2.840.10008.1.2.4.81")


@dataclass(frozen=True)
class DicomHeader:
    """All that is taken from a header."""

    size: Size
    frames: int
    stored_bits: int
    used_bits: int
    pixel_aspect: float
    fps: float | None
    is_video: bool
    """Whether the pixels are one MPEG-2, H.264 or HEVC stream, and not a picture for each frame."""
    pixels_at: int


def is_dicom(start: bytes) -> bool:
    """Whether these first bytes of a file are DICOM's."""
    return start[_PREAMBLE_BYTES : _PREAMBLE_BYTES + 4] == b"DICM"


@contextmanager
def _reading(path: Path, failure: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError):
        raise
    except Exception:  # pydicom raises many kinds, and their words may quote the header.
        raise VideoError(f"{path} is a DICOM file {failure}.") from None


def read_header(path: Path) -> DicomHeader:
    """Return a file's timing and pixel format."""
    import pydicom

    with _reading(path, "that holds no pictures, or is damaged"):
        header = pydicom.dcmread(path, defer_size=256)
        pixels: Any = header.get_item("PixelData", keep_deferred=True)
        tall, wide = map(float, header.get("PixelAspectRatio") or (1, 1))
        steps_ms = np.ravel(header.get("FrameTime") or header.get("FrameTimeVector") or 0)
        step_ms = float(np.median(steps_ms.astype(float)[-max(1, len(steps_ms) - 1) :]))
        rate = header.get("CineRate") or header.get("RecommendedDisplayFrameRate")
        return DicomHeader(
            size=(int(header.Columns), int(header.Rows)),
            frames=int(header.get("NumberOfFrames") or 1),
            stored_bits=int(header.BitsAllocated),
            used_bits=int(header.BitsStored),
            pixel_aspect=wide / tall if min(wide, tall) > 0 else 1.0,
            fps=1000 / step_ms if step_ms > 0 else float(rate or 0) or None,
            is_video=header.file_meta.TransferSyntaxUID in pydicom.uid.MPEGTransferSyntaxes,
            pixels_at=pixels.value_tell,
        )


def read_frame(path: Path, index: int) -> Field:
    """Return one frame as grey or RGB samples, with 0 for black."""
    from pydicom import Dataset, dcmread
    from pydicom.filereader import read_file_meta_info
    from pydicom.pixels.processing import apply_color_lut
    from pydicom.pixels.utils import pixel_array

    with _reading(path, "whose pictures are damaged, or compressed in a way that is not supported"):
        facts = Dataset()
        syntax = read_file_meta_info(path).TransferSyntaxUID
        if syntax in _LOSSLESS_JPEG + _JPEG_LS:
            samples, facts = _lossless_frame(path, index, syntax in _JPEG_LS)
        elif syntax.is_deflated:
            samples = pixel_array(facts := dcmread(path), index=index)
        else:
            samples = pixel_array(path, index=index, ds_out=facts)
        if facts.PhotometricInterpretation == "PALETTE COLOR":
            colours = apply_color_lut(samples, facts)
            return np.asarray(colours >> 8 * (colours.itemsize - 1), np.uint8)
        if facts.PhotometricInterpretation == "MONOCHROME1":
            return np.asarray((1 << facts.BitsStored) - 1 - samples, samples.dtype)
        return np.asarray(samples)


def _lossless_frame(path: Path, index: int, is_jpeg_ls: bool) -> tuple[Field, Any]:
    """Return a frame that pydicom has no decoder for, and the header."""
    import imagecodecs
    from pydicom import dcmread, encaps
    from pydicom.pixels.processing import convert_color_space

    facts, header = dcmread(path, stop_before_pixels=True), read_header(path)
    with path.open("rb") as file:
        file.seek(header.pixels_at)
        frame = encaps.get_frame(file, index, number_of_frames=header.frames)
    # Without these, libjpeg would guess the colours from the stream, and convert them.
    stored_as = "RGB" if facts.SamplesPerPixel == 3 else "GRAYSCALE"
    samples = (
        imagecodecs.jpegls_decode(frame)
        if is_jpeg_ls
        else imagecodecs.jpeg8_decode(frame, colorspace=stored_as, outcolorspace=stored_as)
    )
    if facts.PhotometricInterpretation.startswith("YBR"):
        samples = convert_color_space(samples, facts.PhotometricInterpretation, "RGB")
    return samples, facts


class EmbeddedVideo(io.RawIOBase):
    """The video inside a DICOM file, as a file of its own. It may lie in several fragments."""

    def __init__(self, path: Path) -> None:
        from pydicom import encaps

        self._file: Any = io.BytesIO()
        start, self._file = read_header(path).pixels_at, path.open("rb")
        with _reading(path, "whose video is damaged"):
            self._file.seek(start)
            encaps.parse_basic_offsets(self._file)
            items = encaps.parse_fragments(self._file)[1]
            self._places, lengths = [item + _ITEM_HEADER_BYTES for item in items], []
            for place in self._places:
                self._file.seek(place - 4)
                lengths.append(int.from_bytes(self._file.read(4), "little"))
        self._starts, self._position = [0, *accumulate(lengths)], 0

    def readinto(self, buffer: Any) -> int:
        """Read up to the end of a fragment."""
        fragment = bisect_right(self._starts, self._position) - 1
        if fragment == len(self._places):
            return 0
        self._file.seek(self._places[fragment] + self._position - self._starts[fragment])
        left = self._starts[fragment + 1] - self._position
        done: int = self._file.readinto(memoryview(buffer)[:left])
        self._position += done
        return done

    def seek(self, offset: int, whence: int = 0) -> int:
        """Go to a place in the video."""
        self._position = max(0, offset + (0, self._position, self._starts[-1])[whence])
        return self._position

    def readable(self) -> bool:
        """Return True."""
        return True

    def seekable(self) -> bool:
        """Return True."""
        return True

    def close(self) -> None:
        """Release the DICOM file."""
        self._file.close()
        super().close()
