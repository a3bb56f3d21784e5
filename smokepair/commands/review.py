"""The commands for a person's decisions. Each is stored at once, and can be taken back."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from smokekit.errors import SmokepairError
from smokepair.terminal.arguments import (
    ProjectPath,
    TakeName,
)
from smokepair.terminal.output import progress_bar, summarise

if TYPE_CHECKING:
    from curate.review.review import Review

commands = typer.Typer()

Frames = Annotated[
    list[str], typer.Argument(metavar="FRAME...", help="Numbers, or ranges such as 100-200.")
]
Confirm = Annotated[bool, typer.Option("--confirm", help="Go ahead although a check fails.")]
_PANEL = "Decisions"


@contextmanager
def _reviewing(folder: ProjectPath, name: str) -> Iterator["Review"]:
    from curate.project.project import Project
    from curate.review.review import Review

    project = Project(folder)
    before = project.take(name)
    with progress_bar() as progress:
        yield Review(project, before, progress)
    summarise(project, after := project.take(name))
    if after.reviewed != before.reviewed:
        print(f"{after.name} is {'now' if after.reviewed else 'no longer'} marked as reviewed.")


def _parse(frames: list[str]) -> tuple[list[int], list[tuple[int, int]]]:
    ordinals, ranges = [], []
    for text in frames:
        if not (span := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text)):
            raise SmokepairError(f"{text} is neither a frame's number nor a range such as 100-200.")
        if span[2]:
            ranges.append((int(span[1]), int(span[2])))
        else:
            ordinals.append(int(span[1]))
    return ordinals, ranges


@commands.command(rich_help_panel=_PANEL)
def keep(
    folder: ProjectPath,
    take: TakeName,
    frames: Frames,
    confirm: Confirm = False,
) -> None:
    """Keep frames. Any frame of the video can be inserted by its number."""
    with _reviewing(folder, take) as review:
        ordinals, ranges = _parse(frames)
        review.keep(ordinals + [at for span in ranges for at in review.considered(*span)], confirm)


@commands.command(rich_help_panel=_PANEL)
def drop(folder: ProjectPath, take: TakeName, frames: Frames) -> None:
    """Drop frames."""
    with _reviewing(folder, take) as review:
        review.drop(*_parse(frames))


@commands.command(rich_help_panel=_PANEL)
def release(folder: ProjectPath, take: TakeName, frames: Frames) -> None:
    """Hand frames back to automatic selection."""
    with _reviewing(folder, take) as review:
        review.release(*_parse(frames))


@commands.command(rich_help_panel=_PANEL)
def reference(
    folder: ProjectPath,
    take: TakeName,
    frame: Annotated[int | None, typer.Argument(metavar="[FRAME]")] = None,
    from_take: Annotated[
        str | None,
        typer.Option(metavar="TAKE", help="Use that take's FRAME, or else its reference."),
    ] = None,
    auto: Annotated[bool, typer.Option("--auto", help="Go back to the automatic choice.")] = False,
    confirm: Confirm = False,
) -> None:
    """Choose the clean frame that a take is checked against and paired with."""
    from curate.project.project import Project
    from curate.project.records import FrameId

    if auto == (frame is not None or from_take is not None):
        raise SmokepairError("Give a FRAME or --from-take, or else --auto.")
    lender = Project(folder).take(from_take or take)
    with _reviewing(folder, take) as review:
        if from_take and frame is None:
            review.borrow_reference(lender.id, confirm)
        else:
            review.choose_reference(None if frame is None else FrameId(lender.id, frame), confirm)


@commands.command(rich_help_panel=_PANEL)
def ignore(
    folder: ProjectPath,
    take: TakeName,
    region: Annotated[
        tuple[int, int, int, int] | None,
        typer.Argument(metavar="[LEFT TOP WIDTH HEIGHT]", help="In pixels."),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Stop ignoring every region.")] = False,
) -> None:
    """Leave a region, such as a screen or a fan, out of measuring and checking."""
    from curate.project.pictures import TakePictures
    from curate.project.project import Project

    if clear == (region is not None):
        raise SmokepairError("Give LEFT TOP WIDTH HEIGHT, or else --clear.")
    project = Project(folder)
    with _reviewing(folder, take) as review:
        if region:
            rows, columns = TakePictures(project, project.take(take)).frame(0).eyes[0].shape[:2]
            left, top, width, height = region
            right, bottom = left + width, top + height
            review.also_ignore((left / columns, top / rows, right / columns, bottom / rows))
        else:
            review.ignore([])


@commands.command(rich_help_panel=_PANEL)
def undo(folder: ProjectPath, take: TakeName) -> None:
    """Take back a take's last decision."""
    with _reviewing(folder, take) as review:
        print(f"Undid the last decision ({review.undo()}).")


@commands.command(rich_help_panel=_PANEL)
def redo(folder: ProjectPath, take: TakeName) -> None:
    """Make a take's last undone decision again."""
    with _reviewing(folder, take) as review:
        print(f"Made the decision ({review.redo()}) again.")


@commands.command(rich_help_panel=_PANEL)
def aside(
    folder: ProjectPath,
    take: TakeName,
    back: Annotated[bool, typer.Option("--back", help="Bring it back.")] = False,
) -> None:
    """Set a take aside: it stays in the project, and is not exported."""
    from curate.project.project import Project

    project = Project(folder)
    project.update_take(project.take(take).id, set_aside=not back)
    print(f"{take} is {'back' if back else 'set aside'}.")


@commands.command(rich_help_panel=_PANEL)
def reviewed(
    folder: ProjectPath,
    take: TakeName,
    reopen: Annotated[
        bool, typer.Option("--reopen", help="Take the mark off, and curate it again.")
    ] = False,
) -> None:
    """Mark a take as reviewed: new thresholds and a new meter then leave its verdicts alone."""
    with _reviewing(folder, take) as review:
        review.mark_reviewed(not reopen)
