"""The `evaluate` command."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.arguments import (
    AsJson,
)
from smokepair.terminal.output import progress_bar

commands = typer.Typer()

_PANEL = "Desmoking"


@commands.command(rich_help_panel=_PANEL)
def evaluate(
    results: Annotated[
        list[str],
        typer.Argument(metavar="RESULTS...", help="FOLDER or NAME=FOLDER for each method."),
    ],
    truth: Annotated[
        Path, typer.Option(metavar="CLEAN", help="Clean pictures, or an export or a folder of it.")
    ],
    smoky: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The inputs, if CLEAN does not know them.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write a report, tables and figures here.")
    ] = None,
    rgb: Annotated[bool, typer.Option("--rgb", help="PSNR and SSIM on RGB too.")] = False,
    lpips: Annotated[bool, typer.Option("--lpips", help="LPIPS too.")] = False,
    vgg: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Another backbone for LPIPS.")
    ] = None,
    labels: Annotated[bool, typer.Option(help="Depth and masks, where there are labels.")] = True,
    sam: Annotated[
        str | None, typer.Option(metavar="NAME|FOLDER", help="In place of the export's segmenter.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score methods' results against the clean pictures."""
    from curate.export.files.destination import staged
    from desmoke.scoring import evaluate as scoring
    from desmoke.scoring import report
    from desmoke.scoring.inputs import name_folders

    options = scoring.ScoreOptions(
        rgb, (vgg or scoring.LPIPS_BACKBONE) if lpips else None, labels, sam
    )
    with progress_bar() as progress, staged(out, "report") if out else nullcontext() as folder:
        found = scoring.evaluate(name_folders(results), truth, smoky, options, progress)
        if folder:
            report.write_report(found, folder)
    if as_json:
        print("\n".join(report.as_json(found)))
        typer.echo("\n".join(found.remarks), err=True, nl=bool(found.remarks))
        return
    breakdowns = [(name, found.groups(name)) for name in ("thickness", "scene")]
    tables = [report.table(found, *its) for its in (*breakdowns, *found.attributes.items())]
    for rows in filter(None, [report.overall_table(found), *tables]):
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), "", sep="\n")
    print(
        *report.notes(found), *([f"The report is {out / 'report.html'}."] if out else []), sep="\n"
    )
