"""CIEDE2000, as Sharma, Wu and Dalal (2005) state it, on sRGB under D65."""

import math

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture

_STORED = np.arange(256) / 255
_LINEAR = np.where(_STORED > 0.04045, ((_STORED + 0.055) / 1.055) ** 2.4, _STORED / 12.92)
_XYZ_OF_RGB = [
    [0.412453, 0.357580, 0.180423],
    [0.212671, 0.715160, 0.072169],
    [0.019334, 0.119193, 0.950227],
]
_XYZ_OF_BGR = np.array(_XYZ_OF_RGB)[:, ::-1] / [[0.95047], [1], [1.08883]]
_STRIP_PIXELS = 16_000  # Its maps stay in the processor's cache.
_HUE_TERMS = ((-0.17, 1, -30), (0.24, 2, 0), (0.32, 3, 6), (-0.20, 4, -63))
_TURN = 2 * math.pi


def ciede2000(first: Picture, other: Picture, usable: Mask | None = None) -> float:
    """Return the mean colour difference of two BGR pictures' usable pixels."""
    pixels = [(its if usable is None else its[usable]).reshape(1, -1, 3) for its in (first, other)]
    total = sum(
        _difference(*(_lab(its[:, at : at + _STRIP_PIXELS]) for its in pixels)).sum(dtype=float)
        for at in range(0, pixels[0].shape[1], _STRIP_PIXELS)
    )
    return float(total / pixels[0].shape[1])


def _lab(pixels: Picture) -> tuple[Field, Field, Field]:
    xyz = cv2.transform(cv2.LUT(pixels, _LINEAR.astype(np.float32)), _XYZ_OF_BGR)
    x, y, z = cv2.split(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116))
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def _vividness(chroma: Field) -> Field:
    seventh = np.square(np.square(chroma) * chroma) * chroma
    return np.asarray(np.sqrt(seventh / (seventh + 25.0**7)))


def _difference(first: tuple[Field, Field, Field], other: tuple[Field, Field, Field]) -> Field:
    lights, reds, yellows = (np.stack(both) for both in zip(first, other, strict=True))
    reds *= 1.5 - 0.5 * _vividness(np.sqrt(reds**2 + yellows**2).mean(0))
    chromas, hues = np.sqrt(reds**2 + yellows**2), np.arctan2(yellows, reds)
    turn = hues[1] - hues[0]
    turn -= _TURN * np.rint(turn / _TURN)
    hue, chroma, light = hues[0] + turn / 2, chromas.mean(0), np.square(lights.mean(0) - 50)
    hue -= _TURN * np.floor(hue / _TURN)
    waves = sum(size * np.cos(k * hue + math.radians(phase)) for size, k, phase in _HUE_TERMS)
    by_light = (lights[1] - lights[0]) / (1 + 0.015 * light / np.sqrt(20 + light))
    by_chroma = (chromas[1] - chromas[0]) / (1 + 0.045 * chroma)
    by_hue = 2 * np.sqrt(chromas.prod(0)) * np.sin(turn / 2) / (1 + 0.015 * chroma * (1 + waves))
    blueness = np.exp(-np.minimum(np.square((hue - math.radians(275)) / math.radians(25)), 30))
    rotation = -2 * _vividness(chroma) * np.sin(math.radians(60) * blueness)
    return np.asarray(
        np.sqrt(by_light**2 + by_chroma**2 + by_hue**2 + rotation * by_chroma * by_hue)
    )
