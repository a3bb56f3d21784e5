"""Names and notes of scenes and takes, and what a project holds on its disk."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from curate.project.project import Project, clean_name
from curate.project.schema import scenes, takes
from smokekit.errors import SmokepairError
from smokekit.words import format_bytes, guess

MAX_NOTE_LENGTH = 5000


def rename_take(project: Project, take_id: int, name: str) -> None:
    """Give a take a name that no other has. The ids in exports stay the same."""
    name = clean_name(name)
    with project.index.write() as connection:
        if connection.scalar(
            sa.select(takes.c.id).where(takes.c.name == name, takes.c.id != take_id)
        ):
            raise SmokepairError(f"Another take is called {name}.")
        connection.execute(takes.update().where(takes.c.id == take_id), {"name": name})


def rename_scene(project: Project, scene: str, name: str) -> None:
    """Give a scene a name that no other has. It keeps its split."""
    scene, name = _known_scene(project, scene), clean_name(name)
    with project.index.write() as connection:
        others = connection.scalars(sa.select(scenes.c.name).where(scenes.c.name != scene))
        if name.casefold() in map(str.casefold, others.all()):
            raise SmokepairError(f"Another scene is called {name}. To join them, move the takes.")
        connection.execute(scenes.update().where(scenes.c.name == scene), {"name": name})


def note_take(project: Project, take_id: int, text: str) -> None:
    """Leave a note on a take, in place of any that it has."""
    project.update_take(take_id, comment=_checked_note(text))


def note_scene(project: Project, scene: str, text: str) -> None:
    """Leave a note on a scene, in place of any that it has."""
    update = scenes.update().where(scenes.c.name == _known_scene(project, scene))
    with project.index.write() as connection:
        connection.execute(update, {"comment": _checked_note(text)})


def scene_notes(project: Project) -> dict[str, str]:
    """Return each scene's note, by its name."""
    with project.index.read() as connection:
        return dict(connection.execute(sa.select(scenes.c.name, scenes.c.comment)).all())


def scene_note(project: Project, scene: str) -> str:
    """Return one scene's note."""
    return scene_notes(project)[_known_scene(project, scene)]


def _known_scene(project: Project, scene: str) -> str:
    if (scene := project.spelling_of(scene)) not in (known := project.scenes()):
        raise SmokepairError(f"There is no scene “{scene}”{guess(scene, known)}")
    return scene


def _checked_note(text: str) -> str:
    if len(text) > MAX_NOTE_LENGTH:
        raise SmokepairError(
            f"A note has {MAX_NOTE_LENGTH:,} characters at most, not {len(text):,}."
        )
    return text.encode(errors="replace").decode().strip()


def bytes_in(path: str | Path) -> int:
    """Return the size of all that a folder holds. What vanishes meanwhile does not count."""
    total = 0
    with suppress(OSError), os.scandir(path) as entries:
        for entry in entries:
            with suppress(OSError):
                inner = entry.is_dir(follow_symlinks=False)
                total += (
                    bytes_in(entry.path) if inner else entry.stat(follow_symlinks=False).st_size
                )
    return total


@dataclass(frozen=True)
class DiskUse:
    """In bytes."""

    takes: int
    index: int
    cache: int
    free: int

    def describe(self) -> str:
        """Return it as a sentence."""
        return "Takes {}, index {}, cache {}. The disk has {} free.".format(
            *map(format_bytes, (self.takes, self.index, self.cache, self.free))
        )


def disk_use(project: Project) -> DiskUse:
    """Return what a project holds, and what its disk has left."""
    sizes = (
        bytes_in(project.root / "takes"),
        project.index.path.stat().st_size,
        bytes_in(project.cache),
    )
    return DiskUse(*sizes, shutil.disk_usage(project.root).free)


def clear_cache(project: Project) -> None:
    """Delete the cached pictures. They are decoded again when they are needed."""
    shutil.rmtree(project.cache / "pictures", ignore_errors=True)
