"""The one selection that feeds every export."""

from collections import defaultdict
from dataclasses import dataclass

from curate.export.options import Options
from curate.export.snapshot import ProjectSnapshot
from curate.plan.counts import exportable
from curate.project.frames import list_frames
from curate.project.records import FrameId, FrameRow, Status, Take
from curate.review.summary import why_no_pair
from curate.splits.assign import load_rule
from curate.splits.balance import spread_evenly
from curate.splits.names import TEST, TRAIN
from smokekit.words import count


@dataclass(frozen=True)
class Batch:
    """The pairs of one take that share a reference."""

    take: Take
    reference: FrameId
    rows: list[FrameRow]
    split: str


@dataclass(frozen=True)
class ExportPlan:
    """The pairs, and sentences on what was left out."""

    batches: list[Batch]
    sources: list[Take]
    """The takes whose pictures are read."""
    remarks: list[str]

    @property
    def size(self) -> int:
        """The number of pairs."""
        return sum(len(batch.rows) for batch in self.batches)


def density_of(row: FrameRow) -> float:
    """Return a pair's density as it is exported, and so as options compare it."""
    return round(row.density or 0.0, 4)


def plan_export(snapshot: ProjectSnapshot, options: Options) -> ExportPlan:
    """Return the pairs to export."""
    project, splits = snapshot.project, snapshot.splits
    takes, remarks = _chosen_takes(snapshot.takes, options)
    kept = []
    for take in (take for take in takes.values() if take.id not in snapshot.unreadable):
        considered = list_frames(project, take.id)
        if any(row.reference_take_id in snapshot.unreadable for row in considered):
            remarks.append(f"{take.name} gave no pair, because its reference cannot be read.")
            continue
        kept += (pairs := [row for row in considered if row.status == Status.KEPT])
        if not pairs:
            remarks.append(f"{take.name} gave no pair, because {why_no_pair(take, considered)}.")
    split_of = {take_id: splits.of_scene.get(take.scene, TRAIN) for take_id, take in takes.items()}
    rows = [row for row in kept if options.admits(density_of(row))]
    if outside := len(kept) - len(rows):
        remarks.append(f"Left out {count(outside, 'pair')} outside the densities asked for.")
    tested = [row for row in rows if split_of[row.take_id] == TEST]
    if options.max_test and len(tested) > options.max_test:
        places = spread_evenly(
            list(map(density_of, tested)), options.max_test, load_rule(project).seed
        )
        spare = {row for at, row in enumerate(tested) if at not in places}
        rows = [row for row in rows if row not in spare]
        remarks.append(f"Left out {count(len(spare), 'pair')} over the test set's cap.")
    for take_id in sorted({row.take_id for row in kept} - {row.take_id for row in rows}):
        remarks.append(f"{takes[take_id].name} gave no pair, because the options leave all out.")
    grouped = defaultdict(list)
    for row in rows:
        assert row.reference_take_id is not None and row.reference_ordinal is not None
        grouped[row.take_id, FrameId(row.reference_take_id, row.reference_ordinal)].append(row)
    for take in map(takes.__getitem__, dict.fromkeys(row.take_id for row in rows)):
        remarks += [f"{take.name}: {finding}" for finding in take.findings]
    if forced := sum(bool(row.failed_check) for row in rows):
        remarks.append(
            f"Kept against a check, which `failed_check` names: {count(forced, 'pair')}."
        )
    batches = [
        Batch(takes[take_id], its, rows, split_of[take_id])
        for (take_id, its), rows in grouped.items()
    ]
    read = {take_id for batch in batches for take_id in (batch.take.id, batch.reference.take_id)}
    return ExportPlan(batches, list(map(project.take, sorted(read))), splits.remarks + remarks)


def _chosen_takes(every: list[Take], options: Options) -> tuple[dict[int, Take], list[str]]:
    """Return the takes that may give pairs, and sentences that name the others."""
    allowed = {take.id for take in exportable(every)}
    chosen, left_out = {}, defaultdict(list)
    for take in every:
        if take.recording:
            left_out["still being recorded, or unfinished until the project is curated"].append(
                take.name
            )
        elif take.set_aside:
            left_out["set aside"].append(take.name)
        elif take.id not in allowed:
            left_out["simulated, in a project that holds real ones"].append(take.name)
        elif options.reviewed_only and not take.reviewed:
            left_out["not marked as reviewed"].append(take.name)
        else:
            chosen[take.id] = take
    return chosen, [
        f"Left out {count(len(names), 'take')}: {why} ({', '.join(names)})."
        for why, names in left_out.items()
    ]
