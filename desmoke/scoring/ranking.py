"""A paper's tables: methods down the side, the best in bold and the second underlined."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape

from desmoke.scoring.evaluation import Evaluation, Groups
from desmoke.scoring.measures import MEASURES
from smokekit.markup import as_latex, as_markdown, markdown_table

_GROUPS_A_BLOCK = 5
_KEY = "The best is in bold, and the second is underlined."

Cell = tuple[str, int]
"""A figure, and its rank: 0 for the best."""


@dataclass(frozen=True)
class Ranking:
    """Each group of pairs has a column for each measure."""

    caption: str
    methods: list[str]
    measures: list[str]
    columns: dict[str, list[list[Cell]]]
    """By group, then measure, then method."""

    def blocks(self) -> Iterator[list[str]]:
        """Yield as many groups at a time as fit across a page."""
        names = list(self.columns)
        yield from (
            names[at : at + _GROUPS_A_BLOCK] for at in range(0, len(names), _GROUPS_A_BLOCK)
        )

    def rows(
        self, groups: list[str], marks: Sequence[str], text: Callable[[str], str]
    ) -> list[list[str]]:
        """Return a row for each method. `marks` are the patterns for the best and the second."""
        return [
            [text(method)]
            + [
                (marks[column[at][1]] if column[at][1] < len(marks) else "%s") % column[at][0]
                for group in groups
                for column in self.columns[group]
            ]
            for at, method in enumerate(self.methods)
        ]

    def titles(self, up: str, down: str, text: Callable[[str], str]) -> list[str]:
        """Return the measures' titles, each with the way that is better."""
        measures = map(MEASURES.__getitem__, self.measures)
        return [f"{text(its.title)} {up if its.higher_is_better else down}" for its in measures]


def rankings(evaluation: Evaluation) -> dict[str, Ranking]:
    """Return the tables by a name for their files. No name holds any of a user's text."""
    everything = {"All": list(range(len(evaluation.pairs)))}
    found = {"overall": _ranking(evaluation, "Desmoking", everything, evaluation.measures)}
    breakdowns = {name: (name, evaluation.groups(name)) for name in ("scene", "thickness")}
    breakdowns |= {f"attribute-{at}": it for at, it in enumerate(evaluation.attributes.items(), 1)}
    for file, (name, groups) in breakdowns.items():
        if groups:
            total = "All pairs" if "All" in groups else "All"
            groups = groups | ({total: everything["All"]} if total not in groups else {})
            found[f"by-{file}"] = _ranking(
                evaluation, f"Desmoking by {name}", groups, ["psnr_y", "ssim_y"]
            )
    return found


def _ranking(evaluation: Evaluation, title: str, groups: Groups, measures: list[str]) -> Ranking:
    order, columns = evaluation.input_first, {}
    for group, places in groups.items():
        figures = [evaluation.figures(method, places) for method in order]
        columns[group] = [_ranked([its[name] for its in figures], name) for name in measures]
    methods = [evaluation.methods[at].name for at in order]
    return Ranking(f"{title}. {_KEY}", methods, measures, columns)


def _ranked(values: list[float | None], name: str) -> list[Cell]:
    """Rank the figures as they are printed, so that equal ones get the same mark."""
    measure = MEASURES[name]
    shown = [None if value is None else round(value, measure.digits) for value in values]
    order = sorted({its for its in shown if its is not None}, reverse=measure.higher_is_better)
    return [
        ("–", 2)
        if its is None
        else ("∞" if math.isinf(its) else f"{its:.{measure.digits}f}", order.index(its))
        for its in shown
    ]


def in_markdown(table: Ranking) -> str:
    """Return a table as Markdown."""
    parts, titles = [as_markdown(table.caption)], table.titles("↑", "↓", as_markdown)
    for groups in table.blocks():
        headings = [f"{as_markdown(group)}: {title}" for group in groups for title in titles]
        rows = table.rows(groups, ("**%s**", "<ins>%s</ins>"), as_markdown)
        parts.append(
            markdown_table(["Method", *(headings if len(table.columns) > 1 else titles)], rows)
        )
    return "\n\n".join(parts) + "\n"


def in_latex(table: Ranking) -> str:
    """Return a table as LaTeX floats, which need the packages booktabs and graphicx."""
    lines = [r"% \usepackage{booktabs,graphicx}"]
    titles, span = table.titles(r"$\uparrow$", r"$\downarrow$", as_latex), len(table.measures)
    for number, groups in enumerate(table.blocks()):
        rows = table.rows(groups, (r"\textbf{%s}", r"\underline{%s}"), as_latex)
        for row in rows:
            row[1:] = [cell.replace("∞", r"$\infty$").replace("–", "--") for cell in row[1:]]
        spans = [rf"\multicolumn{{{span}}}{{c}}{{{as_latex(group)}}}" for group in groups]
        rules = [
            rf"\cmidrule(lr){{{2 + at * span}-{1 + (at + 1) * span}}}" for at in range(len(groups))
        ]
        lines += [
            r"\begin{table*}[htbp]\centering",
            rf"\caption{{{as_latex(table.caption)}{' (Continued.)' if number else ''}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'c' * span * len(groups)}}}\toprule",
            *([" & ".join(["", *spans]) + r" \\", *rules] if len(table.columns) > 1 else []),
            " & ".join(["Method", *titles * len(groups)]) + r" \\ \midrule",
            *(" & ".join(row) + r" \\" for row in rows),
            r"\bottomrule\end{tabular}}",
            r"\end{table*}",
        ]
    return "\n".join(lines) + "\n"


def in_html(table: Ranking) -> str:
    """Return a table as HTML."""
    parts, titles = [], table.titles("↑", "↓", escape)
    for groups in table.blocks():
        spans = "".join(f'<th colspan="{len(titles)}">{escape(group)}' for group in groups)
        rows = table.rows(groups, ("<strong>%s</strong>", "<u>%s</u>"), escape)
        body = "".join(f"<tr><th>{'<td>'.join(row)}" for row in rows)
        heads = "<th>".join(["Method", *titles * len(groups)])
        top = f"<tr><th>{spans}" if len(table.columns) > 1 else ""
        parts.append(f'<div class="wide"><table>{top}<tr><th>{heads}{body}</table></div>')
    return f"<h2>{escape(table.caption.removesuffix(f'. {_KEY}'))}</h2>{''.join(parts)}"
