"""What a technician should be told about a take's references."""

from collections.abc import Sequence

from curate.measure.measurements import Measurements
from curate.project.records import FrameId
from curate.select.references.stretches import Stretches

HAZY_ALONE = 0.35
"""A frame that reads denser than this by itself is pointed out, and never refused for it."""

_MOST_REMARKS = 6


def reference_remarks(
    stretches: Stretches, measurements: Measurements, left_over: Sequence[FrameId]
) -> list[str]:
    """Return sentences. `left_over` are the frames in which other takes show smoke."""
    if stretches.no_reference:
        remarks = [str(stretches.no_reference)]
        if clearest := stretches.stand_in:
            remarks.append(f"Its densities are against its clearest frame, {clearest.ordinal}.")
        return remarks
    remarks = [
        f"Frame {frame.ordinal} holds leftover smoke, as another take shows, "
        + ("and so does every pair's clean picture." if used else "so it is no reference.")
        for frame in left_over
        for used in [frame in stretches.references]
    ]
    for frame, reference in sorted(stretches.references.items()):
        name, own = f"Its reference, frame {frame.ordinal},", frame.take_id == measurements.take_id
        if reference.masked is not None:
            share = reference.masked.mean()
            remarks.append(f"{name} has hazy or changing places, so {share:.1%} is masked.")
        if not reference.is_clean:
            remarks.append(f"{name} holds smoke, as other frames show.")
        elif own and measurements.haze(frame.ordinal) > HAZY_ALONE:
            remarks.append(f"{name} looks hazy by itself: check that it is clean.")
    return remarks[:_MOST_REMARKS]
