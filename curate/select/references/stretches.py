"""A take's still stretches: which reference each frame is read against."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from curate.project.records import FrameId, Reason
from curate.select.checks.dark_smoke import recognise_dark_smoke
from curate.select.checks.frame_checks import failure, is_spoilt, matches, shows_smoke
from curate.select.checks.light_jumps import LightJumps
from curate.select.comparison import Comparer, Comparison
from curate.select.references.finder import NoReference, Reference, ReferenceFinder
from curate.select.settings import Settings
from smokekit.arrays import Mask

_MOST_REFERENCES_TRIED = 2  # On each side of a frame.
_THIN = 0.15  # A density through which the meter sees a change of light by itself.
_OTHER_PICTURE = 0.25  # A contrast.
_LEAST_CLEAN_CONTRAST = 0.94
_LEAST_CONTRAST_RANGE = 0.12


def _is_other_picture(frame: Comparison) -> bool:
    return frame.contrast < _OTHER_PICTURE and frame.changed_share > 0.5


class Stretches:
    """The references of a take, and its anchors: the samples that match one with no smoke."""

    def __init__(self, comparer: Comparer, settings: Settings, samples: Sequence[int]) -> None:
        # Stretches are the same whether or not moves are corrected later.
        self._comparer, self._settings = comparer, replace(settings, realign_px=0)
        self._samples = [frame.ordinal for frame in comparer.alone(samples) if not frame.fault]
        self.jumps = LightJumps(comparer.measurements, self._samples)
        self._finder = ReferenceFinder(comparer, self._settings, self._samples, self.jumps)
        self.references: dict[FrameId, Reference] = {}
        self.anchors: dict[int, FrameId] = {}
        self.no_reference: NoReference | None = None
        """Why the take has no reference, if it has none."""
        self.stand_in: FrameId | None = None
        """The clearest frame of a take that has no reference."""
        self._borrowed_light: tuple[int, float] | None = None
        """A frame of this take, and how its light differs from that of a borrowed reference."""
        self.light_is_known = True

    def find(self, extra: Sequence[int], spare: Sequence[int]) -> None:
        """Find the references among the samples and some `extra` frames.

        `spare` frames are tried too, if the first sample will not do.
        """
        pool = sorted({*self._samples, *extra})
        tried = self._finder.find(pool, [], alone=True)
        if tried and (tried[0].flaws > 1 or tried[0].frame.ordinal > pool[0]):
            promising = self._finder.by_promise(sorted({*spare, *pool}))[:2]
            more = self._finder.find([at for at in promising if at in spare], pool, alone=True)
            # A spare frame is not among the others' witnesses, so it may show smoke in them all.
            seen = [*pool, *(frame.frame.ordinal for frame in more)]
            best = self._finder.assess(tried[0].frame.ordinal, seen)
            tried = sorted([best, *more], key=lambda candidate: candidate.flaws)
        if not tried or tried[0].flaws > 1:
            smoky = tried and tried[0].holds_smoke
            self.no_reference = (
                NoReference.BLANK
                if not tried
                else NoReference.SMOKY
                if smoky
                else NoReference.RESTLESS
            )
            self.stand_in = tried[0].frame if tried else None
            return
        runs = self._claim(self._finder.undimmed(tried[0], pool), self._samples)
        while runs:
            run = runs.pop(0)
            if fresh := self._find_within(run):
                runs += self._claim(fresh, run)
        if len(self.references) > 1:
            self.refuse(self._interludes(), NoReference.RESTLESS)

    def choose(self, frame: FrameId, masked: Mask | None) -> None:
        """Take a person's choice as the only reference. Its mask is found, unless it is given."""
        reference = Reference(frame, masked)
        if masked is None and frame == self._comparer.own(frame.ordinal):
            reference = self._finder.assess(frame.ordinal, self._samples)
        self._claim(reference, self._samples)
        if not self.anchors:
            self._compare_light(frame)

    def refuse(self, frames: Sequence[FrameId], no_reference: NoReference) -> None:
        """Give up references, so that their stretches have none."""
        self.anchors = {at: its for at, its in self.anchors.items() if its not in frames}
        self.references = {
            key: reference for key, reference in self.references.items() if key not in frames
        }
        if frames and not self.references:
            self.no_reference, self.stand_in = no_reference, frames[0]

    def place(self, ordinals: Sequence[int]) -> list[Comparison]:
        """Return the figures of frames in rising order, each against its likeliest reference."""
        anchors, placed = sorted(self.anchors), []
        for references, group in groupby(ordinals, lambda at: self._nearest(at, anchors)):
            run = list(group)
            if not references:
                placed += self._without_reference(run)
                continue
            best = {frame.ordinal: frame for frame in self.against(run, references[0])}
            for reference in references[1:]:
                spoilt = [at for at, frame in best.items() if is_spoilt(frame, self._settings)]
                again = self.against(spoilt, reference)
                best |= {
                    frame.ordinal: frame for frame in again if not is_spoilt(frame, self._settings)
                }
            placed += best.values()
        return placed

    def against(self, ordinals: Sequence[int], reference: FrameId) -> list[Comparison]:
        """Return frames' figures against one of the references, with the jump of the light."""
        frames = self._comparer.against(ordinals, reference, self.references[reference].masked)
        lit = sorted(at for at, its in self.anchors.items() if its == reference)
        for index, frame in enumerate(frames):
            place = bisect(lit, frame.ordinal)
            # An anchor is known to have the reference's light, whatever jumped before it.
            sides = [(at, 0.0) for at in lit[max(0, place - 1) : place + 1]]
            sides += [self._borrowed_light] if self._borrowed_light else []
            jumps = (gap + self.jumps.between(frame.ordinal, at) for at, gap in sides)
            if frame.ordinal not in lit[place - 1 : place] and (jump := min(jumps, default=0)):
                frames[index] = replace(frame, light_jump=jump)
        return frames

    def _interludes(self) -> list[FrameId]:
        """Return references of another picture that never gets smoke, as a "no signal" screen."""
        frames = recognise_dark_smoke(self.place(self._samples), self._settings)
        used = [frame.reference for frame in frames if shows_smoke(frame, self._settings)]
        if not used or used[0] is None:
            return []
        unused = sorted(frame.ordinal for frame in self.references if frame not in used)
        others = self._comparer.against(unused, used[0])
        return [
            self._comparer.own(frame.ordinal) for frame in others if frame.contrast < _OTHER_PICTURE
        ]

    def _without_reference(self, run: list[int]) -> list[Comparison]:
        if self.stand_in is None:
            return self._comparer.alone(run)
        return [
            replace(frame, reference=None) for frame in self._comparer.against(run, self.stand_in)
        ]

    def _nearest(self, at: int, anchors: list[int]) -> list[FrameId]:
        if at in self.anchors:
            return [self.anchors[at]]
        if len(self.references) < 2:
            return list(self.references)
        index = bisect(anchors, at)
        before, after = (
            list(dict.fromkeys(self.anchors[frame] for frame in side))[:_MOST_REFERENCES_TRIED]
            for side in (reversed(anchors[:index]), anchors[index:])
        )
        return list(dict.fromkeys([*before[:1], *after[:1], *before, *after]))

    def _claim(self, reference: Reference, run: Sequence[int]) -> list[list[int]]:
        """Anchor the frames of a run that match a new reference, and return the runs between."""
        frame = reference.frame
        self.references[frame] = reference
        for other in self._comparer.against(run, frame, reference.masked):
            if matches(other, self._settings):
                self.anchors[other.ordinal] = frame
        if frame == self._comparer.own(frame.ordinal):
            self.anchors[frame.ordinal] = frame
        return [list(rest) for held, rest in groupby(run, self.anchors.__contains__) if not held]

    def _find_within(self, run: list[int]) -> Reference | None:
        """Return a reference for the smoky frames of a run that no known reference suits."""
        frames = recognise_dark_smoke(self.place(run), self._settings)
        smoky = [frame.ordinal for frame in frames if shows_smoke(frame, self._settings)]
        spoilt = [frame for frame in frames if frame.readings and is_spoilt(frame, self._settings)]
        clean = [frame.ordinal for frame in spoilt if self._may_be_clean(frame, smoky)]
        # Against another picture altogether, there is no telling which frames are smoky.
        strange = [frame.ordinal for frame in spoilt if _is_other_picture(frame)]
        if not (clean and {frame.ordinal for frame in spoilt} & set(smoky)):
            clean = []
        if not (clean := sorted({*clean, *strange})):
            return None
        known = [frame.ordinal for frame in self.references]
        tried = self._finder.find(clean, [*run, *known[:1], *known[-1:]], alone=False)
        return tried[0] if tried and tried[0].flaws <= 1 else None

    def _may_be_clean(self, frame: Comparison, smoky: list[int]) -> bool:
        """Whether a frame shows no smoke, and has its contrast back if there was some before."""
        if frame.ordinal in smoky or frame.reference is None:
            return False
        gain = self.jumps.gain(frame.ordinal, frame.reference.ordinal)
        if not smoky or frame.ordinal < smoky[0]:
            return True
        thin = (1 - (frame.density or 0)) / min(gain, 1) > 1 - self._settings.clear_below
        return thin and frame.contrast / gain + frame.changed_share > _LEAST_CLEAN_CONTRAST

    def _compare_light(self, reference: FrameId) -> None:
        """Find how this take's light differs from another's, though it is never clear.

        As smoke thins, contrast and brightness run along a line to where they would be without it.
        """
        frames = [
            frame for frame in self._comparer.against(self._samples, reference) if frame.readings
        ]
        if not frames:
            return
        thinnest = max(frames, key=lambda frame: frame.contrast)
        if (thinnest.density or 0) < _THIN:
            problem = failure(thinnest, self._settings)
            relit = problem is not None and problem.reason is Reason.LIGHTING
            gap = max(abs(thinnest.brightness - 1), 2 * self._settings.light_change)
            self._borrowed_light = thinnest.ordinal, gap if relit else 0.0
            return
        steady = [
            frame for frame in frames if not self.jumps.between(frame.ordinal, thinnest.ordinal)
        ]
        contrast = np.array([frame.contrast for frame in steady])
        veil = np.array([frame.brightness for frame in steady]) - contrast
        gain = 1.0
        self.light_is_known = bool(np.ptp(contrast) > _LEAST_CONTRAST_RANGE)
        if self.light_is_known:
            slope, start = np.polyfit(contrast, veil, 1)
            gain = -start / slope if slope < -0.2 else 1.0
            self.light_is_known = bool(slope < -0.2)  # Black smoke adds nothing to go by.
        # The further the line is drawn on, the less sure is its end.
        gap = max(0.0, abs(gain - 1) - 0.15 * (1 - thinnest.contrast))
        self._borrowed_light = thinnest.ordinal, float(gap)
