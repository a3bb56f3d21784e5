"""Writing PNG. Its time is nearly all deflate, which ISA-L does several times as fast as zlib."""

import struct

import cv2
import numpy as np
from isal import isal_zlib

from smokekit.arrays import Picture

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB = 0, 2
_FILTER_UP = 2


def encode_png(picture: Picture) -> bytes:
    """Return an 8-bit picture, BGR or grey, as the bytes of a file."""
    height, width = picture.shape[:2]
    grey = picture.ndim == 2
    rows = (picture if grey else cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _FILTER_UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">IIBBBBB", width, height, 8, _GREY if grey else _RGB, 0, 0, 0)
    parts = [_SIGNATURE]
    for kind, data in (
        (b"IHDR", header),
        (b"IDAT", isal_zlib.compress(filtered.data, 1)),
        (b"IEND", b""),
    ):
        check = isal_zlib.crc32(data, isal_zlib.crc32(kind))
        parts += [len(data).to_bytes(4), kind, data, check.to_bytes(4)]
    return b"".join(parts)
