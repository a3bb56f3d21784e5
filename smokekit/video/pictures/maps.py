"""Maps and pictures whose values are kept as they are: labels, and what an export writes."""

from pathlib import Path

import cv2
import numpy as np

from smokekit.arrays import Field, size_of
from smokekit.video.errors import VideoError, check_size

_MAX_BYTES = 10**9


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
    _check_header(path)
    if (found := cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)) is None:
        raise VideoError(f"{path} is a damaged picture.")
    return found


def encode(values: Field) -> bytes:
    """Return bytes as a PNG file, and floating-point values as a TIFF file."""
    if values.dtype == np.uint8:
        if values.ndim == 2:
            return cv2.imencode(".png", values)[1].tobytes()
        import fpng  # It is five times as fast as OpenCV, but has no grey.

        return bytes(fpng.from_ndarray(cv2.cvtColor(values, cv2.COLOR_BGR2RGB)))
    deflate = [cv2.IMWRITE_TIFF_COMPRESSION, 8, cv2.IMWRITE_TIFF_PREDICTOR, 1]
    return cv2.imencode(".tiff", values, deflate)[1].tobytes()


def decode(stored: bytes) -> Field:
    """Return the picture or map that a file's bytes hold."""
    if (found := cv2.imdecode(np.frombuffer(stored, np.uint8), cv2.IMREAD_UNCHANGED)) is None:
        raise VideoError("A stored picture is damaged.")
    return found


def _check_header(path: Path) -> None:
    """Refuse a file past the limits of size, before it is decoded."""
    from PIL import Image

    if path.stat().st_size > _MAX_BYTES:
        raise VideoError(f"{path} is larger than the limit of 1 GB for a picture.")
    with path.open("rb") as file:
        try:
            with Image.open(file) as image:
                check_size(path, image.size)
        except (OSError, Image.DecompressionBombError) as error:
            raise VideoError(f"{path} is not a picture that can be read.") from error
