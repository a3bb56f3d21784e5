"""The commands that use a rig."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from smokepair.commands.terminal import AsJson, ProjectPath, progress_bar, say, summarise

commands = typer.Typer()

Yes = Annotated[bool, typer.Option("--yes", help="Confirm that real hardware may fire.")]


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("smokepair-demo"),
    no_window: Annotated[bool, typer.Option("--no-window", help="Do not open the window.")] = False,
) -> None:
    """Capture a few takes on the simulated rig, export their pairs, and show them."""
    from acquire.run.demo import EXPORT_FOLDER, capture_demo
    from curate.export.export import export
    from gui.launch import has_display, open_window
    from hardware.rig import simulated_rig
    from smokepair.commands.operating import operator

    with operator(simulated_rig()) as (controls, watch):
        project = capture_demo(folder, controls, watch, summarise)
    with progress_bar() as progress:
        say(export(project, folder / EXPORT_FOLDER, progress).describe())
    if not no_window and has_display():
        open_window(folder)
    elif not no_window:
        print(
            "There is no display for the window. "
            f"The pairs are in {(folder / EXPORT_FOLDER).resolve()}."
        )


@commands.command()
def capture(
    folder: ProjectPath,
    scene: Annotated[str, typer.Option(metavar="NAME", help="The set-up that is being filmed.")],
    rig: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="By default the project's last rig, else the simulated one."
        ),
    ] = None,
    protocol: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE",
            help="bidirectional, smokebench, sweep or a file. "
            "By default bidirectional, or smokebench with no suction.",
        ),
    ] = "",
    yes: Yes = False,
) -> None:
    """Record a take and curate it. Ctrl+C switches off, and keeps what was recorded."""
    from acquire.protocol.steps import load_protocol
    from acquire.run import capture as capturing
    from acquire.run.rig_choice import choose_rig, remember_rig
    from curate.project.project import INDEX_NAME, Project, clean_name
    from smokepair.commands.operating import ask_to_fire, naming_the_line, operator

    chosen, which = choose_rig(Project(folder) if (folder / INDEX_NAME).is_file() else None, rig)
    steps = load_protocol(
        protocol or ("bidirectional" if chosen.suction else "smokebench"), chosen.limits
    )
    clean_name(scene)
    print(f"Using {which}, with protocol {steps.name}.", flush=True)
    ask_to_fire(chosen, yes)
    project = Project.open_or_create(folder)
    if rig:
        remember_rig(project, chosen, rig)
    with naming_the_line(chosen, rig), operator(chosen) as (controls, watch):
        result = capturing.capture(
            project, scene, chosen, steps, may_fire=True, controls=controls, watch=watch
        )
    summarise(project, result.take)
    raise typer.Exit(1 if result.failed else 130 if controls.stop.is_set() else 0)


@commands.command()
def devices(as_json: AsJson = False) -> None:
    """List the cameras and serial ports, by the names that a rig file takes. No port is opened."""
    from hardware.cameras import discovery

    for kind, found in (("camera", discovery.cameras()), ("port", discovery.ports())):
        if as_json:
            for device in found:
                print(json.dumps({"kind": kind, **asdict(device)}))
        else:
            lines = [f"{one.identity}  ({one.description})" for one in found]
            say([f"{kind.title()}s:", *(lines or ["none found"])])
    if not as_json:
        from smokekit.meter.meter import engine

        print(f"The meter runs on: {engine().device}")


@commands.command()
def test_rig(
    rig: Annotated[Path, typer.Argument(metavar="FILE")],
    output: Annotated[str, typer.Argument(metavar="fog|suction")],
    seconds: Annotated[float, typer.Option(help="Up to 5.")] = 0.5,
    level: Annotated[float, typer.Option(help="Above 0, up to 1.")] = 1.0,
    yes: Yes = False,
) -> None:
    """Pulse one output of a rig briefly."""
    from acquire.run.pulse import pulse
    from hardware.rig import load_rig
    from smokepair.commands.operating import ask_to_fire, naming_the_line, operator

    chosen = load_rig(rig)
    ask_to_fire(chosen, yes)
    with naming_the_line(chosen, rig), operator(chosen) as (controls, watch):
        pulse(chosen, output, seconds, level, controls, watch)
    print(f"The {output} was pulsed, and is off.")
