"""A reference's masks, made by clicks and a brush, and maps that were made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from curate.labels.segmenter import DEFAULT_SEGMENTER, Click, segmenter
from curate.project.labels import BRUSHED, IMPORTED, Label, LabelKind, load_labels, store_labels
from curate.project.pictures import TakePictures
from curate.project.project import Project, clean_name
from curate.project.records import FrameId
from smokekit.arrays import Field, Mask, Picture, size_of
from smokekit.errors import Remedy, SmokepairError
from smokekit.video.pictures.maps import decode, encode, read_map

_TINT = (255, 200, 0)


@dataclass(frozen=True)
class Stroke:
    """A line of the brush, through pixels of the picture."""

    points: Sequence[tuple[float, float]]
    radius_px: float
    adds: bool

    def paint(self, mask: Picture) -> None:
        """Draw it on a mask of 0 and 255."""
        places = [(round(x), round(y)) for x, y in self.points]
        for start, end in pairwise([places[0], *places]):
            cv2.line(mask, start, end, 255 * self.adds, max(1, round(2 * self.radius_px)))


class Labeller:
    """Labels one eye of one reference. Every change is stored at once."""

    def __init__(self, project: Project, reference: FrameId, eye: int = 0) -> None:
        take = project.take(reference.take_id)
        eyes = TakePictures(project, take).frame(reference.ordinal).eyes
        if eye >= len(eyes):
            raise SmokepairError(f"{take.name} has no right eye.")
        self._project, self._reference, self._eye, self.picture = project, reference, eye, eyes[eye]

    def stored(self, kind: LabelKind, name: str = "") -> Label | None:
        """Return a label that it has."""
        mine = (self._eye, kind, name)
        labels = load_labels(self._project, self._reference)
        return next(
            (label for label in labels if (label.eye, label.kind, label.name) == mine), None
        )

    def click(self, name: str, clicks: Sequence[Click], model: str = DEFAULT_SEGMENTER) -> Mask:
        """Make a mask from all its clicks. The brush's earlier strokes are drawn over it again."""
        self._check_inside([click[:2] for click in clicks])
        mask = segmenter(model).segment(self.picture, clicks).astype(np.uint8) * 255
        before = self.stored(LabelKind.MASK, clean_name(name))
        strokes = before.facts.get("strokes", []) if before else []
        for stroke in strokes:
            Stroke(**stroke).paint(mask)
        made_by = Path(model).name if Path(model).is_dir() else model
        return self._store_mask(
            name, mask, {"made_by": made_by, "points": clicks, "strokes": strokes}
        )

    def add_click(self, name: str, click: Click) -> Mask:
        """Make a mask again with one more click."""
        before = self.stored(LabelKind.MASK, clean_name(name))
        if before and before.facts["made_by"] == IMPORTED:
            raise SmokepairError(
                "A click would replace the imported mask; use the brush, or remove it."
            )
        return self.click(name, [*(before.facts.get("points", []) if before else []), click])

    def brush(self, name: str, strokes: Sequence[Stroke]) -> Mask:
        """Correct a mask, or draw a new one."""
        if any(not 0 < stroke.radius_px < max(self.picture.shape) for stroke in strokes):
            raise SmokepairError("The brush needs a radius above 0 and smaller than the picture.")
        self._check_inside([point for stroke in strokes for point in stroke.points])
        before = self.stored(LabelKind.MASK, clean_name(name))
        mask = decode(before.image) if before else np.zeros(self.picture.shape[:2], np.uint8)
        facts: dict[str, Any] = before.facts if before else {"made_by": BRUSHED}
        for stroke in strokes:
            stroke.paint(mask)
        drawn = [*facts.get("strokes", []), *map(vars, strokes)]
        return self._store_mask(name, mask, facts | {"strokes": drawn})

    def import_mask(self, name: str, path: Path) -> Mask:
        """Take a mask from a file, in which the thing is not black."""
        return self._store_mask(
            name, as_mask(self._read(path)) * np.uint8(255), {"made_by": IMPORTED}
        )

    def import_depth(self, path: Path, unit_mm: float = 1.0, rectified: bool = False) -> Field:
        """Take depths from a file, made on the recorded picture or on the `rectified` one."""
        depth = as_depth(self._read(path), path, unit_mm)
        labels = load_labels(self._project, self._reference)
        if rectified and all(label.kind != LabelKind.CALIBRATION for label in labels):
            raise SmokepairError(
                "That reference is not rectified yet. Making its depth rectifies it.",
                Remedy.LABEL_DEPTH,
            )
        facts = {"made_by": IMPORTED, "rectified": rectified}
        self._store(LabelKind.DEPTH, "", facts, encode(depth))
        return depth

    def _read(self, path: Path) -> Field:
        found = read_map(path)
        if found.shape[:2] != self.picture.shape[:2]:
            sizes = *size_of(found), *size_of(self.picture)
            raise SmokepairError(f"{path} is " + "{}×{} but the reference is {}×{}.".format(*sizes))
        return found

    def _check_inside(self, points: Sequence[Sequence[float]]) -> None:
        width, height = size_of(self.picture)
        for x, y in points:
            if not (0 <= x < width and 0 <= y < height):
                raise SmokepairError(
                    f"{x:g},{y:g} is outside the picture, which is {width}×{height}."
                )

    def _store_mask(self, name: str, mask: Picture, facts: dict[str, Any]) -> Mask:
        if not mask.any():
            raise SmokepairError(f"That leaves the mask “{name}” empty, so it was not stored.")
        self._store(LabelKind.MASK, clean_name(name), facts, encode(mask))
        return mask > 0

    def _store(self, kind: LabelKind, name: str, facts: dict[str, Any], image: bytes) -> None:
        store_labels(self._project, [Label(self._reference, self._eye, kind, name, facts, image)])


def tinted(picture: Picture, mask: Mask) -> Picture:
    """Return a picture with a mask drawn over it."""
    shown = picture.copy()
    shown[mask] = picture[mask] // 2 + np.array(_TINT, np.uint8) // 2
    outlines = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(shown, outlines, -1, _TINT)


def as_mask(values: Field) -> Mask:
    """Return where a map is neither black nor transparent."""
    planes = np.atleast_3d(values)
    if planes.shape[2] == 4 and planes[..., 3].min() != planes[..., 3].max():
        return np.asarray(planes[..., 3] > 0)
    level = planes[..., :3].max(2)
    # Soft edges and JPEG's ripples are not the thing, but small class numbers are.
    return np.asarray(level > (level.max() / 2 if len(np.unique(level)) > 16 else 0))


def as_depth(values: Field, path: Path, unit_mm: float = 1.0) -> Field:
    """Return a map of depths in millimetres, 0 where unknown."""
    if values.ndim != 2 or values.dtype.itemsize == 1:
        raise SmokepairError(f"{path} is not a depth map: it needs one channel of 16 bits or more.")
    if not 0 < unit_mm < 1e6:
        raise SmokepairError(f"A depth map's unit cannot be {unit_mm:g} mm.")
    depth = values.astype(np.float32) * np.float32(unit_mm)
    return np.where(np.isfinite(depth) & (depth > 0), depth, np.float32(0))
