"""A closer look at the few places where a frame fits its reference worst.

An instrument's tip that moves a few pixels is lost in the small picture. The same network sees it
in a patch cut from the detail picture.
"""

from collections.abc import Callable, Mapping, Sequence

import cv2
import numpy as np

from smokekit.arrays import Field, Picture
from smokekit.meter.maps import Map
from smokekit.meter.unveil import unveil

Spot = tuple[float, float]
"""A place, as shares of the width and height."""

_PATCH = (112, 80)
_MIDDLE_CELLS = 5
_LEAST_UNVEILED, _MOST_UNVEILED = 0.2, 0.6  # In opacity.
# Chances of an object, from the spoils and optics benchmarks.
_POSSIBLE, _SURE = 0.4, 0.93
_SURE_AT_BOTH_ZOOMS = 0.63  # Their mean.
# From simulated rooms, with and without a tip that moves.
_DEPTH_PATCH_PX, _SAME_PLACE_PX, _SAME_COLOUR_LEVELS = 44, 10, 4
_MOST_LEFT_LEVELS, _MOST_LEFT_SHARE = 16, 0.56
_HEADROOM = 50  # Added to the logarithm of every weight, as tiny numbers are slow.


def changed_spots(
    spots: Mapping[Spot, float],
    frame: Picture,
    reference: Picture,
    pair_maps: Callable[[list[Picture], list[Picture]], Field],
) -> list[Spot]:
    """Return those spots of two detail pictures at which the network sees an object.

    `spots` gives the opacity of the smoke at each.
    """

    def chances(its: Sequence[Spot], zoom: int) -> dict[Spot, float]:
        if not its:
            return {}
        known = [_patch(reference, spot, zoom) for spot in its]
        seen = [
            _unveiled(_patch(frame, spot, zoom), clean, spots[spot])
            for spot, clean in zip(its, known, strict=True)
        ]
        maps = pair_maps(seen, known)
        down, across = (
            slice(side // 2 - _MIDDLE_CELLS, side // 2 + _MIDDLE_CELLS) for side in maps.shape[2:]
        )
        return dict(zip(its, maps[:, Map.OBJECT, down, across].max((1, 2)), strict=True))

    near = chances(list(spots), 1)
    nearer = chances([spot for spot in spots if _POSSIBLE < near[spot] < _SURE], 2)
    return [
        spot
        for spot in spots
        if near[spot] >= _SURE or near[spot] + nearer.get(spot, 0) > 2 * _SURE_AT_BOTH_ZOOMS
        if not _is_step_in_depth(_patch(frame, spot, 1), _patch(reference, spot, 1), spots[spot])
    ]


def _is_step_in_depth(patch: Picture, clean: Picture, opacity: float) -> bool:
    """Whether the middle of a patch differs only as a near thing does from a far one in smoke.

    Such a difference follows the reference's own outlines: places that are close together and
    have one colour there still have one colour. A thing that moves makes a new outline.
    """
    top, left = ((side - _DEPTH_PATCH_PX) // 2 for side in patch.shape[:2])
    middle = np.s_[top : top + _DEPTH_PATCH_PX, left : left + _DEPTH_PATCH_PX]
    seen, known = (
        cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 0.7)[middle]
        for picture in (patch, clean)
    )
    added = (seen - (1 - opacity) * known).reshape(-1, 3)

    def unexplained(expected: Field) -> float:
        left_over = (added - expected).reshape(seen.shape)
        return float(np.linalg.norm(cv2.blur(left_over, (3, 3)), axis=2)[2:-2, 2:-2].max())

    steps = np.arange(_DEPTH_PATCH_PX, dtype=np.float32) / _SAME_PLACE_PX
    near = np.exp(-0.5 * (steps - steps[:, None]) ** 2)
    near /= near.sum(1, keepdims=True)
    by_place = (near @ added.reshape(seen.shape).transpose(2, 0, 1) @ near.T).reshape(3, -1).T
    points = np.dstack([*np.meshgrid(steps, steps), known / _SAME_COLOUR_LEVELS]).reshape(-1, 5)
    left_by_outlines = unexplained(_local_means(added, points - points.mean(0)))
    return left_by_outlines < min(_MOST_LEFT_LEVELS, _MOST_LEFT_SHARE * unexplained(by_place))


def _local_means(values: Field, points: Field) -> Field:
    """Return, for each point, the mean of the values, weighted by a Gaussian of their distance."""
    ones, squares = np.ones_like(points[:, :1]), -0.5 * (points * points).sum(1, keepdims=True)
    theirs, counted = np.hstack([points, ones, squares]).T.copy(), np.hstack([values, ones])
    sums = []
    # A few rows at a time stay in the processor's cache.
    for mine in np.array_split(
        np.hstack([points, squares + _HEADROOM, ones]), _DEPTH_PATCH_PX // 2
    ):
        weights = cv2.threshold(mine @ theirs, 0, 0, cv2.THRESH_TOZERO)[1]
        sums.append(cv2.exp(weights) @ counted)
    total = np.concatenate(sums)
    return np.asarray(total[:, :-1] / total[:, -1:])


def _unveiled(patch: Picture, clean: Picture, opacity: float) -> Picture:
    if opacity < _LEAST_UNVEILED:
        return patch
    everywhere = np.ones(patch.shape[:2], np.float32)
    return unveil(patch, clean, min(opacity, _MOST_UNVEILED) * everywhere, everywhere > 0)


def _patch(picture: Picture, spot: Spot, zoom: int) -> Picture:
    centre = round(spot[0] * picture.shape[1]) + 0.5, round(spot[1] * picture.shape[0]) + 0.5
    patch = cv2.getRectSubPix(picture, (_PATCH[0] // zoom, _PATCH[1] // zoom), centre)
    return cv2.resize(patch, _PATCH, interpolation=cv2.INTER_CUBIC)
