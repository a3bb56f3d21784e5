"""The ways in which a take holds one eye or two."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from smokekit.arrays import Picture

EYES = ("left", "right")


class Layout(StrEnum):
    """Where the eyes are. The left eye is the left half, the top half or the even lines."""

    MONO = "mono"
    SEPARATE = "separate"
    SIDE_BY_SIDE = "side-by-side"
    TOP_BOTTOM = "top-bottom"
    INTERLEAVED = "interleaved"


def join_eyes(eyes: Sequence[Picture], layout: Layout) -> Picture:
    """Return the one picture that `split_eyes` would take apart into these."""
    if layout is Layout.INTERLEAVED:
        return np.stack(eyes, 1).reshape(-1, *eyes[0].shape[1:])
    return np.concatenate(eyes, int(layout is Layout.SIDE_BY_SIDE))


def split_eyes(picture: Picture, layout: Layout) -> tuple[Picture, ...]:
    """Return the eyes that one picture holds, with their stored pixels and no stretching."""
    rows, columns = picture.shape[0] // 2, picture.shape[1] // 2
    match layout:
        case Layout.SIDE_BY_SIDE:
            eyes = picture[:, :columns], picture[:, -columns:]
        case Layout.TOP_BOTTOM:
            eyes = picture[:rows], picture[-rows:]
        case Layout.INTERLEAVED:
            eyes = picture[0 : 2 * rows : 2], picture[1 : 2 * rows : 2]
        case _:
            return (picture,)
    return tuple(np.ascontiguousarray(eye) for eye in eyes)
