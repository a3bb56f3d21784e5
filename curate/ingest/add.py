"""Adding videos, folders of frames and paired sets to a project."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from curate.curator import curate_take, inspect_once
from curate.ingest.eyes import set_layout
from curate.ingest.head_start import HeadStart
from curate.ingest.importer import AlreadyImportedError, import_take
from curate.ingest.inspection import inspect_sources
from curate.ingest.options import ImportOptions
from curate.ingest.paired.files import PairedSet, find_paired_set, two_folders
from curate.ingest.paired.intake import import_pairs
from curate.ingest.results import Imported, ImportedSet, ImportedTake, KnownTake, LeftOut
from curate.ingest.sources import Contents, Source, find_sources, sound_sources
from curate.project.frames import list_frames
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import Status, UnreadableTakeError
from smokekit.errors import SmokepairError, as_sentence
from smokekit.meter.meter import warm_up
from smokekit.progress import Progress, silent
from smokekit.video.stereo import Layout

Result = TypeVar("Result")

_SIDE_BY_SIDE = 2


def add_footage(
    root: Path, paths: Sequence[Path], options: ImportOptions, progress: Progress = silent
) -> Iterator[Imported | SmokepairError]:
    """Import and curate, and yield each result. One bad source does not stop the others.

    A project that is missing is made once there is something to put in it.
    """
    if options.clean:
        if len(paths) != 1:
            raise SmokepairError("A folder of clean pictures goes with one folder of smoky ones.")
        yield _add_set(root, two_folders(paths[0], options.clean), options, progress)
        return
    sets = {path: None if options.as_footage else find_paired_set(path) for path in paths}
    footage = [item for path, found in sets.items() for item in (found.videos if found else [path])]
    contents = list(map(find_sources, footage))
    right = find_sources(options.right) if options.right else Contents()
    clips = [clip for found in contents for clip in found.clips]
    groups = [clips] if options.join and clips else [[clip] for clip in clips]
    if options.right and len(groups) > 1:
        raise SmokepairError("The right eye's file goes with one take.")
    for found in filter(None, sets.values()):
        yield _attempt(partial(_add_set, root, found, options, progress))
    starts = (partial(_start, root, group, right.clips, options) for group in groups)
    with closing(_ahead(starts)) as started:
        for its in started:
            yield (
                its
                if isinstance(its, SmokepairError)
                else _attempt(partial(_add_take, its, options, progress))
            )
    if left_out := [why for found in (*contents, right) for why in found.left_out]:
        yield LeftOut(left_out)


def _attempt(job: Callable[[], Result]) -> Result | SmokepairError:
    try:
        return job()
    except (SmokepairError, OSError) as error:
        return as_sentence(error)


def _ahead(
    starts: Iterable[Callable[[Executor], HeadStart]],
) -> Generator[HeadStart | SmokepairError, None, None]:
    """Yield each take while the next few are being measured. One take leaves a core idle."""
    waiting: deque[HeadStart | SmokepairError] = deque()
    with ThreadPoolExecutor(_SIDE_BY_SIDE) as pool, ExitStack() as unfinished:
        for start in starts:
            waiting.append(started := _attempt(partial(start, pool)))
            if isinstance(started, HeadStart):
                unfinished.callback(started.given_up.set)
            if len(waiting) > _SIDE_BY_SIDE:
                yield waiting.popleft()
        yield from waiting


def _add_set(
    root: Path, found: PairedSet, options: ImportOptions, progress: Progress
) -> ImportedSet:
    warm_up()
    project = Project.open_or_create(root)
    return import_pairs(project, found, options.scene, options.again, progress)


def _start(
    root: Path,
    clips: Sequence[Source | SmokepairError],
    right: Sequence[Source | SmokepairError],
    options: ImportOptions,
    pool: Executor,
) -> HeadStart:
    warm_up()
    layout = Layout(options.stereo or Layout.MONO)
    eyes = sound_sources(clips), sound_sources(right)
    incoming = inspect_sources(*eyes, layout, options.swap_eyes, options.fps)
    return HeadStart(Project.open_or_create(root), incoming, pool)


def _add_take(
    start: HeadStart, options: ImportOptions, progress: Progress
) -> ImportedTake | KnownTake:
    project, incoming = start.project, start.incoming
    scenes = project.scenes()
    try:
        take = import_take(project, incoming, options.scene, options.again, progress, start.folder)
    except AlreadyImportedError as known:
        start.given_up.set()
        take = known.take
        other_eyes = (take.layout, take.swap_eyes) != (incoming.layout, options.swap_eyes)
        if not (other_eyes and (options.stereo or take.layout == incoming.layout)):
            other_rate = options.fps not in (None, take.settings.get("fps"))
            # A crash may have come between copying and curating.
            take = curate_take(project, take.id, progress)
            return KnownTake(known.path, take, known.restored, other_rate)
        set_layout(project, take, incoming.layout, options.swap_eyes)
        return ImportedTake(curate_take(project, take.id, progress), list_frames(project, take.id))
    try:
        inspect_once(project, take)  # While the head start is still measuring.
        start.hand_over(take, progress)
        take = curate_take(project, take.id, progress)
    except (SmokepairError, OSError) as error:
        with suppress(SmokepairError):  # On a full disk it stays, and is curated later.
            project.delete_take(take)
            if take.scene not in scenes:
                project.forget_scene(take.scene)
        cause = error.__cause__ if isinstance(error, UnreadableTakeError) else None
        raise SmokepairError(
            f"{incoming.views[0][0].path} was not imported: {as_sentence(cause or error)}"
        ) from error
    rows = list_frames(project, take.id)
    TakePictures(project, take).forget(row.ordinal for row in rows if row.status == Status.DROPPED)
    return ImportedTake(take, rows)
