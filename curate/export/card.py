"""The files that describe a dataset: its card with plots, and the same facts for programs."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from html import escape
from typing import Any

from curate.export.about import About
from curate.export.croissant import croissant
from curate.export.layouts import FOLDER_LAYOUTS, SHARD_ADVICE
from curate.export.options import THICKNESSES
from curate.export.plots import stacked_bars
from curate.export.writer import RECORDS, Writer
from curate.project.labels import BRUSHED, IMPORTED, Label, LabelKind
from curate.select.settings import BAND_WIDTH
from curate.splits.splits import SPLITS
from smokekit.checksums import CHECKSUMS
from smokekit.words import count, spelt_out

DETAILS = "dataset.json"

_UNTITLED = "Smoke-removal pairs"
_NOT_MODELS = {IMPORTED: "imported from elsewhere", BRUSHED: "drawn with a brush"}
_COLUMNS = (
    f"`{RECORDS}` has a row for each pair. `take` and `frame` lead back to the recording. "
    "`density` is 1 − mean transmission, as a learned meter reads it: thin is under "
    f"{THICKNESSES['thin']}, and thick is {THICKNESSES['medium']} or more. `failed_check` names "
    "the check that a pair was kept in spite of, `realigned_px` is how far its smoky picture was "
    "moved back, and `masked_share` is how much of both pictures is blacked out. "
    f"`sha256sum --check {CHECKSUMS}` verifies the files."
)


@dataclass(frozen=True)
class Story:
    """How a dataset was made."""

    date: str
    method: list[str]
    options: dict[str, Any]
    scenes: dict[str, dict[str, str]] = field(default_factory=dict)
    masks: dict[str, str] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)


def publish(writer: Writer, about: About, story: Story) -> None:
    """Write all that goes beside the samples."""
    writer.write_records()
    title = " ".join(about.title.split()) or _UNTITLED
    by_scene = defaultdict(list)
    for record in writer.records:
        by_scene[record["scene"]].append(record)
    scenes = {name: story.scenes.get(name, {}) for name in by_scene}
    details = {"format": writer.layout, "options": story.options, "masks": story.masks}
    writer.write_text(DETAILS, json.dumps(details | {"scenes": scenes}, indent=1) + "\n")
    writer.write_text(
        "croissant.json", json.dumps(croissant(writer, title, about, story.date), indent=1) + "\n"
    )
    last = round(1 / BAND_WIDTH) - 1
    bands = Counter(
        (min(int(one["density"] / BAND_WIDTH), last), one["split"]) for one in writer.records
    )
    ticks = [f"{band * BAND_WIDTH:.1f}" if band % 2 == 0 else "" for band in range(last + 1)]
    writer.write_text("plots/densities.svg", stacked_bars("Pairs by density", ticks, SPLITS, bands))
    shown = list(by_scene.values())[:200]
    kinds = Counter((at, one["thickness"]) for at, its in enumerate(shown) for one in its)
    numbers = [str(at + 1) if at % (1 + len(shown) // 20) == 0 else "" for at in range(len(shown))]
    writer.write_text(
        "plots/scenes.svg", stacked_bars("Pairs by scene", numbers, list(THICKNESSES), kinds)
    )
    rows = [
        [str(at), _text(name), its[0]["split"], f"{len(its):,}", _text(spelt_out(scenes[name]))]
        for at, (name, its) in enumerate(list(by_scene.items())[:200], 1)
    ]
    layout = FOLDER_LAYOUTS.get(writer.layout)
    parts = [
        f"---\npretty_name: {json.dumps(title)}\ntask_categories: [image-to-image]\n---",
        f"# {_text(title)}",
        _text(about.description),
        "\n".join(
            f"- {name}: {_text(value) or 'not stated'}"
            for name, value in (
                ("Authors", about.authors),
                ("Version", about.version),
                ("Licence", about.licence),
            )
        ),
        "## Contents",
        _table(["Split", "Scenes", "Pairs", *THICKNESSES], _split_rows(writer.records)),
        "A stereo pair counts twice here: once for each eye."
        * any("eye" in one for one in writer.records[:1]),
        "![Pairs by density](plots/densities.svg)\n![Pairs by scene](plots/scenes.svg)",
        _table(["", "Scene", "Split", "Pairs", "Attributes"], rows),
        "## How it was made",
        " ".join(
            ["It was made with Smokepair.", *(escape(one, quote=False) for one in story.method)]
        ),
        *_labels(story),
        "## Files",
        layout.advice if layout else SHARD_ADVICE,
        _COLUMNS,
        "## Citation" * bool(about.citation),
        "\n".join(f"    {line}" for line in about.citation.splitlines()),
    ]
    writer.write_text("README.md", "\n\n".join(filter(None, parts)) + "\n")
    writer.finish()


def _text(text: str) -> str:
    """Return a user's text on one line, with nothing that Markdown or HTML would act on."""
    return escape(re.sub(r"([\\`*_\[\]|#$~!])", r"\\\1", " ".join(text.split())), quote=False)


def _table(headings: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def _split_rows(records: list[dict[str, Any]]) -> list[list[str]]:
    rows = []
    for split in SPLITS:
        its = [record for record in records if record["split"] == split]
        kinds = Counter(record["thickness"] for record in its)
        figures = len({one["scene"] for one in its}), len(its), *(kinds[one] for one in THICKNESSES)
        rows.append([split, *(f"{figure:,}" for figure in figures)])
    return rows


def _labels(story: Story) -> list[str]:
    made = defaultdict[str, Counter[str]](Counter)
    for label in story.labels:
        if label.kind != LabelKind.CALIBRATION:
            by = label.facts["made_by"]
            how = _NOT_MODELS.get(by, f"model-labelled ({_text(by)})")
            how += ", then corrected with a brush" * bool(
                label.facts.get("strokes") and by != BRUSHED
            )
            what = "`depth` (32-bit TIFF in millimetres, with `valid` white where it is known)"
            made[f"`{story.masks[label.name]}` ({_text(label.name)})" if label.name else what][
                how
            ] += 1
    lines = [
        f"- {what}: "
        + "; ".join(f"{count(number, 'reference picture')} {how}" for how, number in hows.items())
        for what, hows in made.items()
    ]
    if story.options.get("transmission"):
        lines.append("- `transmission` (255 × t): model-labelled by the density meter, and coarse")
    if any(label.kind == LabelKind.CALIBRATION for label in story.labels):
        lines.append(
            "- Rows with a `baseline_mm` above 0 are rectified, and `fx`, `fy`, `cx` and `cy` "
            "hold for both eyes"
        )
    return ["## Labels", "\n".join(lines)] if lines else []
