"""The terminal as a take's operator sees it: a status line, cues, alarms, Ctrl+C and Enter."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from acquire.rig.choice import SecretsNeededError, choose_rig, save_rig
from acquire.run.operator import Controls, Outcome, SceneRefusedError, Status
from curate.project.project import Project
from hardware.cameras.base import CameraError
from hardware.outputs import ArmingError
from hardware.rig import MANUAL, Rig
from smokekit.errors import SmokepairError
from smokekit.toml_files import place_of
from smokepair.terminal.output import answers_yes

_REPEAT_S = 2.0
_EMPTY_READS = 5
_PLAIN_STATUS_S = 5.0


def pick_rig(project: Project | None, file: Path | None) -> Rig:
    """Choose the rig and say which it is. Ask for a password that the project does not store."""
    try:
        rig, which = choose_rig(project, file)
    except SecretsNeededError as needed:
        if needed.needs_command or not sys.stdin.isatty():
            terminal = "" if needed.needs_command else ", or run this in a terminal to type it"
            raise SmokepairError(f"{needed} Give --rig{terminal}.") from needed
        assert project
        rig = needed.answered([getpass(f"{question}: ") for question in needed.questions])
        which = f"the project's last rig, now kept in {save_rig(project, rig)}"
    print(f"Using {which}. {rig.simulation}".strip(), flush=True)
    return rig


def says_yes_to_fire(rig: Rig) -> bool:
    """Ask in a terminal whether real outputs may fire. With none, there is nothing to ask."""
    return not rig.fires or answers_yes(
        "This will fire real hardware. Check that:\n"
        "  - the room is ventilated;\n"
        "  - the fog cannot set off the building's fire alarm;\n"
        "  - you can reach the cut-off switch.\n"
        "Type yes to go on: "
    )


def ask_to_fire(rig: Rig, yes: bool) -> None:
    """Get the operator's yes for a rig with real outputs, or refuse."""
    if not (yes or says_yes_to_fire(rig)):
        raise SmokepairError(
            "Nothing was fired: this rig has real outputs, which need a yes, or --yes."
        )


@contextmanager
def with_advice(rig: Rig, file: Path | None) -> Iterator[None]:
    """Add the rig file's line to the error of a device, and the option to that of a scene."""
    try:
        yield
    except SceneRefusedError as error:
        if error.check.outcome is Outcome.SMOKY:
            raise SmokepairError(f"{error} To go on even so, give --despite-smoke.") from error
        raise
    except (ArmingError, CameraError) as error:
        key: tuple[str, ...] = ("camera", "source")
        if isinstance(error, ArmingError):
            keys = ((name, "port" if rig.outputs[name].port else "host") for name in error.outputs)
            key = next(keys, ())
        place = f"{place_of(key, file, file.read_text('utf-8-sig'))}: " if file else ""
        advice = " `smokepair devices` lists the cameras and ports." if key else ""
        raise SmokepairError(f"{place}{error}{advice}") from error


def status_line(status: Status) -> str:
    """Return a take's state in one line."""
    if not status.frames:
        return (
            status.step
            if status.density is None
            else f"{status.step}  density {status.density:.2f}"
        )
    density = "–" if status.density is None else f"{status.density:.2f}"
    running = [name for name, level in status.levels._asdict().items() if level]
    return (
        f"{status.time_s:4.0f} s  {status.step} (up to {status.left_s:.0f} s)  density {density}  "
        f"{status.pairs} pairs in {sum(map(bool, status.bands))}/{len(status.bands)} bands  "
        f"{status.dropped} dropped  {' and '.join(running).upper() + ' ON' if running else ''}"
    ).rstrip()


class _Display:
    def __init__(self, console: Console, live: Live) -> None:
        self._console, self._live = console, live
        self._urgent, self._urged_s, self._told_s = "", 0.0, time.perf_counter()
        self._warnings: set[str] = set()
        self._checked = False

    def __call__(self, status: Status) -> None:
        now_s = time.perf_counter()
        self._live.update(Text(status_line(status)))
        if not self._console.is_terminal and now_s - self._told_s > _PLAIN_STATUS_S:
            self._told_s = now_s
            self._console.print(Text(status_line(status)))
        if status.checks and not self._checked:
            self._checked = True
            self._console.print(Text("\n".join(map(str, status.checks))))
        self._checked &= bool(status.frames)
        # A warning whose figure changes is still the same warning.
        warnings = {"".join(filter(str.isalpha, text)): text for text in status.warnings}
        for kind in warnings.keys() - self._warnings:
            self._console.print(Text(f"Warning: {warnings[kind]}", "yellow"))
        self._warnings = set(warnings)
        urgent = status.alarm or status.cue + (" (Press Enter.)" if status.confirm else "")
        nagging = (status.alarm or status.confirm) and now_s - self._urged_s > _REPEAT_S
        if urgent and (urgent != self._urgent or nagging):
            self._urged_s = now_s
            colours = (
                "white on red"
                if status.alarm
                else "white on blue"
                if status.confirm
                else "black on yellow"
            )
            self._console.print(Text(f">>> {urgent} <<<", f"bold {colours}"))
            self._console.bell()
        self._urgent = urgent


@contextmanager
def operator(rig: Rig) -> Iterator[tuple[Controls, Callable[[Status], None]]]:
    """Give the controls and the display. Ctrl+C or SIGTERM stops the take and keeps it."""
    controls = Controls()

    def stop(*_: object) -> None:
        if controls.stop.is_set():
            controls.absent.set()
        controls.stop.set()

    def read_confirmations() -> None:
        with open(0, "rb", buffering=0, closefd=False) as keyboard:
            # On Windows, Ctrl+C gives one empty read. Only a closed input gives them for ever.
            while any(keyboard.readline() for _ in range(_EMPTY_READS)):
                controls.confirmed.set()
        controls.absent.set()

    if any(output.driver == MANUAL for output in rig.outputs.values()):
        threading.Thread(target=read_confirmations, daemon=True).start()
    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    console = Console(stderr=True, soft_wrap=True)
    try:
        with Live(console=console, transient=True, redirect_stdout=False) as live:
            yield controls, _Display(console, live)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
