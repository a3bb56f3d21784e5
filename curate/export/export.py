"""Exporting a project's pairs as a dataset."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from curate.export.card.about import load_about
from curate.export.card.card import publish
from curate.export.card.provenance import provenance_of
from curate.export.files.destination import check_destination, staged
from curate.export.files.writer import Sample, Writer
from curate.export.options import CLOCK_OUTCOMES, Options
from curate.export.pairs import ExportPlan, plan_export
from curate.export.pictures.label_columns import Columns
from curate.export.pictures.render import Renderer, TakeSource
from curate.export.remarks import label_remarks, mask_remarks
from curate.export.snapshot import take_snapshot
from curate.project.integrity import FileChecker
from curate.project.labels import load_labels
from curate.project.project import Project
from curate.project.records import UnreadableTakeError
from curate.splits.names import SPLITS
from smokekit.errors import SmokepairError
from smokekit.parallel import in_order
from smokekit.progress import Progress, silent
from smokekit.words import count, listed

_DEFAULTS = Options()


@dataclass(frozen=True)
class Exported:
    """What an export wrote."""

    out: Path
    pairs: int
    scenes: int
    remarks: list[str]
    unreadable: list[str]
    """A sentence for each take that was left out because it cannot be read."""

    def describe(self) -> list[str]:
        """Return the closing sentences."""
        head = f"Exported {count(self.pairs, 'pair')} from {count(self.scenes, 'scene')}"
        return [f"{head} to {self.out}.", *self.remarks]

    def __str__(self) -> str:
        return "\n".join([*self.describe(), *self.unreadable])


def export(
    project: Project, out: Path, progress: Progress = silent, options: Options = _DEFAULTS
) -> Exported:
    """Write every kept frame with its reference. `out` must be new, empty or an earlier export.

    A take that cannot be read is left out, and named in the result.
    """
    check_destination(out)
    if any(out.resolve().is_relative_to(project.root / own) for own in ("takes", "cache")):
        raise SmokepairError(f"{out} is one of the project's own folders; export to another.")
    with take_snapshot(project, options, progress) as snapshot:
        checker, unreadable = FileChecker(snapshot.project), snapshot.unreadable
        while True:
            plan = plan_export(snapshot, options)
            if not plan.batches:
                causes = [*unreadable.values(), *plan.remarks]
                raise SmokepairError(" ".join([f"{project.root} has no pairs to export.", *causes]))
            with ThreadPoolExecutor(1) as pool:
                checking = pool.submit(checker.changed, plan.sources, silent)
                try:
                    with staged(out) as folder:
                        pairs, scenes, remarks = _write(
                            snapshot.project, plan, folder, options, progress
                        )
                        progress("Checking the files", 0, 0)
                        checking.result()
                        # This reads only the files that were written to meanwhile.
                        for changed in checker.changed(plan.sources, silent):
                            raise changed
                    break
                except SmokepairError as error:
                    if not (errors := checking.result()):
                        if not isinstance(error, UnreadableTakeError):
                            raise
                        errors = [error]
            unreadable |= {error.take_id: str(error) for error in errors}
    if len(pairs) > 1:
        shares = ", ".join(f"{pairs[split]:,} {split}" for split in SPLITS)
        remarks.insert(0, f"Splits: {shares}.")
    return Exported(out, pairs.total(), scenes, remarks, list(unreadable.values()))


def _write(
    project: Project, plan: ExportPlan, folder: Path, options: Options, progress: Progress
) -> tuple[Counter[str], int, list[str]]:
    """Fill a folder. Return the pairs in each split, the number of scenes, and remarks."""
    references = {batch.reference for batch in plan.batches}
    labels = [label for label in load_labels(project) if label.frame in references]
    stereo = any(batch.take.layout != "mono" for batch in plan.batches)
    columns = Columns.of(labels, stereo, options.transmission)
    with_clocks: dict[str, None] = {}
    pairs = Counter[str]()

    def jobs() -> Iterator[Callable[[], list[Sample]]]:
        source = lru_cache(2)(partial(TakeSource, project))
        for batch in plan.batches:
            own, lender = source(batch.take.id), source(batch.reference.take_id)
            renderer = Renderer(project, batch, own, lender, options, columns)
            if renderer.has_clock:
                with_clocks[batch.take.name] = None
            yield from (partial(renderer.samples, *pair) for pair in renderer.frames())

    with Writer(folder, options.layout, columns.roles) as writer:
        for done, samples in enumerate(in_order(jobs()), 1):
            for sample in samples:
                writer.add(sample)
            pairs.update(sample.split for sample in samples[:1])
            progress("Exporting", done, plan.size)
        remarks = list(plan.remarks)
        if failed := plan.size - pairs.total():
            remarks.append(f"Left out {count(failed, 'pair')} that re-aligning could not make fit.")
            written = {record["take"] for record in writer.records}
            lost = dict.fromkeys(b.take.name for b in plan.batches if b.take.name not in written)
            remarks += [f"{name} gave no pair, because none could be re-aligned." for name in lost]
        if not pairs:
            raise SmokepairError(" ".join([f"{project.root} has no pairs to export.", *remarks]))
        if with_clocks:
            outcome = CLOCK_OUTCOMES[options.clock]
            remarks.append(f"A burnt-in clock is {outcome}: {listed(with_clocks)}.")
        remarks += mask_remarks(writer.records)
        remarks += label_remarks(project, writer.records, columns, references)
        if any(batch.take.simulated for batch in plan.batches):
            remarks.append("These pairs are simulated: no camera took them.")
        provenance = provenance_of(project, plan, labels, columns, options, bool(with_clocks))
        remarks += publish(writer, load_about(project), provenance, options.figures)
    return pairs, len({record["scene"] for record in writer.records}), remarks
