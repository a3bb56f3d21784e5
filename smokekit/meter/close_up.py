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
    ]


def _unveiled(patch: Picture, clean: Picture, opacity: float) -> Picture:
    if opacity < _LEAST_UNVEILED:
        return patch
    everywhere = np.ones(patch.shape[:2], np.float32)
    return unveil(patch, clean, min(opacity, _MOST_UNVEILED) * everywhere, everywhere > 0)


def _patch(picture: Picture, spot: Spot, zoom: int) -> Picture:
    centre = round(spot[0] * picture.shape[1]) + 0.5, round(spot[1] * picture.shape[0]) + 0.5
    patch = cv2.getRectSubPix(picture, (_PATCH[0] // zoom, _PATCH[1] // zoom), centre)
    return cv2.resize(patch, _PATCH, interpolation=cv2.INTER_CUBIC)
