"""Selection: from measurements and thresholds to each frame's reference and verdict."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise

import numpy as np

from curate.project.clean_frames import OtherTakes
from curate.project.decisions import Decisions
from curate.project.findings import mask_in
from curate.project.records import (
    NO_SMOKE,
    FrameId,
    Origin,
    Reason,
    SelectedFrame,
    Status,
    Take,
    Verdict,
)
from curate.select.checks.change_after_smoke import doubt_drift
from curate.select.checks.dark_smoke import recognise_dark_smoke
from curate.select.checks.frame_checks import dropped, own_verdict, shows_smoke
from curate.select.checks.neighbour_checks import (
    doubt_hidden_changes,
    doubt_hints,
    doubt_thick_frames,
)
from curate.select.checks.redundancy import thin_out
from curate.select.comparison import Comparer, Comparison
from curate.select.paired import select_pairs
from curate.select.references.finder import NoReference
from curate.select.references.leftovers import find_leftovers
from curate.select.references.remarks import Remark, reference_remarks
from curate.select.references.stretches import Stretches
from curate.select.result import Selection, overlay_chance, selected
from curate.select.sampler import interval_samples, probes
from curate.select.settings import Settings
from smokekit.arrays import Mask
from smokekit.words import listed

SELECTION_VERSION = "2"
"""Raise this when selection changes: `curate` then selects again."""

_ROUNDS = 9
_CLEANER_SHARE = 0.05
_PUFF_DENSITY = 0.2  # Between two samples thinner than this, a puff is looked for.
_LINGERING_S, _FILLING_DENSITY = 10, 0.6


def _lingers(frames: Sequence[Comparison]) -> bool:
    """Whether smoke filled this scene and stayed. No puff then vanishes between two samples."""
    for smoky, run in groupby(frames, lambda frame: (frame.density or 0) > _PUFF_DENSITY):
        lasting = [frame for frame in run if smoky and frame.reference]
        filled = any((frame.density or 0) > _FILLING_DENSITY for frame in lasting)
        if filled and lasting[-1].time_s - lasting[0].time_s >= _LINGERING_S:
            return True
    return False


def select_take(
    take: Take,
    comparer: Comparer,
    settings: Settings,
    decisions: Decisions,
    others: OtherTakes,
    give_up: tuple[type[Exception], ...] = (),
) -> Selection:
    """Select a finished take's frames, with those that were inserted by hand."""
    if take.paired:
        return select_pairs(comparer, settings, take.settings["pairs"])
    chosen = decisions.reference and ChosenReference(
        decisions.reference, mask_in(others.lent_findings), others.lent_refused
    )
    same_view = {frame.ordinal: its for frame, its in others.same_view.items()}
    start = partial(Selector, comparer, settings, chosen, lambda at: same_view.get(at, ()))

    def select() -> tuple[Selector, Selection]:
        selection = (selector := start()).select(give_up)
        if not chosen and selector.cleaner_frames:
            selection = (selector := start(extra=selector.cleaner_frames)).select(give_up)
        return selector, selection

    selector, selection = comparer.measurements.with_jumps_last(select)
    frames = list(selection.frames)
    with suppress(*give_up):
        frames += selector.insert(decisions.keep.keys() - {frame.ordinal for frame in frames})
    by_hand = decisions.by_hand(selection.clean_frames)
    among = [str(at) for at, kept in by_hand.items() if not kept]
    where = f"Its reference, frame {listed(among)}, lies among frames that were dropped by hand"
    warnings = [f"{where}: check it."] if among else []
    frames.sort(key=lambda frame: frame.ordinal)
    return replace(selection, frames=frames, remarks=selection.remarks + warnings)


@dataclass(frozen=True)
class ChosenReference:
    """A reference that a person chose, from this take or another."""

    frame: FrameId
    masked: Mask | None = None
    refused: bool = False
    """Whether its own take has found that it holds leftover smoke."""


class Selector:
    """Selects one take's frames. The result depends on nothing but its arguments."""

    def __init__(
        self,
        comparer: Comparer,
        settings: Settings,
        chosen: ChosenReference | None = None,
        same_view: Callable[[int], Sequence[FrameId]] = lambda ordinal: (),
        extra: Sequence[int] = (),
        growing: bool = False,
    ) -> None:
        """`same_view` gives the frames of other takes that may show smoke in a reference.

        `extra` frames may be references too. The end of a take that is `growing` is left alone.
        """
        self._comparer, self._settings, self._growing = comparer, settings, growing
        self._measurements = comparer.measurements
        times = (timeline := self._measurements.timeline).times
        samples = interval_samples(times, timeline.cost, settings.interval_s)
        self._stretches = stretches = Stretches(comparer, settings, samples)
        if chosen:
            stretches.choose(chosen.frame, chosen.masked)
        else:
            # The only clean moment may fall before the second sample or after the last.
            early = np.searchsorted(times, times[0] + np.linspace(0, settings.interval_s, 5)[1:-1])
            spare = {*early.clip(0, len(times) - 1).tolist(), 0 if growing else len(times) - 1}
            stretches.find(extra, sorted(spare - {*samples, *extra}))
        own = [
            reference.ordinal
            for reference in stretches.references
            if reference == comparer.own(reference.ordinal)
        ]
        self._clean_frames = sorted(own)
        self._leftovers = find_leftovers(comparer, settings, {at: same_view(at) for at in own})
        if not chosen:
            stretches.refuse(self._leftovers.hazy, NoReference.LEFTOVER)
        doubts = {
            "its light could not be compared with the reference's": not stretches.light_is_known,
            "another take shows leftover smoke in its reference": chosen and chosen.refused,
            "a take that may be cleaner cannot be read": self._leftovers.unreadable,
        }
        self._doubt = next((doubt for doubt, holds in doubts.items() if holds), None)
        self._origins = dict.fromkeys(sorted({*samples, *stretches.anchors}), Origin.INTERVAL)
        self._drift: list[str] = []
        self.cleaner_frames: list[int] = []
        """The frames between the samples that `select` found to show smoke in their reference."""

    def select(self, give_up: tuple[type[Exception], ...] = ()) -> Selection:
        """Look between the samples, and judge. On an error in `give_up`, look no further."""
        frames, verdicts = self._judge(self._origins)
        with suppress(*give_up):
            wanted = self._puffs(frames) | self._ending(frames)
            for round_ in range(_ROUNDS):
                bisect = round_ > 1 and round_ % 2 == 0
                wanted |= probes(frames, verdicts, bisect, summit=not self._growing)
                if not (wanted := wanted - self._origins.keys()):
                    break
                origins = self._origins | dict.fromkeys(wanted, Origin.AUGMENT)
                frames, verdicts = self._judge(origins)
                self._origins = origins
        self.cleaner_frames = [
            frame.ordinal
            for frame in sorted(frames, key=lambda frame: -frame.reference_smoke_share)
            if self._origins[frame.ordinal] is Origin.AUGMENT and frame.reference
            if frame.reference_smoke_share > max(_CLEANER_SHARE, frame.smoke_share)
        ][:2]
        remarks = self._remarks(frames)
        return Selection(
            [self._selected(*judgement) for judgement in zip(frames, verdicts, strict=True)],
            [remark.text for remark in remarks],
            self._clean_frames,
            self._stretches.no_reference,
            overlay_chance(frames),
            self._leftovers.unreadable,
            doubts=[remark.text for remark in remarks if remark.doubt],
        )

    def insert(self, ordinals: Iterable[int]) -> list[SelectedFrame]:
        """Judge more frames among those selected, whose verdicts they leave alone."""
        wanted = dict.fromkeys(ordinals, Origin.MANUAL)
        judged = zip(*self._judge(wanted | self._origins), strict=True) if wanted else ()
        found = (self._selected(*frame) for frame in judged if frame[0].ordinal in wanted)
        return [replace(frame, origin=Origin.MANUAL) for frame in found]

    def _judge(self, origins: dict[int, Origin]) -> tuple[list[Comparison], list[Verdict]]:
        settings, stretches, ordinals = self._settings, self._stretches, sorted(origins)
        whole = [frame.ordinal for frame in self._comparer.alone(ordinals) if not frame.fault]
        if stretches.references:
            stretches.jumps.inspect(list(pairwise(whole)))
        frames = recognise_dark_smoke(stretches.place(ordinals), settings)
        problems = [own_verdict(frame, settings) for frame in frames]
        self._drift = doubt_drift(frames, problems, settings, self._comparer, stretches)
        doubt_hidden_changes(frames, problems, settings)
        doubt_hints(frames, problems)
        doubt_thick_frames(frames, problems, settings)
        if self._doubt:
            problems = [problem or dropped(Reason.UNVERIFIED, self._doubt) for problem in problems]
        for index, frame in enumerate(frames):
            if self._comparer.own(frame.ordinal) in stretches.references:
                problems[index] = Verdict(Status.REFERENCE)
        return frames, thin_out(frames, problems, settings)

    def _puffs(self, frames: Sequence[Comparison]) -> set[int]:
        """Return a frame of each puff between two thin frames, or after the last."""
        if _lingers(frames):
            return set()
        ends = [frame.ordinal for frame in frames if frame.readings and frame.reference]
        thin = {frame.ordinal for frame in frames if (frame.density or 0) < _PUFF_DENSITY}
        if ends and not self._growing:
            ends.append(last := len(self._measurements.timeline.times) - 1)
            thin.add(last)
        gaps = [gap for gap in pairwise(ends) if thin >= set(gap) and gap[1] - gap[0] > 1]
        return set(self._measurements.odd_frames(gaps))

    def _ending(self, frames: Sequence[Comparison]) -> set[int]:
        """Return the video's last frame, if the smoke was still thinning at the last sample."""
        end, last = frames[-1], len(self._measurements.timeline.times) - 1
        before = frames[-2].density or 0 if len(frames) > 1 else 0
        thinning = before > (end.density or 0) + self._settings.clear_below
        return {last} if thinning and end.reference and not self._growing else set()

    def _selected(self, frame: Comparison, verdict: Verdict) -> SelectedFrame:
        reference = self._stretches.references[frame.reference] if frame.reference else None
        origin = self._origins.get(frame.ordinal, Origin.MANUAL)
        return selected(
            frame, verdict, self._settings, origin, reference.masked if reference else None
        )

    def _remarks(self, frames: Sequence[Comparison]) -> list[Remark]:
        stretches = self._stretches
        if stretches.references and not any(shows_smoke(frame, self._settings) for frame in frames):
            return [Remark(NO_SMOKE, False)]
        doubt = (
            [Remark(f"Its pairs wait for review, because {self._doubt}.", True)]
            if self._doubt
            else []
        )
        notes = reference_remarks(stretches, self._measurements, self._leftovers.hazy)
        return doubt + notes + [Remark(text, False) for text in self._drift]
