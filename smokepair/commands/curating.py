"""The commands that bring takes in and curate them."""

from dataclasses import fields
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smokekit.errors import SmokepairError, explain
from smokepair.commands.terminal import (
    ProjectPath,
    assignments,
    complain,
    progress_bar,
    say,
    summarise,
)

if TYPE_CHECKING:
    from curate.project.project import Project

commands = typer.Typer()


class Stereo(StrEnum):
    """The layouts of two eyes in one picture."""

    SIDE_BY_SIDE = "side-by-side"
    TOP_BOTTOM = "top-bottom"
    INTERLEAVED = "interleaved"


@commands.command("import")
def import_(
    folder: ProjectPath,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Videos, folders of frames or videos, or paired sets."
        ),
    ],
    scene: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default each take's own name.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Import a file that the project already has.")
    ] = False,
    join: Annotated[
        bool, typer.Option("--join", help="Make one take of consecutive clips.")
    ] = False,
    fps: Annotated[
        float | None, typer.Option(metavar="N", help="For folders of frames; by default 0.5.")
    ] = None,
    right: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The right eye's video or folder.")
    ] = None,
    stereo: Annotated[Stereo | None, typer.Option(help="Both eyes are in one picture.")] = None,
    swap_eyes: Annotated[
        bool, typer.Option("--swap-eyes", help="The right eye comes first.")
    ] = False,
    clean: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The clean pictures of the smoky ones in PATH."),
    ] = None,
) -> None:
    """Copy videos, folders of frames or paired sets into a project, and curate them."""
    from curate.curator import curate_take
    from curate.ingest import importer
    from curate.ingest.paired import files, intake
    from curate.project.project import Project
    from smokekit.meter.meter import warm_up
    from smokekit.video.stereo import Layout

    as_frames = join or fps or right or stereo
    if clean and (as_frames or len(paths) > 1):
        raise SmokepairError("--clean goes with one folder, and with no option for videos.")
    sets = {path: None if as_frames else files.find_paired_set(path) for path in paths}
    sets |= {paths[0]: files.two_folders(paths[0], clean)} if clean else {}
    sources = [source for path in paths if not sets[path] for source in importer.expand(path)]
    groups = [sources] if join else [[source] for source in sources]
    if right and (stereo or len(groups) > 1):
        raise SmokepairError("--right goes with one take, and not with --stereo.")
    if swap_eyes and not (right or stereo):
        raise SmokepairError("--swap-eyes goes with --right or --stereo.")

    def bring_pairs(found: files.PairedSet) -> None:
        warm_up()
        with progress_bar() as progress:
            project = Project.open_or_create(folder)
            lines = intake.import_pairs(project, found, scene, again, progress)
        say(lines)

    def bring_take(clips: list[Path]) -> None:
        eyes = importer.expand(right) if right else (), Layout(stereo or "mono"), swap_eyes
        incoming = importer.inspect(clips, *eyes, fps)
        warm_up()
        project = Project.open_or_create(folder)
        try:
            with progress_bar() as progress:
                take = importer.import_take(project, incoming, scene, again, progress)
                take = curate_take(project, take.id, progress)
        except importer.AlreadyImportedError as error:
            print(error)
            curate_take(project, error.take.id)  # A crash may have come between the two.
        else:
            summarise(project, take)

    failed = False
    paired = [partial(bring_pairs, found) for found in sets.values() if found]
    for bring in paired + [partial(bring_take, clips) for clips in groups]:
        try:
            bring()
        except (SmokepairError, OSError) as error:
            complain(explain(error))
            failed = True
    raise typer.Exit(failed)


@commands.command()
def curate(folder: ProjectPath) -> None:
    """Bring every take up to date with the settings, and finish any that a crash left open."""
    from curate.project.project import Project

    _curate_all(Project(folder))


def _curate_all(project: "Project") -> None:
    from acquire.run.catch_up import catch_up

    with progress_bar() as progress:
        outcomes = list(catch_up(project, progress))
    failed = False
    for outcome in outcomes:
        if isinstance(outcome, SmokepairError):
            complain(str(outcome))
            failed = True
        elif isinstance(outcome, str):
            print(outcome)
        else:
            summarise(project, outcome)
    if not outcomes:
        print("The project has no takes yet.")
    raise typer.Exit(failed)


@commands.command()
def settings(
    folder: ProjectPath,
    changes: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
) -> None:
    """Show a project's curation settings, or change them and curate again."""
    from curate.project.project import Project
    from curate.select.settings import change_settings, load_settings

    if changes:
        try:
            values = {
                name: float(one) for name, one in assignments(changes, "interval_s=1.5").items()
            }
        except ValueError as error:
            raise SmokepairError(
                "Give each setting as NAME=NUMBER, such as interval_s=1.5."
            ) from error
        project = Project.open_or_create(folder)
        change_settings(project, **values)
        _curate_all(project)
    current = load_settings(Project(folder))
    for one in fields(current):
        print(f"{f'{one.name}={getattr(current, one.name):g}':24}{one.metadata['meaning']}")
