"""Importing videos and folders of frames. A take owns a checksummed copy of its source."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from curate.ingest.inspection import InspectedTake, inspect_sources
from curate.ingest.sources import find_sources, sound_sources
from curate.project.integrity import clip_problem
from curate.project.project import Project, clean_name
from curate.project.records import StoredClip, Take
from curate.project.schema import measurements
from smokekit.errors import SmokepairError
from smokekit.progress import Progress, silent
from smokekit.staging import partial_folder, rename
from smokekit.video.probe import probe_video
from smokekit.video.stereo import Layout

_CHUNK_BYTES = 1 << 22


class AlreadyImportedError(SmokepairError):
    """The project holds this very file."""

    def __init__(self, path: Path, take: Take, restored: bool) -> None:
        super().__init__(f"{path} is already in the project, as {take.name}.")
        self.path, self.take, self.restored = path, take, restored


def inspect(
    clips: Sequence[Path],
    right: Sequence[Path] = (),
    layout: Layout = Layout.MONO,
    swap_eyes: bool = False,
    fps: float | None = None,
) -> InspectedTake:
    """Check the consecutive clips of one take, and those of its right eye. Nothing is written."""
    views = (
        [clip for path in view for clip in find_sources(path).clips] for view in (clips, right)
    )
    left_eye, right_eye = map(sound_sources, views)
    return inspect_sources(left_eye, right_eye, layout, swap_eyes, fps)


def import_take(
    project: Project,
    incoming: InspectedTake,
    scene: str | None = None,
    again: bool = False,
    progress: Progress = silent,
    folder: str = "",
) -> Take:
    """Copy a take into a project, whole or not at all. Its scene is named after it by default."""
    name = clean_name(incoming.name)
    scene = clean_name(name if scene is None else scene)
    folder = folder or new_take_folder()
    pieces = [piece for view in incoming.views for piece in view]
    files = [path for piece in pieces for path, _ in piece.pictures or [(piece.path, "")]]
    size = sum(file.stat().st_size for file in files)
    if size > (free := shutil.disk_usage(project.root).free):
        raise SmokepairError(
            f"{pieces[0].path} needs {size / 1e6:,.0f} MB, and {project.root} has "
            f"{free / 1e6:,.0f} MB free."
        )
    with partial_folder(project.root / folder) as staging:
        stored = _copy_clips(incoming, staging, folder, progress)
        holders = [project.take_holding(clip.sha256) for clip in stored]
        if holders[0] and all(holders) and not again:
            copies = {clip.sha256: staging / Path(clip.path).name for clip in stored}
            restored = _restore(project, holders[0], copies)
            raise AlreadyImportedError(incoming.views[0][0].path.resolve(), holders[0], restored)
        rename(staging, project.root / folder)
    try:
        return project.add_take(
            scene,
            name,
            stored,
            folder=folder,
            recording=False,
            simulated=False,
            layout=incoming.layout,
            swap_eyes=incoming.swap_eyes,
            settings=incoming.settings,
            split=incoming.split,
            notes=incoming.notes,
        )
    except SmokepairError:
        shutil.rmtree(project.root / folder, ignore_errors=True)
        raise


def _restore(project: Project, take: Take, copies: dict[str, Path]) -> bool:
    """Put fresh copies, by their checksums, in the place of a take's files that are not whole."""
    restored = False
    for clip in project.clips(take.id):
        if clip.sha256 in copies and clip_problem(project, clip):
            target = project.root / "takes" / Path(take.folder).name / Path(clip.path).name
            shutil.rmtree(target, ignore_errors=True)
            target.parent.mkdir(exist_ok=True)
            rename(copies.pop(clip.sha256), target)
            restored = True
    return restored


def new_take_folder() -> str:
    """Return a new take's folder, relative to the project."""
    return f"takes/{uuid.uuid4().hex[:12]}"


def _copy_clips(
    incoming: InspectedTake, staging: Path, folder: str, progress: Progress
) -> list[StoredClip]:
    stored = []
    for view, position, piece, start_s in incoming.in_turn():
        name = f"{view}-{position}"
        if files := [file for file, _ in piece.pictures]:
            (staging / name).mkdir()
            targets = [
                staging / name / f"{at:06}{end}" for at, (_, end) in enumerate(piece.pictures)
            ]
        else:
            suffix = piece.path.suffix.lower()
            name += suffix if suffix.isascii() and suffix[1:].isalnum() else ""
            files, targets = [piece.path], [staging / name]
        sha256 = _copy(files, targets, progress)
        stored.append(piece.as_stored(view, position, f"{folder}/{name}", sha256, start_s))
    return stored


def _copy(files: list[Path], targets: list[Path], progress: Progress) -> str:
    """Copy files, and return the SHA-256 of their contents laid end to end."""
    digest, done, total = hashlib.sha256(), 0, sum(file.stat().st_size for file in files)
    for file, target in zip(files, targets, strict=True):
        with file.open("rb") as source, target.open("wb") as copy, ThreadPoolExecutor(1) as hasher:
            while chunk := source.read(_CHUNK_BYTES):
                hashing = hasher.submit(digest.update, chunk)
                done += copy.write(chunk)
                hashing.result()
                progress("Copying", done, total)
            copy.flush()
            os.fsync(copy.fileno())  # The card may be wiped as soon as the import says it is done.
    return digest.hexdigest()


def recount(project: Project, take: Take) -> None:
    """List a take's pictures by decoding them, as its packets promised one that is not there."""
    recounted = []
    for clip in project.clips(take.id):
        if (path := project.root / clip.path).is_file():
            dicom, imported = bool(clip.format and clip.format["dicom"]), "fps" in take.settings
            probe = probe_video(path, True, take.settings.get("fps"), dicom, close_leaps=imported)
            recounted.append(replace(clip, frame_table=probe.table.to_bytes()))
    project.update_take(take.id, recounted)
    with project.index.write() as connection:
        connection.execute(measurements.delete().where(measurements.c.take_id == take.id))
