"""What the commands print. Results go to standard output, and all else to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smokekit.errors import SmokepairError
from smokekit.progress import Progress, silent

if TYPE_CHECKING:
    from curate.project.project import Project
    from curate.project.records import Take

ProjectPath = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
TakeName = Annotated[str, typer.Argument(metavar="TAKE", help="The take's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def say(lines: Iterable[str]) -> None:
    """Print a summary, with its later lines set in."""
    print("\n  ".join(lines), flush=True)


def complain(sentence: str) -> None:
    """Print an error."""
    print(f"Error: {sentence}", file=sys.stderr, flush=True)


def answers_yes(question: str) -> bool:
    """Ask a question, if there is a terminal to answer it."""
    if not sys.stdin.isatty():
        return False
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def assignments(texts: Iterable[str], example: str) -> dict[str, str]:
    """Return the names and values of arguments such as NAME=VALUE."""
    found = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (equals and name.strip()):
            raise SmokepairError(f"“{text}” should look like {example}.")
        found[name.strip()] = value
    return found


def summarise(project: "Project", take: "Take") -> None:
    """Print what a take yields."""
    from curate.project.frames import list_frames
    from curate.review.summary import describe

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
