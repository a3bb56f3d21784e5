"""Whether two clean pictures show the same view, whatever the light and after a nudge.

A picture is reduced to its outlines: the direction of its edges, which light does not change.
Two views are alike if their outlines correlate at some shift, zoom and turn.
"""

from itertools import product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from smokekit.arrays import Field, Picture
from smokekit.imaging.borders import black_border

SAME_VIEW = 0.27  # Unrelated views reach about 0.15.

_IDENTICAL = 0.8
_SIZE = (80, 45)
_ROUGH, _ROUGH_SHIFTS = (28, 16), (4, 2)
_PADDED = (60, 108)  # Rows and columns. The spare ones let a shift of a quarter be found.
_ZOOMS = (1, 0.92, 1.08, 0.85, 1.17)
_TURNS = (0, -4, 4)


def outlines_of(picture: Picture) -> Field:
    """Return each place's edge as a complex number, at twice its angle so that sign is lost."""
    twice = (2 * _SIZE[0], 2 * _SIZE[1])
    picture = cv2.resize(picture, twice, interpolation=cv2.INTER_AREA)
    inside = cv2.dilate(black_border(picture).astype(np.uint8), np.ones((9, 9), np.uint8)) == 0
    grey = cv2.GaussianBlur(np.log(picture.mean(2, np.float32) + 16), (0, 0), 1.0)
    right, down = (cv2.Sobel(grey, -1, *order) * inside for order in ((1, 0), (0, 1)))
    edges = np.dstack([right * right - down * down, 2 * right * down])
    edges = cv2.resize(edges, _SIZE, interpolation=cv2.INTER_AREA)
    strength = np.hypot(edges[..., 0], edges[..., 1])
    edges = edges / (strength + 0.5 * cv2.blur(strength, (9, 9)) + 0.004)[..., None]
    # Long straight edges are alike in every room, so only what differs from its surroundings stays.
    return np.asarray(edges - cv2.blur(edges, (7, 7)), np.float32)


def _spectrum(edges: Field) -> Field:
    padded = np.zeros((*_PADDED, 2), np.float32)
    padded[: _SIZE[1], : _SIZE[0]] = edges / (np.linalg.norm(edges) + 1e-6)
    return cv2.dft(padded)


def _best(first: Field, other: Field) -> float:
    product_ = cv2.mulSpectrums(first, other, 0, conjB=True)
    return float(cv2.idft(product_)[..., 0].max()) / (_PADDED[0] * _PADDED[1])


def _poses(edges: Field) -> list[Field]:
    """Return the spectra of a view as it is, zoomed, turned, and cut to another shape."""
    centre = np.array(_SIZE) / 2
    poses = []
    for zoom, turn, stretch in [*product(_ZOOMS, _TURNS, [1]), (1, 0, 4 / 3), (1, 0, 3 / 4)]:
        spin = _rotation(turn) @ np.diag([zoom * stretch, zoom])
        moved = cv2.warpAffine(edges, np.column_stack([spin, centre - spin @ centre]), _SIZE)
        poses.append(_spectrum(cv2.transform(moved, _rotation(2 * turn))))
    return poses


def _rotation(degrees: float) -> Field:
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, -sine], [sine, cosine]])


def _rough(edges: Field) -> Field:
    small = cv2.resize(edges, _ROUGH, interpolation=cv2.INTER_AREA)
    return np.asarray(small / (np.linalg.norm(small) + 1e-6), np.float32)


class OutlineIndex:
    """Some views' outlines, numbered from 0. One product of rough ones picks those to compare."""

    def __init__(self, most: int) -> None:
        self._rough = np.empty((most, 2 * _ROUGH[0] * _ROUGH[1]), np.float32)
        self._spectra: list[Field] = []

    def add(self, edges: Field) -> None:
        """Add a view."""
        self._rough[len(self._spectra)] = _rough(edges).ravel()
        self._spectra.append(_spectrum(edges))

    def twin(self, edges: Field) -> int | None:
        """Return a view that is all but the same picture, if there is one."""
        if not self._spectra:
            return None
        at = int((self._rough[: len(self._spectra)] @ _rough(edges).ravel()).argmax())
        return at if _best(_spectrum(edges), self._spectra[at]) > _IDENTICAL else None

    def closest(self, edges: Field, most: int) -> list[tuple[int, float]]:
        """Return the likeliest views, each with its likeness at the best shift, zoom and turn."""
        across, down = _ROUGH_SHIFTS
        padded = np.pad(_rough(edges), ((down, down), (across, across), (0, 0)))
        shifted = sliding_window_view(padded, (*_ROUGH[::-1], 2)).reshape(-1, self._rough.shape[1])
        rough = (self._rough[: len(self._spectra)] @ shifted.T).max(1)
        poses = _poses(edges)
        return [
            (at, max(_best(pose, self._spectra[at]) for pose in poses))
            for at in np.argsort(-rough, kind="stable")[:most].tolist()
        ]
