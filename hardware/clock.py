"""Time, passed in so that a simulated take need not wait for it."""

import math
import time
from typing import Protocol


class Clock(Protocol):
    """Seconds that never go back, whatever happens to the date."""

    def now(self) -> float:
        """Return the time."""

    def sleep_until(self, time_s: float) -> None:
        """Return once it is `time_s` or later."""


class WallClock:
    """Real time. It reads the same in every process of one computer."""

    def now(self) -> float:
        """Return the time."""
        return time.perf_counter()

    def sleep_until(self, time_s: float) -> None:
        """Wait."""
        time.sleep(max(0.0, time_s - self.now()))


class SimulatedClock:
    """Time that passes only when it is waited for, at most `speed` times as fast as real time."""

    def __init__(self, speed: float = math.inf) -> None:
        self._speed = speed
        self._now, self._woke = 0.0, time.perf_counter()

    def now(self) -> float:
        """Return the time."""
        return self._now

    def sleep_until(self, time_s: float) -> None:
        """Move the time on."""
        due = self._woke + (time_s - self._now) / self._speed
        if due > time.perf_counter():
            WallClock().sleep_until(due)
        self._now, self._woke = max(self._now, time_s), time.perf_counter()
