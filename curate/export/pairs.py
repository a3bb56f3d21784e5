"""The one selection that feeds every export."""

from collections import defaultdict
from dataclasses import dataclass

from curate.curator import curate_take
from curate.export.options import Options
from curate.plan.census import exportable
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.project.records import FrameId, FrameRow, Status, Take
from curate.splits.balance import spread_evenly
from curate.splits.splits import TEST, TRAIN, Splits, assign_splits, load_rule
from smokekit.progress import Progress, silent
from smokekit.words import count


@dataclass(frozen=True)
class Batch:
    """The pairs of one take that share a reference."""

    take: Take
    reference: FrameId
    rows: list[FrameRow]
    split: str


@dataclass(frozen=True)
class Selection:
    """The pairs, and sentences on what was left out."""

    batches: list[Batch]
    remarks: list[str]

    @property
    def size(self) -> int:
        """The number of pairs."""
        return sum(len(batch.rows) for batch in self.batches)


def density_of(row: FrameRow) -> float:
    """Return a pair's density as it is exported, and so as options compare it."""
    return round(row.density or 0.0, 4)


def select_pairs(project: Project, options: Options, progress: Progress = silent) -> Selection:
    """Return the pairs to export. Takes whose verdicts are out of date are curated first."""
    every = project.takes()
    finished = [take for take in every if not take.recording]
    active = [take for take in finished if not take.set_aside]
    takes = {take.id: curate_take(project, take.id, progress) for take in exportable(every)}
    left_out = {
        "unfinished (`smokepair curate` finishes what a crash left open)": len(every)
        - len(finished),
        "set aside": len(finished) - len(active),
        "simulated, in a project that holds real ones": len(active) - len(takes),
    }
    remarks = [f"Left out {count(n, 'take')}: {why}." for why, n in left_out.items() if n]
    kept = [row for one in takes for row in list_frames(project, one) if row.status == Status.KEPT]
    splits = assign_splits(project) if options.split else Splits()
    split_of = {one: splits.of_scene.get(take.scene, TRAIN) for one, take in takes.items()}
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
    grouped = defaultdict(list)
    for row in rows:
        assert row.reference_take_id is not None and row.reference_ordinal is not None
        grouped[row.take_id, FrameId(row.reference_take_id, row.reference_ordinal)].append(row)
    for take in map(takes.__getitem__, dict.fromkeys(row.take_id for row in rows)):
        remarks += [f"{take.name}: {finding}" for finding in take.survey["findings"]]
    if forced := sum(bool(row.failed_check) for row in rows):
        remarks.append(
            f"Kept against a check, which `failed_check` names: {count(forced, 'pair')}."
        )
    batches = [Batch(takes[one], its, rows, split_of[one]) for (one, its), rows in grouped.items()]
    return Selection(batches, splits.remarks + remarks)
