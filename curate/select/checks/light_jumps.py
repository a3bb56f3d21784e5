"""The state of the light through a take, from its jumps.

Only samples that the take's own smoke does not connect are suspects, and only the frames between
those are decoded.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from curate.measure.measurements import Measurements
from curate.measure.records import ZONES, Jump, LightShift
from smokekit.arrays import Field

# From the spoils benchmark. Gains are logarithms.
_UNEXPLAINED_GAIN = np.array([0.03] + [0.07] * math.prod(ZONES))[:, None]
_TELLING_CONTRAST = 0.05
_REMEMBERED = 16  # States, beside the first.
_RETURN_SHARE = 0.4  # A jump that ends within this share of its size of an earlier state is there.


class LightJumps:
    """The jumps among a take's undamaged samples, and among the frames that are added later."""

    def __init__(self, measurements: Measurements, samples: Sequence[int]) -> None:
        self._measurements, self._samples = measurements, samples
        shifts = [measurements.light_shift(*gap) for gap in pairwise(samples)]
        telling = [shift for shift in shifts if abs(shift.contrast[0, 0, 1]) > _TELLING_CONTRAST]
        self._smoke = np.median([*map(_smoke_light, telling)], 0) if len(telling) > 4 else None
        self._found: dict[tuple[int, int], list[Jump]] = {}
        self._jumps: list[Jump] = []
        self._states: list[Field] = []
        self._befores: list[int] = []
        self._afters: list[int] = []
        self.inspect(list(pairwise(samples)))

    def inspect(self, pairs: Sequence[tuple[int, int]]) -> None:
        """Look for jumps around each pair of undamaged frames that smoke alone does not connect."""
        for first, last in pairs:
            start, end = bisect_right(self._samples, first), bisect_left(self._samples, last)
            gap = (
                self._samples[start - 1] if start else first,
                self._samples[end] if end < len(self._samples) else last,
            )
            if gap not in self._found and self._is_suspect(first, last):
                self._found[gap] = self._measurements.jumps(*gap)
        jumps = {
            (jump.before, jump.size.tobytes()): jump for its in self._found.values() for jump in its
        }
        if len(jumps) != len(self._jumps):
            self._jumps = [jumps[key] for key in sorted(jumps)]
            self._states = _accumulate(self._jumps)
            self._befores = [jump.before for jump in self._jumps]
            self._afters = sorted(jump.after for jump in self._jumps)

    def between(self, one: int, other: int) -> float:
        """Return by what share the light differs between two frames: 0.3 for ±30%."""
        if not self._jumps:
            return 0.0
        return max(
            _size(self._states[a] - self._states[b])
            for a in self._eras(one)
            for b in self._eras(other)
        )

    def gain(self, ordinal: int, since: int) -> float:
        """Return the factor by which the jumps since another frame have brightened one."""
        if not self._jumps:
            return 1.0
        now, then = (self._states[self._eras(at)[-1]][:, 0].mean() for at in (ordinal, since))
        return math.exp(now - then)

    def _eras(self, ordinal: int) -> range:
        """Return the states that a frame may be in: several, if it lies within a jump."""
        return range(bisect_right(self._afters, ordinal), 1 + bisect_left(self._befores, ordinal))

    def _is_suspect(self, first: int, last: int) -> bool:
        shift = self._measurements.light_shift(first, last)
        settled = np.abs(shift.gain) < _UNEXPLAINED_GAIN
        settled &= np.abs(shift.contrast) < 4 * _UNEXPLAINED_GAIN
        if self._smoke is not None:
            through = np.exp(shift.contrast)
            expected = through + (1 - through) * self._smoke / shift.level
            explained = np.abs(expected - np.exp(shift.gain)) < _UNEXPLAINED_GAIN
            # Smoke much darker than the picture predicts just what a change of exposure would.
            settled |= explained & (self._smoke > 0.5 * shift.level)
        unsettled = ~np.asarray(settled.all(2))
        return bool(shift.night.any() or unsettled[:, 0].any() or unsettled.sum(1).max() > 1)


def _smoke_light(shift: LightShift) -> Field:
    """Return the light that a smoke would need to cause a shift."""
    through = np.exp(shift.contrast)
    return np.asarray(shift.level * (np.exp(shift.gain) - through) / (1 - through + 1e-6))


def _accumulate(jumps: Sequence[Jump]) -> list[Field]:
    states = [np.zeros_like(jumps[0].size)]
    for jump in jumps:
        state, earlier = states[-1] + jump.size, np.array([states[0], *states[-_REMEMBERED:]])
        # A jump back is never measured as the exact opposite, since the smoke has moved on.
        for eye, size in enumerate(np.abs(jump.size).mean((1, 2))):
            misses = np.abs(state[eye] - earlier[:, eye]).mean((1, 2))
            if misses.min() < _RETURN_SHARE * size:
                state[eye] = earlier[misses.argmin(), eye]
        states.append(state)
    return states


def _size(gap: Field) -> float:
    """Return the largest of a change of the whole picture, of two zones, and to night mode."""
    parts = np.sort(np.abs(gap[:, 1:-1]).max(2))[:, -2] / 2
    return float(np.abs(np.expm1([*gap[:, 0].flat, *parts, *np.abs(gap[:, -1, 0])])).max())
