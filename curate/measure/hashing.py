"""The perceptual hash."""

import cv2
import imagehash
import numpy as np
from PIL import Image

from smokekit.arrays import Picture


def perceptual_hash(small: Picture) -> int:
    """Return the 64-bit pHash of a picture, as a signed number."""
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    shrunk = Image.fromarray(cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA))
    return int.from_bytes(np.packbits(imagehash.phash(shrunk).hash).tobytes(), signed=True)
