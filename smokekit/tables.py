"""CSV files for spreadsheets, in which users' text stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA = r"'*[=+\-@\t\r]"


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write rows. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [
                f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell
                for cell in row
            ]
            for row in rows
        )


def unguard(cell: str) -> str:
    """Return a cell without the apostrophe that `write_csv` may have added."""
    return cell[1:] if re.match(f"'{_FORMULA}", cell) else cell
