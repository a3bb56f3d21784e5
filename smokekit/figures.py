"""Figures for a paper, drawn with Matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import fill

import cv2
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from smokekit.arrays import Picture

COLOURS = ("#0072b2", "#e69f00", "#009e73")
"""People with any colour vision can tell these apart."""

_DPI, _WIDEST_PX = 250, 800


@contextmanager
def paper_style() -> Iterator[None]:
    """Draw within this. Text is never read as mathematics, and fonts are embedded whole."""
    style = {"font.size": 8, "axes.titlesize": 8, "text.parse_math": False, "pdf.fonttype": 42}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def wrapped(text: str, letters: int) -> str:
    """Return a name on at most two lines."""
    return fill(text.encode(errors="replace").decode(), letters, max_lines=2, placeholder="…")


def show_picture(axes: Axes, picture: Picture) -> None:
    """Fill axes with a BGR picture. Their units are its pixels."""
    height, width = picture.shape[:2]
    if width > _WIDEST_PX:
        size = _WIDEST_PX, max(1, _WIDEST_PX * height // width)
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    axes.imshow(picture[..., ::-1], extent=(0, width, height, 0))
    axes.set(xticks=[], yticks=[], frame_on=False)


def figure_files(figure: Figure, name: str) -> dict[str, bytes]:
    """Return a figure as a PDF and a PNG, which are the same from one run to the next."""
    files = {}
    for kind, dated in (("pdf", "CreationDate"), ("png", "Software")):
        figure.savefig(data := io.BytesIO(), format=kind, dpi=_DPI, metadata={dated: None})
        files[f"{name}.{kind}"] = data.getvalue()
    return files
