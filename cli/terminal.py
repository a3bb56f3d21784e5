"""What the commands print. Results go to standard output, and all else to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from common.progress import Progress, silent

if TYPE_CHECKING:
    from curate.index.project import Project
    from curate.index.records import Take

ProjectPath = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def say(lines: Iterable[str]) -> None:
    """Print a summary, with its later lines set in."""
    print("\n  ".join(lines), flush=True)


def complain(sentence: str) -> None:
    """Print an error."""
    print(f"Error: {sentence}", file=sys.stderr, flush=True)


def summarise(project: "Project", take: "Take") -> None:
    """Print what a take yields."""
    from curate.index.frames import list_frames
    from curate.summary import describe

    say(describe(take, list_frames(project, take.id)))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Give a progress bar that shows on a terminal and leaves no trace."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )
