"""What the window and a worker process say to each other."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from hardware.outputs import Levels


class Command(Enum):
    """For every job that is running or waiting."""

    STOP = auto()
    STOP_IDLE = auto()
    """Stop only the jobs that fill the time between others."""
    CONFIRM_OFF = auto()
    NEXT_STEP = auto()
    FINISH = auto()
    MARK = auto()
    QUIT = auto()


@dataclass(frozen=True)
class Heartbeat:
    """The window still answers, and its buttons hold these outputs on."""

    by_hand: Levels


@dataclass(frozen=True)
class Run:
    """A job to queue."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    idle: bool


Message = Command | Heartbeat | Run


class Reply(Enum):
    """What a worker sends back, each with a value."""

    EVENT = auto()
    DONE = auto()
    FAILED = auto()
    DIED = auto()
