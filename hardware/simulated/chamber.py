"""The air in a simulated room or body: a plume enters, swirls, fills it, settles, is drawn out."""

import math
from collections import deque

import cv2
import numpy as np

from hardware.outputs import OFF, Levels
from smokekit.arrays import Field, Size
from smokekit.imaging.jet import Jet, Plume
from smokekit.imaging.model import Turbulence
from smokekit.imaging.noise import displace, fractal_noise, pixel_grid

_GRID = (128, 72)
_FILL_PER_S = 0.16  # Of optical depth, at full output.
_SETTLE_PER_S = 0.008
_SUCTION_PER_S = 0.17
_MIXING_PER_S = 0.22
_FLOW_CELLS_PER_S = 9.0
_JET_GRID = (256, 144)
_JET_LAG_S = 0.5


class Chamber:
    """Holds β, the smoke's extinction at each place."""

    def __init__(
        self,
        rng: np.random.Generator,
        fill: float = 1.0,
        delay_s: float = 0.3,
        reheat: tuple[float, float] | None = None,
    ) -> None:
        """`fill` scales the machine's output. `reheat` is how long it runs, and then must pause."""
        self._fill, self._delay_s, self._reheat = fill, delay_s, reheat
        # A chamber that fills slowly is a large one, and loses its smoke slowly too.
        self._settle_per_s = _SETTLE_PER_S * min(1.0, fill)
        self._commands: deque[tuple[float, Levels]] = deque()
        self._levels, self._time_s = OFF, 0.0
        self._run_s = self._cold_until_s = 0.0
        self._smoke = np.zeros(_GRID[::-1], np.float32)
        self._turbulence = Turbulence(rng, _GRID, billow=0.3)
        # A flow that is the curl of something neither gathers smoke nor thins it.
        slopes = [np.gradient(fractal_noise(rng, _GRID, 4, 3)) for _ in range(2)]
        self._eddies = [
            np.stack([down, -right]) / np.hypot(down, right).mean() for down, right in slopes
        ]
        columns, rows = pixel_grid(_GRID)
        side = rng.choice([-1, 1])
        x, y = _GRID[0] * (0.5 - 0.3 * side), _GRID[1] * rng.uniform(0.55, 0.85)
        away = np.hypot(columns - x, rows - y)
        self._nozzle = np.exp(-((away / 9) ** 2))
        self._nozzle /= self._nozzle.mean()
        self._jet = np.array([2.2 * side, -1.1], np.float32)[:, None, None] * np.exp(-away / 35)
        self._vent = np.exp(-np.hypot(columns - (_GRID[0] - x), rows - 0.2 * _GRID[1]) / 60)
        self._vent /= self._vent.mean()
        heading = math.atan2(-0.5, side)
        self._plume = Jet(rng, _JET_GRID, (x / _GRID[0], y / _GRID[1]), heading, 0.4)
        self._blowing = 0.0

    def command(self, levels: Levels, time_s: float) -> None:
        """Set the outputs. The air feels it after the chamber's delay."""
        self._commands.append((time_s + self._delay_s, levels))

    def advance(self, time_s: float) -> None:
        """Let the air move on to this time."""
        while self._commands and self._commands[0][0] <= time_s:
            due_s, levels = self._commands.popleft()
            self._step(due_s - self._time_s)
            self._levels = levels
        self._step(time_s - self._time_s)

    def beta(self, size: Size) -> Field:
        """Return β for a picture of this size, where depth is 1."""
        beta = self._smoke * self._turbulence.at(self._time_s)
        return np.maximum(cv2.resize(beta, size, interpolation=cv2.INTER_CUBIC), 0)

    def jet(self) -> Plume | None:
        """Return the dense smoke at the nozzle, while the machine blows and just after."""
        if self._blowing < 0.01:
            return None
        return self._plume.at(self._time_s, self._blowing)

    def _output(self, elapsed_s: float) -> float:
        if not self._levels.fog or self._time_s < self._cold_until_s:
            return 0.0
        self._run_s += elapsed_s
        if self._reheat and self._run_s > self._reheat[0]:
            self._run_s, self._cold_until_s = 0.0, self._time_s + self._reheat[1]
        return self._levels.fog

    def _step(self, elapsed_s: float) -> None:
        if elapsed_s <= 0:
            return
        fog = self._output(elapsed_s)
        self._time_s += elapsed_s
        blown = fog * min(1.0, self._fill)
        self._blowing += (blown - self._blowing) * -math.expm1(-elapsed_s / _JET_LAG_S)
        smoke = self._smoke + self._nozzle * (fog * self._fill * _FILL_PER_S * elapsed_s)
        smoke *= np.exp(
            -elapsed_s * (self._settle_per_s + self._levels.suction * _SUCTION_PER_S * self._vent)
        )
        amount = float(smoke.mean())
        if amount:
            phase = 0.3 * self._time_s
            flow = self._eddies[0] * math.cos(phase) + self._eddies[1] * math.sin(phase)
            flow = (flow + fog * self._jet) * (_FLOW_CELLS_PER_S * elapsed_s)
            smoke = displace(smoke.astype(np.float32), flow[0], flow[1])
            smoke += (cv2.blur(smoke, (9, 9)) - smoke) * min(1.0, 0.8 * elapsed_s)
            smoke *= amount / smoke.mean()
            smoke += (amount - smoke) * -math.expm1(-_MIXING_PER_S * elapsed_s)
        self._smoke = smoke.astype(np.float32)
