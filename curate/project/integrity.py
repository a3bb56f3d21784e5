"""Whether a project, or an export, still holds what was put into it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from curate.project.frames import list_frames, references_in_use
from curate.project.labels import load_labels
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import Status, StoredClip, Take, UnreadableTakeError
from smokekit.checksums import CHECKSUMS, read_checksums, sha256_of
from smokekit.errors import SmokepairError, explain
from smokekit.parallel import in_order
from smokekit.progress import Progress, silent
from smokekit.video.footage import Frame
from smokekit.video.listing import PICTURE_SUFFIXES, list_files
from smokekit.video.pictures.maps import decode
from smokekit.words import count


@dataclass
class IntegrityReport:
    """What a check found."""

    files: int = 0
    frames: int = 0
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def headline(self) -> str:
        """Return what was checked, and how it went."""
        frames = f" and {count(self.frames, 'frame')}" if self.frames else ""
        verdict = count(len(self.problems), "problem") if self.problems else "all is whole"
        return f"Checked {count(self.files, 'file')}{frames}: {verdict}."


class FileChecker:
    """Checks takes' files against their checksums. It reads a file again only if it was written."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._results: dict[tuple[str, int | None], str | None] = {}

    def changed(self, takes: Sequence[Take], progress: Progress) -> list[UnreadableTakeError]:
        """Return an error for each of these takes whose files are not as they were stored."""
        clips = [(take, clip) for take in takes for clip in self._project.clips(take.id)]
        problems = in_order(partial(self._problem, clip) for _, clip in clips)
        errors = {}
        for done, ((take, _), problem) in enumerate(zip(clips, problems, strict=True)):
            progress("Checking the files", done, len(clips))
            if problem:
                errors[take.id] = UnreadableTakeError.of(take, problem)
        return list(errors.values())

    def _problem(self, clip: StoredClip) -> str | None:
        if (key := (clip.path, _stamp(self._project, clip))) not in self._results:
            self._results[key] = clip_problem(self._project, clip)
        return self._results[key]


def refuse_damage(take: Take, frame: Frame) -> None:
    """Refuse a frame of a pair that does not decode whole."""
    if frame.fault:
        raise UnreadableTakeError.of(take, f"At frame {frame.ordinal}, {frame.fault}.")


def check_project(project: Project, progress: Progress = silent) -> IntegrityReport:
    """Check the index, each file's checksum, and that each pair's frames and labels decode."""
    found = IntegrityReport()
    with project.index.read() as connection:
        damage = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()
        broken = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    if damage != "ok" or broken:
        found.problems.append(f"The index is damaged: {'a link is broken' if broken else damage}.")
    takes = project.takes()
    references = references_in_use(project, [take.id for take in takes])
    for done, take in enumerate(takes):
        progress("Checking", done, len(takes))
        if take.recording:
            found.notes.append(f"{take.name} is unfinished. Curating the project finishes it.")
            continue
        clips = project.clips(take.id)
        found.files += len(clips)
        problems = list(
            filter(None, in_order(partial(clip_problem, project, clip) for clip in clips))
        )
        if not problems:
            try:
                lent = {
                    reference.ordinal for reference in references if reference.take_id == take.id
                }
                found.frames += _check_frames(project, take, lent)
            except (SmokepairError, OSError) as error:
                problems.append(explain(error))
        found.problems += [f"{take.name}: {problem}" for problem in problems]
    for frame in dict.fromkeys(label.frame for label in load_labels(project)):
        try:
            for label in filter(lambda stored: stored.image, load_labels(project, frame)):
                decode(label.image)
        except SmokepairError:
            found.problems.append(f"{project.take(frame.take_id).name}: a label is damaged.")
    return found


def check_export(folder: Path, progress: Progress = silent) -> IntegrityReport:
    """Check an export's files against its list of checksums."""
    listed = read_checksums(folder / CHECKSUMS)
    found = IntegrityReport(files=len(listed))
    jobs = (partial(_problem, [folder / name], digest, name) for digest, name in listed)
    for done, problem in enumerate(in_order(jobs)):
        progress("Checking", done, len(listed))
        found.problems += [problem] if problem else []
    return found


def _files_of(project: Project, clip: StoredClip) -> list[Path]:
    path = project.root / clip.path
    return list_files(path, PICTURE_SUFFIXES) if path.is_dir() else [path]


def _stamp(project: Project, clip: StoredClip) -> int | None:
    """Return a number that changes when a clip's files are written to."""
    try:
        facts = map(Path.stat, _files_of(project, clip))
        return hash(tuple((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in facts))
    except OSError:
        return None


def clip_problem(project: Project, clip: StoredClip) -> str | None:
    """Return how a clip's files differ from what was stored, if they do."""
    return _problem(_files_of(project, clip), clip.sha256, clip.path)


def _problem(files: list[Path], sha256: str, name: str) -> str | None:
    try:
        return None if sha256_of(files) == sha256 else f"{name} does not match its checksum."
    except FileNotFoundError:
        return f"{name} is missing."
    except OSError as error:
        return f"{name} cannot be read: {error.strerror}."


def _check_frames(project: Project, take: Take, references: set[int]) -> int:
    rows = {row.ordinal: row for row in list_frames(project, take.id)}
    wanted = references | {at for at, row in rows.items() if row.status == Status.KEPT}
    # The cache could hide that the files no longer decode.
    for frame in TakePictures(project, take).footage.read(wanted):
        refuse_damage(take, frame)
    return len(wanted)
