"""What a camera or a capture card sends when it has lost its scene."""

import cv2
import numpy as np

SCREENS = ("lens cap", "black", "blue", "grey", "bars", "snow")

_rng = np.random.default_rng(0)


def screen(kind, like):
    """Return a picture of the same size as another."""
    height, width = like.shape[:2]
    if kind in ("lens cap", "snow"):
        return _rng.integers(8 if kind == "lens cap" else 256, size=like.shape, dtype=np.uint8)
    bars = [[[191 * (at >> bit & 1) for bit in (0, 2, 1)] for at in range(7, -1, -1)]]
    colours = {"black": [[[16] * 3]], "blue": [[[255, 0, 0]]], "grey": [[[128] * 3]], "bars": bars}
    picture = cv2.resize(np.uint8(colours[kind]), (width, height), interpolation=cv2.INTER_NEAREST)
    return cv2.putText(picture, "NO SIGNAL", (width // 3, height // 2), 0, width / 500, (255,) * 3)
