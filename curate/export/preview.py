"""What an export would write, before it is run: one pair as it will look, and the size of all."""

from dataclasses import dataclass, replace
from statistics import fmean

from curate.export.files.writer import Sample
from curate.export.options import Options
from curate.export.pairs import Batch, plan_export
from curate.export.pictures.label_columns import Columns
from curate.export.pictures.render import Renderer, TakeSource
from curate.export.snapshot import ProjectSnapshot
from curate.project.frames import list_frames
from curate.project.labels import load_labels
from curate.project.project import Project
from curate.project.records import FrameId, FrameRow, Status
from curate.splits.assign import Splits
from curate.splits.names import TRAIN
from smokekit.arrays import Picture
from smokekit.errors import SmokepairError
from smokekit.video.pictures.maps import decode
from smokekit.words import count, format_bytes

_TRIED = 5


def _render(project: Project, batch: Batch, row: FrameRow, options: Options) -> list[Sample]:
    source, lender = (
        TakeSource(project, batch.take.id),
        TakeSource(project, batch.reference.take_id),
    )
    labels = [label for label in load_labels(project) if label.frame == batch.reference]
    columns = Columns.of(labels, batch.take.layout != "mono", options.transmission)
    renderer = Renderer(project, batch, source, lender, options, columns)
    return renderer.samples(row, source.pictures.frame(row.ordinal))


def exported_pair(project: Project, frame: FrameId, eye: int) -> tuple[Picture, Picture, float]:
    """Return a frame and its reference as the default export has them, and the share masked."""
    rows = list_frames(project, frame.take_id)
    row = next((row for row in rows if row.ordinal == frame.ordinal), None)
    if (
        not row
        or row.reference_take_id is None
        or row.reference_ordinal is None
        or row.density is None
    ):
        raise SmokepairError(f"Frame {frame.ordinal} has no reference, so it cannot be exported.")
    reference = FrameId(row.reference_take_id, row.reference_ordinal)
    mates = [
        other
        for other in rows
        if other is row
        or (
            other.status == Status.KEPT
            and (other.reference_take_id, other.reference_ordinal) == reference
        )
    ]
    batch = Batch(project.take(frame.take_id), reference, mates, TRAIN)
    if not (samples := _render(project, batch, row, Options())):
        raise SmokepairError(f"Frame {frame.ordinal} cannot be re-aligned, so it is left out.")
    sample = samples[eye % len(samples)]
    smoky, clean = (decode(sample.files[role].data) for role in ("smoky", "clean"))
    return smoky, clean, sample.record["masked_share"]


@dataclass(frozen=True)
class Estimate:
    """How large an export would be."""

    pairs: int
    size_bytes: int

    def describe(self) -> str:
        """Return it as a sentence."""
        if not self.pairs:
            return "There are no pairs to export."
        size = format_bytes(self.size_bytes)
        return f"The export will hold {count(self.pairs, 'pair')}, in about {size}."


def estimate_export(project: Project, options: Options) -> Estimate:
    """Count the pairs as they are stored now, and encode a few of them. Nothing is written."""
    takes = project.takes()
    splits = Splits({take.scene: take.split for take in takes if take.split and options.split})
    plan = plan_export(
        ProjectSnapshot(project, [take for take in takes if take.summary], splits, {}), options
    )
    pairs = [(batch, row) for batch in plan.batches for row in batch.rows]
    sizes = []
    for at in {
        (2 * part + 1) * len(pairs) // (2 * _TRIED) for part in range(_TRIED if pairs else 0)
    }:
        batch, row = pairs[at]
        samples = _render(project, replace(batch, rows=[row]), row, options)
        # FFA-Net's layout has each clean picture once.
        times = {"clean": 1 / len(batch.rows)} if options.layout == "ffa-net" else {}
        sizes.append(
            sum(
                len(blob.data) * times.get(role, 1)
                for sample in samples
                for role, blob in sample.files.items()
            )
        )
    return Estimate(len(pairs), round(len(pairs) * fmean(sizes or [0])))
