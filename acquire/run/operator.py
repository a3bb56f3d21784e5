"""Between a running take and its operator: the controls one way, and the status the other."""

import queue
import threading
import time
from dataclasses import dataclass, field
from enum import StrEnum

from hardware.outputs import LEASE_S, OFF, Levels
from smokekit.arrays import Field, Picture
from smokekit.errors import SmokepairError


class NotOffError(SmokepairError):
    """An output is not known to be off."""


class Outcome(StrEnum):
    """How a check went."""

    PASSED = "passed"
    WARNING = "warning"
    SMOKY = "smoky"
    """No fog runs, unless the operator overrules it."""
    REFUSED = "refused"


@dataclass(frozen=True)
class Check:
    """One line of the check before a take, or of the doctor's report."""

    name: str
    outcome: Outcome
    text: str

    def __str__(self) -> str:
        mark = {Outcome.PASSED: "✔", Outcome.WARNING: "⚠"}.get(self.outcome, "✘")
        return f"{mark} {self.name}: {self.text}"


class SceneRefusedError(SmokepairError):
    """A take's scene failed a check, and no fog ran."""

    def __init__(self, check: Check) -> None:
        super().__init__(check)
        self.check = check

    def __str__(self) -> str:
        return f"No fog was fired. {self.check.text}"


@dataclass(frozen=True)
class Status:
    """One moment of a take."""

    step: str
    time_s: float = 0.0
    left_s: float = 0.0
    levels: Levels = OFF
    """What the outputs are doing, as they report it."""
    density: float | None = None
    bands: list[int] = field(default_factory=list)
    pairs: int = 0
    frames: int = 0
    dropped: int = 0
    warnings: list[str] = field(default_factory=list)
    alarm: str = ""
    """An output may be on and cannot be switched off. It must be shown loudly."""
    cue: str = ""
    """What the operator of a manual output must do now."""
    confirm: bool = False
    """Whether the cue stands until the operator confirms it."""
    eyes: tuple[Picture, ...] = ()
    """Only while they are live."""
    transmission: Field | None = None
    """None if there is no reference, in which case a density is rough."""
    checks: list[Check] = field(default_factory=list)
    """The check of the scene, once it has passed."""


class Controls:
    """What an operator can do to a take. Any thread may use it."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        """Switches off and ends the take, which is kept."""
        self.finish = threading.Event()
        """Ends the fog, clears the room and ends the take."""
        self.next_step = threading.Event()
        """Ends the protocol's step, with all its repeats."""
        self.confirmed = threading.Event()
        """The operator has switched a manual output off."""
        self.absent = threading.Event()
        """Nobody is left who could confirm anything."""
        self.marks: queue.SimpleQueue[float] = queue.SimpleQueue()
        self._answered_s: float | None = None
        self._by_hand = OFF

    def answer(self, by_hand: Levels = OFF) -> None:
        """Show that the loop which handles Stop is running, and say which outputs it holds on.

        Once this has been called, the outputs go off unless it is called again within a second.
        """
        self._answered_s, self._by_hand = time.perf_counter(), by_hand

    def mark(self) -> None:
        """Ask for the current frame to be kept."""
        self.marks.put(time.perf_counter())

    @property
    def silent(self) -> bool:
        """Whether the loop that handles Stop has ceased to answer."""
        return self._answered_s is not None and time.perf_counter() - self._answered_s > LEASE_S

    def allowed(self, wanted: Levels) -> Levels:
        """Return the levels to run at, given those that the protocol wants."""
        if self.silent or self.stop.is_set():
            return OFF
        return Levels(self._by_hand.fog or wanted.fog, self._by_hand.suction or wanted.suction)
