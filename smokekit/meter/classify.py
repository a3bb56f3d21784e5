"""From the network's chances to findings, with a second look at what smoke can hide from it."""

from collections.abc import Callable

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture
from smokekit.meter.alignment import Movement, undo
from smokekit.meter.close_up import changed_spots
from smokekit.meter.colour import off_colour
from smokekit.meter.maps import Map
from smokekit.meter.pyramid import Pyramid
from smokekit.meter.reading import Finding
from smokekit.meter.sunlight import sunlit_cells
from smokekit.meter.unveil import unveil

PairMaps = Callable[[list[Picture], list[Picture]], Field]

LIKELY = 0.5
WIDE_SHARE = 0.5
"""Smoke over more of the picture than this is a haze, and not a plume."""

# The chance at which a cell gets each finding, from the plumes benchmark.
_NAMED_FROM = {Map.SMOKE: 0.5, Map.REFERENCE_SMOKE: 0.75, Map.LIGHT: 0.8, Map.FOCUS: 0.5}
# From the spoils benchmark.
_SURELY_OBJECT = 0.9  # A patch of likely cells is an object only if one of them reaches this.
_HINT_CELLS = (5, 5)
_UNVEILED_DENSITIES = (0.2, 0.93)
_LEAST_COLOUR_DENSITY = 0.6
_MOST_CLOSE_UP_DENSITY = 0.7
_PLUME_CELLS, _PLUME_OPACITY = (9, 9), 0.22
_PLAIN_SHARE = 0.03  # With this much changed, a closer look would add nothing.


def well_inside(usable: Mask) -> Mask:
    """Return the usable cells that do not touch an unusable one."""
    return np.asarray(cv2.erode(usable.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0)


def first_look(maps: Field, usable: Mask) -> Picture:
    """Return the findings of the network's maps."""
    findings, inside = np.where(usable, 0, Finding.UNUSED).astype(np.uint8), well_inside(usable)
    for kind, least in _NAMED_FROM.items():
        findings[inside & (maps[kind] > least)] |= int(Finding[kind.name])
    findings[_objects(maps, inside)] |= int(Finding.OBJECT)
    return findings


def second_look(
    frame: Pyramid, reference: Pyramid, maps: Field, usable: Mask, movement: Movement, run: PairMaps
) -> tuple[Picture, float]:
    """Return more findings, and the strongest hint of an object behind haze.

    The frame's small picture must already lie on the reference's.
    """
    hint = 0.0
    opacity, inside = maps[Map.OPACITY].clip(0, 1), well_inside(usable)
    density, objects = opacity[usable].mean(), _objects(maps, inside)
    findings, smalls = np.zeros(usable.shape, np.uint8), (frame.small, reference.small)
    if (maps[Map.SMOKE][usable] > LIKELY).mean() > WIDE_SHARE:
        findings[sunlit_cells(*smalls, usable)] |= int(Finding.LIGHT)
        if _UNVEILED_DENSITIES[0] < density < _UNVEILED_DENSITIES[1]:
            bare = unveil(*smalls, opacity, usable)
            again = run([bare], [reference.small])[0]
            objects = objects if objects.any() else _objects(again, inside)
            hint = max(
                cv2.blur(chances[Map.OBJECT] * inside, _HINT_CELLS).max()
                for chances in (maps, again)
            )
        if density > _LEAST_COLOUR_DENSITY:
            objects |= off_colour(*smalls, 1 - opacity) & inside
    rows, columns = usable.shape
    cells = {(x, y): (int(y * (rows - 1)), int(x * (columns - 1))) for x, y in movement.misfits}
    # Close up, the edge of a jet looks like an object's.
    skipped = objects | (cv2.blur(opacity, _PLUME_CELLS) > np.median(opacity) + _PLUME_OPACITY)
    spots = {spot: float(opacity[cell]) for spot, cell in cells.items() if not skipped[cell]}
    finer = frame.detail.shape[1] > 1.2 * frame.small.shape[1]
    if spots and finer and density < _MOST_CLOSE_UP_DENSITY and objects.mean() < _PLAIN_SHARE:
        detail = undo(frame.detail, movement.motion) if movement.shift_px > 0.15 else frame.detail
        for spot in changed_spots(spots, detail, reference.detail, run):
            row, column = cells[spot]
            objects[row : row + 2, column : column + 2] = True
    findings[objects] |= int(Finding.OBJECT)
    return findings, float(hint)


def _objects(maps: Field, inside: Mask) -> Mask:
    chance = maps[Map.OBJECT] * inside
    _, patches = cv2.connectedComponents((chance > LIKELY).astype(np.uint8))
    return np.isin(patches, patches[chance > _SURELY_OBJECT])
