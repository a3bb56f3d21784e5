"""Noticing that one picture holds two eyes: its halves show the same things, nearly level."""

import cv2
import numpy as np

from smokekit.arrays import Picture
from smokekit.video.stereo import Layout, split_eyes

_SIZE = (320, 240)
_FEATURES = 400
_LEAST_MATCHES, _LEAST_SHARE = 15, 0.15
_MOST_ACROSS, _MOST_DOWN, _LEVEL = 0.25, 0.08, 0.015  # Of an eye's width, and of its height.


def stereo_layout_of(picture: Picture) -> Layout | None:
    """Return the layout in which a picture's two halves are alike, if there is one."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    layouts = (Layout.SIDE_BY_SIDE, Layout.TOP_BOTTOM) if min(grey.shape) > 1 else ()
    return next((layout for layout in layouts if _alike(*split_eyes(grey, layout))), None)


def _alike(*halves: Picture) -> bool:
    finder = cv2.ORB.create(_FEATURES, nlevels=2, edgeThreshold=16, fastThreshold=5)
    (here, these), (there, those) = (
        finder.detectAndCompute(cv2.resize(half, _SIZE, interpolation=cv2.INTER_AREA), None)
        for half in halves
    )
    if (features := min(len(here), len(there))) < _LEAST_MATCHES:
        return False
    # A feature of a pattern that repeats has no one best match, and so does not count.
    matches = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(these, those, 2)
    sure = [best for best, next_best in matches if best.distance < 0.75 * next_best.distance]
    if len(sure) < _LEAST_MATCHES:
        return False
    shifts = [np.subtract(here[match.queryIdx].pt, there[match.trainIdx].pt) for match in sure]
    across, down = (np.array(shifts) / _SIZE).T
    level = (np.abs(down - np.median(down)) < _LEVEL) & (np.abs(down) < _MOST_DOWN)
    agreeing = (level & (np.abs(across) < _MOST_ACROSS)).sum()
    return bool(agreeing >= max(_LEAST_MATCHES, _LEAST_SHARE * features))
