"""A project's frames, in the fields that scripts and the Python API get."""

from typing import Any

from curate.project.frames import list_frames
from curate.project.project import Project


class FrameRecord(dict[str, Any]):
    """One frame. A field can be read as `record["density"]` or as `record.density`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def frame_records(project: Project, take_id: int | None = None) -> list[FrameRecord]:
    """Return every frame that was considered, of one take or of all, in order."""
    rows = list_frames(project, take_id)
    takes = {take.id: take for take in project.takes()}
    names = {take.id: take.name for take in takes.values()}
    return [
        FrameRecord(
            scene=takes[row.take_id].scene,
            take=names[row.take_id],
            frame=row.ordinal,
            time_s=round(row.time_s, 6),
            density=None if row.density is None else round(row.density, 4),
            status=row.status,
            reason=row.reason,
            origin=row.origin,
            detail=row.detail,
            reference_take=names.get(row.reference_take_id or 0),
            reference_frame=row.reference_ordinal,
            failed_check=row.failed_check,
        )
        for row in rows
        if row.take_id in takes
    ]
