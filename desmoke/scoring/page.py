"""An evaluation as one HTML file, with its pictures inside."""

import base64
from collections.abc import Iterable, Iterator
from html import escape

import cv2
import numpy as np

from desmoke.scoring.evaluation import Evaluation
from desmoke.scoring.ranking import Ranking, in_html
from smokekit.arrays import Picture
from smokekit.words import count

_SHOWN, _SHOWN_WIDTH = 8, 420
_STYLE = (
    "body{font:15px sans-serif;margin:2em;color:#111;background:#fff}"
    ".wide{overflow-x:auto;margin-bottom:1em}table{border-collapse:collapse}"
    "td,th{padding:.3em .7em;border-bottom:1px solid #ccc;text-align:left}td{white-space:nowrap}"
    ".strip{display:grid;grid-template-columns:repeat(auto-fill,minmax(280px,1fr));gap:8px}"
    "figure{margin:0;overflow-wrap:anywhere}img{width:100%}"
)


def html_page(
    evaluation: Evaluation, tables: Iterable[Ranking], spreads: list[list[str]], notes: list[str]
) -> str:
    """Return the page. `spreads` is a table of plain text, with its headings first."""
    lines = [
        "".join(f"<{'td' if at else 'th'}>{escape(cell)}" for cell in row)
        for at, row in enumerate(spreads)
    ]
    parts = [
        f'<!doctype html><meta charset="utf-8"><title>Desmoking</title><style>{_STYLE}</style>',
        f"<h1>Desmoking on {count(len(evaluation.pairs), 'picture')}</h1>",
        "<p>The best is in bold, and the second is underlined.",
        *map(in_html, tables),
        "<h2>Spreads and intervals</h2>",
        f'<div class="wide"><table><tr>{"<tr>".join(lines)}</table></div>',
        f"<h2>Conventions</h2><ul>{''.join(f'<li>{escape(note)}' for note in notes)}</ul>",
        f"<h2>Pictures, from the worst to the best for {escape(evaluation.methods[0].name)}</h2>",
        *_strips(evaluation),
    ]
    return "\n".join(parts) + "\n"


def _strips(evaluation: Evaluation) -> Iterator[str]:
    ranked = np.argsort([scores["psnr_y"] for scores in evaluation.scores[0]], kind="stable")
    for at in ranked[np.unique(np.linspace(0, len(ranked) - 1, _SHOWN).round().astype(int))]:
        pair, figures = evaluation.pairs[at], []
        for its in evaluation.input_first:
            method, score = evaluation.methods[its], evaluation.scores[its][at]["psnr_y"]
            figures.append(_figure(method.read(pair), f"{method.name}: {score:.2f} dB"))
        figures.append(_figure(pair.read("clean"), "clean"))
        facts = (str(pair.row[key]) for key in ("id", "scene", "thickness") if key in pair.row)
        yield f'<h3>{escape(", ".join(facts))}</h3><div class="strip">{"".join(figures)}</div>'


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
