"""Jumps of the light. In one frame they look like smoke, but they are steps in time.

Samples that smoke alone does not connect are suspects, and only the frames between those are
decoded. Arrays here have a row for each zone (the whole picture, then twelve parts of it) and a
column for each colour.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from curate.measure.source import GLANCE_SIZE, Source, glance_at
from smokekit.arrays import Field

_COLUMNS, _ROWS = 4, 3
_ZONES = 1 + _COLUMNS * _ROWS
_SCAN_SPACING_S = 0.08
_ADJACENT_S = 0.26  # Frames further apart than this can differ by a sudden puff of smoke.
_LEAST_STEP = 0.05
_LEAST_LEVELS = 3
_NIGHT_MODE = 0.69  # Losing or gaining colour counts as a doubling of the light.
_TOLERANCE = np.array([0.03] + [0.07] * (_ZONES - 1))[:, None]


@dataclass(frozen=True)
class _Shift:
    """How one glance differs from another."""

    gain: Field
    """The logarithm of the typical pixel's ratio."""
    contrast: Field
    """The logarithm of the ratio of textures, one column."""
    level: Field
    """The first glance's typical pixel."""
    smooth: Field
    """Whether the ratio varies smoothly, as it does not where an object moved. One column."""
    night: float
    """+1 if colour went, −1 if it came back."""


def _zones(pixels: Field) -> list[Field]:
    rows, columns = GLANCE_SIZE[1] // _ROWS, GLANCE_SIZE[0] // _COLUMNS
    parts = pixels.reshape(_ROWS, rows, _COLUMNS, columns, -1).swapaxes(1, 2)
    parts = parts.reshape(_ZONES - 1, rows * columns, -1)
    return [parts.reshape(1, -1, parts.shape[2]), parts]


def _typical(pixels: Field, valid: Field) -> Field:
    """Return each zone's median over its valid pixels, or over all where few are valid."""
    rows = []
    for values, good in zip(_zones(pixels), _zones(valid), strict=True):
        good = good | (good.mean(1, keepdims=True) < 0.1)
        ranked = np.sort(np.where(good, values, np.inf), 1)
        middle = np.broadcast_to(good.sum(1, keepdims=True) // 2, ranked[:, :1].shape)
        rows.append(np.take_along_axis(ranked, middle, 1)[:, 0])
    return np.concatenate(rows)


def _texture(glance: Field) -> Field:
    grey = glance.mean(2)
    return np.asarray(cv2.blur(np.abs(grey - cv2.blur(grey, (3, 3))), (3, 3))[..., None] + 0.05)


def _colourfulness(glance: Field) -> float:
    """Return how much colour varies over the picture, whatever a few objects do."""
    low, high = np.quantile(np.diff(glance, axis=2), [0.12, 0.88], axis=(0, 1))
    return float((high - low).max() / 2)


def _compare(before: Field, after: Field) -> _Shift:
    brightest = np.maximum(before, after)
    valid = (brightest < 248) & (brightest > 12)
    ratio = np.log((after + 1) / (before + 1))
    gain = _typical(ratio, valid)
    textures = _texture(before), _texture(after)
    unclipped = (
        cv2.erode(np.asarray(valid.all(2), np.uint8), np.ones((3, 3), np.uint8))[..., None] > 0
    )
    strength = textures[0] + textures[1]
    contrast = _typical(np.log(textures[1] / textures[0]), unclipped & (strength > 0.6))
    rough = _typical(_texture(ratio) - 0.05, unclipped)
    colours = [_colourfulness(glance) for glance in (before, after)]
    faded = min(colours) < 0.45 * max(colours) * math.exp(-abs(contrast[0, 0]))
    flipped = faded and max(colours) > 1.5
    night = math.copysign(1, colours[0] - colours[1]) if flipped else 0.0
    smooth = rough < 0.15 * np.abs(gain).max(1, keepdims=True)
    return _Shift(gain, contrast, _typical(before, valid) + 1, smooth, night)


def _airlight(gain: Field, contrast: Field) -> Field:
    """Return the light, as a share of the picture's, that a smoke would need to cause a shift."""
    return np.asarray((np.exp(gain) - np.exp(contrast)) / (1 - np.exp(contrast) + 1e-6))


class Lighting:
    """The steps of the light in one take, as far as they have been looked for."""

    def __init__(self, source: Source, stored: Sequence[Sequence[Any]] = ()) -> None:
        self._source = source
        self.steps: list[Sequence[Any]] = list(stored)
        """The last frame before each step, the first after it, and its size by zone and colour."""
        self._shifts: dict[tuple[int, int], _Shift] = {}
        self._scanned: list[tuple[int, int]] = [(step[0], step[1]) for step in stored]
        self._states = self._accumulate()

    def inspect(self, ordinals: Sequence[int]) -> None:
        """Find the steps between these frames, which come in order and are undamaged."""
        fresh = [span for span in pairwise(ordinals) if span not in self._shifts]
        for span in fresh:
            self._shifts[span] = _compare(*(glance_at(self._source.look(at).small) for at in span))
        smoke = self._smoke_light()
        spans: list[tuple[int, int]] = []
        for first, last in fresh:
            done = any(low <= first and last <= high for low, high in self._scanned)
            if not done and _is_suspect(self._shifts[first, last], smoke):
                spans.append((spans.pop()[0] if spans and spans[-1][1] == first else first, last))
        for index, span in enumerate(spans):
            self._source.progress("Checking the light", index, len(spans))
            self._scan(*span)
        self._states = self._accumulate()

    def change(self, one: int, other: int) -> float:
        """Return by what share the light differs between two frames: 0.3 for ±30%."""
        gaps = (
            self._states[a] - self._states[b] for a in self._eras(one) for b in self._eras(other)
        )
        return max(_size(gap) for gap in gaps)

    def gain(self, ordinal: int) -> float:
        """Return the brightness that the steps so far have given a frame, from 1 at the start."""
        return math.exp(self._states[self._eras(ordinal)[-1]][0].mean())

    def _eras(self, ordinal: int) -> range:
        """Return the states that a frame may be in: two, if it lies within a step."""
        done = sum(step[1] <= ordinal for step in self.steps)
        return range(done, 1 + sum(step[0] < ordinal for step in self.steps))

    def _accumulate(self) -> list[Field]:
        self.steps.sort(key=lambda step: step[0])
        states = [np.zeros((_ZONES + 1, 3))]
        for _, _, size in self.steps:
            state = states[-1] + np.array(size)
            # A step back is never measured as the exact opposite, since the smoke has moved on.
            misses = [np.abs(state - earlier).mean() for earlier in states]
            back = min(misses) < 0.4 * np.abs(size).mean()
            states.append(states[int(np.argmin(misses))] if back else state)
        return states

    def _smoke_light(self) -> Field | None:
        telling = [one for one in self._shifts.values() if abs(one.contrast[0, 0]) > 0.05]
        lights = [one.level * _airlight(one.gain, one.contrast) for one in telling]
        return np.median(lights, 0) if len(lights) > 4 else None

    def _scan(self, first: int, last: int) -> None:
        times = self._source.frames.times
        spacing = max((times[last] - times[first]) / (last - first), 1e-6)
        # Sparse frames need their neighbours, to tell a step from the smoke's own pace.
        margin = 2 if spacing > _ADJACENT_S else 0
        low, high = max(0, first - margin), min(len(times) - 1, last + margin)
        wanted = [*range(low, high, max(1, int(_SCAN_SPACING_S / spacing + 0.5))), high]
        frames = (one for one in self._source.frames.read(wanted, 256) if not one.fault)
        glances = ((frame.ordinal, glance_at(frame.eyes[0])) for frame in frames)
        shifts = [(a, b, _compare(one, other)) for (a, one), (b, other) in pairwise(glances)]
        found = _find_steps(shifts, adjacent=not margin) if shifts else []
        self.steps += [
            step
            for step in found
            if first <= step[0] and step[1] <= last
            if not any(step[0] < known[1] and known[0] < step[1] for known in self.steps)
        ]
        self._scanned.append((first, last))


def _size(gap: Field) -> float:
    parts = np.sort(np.abs(gap[1:_ZONES]).max(1))
    whole = gap[0, np.abs(gap[0]).argmax()]
    return max(abs(math.expm1(whole)), math.expm1(parts[-2] / 2), math.expm1(abs(gap[-1, 0])))


def _is_suspect(shift: _Shift, smoke: Field | None) -> bool:
    settled = (np.abs(shift.gain) < _TOLERANCE) & (np.abs(shift.contrast) < 4 * _TOLERANCE)
    if smoke is not None:
        through = np.exp(shift.contrast)
        expected = through + (1 - through) * smoke / shift.level
        # Smoke much darker than the picture predicts just what a change of exposure would.
        settled |= (np.abs(expected - np.exp(shift.gain)) < _TOLERANCE) & (
            smoke > 0.5 * shift.level
        )
    unsettled = ~settled.all(1)
    return bool(shift.night or unsettled[0] or unsettled[1:].sum() > 1)


def _sudden(series: Field, reach: int) -> Field:
    """Return each value less the median of those around it."""
    padded = np.pad(
        series, [(reach, reach), (0, 0), (0, 0)], "reflect" if len(series) > 1 else "constant"
    )
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, 0)
    return np.asarray(series - np.median(windows, -1))


def _is_smoke(gain: Field, contrast: Field, level: Field) -> Field:
    """Whether, in each zone, some smoke that is not black could cause a shift."""
    airlight = _airlight(gain, contrast)
    lit = (airlight.mean(1) > 0.3) & (airlight.min(1) > 0.1)
    return np.asarray(lit & ((airlight * level).max(1) < 270))


def _find_steps(shifts: list[tuple[int, int, _Shift]], adjacent: bool) -> list[Sequence[Any]]:
    reach = 6 if adjacent else 2
    raw = np.array([shift.gain for _, _, shift in shifts])
    gains = _sudden(raw, reach)
    raw_contrasts = np.array([shift.contrast for _, _, shift in shifts])
    contrasts = _sudden(raw_contrasts, reach)
    astir = np.minimum(np.abs(gains), np.abs(raw))[:, 0].max(1) > 0.02
    steps: list[Sequence[Any]] = []
    end = 0
    while (start := end) < len(shifts):
        end += 1
        # A camera spreads a jump of exposure over a few frames.
        while (
            adjacent
            and end < len(shifts)
            and astir[start]
            and astir[end]
            and (gains[start, 0] @ gains[end, 0] > 0)
        ):
            end += 1
        shift = shifts[start][2]
        gain, contrast = gains[start:end].sum(0), contrasts[start:end].sum(0)
        # In a dark colour, a ratio can be large though compression explains it.
        gain = gain * (np.abs(gain) * shift.level > _LEAST_LEVELS)
        smoke = _is_smoke(gain, contrast, shift.level)
        smoke |= _is_smoke(raw[start:end].sum(0), raw_contrasts[start:end].sum(0), shift.level)
        stepped = (np.abs(gain).max(1) > _LEAST_STEP) & ~smoke
        nearby = np.abs(gains[max(0, start - 1) : end + 1]).sum(0).max(1)
        lamp = stepped & shift.smooth[:, 0] & (nearby < 1.3 * np.abs(gain).max(1))
        lamp &= np.abs(gain.mean(1)) > 1.5 * _LEAST_STEP
        night = sum(one.night for _, _, one in shifts[start:end])
        if night or (stepped[0] and astir[start]) or (adjacent and lamp[1:].sum() > 1):
            size = np.vstack([gain, np.full(3, night * _NIGHT_MODE)])
            steps.append((shifts[start][0], shifts[end - 1][1], size.round(4).tolist()))
    return steps
