"""Curation: bringing a take's measurements and verdicts up to date, and doing no more."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from curate.measure.stored import measurements_of, refresh_rivals
from curate.project.clean_frames import OtherTakes, borrowers, read_other_takes, store_clean_frames
from curate.project.decisions import Decisions, load_decisions
from curate.project.findings import masked_cells
from curate.project.frames import list_frames, load_frames, store_frames, store_verdicts
from curate.project.project import Project
from curate.project.records import MARKS_WAITING, Origin, SelectedFrame, Status, Take, Verdict
from curate.project.schema import takes
from curate.select.by_hand import apply_decisions
from curate.select.figures import Comparer
from curate.select.result import Selection, unpaired
from curate.select.selection import SELECTION_VERSION, Chosen, Selector, select_take
from curate.select.settings import Settings, load_settings
from smokekit.errors import SmokepairError
from smokekit.meter.version import METER_VERSION
from smokekit.progress import Progress, silent
from smokekit.words import count

_OLDER_METER = (
    "It was reviewed with an older meter, and keeps its verdicts. Reopen it to measure it again."
)


def curate_take(project: Project, take_id: int, progress: Progress = silent) -> Take:
    """Select and measure as far as is needed, and store the result whole.

    A take may show that other takes of its view began with smoke, so those are selected again too.
    """
    before = project.take(take_id)
    take = _bring_up_to_date(project, take_id, progress)
    if MARKS_WAITING in take.settings:
        from curate.review.marks import keep_marks

        keep_marks(project, take, lambda trial: selected_frames(project, take, trial, progress))
        take = _bring_up_to_date(project, take_id, progress)
    affected = refresh_rivals(project)
    if not affected and take == before:
        return take
    with project.index.read() as connection:
        affected += borrowers(connection, [take_id, *affected])
    for other in affected:
        # Another take's trouble shows when that take is curated or exported.
        with suppress(*(() if other == take_id else (SmokepairError, OSError))):
            _bring_up_to_date(project, other, progress)
    return project.take(take_id)


def selected_frames(
    project: Project, take: Take, decisions: Decisions, progress: Progress = silent
) -> list[SelectedFrame]:
    """Return a take's frames as they would be after some decisions. No verdict is stored."""
    with project.index.read() as connection:
        others = read_other_takes(connection, take.id, decisions.reference)
        stored = load_frames(connection, take.id)
    settings = load_settings(project)
    return _select(project, take, settings, decisions, others, stored, progress).frames


def _key(take: Take, settings: Settings, decisions: Decisions, others: OtherTakes) -> str:
    """Return what differs whenever anything does that selection reads."""
    read: list[Any] = [METER_VERSION, decisions.mark]
    if not take.reviewed:
        read += [SELECTION_VERSION, settings, others]
    return hashlib.sha256(repr(read).encode()).hexdigest()


def _bring_up_to_date(project: Project, take_id: int, progress: Progress) -> Take:
    while True:
        take, settings = project.take(take_id), load_settings(project)
        with project.index.read() as connection:
            decisions = load_decisions(connection, take_id)
            others = read_other_takes(connection, take_id, decisions.reference)
            if take.selected_with == (key := _key(take, settings, decisions, others)):
                return take
            stored = load_frames(connection, take_id)
        selection = _select(project, take, settings, decisions, others, stored, progress)
        verdicts = apply_decisions(selection.frames, decisions)
        frozen = take.reviewed and stored
        survey = _frozen_survey(take) if frozen else _survey(project, take, selection, verdicts)
        with project.index.write() as connection:
            # Another program may have stored another result, or frozen this one, meanwhile.
            unmoved = takes.c.selected_with == take.selected_with, takes.c.reviewed == take.reviewed
            update = takes.update().where(takes.c.id == take_id, *unmoved)
            done = {"survey": survey, "selected_with": "" if selection.provisional else key}
            if stored_now := connection.execute(update, done).rowcount:
                store_frames(connection, take_id, selection.frames, stored)
                store_verdicts(connection, take_id, verdicts)
                if not frozen:
                    store_clean_frames(connection, take_id, selection.clean_frames)
        if stored_now and selection.provisional:
            return project.take(take_id)


def _select(
    project: Project,
    take: Take,
    settings: Settings,
    decisions: Decisions,
    others: OtherTakes,
    stored: Sequence[SelectedFrame],
    progress: Progress,
) -> Selection:
    def attempt() -> Selection:
        with measurements_of(project, take, decisions, progress) as measurements:
            comparer = Comparer(measurements)
            if take.reviewed and stored:
                return Selection(_frozen_frames(comparer, settings, decisions, stored))
            return select_take(take, comparer, settings, decisions, others)

    try:
        return attempt()
    except SmokepairError as error:
        from curate.ingest.importer import recount
        from smokekit.video.reader import FrameMissingError

        # Once a take has been curated, someone may rely on its frames' numbers.
        if not isinstance(error, FrameMissingError) or take.survey or decisions.mark:
            raise
        recount(project, take)
        return attempt()


def _frozen_frames(
    comparer: Comparer, settings: Settings, decisions: Decisions, stored: Sequence[SelectedFrame]
) -> list[SelectedFrame]:
    """Return a reviewed take's frames as they are, with those that were inserted by hand."""
    frames = [one for one in stored if one.origin != Origin.MANUAL or one.ordinal in decisions.keep]
    masks, fresh = masked_cells(stored), defaultdict(list)
    for at in sorted(decisions.keep.keys() - {one.ordinal for one in frames}):
        fresh[min(stored, key=lambda one: abs(one.ordinal - at)).reference].append(at)
    for reference, ordinals in fresh.items():
        if reference:
            chosen = Chosen(reference, masks.get(reference))
            frames += Selector(comparer, settings, chosen).insert(ordinals)
        else:
            frames += unpaired(comparer, settings, ordinals)
    return sorted(frames, key=lambda one: one.ordinal)


def _frozen_survey(take: Take) -> dict[str, Any]:
    older = [] if take.survey.get("meter") == METER_VERSION else [_OLDER_METER]
    return take.survey | {"findings": list(dict.fromkeys([*take.survey["findings"], *older]))}


def _survey(
    project: Project, take: Take, selection: Selection, verdicts: dict[int, Verdict]
) -> dict[str, Any]:
    """Return what is stored about a take as a whole, with what a new meter has changed in it."""
    survey = {
        "meter": METER_VERSION,
        "findings": selection.remarks,
        "overlay_chance": selection.overlay_chance,
    }
    before = take.survey.get("kept_by_older_meter")
    if take.survey and take.survey.get("meter") != METER_VERSION:
        before = [row.ordinal for row in list_frames(project, take.id) if row.status == Status.KEPT]
    if before is None:
        return survey
    kept = {at for at, verdict in verdicts.items() if verdict.status is Status.KEPT}
    change = (
        f"It was measured again with a new meter. Of its {count(len(before), 'earlier pair')}, "
        f"{len(kept & set(before))} stay, and {len(kept - set(before))} are new."
    )
    return survey | {"findings": [*selection.remarks, change], "kept_by_older_meter": before}
