"""Exporting a project's pairs as a dataset."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from curate.export.about import load_about
from curate.export.card import Story, publish
from curate.export.columns import Columns
from curate.export.destination import check_destination, staged
from curate.export.options import Options
from curate.export.pairs import Selection, select_pairs
from curate.export.render import Renderer, TakeSource
from curate.export.writer import Sample, Writer
from curate.project.frames import references_in_use
from curate.project.labels import Label, load_labels
from curate.project.project import Project
from curate.project.records import FrameId
from curate.splits.splits import SPLITS, load_rule
from smokekit.errors import SmokepairError
from smokekit.parallel import in_order
from smokekit.progress import Progress, silent
from smokekit.words import count, listed

_DEFAULTS = Options()
_DONE_WITH_CLOCKS = {"mask": "masked in black", "crop": "cropped away", "keep": "kept"}


@dataclass(frozen=True)
class Exported:
    """What an export wrote."""

    out: Path
    pairs: int
    scenes: int
    remarks: list[str]

    def describe(self) -> list[str]:
        """Return the closing sentences."""
        head = f"Exported {count(self.pairs, 'pair')} from {count(self.scenes, 'scene')}"
        return [f"{head} to {self.out}.", *self.remarks]


def export(
    project: Project, out: Path, progress: Progress = silent, options: Options = _DEFAULTS
) -> Exported:
    """Write every kept frame with its reference. `out` must be new, empty or an earlier export."""
    check_destination(out)
    if any(out.resolve().is_relative_to(project.root / own) for own in ("takes", "cache")):
        raise SmokepairError(f"{out} is one of the project's own folders; export to another.")
    selection = select_pairs(project, options, progress)
    references = {batch.reference for batch in selection.batches}
    stored = load_labels(project)
    labels = [label for label in stored if label.frame in references]
    stereo = any(batch.take.layout != "mono" for batch in selection.batches)
    columns = Columns.of(labels, stereo, options.transmission)
    clocked: dict[str, None] = {}
    pairs, scenes = Counter[str](), set[str]()

    def work() -> Iterator[Callable[[], list[Sample]]]:
        source = lru_cache(2)(partial(TakeSource, project))
        for batch in selection.batches:
            own, lender = source(batch.take.id), source(batch.reference.take_id)
            renderer = Renderer(project, batch, own, lender, options, columns)
            clocked.update({batch.take.name: None} if renderer.has_clock else {})
            yield from (partial(renderer.samples, *pair) for pair in renderer.frames())

    with staged(out) as folder, Writer(folder, options.layout, columns.roles) as writer:
        for done, samples in enumerate(in_order(work()), 1):
            for sample in samples:
                writer.add(sample)
            pairs.update(sample.split for sample in samples[:1])
            scenes.update(sample.record["scene"] for sample in samples)
            progress("Exporting", done, selection.size)
        remarks = list(selection.remarks)
        if failed := selection.size - pairs.total():
            remarks.append(f"Left out {count(failed, 'pair')} that re-aligning could not make fit.")
        if not pairs:
            raise SmokepairError(" ".join([f"{project.root} has no pairs to export.", *remarks]))
        if clocked:
            remarks.append(
                f"A burnt-in clock is {_DONE_WITH_CLOCKS[options.clock]}: {listed(clocked)}."
            )
        for name, role in [*[("depth", "depth")] * columns.depth, *columns.masks.items()]:
            if lacking := sum(not record[f"{role}_file"] for record in writer.records):
                remarks.append(f"Without the label “{name}”: {count(lacking, 'picture')}.")
        if any(batch.take.simulated for batch in selection.batches):
            remarks.append("These pairs are simulated: no camera took them.")
        remarks += _stranded(project, stored, references)
        story = _story(project, selection, labels, columns, options, bool(clocked))
        publish(writer, load_about(project), story)
    if len(pairs) > 1:
        remarks.insert(0, "Splits: " + ", ".join(f"{pairs[one]:,} {one}" for one in SPLITS) + ".")
    return Exported(out, pairs.total(), len(scenes), remarks)


def _stranded(project: Project, labels: list[Label], exported: set[FrameId]) -> list[str]:
    """Name the labels of exported takes that lie on a frame which is no longer a reference."""
    in_use = references_in_use(project, [take.id for take in project.takes()], kept=False)
    lenders = {one.take_id for one in exported}
    frames = dict.fromkeys(one.frame for one in labels if one.frame.take_id in lenders)
    return [
        f"{project.take(one.take_id).name}: the labels on frame {one.ordinal} are left out, "
        "as it is no longer a reference."
        for one in frames
        if one not in in_use
    ]


def _story(
    project: Project,
    selection: Selection,
    labels: list[Label],
    columns: Columns,
    options: Options,
    clocked: bool,
) -> Story:
    takes = [batch.take for batch in selection.batches]
    rule = load_rule(project)
    method = ["Each smoky picture is paired with a real clean frame of the same still scene."]
    if any(take.simulated for take in takes):
        method = ["Every picture is simulated: none was taken by a camera."]
    if any(take.paired for take in takes):
        method.append(
            "Pairs with a `source_file` come from another dataset, whose credit they keep."
        )
    if options.split:
        tie = "" if rule.by == "scene" else f", and no level of “{rule.by}”,"
        method.append(f"No scene or view{tie} is in two splits (seed {rule.seed}).")
    if clocked:
        method.append(f"Burnt-in clocks are {_DONE_WITH_CLOCKS[options.clock]}.")
    return Story(
        date=max(take.created_at for take in takes)[:10],
        method=method,
        options=vars(options),
        scenes=project.scenes(),
        masks=columns.masks,
        labels=labels,
    )
