"""Curation: bringing a take's measurements and verdicts up to date, and doing no more."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import Any

from curate.labels.follow import follow_labels
from curate.measure.stored import measurements_of, refresh_same_view
from curate.project.clean_frames import OtherTakes, borrowers, read_other_takes, store_clean_frames
from curate.project.decisions import Decisions, load_decisions
from curate.project.findings import masked_cells
from curate.project.frames import list_frames, load_frames, store_frames, store_verdicts
from curate.project.project import Project
from curate.project.records import (
    LIKE_HALVES,
    MARKS_WAITING,
    Origin,
    SelectedFrame,
    Status,
    Take,
    UnreadableTakeError,
    Verdict,
)
from curate.project.schema import takes
from curate.select.by_hand import apply_decisions
from curate.select.checks.frame_checks import CHECKS
from curate.select.comparison import Comparer
from curate.select.result import Selection, unpaired
from curate.select.selection import SELECTION_VERSION, ChosenReference, Selector, select_take
from curate.select.settings import Settings, settings_of
from smokekit.errors import SmokepairError
from smokekit.meter.version import METER_VERSION
from smokekit.progress import Progress, silent
from smokekit.video.conversion import ClipFormat
from smokekit.video.errors import FrameMissingError, VideoError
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
    affected = refresh_same_view(project)
    if not affected and take == before:
        return take
    with project.index.read() as connection:
        affected += borrowers(connection, [take_id, *affected])
    for other in affected:
        # Another take's trouble shows when that take is curated or exported.
        with suppress(*(() if other == take_id else (SmokepairError, OSError))):
            _bring_up_to_date(project, other, progress)
    return project.take(take_id)


def is_curated(project: Project, take: Take) -> bool:
    """Whether a take's verdicts follow from its settings and decisions as they are now."""
    with project.index.read() as connection:
        decisions = load_decisions(connection, take.id)
        others = read_other_takes(connection, take.id, decisions.reference)
    settings = settings_of(project, take, decisions)
    if not take.selected_with:  # Never selected, or selected while another take was unreadable.
        return take.summary.get("thresholds") == asdict(settings)
    return take.selected_with == _key(take, settings, decisions, others)


def selected_frames(
    project: Project, take: Take, decisions: Decisions, progress: Progress = silent
) -> list[SelectedFrame]:
    """Return a take's frames as they would be after some decisions. No verdict is stored."""
    with project.index.read() as connection:
        others = read_other_takes(connection, take.id, decisions.reference)
        stored = load_frames(connection, take.id)
    settings = settings_of(project, take, decisions)
    return _select(project, take, settings, decisions, others, stored, progress).frames


def _key(take: Take, settings: Settings, decisions: Decisions, others: OtherTakes) -> str:
    """Return what differs whenever anything does that selection reads."""
    read: list[Any] = [METER_VERSION, decisions.mark]
    if not take.reviewed:
        checks = [(check.reason, check.limit, check.wording) for check in CHECKS]
        read += [SELECTION_VERSION, checks, settings, others]
    return hashlib.sha256(repr(read).encode()).hexdigest()


def _bring_up_to_date(project: Project, take_id: int, progress: Progress) -> Take:
    while True:
        take = project.take(take_id)
        with project.index.read() as connection:
            decisions = load_decisions(connection, take_id)
            others = read_other_takes(connection, take_id, decisions.reference)
        settings = settings_of(project, take, decisions)
        if take.selected_with == (key := _key(take, settings, decisions, others)):
            return take
        with _reading(take):
            if inspect_once(project, take):
                continue
        with project.index.read() as connection:
            stored = load_frames(connection, take_id)
        selection = _select(project, take, settings, decisions, others, stored, progress)
        verdicts = apply_decisions(selection.frames, decisions)
        frozen = take.reviewed and stored
        summary = (
            _frozen_summary(take)
            if frozen
            else _summary(project, take, settings, selection, verdicts)
        )
        conversion = _conversion_steps(project, take)
        with project.index.write() as connection:
            # Another program may have stored another result, or frozen this one, meanwhile.
            unmoved = takes.c.selected_with == take.selected_with, takes.c.reviewed == take.reviewed
            update = takes.update().where(takes.c.id == take_id, *unmoved)
            done = {
                "summary": summary | {"conversion": conversion},
                "selected_with": "" if selection.provisional else key,
            }
            if stored_now := connection.execute(update, done).rowcount:
                store_frames(connection, take_id, selection.frames, stored)
                store_verdicts(connection, take_id, verdicts)
                if not frozen:
                    store_clean_frames(connection, take_id, selection.clean_frames)
        if stored_now:
            _follow_labels(project, take, stored, decisions)
        if stored_now and selection.provisional:
            return project.take(take_id)


def _follow_labels(
    project: Project, take: Take, before: Sequence[SelectedFrame], decisions: Decisions
) -> None:
    references = {frame.reference for frame in before if frame.reference}
    if stranded := follow_labels(project, take, references, decisions.ignored):
        summary = project.take(take.id).summary | {"stranded_labels": stranded}
        project.update_take(take.id, summary=summary)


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

    with _reading(take):
        try:
            return attempt()
        except FrameMissingError:
            from curate.ingest.importer import recount

            # Once a take has been curated, someone may rely on its frames' numbers.
            if take.summary or decisions.mark:
                raise
            recount(project, take)
            return attempt()


@contextmanager
def _reading(take: Take) -> Iterator[None]:
    try:
        yield
    except VideoError as error:
        raise UnreadableTakeError.of(take, str(error)) from error


def inspect_once(project: Project, take: Take) -> bool:
    """Find out about a take's files what no import has. Return whether there was anything."""
    if any(clip.format is None for clip in project.clips(take.id)):
        from curate.ingest.formats import store_formats

        store_formats(project, take)
        return True
    imported = "fps" in take.settings
    if imported and take.layout == "mono" and LIKE_HALVES not in take.settings:
        from curate.ingest.eyes import note_like_halves

        note_like_halves(project, take)
        return True
    return False


def _conversion_steps(project: Project, take: Take) -> list[str]:
    formats = [ClipFormat.from_json(clip.format) for clip in project.clips(take.id) if clip.format]
    conversions = [format.conversion for format in formats]
    if take.layout == "interleaved":
        conversions = [replace(conversion, fields="") for conversion in conversions]
    steps = [step for conversion in conversions for step in conversion.steps()]
    borders = {side for format in formats for _, side, _ in format.borders}
    steps += [
        f"by cutting a border of {side} px off the clean pictures" for side in sorted(borders)
    ]
    return list(dict.fromkeys(steps))


def _frozen_frames(
    comparer: Comparer, settings: Settings, decisions: Decisions, stored: Sequence[SelectedFrame]
) -> list[SelectedFrame]:
    """Return a reviewed take's frames as they are, with those that were inserted by hand."""
    frames = [
        frame
        for frame in stored
        if frame.origin != Origin.MANUAL or frame.ordinal in decisions.keep
    ]
    masks, fresh = masked_cells(stored), defaultdict(list)
    for at in sorted(decisions.keep.keys() - {frame.ordinal for frame in frames}):
        fresh[min(stored, key=lambda frame: abs(frame.ordinal - at)).reference].append(at)
    for reference, ordinals in fresh.items():
        if reference:
            chosen = ChosenReference(reference, masks.get(reference))
            frames += Selector(comparer, settings, chosen).insert(ordinals)
        else:
            frames += unpaired(comparer, settings, ordinals)
    return sorted(frames, key=lambda frame: frame.ordinal)


def _frozen_summary(take: Take) -> dict[str, Any]:
    older = [] if take.summary.get("meter") == METER_VERSION else [_OLDER_METER]
    return take.summary | {"findings": list(dict.fromkeys([*take.summary["findings"], *older]))}


def _summary(
    project: Project,
    take: Take,
    settings: Settings,
    selection: Selection,
    verdicts: dict[int, Verdict],
) -> dict[str, Any]:
    """Return what is stored about a take as a whole, with what a new meter has changed in it."""
    summary = {
        "meter": METER_VERSION,
        "thresholds": asdict(settings),
        "findings": selection.remarks,
        "doubts": selection.doubts,
        "overlay_chance": selection.overlay_chance,
    }
    before = take.summary.get("kept_by_older_meter")
    if take.summary and take.summary.get("meter") != METER_VERSION:
        before = [row.ordinal for row in list_frames(project, take.id) if row.status == Status.KEPT]
    if before is None:
        return summary
    kept = {at for at, verdict in verdicts.items() if verdict.status is Status.KEPT}
    change = (
        f"It was measured again with a new meter. Of its {count(len(before), 'earlier pair')}, "
        f"{len(kept & set(before))} stay, and {len(kept - set(before))} are new."
    )
    return summary | {"findings": [*selection.remarks, change], "kept_by_older_meter": before}
