"""What an export records about how it was made."""

from dataclasses import asdict, dataclass, field
from typing import Any

from curate.export.options import CLOCK_OUTCOMES, Options
from curate.export.pairs import ExportPlan
from curate.export.pictures.label_columns import Columns
from curate.project.labels import Label
from curate.project.project import Project
from curate.select.settings import load_settings
from curate.splits.assign import load_rule
from curate.splits.match_views import CHECKED
from smokekit.meter.version import METER_VERSION


@dataclass(frozen=True)
class Provenance:
    """How a dataset was made."""

    date: str
    method: list[str]
    options: dict[str, Any]
    scenes: dict[str, dict[str, str]] = field(default_factory=dict)
    masks: dict[str, str] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)
    curation: dict[str, Any] = field(default_factory=dict)
    """The meter's version and the thresholds: the project's, and those that each take had."""


def provenance_of(
    project: Project,
    plan: ExportPlan,
    labels: list[Label],
    columns: Columns,
    options: Options,
    has_clocks: bool,
) -> Provenance:
    """Describe an export of a project."""
    takes = [batch.take for batch in plan.batches]
    rule = load_rule(project)
    method = ["Each smoky picture is paired with a real clean frame of the same still scene."]
    if any(take.simulated for take in takes):
        method = ["Every picture is simulated: none was taken by a camera."]
    if any(take.paired for take in takes):
        method.append(
            "Pairs with a `source_file` come from another dataset, whose credit they keep."
        )
    if options.split:
        tie = "" if rule.by == "scene" else f", and so does each level of “{rule.by}”"
        method.append(
            f"Each scene lies in one split, with the scenes that were found to show its view{tie} "
            f"(seed {rule.seed}). {CHECKED}"
        )
    if has_clocks:
        method.append(f"Burnt-in clocks are {CLOCK_OUTCOMES[options.clock]}.")
    of_takes = {
        take.name: {
            "reviewed": take.reviewed,
            "meter_version": take.summary["meter"],
            "thresholds": take.summary["thresholds"],
            "conversion": take.summary["conversion"],
        }
        for take in takes
    }
    return Provenance(
        date=max(take.created_at for take in takes)[:10],
        method=method,
        options=vars(options),
        scenes=project.scenes(),
        masks=columns.masks,
        labels=labels,
        curation={
            "meter_version": METER_VERSION,
            "thresholds": asdict(load_settings(project)),
            "takes": of_takes,
        },
    )
