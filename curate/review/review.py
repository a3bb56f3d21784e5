"""A person's decisions about a take. Each is stored at once, applied, and can be undone."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from curate.curator import curate_take, selected_frames
from curate.project import decisions
from curate.project.decisions import Decisions, Kind
from curate.project.frames import list_frames, references_in_use
from curate.project.project import Project
from curate.project.records import FrameId, Status, Take
from curate.project.schema import takes
from curate.select.by_hand import problem_of
from curate.select.change_settings import checked
from curate.select.settings import load_settings
from smokekit.errors import Remedy, SmokepairError
from smokekit.progress import Progress, silent

MAX_INSERTED = 5000

_SMOKY = 0.1


class ConfirmationNeededError(SmokepairError):
    """A decision would make pairs that fail a check."""

    remedy = Remedy.CONFIRM


class Review:
    """The decisions about one take."""

    def __init__(self, project: Project, take: Take, progress: Progress = silent) -> None:
        self._project, self._id, self._progress = project, take.id, progress

    @property
    def decisions(self) -> Decisions:
        """Where the decisions stand."""
        with self._project.index.read() as connection:
            return decisions.load_decisions(connection, self._id)

    def considered(self, first: int, last: int) -> list[int]:
        """Return the frames of a range that have been considered, less the references."""
        rows = list_frames(self._project, self._curate().id)
        return [
            row.ordinal
            for row in rows
            if first <= row.ordinal <= last and row.status != Status.REFERENCE
        ]

    def keep(self, ordinals: Iterable[int], confirmed: bool = False) -> None:
        """Keep any frames of the video. One that fails a check must be `confirmed`."""
        wanted = self._checked(ordinals)
        trial, asked = self.decisions, set(wanted)
        trial.apply(Kind.KEEP, wanted)
        every = selected_frames(self._project, self._curate(), trial, self._progress)
        frames = [frame for frame in every if frame.ordinal in asked]
        failing = [(frame.ordinal, problem) for frame in frames if (problem := problem_of(frame))]
        for frame in frames:
            if frame.reference is None or frame.density is None:
                why = frame.automatic.detail
                raise SmokepairError(f"Frame {frame.ordinal} cannot be kept: {why}.")
        if failing and not confirmed:
            at, problem = failing[0]
            others = f", and {len(failing) - 1} more fail too" if len(failing) > 1 else ""
            raise ConfirmationNeededError(
                f"Frame {at} fails the check “{problem.reason}”: {problem.detail}{others}. "
                "Its exported row would name the check."
            )
        self._decide(
            Kind.KEEP, wanted, [[frame.ordinal, *(frame.reference or ())] for frame in frames]
        )

    def drop(self, ordinals: Iterable[int] = (), ranges: Iterable[tuple[int, int]] = ()) -> None:
        """Drop frames, and all from the first to the last of each range, even if sampled later."""
        items = self._items(ordinals, ranges)
        rows = list_frames(self._project, self._curate().id)
        bounds, gaps = [-1, *(row.ordinal for row in rows), sys.maxsize], []
        for item in items:
            first, last = (item, item) if isinstance(item, int) else item
            gaps.append([bounds[bisect_left(bounds, first) - 1], first, first])
            gaps.append([last, bounds[bisect_right(bounds, last)], last])
        self._decide(Kind.DROP, items, gaps)

    def release(self, ordinals: Iterable[int] = (), ranges: Iterable[tuple[int, int]] = ()) -> None:
        """Hand frames and ranges back to automatic selection."""
        self._decide(Kind.AUTO, self._items(ordinals, ranges))

    def _items(self, ordinals: Iterable[int], ranges: Iterable[tuple[int, int]]) -> list[Any]:
        singles, spans = list(ordinals), [sorted(span) for span in ranges]
        return [*(self._checked(singles) if singles or not spans else []), *spans]

    def choose_reference(self, reference: FrameId | None, confirmed: bool = False) -> None:
        """Check the whole take against this frame, or with None find references automatically.

        A frame in which smoke was measured must be `confirmed`.
        """
        if self._project.take(self._id).paired:
            raise SmokepairError(
                "Each picture of a paired set keeps the clean one that it came with."
            )
        if reference:
            from curate.project.pictures import TakePictures
            from smokekit.meter.meter import has_texture
            from smokekit.meter.pyramid import build_pyramid

            lender, take = self._project.take(reference.take_id), self._project.take(self._id)
            self._check_range(lender, [reference.ordinal])
            frame = TakePictures(self._project, lender).frame(reference.ordinal)
            own = TakePictures(self._project, take).frame(0)
            sizes = [
                " + ".join(f"{eye.shape[1]}×{eye.shape[0]}" for eye in other.eyes)
                for other in (frame, own)
            ]
            cause = frame.fault
            if lender.id != take.id and sizes[0] != sizes[1]:
                cause = f"it is {sizes[0]} but the frames of {take.name} are {sizes[1]}"
            elif not has_texture(build_pyramid(frame.eyes[0])):
                cause = "it is blank"
            if cause:
                raise SmokepairError(
                    f"Frame {reference.ordinal} of {lender.name} cannot be the reference: {cause}."
                )
            rows = list_frames(self._project, lender.id)
            closest = min(rows, key=lambda row: abs(row.ordinal - reference.ordinal), default=None)
            if closest and (closest.density or 0) > _SMOKY and not confirmed:
                raise ConfirmationNeededError(
                    f"Frame {reference.ordinal} of {lender.name} holds smoke, of density about "
                    f"{closest.density:.2f}, so every pair's clean picture would too."
                )
        self._decide(Kind.REFERENCE, reference)

    def borrow_reference(self, lender_id: int, confirmed: bool = False) -> None:
        """Use the reference of another take, which must have just one."""
        lender = self._project.take(lender_id)
        references = references_in_use(self._project, [lender.id], kept=False)
        if len(references) != 1:
            raise SmokepairError(
                f"{lender.name} has {len(references)} references, so it is not clear which to use.",
                Remedy.NAME_FRAME,
            )
        self.choose_reference(references[0], confirmed)

    def ignore(self, regions: Sequence[tuple[float, float, float, float]]) -> None:
        """Set the regions that measuring leaves out: left, top, right and bottom, from 0 to 1."""
        for left, top, right, bottom in regions:
            if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
                raise SmokepairError("A region must lie inside the picture and have an area.")
        if sum((right - left) * (bottom - top) for left, top, right, bottom in regions) > 0.75:
            raise SmokepairError("Ignored regions may cover three quarters of the picture at most.")
        self._decide(Kind.IGNORE, regions)

    def also_ignore(self, region: tuple[float, float, float, float]) -> None:
        """Add one to the ignored regions."""
        self.ignore([*self.decisions.ignored, region])

    def set_thresholds(self, changes: Mapping[str, object]) -> None:
        """Change some settings for this take alone."""
        own = self.decisions.thresholds
        settings = replace(load_settings(self._project), **own)
        self._decide_thresholds(own | checked(settings, changes))

    def use_project_thresholds(self) -> None:
        """Forget the settings that this take has of its own."""
        self._decide_thresholds({})

    def _decide_thresholds(self, own: dict[str, float]) -> None:
        if (take := self._project.take(self._id)).reviewed:
            raise SmokepairError(
                f"{take.name} is marked as reviewed. Reopen it to change its thresholds.",
                Remedy.REOPEN,
            )
        if own != self.decisions.thresholds:
            self._decide(Kind.THRESHOLDS, own)

    def accept_doubts(self) -> None:
        """Say that the doubts about the reference were looked at. New ones are raised again."""
        self._decide(Kind.ACCEPT, self._curate().summary.get("doubts", []))

    def mark_reviewed(self, reviewed: bool = True) -> None:
        """Freeze the take's verdicts as they are stored, or reopen it and bring it up to date."""
        self._project.update_take(self._id, reviewed=reviewed)
        self._curate()

    def undo(self) -> Kind:
        """Take back the last decision, and return its kind."""
        return self._step(undo=True)

    def redo(self) -> Kind:
        """Make the last undone decision again, and return its kind."""
        return self._step(undo=False)

    def _step(self, undo: bool) -> Kind:
        with self._project.index.write() as connection:
            kind = decisions.step(connection, self._id, undo)
            self._reopen_for(connection, kind)
        if kind is None:
            raise SmokepairError(f"There is nothing to {'undo' if undo else 'redo'} in this take.")
        self._curate()
        return kind

    def _decide(self, kind: Kind, value: Any, seen: Sequence[Any] = ()) -> None:
        with self._project.index.write() as connection:
            decisions.record(connection, self._id, kind, value, seen)
            self._reopen_for(connection, kind)
        self._curate()

    def _reopen_for(self, connection: sa.Connection, kind: Kind | None) -> None:
        """Reopen a reviewed take for a decision that changes all its pairs."""
        if kind in (Kind.REFERENCE, Kind.IGNORE, Kind.THRESHOLDS):
            connection.execute(takes.update().where(takes.c.id == self._id), {"reviewed": False})

    def _curate(self) -> Take:
        return curate_take(self._project, self._id, self._progress)

    def _checked(self, ordinals: Iterable[int]) -> list[int]:
        wanted, take = sorted(set(ordinals)), self._curate()
        rows = {row.ordinal: row for row in list_frames(self._project, self._id)}
        if not wanted:
            raise SmokepairError("No frame that has been considered lies in that range.")
        if fresh := [at for at in wanted if at not in rows]:
            self._check_range(take, fresh)
        if len(fresh) > MAX_INSERTED:
            raise SmokepairError(f"At most {MAX_INSERTED} frames can be inserted at once.")
        for at in wanted:
            if at in rows and rows[at].status == Status.REFERENCE:
                raise SmokepairError(f"Frame {at} is a reference; choose another reference first.")
        return wanted

    def _check_range(self, take: Take, ordinals: list[int]) -> None:
        from curate.project.pictures import TakePictures

        count = len(TakePictures(self._project, take).footage)
        for at in (ordinals[0], ordinals[-1]):
            if not 0 <= at < count:
                raise SmokepairError(f"{take.name} has frames 0 to {count - 1}, not {at}.")
