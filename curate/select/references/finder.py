"""Finding a reference: a steady frame in which no other frame of the take shows smoke."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from curate.project.records import FrameId
from curate.select.checks.frame_checks import matches, own_verdict
from curate.select.checks.light_jumps import LightJumps
from curate.select.comparison import PLAIN_LEVELS, Comparer, Comparison, grown
from curate.select.references.changing_regions import restless_cells
from curate.select.settings import Settings
from smokekit.arrays import Mask
from smokekit.meter.reading import Finding

# From the plumes benchmark.
_MOST_SMOKE_SHARE = 0.018  # A wisp up to this size is masked. Other frames show only part of it.
_FAINT_WEIGHT = 0.02  # Smoke that is not plain to see counts for this much.
_SPECK_SHARE = 0.003
_ONE_WITNESS_WEIGHT = 0.3
_MOST_TRIED = 8
_PANEL = 5  # Of the likeliest frames, and as many again from all over the take.
# From the spoils and optics benchmarks.
_NEARLY_AS_CLEAN = 0.012
_DIMMED = 0.02
_JUMP_COST = 0.3
_STEADY_S = 0.3
_MOST_DRIFT, _SETTLED_DRIFT = 0.035, 0.01  # In density or brightness, within `_STEADY_S`.
_WATCHED_S = (0.4, 0.9, 1.5)
_UNRELATED_SHARE, _OPAQUE_DENSITY = 0.4, 0.9


class NoReference(StrEnum):
    """Why a take has no reference."""

    BLANK = "There is nothing to measure: the picture is blank (a lens cap, or a plain wall)."
    SMOKY = (
        "It has no usable reference: it has no clean frame. Even in its clearest frames, "
        "other frames show smoke."
    )
    LEFTOVER = (
        "It has no usable reference: another take of this view is cleaner, so smoke was left "
        "over. You can give it the reference of that take."
    )
    RESTLESS = (
        "It has no usable reference: the picture is never both clean and steady, because smoke, "
        "people or the camera keep moving."
    )


@dataclass(frozen=True)
class Reference:
    """A frame that is tried, or chosen, as the ground truth of a stretch."""

    frame: FrameId
    masked: Mask | None = field(default=None, compare=False)
    """(eyes, rows, columns): its wisps and its restless places."""
    smoke_share: float = 0.0
    """How much of it other frames show to hold smoke."""
    drift: float = 0.0
    """How much the picture changes just beside it. Infinite if something moves."""

    @property
    def holds_smoke(self) -> bool:
        """Whether it holds more than specks."""
        return self.smoke_share > _SPECK_SHARE

    @property
    def is_clean(self) -> bool:
        """Whether it holds no more smoke than can be masked."""
        return self.smoke_share <= _MOST_SMOKE_SHARE

    @property
    def flaws(self) -> float:
        """0 for a frame that could not be better, and over 1 for one that cannot be used."""
        smoke = (self.smoke_share - _SPECK_SHARE) / (_MOST_SMOKE_SHARE - _SPECK_SHARE)
        return max(0, smoke, (self.drift - _SETTLED_DRIFT) / (_MOST_DRIFT - _SETTLED_DRIFT))


class ReferenceFinder:
    """Finds the references of one take, a stretch at a time."""

    def __init__(
        self, comparer: Comparer, settings: Settings, samples: Sequence[int], jumps: LightJumps
    ) -> None:
        """Get ready to search among `samples`, which are undamaged and in order."""
        self._comparer, self._settings, self._samples = comparer, settings, samples
        self._jumps = jumps
        self._times = comparer.measurements.timeline.times
        shown = self.by_promise(samples)
        spread = sorted(shown)[:: max(1, len(shown) // _PANEL)]
        self._panel = sorted({*shown[:_PANEL], *spread})

    def by_promise(self, pool: Sequence[int]) -> list[int]:
        """Return the frames that are not blank, those with most texture and least veil first."""
        every = zip(pool, self._comparer.measurements.samples(pool), strict=True)
        shown = {at: sample for at, sample in every if not (sample.blank or sample.fault)}
        if not shown:
            return []
        # A jump of the exposure makes no frame cleaner, and makes the comparison less sure.
        gains = np.clip([self._jumps.gain(at, 0) for at in shown], 0.4, 2.5)[:, None, None, None]
        textures = np.log(np.array([frame.texture for frame in shown.values()]) / gains + 1)
        blacks = np.array([frame.darkest for frame in shown.values()]) / gains
        faded = (np.quantile(textures, 0.9, 0) - textures).clip(0, 0.7)
        # Dark smoke and shade lower the blacks with the texture, which makes no frame cleaner.
        blacks = blacks * np.exp(np.median(faded, (1, 2, 3), keepdims=True))
        lifted = ((blacks - np.quantile(blacks, 0.1, 0)) / 60).clip(0, 0.7)
        costs = (faded + lifted + _JUMP_COST * np.abs(np.log(gains))).mean((1, 2, 3))
        costs = np.maximum(costs, costs.min() + _NEARLY_AS_CLEAN)  # The earliest of these wins.
        return [at for _, at in sorted(zip(costs.tolist(), shown, strict=True))]

    def find(self, pool: Sequence[int], others: Sequence[int], alone: bool) -> list[Reference]:
        """Return the frames of `pool` that were tried, best first. `others` also bear witness.

        Unless a reference may stand `alone`, a frame beside it must show the same scene.
        """
        waiting, tried = self.by_promise(pool), list[Reference]()
        while waiting and len(tried) < (_MOST_TRIED if alone else _MOST_TRIED // 2):
            at = waiting.pop(0)
            candidate = self.assess(at, sorted({*self._panel, *self._closest(at, 3)}), alone)
            if not tried or candidate.flaws < min(1, *(candidate.flaws for candidate in tried)):
                candidate = self.assess(at, sorted({*self._panel, *pool, *others}), alone)
                if candidate.holds_smoke:
                    waiting = self._by_evidence(waiting, at, sorted({*pool, *others}))
            tried.append(candidate)
            if not candidate.flaws:
                break
        return sorted(tried, key=lambda candidate: candidate.flaws)

    def assess(self, at: int, witnesses: Sequence[int], alone: bool = True) -> Reference:
        """Return what some frames, and those just beside it, show of one frame."""
        frame = self._comparer.own(at)
        if not (seen := self._seen_by(at, witnesses)):
            return Reference(frame, drift=0 if alone else np.inf)
        votes = np.sum([*map(shown_smoke, seen)], 0)
        twice, once = ((votes >= least).mean((1, 2)).max() for least in (2, 1))
        faint = max(frame.reference_smoke_share for frame in seen)
        smoke_share = float(max(twice, _ONE_WITNESS_WEIGHT * once, _FAINT_WEIGHT * faint))
        if smoke_share > _MOST_SMOKE_SHARE:
            return Reference(frame, None, smoke_share)
        wisps = votes >= 2 if twice > _SPECK_SHARE else np.zeros_like(votes, bool)
        near = [*self._closest(at, 2 * _PANEL), *self._beside(at, [_STEADY_S])]
        watched = self._beside(at, [side * seconds for seconds in _WATCHED_S for side in (1, -1)])
        restless = restless_cells(self._comparer, self._settings, at, near, watched)
        masked = grown(wisps if restless is None else wisps | restless)
        kept = masked if masked.any() else None
        if wisps.any() and not self._lasts(at, witnesses, kept):
            return Reference(frame, kept, smoke_share, np.inf)
        return Reference(frame, kept, smoke_share, self._drift(at, kept, alone))

    def undimmed(self, best: Reference, pool: Sequence[int]) -> Reference:
        """Return a crisper frame, if the take's smoke is dark: a little passes for shade."""
        frames = self._comparer.against(pool, best.frame, best.masked)
        smoky = [frame.brightness for frame in frames if own_verdict(frame, self._settings) is None]
        if not smoky or np.median(smoky) > 1 - _DIMMED:
            return best
        crisper = [
            frame
            for frame in frames
            if min(frame.contrast, frame.brightness + _DIMMED / 2) > 1 + _DIMMED
            and not self._jumps.between(frame.ordinal, best.frame.ordinal)
        ]
        crisper.sort(key=lambda frame: -round(frame.contrast / _DIMMED))
        tried = (self.assess(frame.ordinal, pool) for frame in crisper[:_MOST_TRIED])
        return next((candidate for candidate in tried if candidate.flaws <= 1), best)

    def _lasts(self, at: int, witnesses: Sequence[int], masked: Mask | None) -> bool:
        """Whether another sample matches a frame. If none does, it is only a lull in smoke."""
        others = [
            frame
            for frame in witnesses
            if abs(self._times[frame] - self._times[at]) > _WATCHED_S[1]
        ]
        frames = self._comparer.against(others, self._comparer.own(at), masked)
        return any(matches(frame, self._settings) for frame in frames)

    def _seen_by(self, at: int, witnesses: Sequence[int]) -> list[Comparison]:
        """Return the figures against one frame of those others that show much the same view."""
        frames = self._comparer.against([w for w in witnesses if w != at], self._comparer.own(at))
        alike = (
            frame for frame in frames if frame.readings and frame.changed_share < _UNRELATED_SHARE
        )
        return [frame for frame in alike if (frame.density or 0) < _OPAQUE_DENSITY]

    def _by_evidence(self, waiting: list[int], at: int, witnesses: list[int]) -> list[int]:
        """Order frames by their own smoke, and by how much of one frame's they fail to show."""
        seen = self._seen_by(at, witnesses)
        held = np.any([*map(shown_smoke, seen)], 0)
        costs = {
            frame.ordinal: round(frame.smoke_share + (held & ~shown_smoke(frame)).mean(), 3)
            for frame in seen
        }
        return sorted(waiting, key=lambda ordinal: costs.get(ordinal, 1))

    def _closest(self, at: int, count: int) -> list[int]:
        return sorted(self._samples, key=lambda ordinal: abs(ordinal - at))[:count]

    def _beside(self, at: int, offsets_s: Sequence[float]) -> list[int]:
        """Return the frames at about these times from one, each at least one frame away."""
        places = np.searchsorted(self._times, self._times[at] + np.array(offsets_s) - 1e-6)
        found = (
            max(place, at + 1) if offset > 0 else min(place, at - 1)
            for place, offset in zip(places.tolist(), offsets_s, strict=True)
        )
        return [ordinal for ordinal in dict.fromkeys(found) if 0 <= ordinal < len(self._times)]

    def _drift(self, at: int, masked: Mask | None, alone: bool) -> float:
        drifts = []
        for side in self._beside(at, (_STEADY_S, -_STEADY_S)):
            apart_s = abs(self._times[side] - self._times[at])
            # Between frames that are far apart, smoke may come without the first being unsteady.
            if apart_s > 3 * _STEADY_S and alone:
                return 0.0
            frame = self._comparer.against([side], self._comparer.own(at), masked)[0]
            drift = max(frame.density or 0, abs(frame.brightness - 1)) * min(1, _STEADY_S / apart_s)
            drifts.append(drift if matches(frame, self._settings) else np.inf)
            if drifts[-1] <= _SETTLED_DRIFT:
                break
        return min(drifts, default=0.0)


def shown_smoke(witness: Comparison) -> Mask:
    """Return where a frame plainly shows smoke in the frame that it was read against."""
    plain = witness.planes("difference") >= PLAIN_LEVELS
    return np.asarray(witness.cells(Finding.REFERENCE_SMOKE) & plain)
