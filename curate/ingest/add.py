"""Adding videos, folders of frames and paired sets to a project."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from curate.curator import curate_take
from curate.ingest.importer import AlreadyImportedError, expand, import_take, inspect
from curate.ingest.options import ImportOptions
from curate.ingest.paired.files import PairedSet, find_paired_set, two_folders
from curate.ingest.paired.intake import import_pairs
from curate.ingest.results import Imported, ImportedSet, ImportedTake, KnownTake
from curate.project.frames import list_frames
from curate.project.project import Project
from smokekit.errors import SmokepairError, as_sentence
from smokekit.meter.meter import warm_up
from smokekit.progress import Progress, silent
from smokekit.video.stereo import Layout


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
    sources = [source for path in paths if not sets[path] for source in expand(path)]
    groups = [sources] if options.join else [[source] for source in sources]
    if options.right and len(groups) > 1:
        raise SmokepairError("The right eye's file goes with one take.")
    jobs: list[Callable[[], Imported]] = [
        *(partial(_add_set, root, found, options, progress) for found in sets.values() if found),
        *(partial(_add_take, root, clips, options, progress) for clips in groups),
    ]
    for job in jobs:
        try:
            yield job()
        except (SmokepairError, OSError) as error:
            yield as_sentence(error)


def _add_set(
    root: Path, found: PairedSet, options: ImportOptions, progress: Progress
) -> ImportedSet:
    warm_up()
    project = Project.open_or_create(root)
    return import_pairs(project, found, options.scene, options.again, progress)


def _add_take(
    root: Path, clips: list[Path], options: ImportOptions, progress: Progress
) -> ImportedTake | KnownTake:
    right = expand(options.right) if options.right else ()
    layout = Layout(options.stereo or Layout.MONO)
    incoming = inspect(clips, right, layout, options.swap_eyes, options.fps)
    warm_up()
    project = Project.open_or_create(root)
    try:
        take = import_take(project, incoming, options.scene, options.again, progress)
    except AlreadyImportedError as known:
        # A crash may have come between copying and curating.
        return KnownTake(known.path, curate_take(project, known.take.id, progress))
    take = curate_take(project, take.id, progress)
    return ImportedTake(take, list_frames(project, take.id))
