"""Users' text, made safe for Markdown and LaTeX."""

import re
from collections.abc import Sequence
from html import escape

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        "-": "-{}",
    }
)


def as_markdown(text: str) -> str:
    """Return text on one line, with nothing that Markdown or HTML would act on."""
    return escape(re.sub(r"([\\`*_\[\]|#$~!])", r"\\\1", " ".join(text.split())), quote=False)


def as_latex(text: str) -> str:
    """Return text on one line, with nothing that LaTeX would act on."""
    return " ".join(text.split()).translate(_LATEX)


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a table of cells that are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])
