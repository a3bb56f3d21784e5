"""The commands that use a rig and make no take: `devices`, `test-rig`, `clear` and `off`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.arguments import (
    AsJson,
    ProjectPath,
    RigFile,
    Yes,
)
from smokepair.terminal.output import say

commands = typer.Typer()


@commands.command()
def devices(as_json: AsJson = False) -> None:
    """List the cameras and serial ports, by the names that a rig file takes. No port is opened."""
    from hardware.cameras import discovery

    for kind, found in (("camera", discovery.cameras()), ("port", discovery.ports())):
        if as_json:
            for device in found:
                print(json.dumps({"kind": kind, **asdict(device)}))
        else:
            lines = [f"{device.description}:  {device.identity}" for device in found]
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
    from acquire.rig.pulse import pulse
    from hardware.rig import SIMULATED, load_rig
    from smokepair.terminal.operator import ask_to_fire, operator, with_advice

    chosen = load_rig(rig)
    ask_to_fire(chosen, yes)
    with with_advice(chosen, rig), operator(chosen) as (controls, watch):
        pulse(chosen, output, seconds, level, controls, watch)
    simulated = "simulated " if chosen.outputs[output].driver == SIMULATED else ""
    print(f"The {simulated}{output} was pulsed, and is off.")


@commands.command()
def clear(folder: ProjectPath, rig: RigFile = None, yes: Yes = False) -> None:
    """Run the suction until the view matches its reference."""
    from acquire.rig.between_takes import clear_room
    from curate.project.project import Project
    from smokepair.terminal.operator import ask_to_fire, operator, pick_rig, with_advice

    project = Project(folder)
    chosen = pick_rig(project, rig)
    ask_to_fire(chosen, yes)
    scene = next((take.scene for take in reversed(project.takes())), "")
    with with_advice(chosen, rig), operator(chosen) as (controls, watch):
        outcome = clear_room(project, scene, chosen, controls, watch)
    print(outcome)
    raise typer.Exit(130 if controls.stop.is_set() else 0)


@commands.command()
def off(
    rig: Annotated[Path | None, typer.Option(metavar="FILE", help="Also this rig.")] = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="You have switched off by hand: end the alarm.")
    ] = False,
) -> None:
    """Send the OFF command to every rig that a crash may have left on."""
    from acquire.safety.left_on import send_off, send_off_again
    from hardware.guard.armed import forget, left_on
    from hardware.rig import load_rig
    from smokekit.errors import SmokepairError

    if rig:
        send_off(load_rig(rig))
        print(f"OFF was sent to the wired outputs of {rig}.")
    left = left_on()
    if confirm:
        for record in left:
            forget(record.record)
        print("The alarm is ended.")
        return
    if wired := [record for record in left if not record.manual]:
        send_off_again(wired)
        print("OFF was sent. Check that the fog has stopped.")
    for record in (record for record in left if record.manual):
        raise SmokepairError(f"{record.alarm} Then run `smokepair off --confirm`.")
    if not (left or rig):
        print("No rig is known to be left on, so nothing was sent. --rig names one.")
