"""The `export` command, and `about`, which sets what its card says."""

from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.arguments import Format, ProjectPath, assignments
from smokepair.terminal.output import complain, progress_bar, say

commands = typer.Typer()

_PANEL = "Datasets"


Out = Annotated[
    Path, typer.Argument(metavar="OUT", help="A new or empty folder, or an earlier export.")
]


@commands.command(rich_help_panel=_PANEL)
def about(
    folder: ProjectPath,
    details: Annotated[list[str] | None, typer.Argument(metavar="[NAME=TEXT]...")] = None,
) -> None:
    """Show or set the card's title, authors, licence, citation, version and description."""
    from curate.export.card.about import change_about, load_about
    from curate.project.project import Project

    project = Project(folder)
    if details:
        change_about(project, assignments(details, "licence=CC-BY-4.0"))
    for name, text in vars(load_about(project)).items():
        print(f"{name}={text}")


@commands.command(rich_help_panel=_PANEL)
def export(
    folder: ProjectPath,
    out: Out,
    layout: Format = "default",
    size: Annotated[str, typer.Option(metavar="WxH", help="Cut to this shape, and scale.")] = "",
    crop: Annotated[str, typer.Option(metavar="LEFT,TOP,W,H", help="In pixels.")] = "",
    density: Annotated[str, typer.Option(metavar="LOW-HIGH", help="Such as 0.2-0.6.")] = "",
    thickness: Annotated[str, typer.Option(metavar="NAMES", help="Of thin,medium,thick.")] = "",
    eye: Annotated[str, typer.Option(metavar="NAME", help="both, left or right.")] = "both",
    transmission: Annotated[bool, typer.Option("--transmission", help="Add maps of t.")] = False,
    clock: Annotated[
        str, typer.Option(metavar="HOW", help="mask, crop or keep a burnt-in clock.")
    ] = "mask",
    max_test: Annotated[
        int | None, typer.Option(metavar="N", help="Cap the test set, evenly over densities.")
    ] = None,
    no_split: Annotated[bool, typer.Option("--no-split", help="Put everything in train.")] = False,
    reviewed_only: Annotated[
        bool, typer.Option("--reviewed-only", help="Only takes that are marked as reviewed.")
    ] = False,
    figures: Annotated[
        bool, typer.Option("--figures", help="Draw the distribution and a sheet of samples too.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say how large it would be, and write nothing.")
    ] = False,
) -> None:
    """Write every kept frame with its reference, as a paired dataset."""
    from curate.export import export as exporting
    from curate.export.options import Options
    from curate.project.project import Project

    options = Options.typed(
        layout,
        size,
        crop,
        density,
        thickness,
        eye,
        transmission,
        clock,
        max_test,
        not no_split,
        reviewed_only,
        figures,
    )
    if dry_run:
        from curate.export.preview import estimate_export

        print(estimate_export(Project(folder), options).describe())
        return
    with progress_bar() as progress:
        result = exporting.export(Project(folder), out, progress, options)
    say(result.describe())
    for problem in result.unreadable:
        complain(problem)
    raise typer.Exit(bool(result.unreadable))
