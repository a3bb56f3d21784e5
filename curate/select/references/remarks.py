"""What a technician should be told about a take's references."""

from collections.abc import Sequence
from typing import NamedTuple

from curate.measure.measurements import Measurements
from curate.project.records import FrameId
from curate.select.references.stretches import Stretches

HAZY_ALONE = 0.35
"""A frame that reads denser than this by itself is pointed out, and never refused for it."""

_MOST_REMARKS = 6


class Remark(NamedTuple):
    """A sentence, and whether it casts doubt on a reference."""

    text: str
    doubt: bool


def reference_remarks(
    stretches: Stretches, measurements: Measurements, left_over: Sequence[FrameId]
) -> list[Remark]:
    """Return remarks. `left_over` are the frames in which other takes show smoke."""
    if stretches.no_reference:
        remarks = [Remark(str(stretches.no_reference), True)]
        if clearest := stretches.stand_in:
            remarks.append(
                Remark(f"Its densities are against its clearest frame, {clearest.ordinal}.", False)
            )
        return remarks
    remarks = []
    for frame in left_over:
        used = frame in stretches.references
        outcome = "and so does every pair's clean picture" if used else "so it is no reference"
        remarks.append(
            Remark(
                f"Frame {frame.ordinal} holds leftover smoke, as another take shows, {outcome}.",
                used,
            )
        )
    for frame, reference in sorted(stretches.references.items()):
        name, own = f"Its reference, frame {frame.ordinal},", frame.take_id == measurements.take_id
        if reference.masked is not None:
            share = reference.masked.mean()
            remarks.append(
                Remark(f"{name} has hazy or changing places, so {share:.1%} is masked.", False)
            )
        if not reference.is_clean:
            remarks.append(Remark(f"{name} holds smoke, as other frames show.", True))
        elif own and measurements.haze(frame.ordinal) > HAZY_ALONE:
            remarks.append(Remark(f"{name} looks hazy by itself: check that it is clean.", True))
    return remarks[:_MOST_REMARKS]
