"""What an export's summary and card say about the pairs that were written."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from curate.export.pictures.label_columns import Columns
from curate.project.frames import references_in_use
from curate.project.labels import load_labels
from curate.project.project import Project
from curate.project.records import FrameId
from smokekit.words import count, listed

Records = Sequence[dict[str, Any]]


def mask_remarks(records: Records) -> list[str]:
    """Say how much of the pictures is blacked out, and in which takes."""
    if not (masked := [record for record in records if record.get("masked_share")]):
        return []
    masked.sort(key=lambda record: record["masked_share"])
    most = {record["take"]: record["masked_share"] for record in masked}
    takes = [f"{most[take]:.1%} in {take}" for take in sorted(most, key=lambda name: -most[name])]
    mean = fmean(record["masked_share"] for record in records)
    return [
        f"Masked in black: {mean:.1%} of all pixels, in {len(masked):,} of "
        f"{count(len(records), 'picture')}. The most in each take: {listed(takes)}."
    ]


def label_remarks(
    project: Project, records: Records, columns: Columns, exported: set[FrameId]
) -> list[str]:
    """Count the pictures that lack a label, and name labels on a frame that is no reference."""
    roles = ({"depth": "depth"} if columns.depth else {}) | columns.masks
    remarks = [
        f"Without the label “{name}”: {count(lacking, 'picture')}."
        for name, role in roles.items()
        if (lacking := sum(not record[f"{role}_file"] for record in records))
    ]
    in_use = references_in_use(project, [take.id for take in project.takes()], kept=False)
    lenders = {frame.take_id for frame in exported}
    return remarks + [
        f"{project.take(frame.take_id).name}: the labels on frame {frame.ordinal} are left out, "
        "as it is no longer a reference."
        for frame in dict.fromkeys(label.frame for label in load_labels(project))
        if frame.take_id in lenders and frame not in in_use
    ]
