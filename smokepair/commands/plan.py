"""The `plan` and `scene` commands."""

from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.arguments import ProjectPath, assignments
from smokepair.terminal.output import say

commands = typer.Typer()

_PANEL = "Datasets"


@commands.command(rich_help_panel=_PANEL)
def plan(
    folder: ProjectPath,
    factors: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FACTOR=LEVEL,LEVEL]...", help="With no level, a factor is removed."
        ),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="surveillance or surgery.")
    ] = None,
    from_csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Read a plan.")] = None,
    to_csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the plan.")] = None,
    target: Annotated[
        int | None, typer.Option(metavar="N", help="The pairs that the project wants.")
    ] = None,
    per_scene: Annotated[
        int | None, typer.Option(metavar="N", help="The pairs of each scene.")
    ] = None,
) -> None:
    """Declare the factors that scenes vary, see what is covered, and what to shoot next."""
    from curate.plan import plan_file, plans
    from curate.plan.target import set_target
    from curate.project.project import Project
    from curate.select.settings import BANDS, band_counts

    aiming = (target, per_scene) != (None, None)
    project = (
        Project.open_or_create(folder)
        if factors or preset or from_csv or aiming
        else Project(folder)
    )
    if aiming:
        set_target(project, target, per_scene)
    if preset:
        plans.use_preset(project, preset)
    if from_csv:
        print(plan_file.load_plan(project, from_csv))
    if factors:
        changes = assignments(factors, "light=natural,infrared")
        plans.change_factors(project, {name: text.split(",") for name, text in changes.items()})
    if to_csv:
        plan_file.save_plan(project, to_csv)
    coverage = plans.Coverage(project)
    print(coverage.headline())
    groups = {
        f"{factor}: {level}": coverage.with_level(factor, level)
        for factor, levels in coverage.factors.items()
        for level in levels
    }
    if rows := [*groups.items(), *((planned.name, [planned]) for planned in coverage.scenes)]:
        print(f"{'':32} scenes   pairs  {BANDS} density bands")
    for name, scenes in rows:
        densities = [density for scene in scenes for density in scene.densities]
        bands = "".join("#" if held else "." for held in band_counts(densities))
        print(f"{name:32} {len(scenes):6} {len(densities):7,}  {bands}")
    if suggestion := coverage.suggest():
        print(suggestion.describe())


@commands.command(rich_help_panel=_PANEL)
def scene(
    folder: ProjectPath,
    name: Annotated[str, typer.Argument(metavar="SCENE")],
    attributes: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    take: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Move this take into the scene.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove a scene with no takes.")] = False,
) -> None:
    """Plan a scene, or set its attributes. An empty value removes one."""
    from curate.plan.plans import change_scene
    from curate.project.project import Project

    project = Project(folder)
    if remove:
        project.forget_scene(name)
        return
    name = project.spelling_of(name)
    head = name if name in project.scenes() else f"{name} is a new scene; --remove takes it away."
    moving = [project.take(take_name) for take_name in take or []]
    described = change_scene(project, name, assignments(attributes or [], "organ=liver"))
    for moved in moving:
        project.move_take(moved.id, name)
    say([head, *(f"{key}: {value}" for key, value in described.items())])
