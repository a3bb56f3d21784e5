"""A project: its folder, its settings and its takes."""

import copy
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from curate.project.database import Database
from curate.project.records import Event, StoredClip, Take
from curate.project.schema import (
    clips,
    decisions,
    events,
    frames,
    measurements,
    scenes,
    settings,
    takes,
    thumbnails,
)
from smokekit.errors import SmokepairError
from smokekit.words import guess

INDEX_NAME = "index.sqlite"
TAKE_LOCK = ".take.lock"
"""In a take's folder. It is held for as long as the take is being recorded."""
MAX_NAME_LENGTH = 200


def now() -> str:
    """Return the time as the index stores it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def clean_name(name: str) -> str:
    """Return a scene's or a take's name without spare white space, or refuse it."""
    name = " ".join(name.encode(errors="replace").decode().split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise SmokepairError(f"A name needs 1 to {MAX_NAME_LENGTH} characters, not {len(name)}.")
    return name


class Project:
    """A folder with an index, the takes' files and a cache. It holds nothing open."""

    def __init__(self, root: Path, index_copy: Path | None = None) -> None:
        """With `index_copy`, the index is copied there first, and its own file is only read."""
        if not (root / INDEX_NAME).is_file():
            why = f"it has no {INDEX_NAME}" if root.exists() else "it does not exist"
            raise SmokepairError(f"{root} is not a Smokepair project: {why}.")
        self.root = root.resolve()
        self.index = Database(self.root / INDEX_NAME)
        if index_copy:
            self.index.back_up(index_copy)
            self.index = Database(index_copy)
        self.index.bring_up_to_date()

    @classmethod
    def open_or_create(cls, root: Path) -> Self:
        """Open a project, making it first if the folder holds none."""
        if not (root / INDEX_NAME).is_file():
            root.mkdir(parents=True, exist_ok=True)
            (root / INDEX_NAME).touch()
        return cls(root)

    @contextmanager
    def frozen(self) -> Iterator[Self]:
        """Give the project as it is now, for reading. It has no measurements and no thumbnails."""
        with tempfile.TemporaryDirectory(prefix="smokepair-") as folder:
            snapshot = copy.copy(self)
            snapshot.index = self.index.copy_to(
                Path(folder, INDEX_NAME), [measurements, thumbnails]
            )
            yield snapshot

    @property
    def cache(self) -> Path:
        """The folder of what can be made again."""
        return self.root / "cache"

    def setting(self, name: str) -> Any:
        """Return a stored setting, or None."""
        with self.index.read() as connection:
            return read_setting(connection, name)

    def store_setting(self, name: str, value: Any) -> None:
        """Store a setting that JSON can hold."""
        with self.index.write() as connection:
            write_setting(connection, name, value)

    def takes(self, *conditions: sa.ColumnElement[bool]) -> list[Take]:
        """Return the takes in the order that they were made."""
        columns = [column for column in takes.c if column.name != "scene_id"]
        query = sa.select(*columns, scenes.c.name.label("scene")).join_from(takes, scenes)
        with self.index.read() as connection:
            rows = connection.execute(query.where(*conditions).order_by(takes.c.id)).mappings()
            return [Take(**row) for row in rows]

    def take(self, key: int | str) -> Take:
        """Return a take by its id or its name."""
        found = self.takes(takes.c.id == key if isinstance(key, int) else takes.c.name == key)
        if not found:
            hint = guess(str(key), (take.name for take in self.takes()))
            raise SmokepairError(f"{self.root} has no take called {key}{hint}")
        return found[0]

    def take_holding(self, sha256: str) -> Take | None:
        """Return the take that holds a file with this checksum."""
        holders = sa.select(clips.c.take_id).where(clips.c.sha256 == sha256)
        return next(iter(self.takes(takes.c.id.in_(holders))), None)

    def add_take(
        self, scene: str, name: str, stored: Sequence[StoredClip] = (), **columns: Any
    ) -> Take:
        """Add a take, and its scene if that is new. A name that is in use gets a number."""
        name = clean_name(name)
        with self.index.write() as connection:
            used = set(connection.scalars(sa.select(takes.c.name)))
            names = (name, *(f"{name} ({count})" for count in range(2, len(used) + 3)))
            take_id: int = connection.execute(
                takes.insert().returning(takes.c.id),
                {
                    "scene_id": _scene_id(connection, scene),
                    "name": next(free for free in names if free not in used),
                    "created_at": now(),
                    **columns,
                },
            ).scalar_one()
            _insert_all(connection, clips, take_id, stored)
        return self.take(take_id)

    def update_take(
        self,
        take_id: int,
        stored: Sequence[StoredClip] = (),
        journal: Sequence[Event] = (),
        **columns: Any,
    ) -> Take:
        """Set a take's columns, store its clips and add to its journal, in one transaction."""
        with self.index.write() as connection:
            if columns:
                connection.execute(takes.update().where(takes.c.id == take_id), columns)
            _insert_all(connection, clips, take_id, stored)
            _insert_all(connection, events, take_id, journal)
        return self.take(take_id)

    def move_take(self, take_id: int, scene: str) -> None:
        """Put a take in another scene, which is made if it is new."""
        with self.index.write() as connection:
            moved = {"scene_id": _scene_id(connection, scene)}
            connection.execute(takes.update().where(takes.c.id == take_id), moved)

    def delete_take(self, take: Take) -> None:
        """Delete a take and its files, unless another take is paired with a frame of it."""
        from filelock import FileLock, Timeout

        try:
            if (lock := self.root / take.folder / TAKE_LOCK).exists():
                with FileLock(lock, timeout=0):
                    pass
        except Timeout as error:
            raise SmokepairError(
                f"{take.name} is being recorded. Stop the take before you delete it."
            ) from error
        self.discard_take(take)

    def discard_take(self, take: Take) -> None:
        """Delete a take, even if it is being recorded. This is for whoever records it."""
        with self.index.write() as connection:
            borrowers = sa.select(frames.c.take_id).where(frames.c.reference_take_id == take.id)
            others = sa.select(takes.c.name).where(takes.c.id.in_(borrowers), takes.c.id != take.id)
            if borrower := connection.scalar(others):
                raise SmokepairError(
                    f"{borrower} uses a frame of {take.name} as its reference; "
                    "give it another first."
                )
            # Undoing or redoing must never bring back a reference that is gone.
            lent = decisions.c.kind == "reference", decisions.c.value[0].as_integer() == take.id
            connection.execute(decisions.delete().where(*lent))
            connection.execute(frames.delete().where(frames.c.take_id == take.id))
            connection.execute(takes.delete().where(takes.c.id == take.id))
        shutil.rmtree(self.root / "takes" / Path(take.folder).name, ignore_errors=True)

    def scenes(self) -> dict[str, dict[str, str]]:
        """Return each scene's attributes, by its name."""
        query = sa.select(scenes.c.name, scenes.c.attributes).order_by(scenes.c.id)
        with self.index.read() as connection:
            return dict(connection.execute(query).all())

    def spelling_of(self, scene: str) -> str:
        """Return a scene's name as the project has it, if it has it in any case."""
        with self.index.read() as connection:
            return _spelling(connection, scene)

    def describe_scene(self, name: str, attributes: dict[str, str]) -> None:
        """Set a scene's attributes, and make the scene if it is new."""
        self.describe_scenes({name: attributes})

    def describe_scenes(self, described: dict[str, dict[str, str]]) -> None:
        """Set the attributes of several scenes, all or none."""
        with self.index.write() as connection:
            for name, attributes in described.items():
                mine = scenes.c.id == _scene_id(connection, name)
                connection.execute(scenes.update().where(mine), {"attributes": attributes})

    def forget_scene(self, name: str) -> None:
        """Remove a scene that has no takes."""
        name = self.spelling_of(name)
        if self.takes(scenes.c.name == name):
            raise SmokepairError(f"{name} has takes; move or delete them first.")
        with self.index.write() as connection:
            if not connection.execute(scenes.delete().where(scenes.c.name == name)).rowcount:
                raise SmokepairError(f"{self.root} has no scene called {name}.")

    def clips(self, take_id: int) -> list[StoredClip]:
        """Return a take's clips, by view and then in order."""
        query = sa.select(*list(clips.c)[1:]).where(clips.c.take_id == take_id)
        with self.index.read() as connection:
            rows = connection.execute(query.order_by(clips.c.view, clips.c.position))
            return [StoredClip(**row) for row in rows.mappings()]

    def journal(self, take_id: int) -> list[Event]:
        """Return a take's events in order."""
        query = sa.select(*list(events.c)[2:]).where(events.c.take_id == take_id)
        with self.index.read() as connection:
            return [Event(*row) for row in connection.execute(query.order_by(events.c.id))]


def read_setting(connection: sa.Connection, name: str) -> Any:
    """Return a stored setting, or None."""
    return connection.scalar(sa.select(settings.c.value).where(settings.c.name == name))


def write_setting(connection: sa.Connection, name: str, value: Any) -> None:
    """Store a setting that JSON can hold."""
    connection.execute(insert(settings).prefix_with("OR REPLACE"), {"name": name, "value": value})


def _spelling(connection: sa.Connection, scene: str) -> str:
    known, scene = list(connection.scalars(sa.select(scenes.c.name))), clean_name(scene)
    alike = (name for name in known if name.casefold() == scene.casefold())
    return scene if scene in known else next(alike, scene)


def _scene_id(connection: sa.Connection, name: str) -> int:
    """Return the id of the scene that has this name in any case, and make it if there is none."""
    name = _spelling(connection, name)
    connection.execute(insert(scenes).on_conflict_do_nothing(), {"name": name, "attributes": {}})
    return int(connection.execute(sa.select(scenes.c.id).where(scenes.c.name == name)).scalar_one())


def write_clips(connection: sa.Connection, take_id: int, stored: Sequence[StoredClip]) -> None:
    """Store a take's clips, in place of any that they repeat."""
    _insert_all(connection, clips, take_id, stored)


def _insert_all(
    connection: sa.Connection, table: sa.Table, take_id: int, records: Sequence[StoredClip | Event]
) -> None:
    if records:
        rows = [{"take_id": take_id, **asdict(record)} for record in records]
        connection.execute(table.insert().prefix_with("OR REPLACE"), rows)
