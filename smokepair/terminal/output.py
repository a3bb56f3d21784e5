"""What the commands print. Results go to standard output, and all else to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

from smokekit.errors import Remedy, SmokepairError, explain
from smokekit.progress import Progress, silent

if TYPE_CHECKING:
    from curate.project.project import Project
    from curate.project.records import Take

_REMEDIES = {
    Remedy.CONFIRM: "To go on even so, give --confirm.",
    Remedy.CURATE: "`smokepair curate` finishes it.",
    Remedy.GIVE_FPS: "Give it with --fps.",
    Remedy.GIVE_UNIT: "Give its unit with --unit.",
    Remedy.LABEL_DEPTH: "Run `smokepair depth`.",
    Remedy.NAME_FRAME: "Give the FRAME.",
    Remedy.REOPEN: "Run `smokepair reviewed` with --reopen.",
    Remedy.SET_ATTRIBUTE: "Set it with `smokepair scene`.",
}


def say(lines: Iterable[str]) -> None:
    """Print a summary, with its later lines set in."""
    print("\n  ".join(lines), flush=True)


def complain(error: SmokepairError | OSError | str) -> None:
    """Print an error, with the command or the option that would put it right."""
    sentence = error if isinstance(error, str) else explain(error)
    if isinstance(error, SmokepairError) and error.remedy:
        sentence += f" {_REMEDIES[error.remedy]}"
    print(f"Error: {sentence}", file=sys.stderr, flush=True)


def answers_yes(question: str) -> bool:
    """Ask a question, if there is a terminal to answer it."""
    if not sys.stdin.isatty():
        return False
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def summarise(project: "Project", take: "Take") -> None:
    """Print what a take yields."""
    from curate.project.frames import list_frames
    from curate.review.summary import describe

    say(describe(take, list_frames(project, take.id)))


def curate_all(project: "Project") -> NoReturn:
    """Bring every take up to date, print what each yields, and exit."""
    from acquire.recording.recover_project import catch_up

    with progress_bar() as progress:
        outcomes = list(catch_up(project, progress))
    for outcome in outcomes:
        if isinstance(outcome, SmokepairError):
            complain(outcome)
        elif isinstance(outcome, str):
            print(outcome)
        else:
            summarise(project, outcome)
    if not outcomes:
        print("The project has no takes yet.")
    raise typer.Exit(any(isinstance(outcome, SmokepairError) for outcome in outcomes))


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
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )
