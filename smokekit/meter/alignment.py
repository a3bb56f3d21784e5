"""Movement against the reference, of the whole picture and of small parts, through smoke.

In each small window, the frame's texture is fitted as a·J + b·∂J/∂x + c·∂J/∂y. Smoke only changes
a, while a shift of d pixels makes (b, c) = −a·d.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture, size_of

_TILE_PX = 8
_WINDOW_TILES = 3
_LINEAR_PX = 0.35  # The fit reads shifts larger than this short, so they are undone and refitted.
_NOISE = 0.25**2  # The least variance that rounding and compression leave in the texture band.
_STRONG, _OVER_NOISE = 1.0, 9.0  # Variances of texture: through the smoke, and in the reference.
_MISFIT = 4.5  # Times the usual residual. From the spoils benchmark and the fog chamber.
_NOTICEABLE_WARP_PX = 0.3
_TO_LINEAR = (255 * (np.arange(256) / 255) ** 2.2).astype(np.float32)
_INDEPENDENT_PIXELS = 25  # In a window, after smoothing and compression.


@dataclass(frozen=True)
class Movement:
    """How a frame lies against its reference. Lengths are in pixels of the detail picture."""

    motion: Field
    """The 2×3 matrix that takes a place in the reference to its place in the frame."""
    shift_px: float
    """That motion's root mean square over the picture."""
    shift_stderr_px: float
    """Infinite where too little of the scene shows."""
    warp: Field
    """For each window, the local shift that is beyond doubt once the whole picture's is undone."""
    sharpness: float
    """How much of the finest texture is left, as a share of how much of the coarser is."""
    residual: Field
    """For each window, the texture in grey levels that smoke does not explain."""
    misfits: list[tuple[float, float]]
    """A few places that fit far worse than the rest, as shares of the width and height."""


@dataclass(frozen=True)
class _Windows:
    gain: Field
    shift: Field
    gain_only_left: Field
    left: Field
    energy: Field


def _texture(grey: Picture) -> Field:
    fine = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 1.0)
    return cv2.subtract(fine, cv2.blur(fine, (9, 9)))


def _finest(grey: Picture) -> Field:
    pixels = grey.astype(np.float32)
    return cv2.subtract(pixels, cv2.GaussianBlur(pixels, (5, 5), 0.8))


def _linear(detail: Picture) -> Field:
    return cv2.cvtColor(cv2.LUT(detail, _TO_LINEAR), cv2.COLOR_BGR2GRAY)


def _channels(detail: Picture) -> tuple[Picture, Picture]:
    """Return a BGR picture's brightness, and its redness at half the size."""
    grey, redness, _ = cv2.split(cv2.cvtColor(detail, cv2.COLOR_BGR2YCrCb))
    return grey, cv2.pyrDown(redness)


def _window_means(field: Field) -> Field:
    rows, columns = (max(1, side // _TILE_PX) for side in field.shape)
    whole = field[: rows * _TILE_PX, : columns * _TILE_PX]
    tiles = cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)
    return cv2.blur(tiles, (_WINDOW_TILES, _WINDOW_TILES))


class _Scale:
    """The reference at one scale, ready to be fitted."""

    def __init__(self, grey: Picture) -> None:
        self.texture = _texture(grey)
        stencil = np.array([[1, -8, 0, 8, -1]], np.float32) / 12
        slopes = [cv2.filter2D(self.texture, -1, kernel) for kernel in (stencil, stencil.T)]
        self._basis = [self.texture, *slopes]
        means = [[_window_means(vector * other) for vector in self._basis] for other in self._basis]
        self.gram: Field = np.moveaxis(np.array(means), (0, 1), (2, 3))
        # Along a straight edge a shift cannot be seen, so it is damped towards none.
        damping = 0.03 * (self.gram[..., 1, 1] + self.gram[..., 2, 2])[..., None, None]
        self._inverse = np.linalg.inv(self.gram + damping * np.diag([0, 1, 1]) + 0.01 * np.eye(3))

    def fit(self, grey: Picture) -> _Windows:
        texture = _texture(grey)
        along = np.dstack([_window_means(texture * part) for part in self._basis])
        energy = _window_means(texture * texture)
        terms = np.einsum("...ij,...j->...i", self._inverse, along)
        left = np.maximum(energy - np.einsum("...i,...i", terms, along), 0)
        gain_only_left = np.maximum(energy - along[..., 0] ** 2 / (self.gram[..., 0, 0] + 0.01), 0)
        gain = terms[..., 0]
        shift = -terms[..., 1:] / np.maximum(gain, 0.02)[..., None]
        return _Windows(gain, shift, gain_only_left, left, energy)

    def shrink(self, usable: Mask) -> Mask:
        """Return the windows that lie wholly in the usable picture."""
        rows, columns = self.gram.shape[:2]
        share = cv2.resize(usable.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.erode(share, np.ones((5, 5), np.uint8)) > 0.99)


class Aligner:
    """Measures frames against one reference."""

    def __init__(self, detail: Picture) -> None:
        self._detail = detail
        reference, redness = _channels(detail)
        self._redness = _Scale(redness)
        self._size = size_of(reference)
        self._fine, self._coarse = _Scale(reference), _Scale(cv2.pyrDown(reference))
        self._finest = _finest(reference)
        self._finest_energy = _window_means(self._finest * self._finest)
        rows, columns = np.indices(self._fine.gram.shape[:2])
        x = (columns + 0.5) * _TILE_PX - self._size[0] / 2
        y = (rows + 0.5) * _TILE_PX - self._size[1] / 2
        one, zero = np.ones_like(x), np.zeros_like(x)
        # How a shift, a zoom and a turn of the camera move each window.
        self._moves = np.stack([np.dstack([one, zero, x, -y]), np.dstack([zero, one, y, x])], 2)

    @cached_property
    def _linear(self) -> tuple[_Scale, _Scale]:
        light = _linear(self._detail)
        return _Scale(light), _Scale(cv2.pyrDown(light))

    def measure(self, detail: Picture, usable: Mask) -> Movement:
        """Return a frame's movement, judged on the cells that `usable` marks."""
        frame, redness = _channels(detail)
        inside = self._fine.shrink(usable)
        windows = self._fine.fit(frame)
        step, stderr, support = self._camera_step(windows, inside)
        pose, aligned = np.zeros(4), frame
        if support < 0.25 or self._extent(step) > 2 * _LINEAR_PX:
            leap = self._leap(frame, usable)
            undone = undo(frame, self._matrix(leap))
            again = self._fine.fit(undone)
            step_again, stderr_again, support_again = self._camera_step(again, inside)
            if support_again > 1.2 * support + 0.01:
                pose, aligned, windows, step, stderr = leap, undone, again, step_again, stderr_again
        for _ in range(4):
            if self._extent(step) < max(_LINEAR_PX, 2 * stderr):
                break
            pose = pose + step
            aligned = undo(frame, self._matrix(pose))
            windows = self._fine.fit(aligned)
            step, stderr, _ = self._camera_step(windows, inside)
        coarse = self._coarse.fit(cv2.pyrDown(aligned))
        if pose.any():
            redness = undo(redness, self._matrix(pose) * [1, 1, 0.5])
        roughly_inside = self._coarse.shrink(usable)
        warp = _either_scale(_warp(windows, inside), _warp(coarse, roughly_inside))
        if warp.max() > _NOTICEABLE_WARP_PX:
            # Smoke in linear light wipes out the dark side of a soft edge, which so seems to move.
            light = _linear(undo(detail, self._matrix(pose)) if pose.any() else detail)
            fits = self._linear[0].fit(light), self._linear[1].fit(cv2.pyrDown(light))
            shifts = np.linalg.norm(fits[0].shift, axis=2), np.linalg.norm(fits[1].shift, axis=2)
            warp = np.minimum(warp, 1.5 * _either_scale(*shifts))
        sharpness = self._sharpness(aligned, windows, coarse, roughly_inside)
        # Steel on tissue may differ from it in nothing but colour.
        misfits = _misfits(windows, inside, 3) + _misfits(
            self._redness.fit(redness), roughly_inside, 1
        )
        residual = np.sqrt(windows.gain_only_left) * inside
        pose = pose + step
        return Movement(
            self._matrix(pose), self._extent(pose), stderr, warp, sharpness, residual, misfits
        )

    def _sharpness(self, frame: Picture, fine: _Windows, coarse: _Windows, inside: Mask) -> float:
        """Compare a fine scale's gain with the coarse one's on strong edges, which codecs keep."""
        finest = _window_means(_finest(frame) * self._finest), self._finest_energy
        energy = self._fine.gram[..., 0, 0]
        inside = inside & (coarse.gain_only_left < 0.25 * coarse.energy)  # Billows have edges too.
        # A soft picture has no finest texture to lose. The next scale is half as telling.
        for moments, power in ((finest, 1), ((fine.gain * energy, energy), 2)):
            together, known = (
                cv2.resize(moment.astype(np.float32), size_of(inside), interpolation=cv2.INTER_AREA)
                for moment in moments
            )
            noise, high = np.quantile(known, [0.3, 0.85])
            strong = inside & (known * coarse.gain.clip(0, 1) ** 2 > _STRONG)
            strong &= known > max(_OVER_NOISE, high)
            known = known - np.minimum(noise, 0.2 * known)
            if strong.sum() >= 8:
                votes = np.sqrt(known[strong])
                kept = (together[strong] / votes).sum() / (votes * coarse.gain[strong]).sum()
                return max(float(kept), 0.0) ** power
        return 1.0

    def _camera_step(self, windows: _Windows, inside: Mask) -> tuple[Field, float, float]:
        """Return the camera's motion, its standard error, and the share of windows that tell."""
        telling = inside & (windows.gain > 0.02) & (windows.left + _NOISE < 0.5 * windows.energy)
        if telling.sum() < 12:
            return np.zeros(4), math.inf, 0.0
        textured = inside & (self._fine.gram[..., 0, 0] > 4 * _NOISE)
        support = float(telling.sum() / max(textured.sum(), telling.sum()))
        picked = np.flatnonzero(telling)[:: 1 + int(telling.sum()) // 1500]
        at = np.unravel_index(picked, telling.shape)
        noise = windows.left[at] + _NOISE + 0.03 * windows.energy[at]
        certainty = self._fine.gram[at][:, 1:, 1:] * (windows.gain[at] ** 2 / noise)[:, None, None]
        moves, shifts = self._moves[at], windows.shift[at][..., None]
        weighed = moves.transpose(0, 2, 1) @ certainty
        normal, pull = weighed @ moves, weighed @ shifts
        trust = np.ones(len(picked))
        for _ in range(4):  # Windows that disagree with the rest hold a thing that moved by itself.
            system = np.tensordot(trust, normal, 1) + 1e-6 * np.eye(4)
            step = np.linalg.solve(system, np.tensordot(trust, pull, 1))
            miss = shifts - moves @ step
            trust = 1 / (1 + 4 * (miss.transpose(0, 2, 1) @ certainty @ miss)[:, 0, 0])
        samples = _INDEPENDENT_PIXELS / _WINDOW_TILES**2 * telling.sum() / len(picked)
        stderr = self._extent(np.sqrt(np.abs(np.diag(np.linalg.inv(system))) / samples))
        return step[:, 0], stderr, support

    def _leap(self, frame: Picture, usable: Mask) -> Field:
        """Return a shift of any size, roughly."""
        known = self._coarse.texture
        size = size_of(known)
        inside = cv2.resize(cv2.erode(usable.astype(np.float32), np.ones((3, 3), np.uint8)), size)
        taper = cv2.createHanningWindow(size, cv2.CV_32F) * inside
        (x, y), _ = cv2.phaseCorrelate(known * taper, _texture(cv2.pyrDown(frame)) * taper)
        return np.asarray(np.nan_to_num([2 * x, 2 * y, 0, 0]))

    def _extent(self, pose: Field) -> float:
        reach = math.hypot(*self._size) / math.sqrt(12)
        return math.hypot(pose[0], pose[1], reach * pose[2], reach * pose[3])

    def _matrix(self, pose: Field) -> Field:
        spin = np.array([[pose[2], -pose[3]], [pose[3], pose[2]]])
        return np.column_stack([np.eye(2) + spin, pose[:2] - spin @ np.array(self._size) / 2])


def undo(picture: Picture, motion: Field, how: int = cv2.INTER_CUBIC) -> Picture:
    """Return a picture moved back by a `Movement.motion`."""
    size = size_of(picture)
    flags = how | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, motion, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _either_scale(fine: Field, coarse: Field) -> Field:
    """Return the larger of two scales' shifts, in the fine one's windows and pixels."""
    return np.maximum(fine, 2 * cv2.resize(coarse, size_of(fine), interpolation=cv2.INTER_NEAREST))


def _warp(windows: _Windows, inside: Mask) -> Field:
    explained = windows.gain_only_left - windows.left
    sure = inside & (windows.gain > 0.05) & (explained > 1.2 * windows.left + 3 * _NOISE)
    # Smoke on one side of an outline can mimic a shift, but never fits as well as a real one.
    sure &= windows.left < 0.2 * windows.energy
    lengths: Field = np.where(sure, np.linalg.norm(windows.shift, axis=2), 0).astype(np.float32)
    # A real warp shows in neighbouring windows too; a compression artefact seldom does.
    return cv2.erode(lengths, np.ones((2, 2), np.uint8))


def _misfits(windows: _Windows, inside: Mask, most: int) -> list[tuple[float, float]]:
    usual = np.median(windows.gain_only_left) + 0.02 * windows.energy + _NOISE
    scores = inside * windows.gain_only_left / usual
    found = []
    for _ in range(most):
        row, column = (int(index) for index in np.unravel_index(scores.argmax(), scores.shape))
        if scores[row, column] > _MISFIT:
            found.append(((column + 0.5) / scores.shape[1], (row + 0.5) / scores.shape[0]))
        scores[max(0, row - 3) : row + 4, max(0, column - 3) : column + 4] = 0
    return found
