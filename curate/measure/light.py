"""Jumps of the light. Under smoke one frame cannot show them, but they are steps in time."""

import math
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from curate.measure.records import ZONES, Jump, LightShift
from smokekit.arrays import Field, Picture

_MINIATURE = (64, 36)
_LEAST_JUMP = 0.05  # As the logarithm of a gain.
_LEAST_LEVELS = 3  # In a dark colour, compression alone gives a large ratio.
_STIRRING = 0.02  # A camera spreads a jump over a few frames, each of which changes by this.
_NIGHT_MODE = 0.69  # Losing or gaining colour counts as a doubling of the light.
_LUMA = np.array([0.114, 0.587, 0.299])
_BLOCK = np.ones((3, 3), np.uint8)


def miniature(picture: Picture) -> Field:
    """Reduce a picture to what shows a change of light."""
    return cv2.resize(picture.astype(np.float32), _MINIATURE, interpolation=cv2.INTER_AREA)


def light_shift(before: Sequence[Field], after: Sequence[Field]) -> LightShift:
    """Return how the light differs between two frames, from each eye's miniature."""
    eyes = [_compare(*eye) for eye in zip(before, after, strict=True)]
    return LightShift(*(np.array(part, np.float32) for part in zip(*eyes, strict=True)))


def find_jumps(frames: Sequence[tuple[int, Sequence[Field]]], adjacent: bool) -> list[Jump]:
    """Return the jumps in a run of ordinals with their miniatures.

    Frames that are not `adjacent` lie so far apart that only the whole picture's light is judged.
    """
    shifts = [light_shift(first, other) for (_, first), (_, other) in pairwise(frames)]
    if not shifts:
        return []
    raw = np.array([np.concatenate([shift.gain, shift.contrast], 2) for shift in shifts])
    sudden = _less_trend(raw, 6 if adjacent else 2)
    jumps = []
    for eye in range(raw.shape[1]):
        for start, end in _spans(raw[:, eye, 0, :3], sudden[:, eye, 0, :3], adjacent):
            first, gain = shifts[start], sudden[start:end, eye, :, :3].sum(0)
            gain *= np.abs(gain) * first.level[eye] > _LEAST_LEVELS
            stepped = np.abs(gain).max(1) > _LEAST_JUMP
            for series in (raw, sudden):
                stepped &= _is_light(series[start:end, eye].sum(0))
            nearby = np.abs(sudden[max(0, start - 1) : end + 1, eye, :, :3]).sum(0).max(1)
            lamp = stepped & (first.smooth[eye, :, 0] > 0) & (nearby < 1.3 * np.abs(gain).max(1))
            lamp &= np.abs(gain.mean(1)) > 1.5 * _LEAST_JUMP
            night = sum(float(shift.night[eye]) for shift in shifts[start:end])
            # Smoke that rushes in has texture of its own, and can pass for a lamp in some zones.
            whole = raw[start:end, eye, 0].sum(0)
            rushing = whole[1] * whole[4] < 0 and min(abs(whole[1]), abs(whole[4])) > _STIRRING
            if night or stepped[0] or (adjacent and not rushing and lamp[1:].sum() > 1):
                size = np.zeros((raw.shape[1], raw.shape[2] + 1, 3), np.float32)
                size[eye] = np.vstack([gain, np.full(3, night * _NIGHT_MODE)])
                jumps.append(Jump(frames[start][0], frames[end][0], size))
    return jumps


def _spans(raw: Field, sudden: Field, adjacent: bool) -> list[tuple[int, int]]:
    """Return each shift by itself, but those of one jump of the exposure as one."""
    stirring = np.minimum(np.abs(sudden), np.abs(raw)).max(1) > _STIRRING
    joined = adjacent & stirring[:-1] & stirring[1:] & ((sudden[:-1] * sudden[1:]).sum(1) > 0)
    return list(pairwise([0, *(np.flatnonzero(~joined) + 1).tolist(), len(raw)]))


def _is_light(shift: Field) -> Field:
    """Whether, in each zone, texture changed as brightness did. Smoke weakens it far more."""
    grey, contrast = (part @ _LUMA for part in (shift[:, :3], shift[:, 3:]))
    # Codecs are slow to change the colours of texture, so white balance is judged by brightness.
    allowed = np.maximum(0.6 * np.abs(grey), 0.2 * np.ptp(shift[:, :3], axis=1))
    return np.asarray((allowed > _STIRRING / 2) & (np.abs(contrast - grey) < allowed))


def _less_trend(series: Field, reach: int) -> Field:
    """Return each value less the median of those around it."""
    padding = [(reach, reach)] + [(0, 0)] * (series.ndim - 1)
    padded = np.pad(series, padding, "reflect" if len(series) > 1 else "constant")
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, 0)
    return np.asarray(series - np.median(windows, -1))


def _compare(before: Field, after: Field) -> tuple[Field, Field, Field, Field, float]:
    brightest = np.maximum(before, after)
    valid = (brightest < 248) & (brightest > 12)
    unclipped = cv2.erode(cv2.inRange(brightest, (0,) * 3, (248,) * 3), _BLOCK)[..., None] > 0
    ratio = np.log((after + 1) / (before + 1))
    gain = _typical(ratio, valid)
    old, new = _texture(before), _texture(after)
    # Each picture's slope on the other, so that noise and new texture pull neither way.
    first, second, both = (
        cv2.blur(product, (3, 3)) for product in (old * old, new * new, old * new)
    )
    alike = unclipped & (both > 0.1) & (both * both > 0.6 * first * second)
    contrast = _typical(0.5 * np.log((second + 0.01) / (first + 0.01)) * alike, alike)
    rough = _typical(cv2.blur(np.abs(_texture(ratio[..., 1])), (3, 3))[..., None], unclipped)
    colours = [_colourfulness(picture) for picture in (before, after)]
    faded = min(colours) < 0.45 * max(colours) * math.exp(-abs(contrast[0, 1]))
    night = math.copysign(1, colours[0] - colours[1]) if faded and max(colours) > 1.5 else 0.0
    smooth = rough < 0.15 * np.abs(gain).max(1, keepdims=True)
    return gain, contrast, _typical(before, valid) + 1, smooth, night


def _zones(pixels: Field) -> list[Field]:
    columns, rows = _MINIATURE[0] // ZONES[0], _MINIATURE[1] // ZONES[1]
    parts = pixels.reshape(ZONES[1], rows, ZONES[0], columns, -1).transpose(4, 0, 2, 1, 3)
    parts = parts.reshape(len(parts), -1, rows * columns)
    return [parts.reshape(len(parts), 1, -1), parts]


def _typical(pixels: Field, valid: Field) -> Field:
    """Return each zone's median over its valid pixels, or over all where few are valid."""
    medians = []
    for values, good in zip(_zones(pixels), _zones(valid), strict=True):
        good = good | (good.sum(2, keepdims=True) < 12)
        ranked = np.sort(np.where(good, values, np.inf), 2)
        medians.append(np.take_along_axis(ranked, good.sum(2, keepdims=True) // 2, 2)[..., 0])
    return np.concatenate(medians, 1).T


def _texture(picture: Field) -> Field:
    return np.asarray(picture - cv2.blur(picture, (3, 3)))


def _colourfulness(picture: Field) -> float:
    """Return how much colour varies over the picture, whatever a few objects do."""
    ranked = np.sort(np.diff(picture[::2, ::2], axis=2).reshape(-1, 2), 0)
    return float((ranked[-len(ranked) // 8] - ranked[len(ranked) // 8]).max() / 2)
