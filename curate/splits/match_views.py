"""Whether two clean pictures show the same view, whatever the light and after a nudge.

A picture is reduced to its outlines: the direction of its edges, which light does not change.
Two views are alike if their outlines correlate at some shift, zoom and turn.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import TypeVar

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture

Matches = list[tuple[int, float]]
"""The places of the pictures that show the same view, each with a likeness of up to 1."""

Member = TypeVar("Member")

_SAME_VIEW = 0.27  # Unrelated views reach about 0.15.
_SIZE = (80, 45)
_PADDED = (60, 108)  # Rows and columns. The spare ones let a shift of a quarter be found.
_ZOOMS = (1, 0.92, 1.08, 0.85, 1.17)
_TURNS = (0, -4, 4)
_BLACK = 14
_IDENTICAL = 0.8


def black_border(picture: Picture) -> Mask:
    """Return the black that reaches two corners or more, as around an endoscope's round view."""
    _, parts = cv2.connectedComponents((picture.max(2) < _BLACK).astype(np.uint8))
    corners = parts[[0, 0, -1, -1], [0, -1, 0, -1]]
    return np.isin(parts, corners[corners > 0] if np.count_nonzero(corners) > 1 else [])


def _outlines(picture: Picture) -> Field:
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


def match_views(pictures: Iterable[Picture], earlier: Sequence[Matches] = ()) -> list[Matches]:
    """Return each picture's matches among those before it: enough to connect all of one view.

    `earlier` is what an earlier call returned for the first pictures.
    """
    found, spectra = list(earlier), dict[int, Field]()
    for at, picture in enumerate(pictures):
        edges = _outlines(picture)
        plain = _spectrum(edges)
        if at == len(found):
            scores = {index: _best(plain, its) for index, its in spectra.items()}
            if 0 < max(scores.values(), default=0) < _IDENTICAL:
                poses = _poses(edges)
                scores = {
                    index: max(_best(pose, its) for pose in poses) for index, its in spectra.items()
                }
            found.append([(index, score) for index, score in scores.items() if score > _SAME_VIEW])
        if all(score < _IDENTICAL for _, score in found[at]):
            spectra[at] = plain
    return found


def connected(
    members: Iterable[Member], links: Iterable[tuple[Member, Member]]
) -> list[list[Member]]:
    """Return the groups that links make of some members, each in the members' order."""
    group = {member: [member] for member in members}
    for first, other in links:
        small, large = sorted((group[first], group[other]), key=len)
        if small is not large:
            large += small
            group |= dict.fromkeys(small, large)
    ordered: dict[int, list[Member]] = {}
    for member, its in group.items():
        ordered.setdefault(id(its), []).append(member)
    return list(ordered.values())
