"""An evaluation as plain tables, as JSON, and as a folder of files."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from desmoke.scoring.evaluation import Evaluation, Groups
from desmoke.scoring.measures import MEASURES
from desmoke.scoring.page import html_page
from desmoke.scoring.ranking import in_latex, in_markdown, rankings
from smokekit.tables import write_csv

_SPREADS = (
    "Each figure is the mean over pictures ± their standard deviation. An interval is for 95%, "
    "from drawing whole scenes again, and needs two scenes or more. Masked pixels are left out."
)


def as_json(evaluation: Evaluation) -> list[str]:
    """Return a line for each method, which also holds the figures for no desmoking."""
    summaries = [evaluation.summary(at) for at in range(len(evaluation.methods))]
    shared = {
        "no_desmoking": None if evaluation.methods[-1].folder else summaries.pop(),
        "conventions": {name: MEASURES[name].convention for name in evaluation.measures},
    }
    # JSON has no word for infinity, but reads this number as one.
    infinity = re.compile(r'("(?:[^"\\]|\\.)*")|Infinity')
    return [
        infinity.sub(lambda found: found[1] or "1e999", json.dumps(summary | shared))
        for summary in summaries
    ]


def overall_table(evaluation: Evaluation) -> list[list[str]]:
    """Return headings, and a row for each score of each method."""
    rows = [["score", "method", "pictures", "mean", "interval"]]
    figures = [evaluation.figures(at) for at in range(len(evaluation.methods))]
    for name in evaluation.measures:
        for method, its in zip(evaluation.methods, figures, strict=True):
            interval = _joined(" to ", its[f"{name}_interval"] or (), name)
            rows.append([name, method.name, str(its[f"{name}_count"]), _mean(its, name), interval])
    return rows


def table(evaluation: Evaluation, title: str, groups: Groups) -> list[list[str]]:
    """Return headings, and a row for each method in each group. With no group, return nothing."""
    rows = [[title, "method", "pictures", *evaluation.measures]]
    for group, places in groups.items():
        for at, method in enumerate(evaluation.methods):
            its = evaluation.figures(at, places)
            used = {name: its[f"{name}_count"] for name in evaluation.measures}
            cells = [
                _mean(its, name) + (f" (of {number})" if 0 < number < len(places) else "")
                for name, number in used.items()
            ]
            rows.append([group, method.name, str(len(places)), *cells])
    return rows if groups else []


def _mean(figures: dict[str, Any], name: str) -> str:
    return _joined(" ± ", (figures[name], figures[f"{name}_std"]), name)


def _joined(word: str, values: Iterable[float | None], name: str) -> str:
    digits = MEASURES[name].digits
    return word.join(f"{value:.{digits}f}" for value in values if value is not None) or "–"


def notes(evaluation: Evaluation) -> list[str]:
    """Return the conventions, and what could not be scored."""
    return [
        _SPREADS,
        *(f"{name}: {MEASURES[name].convention}" for name in evaluation.measures),
        *evaluation.remarks,
    ]


def write_report(evaluation: Evaluation, folder: Path) -> None:
    """Write `summary.csv`, `pictures.csv`, `report.html`, and a paper's tables and figures."""
    from desmoke.scoring.comparison import comparison_figures

    write_csv(folder / "summary.csv", _summary(evaluation))
    facts, measures = ("id", "scene", "density"), evaluation.measures
    pictures = [
        [method.name, *map(pair.row.get, facts), *map(scores.get, measures)]
        for method, its in zip(evaluation.methods, evaluation.scores, strict=True)
        for pair, scores in zip(evaluation.pairs, its, strict=True)
    ]
    write_csv(folder / "pictures.csv", [["method", *facts, *measures], *pictures])
    tables = rankings(evaluation)
    page = html_page(evaluation, tables.values(), overall_table(evaluation), notes(evaluation))
    texts = {"report.html": page}
    for name, its in tables.items():
        texts |= {f"tables/{name}.tex": in_latex(its), f"tables/{name}.md": in_markdown(its)}
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    files |= {f"figures/{name}": data for name, data in comparison_figures(evaluation).items()}
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)


def _summary(evaluation: Evaluation) -> list[list[object]]:
    names = evaluation.measures
    first = ["count", *(f"{name}{end}" for name in names for end in ("", "_std"))]
    later = [f"{name}_{end}" for name in names for end in ("count", "low", "high")]
    breakdowns = [
        ("all", {"": list[int]()}),
        *((column, evaluation.groups(column)) for column in ("thickness", "scene")),
        *evaluation.attributes.items(),
    ]
    rows: list[list[object]] = [["method", "by", "group", *first, *later]]
    for at, method in enumerate(evaluation.methods):
        for by, groups in breakdowns:
            for group, places in groups.items():
                its = evaluation.figures(at, places)
                for name in names:
                    its[f"{name}_low"], its[f"{name}_high"] = its[f"{name}_interval"] or (
                        None,
                        None,
                    )
                rows.append([method.name, by, group, *map(its.get, first + later)])
    return rows
