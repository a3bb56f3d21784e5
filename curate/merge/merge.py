"""Merging: what comes from the other project, its files, and curating it here."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from curate.curator import curate_take
from curate.merge.rows import write_rows
from curate.merge.scenes import match_scenes
from curate.project.clean_frames import borrowers
from curate.project.housekeeping import bytes_in
from curate.project.integrity import clip_problem
from curate.project.project import INDEX_NAME, Project
from curate.project.records import Take
from curate.splits.assign import assign_splits
from smokekit.errors import SmokepairError, explain
from smokekit.progress import Progress, silent
from smokekit.staging import partial_folder, rename, sweep_partials
from smokekit.words import count, format_bytes

_LOCK = ".merge.lock"


@dataclass(frozen=True)
class Merged:
    """What a merge did."""

    added: list[Take]
    known: int
    """How many of the other project's takes were here already."""
    remarks: list[str]
    problems: list[str]

    def describe(self) -> list[str]:
        """Return the closing sentences, apart from the problems."""
        head = f"Added {count(len(self.added), 'take')}."
        if self.known:
            head += f" {self.known:,} more were here already, and keep this project's decisions."
        return [head, *self.remarks]


def merge_project(project: Project, folder: Path, progress: Progress = silent) -> Merged:
    """Bring in the takes that a project lacks, all or none. The other project is only read."""
    if folder.resolve() == project.root:
        raise SmokepairError("A project cannot be merged into itself.")
    with _read_only(folder) as source, FileLock(project.root / _LOCK):
        sweep_partials(project.root / "takes")
        theirs = source.takes()
        problems = [
            f"{take.name} is unfinished, and was left out." for take in theirs if take.recording
        ]
        known = _already_here(project, source)
        wanted = [take for take in theirs if not take.recording and take.id not in known]
        copied = _copy_files(project, source, wanted, progress, problems)
        scene_names, remarks = match_scenes(project, source, copied, known)
        ids, renamed = write_rows(project, source, copied, known, scene_names)
        _copy_protocols(project, folder)
    for take_id in ids:
        try:
            curate_take(project, take_id, progress)
        except SmokepairError as error:
            problems.append(str(error))
    try:
        remarks += assign_splits(project).remarks if any(take.split for take in theirs) else []
    except SmokepairError as error:
        remarks.append(f"The splits are not settled yet. {error}")
    return Merged(list(map(project.take, ids)), len(known), renamed + remarks, problems)


@contextmanager
def _read_only(folder: Path) -> Iterator[Project]:
    """Give a project through a copy of its index, so that even a migration leaves it as it is."""
    with tempfile.TemporaryDirectory(prefix="smokepair-") as scratch:
        yield Project(folder, index_copy=Path(scratch, INDEX_NAME))


def _already_here(project: Project, source: Project) -> dict[int, int]:
    """Return our id for each of their takes that is the same take, or holds the same files."""

    def files(of: Project, take: Take) -> tuple[str, ...]:
        return tuple(clip.sha256 for clip in of.clips(take.id))

    ours = project.takes()
    by_folder = {take.folder: take.id for take in ours}
    their_folders = {take.folder for take in source.takes()}
    # Two simulated takes can hold the same bytes, so only imported files are compared.
    by_files = {
        (files(project, take), take.layout): take.id
        for take in ours
        if "protocol" not in take.settings and take.folder not in their_folders
    }
    found = {
        take.id: by_folder.get(take.folder) or by_files.get((files(source, take), take.layout))
        for take in source.takes()
    }
    return {theirs: mine for theirs, mine in found.items() if mine}


def _copy_files(
    project: Project, source: Project, takes: list[Take], progress: Progress, problems: list[str]
) -> list[Take]:
    """Copy and check each take's folder, and return the takes that arrived whole.

    A folder that a killed merge left behind belongs to no take, and is replaced.
    """
    needed, free = (
        sum(bytes_in(source.root / take.folder) for take in takes),
        shutil.disk_usage(project.root).free,
    )
    if needed > free:
        raise SmokepairError(
            f"The takes need {format_bytes(needed)}, and the disk has {format_bytes(free)} free."
        )
    copied = []
    for done, take in enumerate(takes):
        progress("Copying takes", done, len(takes))
        target = project.root / "takes" / Path(take.folder).name
        if target != project.root / take.folder or target.name.startswith("."):
            raise SmokepairError(f"The index of {source.root} is damaged at {take.name}.")
        try:
            with partial_folder(target) as staging:
                locks = shutil.ignore_patterns("*.lock")
                shutil.copytree(
                    source.root / take.folder,
                    staging,
                    ignore=locks,
                    copy_function=_copy_file,
                    dirs_exist_ok=True,
                )
                staging.chmod(0o755)  # The source may be read-only.
                shutil.rmtree(target, ignore_errors=True)
                rename(staging, target)
            problem = next(
                filter(None, (clip_problem(project, clip) for clip in source.clips(take.id))), None
            )
        except OSError as error:
            problem = explain(error)
        if problem:
            shutil.rmtree(target, ignore_errors=True)
            problems.append(f"{take.name} was left out: {problem}")
        else:
            copied.append(take)
    return _with_their_references(project, source, takes, copied, problems)


def _with_their_references(
    project: Project, source: Project, wanted: list[Take], copied: list[Take], problems: list[str]
) -> list[Take]:
    """Leave out the takes whose reference is in a take that did not arrive."""
    lost = [take.id for take in wanted if take not in copied]
    with source.index.read() as connection:
        while stranded := [take for take in copied if take.id in borrowers(connection, lost)]:
            for take in stranded:
                problems.append(
                    f"{take.name} was left out with the take that lends it a reference."
                )
                shutil.rmtree(project.root / take.folder, ignore_errors=True)
                copied.remove(take)
                lost.append(take.id)
    return copied


def _copy_file(source: str, target: str) -> None:
    shutil.copyfile(source, target)
    with open(target, "rb+") as copy:
        os.fsync(copy.fileno())  # The other disk may be wiped as soon as the merge has ended.


def _copy_protocols(project: Project, folder: Path) -> None:
    for path in (folder / "protocols").glob("*.toml"):
        if not (target := project.root / "protocols" / path.name).exists():
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, target)
