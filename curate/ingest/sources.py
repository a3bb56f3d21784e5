"""Finding the footage in a folder. Whatever is not footage is named, with the reason."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curate.export.files.writer import RECORDS
from curate.project.project import INDEX_NAME
from smokekit.errors import SmokepairError, explain
from smokekit.video.errors import NotFootageError
from smokekit.video.kinds import FileKind, KnownFile, identify
from smokekit.video.listing import PICTURE_SUFFIXES, VIDEO_SUFFIXES, list_folder

_DEEPEST = 6


@dataclass(frozen=True)
class Source:
    """One clip: a video, or the picture files that are its frames."""

    path: Path
    files: Sequence[KnownFile]


@dataclass
class Contents:
    """What a path holds. Each clip, or the error that spoils it, is in natural order."""

    clips: list[Source | SmokepairError] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """A sentence for each file or folder that is in no clip."""


def find_sources(path: Path) -> Contents:
    """List a file, or a folder. The folders inside it count only if it holds no footage itself."""
    found = Contents()
    try:
        if path.is_dir():
            _scan(path, found, _DEEPEST)
            if not found.clips:
                raise SmokepairError(f"{path} holds no pictures or videos.")
        elif (file := identify(path)).kind is FileKind.PICTURE:
            raise SmokepairError(
                f"{path} is a single picture; import the folder of frames instead."
            )
        else:
            found.clips.append(Source(path, [file]))
    except (SmokepairError, OSError) as error:
        found.clips.append(SmokepairError(explain(error)))
    return found


def sound_sources(clips: Sequence[Source | SmokepairError]) -> list[Source]:
    """Return the clips of one take, or raise the error of the first that is spoilt."""
    for clip in clips:
        if isinstance(clip, SmokepairError):
            raise clip
    return [clip for clip in clips if isinstance(clip, Source)]


def _scan(folder: Path, found: Contents, depth: int) -> None:
    videos: list[Source | SmokepairError] = []
    pictures, bad_pictures, folders = [], [], []
    for path in list_folder(folder):
        if path.is_dir():
            folders.append(path)
            continue
        try:
            file = identify(path)
        except (SmokepairError, OSError) as error:
            suffix = path.suffix.lower()
            if suffix in VIDEO_SUFFIXES:
                videos.append(SmokepairError(explain(error)))
            elif suffix in PICTURE_SUFFIXES - {".dcm"}:
                bad_pictures.append(explain(error))
            elif isinstance(error, NotFootageError):
                found.left_out.append(f"{path} is not a picture or a video that can be read.")
            else:
                found.left_out.append(explain(error))
            continue
        if file.kind in (FileKind.VIDEO, FileKind.CINE):
            videos.append(Source(path, [file]))
        else:
            pictures.append(file)
    found.clips += videos
    frames = sum(file.header.pages for file in pictures if file.header)
    # A few pictures beside videos are their previews, and one beside folders is a cover.
    if frames + len(bad_pictures) <= max(len(videos), 1 if folders else 0):
        found.left_out += bad_pictures
        found.left_out += [
            f"{file.path} is a single picture beside other footage." for file in pictures
        ]
    elif bad_pictures:
        # Without the picture, every later frame would get the wrong number and time.
        found.clips.append(SmokepairError(f"{bad_pictures[0]} No frame of {folder} was imported."))
    else:
        found.clips.append(Source(folder, pictures))
    has_own = bool(videos) or frames + len(bad_pictures) > 1
    for inner in folders:
        if is_our_own(inner):
            found.left_out.append(f"{inner} is a Smokepair project or export.")
        elif has_own or not depth or inner.is_symlink():
            found.left_out.append(f"{inner} is a folder inside {folder.name}. Import it by itself.")
        else:
            try:
                _scan(inner, found, depth - 1)
            except OSError as error:
                found.left_out.append(explain(error))


def is_our_own(folder: Path) -> bool:
    """Whether a folder is a project or an export."""
    return any(os.path.exists(folder / marker) for marker in (INDEX_NAME, RECORDS))


def unused(folder: Path, used: Collection[Path]) -> Iterator[Path]:
    """Yield the files under a folder that are not `used`. A folder with none used is one item."""
    known, parents = set(used), {parent for path in used for parent in path.parents}

    def walk(inner: Path) -> Iterator[Path]:
        for path in list_folder(inner):
            if path in parents:
                yield from walk(path)
            elif path not in known:
                yield path

    return walk(folder)
