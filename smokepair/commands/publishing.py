"""The commands that plan a dataset, split it, describe it, export it and check it."""

import json
from pathlib import Path
from typing import Annotated

import typer

from smokekit.errors import SmokepairError
from smokekit.words import count
from smokepair.commands.terminal import (
    AsJson,
    ProjectPath,
    assignments,
    complain,
    progress_bar,
    say,
)

commands = typer.Typer()

_PANEL = "Datasets"

Layout = Annotated[
    str,
    typer.Option(
        "--format",
        metavar="NAME",
        help="default, restormer, dehazeformer, ffa-net, uformer, pix2pix or webdataset.",
    ),
]
Out = Annotated[
    Path, typer.Argument(metavar="OUT", help="A new or empty folder, or an earlier export.")
]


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
) -> None:
    """Declare the factors that scenes vary, see what is covered, and what to shoot next."""
    from curate.plan import plan_file, plans
    from curate.project.project import Project
    from curate.select.settings import BANDS, band_counts

    project = Project.open_or_create(folder) if factors or preset or from_csv else Project(folder)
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
    if rows := [*groups.items(), *((one.name, [one]) for one in coverage.scenes)]:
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
    moving = [project.take(one) for one in take or []]
    described = change_scene(project, name, assignments(attributes or [], "organ=liver"))
    for one in moving:
        project.move_take(one.id, name)
    say([head, *(f"{key}: {value}" for key, value in described.items())])


@commands.command(rich_help_panel=_PANEL)
def split(
    folder: ProjectPath,
    by_hand: Annotated[list[str] | None, typer.Argument(metavar="[SCENE=SPLIT]...")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="scene, or an attribute such as organ.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N")] = None,
    shares: Annotated[str | None, typer.Option(metavar="80,10,10")] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Draw every split anew, the test set too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give new scenes a split, and list where each scene is. Exports do this too."""
    from curate.export.options import numbers
    from curate.plan.census import count_scenes
    from curate.project.project import Project
    from curate.splits.splits import SPLITS, assign_splits, load_rule

    project = Project(folder)
    changes = {"by": by, "seed": seed, "shares": shares and numbers(shares, "80,10,10")}
    rule = load_rule(project).changed(
        **{key: one for key, one in changes.items() if one is not None}
    )
    chosen = dict(one.rpartition("=")[::2] for one in by_hand or [])
    splits = assign_splits(project, rule, chosen, reset)
    scenes = [one for one in count_scenes(project) if one.pairs]
    for name in SPLITS:
        its = [one for one in scenes if one.split == name]
        if as_json:
            for one in its:
                print(json.dumps({"scene": one.name, "split": name, "pairs": one.pairs}))
        else:
            head = f"{name}: {count(sum(one.pairs for one in its), 'pair')}"
            say([head, *(f"{one.name} ({one.pairs:,})" for one in its)])
    for remark in splits.remarks:
        typer.echo(remark, err=as_json)


@commands.command(rich_help_panel=_PANEL)
def about(
    folder: ProjectPath,
    details: Annotated[list[str] | None, typer.Argument(metavar="[NAME=TEXT]...")] = None,
) -> None:
    """Show or set the card's title, authors, licence, citation, version and description."""
    from curate.export.about import change_about, load_about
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
    layout: Layout = "default",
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
) -> None:
    """Write every kept frame with its reference, as a paired dataset."""
    from curate.export import export as exporting
    from curate.export.options import Options
    from curate.project.project import Project

    options = Options.typed(
        layout, size, crop, density, thickness, eye, transmission, clock, max_test, not no_split
    )
    with progress_bar() as progress:
        result = exporting.export(Project(folder), out, progress, options)
    say(result.describe())


@commands.command(rich_help_panel=_PANEL)
def audit(folder: ProjectPath, as_json: AsJson = False) -> None:
    """Report the misaligned, saturated and duplicate pairs, and the leaks, of paired sets."""
    from curate.ingest.paired.audit import audit as examine
    from curate.project.project import Project

    if not (found := examine(Project(folder))).pairs:
        raise SmokepairError(f"{folder} holds no paired set; `smokepair import` brings one in.")
    if as_json:
        for problem in found.problems:
            print(json.dumps(vars(problem)))
    else:
        say(found.describe())


@commands.command(rich_help_panel=_PANEL)
def check(
    folder: Annotated[Path, typer.Argument(metavar="PROJECT", help="A project, or an export.")],
) -> None:
    """Check that every file is present and matches its checksum, and every kept frame decodes."""
    from curate.export.verify import check_export, check_project
    from curate.project.project import Project
    from smokekit.checksums import CHECKSUMS

    with progress_bar() as progress:
        if (folder / CHECKSUMS).is_file():
            found = check_export(folder, progress)
        else:
            found = check_project(Project(folder), progress)
    for problem in found.problems:
        complain(problem)
    say([found.headline(), *found.notes])
    raise typer.Exit(bool(found.problems))
