"""Whether a camera still shows its scene. Smoke hides it bit by bit, and a fault at once."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from smokekit.arrays import Field, Picture

_TEXTURE_SIZE, _COLOUR_SIZE = (64, 36), (16, 9)
# In grey levels, from one picture to the next.
_CUT_LEVELS, _CUT_IN_SMOKE_LEVELS, _DEAD_LEVELS = 4.0, 20.0, 0.01
_STILL_LEVELS = 0.5
_CUT_RATIO = 3  # A cut is this many times the steps on either side of it.
_FAINT_TEXTURE = 1.0
_GONE, _BACK = 0.15, 0.6  # The likeness of two textures.
_DARK_LEVEL, _DARKENING_S = 25, 0.8


@dataclass(frozen=True)
class _Moment:
    time_s: float
    colours: Field
    texture: Field

    @classmethod
    def of(cls, picture: Picture, time_s: float) -> "_Moment":
        small = cv2.resize(picture, _TEXTURE_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
        grey, colours = small.mean(2), cv2.resize(small, _COLOUR_SIZE, interpolation=cv2.INTER_AREA)
        # A border or a clock stays when the scene goes, so strong edges count no more than others.
        return cls(time_s, colours, np.clip(grey - cv2.blur(grey, (5, 5)), -8, 8))

    def step_from(self, other: "_Moment") -> float:
        return float(np.abs(self.colours - other.colours).mean())

    def holds(self, other: "_Moment") -> float:
        """Return how much of another's texture this one has: 1 for all of it."""
        return float((self.texture * other.texture).mean() / (other.texture.var() + 0.01))


class LostViewDetector:
    """Follows one eye's pictures."""

    def __init__(self) -> None:
        self._recent: deque[_Moment] = deque(maxlen=16)
        self._scenes: list[_Moment] = []
        """The pictures by which the view is known if it comes back."""
        self.lost = ""
        """How the view was lost, until it comes back."""
        self._still: _Moment | None = None
        self.changed_s = 0.0
        """When the picture last differed at all from the one before."""
        self.moved_s = 0.0
        """When it last differed by more than noise and compression."""

    def see(self, picture: Picture, time_s: float, fogged: bool) -> None:
        """Take in the next picture."""
        recent, now = self._recent, _Moment.of(picture, time_s)
        if not recent or now.step_from(recent[-1]) > 0:
            self.changed_s = time_s
        if self._still is None or now.step_from(self._still) > _STILL_LEVELS:
            self._still, self.moved_s = now, time_s
        recent.append(now)
        if self.lost:
            if any(now.holds(scene) > _BACK for scene in self._scenes):
                self.lost = ""
                recent.clear()
            return
        if not fogged and len(recent) > 3:
            self._scenes = [recent[-3]]
        if len(recent) > 3 and self._is_cut(fogged):
            self.lost = "the picture was suddenly replaced, as by a “no signal” screen"
            self._scenes = [*self._scenes[:1], recent[-3]]
        elif before := self._before_darkness(now):
            self.lost = "the picture suddenly went dark"
            self._scenes = [*self._scenes[:1], before]

    def _is_cut(self, fogged: bool) -> bool:
        *_, earlier, before, after, now = self._recent
        cut, since = after.step_from(before), now.step_from(after)
        # A capture card may start with a screen of its own, and the scene is then no loss.
        if not fogged and before.step_from(earlier) < _DEAD_LEVELS <= since:
            return False
        if cut < _CUT_RATIO * max(since, before.step_from(earlier)):
            return False
        if before.texture.std() < _FAINT_TEXTURE:
            return fogged and cut > _CUT_IN_SMOKE_LEVELS
        # A new picture's strong edges may fall on a faint one's by chance.
        chance = max(1.0, float(now.texture.std() / before.texture.std()))
        return cut > _CUT_LEVELS and now.holds(before) < _GONE * chance

    def _before_darkness(self, now: _Moment) -> _Moment | None:
        before = next(
            moment for moment in self._recent if now.time_s - moment.time_s <= _DARKENING_S
        )
        dark = now.colours.mean() < min(_DARK_LEVEL, before.colours.mean() / 2.5)
        return before if dark and now.holds(before) < _GONE else None
