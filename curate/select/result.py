"""What selection hands over to be stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from curate.project.findings import pack_findings
from curate.project.records import Origin, Reason, SelectedFrame, Status, Verdict
from curate.select.checks.frame_checks import dropped, nearest_limit, realignment_px
from curate.select.comparison import Comparer, Comparison
from curate.select.references.finder import NoReference
from curate.select.settings import Settings
from smokekit.arrays import Mask
from smokekit.meter.reading import Finding
from smokekit.meter.version import METER_VERSION


@dataclass(frozen=True)
class Selection:
    """What selection makes of a take, before any frame is kept or dropped by hand."""

    frames: list[SelectedFrame]
    remarks: list[str] = field(default_factory=list)
    clean_frames: list[int] = field(default_factory=list)
    """The take's references by its own evidence, even if another take shows them to be hazy."""
    no_reference: NoReference | None = None
    overlay_chance: float = 0.0
    provisional: bool = False
    """Whether another take could not be read, so that it must be selected again next time."""
    doubts: list[str] = field(default_factory=list)
    """Those remarks that cast doubt on a reference."""


def selected(
    frame: Comparison,
    verdict: Verdict,
    settings: Settings,
    origin: Origin,
    masked: Mask | None = None,
) -> SelectedFrame:
    """Return a frame as it is stored."""
    findings = None
    if frame.readings:
        cells = frame.planes("findings")
        cells[frame.warped(settings.warp_px)] |= int(Finding.MOVEMENT)
        if masked is not None:
            cells[masked] |= int(Finding.MASKED)
        findings = pack_findings(cells)
    if (shift_px := realignment_px(frame, settings)) and verdict == Verdict(Status.KEPT):
        verdict = replace(verdict, detail=f"re-aligned by {shift_px:.1f} px")
    return SelectedFrame(
        frame.ordinal,
        frame.time_s,
        origin,
        frame.phash,
        frame.reference,
        METER_VERSION,
        frame.density,
        shift_px,
        verdict,
        findings,
        *nearest_limit(frame, settings),
    )


def overlay_chance(frames: Sequence[Comparison]) -> float:
    """Return the most that any frame suggests a black border or burnt-in text."""
    return max((eye.overlay_chance for frame in frames for eye in frame.readings), default=0.0)


def unpaired(
    comparer: Comparer, settings: Settings, ordinals: Sequence[int]
) -> list[SelectedFrame]:
    """Return frames that were inserted by hand where there is no reference."""
    verdict = dropped(Reason.NO_REFERENCE, "the take has no usable reference")
    return [selected(frame, verdict, settings, Origin.MANUAL) for frame in comparer.alone(ordinals)]
