"""The checks that one frame passes or fails by its own figures."""

from typing import TYPE_CHECKING

from curate.project.records import Measurement, Reason, Status, Verdict
from curate.select.settings import Settings

if TYPE_CHECKING:
    from smokekit.meter.meter import Reading

SPOILT = (Reason.MOVED, Reason.CHANGED, Reason.LIGHTING)
REALIGNED_WITHIN_PX = 0.25

_REALIGNING_DOUBT_PX = 0.1
_MOST_CONTRAST = 1.15
_LEAST_AIRLIGHT = -0.06
_MOSTLY = 0.3


def dropped(reason: Reason, detail: str) -> Verdict:
    """Return the verdict for a dropped frame."""
    return Verdict(Status.DROPPED, reason, detail)


def failure(frame: Measurement, settings: Settings) -> Verdict | None:
    """Return why a frame cannot make a pair with its reference, if it cannot."""
    if frame.fault:
        return dropped(Reason.CORRUPT, frame.fault)
    if frame.reference is None:
        return dropped(Reason.NO_REFERENCE, "the take has no usable reference")
    if frame.density is None:
        return dropped(Reason.CHANGED, "the picture's size differs from the reference's")
    if frame.light_change > settings.light_change:
        return dropped(Reason.LIGHTING, f"the light jumped by {frame.light_change:.0%}")
    if frame.density > settings.saturated_above and frame.changed_share < _MOSTLY:
        limit = settings.saturated_above
        return dropped(Reason.SATURATED, f"density {frame.density:.2f} is over {limit:.2f}")
    if has_moved(frame, settings) and not is_realigned(frame, settings):
        return dropped(Reason.MOVED, f"the camera moved by {frame.shift_px:.1f} px")
    if frame.changed_share > settings.changed_share:
        return dropped(Reason.CHANGED, f"{frame.changed_share:.1%} of the picture changed")
    if frame.warp_px > settings.warp_px:
        return dropped(Reason.CHANGED, f"part of the scene moved by {frame.warp_px:.1f} px")
    if frame.contrast > _MOST_CONTRAST:
        gain = frame.contrast - 1
        return dropped(Reason.LIGHTING, f"it has {gain:.0%} more contrast than its reference")
    if frame.airlight < _LEAST_AIRLIGHT:
        detail = f"it is {-frame.airlight:.0%} darker than any smoke could make it"
        return dropped(Reason.LIGHTING, detail)
    return None


def is_disturbed(reading: "Reading", settings: Settings) -> bool:
    """Whether the camera or a part of the scene has moved."""
    changed = reading.changed_share > settings.changed_share or reading.warp_px > settings.warp_px
    return changed or has_moved(reading, settings)


def has_moved(frame: "Measurement | Reading", settings: Settings) -> bool:
    """Whether the camera has moved further than it may, beyond doubt."""
    return frame.shift_px > settings.moved_px + 2 * frame.doubt_px


def is_realigned(frame: Measurement, settings: Settings) -> bool:
    """Whether an export moves a frame back onto its reference."""
    known = frame.doubt_px < _REALIGNING_DOUBT_PX
    return known and REALIGNED_WITHIN_PX < frame.shift_px <= settings.realign_px


def is_clear(frame: Measurement, settings: Settings) -> bool:
    """Whether a frame shows no smoke, neither overall nor as a plume."""
    thin = frame.density is not None and frame.density < settings.clear_below
    return thin and frame.peak <= settings.plume_above


def is_too_thick(frame: Measurement, settings: Settings) -> bool:
    """Whether a frame that fails no check shows too little of the scene to have passed them."""
    astray = frame.shift_px > settings.moved_px and not is_realigned(frame, settings)
    unsure = frame.doubt_px > settings.moved_px / 2 or astray
    return unsure or (frame.ambiguous and (frame.density or 0) > 0.5)


def is_plain_dimming(density: float, airlight: float, leeway: float = 1.5) -> bool:
    """Whether a veil sends back no light at all, as when exposure falls. Even soot sends some."""
    return airlight < leeway * (0.01 + 0.02 * density)
