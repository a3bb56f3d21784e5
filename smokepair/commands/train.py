"""The `train` command."""

from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.arguments import SmokeLook

commands = typer.Typer()

_PANEL = "Desmoking"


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
    smoke: SmokeLook = "auto",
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
        smoke=smoke,
    )
    training.train(data, run, recipe, fine_tune, mixed, typer.echo, checkpoint_s)
