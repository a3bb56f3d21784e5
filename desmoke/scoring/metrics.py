"""PSNR and SSIM as BasicSR defines them."""

import math

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture

SSIM_WINDOW_PX = 11

_BT601 = np.array([[24.966, 128.553, 65.481, 16 * 255]]) / 255
_GAUSSIAN = cv2.getGaussianKernel(SSIM_WINDOW_PX, 1.5, cv2.CV_32F)
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
_STRIP_PIXELS = 100_000


def luma(picture: Picture) -> Field:
    """Return Y of a BGR picture: from 16 to 235, and not rounded."""
    return cv2.transform(picture.astype(np.float32), _BT601)


def psnr(first: Field, other: Field, usable: Mask | None = None) -> float:
    """Return the peak signal-to-noise ratio in dB, of values up to 255: infinite if equal."""
    first, other = (first, other) if usable is None else (first[usable], other[usable])
    error = cv2.norm(first, other, cv2.NORM_L2SQR) / first.size
    return 10 * math.log10(255**2 / error) if error else math.inf


def whole_windows(usable: Mask) -> Mask:
    """Return, for each window that lies in the picture, whether all its pixels are usable."""
    edge = SSIM_WINDOW_PX // 2
    kept = cv2.erode(usable.astype(np.uint8), np.ones((SSIM_WINDOW_PX,) * 2, np.uint8))
    return kept[edge:-edge, edge:-edge] > 0


def ssim(first: Field, other: Field, windows: Mask | None = None) -> float:
    """Return the mean structural similarity of all whole windows or of some, in every channel."""
    (height, width), spare = first.shape[:2], SSIM_WINDOW_PX - 1
    rows = max(4 * spare, _STRIP_PIXELS // width)  # A strip's maps stay in the processor's cache.
    total = count = 0.0
    for top in range(0, height - spare, rows):
        found = _similarity(first[top : top + rows + spare], other[top : top + rows + spare])
        found = found if windows is None else found[windows[top : top + rows]]
        total, count = total + found.sum(dtype=np.float64), count + found.size
    return float(total / count)


def _similarity(first: Field, other: Field) -> Field:
    def mean(values: Field) -> Field:
        edge = SSIM_WINDOW_PX // 2
        return cv2.sepFilter2D(values, -1, _GAUSSIAN, _GAUSSIAN)[edge:-edge, edge:-edge]

    # Sums and differences need four blurs where the two pictures would need five. They are taken
    # about their level, as single precision would lose the variance of a bright flat area.
    total, gap = np.add(first, other, dtype=np.float32), np.subtract(first, other, dtype=np.float32)
    levels = total.mean(), gap.mean()
    total -= levels[0]
    gap -= levels[1]
    means = mean(total), mean(gap)
    total_spread, gap_spread = (
        mean(its * its) - level * level for its, level in zip((total, gap), means, strict=True)
    )
    total_power, gap_power = ((its + level) ** 2 for its, level in zip(means, levels, strict=True))
    brightness = (total_power - gap_power + 2 * _C1) / (total_power + gap_power + 2 * _C1)
    structure = (total_spread - gap_spread + 2 * _C2) / (total_spread + gap_spread + 2 * _C2)
    return np.asarray(brightness * structure)
