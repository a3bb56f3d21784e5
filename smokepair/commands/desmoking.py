"""The commands that make smoke, learn to remove it, remove it, and score the result."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from smokekit.words import count
from smokepair.commands.publishing import Layout
from smokepair.commands.terminal import AsJson, progress_bar

commands = typer.Typer()

_PANEL = "Desmoking"


@commands.command(rich_help_panel=_PANEL)
def synth(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="A folder of clean pictures, a project, or “simulated”."
        ),
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new or empty folder.")],
    number: Annotated[
        int | None, typer.Option("--count", metavar="N", help="By default 8 for each picture.")
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH")] = "640x512",
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    layout: Layout = "default",
) -> None:
    """Make triples of smoky picture, clean picture and smoke map."""
    from curate.export.options import format_named, size_named
    from desmoke.synthesis.triples import synthesise

    with progress_bar() as progress:
        made = synthesise(
            source, out, number, size_named(size), seed, format_named(layout), progress
        )
    print(f"Wrote {count(made, 'triple')} to {out}.")


@commands.command(rich_help_panel=_PANEL)
def train(
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA", help="A set of pairs, or any source of `synth` for smoke on the fly."
        ),
    ],
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A new folder, or one to go on in.")],
    preset: Annotated[str, typer.Option(metavar="NAME", help="small or published.")] = "small",
    fine_tune: Annotated[
        str | None, typer.Option(metavar="EXPORT", help="Then fine-tune on its train split.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N")] = None,
    fine_tune_epochs: Annotated[int | None, typer.Option(metavar="N")] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="M", help="A limit for each stage.")
    ] = None,
    batch: Annotated[int | None, typer.Option(metavar="N", help="Over all processes.")] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="R", help="The first learning rate.")
    ] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="Scale pictures to this.")] = None,
    patch: Annotated[int | None, typer.Option(metavar="PX", help="Cut patches instead.")] = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME|FOLDER", help="Another ViT's weights.")
    ] = None,
    start_from: Annotated[
        str | None, typer.Option("--weights", metavar="FILE", help="Start from a trained network.")
    ] = None,
    mixed: Annotated[
        bool | None, typer.Option(help="Mixed precision; by default on a GPU only.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N")] = None,
    checkpoint_s: Annotated[
        float, typer.Option(metavar="S", help="Validate and save this often.")
    ] = 60.0,
) -> None:
    """Train a desmoking network. The same command goes on after a kill."""
    from curate.export.options import size_named
    from desmoke.training import train as training
    from desmoke.training.recipe import recipe_from

    recipe = recipe_from(
        preset,
        epochs=epochs,
        fine_tune_epochs=fine_tune_epochs,
        minutes=minutes,
        batch=batch,
        rate=rate,
        size=size_named(size) if size else None,
        patch=patch,
        backbone=backbone,
        start_from=start_from,
        seed=seed,
    )
    training.train(data, run, recipe, fine_tune, mixed, typer.echo, checkpoint_s)


@commands.command(rich_help_panel=_PANEL)
def desmoke(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Pictures, videos, folders, or an export's test split."
        ),
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder, or one new file.")],
    weights: Annotated[
        Path | None,
        typer.Option(
            metavar="RUN|FILE", help="A trained network; by default the dark channel prior."
        ),
    ] = None,
    smoke_map: Annotated[
        bool, typer.Option("--smoke-map", help="Write the smoke maps too.")
    ] = False,
) -> None:
    """Remove the smoke from pictures and videos."""
    from desmoke.network import apply

    method, name = apply.load_method(weights), str(weights or "the dark channel prior")
    with progress_bar() as progress:
        done = apply.desmoke(paths, out, method, smoke_map, progress, name)
    print(f"Wrote {count(done, 'result')} to {out}, by {name}.")


@commands.command(rich_help_panel=_PANEL)
def evaluate(
    results: Annotated[
        list[Path], typer.Argument(metavar="RESULTS...", help="A folder for each method.")
    ],
    truth: Annotated[
        Path, typer.Option(metavar="CLEAN", help="Clean pictures, or an export or a folder of it.")
    ],
    smoky: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The inputs, if CLEAN does not know them.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write tables and an HTML report here.")
    ] = None,
    rgb: Annotated[bool, typer.Option("--rgb", help="PSNR and SSIM on RGB too.")] = False,
    lpips: Annotated[bool, typer.Option("--lpips", help="LPIPS too.")] = False,
    vgg: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="LPIPS's backbone.")
    ] = "timm/vgg16.tv_in1k",
    labels: Annotated[bool, typer.Option(help="Depth and masks, where there are labels.")] = True,
    sam: Annotated[
        str | None, typer.Option(metavar="NAME|FOLDER", help="In place of the export's segmenter.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score methods' results against the clean pictures."""
    from curate.export.destination import staged
    from desmoke.scoring import evaluate as scoring
    from desmoke.scoring import report

    wishes = scoring.Wishes(rgb, vgg if lpips else None, labels, sam)
    with progress_bar() as progress, staged(out, "report") if out else nullcontext() as folder:
        found = scoring.evaluate(results, truth, smoky, wishes, progress)
        if folder:
            report.write_report(found, folder)
    if as_json:
        print("\n".join(report.as_json(found)))
        typer.echo("\n".join(found.remarks), err=True, nl=bool(found.remarks))
        return
    for rows in filter(
        None, (report.table(found, column) for column in ("", "thickness", "scene"))
    ):
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), "", sep="\n")
    print(
        *report.notes(found), *([f"The report is {out / 'report.html'}."] if out else []), sep="\n"
    )
