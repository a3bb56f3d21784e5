"""The perceptual hash."""

import cv2
import numpy as np

from smokekit.arrays import Picture


def perceptual_hash(small: Picture) -> int:
    """Return the 64-bit pHash of a picture, as a signed number."""
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    waves = cv2.dct(cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA).astype(float))[:8, :8]
    waves[0] *= np.sqrt(2)  # pHash is defined on a transform that is not normalised.
    waves[:, 0] *= np.sqrt(2)
    return int.from_bytes(np.packbits(waves > np.median(waves)).tobytes(), signed=True)
