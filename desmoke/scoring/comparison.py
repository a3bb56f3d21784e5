"""A paper's comparison figures: methods side by side, for thin, medium and thick smoke."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from curate.export.files.reading import StoredPair
from curate.labels.masks import tinted
from curate.labels.matching import coloured
from desmoke.scoring.evaluation import Evaluation
from desmoke.scoring.measures import MEASURES
from smokekit.arrays import Picture, size_of
from smokekit.figures import COLOURS, figure_files, paper_style, show_picture, wrapped

_CELL_INCHES, _ZOOM = 1.55, 4
_BY_SCORE = ("easy", "middling", "hard")

_Row = tuple[str, list[Picture], list[str]]
"""A title, and a picture and a caption for each column."""


def comparison_figures(evaluation: Evaluation) -> dict[str, bytes]:
    """Return the figures' files: of the pictures, and of depth and masks where they were scored."""
    names = [evaluation.methods[at].name for at in evaluation.input_first]
    kinds: dict[str, tuple[str, str, Callable[[Evaluation, StoredPair], list[Picture]]]] = {
        "comparison": ("psnr_y", "clean", _pictures),
        "depth": ("depth_median_mm", "label", _depths),
        "masks": ("mask_iou", "label", _masks),
    }
    files: dict[str, bytes] = {}
    with paper_style():
        for file, (measure, truth, pictures) in kinds.items():
            rows = [
                (
                    title,
                    pictures(evaluation, evaluation.pairs[at]),
                    _captions(evaluation, at, measure),
                )
                for title, at in _examples(evaluation, measure)
            ]
            if rows:
                files |= figure_files(_draw([*names, truth], rows, file == "comparison"), file)
    return files


def _examples(evaluation: Evaluation, measure: str) -> Iterator[tuple[str, int]]:
    """Yield the pair of middle density in each thickness. No method's score has a say in that."""
    scored = [
        at
        for at in range(len(evaluation.pairs))
        if any(measure in its[at] for its in evaluation.scores)
    ]
    groups = evaluation.groups("thickness")
    for title, places in groups.items():
        if its := sorted(
            set(places) & set(scored), key=lambda at: evaluation.pairs[at].row["density"]
        ):
            yield title, its[len(its) // 2]
    if not groups:
        scored.sort(key=lambda at: -evaluation.scores[evaluation.input_first[0]][at]["psnr_y"])
        for title, third in zip(_BY_SCORE, np.array_split(scored, 3), strict=True):
            if len(third):
                yield title, int(third[len(third) // 2])


def _captions(evaluation: Evaluation, at: int, name: str) -> list[str]:
    scores, measure = (evaluation.scores[its][at] for its in evaluation.input_first), MEASURES[name]
    digits = min(measure.digits, 3)
    return [f"{measure.title} {its[name]:.{digits}f}" if name in its else "" for its in scores] + [
        ""
    ]


def _pictures(evaluation: Evaluation, pair: StoredPair) -> list[Picture]:
    return [
        *(evaluation.methods[at].read(pair) for at in evaluation.input_first),
        pair.read("clean"),
    ]


def _depths(evaluation: Evaluation, pair: StoredPair) -> list[Picture]:
    truth = pair.read("depth")
    found = [
        evaluation.scorers[at].depth(pair, evaluation.methods[at].read(pair), truth)
        for at in evaluation.input_first
    ]
    colour = partial(coloured, like=-truth[truth > 0])
    return [
        colour(-its, its > 0)
        for its in (0 * truth if its is None else its for its in [*found, truth])
    ]


def _masks(evaluation: Evaluation, pair: StoredPair) -> list[Picture]:
    *pictures, clean = _pictures(evaluation, pair)
    nothing = np.zeros(clean.shape[:2], bool)
    found = [
        [mask for mask, _ in evaluation.scorers[at].masks(pair, picture)]
        for at, picture in zip(evaluation.input_first, pictures, strict=True)
    ]
    found.append([pair.read(role) > 0 for role in filter(pair.has, pair.masks)])
    return [
        tinted(picture, np.any([nothing, *masks], 0))
        for picture, masks in zip([*pictures, clean], found, strict=True)
    ]


def _telling_patch(first: Picture, clean: Picture) -> tuple[int, int, int, int]:
    """Return the box in which the first column has lost much detail, and yet has some left."""
    wide, tall = (max(1, side // _ZOOM) for side in size_of(clean))
    seen, known = (cv2.Laplacian(its.mean(2), cv2.CV_64F, ksize=5) for its in (first, clean))
    lost = np.sqrt(np.abs((known - seen) * seen))
    total = cv2.blur(lost, (wide, tall), anchor=(0, 0))[
        : len(lost) - tall + 1, : lost.shape[1] - wide + 1
    ]
    top, left = np.unravel_index(total.argmax(), total.shape)
    return int(left), int(top), wide, tall


def _draw(names: list[str], rows: list[_Row], zoomed: bool) -> Figure:
    each = 1 + zoomed
    heights = [min(len(row[1][0]) / row[1][0].shape[1], 2) for row in rows for _ in range(each)]
    inches = _CELL_INCHES * len(names) + 0.25, _CELL_INCHES * sum(heights) + 0.2 * len(rows) + 0.35
    figure = Figure(inches, layout="constrained")
    grid = figure.subplots(len(heights), len(names), squeeze=False, height_ratios=heights)
    for line, (title, pictures, captions) in enumerate(rows):
        left, top, wide, tall = _telling_patch(pictures[0], pictures[-1])
        for cells, picture, caption in zip(
            grid[each * line : each * (line + 1)].T, pictures, captions, strict=True
        ):
            show_picture(cells[0], picture)
            if zoomed:
                cells[0].add_patch(Rectangle((left, top), wide, tall, fill=False, color=COLOURS[1]))
                show_picture(cells[1], picture[top : top + tall, left : left + wide])
            cells[-1].set_xlabel(caption, fontsize=7, labelpad=2)
        grid[each * line, 0].set_ylabel(title)
    for axes, name in zip(grid[0], names, strict=True):
        axes.set_title(wrapped(name, 22))
    return figure
