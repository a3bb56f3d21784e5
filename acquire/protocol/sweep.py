"""The sweep: doses fog against the live meter until every band holds its pairs.

It works in optical depth, −ln(1 − density), which grows in step with the fog that is added. How
much a second of fog or of suction does, and how late, is learnt from each dose.
"""

import math
from collections.abc import Generator, Iterator
from statistics import fmean

from acquire.protocol.steps import Step
from acquire.protocol.take_progress import TakeProgress
from curate.select.settings import BANDS, band_centre, band_of
from hardware.guard.interlock import REST_S
from hardware.outputs import OFF, Levels
from hardware.rig import Rig

_FIRST_BURST_S = 0.2
_SHORTEST_S = 0.1
_LONGEST_BURST_S = 8.0
_LONGEST_DELAY_S = 6.0
_NOTICEABLE = 0.015
_PATIENCE_S = 60.0  # For a band to gain one more pair.
_FRUITLESS_FOG_S = 45.0
_REHEAT_WAIT_S = 15.0
_STALE_S = 5.0
_DRIFT = 0.005


def _depth(density: float) -> float:
    return -math.log(max(1 - density, 0.01))


def sweep(step: Step, progress: TakeProgress, rig: Rig) -> Iterator[Levels]:
    """Yield the levels for each tick, until the bands are full or no more can be done."""
    return _Sweep(step, progress, rig).run()


class _Sweep:
    def __init__(self, step: Step, progress: TakeProgress, rig: Rig) -> None:
        self._step, self._progress, self._rig = step, progress, rig
        self._per_fog_s: float | None = None
        """The depth that a second of fog adds."""
        self._per_suction_s = 0.15
        """The share of the depth that a second of suction removes."""
        self._delay_s = _LONGEST_DELAY_S
        self._trial_s = _FIRST_BURST_S
        self._fruitless_s = self._fogged_s = 0.0
        self._target, self._held, self._gained_s = -1, 0, progress.now_s
        """The band aimed for, the pairs that it holds, and when it last gained one."""

    def run(self) -> Iterator[Levels]:
        progress, given_up = self._progress, set[int]()
        wanted = self._step.pairs_by_band or (self._step.pairs_per_band,) * BANDS
        while wanting := [
            band
            for band in range(BANDS)
            if progress.bands[band] < wanted[band] and band not in given_up
        ]:
            if progress.density is None or progress.history[-1][0] < progress.now_s - _STALE_S:
                yield OFF  # Nothing is dosed blind.
                continue
            density = self._density()
            target = self._choose(wanting, density)
            aim = band_centre(target)
            if self._has_stalled(target, density):
                given_up.add(target)
            elif density < aim - 0.012:
                if not (yield from self._fog(_depth(aim + 0.008) - _depth(density))):
                    break
            elif density > aim + 0.022 and self._rig.suction:
                yield from self._draw(_depth(density), _depth(aim + 0.005))
            else:
                yield from self._hold(OFF, 0.5)
        if short := sum(held < pairs for held, pairs in zip(progress.bands, wanted, strict=True)):
            progress.note(f"The sweep left {short} bands short of the pairs that were asked for.")

    def _choose(self, wanting: list[int], density: float) -> int:
        """Return the band to aim for. Bands that were overshot wait for the way down."""
        target = self._target
        above = [band for band in wanting if band >= (band_of(density) or 0) and density < 0.9]
        if target not in wanting or (above and target <= above[0] and band_of(density) in wanting):
            self._aim_for(above[0] if above else wanting[-1])
        if self._target != wanting[-1] and self._is_short_of_fog(density, wanting[-1]):
            # Holding each band on the way up costs fog, and on the way down it is free.
            self._aim_for(wanting[-1])
        return self._target

    def _aim_for(self, band: int) -> None:
        self._target, self._held, self._gained_s = (
            band,
            self._progress.bands[band],
            self._progress.now_s,
        )

    def _has_stalled(self, target: int, density: float) -> bool:
        """Whether a band has gained no pair, and come no nearer, for too long."""
        aim, trend = band_centre(target), self._trend()
        if self._progress.bands[target] > self._held or (density < aim - 0.03 and trend > _DRIFT):
            self._aim_for(target)
        reachable = density < aim or self._rig.suction or trend < -_DRIFT
        patient = self._fruitless_s or (band_of(density) != target and reachable)
        return self._progress.now_s - self._gained_s > _PATIENCE_S * (4 if patient else 1)

    def _density(self) -> float:
        return fmean(self._progress.since(self._progress.history[-1][0] - 0.6))

    def _is_short_of_fog(self, density: float, top: int) -> bool:
        needed_s = (_depth(band_centre(top)) - _depth(density)) / (self._per_fog_s or math.inf)
        return needed_s > 0.4 * (self._rig.limits.take_s - self._fogged_s) > 0

    def _trend(self) -> float:
        """Return how far the density has risen in half a minute."""
        return self._density() - self._progress.since(self._progress.history[-1][0] - 30)[0]

    def _hold(self, levels: Levels, seconds: float) -> Iterator[Levels]:
        ends_s = self._progress.now_s + seconds
        yield levels
        while self._progress.now_s < ends_s - 1e-6:
            yield levels

    def _fog(self, wanted: float) -> Generator[Levels, None, bool]:
        """Fire one burst and wait for it to show. Return whether more may follow."""
        progress, limits = self._progress, self._rig.limits
        seconds = wanted / self._per_fog_s if self._per_fog_s else self._trial_s
        seconds = min(max(seconds, _SHORTEST_S), _LONGEST_BURST_S, 0.9 * limits.burst_s)
        if self._fogged_s + seconds > limits.take_s:
            progress.note(
                f"The sweep stopped dosing at the limit of {limits.take_s:g} s of fog a take."
            )
            return False
        before, began_s = _depth(self._density()), progress.now_s
        yield from self._hold(Levels(fog=self._step.level), seconds)
        seconds = progress.now_s - began_s
        self._fogged_s += seconds
        yield from self._hold(OFF, max(REST_S + 0.2, self._delay_s + 1.5))
        noticeable = _NOTICEABLE * (1 + before)
        risen = [
            at_s
            for at_s, density in progress.history
            if at_s > began_s and _depth(density) > before + noticeable
        ]
        if risen:
            rate = (max(map(_depth, progress.since(began_s)[-4:])) - before) / seconds
            if self._per_fog_s is None:
                self._delay_s = min(risen[0] - began_s, _LONGEST_DELAY_S)
                self._per_fog_s = max(rate, noticeable / seconds)
            else:  # A machine that paused in mid-burst must not be taken for a weak one.
                self._per_fog_s *= min(max(rate / self._per_fog_s, 0.6), 2) ** 0.6
            self._fruitless_s = 0
        elif self._per_fog_s is None:
            self._trial_s *= 2.5
            self._fruitless_s += seconds
        elif self._per_fog_s * seconds > 2 * noticeable:
            self._fruitless_s += max(seconds, 3)
            self._per_fog_s *= 0.9
            yield from self._hold(OFF, _REHEAT_WAIT_S)
        else:
            self._per_fog_s *= 0.8
        if self._fruitless_s > _FRUITLESS_FOG_S:
            progress.note("The sweep stopped because the fog that it commanded did not show.")
        return self._fruitless_s <= _FRUITLESS_FOG_S

    def _draw(self, before: float, wanted: float) -> Iterator[Levels]:
        seconds = min(max(math.log(before / wanted) / self._per_suction_s, _SHORTEST_S), 20)
        yield from self._hold(Levels(suction=1.0), seconds)
        yield from self._hold(OFF, self._delay_s + 1)
        rate = math.log(before / max(_depth(self._density()), 0.01)) / seconds
        self._per_suction_s *= min(max(rate / self._per_suction_s, 0.4), 2.5) ** 0.6
