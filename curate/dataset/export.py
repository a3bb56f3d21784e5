"""The default export: at once a BasicSR paired set and a Hugging Face image folder."""

import json
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2

from common.arrays import Picture
from common.errors import SmokepairError
from common.progress import Progress, silent
from common.words import count
from curate.dataset.destination import check_destination, staged
from curate.dataset.pairs import select_pairs
from curate.index.frames import list_frames
from curate.index.project import Project
from curate.index.records import FrameRow, Take
from curate.pictures import TakePictures
from curate.selection.rules import hash_distance
from curate.selection.source import perceptual_hash
from smoke.meter.look import look_at
from video.footage import Frame
from video.stereo import EYES

FORMATS = ("default",)

_SAME_PICTURE_BITS = 8


@dataclass(frozen=True)
class Exported:
    """What an export wrote."""

    out: Path
    pairs: int
    scenes: int
    remarks: list[str]

    def describe(self) -> list[str]:
        """Return the closing sentences."""
        head = f"Exported {count(self.pairs, 'pair')} from {count(self.scenes, 'scene')}"
        return [f"{head} to {self.out}.", *self.remarks]


@dataclass(frozen=True)
class _Pair:
    take: Take
    row: FrameRow
    smoky: Frame
    clean: list[bytes]
    reference_take: str


def export(project: Project, out: Path, progress: Progress = silent) -> Exported:
    """Write every kept frame with its reference. `out` must be new, empty or an earlier export."""
    check_destination(out)
    selection = select_pairs(project, progress)
    if not selection.size:
        raise SmokepairError(
            " ".join([f"{project.root} has no pairs to export.", *selection.remarks])
        )
    stereo = any(take.layout != "mono" for take, _ in selection.takes)
    workers = min(8, os.cpu_count() or 1)
    with staged(out) as folder, ThreadPoolExecutor(workers) as pool:
        split = folder / "train"
        for side in ("smoky", "clean"):
            (split / side).mkdir(parents=True)
        pending: deque[Future[list[dict[str, Any]]]] = deque()
        lines = []
        pairs = (
            pair for take, rows in selection.takes for pair in _read_pairs(project, take, rows)
        )
        for done, pair in enumerate(pairs, 1):
            pending.append(pool.submit(_write_pair, split, pair, stereo))
            # The queue is short because each waiting pair holds whole pictures.
            while len(pending) > (2 * workers if done < selection.size else 0):
                lines += [json.dumps(row) + "\n" for row in pending.popleft().result()]
            progress("Exporting", done, selection.size)
        (split / "metadata.jsonl").write_text("".join(lines), "utf-8", newline="\n")
    scenes = {take.scene for take, _ in selection.takes}
    return Exported(out, selection.size, len(scenes), selection.remarks)


def _read_pairs(project: Project, take: Take, rows: list[FrameRow]) -> Iterator[_Pair]:
    pictures = TakePictures(project, take)
    for (take_id, at), group in groupby(
        rows, lambda row: (row.reference_take_id, row.reference_ordinal)
    ):
        assert take_id is not None and at is not None
        lender = project.take(take_id)
        reference = (pictures if take_id == take.id else TakePictures(project, lender)).frame(at)
        for row in list_frames(project, take_id):
            if row.ordinal == at:
                _verify(lender, row, reference)
        clean = [_png(eye) for eye in reference.eyes]
        kept = list(group)
        for row, frame in zip(kept, pictures.read(row.ordinal for row in kept), strict=True):
            yield _Pair(take, row, frame, clean, lender.name)


def _verify(take: Take, row: FrameRow, frame: Frame) -> None:
    found = perceptual_hash(look_at(frame.eyes[0]).small)
    if frame.fault or hash_distance(found, row.phash) > _SAME_PICTURE_BITS:
        raise SmokepairError(
            f"Frame {row.ordinal} of {take.name} is no longer the picture that was measured: "
            f"the files in {take.folder} were changed or damaged."
        )


def _png(picture: Picture) -> bytes:
    return cv2.imencode(".png", picture)[1].tobytes()


def _write_pair(split: Path, pair: _Pair, stereo: bool) -> list[dict[str, Any]]:
    take, row = pair.take, pair.row
    _verify(take, row, pair.smoky)
    pair_id = f"{take.id:04}-{row.ordinal:06}"
    eyes = EYES if len(pair.clean) == 2 else ("mono",)
    records = []
    for eye, smoky, clean in zip(eyes, pair.smoky.eyes, pair.clean, strict=True):
        name = f"{pair_id}.png" if eye == "mono" else f"{pair_id}-{eye}.png"
        (split / "smoky" / name).write_bytes(_png(smoky))
        (split / "clean" / name).write_bytes(clean)
        record = {
            "smoky_file_name": f"smoky/{name}",
            "clean_file_name": f"clean/{name}",
            "scene": take.scene,
            "take": take.name,
            "frame": row.ordinal,
            "time_s": round(row.time_s, 6),
            "density": round(row.density or 0.0, 4),
            "origin": row.origin,
            "reference_take": pair.reference_take,
            "reference_frame": row.reference_ordinal,
            "failed_check": row.failed_check or "",
        }
        records.append(record | ({"eye": eye, "pair_id": pair_id} if stereo else {}))
    return records
