"""Noticing stereo footage that was imported as mono, and correcting a take's layout."""

import sqlalchemy as sa

from curate.project import decisions
from curate.project.clean_frames import borrowers
from curate.project.labels import load_labels
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import LIKE_HALVES, Take
from curate.project.schema import (
    clean_frames,
    earlier_labels,
    frames,
    measurements,
    takes,
    thumbnails,
)
from smokekit.errors import Remedy, SmokepairError
from smokekit.video.like_halves import stereo_layout_of
from smokekit.video.stereo import Layout


def note_like_halves(project: Project, take: Take) -> None:
    """Store whether the two halves of a take's pictures are alike, at its start or its end."""
    footage = TakePictures(project, take).footage
    # The last keyframe is quick to reach, and may be clearer than the first.
    ends = {0, len(footage) - 1 - int(footage.cost[-1])}
    layouts = (stereo_layout_of(frame.eyes[0]) for frame in footage.read(ends))
    found = next(filter(None, layouts), None)
    project.update_take(take.id, settings=take.settings | {LIKE_HALVES: found})


def set_layout(project: Project, take: Take, layout: str, swap_eyes: bool = False) -> None:
    """Say how a take's pictures hold the eyes. It must then be curated, which measures it again.

    Its frames keep their numbers and the decisions about them. Its ignored regions are removed.
    """
    _check(project, take, layout, swap_eyes)
    if (take.layout, take.swap_eyes) == (layout, swap_eyes):
        # Whoever says that it is mono has answered the question.
        project.update_take(take.id, settings=take.settings | {LIKE_HALVES: None})
        return
    with project.index.write() as connection:
        if borrowers(connection, [take.id]):
            raise SmokepairError(
                f"Another take uses a frame of {take.name} as its reference. Give it another first."
            )
        if decisions.load_decisions(connection, take.id).ignored:
            decisions.record(connection, take.id, decisions.Kind.IGNORE, [], [])
        against_it = measurements.c.name.op("GLOB")(f"* reading ???????? {take.id} *")
        connection.execute(
            measurements.delete().where(sa.or_(against_it, measurements.c.take_id == take.id))
        )
        for table in (frames, thumbnails, clean_frames, earlier_labels):
            connection.execute(table.delete().where(table.c.take_id == take.id))
        changes = {
            "layout": layout,
            "swap_eyes": swap_eyes,
            "settings": take.settings | {LIKE_HALVES: None},
            "selected_with": "",
            "summary": {},
        }
        connection.execute(takes.update().where(takes.c.id == take.id), changes)


def _check(project: Project, take: Take, layout: str, swap_eyes: bool) -> None:
    if layout not in list(Layout):
        raise SmokepairError(f"“{layout}” is not one of {', '.join(Layout)}.")
    if take.paired or take.recording:
        raise SmokepairError(f"{take.name} is {'a paired set' if take.paired else 'unfinished'}.")
    if (take.layout == Layout.SEPARATE) != (layout == Layout.SEPARATE):
        raise SmokepairError(
            "The layout “separate” is for a take with a file for each eye, and no other is."
        )
    if swap_eyes and layout == Layout.MONO:
        raise SmokepairError("A mono take has no eyes to swap.")
    if (take.layout, take.swap_eyes) == (layout, swap_eyes):
        return
    if take.reviewed:
        raise SmokepairError(f"{take.name} is marked as reviewed. Reopen it first.", Remedy.REOPEN)
    if any(label.frame.take_id == take.id for label in load_labels(project)):
        raise SmokepairError(f"The labels of {take.name} would no longer fit. Remove them first.")
