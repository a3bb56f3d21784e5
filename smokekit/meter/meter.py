"""The density meter: what smoke, and what else, lies between a frame and its reference."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture
from smokekit.errors import SmokepairError
from smokekit.meter.alignment import Aligner, Movement, undo
from smokekit.meter.close_up import ZOOMS, Spot, cut_patch, shows_change
from smokekit.meter.colour import off_colour
from smokekit.meter.look import CELL_PX, Look, in_cells
from smokekit.parallel import in_order

if TYPE_CHECKING:
    from smokekit.meter.engine import Engine

Region = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture."""

_PLUME_SHARE = 0.01
_THICK = 0.6  # Mean transmission under which colour is checked by itself.
_TOO_THICK_FOR_DETAIL = 0.3
_CERTAIN = 0.85
_BLACK, _PALE_SMOKE = 8, 215  # In grey levels.
_FAINTEST_TEXTURE = 0.8  # In grey levels.
_loading = threading.Lock()


def engine() -> "Engine":
    """Return the networks. The first call imports torch, which takes a second or two."""
    with _loading:
        from smokekit.meter.engine import shared_engine

        return shared_engine()


def warm_up() -> None:
    """Start loading the networks while the caller gets on with reading pictures."""
    threading.Thread(target=engine, name="meter loading").start()


@dataclass(frozen=True)
class Reading:
    """One frame against its reference. Maps have a value for each 4×4 cell of `Look.small`."""

    transmission: Field
    changed: Mask
    """What differs for a reason other than smoke."""
    usable: Mask
    """What is not a black border, burnt-in text or an ignored region."""
    print_chance: float
    """How likely it is that the picture has a black border or burnt-in text at all."""
    density: float
    peak: float
    """The density of the densest region that covers 1% of the picture."""
    contrast: float
    """The frame's contrast as a share of the reference's. Smoke cannot take it above 1."""
    airlight: float
    """The light that the veil adds, as a share of the reference's brightness."""
    shift_px: float
    doubt_px: float
    """The standard error of the shift: infinite where too little of the scene shows."""
    warp_px: float
    spot: tuple[float, float]
    """Where the scene changed most, as shares of the width and height."""
    residual: Field
    """The texture, in grey levels, that smoke does not explain."""

    @property
    def changed_share(self) -> float:
        """The share of the picture that changed."""
        return float(self.changed.mean())


def texture_by_tile(small: Picture) -> Field:
    """Return the strength of a small picture's texture, in grey levels, on a grid of 16×9."""
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).astype(np.float32)
    band = cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2.4)
    return np.sqrt(cv2.resize(band * band, (16, 9), interpolation=cv2.INTER_AREA))


def has_texture(look: Look) -> bool:
    """Whether a picture shows enough for smoke to hide. A blank wall or a lens cap does not."""
    return bool((texture_by_tile(look.small) > _FAINTEST_TEXTURE).mean() > 0.04)


def lone_density(look: Look) -> float:
    """Return a frame's density without a reference. It is far rougher than a `Reading`."""
    learned = float(engine().lone_densities([look.small])[0])
    # Nearly every scene holds something black, and a pale veil lifts it. The network can miss that.
    border = (engine().pair_maps([look.small], [look.small])[0, 2] > 0.5).astype(np.uint8)
    border = cv2.resize(cv2.dilate(border, np.ones((5, 5), np.uint8)), look.small.shape[1::-1])
    darkest = np.quantile(look.small.min(2)[(border == 0) | border.all()], 0.005)
    return max(learned, min(float(darkest - _BLACK) / (_PALE_SMOKE - _BLACK), 1.0))


class Meter:
    """Reads frames against one reference."""

    def __init__(self, reference: Look, ignored: Sequence[Region] = ()) -> None:
        self.reference = reference
        self._aligner = Aligner(reference.detail)
        rows, columns = (side // CELL_PX for side in reference.small.shape[:2])
        self._watched = np.ones((rows, columns), bool)
        for left, top, right, bottom in ignored:
            down = slice(math.floor(top * rows), math.ceil(bottom * rows))
            self._watched[down, math.floor(left * columns) : math.ceil(right * columns)] = False

    def read(self, frames: Sequence[Look], close_up: bool = True) -> list[Reading]:
        """Return a reading for each frame, which must have the reference's size.

        Without `close_up` it is quicker, and may miss a change of a few pixels.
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
        jobs = [partial(self._reading, *one, close_up) for one in zip(frames, maps, strict=True)]
        return list(in_order(jobs)) if len(jobs) > 1 else [jobs[0]()]

    def _reading(self, frame: Look, maps: Field, close_up: bool) -> Reading:
        usable = self._watched & (maps[2] < 0.5)
        if not usable.any():
            usable = self._watched
        movement = self._aligner.measure(frame.detail, usable)
        small = frame.small
        to_small = np.divide(small.shape[1::-1], frame.detail.shape[1::-1])
        if movement.shift_px * to_small[0] > 0.1 and movement.doubt_px < 0.3:
            # Misaligned texture would read as smoke and as change, so the camera is moved back.
            motion = movement.motion * to_small[:, None] / [*to_small, 1]
            small = undo(small, motion)
            maps = engine().pair_maps([small], [self.reference.small])[0]
        if close_up and (maps[1] > _CERTAIN).sum() < 4 and maps[0].mean() > _TOO_THICK_FOR_DETAIL:
            for x, y in self._changes_close_up(frame, movement):
                row, column = int(y * (maps.shape[1] - 1)), int(x * (maps.shape[2] - 1))
                maps[1, row : row + 2, column : column + 2] = 1
        return self._summarise(small, maps, usable, movement, frame.size[0] / frame.detail.shape[1])

    def _changes_close_up(self, frame: Look, movement: Movement) -> list[Spot]:
        spots = movement.misfits
        if not spots or frame.detail.shape[1] < 1.2 * frame.small.shape[1]:
            return []
        detail = undo(frame.detail, movement.motion) if movement.shift_px > 0.15 else frame.detail
        views = list(product(spots, ZOOMS))
        patches = (
            [cut_patch(one, *view) for view in views] for one in (detail, self.reference.detail)
        )
        found = engine().pair_maps(*patches)
        return [spot for (spot, _), maps in zip(views, found, strict=True) if shows_change(maps)]

    def _summarise(
        self, small: Picture, maps: Field, usable: Mask, movement: Movement, to_whole: float
    ) -> Reading:
        rows, columns = usable.shape
        kernel = np.ones((3, 3), np.uint8)
        well_inside = cv2.erode(usable.astype(np.uint8), kernel) > 0
        through = maps[0].clip(0, 1)
        changed = _marked(maps[1] * well_inside)
        if through.mean() < _THICK:
            changed |= off_colour(small, self.reference.small, through) & well_inside
        smoke_only = usable & (cv2.dilate(changed.astype(np.uint8), kernel, iterations=2) == 0)
        counted = smoke_only if smoke_only.sum() > 0.1 * usable.sum() else usable
        contrast = float(maps[0][counted].mean())
        side = max(1, round(math.sqrt(_PLUME_SHARE * usable.size)))
        hidden = cv2.blur((1 - through) * counted, (side, side))
        smoky, clean = (
            in_cells(cv2.cvtColor(one, cv2.COLOR_BGR2GRAY)) for one in (small, self.reference.small)
        )
        added = (smoky - maps[0] * clean)[counted].mean() / max(clean[counted].mean(), 1)
        residual = cv2.resize(movement.residual, (columns, rows), interpolation=cv2.INTER_AREA)
        row, column = np.unravel_index((residual * changed).argmax(), changed.shape)
        changed_at = float((column + 0.5) / columns), float((row + 0.5) / rows)
        return Reading(
            transmission=np.where(usable, through, through[counted].mean()),
            changed=changed,
            usable=usable,
            print_chance=float(maps[2].max()),
            density=float(1 - through[usable].mean()),
            peak=float(hidden.max()),
            contrast=contrast,
            airlight=float(added),
            shift_px=to_whole * movement.shift_px,
            doubt_px=to_whole * movement.doubt_px,
            warp_px=to_whole * movement.warp_px,
            spot=changed_at if changed.any() else movement.warp_at,
            residual=residual,
        )


def _marked(chance: Field) -> Mask:
    """Return the patches of likely cells that hold a nearly certain one."""
    _, patches = cv2.connectedComponents((chance > 0.5).astype(np.uint8))
    return np.isin(patches, patches[chance > _CERTAIN])
