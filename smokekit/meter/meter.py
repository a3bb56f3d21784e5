"""The density meter: what smoke, and what else, lies between a frame and its reference."""

import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture, Region, size_of
from smokekit.errors import SmokepairError
from smokekit.meter.alignment import Aligner, undo
from smokekit.meter.classify import LIKELY, WIDE_SHARE, first_look, second_look, well_inside
from smokekit.meter.engine import Engine, shared_engine
from smokekit.meter.maps import Map
from smokekit.meter.pyramid import Pyramid, in_cells
from smokekit.meter.reading import RESIDUAL_STEPS_A_LEVEL, WARP_STEPS_A_PX, Finding, Reading
from smokekit.parallel import in_order

# From the density benchmark.
_MOST_THROUGH_A_CONTRAST = 3
_DARK_VEILS = (0.05, 0.5)  # Dark smoke's light, as a share of the scene's.
_BLACK, _PALE_SMOKE = 8, 215  # In grey levels.
_FAINTEST_TEXTURE = 0.8  # In grey levels.
_SCREEN_SHARE, _SCREEN_BLACK = 0.85, 25  # Of the picture in one flat colour; in grey levels.
_OTHER_PICTURE_CONTRAST, _OTHER_PICTURE_LIKENESS, _CRISP_TEXTURE = 0.25, 0.2, 2.0
_loading = threading.Lock()


def engine() -> Engine:
    """Return the networks. The first call loads them."""
    with _loading:
        return shared_engine()


def warm_up() -> None:
    """Start loading the networks while the caller gets on with reading pictures."""

    def load() -> None:
        # A short program may end first. Any other fault is raised again by the first real use.
        with suppress(RuntimeError, SmokepairError):
            engine()

    threading.Thread(target=load, name="meter loading").start()


def texture_by_tile(small: Picture) -> Field:
    """Return the strength of a small picture's texture, in grey levels, on a grid of 16×9."""
    band = _split(small)[0]
    return np.sqrt(cv2.resize(band * band, (16, 9), interpolation=cv2.INTER_AREA))


def _split(small: Picture) -> tuple[Field, Field]:
    """Return a small picture's texture, and the brightness that lies under it."""
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).astype(np.float32)
    smooth = cv2.GaussianBlur(grey, (0, 0), 2.4)
    return cv2.GaussianBlur(grey, (0, 0), 0.8) - smooth, smooth


def has_texture(pyramid: Pyramid) -> bool:
    """Whether a picture shows enough for smoke to hide.

    A bare wall or a lens cap does not, nor does a black or blue screen with a few words on it.
    """
    few = pyramid.small[::4, ::4]
    blue, green, red = usual = np.median(few, (0, 1))
    plain = (np.abs(few - usual).max(2) <= 2).mean() > _SCREEN_SHARE
    if plain and max(green, red) < max(_SCREEN_BLACK, blue / 2):
        return False
    return bool((texture_by_tile(pyramid.small) > _FAINTEST_TEXTURE).mean() > 0.04)


def single_frame_density(pyramid: Pyramid) -> float:
    """Return a frame's density without a reference. It is far rougher than a `Reading`."""
    learned = float(engine().single_frame_densities([pyramid.small])[0])
    # Nearly every scene holds something black, and a pale veil lifts it. The network can miss that.
    overlay = engine().pair_maps([pyramid.small], [pyramid.small])[0, Map.OVERLAY]
    border = (overlay > LIKELY).astype(np.uint8)
    border = cv2.resize(cv2.dilate(border, np.ones((5, 5), np.uint8)), pyramid.small.shape[1::-1])
    darkest = np.quantile(pyramid.small.min(2)[(border == 0) | border.all()], 0.005)
    return max(learned, min(float(darkest - _BLACK) / (_PALE_SMOKE - _BLACK), 1.0))


class Meter:
    """Reads frames against one reference."""

    def __init__(self, reference: Pyramid, ignored: Sequence[Region] = ()) -> None:
        self.reference = reference
        self._aligner = Aligner(reference.detail)
        self._texture, self._brightness = _split(reference.small)
        # A few highlights would outvote the rest, so each place's vote is limited.
        self._votes = self._texture / (np.abs(self._texture) + 3)
        self._cell_votes = in_cells(self._votes * self._texture)
        self._cells = _grey_cells(reference.small)
        rows, columns = self._cells.shape
        self._watched = np.ones((rows, columns), bool)
        for left, top, right, bottom in ignored:
            down = slice(math.floor(top * rows), math.ceil(bottom * rows))
            self._watched[down, math.floor(left * columns) : math.ceil(right * columns)] = False

    def read(self, frames: Sequence[Pyramid], thorough: bool = True) -> list[Reading]:
        """Return a reading for each frame, which must have the reference's size.

        If not `thorough` it is quicker, and may miss what smoke hides or a change of a few pixels.
        """
        for frame in frames:
            if frame.size != self.reference.size:
                raise SmokepairError(
                    "The frame is {}×{} but its reference is {}×{}.".format(
                        *frame.size, *self.reference.size
                    )
                )
        maps = engine().pair_maps(
            [frame.small for frame in frames], [self.reference.small] * len(frames)
        )
        jobs = [
            partial(self._reading, *inputs, thorough) for inputs in zip(frames, maps, strict=True)
        ]
        return list(in_order(jobs)) if len(jobs) > 1 else [jobs[0]()]

    def _reading(self, frame: Pyramid, maps: Field, thorough: bool) -> Reading:
        usable = self._watched & (maps[Map.OVERLAY] < LIKELY)
        if not usable.any():
            usable = self._watched if self._watched.any() else ~self._watched
        movement = self._aligner.measure(frame.detail, usable)
        small = frame.small
        to_small = np.divide(small.shape[1::-1], frame.detail.shape[1::-1])
        if movement.shift_px * to_small[0] > 0.2 and movement.shift_stderr_px < 0.3:
            # Misaligned texture would read as smoke and as change, so the camera is moved back.
            motion = movement.motion * to_small[:, None] / [*to_small, 1]
            small = undo(small, motion)
            maps = engine().pair_maps([small], [self.reference.small])[0]
        findings, hint = first_look(maps, usable), 0.0
        if thorough:
            sides = replace(frame, small=small), self.reference
            more, hint = second_look(*sides, maps, usable, movement, engine().pair_maps)
            findings |= more
        to_whole = frame.size[0] / frame.detail.shape[1]
        contrast, brightness = self._against_reference(small, usable)
        if contrast < _OTHER_PICTURE_CONTRAST and self._has_other_texture(small, usable):
            findings[usable] = Finding.OBJECT  # The network would take it for opaque smoke.
        through = self._transmission(maps, usable, contrast, brightness)
        return Reading(
            opacity=_as_bytes(255 * (1 - through)),
            findings=findings,
            difference=_as_bytes(np.abs(_grey_cells(small) - self._cells)),
            warp=_as_bytes(WARP_STEPS_A_PX * to_whole * _peaks(movement.warp, usable)),
            residual=_as_bytes(RESIDUAL_STEPS_A_LEVEL * _peaks(movement.residual, usable)),
            shift_px=round(to_whole * movement.shift_px, 4),
            shift_stderr_px=round(to_whole * movement.shift_stderr_px, 4),
            sharpness=round(movement.sharpness, 4),
            contrast=round(contrast, 4),
            brightness=round(brightness, 4),
            object_hint=round(hint, 3),
            overlay_chance=round(float(maps[Map.OVERLAY].max()), 2),
        )

    def _transmission(self, maps: Field, usable: Mask, contrast: float, brightness: float) -> Field:
        """Return the network's t, held to the whole picture's contrast where that is surer."""
        through: Field = 1 - maps[Map.OPACITY].clip(0, 1)
        dimmed = np.maximum(maps[Map.SMOKE], maps[Map.LIGHT])[usable].mean() > WIDE_SHARE
        veil = (brightness - contrast) / (1 - contrast) if contrast < 1 else 0
        if dimmed and _DARK_VEILS[0] < veil < _DARK_VEILS[1]:
            # The network hedges between dark smoke and less light, and so reads it too thin.
            weights = self._cell_votes * usable + 1e-9
            through = through * (max(contrast, 0) / (np.average(through, weights=weights) + 1e-3))
        # Where nothing is left of the scene, it has nothing to go by.
        most = _MOST_THROUGH_A_CONTRAST * max(contrast, 0.003)
        return np.minimum(through * min(1.0, most / max(float(through[usable].mean()), 1e-3)), 1)

    def _has_other_texture(self, small: Picture, usable: Mask) -> bool:
        """Whether a picture is too crisp for smoke, and yet nothing like the reference."""
        texture = _split(small)[0]
        own, shared = (in_cells(texture * values)[usable] for values in (texture, self._texture))
        known = in_cells(self._texture**2)[usable]
        unlike = shared.sum() < _OTHER_PICTURE_LIKENESS * math.sqrt(own.sum() * known.sum())
        return bool(unlike and np.quantile(own, 0.75) > _CRISP_TEXTURE**2)

    def _against_reference(self, small: Picture, usable: Mask) -> tuple[float, float]:
        """Return a picture's contrast and its brightness, as shares of the reference's."""
        inside = cv2.resize(
            well_inside(usable).astype(np.uint8), size_of(small), interpolation=cv2.INTER_NEAREST
        )
        texture, brightness = _split(small)
        seen, known, bright, usual = (
            cv2.mean(values, inside)[0]
            for values in (
                self._votes * texture,
                self._votes * self._texture,
                brightness,
                self._brightness,
            )
        )
        return (seen + 1e-3) / (known + 1e-3), (bright + 1) / (usual + 1)


def _grey_cells(small: Picture) -> Field:
    return in_cells(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY))


def _peaks(windows: Field, cells: Mask) -> Field:
    """Return a map of the aligner's windows on the grid of cells, without losing a lone peak."""
    reach = math.ceil(windows.shape[1] / cells.shape[1])
    widened = cv2.dilate(windows.astype(np.float32), np.ones((reach, reach), np.uint8))
    return cv2.resize(widened, size_of(cells), interpolation=cv2.INTER_NEAREST_EXACT)


def _as_bytes(values: Field) -> Picture:
    return np.asarray(values.round().clip(0, 255), np.uint8)
