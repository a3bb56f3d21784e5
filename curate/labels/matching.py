"""Disparity from two rectified pictures: OpenCV's matcher, or one that a package adds."""

from collections.abc import Callable
from importlib.metadata import entry_points

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture
from smokekit.errors import SmokepairError
from smokekit.imaging.borders import black_border

Matcher = Callable[[Picture, Picture], Field]
"""Takes the left and right BGR pictures, and returns the left's disparities, NaN where unknown."""

DEFAULT_MATCHER = "opencv-sgbm"
ENTRY_POINTS = "smokepair.matchers"

_ROUGH_WIDTH = 320
_BLOCK_PX = 5
_MOST_APART_PX = 1.5
_MOST_BEYOND = 2.5


def find_matcher(name: str) -> Matcher:
    """Return the matcher of this name."""
    if name == DEFAULT_MATCHER:
        return semi_global
    added = entry_points(group=ENTRY_POINTS)
    if name not in added.names:
        known = ", ".join([DEFAULT_MATCHER, *sorted(added.names)])
        raise SmokepairError(f"There is no stereo matcher {name}; there is {known}.")
    matcher: Matcher = added[name].load()
    return matcher


def semi_global(left: Picture, right: Picture) -> Field:
    """Match semi-globally, over the range of disparities that a rough first pass finds."""
    shrink = min(1.0, _ROUGH_WIDTH / left.shape[1])
    small = [
        cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        for picture in (left, right)
    ]
    width = small[0].shape[1]
    rough = _match(small[0], small[1], -width // 10, width // 3)
    if np.isnan(rough).all():
        return np.full(left.shape[:2], np.nan, np.float32)
    low, high = np.nanquantile(rough, [0.005, 0.995]) / shrink
    spare = 0.2 * (high - low) + 3 / shrink
    return _match(left, right, int(low - spare), int(high + spare))


def _match(left: Picture, right: Picture, low: int, high: int) -> Field:
    count = 16 * ((high - low) // 16 + 1)
    matcher = cv2.StereoSGBM.create(
        low,
        count,
        _BLOCK_PX,
        P1=24 * _BLOCK_PX**2,
        P2=96 * _BLOCK_PX**2,
        disp12MaxDiff=1,
        preFilterCap=31,
        uniquenessRatio=8,
        speckleWindowSize=left.size // 6000,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    # The matcher gives up on as many columns as it searches, so those are added first.
    before, after, width = max(low + count, 0), max(-low, 0), left.shape[1]
    padded = [
        cv2.copyMakeBorder(picture, 0, 0, before, after, cv2.BORDER_REPLICATE)
        for picture in (left, right)
    ]
    found = (
        matcher.compute(padded[0], padded[1])[:, before : before + width].astype(np.float32) / 16
    )
    landing = np.arange(width) - found
    unknown = (found <= low) | (landing < 0) | (landing >= width) | black_border(left)
    return np.where(unknown, np.float32(np.nan), found)


def depth_map(
    matcher: Matcher, eyes: list[Picture], eye: int, focal_times_baseline: float
) -> Field:
    """Return one eye's depths from both rectified pictures, 0 where unknown."""
    if eye:  # In a mirror, the right eye is the left one.
        disparity = matcher(cv2.flip(eyes[1], 1), cv2.flip(eyes[0], 1))[:, ::-1]
    else:
        disparity = matcher(eyes[0], eyes[1])
    if disparity.shape != eyes[0].shape[:2]:
        raise SmokepairError("The stereo matcher returned a map of another size than the picture.")
    if (known := disparity > 0.5).any():
        # False matches, as on a glint or a bare patch, lie far outside the scene.
        least, most = np.quantile(disparity[known], [0.1, 0.9])
        known &= (disparity > least / _MOST_BEYOND) & (disparity < most * _MOST_BEYOND)
    depth = np.where(known, focal_times_baseline / np.where(known, disparity, 1), 0)
    return depth.astype(np.float32)


def agreed_depths(
    matcher: Matcher, eyes: list[Picture], focal_times_baseline: float
) -> list[Field]:
    """Return both eyes' depths, but only where the other eye finds the same match."""
    depths = [depth_map(matcher, eyes, eye, focal_times_baseline) for eye in (0, 1)]
    disparities = [focal_times_baseline / np.where(its > 0, its, np.inf) for its in depths]
    columns, agreed = np.arange(depths[0].shape[1]), []
    for eye, way in enumerate((-1, 1)):
        landing = np.rint(columns + way * disparities[eye]).astype(int).clip(0, columns[-1])
        back = np.take_along_axis(disparities[1 - eye], landing, 1)
        agreed.append(depths[eye] * ((back > 0) & (abs(back - disparities[eye]) <= _MOST_APART_PX)))
    return agreed


def coloured(values: Field, valid: Mask, like: Field | None = None) -> Picture:
    """Return a map as a picture: blue where it is low, red where high, and black where unknown.

    The colours span its own values, or those of `like`.
    """
    spanned = values[valid] if like is None else like
    low, high = np.quantile(spanned, [0.01, 0.99]) if spanned.size else (0, 1)
    share = np.clip((np.where(valid, values, low) - low) / max(high - low, 1e-6), 0, 1)
    picture = cv2.applyColorMap((20 + 215 * share).astype(np.uint8), cv2.COLORMAP_TURBO)
    return np.asarray(picture * valid[..., None])
