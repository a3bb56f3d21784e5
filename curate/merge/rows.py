"""Copying another project's rows into the index, in one transaction, under new ids."""

from dataclasses import asdict
from itertools import count
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from curate.measure.measurements import renumbered
from curate.project import schema
from curate.project.decisions import Kind, load_decisions
from curate.project.project import MAX_NAME_LENGTH, Project, now, read_setting, write_setting
from curate.project.records import Take
from curate.select.settings import load_settings
from curate.splits.names import TEST
from smokekit.words import folded

Row = dict[str, Any]

_TABLES = (
    *(schema.clips, schema.events, schema.frames, schema.verdicts, schema.measurements),
    *(schema.thumbnails, schema.clean_frames, schema.decisions, schema.labels),
)


def write_rows(
    project: Project,
    source: Project,
    arriving: list[Take],
    known: dict[int, int],
    scenes: dict[str, str],
) -> tuple[list[int], list[str]]:
    """Add takes with all that belongs to them. Return their ids, and sentences on new names."""
    our_settings, their_settings = (asdict(load_settings(each)) for each in (project, source))
    other = {name: value for name, value in their_settings.items() if value != our_settings[name]}
    ids, remarks = dict(known), []
    with source.index.read() as theirs, project.index.write() as ours:
        scene_ids = _write_scenes(theirs, ours, scenes)
        used = set(ours.scalars(sa.select(schema.takes.c.name)))
        for take in arriving:
            numbered = (f"{take.name[: MAX_NAME_LENGTH - 10]} ({number})" for number in count(2))
            name = (
                next(free for free in numbered if free not in used)
                if take.name in used
                else take.name
            )
            if name != take.name:
                remarks.append(f"Both projects have a take {take.name}. Theirs is now {name}.")
            used.add(name)
            row = {key: value for key, value in vars(take).items() if key not in ("id", "scene")}
            row |= {"name": name, "scene_id": scene_ids[take.scene], "selected_with": "merged"}
            ids[take.id] = ours.execute(
                schema.takes.insert().returning(schema.takes.c.id), row
            ).scalar_one()
        for take in arriving:
            for table in _TABLES:
                _copy(theirs, ours, table, take.id, ids)
            own = load_decisions(theirs, take.id).thresholds
            if other.keys() - own.keys():
                decision = {"kind": Kind.THRESHOLDS, "value": other | own, "made_at": now()}
                ours.execute(schema.decisions.insert(), decision | {"take_id": ids[take.id]})
        for their_id, our_id in known.items():
            _copy(theirs, ours, schema.labels, their_id, ids)
            if theirs.scalar(sa.select(schema.takes.c.split).filter_by(id=their_id)) == TEST:
                ours.execute(schema.takes.update().filter_by(id=our_id), {"split": TEST})
        _merge_factors(theirs, ours)
    if other and arriving:
        remarks.append(
            f"The new takes keep their project's {', '.join(other)}, as thresholds of their own."
        )
    return [ids[take.id] for take in arriving], remarks


def _write_scenes(
    theirs: sa.Connection, ours: sa.Connection, names: dict[str, str]
) -> dict[str, int]:
    """Add scenes, or add to ours what they lack. Return each one's id here, by their name."""
    table, ids = schema.scenes, {}
    for row in (row for row in theirs.execute(table.select()) if row.name in names):
        fresh = {"name": names[row.name], "attributes": {}}
        ours.execute(insert(table).on_conflict_do_nothing(), fresh)
        mine = ours.execute(table.select().filter_by(name=names[row.name])).one()
        held = set(map(folded, mine.attributes))
        more = {key: level for key, level in row.attributes.items() if folded(key) not in held}
        comment = (
            mine.comment
            if row.comment in mine.comment
            else f"{mine.comment}\n{row.comment}".strip()
        )
        # Where the two splits differ, the takes' own splits say so, and all then move to test.
        changes = {
            "attributes": mine.attributes | more,
            "comment": comment,
            "split": mine.split or row.split,
        }
        ours.execute(table.update().filter_by(id=mine.id), changes)
        ids[row.name] = mine.id
    return ids


def _copy(
    theirs: sa.Connection, ours: sa.Connection, table: sa.Table, take_id: int, ids: dict[int, int]
) -> None:
    query = table.select().filter_by(take_id=take_id).order_by(*table.primary_key)
    rows = (_renumbered(table, dict(row), ids) for row in theirs.execute(query).mappings())
    if kept := [row for row in rows if row]:
        ours.execute(insert(table).on_conflict_do_nothing(), kept)


def _renumbered(table: sa.Table, row: Row, ids: dict[int, int]) -> Row | None:
    """Return a row with our ids for takes, or None if it is about a take that does not come."""
    row.pop("id", None)
    row["take_id"] = ids[row["take_id"]]
    try:
        if table is schema.frames and row["reference_take_id"] is not None:
            row["reference_take_id"] = ids[row["reference_take_id"]]
        elif table is schema.clean_frames:
            row["same_view"] = []
        elif table is schema.measurements:
            row["name"] = renumbered(row["name"], ids)
        elif table is schema.decisions and row["kind"] == Kind.REFERENCE and row["value"]:
            row["value"] = [ids[row["value"][0]], row["value"][1]]
        elif table is schema.decisions and row["kind"] == Kind.KEEP:
            row["seen"] = [[at, ids[take], frame] for at, take, frame in row["seen"] if take in ids]
    except KeyError:
        return None
    return row


def _merge_factors(theirs: sa.Connection, ours: sa.Connection) -> None:
    factors = read_setting(ours, "factors") or {}
    spelling = {folded(name): name for name in factors}
    for name, levels in (read_setting(theirs, "factors") or {}).items():
        mine = factors.setdefault(spelling.get(folded(name), name), [])
        mine += [level for level in levels if folded(level) not in map(folded, mine)]
    if factors:
        write_setting(ours, "factors", factors)
