"""Turning a reference and its kept frames into samples."""

import math
from collections.abc import Iterator, Sequence
from heapq import merge
from typing import Any

import cv2
import numpy as np

from curate.export.files.writer import Blob, Clean, Sample
from curate.export.options import Options, thickness_of
from curate.export.pairs import Batch, density_of
from curate.export.pictures.find_clocks import SURELY_TEXT, find_clocks
from curate.export.pictures.label_columns import Columns
from curate.export.pictures.mask_and_crop import Framing
from curate.export.pictures.realign import Realigner
from curate.labels.calibration import Calibration, Rectifier
from curate.project.decisions import load_decisions
from curate.project.findings import masked_cells
from curate.project.frames import load_frames
from curate.project.integrity import refuse_damage
from curate.project.labels import Label, LabelKind, load_labels
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import FrameRow
from curate.select.settings import settings_of
from smokekit.arrays import Mask, Picture, Region, size_of
from smokekit.errors import SmokepairError
from smokekit.imaging.borders import black_border
from smokekit.meter.meter import Meter
from smokekit.meter.pyramid import build_pyramid
from smokekit.video.footage import Frame
from smokekit.video.stereo import EYES


class TakeSource:
    """What is read once for a take, however many references it has."""

    def __init__(self, project: Project, take_id: int) -> None:
        self.take = project.take(take_id)
        self.pictures = TakePictures(project, self.take)
        with project.index.read() as connection:
            self.frames = {frame.ordinal: frame for frame in load_frames(connection, take_id)}
            decisions = load_decisions(connection, take_id)
        self.ignored, self.settings = decisions.ignored, settings_of(project, self.take, decisions)
        self.masked = masked_cells(self.frames.values())


class Renderer:
    """One batch. `frames` belongs to one thread, and any number may call `samples`."""

    def __init__(
        self,
        project: Project,
        batch: Batch,
        source: TakeSource,
        lender: TakeSource,
        options: Options,
        columns: Columns,
    ) -> None:
        self._batch, self._source, self._columns = batch, source, columns
        self._lender = lender.take
        reference = lender.pictures.frame(batch.reference.ordinal)
        refuse_damage(lender.take, reference)
        count = len(reference.eyes)
        self._eyes = [
            eye for eye in range(count) if count == 1 or options.eye in ("both", EYES[eye])
        ]
        self._names = EYES if count == 2 else ("mono",)
        self._probes = {frame.ordinal: frame for frame in source.pictures.read(self._telling())}
        clocks = [
            find_clocks(picture, [frame.eyes[eye] for frame in self._probes.values()])
            for eye, picture in enumerate(reference.eyes)
        ]
        labels = load_labels(project, batch.reference)
        self._realigners: dict[int, Realigner] = {}
        try:
            self._framing = self._frame(reference, clocks, labels, options)
        except SmokepairError as error:
            raise SmokepairError(f"{batch.take.name} cannot be exported: {error}.") from error
        self.has_clock = any(mask.any() for mask in clocks)
        pictures = {eye: reference.eyes[eye] for eye in self._eyes}
        self._cleans = {
            eye: Clean(self._framing.picture(eye, picture), options.layout)
            for eye, picture in pictures.items()
        }
        self._meters = {
            eye: Meter(build_pyramid(picture), source.ignored)
            for eye, picture in pictures.items()
            if options.transmission
        }
        self._shared = {eye: columns.shared(self._framing, eye, labels) for eye in self._eyes}

    def frames(self) -> Iterator[tuple[FrameRow, Frame]]:
        """Yield the batch's frames in order."""
        rows = {row.ordinal: row for row in self._batch.rows}
        held, self._probes = self._probes.values(), {}
        rest = self._source.pictures.read(rows.keys() - {frame.ordinal for frame in held})
        for frame in merge(held, rest, key=lambda frame: frame.ordinal):
            yield rows[frame.ordinal], frame

    def samples(self, row: FrameRow, frame: Frame) -> list[Sample]:
        """Return a sample for each eye, or none if re-aligning fails its check."""
        batch, samples = self._batch, []
        refuse_damage(batch.take, frame)
        pair_id = f"{batch.take.id:04}-{row.ordinal:06}"
        reference = f"{batch.take.id:04}-{batch.reference.take_id:04}-{batch.reference.ordinal:06}"
        for eye in self._eyes:
            smoky: Picture | None = frame.eyes[eye]
            if self._shift_px(row):
                smoky = self._realigners[eye].correct(frame.eyes[eye])
            if smoky is None:
                return []
            files, facts = self._shared[eye]
            files = self._cleans[eye].paired_with(self._framing.picture(eye, smoky)) | files
            if self._meters:
                files["transmission"] = self._transmission(eye, smoky)
            record = self._record(row)
            if self._columns.stereo:
                record |= {"eye": self._names[eye], "pair_id": pair_id}
            side = "" if len(self._names) == 1 else f"-{self._names[eye]}"
            samples.append(
                Sample(pair_id + side, batch.split, reference + side, files, record | facts)
            )
        return samples

    def _frame(
        self, reference: Frame, clocks: list[Mask], labels: list[Label], options: Options
    ) -> Framing:
        """Return the batch's framing, and get ready to re-align its frames if any need it."""
        fixed = [mask | _covered(mask, self._source.ignored) for mask in clocks]
        shift_px = max(self._shift_px(row) for row in self._batch.rows)
        margin_px = math.ceil(2 * shift_px) + 4 if shift_px else 0
        for eye, picture in enumerate(reference.eyes if margin_px else ()):
            # What stays with the camera is carried along when the scene is moved back.
            stays = (fixed[eye] | black_border(picture)).astype(np.uint8)
            fixed[eye] = cv2.dilate(stays, np.ones((2 * margin_px + 1,) * 2, np.uint8)) > 0
            self._realigners[eye] = Realigner(picture, fixed[eye], self._source.settings.warp_px)
        known = next((label.facts for label in labels if label.kind == LabelKind.CALIBRATION), None)
        rectifier = Rectifier(Calibration.of(known), size_of(clocks[0])) if known else None
        hidden = [mask & (options.clock != "keep") for mask in fixed]
        for eye, cells in enumerate(self._source.masked.get(self._batch.reference, ())):
            size, how = size_of(clocks[eye]), cv2.INTER_NEAREST_EXACT
            hidden[eye] |= cv2.resize(cells.astype(np.uint8), size, interpolation=how) > 0
        return Framing(hidden, clocks, margin_px, rectifier, options)

    def _shift_px(self, row: FrameRow) -> float:
        """Return by how much a frame is to be re-aligned: 0 if it is not."""
        return self._source.frames[row.ordinal].realign_px

    def _telling(self) -> set[int]:
        """Return the frames that show a clock best: the first, the last and the thickest."""
        if self._source.take.summary.get("overlay_chance", 1.0) < SURELY_TEXT:
            return set()
        rows = [row for row in self._batch.rows if not row.failed_check] or self._batch.rows
        thickest = max(rows, key=density_of)
        return {rows[0].ordinal, rows[-1].ordinal, thickest.ordinal, rows[len(rows) // 3].ordinal}

    def _transmission(self, eye: int, smoky: Picture) -> Blob:
        through = self._meters[eye].read([build_pyramid(smoky)], thorough=False)[0].transmission
        levels = cv2.convertScaleAbs(cv2.resize(through, size_of(smoky)), alpha=255)
        return Blob.of(self._framing.smooth_map(eye, levels))

    def _record(self, row: FrameRow) -> dict[str, Any]:
        listed = self._batch.take.settings.get("pairs")
        return {
            "scene": self._batch.take.scene,
            "take": self._batch.take.name,
            "frame": row.ordinal,
            "time_s": round(row.time_s, 6),
            "density": density_of(row),
            "thickness": thickness_of(density_of(row)),
            "origin": row.origin,
            "reference_take": self._lender.name,
            "reference_frame": row.reference_ordinal,
            "source_file": listed[row.ordinal]["file"] if listed else "",
            "failed_check": row.failed_check or "",
            "realigned_px": round(self._shift_px(row), 2),
        }


def _covered(like: Mask, regions: Sequence[Region]) -> Mask:
    mask, (height, width) = np.zeros_like(like), like.shape
    for left, top, right, bottom in regions:
        mask[
            round(top * height) : round(bottom * height), round(left * width) : round(right * width)
        ] = True
    return mask
