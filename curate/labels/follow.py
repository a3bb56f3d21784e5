"""Labels follow a take to its new reference, if that shows the same still view."""

from collections.abc import Collection
from dataclasses import replace

from curate.measure.stored import read_frame
from curate.project.frames import references_in_use
from curate.project.labels import load_labels, write_labels
from curate.project.project import Project
from curate.project.records import FrameId, Take
from curate.project.schema import labels
from curate.select.comparison import comparison_of
from curate.select.settings import Settings
from smokekit.arrays import Region


def follow_labels(
    project: Project, take: Take, before: Collection[FrameId], ignored: Collection[Region]
) -> list[str]:
    """Move labels from frames that have ceased to be references. Name those that cannot follow.

    `before` are the take's earlier references. One that another take still uses keeps a copy.
    """
    labelled = {label.frame for label in load_labels(project)}
    if not (mine := {frame for frame in labelled if frame.take_id == take.id or frame in before}):
        return []
    now = references_in_use(project, [take.id], kept=False)
    if not now or not (earlier := sorted(mine - set(now))):
        return []
    in_use = references_in_use(project, [other.id for other in project.takes()], kept=False)
    stranded = []
    for old in (frame for frame in earlier if frame in before or frame not in in_use):
        targets = [new for new in now if _same_view(project, old, new, ignored)]
        carried = load_labels(project, old)
        held = {(label.frame, label.eye, label.kind, label.name) for label in load_labels(project)}
        copies = [replace(label, frame=new) for new in targets for label in carried]
        fresh = [
            label
            for label in copies
            if (label.frame, label.eye, label.kind, label.name) not in held
        ]
        with project.index.write() as connection:
            write_labels(connection, fresh)
            if targets and fresh == copies and old not in in_use:
                its = labels.c.take_id == old.take_id, labels.c.ordinal == old.ordinal
                connection.execute(labels.delete().where(*its))
        if not targets:
            stranded.append(
                f"The labels on frame {old.ordinal} cannot follow to the new reference, because "
                "the camera or the scene has moved. Label the new one, or go back to the old one."
            )
    return stranded


def _same_view(project: Project, old: FrameId, new: FrameId, ignored: Collection[Region]) -> bool:
    from smokekit.meter.meter import Meter
    from smokekit.meter.pyramid import build_pyramid

    first, second = (read_frame(project, frame).eyes for frame in (old, new))
    if [eye.shape for eye in first] != [eye.shape for eye in second]:
        return False
    readings = [
        Meter(build_pyramid(known), list(ignored)).read([build_pyramid(seen)])[0]
        for seen, known in zip(first, second, strict=True)
    ]
    # A take's own thresholds may be wide, but a label must fit to the pixel.
    found, strict = comparison_of(readings), Settings()
    return (
        found.shift_px + found.shift_stderr_px <= strict.moved_px
        and found.warp_px <= strict.warp_px
        and found.changed_share <= strict.changed_share
    )
