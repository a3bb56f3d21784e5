"""A dataset paper's figures: how the pairs are distributed, and a sheet of samples."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from curate.export.card.samples import sample_rows
from curate.export.files.reading import StoredPair
from curate.export.options import THICKNESSES
from curate.select.settings import BAND_WIDTH
from curate.splits.names import SPLITS
from smokekit.figures import COLOURS, figure_files, paper_style, show_picture, wrapped
from smokekit.words import folded

_MOST_LEVELS, _ACROSS = 20, 3


def paper_figures(
    pairs: Sequence[StoredPair], scenes: Mapping[str, Mapping[str, str]]
) -> dict[str, bytes]:
    """Return the figures' files by name."""
    with paper_style():
        distribution = figure_files(_distribution(pairs, scenes), "distribution")
        return distribution | figure_files(_sheet(pairs), "samples")


def _distribution(pairs: Sequence[StoredPair], scenes: Mapping[str, Mapping[str, str]]) -> Figure:
    factors, spelling = defaultdict[str, Counter[tuple[str, str]]](Counter), dict[str, str]()
    for row in (pair.row for pair in pairs):
        for words in (
            scenes[row["scene"]] if any(scenes.values()) else {"scene": row["scene"]}
        ).items():
            factor, level = (spelling.setdefault(folded(word), word) for word in words)
            factors[factor][level, row["split"]] += 1
    across, down = min(1 + len(factors), _ACROSS), len(factors) // _ACROSS + 1
    most = max(min(len({level for level, _ in its}), _MOST_LEVELS) for its in factors.values())
    figure = Figure((2.4 * across, max(1.9, 0.22 * most + 0.7) * down + 0.25), layout="constrained")
    first = figure.add_subplot(down, across, 1)
    densities = [
        [its.row["density"] for its in pairs if its.row["split"] == name] for name in SPLITS
    ]
    edges = np.arange(0, 1.001, BAND_WIDTH).tolist()
    first.hist(densities, edges, stacked=True, color=COLOURS, label=list(SPLITS), rwidth=0.9)
    first.set(title="density", ylabel="pairs", xlim=(0, 1))
    first.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.legend(loc="outside upper center", ncols=len(SPLITS), frameon=False)
    for at, (factor, counts) in enumerate(factors.items(), 2):
        _bars(figure.add_subplot(down, across, at), factor, counts)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _bars(axes: Axes, factor: str, counts: Counter[tuple[str, str]]) -> None:
    totals = Counter(level for level, _ in counts.elements())
    levels = [level for level, _ in totals.most_common(_MOST_LEVELS)]
    before = np.zeros(len(levels))
    for split, colour in zip(SPLITS, COLOURS, strict=True):
        widths = [counts[level, split] for level in levels]
        axes.barh(range(len(levels)), widths, left=before, color=colour)
        before = before + widths
    axes.set_yticks(range(len(levels)), [wrapped(level, 18) for level in levels])
    cut = f" (the largest {len(levels)} of {len(totals)})" if len(totals) > len(levels) else ""
    axes.set(title=wrapped(factor + cut, 30), xlabel="pairs", ylim=(len(levels) - 0.5, -0.5))
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))


def _sheet(pairs: Sequence[StoredPair]) -> Figure:
    rows = sample_rows(pairs)
    cleans = [next(iter(row.values())).read("clean") for row in rows]
    heights = [min(len(clean) / clean.shape[1], 1.5) for clean in cleans]
    figure = Figure((7.2, 1.68 * sum(heights) + 0.2 * len(rows) + 0.2), layout="constrained")
    grid = figure.subplots(len(rows), 1 + len(THICKNESSES), squeeze=False, height_ratios=heights)
    for cells, row, clean in zip(grid, rows, cleans, strict=True):
        show_picture(cells[0], clean)
        cells[0].set_xlabel(
            wrapped(next(iter(row.values())).row["scene"], 30), fontsize=7, labelpad=2
        )
        for axes, thickness in zip(cells[1:], THICKNESSES, strict=True):
            pair = row.get(thickness)
            show_picture(axes, pair.read("smoky") if pair else np.full_like(clean, 255))
            axes.set_xlabel(
                f"density {pair.row['density']:.2f}" if pair else "", fontsize=7, labelpad=2
            )
    for axes, title in zip(grid[0], ("clean", *THICKNESSES), strict=True):
        axes.set_title(title)
    return figure
