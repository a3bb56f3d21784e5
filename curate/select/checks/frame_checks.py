"""The checks that one frame passes or fails by its own figures, in the order of trying."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from curate.project.records import Reason, Status, Verdict
from curate.select.comparison import PLUME_SHARE, Comparison
from curate.select.settings import Settings

SPOILT = (Reason.MOVED, Reason.CHANGED, Reason.LIGHTING, Reason.BLURRED)
REALIGNED_WITHIN_PX = 0.25
NEAR_LIMIT = 0.8
"""A figure is near its threshold from this share of it on."""

# The benchmark that each limit came from is named beside it.
_REALIGNING_STDERR_PX = 0.1  # datasets
_MOSTLY_CHANGED_SHARE = 0.3  # spoils: an object can fill the picture as smoke does.
_MOST_BLURRED_SHARE = 0.25  # optics
_MOST_SOFTENING = 0.5  # optics: glow takes up to 0.4 of the finest texture, and lost focus more.
_MOST_CONTRAST_GAIN = 0.15  # spoils
_MOST_BACKDROP_LEVELS = 3  # plumes
_LEAST_SMOKY_SHARE = 0.5  # plumes: of the density, for a frame that is not clear.


@dataclass(frozen=True)
class Check:
    """A frame fails if its figure is over the limit."""

    reason: Reason
    figure: Callable[[Comparison, Settings], float]
    limit: str | float
    """The name of a setting, or a fixed number."""
    wording: str
    """With a place for the figure, and perhaps one for the limit."""


def _saturation(frame: Comparison, _: Settings) -> float:
    densest = max([frame.density or 0, *frame.eye_densities])
    return densest if frame.changed_share < _MOSTLY_CHANGED_SHARE else 0


def _sure_shift_px(frame: Comparison, settings: Settings) -> float:
    moved = frame.shift_px > settings.moved_px + 2 * frame.shift_stderr_px
    return frame.shift_px if moved and not realignment_px(frame, settings) else 0


def _smokeless_gain(frame: Comparison, _: Settings) -> float:
    """Return by how much the brightness differs, where there is too little smoke to explain it."""
    return abs(frame.brightness - 1) if frame.smoke_share < PLUME_SHARE else 0


def _light_beside_plume(frame: Comparison, settings: Settings) -> float:
    """Return how the rest differs, beside a plume that is too small for a camera to answer."""
    small = (frame.density or 0) < settings.clear_below and not is_clear(frame, settings)
    return frame.backdrop_levels if small else 0


CHECKS = (
    Check(Reason.LIGHTING, lambda f, _: f.light_jump, "light_change", "the light jumped by {:.0%}"),
    Check(Reason.SATURATED, _saturation, "saturated_above", "density {:.2f} is over {:.2f}"),
    Check(Reason.MOVED, _sure_shift_px, 0, "the camera moved by {:.1f} px"),
    Check(
        Reason.BLURRED,
        lambda f, _: 1 - min(f.sharpness, 1 / max(f.sharpness, 1)),
        _MOST_SOFTENING,
        "the focus differs, and takes {:.0%} of the finest detail",
    ),
    Check(
        Reason.BLURRED,
        lambda f, _: f.focus_share,
        _MOST_BLURRED_SHARE,
        "the focus differs over {:.0%} of the picture",
    ),
    Check(
        Reason.CHANGED,
        lambda f, _: f.changed_share,
        "changed_share",
        "{:.1%} of the picture changed",
    ),
    Check(
        Reason.CHANGED, lambda f, _: f.warp_px, "warp_px", "part of the scene moved by {:.1f} px"
    ),
    Check(
        Reason.LIGHTING,
        lambda f, _: f.light_share,
        "light_share",
        "{:.0%} of the picture is under other light",
    ),
    Check(
        Reason.LIGHTING,
        _light_beside_plume,
        _MOST_BACKDROP_LEVELS,
        "away from the smoke, the picture differs by {:.0f} grey levels",
    ),
    Check(Reason.LIGHTING, _smokeless_gain, "light_change", "the brightness differs by {:.0%}"),
    Check(
        Reason.LIGHTING,
        lambda f, _: f.contrast - 1,
        _MOST_CONTRAST_GAIN,
        "it has {:.0%} more contrast than its reference",
    ),
)


def dropped(reason: Reason, detail: str) -> Verdict:
    """Return the verdict for a dropped frame."""
    return Verdict(Status.DROPPED, reason, detail)


def failure(frame: Comparison, settings: Settings) -> Verdict | None:
    """Return why a frame cannot make a pair with its reference, if it cannot."""
    if frame.fault:
        return dropped(Reason.CORRUPT, frame.fault)
    if frame.reference is None:
        return dropped(Reason.NO_REFERENCE, "the take has no usable reference")
    if frame.density is None:
        return dropped(Reason.CHANGED, "the picture's size differs from the reference's")
    for check in CHECKS:
        limit = getattr(settings, check.limit) if isinstance(check.limit, str) else check.limit
        if (figure := check.figure(frame, settings)) > limit:
            return dropped(check.reason, check.wording.format(figure, limit))
    return None


def nearest_limit(frame: Comparison, settings: Settings) -> tuple[str, float] | tuple[None, None]:
    """Return the threshold that a frame fails, or else one that it is near, and its figure."""
    near = []
    for check in CHECKS if frame.density is not None and frame.reference else ():
        figure = check.figure(frame, settings)
        if check.reason is Reason.MOVED:
            if figure:
                return "moved_px", round(frame.shift_px, 4)
            if not realignment_px(frame, settings):
                near.append(("moved_px", frame.shift_px - 2 * frame.shift_stderr_px))
        elif not isinstance(check.limit, str):
            if figure > check.limit:
                return None, None
        elif figure > getattr(settings, check.limit):
            return check.limit, round(figure, 5)
        elif check.reason is not Reason.SATURATED:
            near.append((check.limit, figure))
    ratios = {
        (name, round(figure, 5)): figure / getattr(settings, name)
        for name, figure in near
        if figure > 0
    }
    closest = max(ratios, key=ratios.__getitem__, default=None)
    return closest if closest and ratios[closest] >= NEAR_LIMIT else (None, None)


def own_verdict(frame: Comparison, settings: Settings) -> Verdict | None:
    """Return why a frame is no pair by its own figures, or None if it may be one."""
    if problem := failure(frame, settings):
        return problem
    if is_clear(frame, settings):
        detail = f"density {frame.density:.2f} is under {settings.clear_below:.2f}, with no plume"
        return dropped(Reason.CLEAR, detail)
    for density, plume in zip(frame.eye_densities, frame.eye_plumes, strict=True):
        if is_clear(replace(frame, density=density, plume=plume), settings):
            return dropped(Reason.CLEAR, "only one eye shows smoke")
    if not shows_smoke(frame, settings):
        detail = f"its contrast is {frame.density:.0%} lower, but that does not look like smoke"
        return dropped(Reason.UNVERIFIED, detail)
    return None


def is_spoilt(frame: Comparison, settings: Settings) -> bool:
    """Whether the scene, its light or the camera differs from the reference's."""
    problem = failure(frame, settings)
    return problem is not None and problem.reason in SPOILT


def is_clear(frame: Comparison, settings: Settings) -> bool:
    """Whether a frame has too little smoke for a pair, both overall and as a plume."""
    thin = frame.density is not None and frame.density < settings.clear_below
    return thin and frame.plume <= settings.plume_above


def shows_smoke(frame: Comparison, settings: Settings) -> bool:
    """Whether a frame is not clear, and smoke is the cause."""
    least = max(PLUME_SHARE, _LEAST_SMOKY_SHARE * (frame.density or 0))
    return frame.smoke_share >= least and not is_clear(frame, settings)


def matches(frame: Comparison, settings: Settings) -> bool:
    """Whether a frame shows just what its reference does."""
    return is_clear(frame, settings) and not failure(frame, settings)


def realignment_px(frame: Comparison, settings: Settings) -> float:
    """Return by how much an export moves a frame back onto its reference: 0 if it does not."""
    known = frame.shift_stderr_px < _REALIGNING_STDERR_PX
    return (
        frame.shift_px
        if known and REALIGNED_WITHIN_PX < frame.shift_px <= settings.realign_px
        else 0
    )
