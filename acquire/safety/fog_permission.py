"""No fog without eyes: what the picture must show before fog starts, and while it runs."""

from collections.abc import Callable

import cv2
import numpy as np

from acquire.recording.recording import Recording
from acquire.run.background import RepeatedJob
from acquire.run.live_curation import Density
from acquire.run.operator import Check, Outcome, SceneRefusedError
from acquire.safety.lost_view import LostViewDetector
from acquire.safety.scene_check import BLANK, WARM_UP_S, WATCH_S, is_blank
from smokekit.arrays import Field

STALL_S = 1.0
METER_SILENT_S = 10.0

_BLOCKS = (16, 9)
_RISE, _LOCAL_RISE = 0.02, 0.08  # In opacity: of the whole picture, and of a few blocks.
_HIDDEN_DENSITY = 0.9
_OLD_PICTURE_S = 2.0
_STILL_FOG_S = 5.0  # After this much fog, a picture that has not moved may be frozen.
_FOG_SHOULD_SHOW_S = 12.0
_ADVICE = "check the machine's heat, fluid and DMX address"


class FogPermission:
    """Follows a take's pictures and densities, and says when fog may not run."""

    def __init__(
        self,
        recording: Recording,
        check: Callable[[], list[Check]],
        threaded: bool,
        unseen_limit_s: float,
        despite_smoke: bool,
    ) -> None:
        self._recording, self._check = recording, check
        self._limit_s, self._despite_smoke = unseen_limit_s, despite_smoke
        self._checking: RepeatedJob[list[Check]] = RepeatedJob(1.0, threaded)
        self._eyes = LostViewDetector(), LostViewDetector()
        self._seen_s: float | None = None
        self._measured_s = recording.origin_s
        self._thinnest: Field | None = None
        """The least opacity of each block since fog last showed."""
        self._showed_s: float | None = None
        self._unseen_s = self._still_fog_s = 0.0
        self.checks: list[Check] = []
        """The check of the scene, which is repeated until it passes."""
        self.latest: Density | None = None
        self.fogged_s = 0.0

    def is_ready(self, now_s: float) -> bool:
        """Whether the scene has passed its check, and there is a picture with a density."""
        live = self._recording.picture_age_s(now_s) < _OLD_PICTURE_S
        return self.passed and self.latest is not None and live

    @property
    def passed(self) -> bool:
        """Whether the scene has passed its check."""
        return bool(self.checks) and not self._objection()

    @property
    def lost(self) -> str:
        """How the view was lost, while it is."""
        return next((eye.lost for eye in self._eyes if eye.lost), "")

    def trusts_density(self, now_s: float) -> bool:
        """Whether the latest density tells what is in the room."""
        fresh = self.latest is not None and now_s - self._measured_s < METER_SILENT_S / 3
        seen = bool(self._recording.live_eyes(now_s)) and not self.lost
        return (
            fresh and seen and self._unseen_s < self._limit_s and self._still_fog_s < _STILL_FOG_S
        )

    def pyramid(self, now_s: float, fog_s: float) -> None:
        """Move on by a tick, in which fog ran for `fog_s`."""
        recording = self._recording
        self.fogged_s, self._unseen_s = self.fogged_s + fog_s, self._unseen_s + fog_s
        self._still_fog_s += fog_s
        if recording.seen_s != self._seen_s and (eyes := recording.eyes()):
            self._seen_s = recording.seen_s
            for watch, picture in zip(self._eyes, eyes, strict=False):
                watch.see(picture, recording.seen_s, self.fogged_s > 0)
            if self._eyes[0].moved_s == recording.seen_s:
                self._still_fog_s = 0.0
        if not self.passed and recording.seen_s - recording.origin_s >= WATCH_S:
            self.checks = self._checking.poll(now_s, self._check) or self.checks

    def measured(self, density: Density, now_s: float) -> None:
        """Take in a new density."""
        self.latest, self._measured_s = density, now_s
        assert density.transmission is not None
        opacity = 1 - cv2.resize(density.transmission, _BLOCKS, interpolation=cv2.INTER_AREA)
        if self._thinnest is None or not self.fogged_s:
            self._thinnest = opacity
        rise = opacity - self._thinnest
        self._thinnest = np.minimum(self._thinnest, opacity)
        if rise.mean() > _RISE or (density.has_smoke and np.quantile(rise, 0.98) > _LOCAL_RISE):
            self._thinnest, self._showed_s, self._unseen_s = opacity, now_s, 0.0

    def require_usable_scene(self, now_s: float, fog_wanted: bool) -> None:
        """Raise if the scene is blank after the camera's warm-up, or unfit when fog is wanted."""
        warm = now_s - self._recording.origin_s > WARM_UP_S
        objection = self._objection()
        if objection and warm and (fog_wanted or objection.outcome is Outcome.REFUSED):
            raise SceneRefusedError(objection)
        first_fog = fog_wanted and not self.fogged_s and self.is_ready(now_s)
        if first_fog and is_blank(self._recording.eyes()):
            raise SceneRefusedError(BLANK)

    def fault(self, now_s: float) -> str | None:
        """Return why fog must stay off from now on, if it must."""
        if self._recording.silence_s(now_s) > STALL_S:
            return "The camera stalled."
        if self.lost and self.passed:
            return f"The view was lost: {self.lost}."
        if max(now_s - self._measured_s, self._recording.picture_age_s(now_s)) > METER_SILENT_S:
            if not self._recording.eyes():
                return "The live meter never started, as the camera's pictures cannot be decoded."
            return f"The live meter {'stopped' if self.latest else 'never started'}."
        return self._nothing_shown(now_s) if self._unseen_s >= self._limit_s else None

    def warning(self) -> str:
        """Return a warning, while fog has run for some time and shown nothing."""
        if self._unseen_s >= self._limit_s:
            return ""  # That is a fault, with its own words.
        if self._showed_s is None and self.fogged_s >= _FOG_SHOULD_SHOW_S:
            return f"Fog was commanded but never showed: {_ADVICE}."
        if self._still_fog_s >= _STILL_FOG_S:
            return "The picture has not changed since the last fog: it is frozen, or no fog came."
        return ""

    def close(self) -> None:
        """End the thread."""
        self._checking.finish()

    def _objection(self) -> Check | None:
        fatal = [Outcome.REFUSED] if self._despite_smoke else [Outcome.REFUSED, Outcome.SMOKY]
        return next((check for check in self.checks if check.outcome in fatal), None)

    def _nothing_shown(self, now_s: float) -> str:
        start = (
            f"{self._limit_s:g} s of fog {'showed nothing' if self._showed_s else 'never showed'}"
        )
        if now_s - self._eyes[0].changed_s > self._limit_s / 2:
            return f"{start}, and the picture is frozen: check the camera, then {_ADVICE}."
        if self.latest and self.latest.density > _HIDDEN_DENSITY:
            return f"{start}, because the scene is already hidden."
        return f"{start}: {_ADVICE}, and that the picture is not frozen."
