"""The same view mirrored, turned, squeezed or zoomed: found by features under an affine fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from smokekit.arrays import Field, Picture, size_of
from smokekit.imaging.borders import black_border

_SIDE_PX = 170  # Of a square with the area at which features are found.
_MOST_FEATURES = 220
_NEIGHBOURS, _CHECKS = 5, 12
_ASKED = 140  # The strongest features of each form look for a view's shortlist.
_LEAST_INLIERS, _FIT_PX = 6, 3.0
_MOST_SCALE, _LEAST_OVERLAP = 3.0, 0.3
_SAME_TEXTURE = 0.3  # Unrelated views reach about 0.05, and copies of one about 0.9.
# In a mirror, a SIFT descriptor's rows of cells and its directions both run the other way.
_MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()


@dataclass(frozen=True)
class Form:
    """A picture at one shape."""

    texture: NDArray[np.int8]
    """Its local contrast, which is 0 on a black border."""
    points: Field
    descriptors: NDArray[np.uint8]


Features = tuple[Form, Form]
"""At the picture's own shape, which turning keeps, and as a square, which squeezing keeps."""


def features_of(picture: Picture) -> Features:
    """Return the features of a picture that has no bars."""
    width, height = size_of(picture)
    stretch = float(np.clip(np.sqrt(width / height), 0.4, 2.5))
    return _form(picture, stretch), _form(picture, 1)


def _form(picture: Picture, stretch: float) -> Form:
    size = round(_SIDE_PX * stretch), round(_SIDE_PX / stretch)
    picture = cv2.resize(
        picture,
        size,
        interpolation=cv2.INTER_AREA if picture.size > 6 * _SIDE_PX**2 else cv2.INTER_CUBIC,
    )
    inside = cv2.erode((~black_border(picture)).astype(np.uint8), np.ones((9, 9), np.uint8))
    grey = np.log(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32) + 16)
    detail = (grey - cv2.GaussianBlur(grey, (0, 0), 8)) * inside
    even = detail / (cv2.GaussianBlur(np.abs(detail), (0, 0), 12) + 0.02)
    levels = np.clip(128 + 35 * even, 0, 255).astype(np.uint8)
    found, descriptors = cv2.SIFT.create(_MOST_FEATURES).detectAndCompute(levels, inside)
    order = np.argsort([-point.response for point in found], kind="stable")
    fine = cv2.GaussianBlur(even, (0, 0), 1.5) - cv2.GaussianBlur(even, (0, 0), 4)
    return Form(
        (np.clip(100 * fine, -127, 127) * inside).astype(np.int8),
        np.array([point.pt for point in found], np.float32).reshape(-1, 2)[order],
        (descriptors if found else np.zeros((0, 128))).astype(np.uint8)[order],
    )


def _both_ways(form: Form) -> Iterator[Field]:
    yield form.descriptors.astype(np.float32)
    yield form.descriptors[:, _MIRRORED].astype(np.float32, order="C")


class FeatureIndex:
    """Finds the views that share most features with one, without comparing it with each."""

    def __init__(self, views: Sequence[Features]) -> None:
        self._views = views
        sizes = [sum(len(form.points) for form in view) for view in views]
        self._owners = np.repeat(np.arange(len(views)), sizes)
        if len(self._owners) > _NEIGHBOURS:
            every = np.concatenate([form.descriptors for view in views for form in view], dtype="f")
            cv2.setRNGSeed(0)
            self._trees: Any = cv2.flann.Index(every, {"algorithm": 1, "trees": 2})

    def candidates(self, at: int) -> list[int]:
        """Return other views, the likeliest first."""
        asked = np.concatenate(
            [its[:_ASKED] for form in self._views[at] for its in _both_ways(form)]
        )
        if len(self._owners) <= _NEIGHBOURS or not len(asked):
            return []
        near, squares = self._trees.knnSearch(asked, _NEIGHBOURS, params={"checks": _CHECKS})
        # A neighbour counts by how much closer it is than the farthest, which is there by chance.
        weights = (1 - np.sqrt(squares / (squares[:, -1:] + 1))) ** 2 * (self._owners[near] != at)
        owners, places = np.unique(self._owners[near], return_inverse=True)
        votes = np.bincount(places.ravel(), weights.ravel())
        return list(owners[np.argsort(-votes, kind="stable")[: np.count_nonzero(votes)]].tolist())


def agreement(first: Features, other: Features) -> float:
    """Return how well two views' textures correlate, once features have laid one on the other."""
    return max(
        (
            _agreement(mine, asked, theirs)
            for mine, theirs in zip(first, other, strict=True)
            if min(len(mine.points), len(theirs.points)) >= _LEAST_INLIERS
            for asked in _both_ways(mine)
        ),
        default=0.0,
    )


def same_by_features(first: Features, other: Features) -> bool:
    """Whether one view is the other, or a large part of it."""
    return agreement(first, other) > _SAME_TEXTURE


def _agreement(mine: Form, asked: Field, theirs: Form) -> float:
    likeness = asked @ theirs.descriptors.T.astype(np.float32)
    best = likeness.argmax(1)
    top = np.partition(likeness, -2)[:, -2:]
    squares = 2 * 512.0**2 - 2 * top  # A descriptor's length is 512.
    mutual = likeness.argmax(0)[best] == np.arange(len(best))
    if (sure := mutual & (squares[:, 1] < 0.85**2 * squares[:, 0])).sum() < _LEAST_INLIERS:
        return 0.0
    fit, inliers = cv2.estimateAffine2D(
        mine.points[sure], theirs.points[best[sure]], ransacReprojThreshold=_FIT_PX, maxIters=500
    )
    if fit is None or inliers.sum() < _LEAST_INLIERS:
        return 0.0
    scales = np.linalg.svd(fit[:, :2], compute_uv=False)
    if not 1 / _MOST_SCALE < scales[1] <= scales[0] < _MOST_SCALE:
        return 0.0
    # Burnt-in text or one instrument can give inliers too, so the whole overlap must agree.
    known = theirs.texture.astype(np.float32)
    laid = cv2.warpAffine(mine.texture.astype(np.float32), fit, size_of(known))
    shared = (laid != 0) & (known != 0)
    areas = np.count_nonzero(known), np.count_nonzero(mine.texture) * scales.prod()
    if shared.sum() < max(_LEAST_OVERLAP * min(areas), 1000):
        return 0.0
    return float(np.corrcoef(laid[shared], known[shared])[0, 1])
