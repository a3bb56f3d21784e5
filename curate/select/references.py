"""Finding a frame that is really clean: the first that is steady and as crisp as any other."""

import math
from collections.abc import Sequence
from enum import IntEnum, StrEnum
from functools import cache, lru_cache

import numpy as np

from curate.measure.lighting import Lighting
from curate.measure.source import Source
from curate.select.checks import is_disturbed, is_plain_dimming
from curate.select.settings import Settings
from smokekit.arrays import Field
from smokekit.meter.look import Look
from smokekit.meter.meter import Meter, Reading, Region, has_texture, lone_density, texture_by_tile
from smokekit.video.footage import nearest

SMOKY_ALONE = 0.35
"""A frame that reads denser than this without a reference is not taken for one."""

_LEFTOVER = 0.04
_STEADY_S = 0.3
_NEAR_CRISPEST = 0.04
_MOST_TRIED = 30


class Lack(StrEnum):
    """Why a take has no reference."""

    BLANK = "There is nothing to measure: the picture is blank (a lens cap, or a plain wall)."
    SMOKY = (
        "It has no usable reference: even its clearest steady frame looks smoky. If that frame "
        "is clean, choose it with `smokepair reference`."
    )
    LEFTOVER = (
        "It has no usable reference: it is never as clear as the scene's last take was. "
        "`smokepair reference --from-take` can give it that take's reference."
    )
    RESTLESS = (
        "It has no usable reference: the picture is never both clean and steady, because smoke, "
        "people or the camera keep moving."
    )


class _Calm(IntEnum):
    RESTLESS = 0
    NEARLY = 1
    STILL = 2


def leftovers(look: Look, previous: Meter) -> float:
    """Return the density left since an earlier take of the same view, or 0 if there is none."""
    if previous.reference.size != look.size:
        return 0.0
    reading = previous.read([look])[0]
    same_view = reading.doubt_px < 1 and reading.changed_share < 0.1
    veiled = not is_plain_dimming(reading.density, reading.airlight)
    return reading.density if same_view and veiled and reading.density > _LEFTOVER else 0.0


def near_crispest(scores: dict[int, float]) -> list[int]:
    """Return, in order of time, the frames that are about as crisp as any."""
    least = max(scores.values(), default=0) - _NEAR_CRISPEST
    return sorted(at for at, score in scores.items() if score > least)


class ReferenceFinder:
    """Finds the references of one take, a stretch at a time."""

    def __init__(
        self,
        source: Source,
        lighting: Lighting,
        settings: Settings,
        ignored: Sequence[Region],
        previous: Look | None,
    ) -> None:
        """`previous` is the reference of the scene's last take."""
        self._previous = Meter(previous, ignored) if previous else None
        self._source, self._lighting, self._settings = source, lighting, settings
        self._meter = lru_cache(4)(lambda at: Meter(source.look(at), ignored))
        self._textures: dict[int, Field | None] = {}
        self._settled: dict[int, bool] = {}
        self._calms: dict[int, _Calm] = {}
        self._readings = lru_cache(128)(self._read)
        self._has_leftovers = cache(self._compare_with_previous)
        self._alone = cache(lambda at: lone_density(source.look(at)))
        self.lack = Lack.BLANK
        """Why the last search found nothing."""

    def by_crispness(self, pool: Sequence[int]) -> dict[int, float]:
        """Return the frames that show anything, crispest first, each with its log contrast."""
        for at in pool:
            if at not in self._textures:
                look = self._source.look(at)
                self._textures[at] = texture_by_tile(look.small) if has_texture(look) else None
        shown = {at: texture for at in pool if (texture := self._textures[at]) is not None}
        if not shown:
            return {}
        gains = np.clip([self._lighting.gain(at) for at in shown], 0.4, 2.5)
        textures = np.log(
            np.array(list(shown.values())).reshape(len(shown), -1) / gains[:, None] + 0.05
        )
        best = np.quantile(textures, 0.9, axis=0)
        scores = np.median((textures - best)[:, best >= np.median(best)], axis=1)
        return dict(sorted(zip(shown, scores.tolist(), strict=True), key=lambda one: -one[1]))

    def find(self, pool: Sequence[int], known: Sequence[int]) -> int | None:
        """Return a clean frame of `pool`, which must be no smokier than the `known` references."""
        scores = self.by_crispness(pool)
        ranked = list(scores)
        near = near_crispest(scores)
        rivals = {*ranked[:2], *near[:: max(1, len(near) // 2)], *near[-1:]}
        spread = near[:8] + near[8 :: 1 + len(near) // _MOST_TRIED]
        self.lack = Lack.RESTLESS if ranked else Lack.BLANK

        def is_clean(at: int) -> bool:
            if any(self._is_smokier(at, other) for other in known) or not self._calm(at):
                return False
            if self._has_leftovers(at):
                self.lack = Lack.LEFTOVER
                return False
            if self._alone(at) > self._most_alone(known):
                self.lack = Lack.SMOKY if self.lack is Lack.RESTLESS else self.lack
                return False
            crisper = [one for one in sorted(rivals - {at}) if scores[one] > scores[at] - 0.02]
            return not any(self._is_outshone(at, rival, pool) for rival in crisper)

        best = next((at for at in spread + ranked[len(near) :][:6] if is_clean(at)), None)
        if best is None or self._is_settled(best, pool):
            return best
        # An exposure that is still settling can be crisper than the one that it settles to.
        later = [at for at in pool if at > best and at in scores][:_MOST_TRIED]
        for at in later:
            reading = self._readings(at, best)
            if not reading or not is_plain_dimming(reading.density, abs(reading.airlight)):
                break
            if self._is_settled(at, pool) and is_clean(at):
                return at
        return best

    def _is_settled(self, at: int, pool: Sequence[int]) -> bool:
        """Whether a frame is still, and the exposure stays as it is until the next sample."""
        if at not in self._settled:
            following = next((one for one in pool if one > at), None)
            reading = None if following is None else self._readings(following, at)
            if reading is None:
                return self._calm(at) is _Calm.STILL
            drifts = abs(1 - reading.contrast) > 0.025 and abs(reading.airlight) < 0.015
            self._settled[at] = self._calm(at) is _Calm.STILL and not drifts
        return self._settled[at]

    def _is_smokier(self, at: int, reference: int) -> bool:
        reading = self._readings(at, reference)
        relit = self._lighting.change(at, reference) > self._settings.light_change
        plume = reading and not relit and reading.peak > 2 * self._settings.plume_above
        return bool(plume) or self._is_veiled(at, reference, 0.03)

    def _most_alone(self, known: Sequence[int]) -> float:
        alone = [self._alone(at) + 0.15 for at in known[:1]]
        return min([SMOKY_ALONE, *alone])

    def _compare_with_previous(self, at: int) -> bool:
        return bool(self._previous and leftovers(self._source.look(at), self._previous))

    def _read(self, at: int, against: int) -> Reading | None:
        """Return one frame's reading against another, if they show much the same view."""
        meter, look = self._meter(against), self._source.look(at)
        if look.size != meter.reference.size:
            return None
        reading = meter.read([look])[0]
        return reading if math.isfinite(reading.doubt_px) and reading.changed_share < 0.4 else None

    def _calm(self, at: int) -> _Calm:
        if at not in self._calms:
            times = self._source.frames.times
            later, earlier = nearest(times, times[at] + np.array([_STEADY_S, -_STEADY_S])).tolist()
            sides = [
                side
                for side in (max(later, at + 1), min(earlier, at - 1))
                if 0 <= side < len(times)
            ]
            calm = _Calm.RESTLESS if sides else _Calm.NEARLY
            for side in sides:
                if calm is not _Calm.STILL:
                    calm = max(calm, self._calm_beside(at, side, abs(times[side] - times[at])))
            self._calms[at] = calm
        return self._calms[at]

    def _calm_beside(self, at: int, side: int, apart_s: float) -> _Calm:
        reading, settings = self._readings(side, at), self._settings
        if reading is None or is_disturbed(reading, settings):
            return _Calm.RESTLESS
        drift = abs(1 - reading.contrast) + max(0.0, abs(reading.airlight) - 0.01)
        if drift < 0.015 and reading.peak < 0.06:
            return _Calm.STILL
        # Between frames that are far apart, smoke may arrive without the first being unsteady.
        arriving = apart_s > 3 * _STEADY_S and reading.contrast < 1.02
        return (
            _Calm.NEARLY if arriving or (drift < 0.06 and reading.peak < 0.13) else _Calm.RESTLESS
        )

    def _is_outshone(self, at: int, rival: int, pool: Sequence[int]) -> bool:
        """Whether a frame that is about as crisp, or crisper, shows this one to hold smoke."""
        reading = self._readings(at, rival)
        if reading is None or (reading.density < 0.01 and reading.peak < 0.1):
            return False
        dimmed = is_plain_dimming(reading.density, reading.airlight)
        if dimmed and self._is_settled(at, pool) and not self._is_settled(rival, pool):
            return False  # The rival is overexposed while the camera settles.
        if reading.changed_share > self._settings.changed_share:
            return self._is_veiled(at, rival, 0.04)
        if reading.peak > 0.1 and (back := self._readings(rival, at)):
            # A plume in either frame shows both ways, but more strongly in the one that holds it.
            if reading.peak > back.peak + 0.05:
                return True
            if back.peak > reading.peak and back.density > reading.density:
                return False
        return self._is_veiled(at, rival, 0.02)

    def _is_veiled(self, at: int, other: int, tolerance: float) -> bool:
        reading = self._readings(at, other)
        if reading is None:
            return False
        if abs(1 - reading.contrast) < tolerance and abs(reading.airlight) < 2 * tolerance:
            return False
        if reading.airlight < -0.01:
            return False  # No smoke darkens a picture by more than it hides.
        change = self._lighting.change(at, other)
        if change <= self._settings.light_change:
            return 1 - reading.contrast > tolerance or reading.airlight > 0.2
        gain = self._lighting.gain(at) / self._lighting.gain(other)
        # After a change of lamp or to night mode, only a bright veil is telling.
        even = change < abs(gain - 1) + 0.1 or change < abs(1 / gain - 1) + 0.1
        return reading.contrast / gain < 0.95 and (even or reading.airlight > 0.1 * gain)
