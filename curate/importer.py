"""Importing videos and folders of frames. A take owns a checksummed copy of its source."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from common.errors import SmokepairError
from common.progress import Progress, silent
from curate.index.project import Project, clean_name
from curate.index.records import StoredClip, Take
from video.probe import Probe, probe_video
from video.stereo import Layout
from video.stills import PICTURE_SUFFIXES, list_files, probe_folder

VIDEO_SUFFIXES = {
    ".mp4",
    ".m4v",
    ".mov",
    ".mkv",
    ".avi",
    ".ts",
    ".mts",
    ".m2ts",
    ".webm",
    ".mpg",
    ".wmv",
    ".nut",
}

_FOLDER_FPS = 0.5
_CHUNK_BYTES = 1 << 22


class AlreadyImportedError(SmokepairError):
    """The project holds this very file."""


@dataclass(frozen=True)
class Incoming:
    """The files of one take, checked and ready to be copied."""

    views: list[list[tuple[Path, Probe]]]
    layout: Layout
    swap_eyes: bool
    fps: float | None


def expand(path: Path) -> list[Path]:
    """Return the sources that a path stands for: a folder's videos, and its frames as one more."""
    videos = list_files(path, VIDEO_SUFFIXES) if path.is_dir() else []
    if not videos:
        return [path]
    return videos + ([path] if len(list_files(path, PICTURE_SUFFIXES)) > len(videos) else [])


def inspect(
    clips: Sequence[Path],
    right: Sequence[Path] = (),
    layout: Layout = Layout.MONO,
    swap_eyes: bool = False,
    fps: float | None = None,
) -> Incoming:
    """Check the consecutive clips of one take, and those of its right eye. Nothing is written."""
    if fps is not None and not 0.001 <= fps <= 10_000:
        raise SmokepairError(f"The frame rate must be from 0.001 to 10000, not {fps}.")
    views = [[(path, _probe(path, fps)) for path in view] for view in (clips, right) if view]
    return Incoming(views, Layout.SEPARATE if right else layout, swap_eyes, fps)


def _probe(path: Path, fps: float | None) -> Probe:
    if not path.exists():
        raise SmokepairError(f"{path} does not exist.")
    return Probe(probe_folder(path, fps or _FOLDER_FPS)) if path.is_dir() else probe_video(path)


def import_take(
    project: Project,
    incoming: Incoming,
    scene: str | None = None,
    again: bool = False,
    progress: Progress = silent,
) -> Take:
    """Copy a take into a project, whole or not at all. Its scene is named after it by default."""
    first = incoming.views[0][0][0].resolve()
    name = clean_name(first.name if first.is_dir() else first.stem)
    scene = clean_name(name if scene is None else scene)
    folder = new_take_folder()
    staging = project.root / f"{folder}.partial"
    staging.parent.mkdir(exist_ok=True)
    with ExitStack() as cleanup:
        cleanup.callback(staging.with_suffix(".lock").unlink, missing_ok=True)
        cleanup.enter_context(FileLock(staging.with_suffix(".lock")))
        cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
        staging.mkdir()
        stored = _copy_clips(incoming, staging, folder, progress)
        holders = [project.take_holding(clip.sha256) for clip in stored]
        if holders[0] and all(holders) and not again:
            raise AlreadyImportedError(
                f"{first} is already in the project, as {holders[0].name}; "
                "--again imports it again."
            )
        staging.rename(project.root / folder)
    notes = [
        f"{path.name} is cut short: the {len(probe.table)} frames that it holds were imported."
        for view in incoming.views
        for path, probe in view
        if probe.cut_short
    ]
    return project.add_take(
        scene,
        name,
        stored,
        folder=folder,
        recording=False,
        simulated=False,
        layout=incoming.layout,
        swap_eyes=incoming.swap_eyes,
        settings={"fps": incoming.fps},
        notes=notes,
    )


def new_take_folder() -> str:
    """Return a new take's folder, relative to the project."""
    return f"takes/{uuid.uuid4().hex[:12]}"


def _copy_clips(
    incoming: Incoming, staging: Path, folder: str, progress: Progress
) -> list[StoredClip]:
    stored = []
    for view, clips in enumerate(incoming.views):
        start_s = 0.0
        for position, (path, probe) in enumerate(clips):
            name = f"{view}-{position}"
            if path.is_dir():
                (staging / name).mkdir()
                files = list_files(path, PICTURE_SUFFIXES)
                targets = [
                    staging / name / f"{at:06}{file.suffix.lower()}"
                    for at, file in enumerate(files)
                ]
            else:
                suffix = path.suffix.lower()
                name += suffix if suffix.isascii() and suffix[1:].isalnum() else ""
                files, targets = [path], [staging / name]
            sha256 = _copy(files, targets, progress)
            source = clean_name(path.resolve().name[:200])
            stored.append(
                StoredClip(
                    view,
                    position,
                    f"{folder}/{name}",
                    source,
                    sha256,
                    start_s,
                    probe.table.to_bytes(),
                )
            )
            start_s += probe.table.duration_s
    return stored


def _copy(files: list[Path], targets: list[Path], progress: Progress) -> str:
    """Copy files, and return the SHA-256 of their contents laid end to end."""
    digest, done, total = hashlib.sha256(), 0, sum(file.stat().st_size for file in files)
    for file, target in zip(files, targets, strict=True):
        with file.open("rb") as source, target.open("wb") as copy:
            while chunk := source.read(_CHUNK_BYTES):
                digest.update(chunk)
                done += copy.write(chunk)
                progress("Copying", done, total)
            copy.flush()
            os.fsync(copy.fileno())  # The card may be wiped as soon as the import says it is done.
    return digest.hexdigest()
