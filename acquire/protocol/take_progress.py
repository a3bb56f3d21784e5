"""What a running protocol knows about its take."""

import math
from collections import deque
from dataclasses import dataclass, field

from curate.select.settings import BANDS

SMOKE_SHOWS = 0.05
CLEAR_DENSITY = 0.025
BLIND_SUCTION_S = 20.0
"""The least that suction runs for when no density tells what it does."""

_FOG_ARRIVES_S = 6.0
_LEVEL_WINDOW_S = 12.0
_LEVEL_CHANGE = 0.01


@dataclass
class TakeProgress:
    """The time, the density so far, and the pairs in each band."""

    now_s: float = 0.0
    bands: list[int] = field(default_factory=lambda: [0] * BANDS)
    history: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=2000))
    """Times and densities, the latest last."""
    plume: bool = False
    """Whether the latest picture holds a plume, however low its density."""
    trusted: bool = True
    """Whether the latest density tells what is in the room."""
    fogged_at_s: float = -math.inf
    """When fog last ran."""
    may_fog: bool = True
    """Until this is set, a step that wants fog waits."""
    skip: bool = False
    """Set to end the protocol's step."""
    notes: list[str] = field(default_factory=list)
    """What the protocol has to tell the technician."""

    @property
    def density(self) -> float | None:
        """The latest density, if there is one."""
        return self.history[-1][1] if self.history else None

    @property
    def sees_clear(self) -> bool:
        """Whether the view is known to match its reference."""
        thin = self.density is not None and self.density <= CLEAR_DENSITY
        arrived = self.now_s - self.fogged_at_s >= _FOG_ARRIVES_S
        return self.trusted and thin and arrived and not self.plume

    def add(self, time_s: float, density: float, plume: bool) -> None:
        """Take in a density."""
        self.history.append((time_s, density))
        self.plume = plume

    def since(self, time_s: float) -> list[float]:
        """Return the densities measured from a time on."""
        return [density for at_s, density in self.history if at_s >= time_s]

    def is_level(self, began_s: float) -> bool:
        """Whether there is smoke whose density has stopped changing since a step began."""
        recent = self.since(self.now_s - _LEVEL_WINDOW_S)
        if self.now_s - began_s < _LEVEL_WINDOW_S or len(recent) < 4 or min(recent) < SMOKE_SHOWS:
            return False
        half = len(recent) // 2
        steady = max(recent) - min(recent) < 4 * _LEVEL_CHANGE
        return steady and abs(sum(recent[:half]) - sum(recent[-half:])) / half < _LEVEL_CHANGE / 2

    def note(self, text: str) -> None:
        """Tell the technician something, once."""
        if text not in self.notes:
            self.notes.append(text)
