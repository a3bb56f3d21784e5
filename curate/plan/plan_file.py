"""A plan as a CSV file: a row for each scene, and a column for each factor."""

import csv
import io
import re
from pathlib import Path

from curate.plan.plans import REPORT_COLUMNS, Coverage, Factors, checked_factors, load_factors
from curate.project.project import Project, clean_name
from smokekit.errors import SmokepairError
from smokekit.tables import unguard, write_csv
from smokekit.text_files import read_text
from smokekit.words import count, folded, listed


def save_plan(project: Project, path: Path) -> None:
    """Write the scenes, and then the combinations that none has, without a name."""
    coverage = Coverage(project)
    if path.exists() and path.stat().st_size and not _is_loaded(path, coverage):
        raise SmokepairError(
            f"{path} holds what the project's plan does not; read it first, or choose another name."
        )
    names = list(coverage.factors)
    rows: list[list[object]] = [["scene", *names, *REPORT_COLUMNS]]
    for scene in coverage.scenes:
        rows.append(
            [scene.name, *map(scene.level, names), scene.pairs, scene.covered_bands, scene.split]
        )
    for levels in coverage.unplanned():
        rows.append(["", *(levels.get(name, "") for name in names), *[""] * len(REPORT_COLUMNS)])
    write_csv(path, rows)


def _is_loaded(path: Path, coverage: Coverage) -> bool:
    """Whether writing over a file would lose no scene, factor or level."""
    try:
        factors, named, _ = _read(path)
    except SmokepairError:
        return False
    scenes = {scene.name: scene for scene in coverage.scenes}
    return factors.keys() <= coverage.factors.keys() and all(
        name in scenes and all(scenes[name].level(key) == level for key, level in levels.items())
        for name, levels in named.items()
    )


def load_plan(project: Project, path: Path) -> str:
    """Take the factors and the scenes' levels from a file. Return a sentence on that."""
    factors, named, unread = _read(path)
    known, before = project.scenes(), load_factors(project)
    lookalikes = {_as_a_spreadsheet_keeps(name): name for name in known}
    columns = {folded(name) for name in factors}
    described = {}
    for name, levels in named.items():
        if name not in known and (twin := lookalikes.get(_as_a_spreadsheet_keeps(name))):
            raise SmokepairError(f"{path} names “{name}”, but the project spells it “{twin}”.")
        if name not in known and folded(name) in ("total", "totals", "sum"):
            raise SmokepairError(f"{path} has a row “{name}”; delete it, as each row is a scene.")
        others = {
            key: level for key, level in known.get(name, {}).items() if folded(key) not in columns
        }
        described[name] = others | levels
    for name, used in factors.items():  # Sorting the rows must not reorder the levels.
        order = {folded(level): at for at, level in enumerate(before.get(name, []))}
        used.sort(key=lambda level: order.get(folded(level), len(order)))
    project.describe_scenes(described)
    project.store_setting("factors", factors)
    said = (
        f"Read {count(len(named), 'scene')} from {path.name}, with "
        f"{listed(factors, 30) or 'no factor'}."
    )
    return f"{said} Its columns {listed(unread)} are not read." if unread else said


def _as_a_spreadsheet_keeps(name: str) -> str:
    return re.sub(r"^0+(?=[0-9]+$)", "", folded(name))


def _read(path: Path) -> tuple[Factors, dict[str, dict[str, str]], list[str]]:
    """Return the factors, each scene's levels, and the columns that are not read."""
    (_, header), *rows = _rows(path)
    names = [folded(cell) for cell in header]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise SmokepairError(f"{path} has two columns called “{name}”.")
    columns = {
        at: header[at]
        for at, name in enumerate(names)
        if name not in ("", "scene", *REPORT_COLUMNS)
    }
    levels: Factors = {name: [] for name in columns.values()}
    named: dict[str, dict[str, str]] = {}
    for line, cells in rows:
        if [folded(cell) for cell in cells] == names:
            continue  # Two files were joined.
        try:
            if any(cell for at, cell in enumerate(cells) if at >= len(names) or not names[at]):
                raise SmokepairError("a cell has no heading; put a name with a comma in quotes.")
            cells += [""] * len(names)
            its = {name: clean_name(cells[at]) for at, name in columns.items() if cells[at]}
            scene = cells[names.index("scene")]
            if scene and named.setdefault(clean_name(scene), its) != its:
                raise SmokepairError(f"“{scene}” is listed twice, with different levels.")
        except SmokepairError as error:
            raise SmokepairError(f"{path}, line {line}: {error}") from error
        for name, level in its.items():
            levels[name].append(level)
    return (
        checked_factors(levels),
        named,
        [heading for heading in names if heading in REPORT_COLUMNS],
    )


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Return the rows that are not empty, from the headings on, each with its line."""
    text = re.sub(r'\A"?sep=."?(?=\n)', "", read_text(path))
    problem = f"{path} needs a first row of headings, one of them “scene”."
    for delimiter in ",;\t":
        reader = csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        rows: list[tuple[int, list[str]]] = []
        try:
            for cells in reader:
                if any(tidy := [unguard(" ".join(cell.split())) for cell in cells]):
                    rows.append((reader.line_num, tidy))
                    if "scene" not in map(folded, rows[0][1]):
                        break
            else:
                if rows:
                    return rows
        except csv.Error as error:
            if rows:
                problem = f"{path}, line {reader.line_num}: a quote is out of place ({error})."
    raise SmokepairError(problem)
