"""Closing a recorded take, at its end or after a crash."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from acquire.recording.camera_process import RECORDER_LOCK
from acquire.recording.clip_recorder import clip_place
from curate.project.project import TAKE_LOCK, Project
from curate.project.records import MARKS_WAITING, StoredClip, Take
from smokekit.checksums import sha256_of
from smokekit.errors import SmokepairError
from smokekit.video.errors import VideoError
from smokekit.video.probe import probe_video
from smokekit.video.table import FrameTable

_RECORDER_EXIT_S = 30
_NO_PICTURE_BYTES = 4096
_FEW_FRAMES = 1000  # As one eye records while the other never starts.


def finish_take(
    project: Project,
    take: Take,
    closed: Mapping[Path, tuple[FrameTable, str]],
    notes: Iterable[str],
) -> Take | None:
    """Store a take's clips. Those not `closed` with a table and checksum are read back.

    A take that never got going is removed, and None is returned.
    """
    folder = project.root / take.folder
    found = []
    for path in (paths := sorted(folder.glob("*.nut"), key=clip_place)):
        with suppress(VideoError):  # A crash can leave a file with a header and no picture.
            found.append((path, *(closed.get(path) or _read_back(path))))
    views = [clip_place(path)[0] for path, _, _ in found]
    read = {path for path, _, _ in found}
    unread = [
        path for path in paths if path not in read and path.stat().st_size > _NO_PICTURE_BYTES
    ]
    notes = [*notes, *(f"{take.folder}/{path.name} cannot be read." for path in unread)]
    if len(set(views)) < 1 + (take.layout == "separate"):
        if unread or sum(len(table) for _, table, _ in found) > _FEW_FRAMES:
            raise SmokepairError(
                f"A camera's video is unreadable or missing; {folder} was left as it is."
            )
        project.discard_take(take)
        return None
    origin_s = clip_place(found[0][0])[1]
    stored = [
        StoredClip(
            view=views[index],
            position=views[:index].count(views[index]),
            path=f"{take.folder}/{path.name}",
            source="",
            sha256=sha256,
            start_s=clip_place(path)[1] - origin_s,
            frame_table=table.to_bytes(),
        )
        for index, (path, table, sha256) in enumerate(found)
    ]
    marked = any(event.subject == "mark" for event in project.journal(take.id))
    settings = take.settings | ({MARKS_WAITING: True} if marked else {})
    notes = [*take.notes, *notes]
    return project.update_take(take.id, stored, recording=False, notes=notes, settings=settings)


def _read_back(path: Path) -> tuple[FrameTable, str]:
    return probe_video(path, close_leaps=False).table, sha256_of([path])


def recover_take(project: Project, take: Take) -> Take | None:
    """Finish a take that a crash left open. One still being recorded comes back as it is."""
    folder = project.root / take.folder
    try:
        with (
            FileLock(folder / TAKE_LOCK, timeout=0),
            FileLock(folder / RECORDER_LOCK, _RECORDER_EXIT_S),
        ):
            if not (take := project.take(take.id)).recording:
                return take
            return finish_take(project, take, {}, ["It was recovered after a crash."])
    except Timeout:
        return take
