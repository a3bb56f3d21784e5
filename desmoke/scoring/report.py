"""An evaluation as tables, as JSON, and as one HTML file with pictures."""

import base64
import json
import re
from html import escape
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from desmoke.scoring.evaluate import CONVENTIONS, SPREADS, Evaluation
from smokekit.arrays import Picture
from smokekit.tables import write_csv
from smokekit.words import count

_SHOWN, _SHOWN_WIDTH = 8, 420
_STYLE = (
    "body{font:15px sans-serif;margin:2em;color:#111;background:#fff}"
    "table{border-collapse:collapse}"
    "td,th{padding:.3em .9em;border-bottom:1px solid #ccc;text-align:left}"
    ".strip{display:flex;gap:6px}figure{margin:0;flex:1;max-width:420px}img{width:100%}"
)


def as_json(evaluation: Evaluation) -> list[str]:
    """Return a line for each method, which also holds the figures for no desmoking."""
    summaries = [evaluation.summary(at) for at in range(len(evaluation.methods))]
    shared = {
        "no_desmoking": None if evaluation.methods[-1].folder else summaries.pop(),
        "conventions": {name: CONVENTIONS[name] for name in evaluation.measures},
    }
    # JSON has no word for infinity, but reads this number as one.
    infinity = re.compile(r'("(?:[^"\\]|\\.)*")|Infinity')
    return [
        infinity.sub(lambda found: found[1] or "1e999", json.dumps(summary | shared))
        for summary in summaries
    ]


def table(evaluation: Evaluation, column: str = "") -> list[list[str]]:
    """Return headings and a row for each method: overall, or for each `scene` or `thickness`."""
    groups = evaluation.groups(column) if column else {"": []}
    rows = [[column, "method", "pictures", *evaluation.measures]]
    for name, places in groups.items():
        for at, method in enumerate(evaluation.methods):
            figures = evaluation.figures(at, places)
            cells = [_cell(figures, measure) for measure in evaluation.measures]
            rows.append([name, method.name, str(figures["count"]), *cells])
    if not groups:
        return []
    return rows if column else [row[1:] for row in rows]


def _cell(figures: dict[str, Any], name: str) -> str:
    digits = 2 if name.startswith("psnr") or name.endswith("_mm") else 4
    values = figures[name], figures[f"{name}_std"]
    return " ± ".join(f"{value:.{digits}f}" for value in values if value is not None) or "–"


def notes(evaluation: Evaluation) -> list[str]:
    """Return the conventions, and what could not be scored."""
    return [
        SPREADS,
        *(f"{name}: {CONVENTIONS[name]}" for name in evaluation.measures),
        *evaluation.remarks,
    ]


def write_report(evaluation: Evaluation, folder: Path) -> None:
    """Write `summary.csv`, `pictures.csv` and `report.html`."""
    columns = ["count", *(f"{name}{end}" for name in evaluation.measures for end in ("", "_std"))]
    groups = [("all", "", list[int]())] + [
        (column, *group)
        for column in ("thickness", "scene")
        for group in evaluation.groups(column).items()
    ]
    summary: list[list[object]] = [["method", "by", "group", *columns]]
    pictures: list[list[object]] = [["method", "id", "scene", "density", *evaluation.measures]]
    for at, method in enumerate(evaluation.methods):
        for column, name, places in groups:
            summary.append(
                [method.name, column, name, *map(evaluation.figures(at, places).get, columns)]
            )
        for pair, scores in zip(evaluation.pairs, evaluation.scores[at], strict=True):
            facts = map(pair.row.get, ("id", "scene", "density"))
            pictures.append([method.name, *facts, *map(scores.get, evaluation.measures)])
    write_csv(folder / "summary.csv", summary)
    write_csv(folder / "pictures.csv", pictures)
    (folder / "report.html").write_text(_page(evaluation), "utf-8", "replace")


def _page(evaluation: Evaluation) -> str:
    parts = [f"<h1>Desmoking on {count(len(evaluation.pairs), 'picture')}</h1>"]
    for title, column in (("Overall", ""), ("By smoke", "thickness"), ("By scene", "scene")):
        if rows := table(evaluation, column):
            lines = (
                "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
                for tag, row in zip(["th", *["td"] * len(rows)], rows, strict=False)
            )
            parts.append(f"<h2>{title}</h2><table><tr>{'</tr><tr>'.join(lines)}</tr></table>")
    parts.append(
        "<h2>Conventions</h2>"
        f"<ul>{''.join(f'<li>{escape(note)}' for note in notes(evaluation))}</ul>"
    )
    parts.append(
        f"<h2>Pictures, from the worst to the best for {escape(evaluation.methods[0].name)}</h2>"
    )
    ranked = np.argsort([scores["psnr_y"] for scores in evaluation.scores[0]], kind="stable")
    for at in ranked[np.unique(np.linspace(0, len(ranked) - 1, _SHOWN).round().astype(int))]:
        pair = evaluation.pairs[at]
        shown = sorted(enumerate(evaluation.methods), key=lambda item: bool(item[1].folder))
        figures = [
            _figure(
                method.read(pair), f"{method.name}: {evaluation.scores[its][at]['psnr_y']:.2f} dB"
            )
            for its, method in shown
        ]
        title = escape(
            ", ".join(str(pair.row[key]) for key in ("id", "scene", "thickness") if key in pair.row)
        )
        parts.append(
            f"<h3>{title}</h3><div "
            f'class="strip">{"".join(figures)}{_figure(pair.read("clean"), "clean")}</div>'
        )
    head = f'<!doctype html><meta charset="utf-8"><title>Desmoking</title><style>{_STYLE}</style>'
    return "\n".join([head, *parts]) + "\n"


def _figure(picture: Picture, caption: str) -> str:
    shrink = min(1, _SHOWN_WIDTH / picture.shape[1])
    small = cv2.resize(
        picture, None, fx=shrink, fy=max(shrink, 1 / len(picture)), interpolation=cv2.INTER_AREA
    )
    jpeg = base64.b64encode(
        cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
    ).decode()
    return (
        '<figure><img alt="" '
        f'src="data:image/jpeg;base64,{jpeg}"><figcaption>{escape(caption)}</figcaption></figure>'
    )
