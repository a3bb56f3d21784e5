"""A person's decisions about a take. Each is stored at once, applied, and can be undone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from curate.curator import curate_take
from curate.project import decisions
from curate.project.decisions import Decisions, Kind
from curate.project.frames import list_frames, load_measurements
from curate.project.project import Project
from curate.project.records import FrameId, Status, Take
from curate.select.rules import select
from curate.select.settings import load_settings
from smokekit.errors import SmokepairError
from smokekit.progress import Progress, silent

MAX_INSERTED = 5000

_SMOKY = 0.1


class ConfirmationNeededError(SmokepairError):
    """A decision would make pairs that fail a check."""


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
        take, settings = self._curate(), load_settings(self._project)
        trial = replace(self.decisions, keep=self.decisions.keep | dict.fromkeys(wanted, True))
        with self._project.index.read() as connection:
            frames = load_measurements(connection, self._id)
        if set(wanted) - {frame.ordinal for frame in frames}:
            from curate.measure.measuring import measure_take

            frames = measure_take(
                self._project, take, settings, trial, frames, self._progress
            ).frames
        verdicts = select(self._id, frames, settings, trial.keep)
        for at in wanted:
            if verdicts[at].status is not Status.KEPT:
                raise SmokepairError(f"Frame {at} cannot be kept: {verdicts[at].detail}.")
        failing = [at for at in wanted if verdicts[at].failed_check]
        if failing and not confirmed:
            verdict = verdicts[failing[0]]
            others = f", and {len(failing) - 1} more fail too" if len(failing) > 1 else ""
            why = verdict.detail.removeprefix("kept by hand, although ")
            raise ConfirmationNeededError(
                f"Frame {failing[0]} fails the check “{verdict.failed_check}”: {why}{others}. "
                "Its exported row would name the check."
            )
        self._decide(Kind.KEEP, wanted)

    def drop(self, ordinals: Iterable[int] = (), ranges: Iterable[tuple[int, int]] = ()) -> None:
        """Drop frames, and all from the first to the last of each range, even if sampled later."""
        self._decide(Kind.DROP, self._items(ordinals, ranges))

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
            from smokekit.meter.look import look_at
            from smokekit.meter.meter import has_texture

            lender, take = self._project.take(reference.take_id), self._project.take(self._id)
            self._check_range(lender, [reference.ordinal])
            frame = TakePictures(self._project, lender).frame(reference.ordinal)
            own = TakePictures(self._project, take).frame(0)
            sizes = [
                " + ".join(f"{eye.shape[1]}×{eye.shape[0]}" for eye in one.eyes)
                for one in (frame, own)
            ]
            cause = frame.fault
            if lender.id != take.id and sizes[0] != sizes[1]:
                cause = f"it is {sizes[0]} but the frames of {take.name} are {sizes[1]}"
            elif not has_texture(look_at(frame.eyes[0])):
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

    def undo(self) -> Kind:
        """Take back the last decision, and return its kind."""
        return self._step(undo=True)

    def redo(self) -> Kind:
        """Make the last undone decision again, and return its kind."""
        return self._step(undo=False)

    def _step(self, undo: bool) -> Kind:
        with self._project.index.write() as connection:
            kind = decisions.step(connection, self._id, undo)
        if kind is None:
            raise SmokepairError(f"There is nothing to {'undo' if undo else 'redo'} in this take.")
        self._curate()
        return kind

    def _decide(self, kind: Kind, value: Any) -> None:
        with self._project.index.write() as connection:
            decisions.record(connection, self._id, kind, value)
        self._curate()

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
