"""A person's decisions about frames, laid over what selection made of them."""

from collections.abc import Sequence
from dataclasses import replace

from curate.project.decisions import Decisions
from curate.project.records import Origin, Reason, SelectedFrame, Status, Verdict
from curate.select.checks.frame_checks import dropped


def apply_decisions(frames: Sequence[SelectedFrame], decisions: Decisions) -> dict[int, Verdict]:
    """Return each frame's final verdict."""
    by_hand = decisions.by_hand(frame.ordinal for frame in frames)
    return {
        frame.ordinal: _verdict(frame, by_hand.get(frame.ordinal), decisions) for frame in frames
    }


def problem_of(frame: SelectedFrame) -> Verdict | None:
    """Return the check that a frame fails. To be like another frame is no fault."""
    verdict = frame.automatic
    if verdict.failed_check:
        return dropped(verdict.failed_check, verdict.detail)
    return verdict if verdict.reason not in (None, Reason.REDUNDANT) else None


def _verdict(frame: SelectedFrame, keep: bool | None, decisions: Decisions) -> Verdict:
    automatic, problem = frame.automatic, problem_of(frame)
    if automatic.status is Status.REFERENCE:
        return automatic
    if keep is False:
        return dropped(Reason.MANUAL, "dropped by hand")
    if keep and frame.reference and frame.density is not None:
        if not problem:
            return Verdict(Status.KEPT, None, "kept by hand")
        if decisions.kept_against.get(frame.ordinal) != frame.reference:
            detail = f"it was kept by hand with another reference, and now {problem.detail}"
            return dropped(Reason.UNVERIFIED, detail)
        detail = f"kept by hand, although {problem.detail}"
        return Verdict(Status.KEPT, None, detail, problem.reason)
    if frame.origin is Origin.MANUAL and not problem:
        return dropped(Reason.MANUAL, "not kept")
    if automatic.status is Status.KEPT and (near := decisions.dropped_beside(frame.ordinal)):
        detail = f"it is a new sample beside frame {near[0]}, which was dropped by hand"
        return dropped(Reason.UNVERIFIED, detail)
    if automatic.failed_check:
        return replace(automatic, detail=f"kept, although {automatic.detail}")
    return automatic
