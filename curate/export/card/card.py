"""The files that describe a dataset: its card with plots, and the same facts for programs."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import fields
from html import escape
from typing import Any

from curate.export.card.about import About
from curate.export.card.croissant import croissant
from curate.export.card.plots import stacked_bars
from curate.export.card.provenance import Provenance
from curate.export.files.layouts import FOLDER_LAYOUTS, SHARD_ADVICE
from curate.export.files.writer import RECORDS, Writer
from curate.export.options import THICKNESSES
from curate.export.remarks import mask_remarks
from curate.project.labels import BRUSHED, IMPORTED, LabelKind
from curate.select.settings import BAND_WIDTH, Settings
from curate.splits.names import SPLITS
from smokekit.checksums import CHECKSUMS
from smokekit.version import VERSION
from smokekit.words import count, describe_attributes, listed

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


def publish(writer: Writer, about: About, provenance: Provenance) -> None:
    """Write all that goes beside the samples."""
    writer.write_records()
    title = " ".join(about.title.split()) or _UNTITLED
    by_scene = defaultdict(list)
    for record in writer.records:
        by_scene[record["scene"]].append(record)
    scenes = {name: provenance.scenes.get(name, {}) for name in by_scene}
    details = {
        "smokepair_version": VERSION,
        "format": writer.layout,
        "options": provenance.options,
        "masks": provenance.masks,
        "scenes": scenes,
        **provenance.curation,
    }
    writer.write_text(DETAILS, json.dumps(details, indent=1) + "\n")
    writer.write_text(
        "croissant.json",
        json.dumps(croissant(writer, title, about, provenance.date), indent=1) + "\n",
    )
    last = round(1 / BAND_WIDTH) - 1
    bands = Counter(
        (min(int(record["density"] / BAND_WIDTH), last), record["split"])
        for record in writer.records
    )
    ticks = [f"{band * BAND_WIDTH:.1f}" if band % 2 == 0 else "" for band in range(last + 1)]
    writer.write_text("plots/densities.svg", stacked_bars("Pairs by density", ticks, SPLITS, bands))
    shown = list(by_scene.values())[:200]
    kinds = Counter((at, record["thickness"]) for at, its in enumerate(shown) for record in its)
    numbers = [str(at + 1) if at % (1 + len(shown) // 20) == 0 else "" for at in range(len(shown))]
    writer.write_text(
        "plots/scenes.svg", stacked_bars("Pairs by scene", numbers, list(THICKNESSES), kinds)
    )
    rows = [
        [
            str(at),
            _text(name),
            its[0]["split"],
            f"{len(its):,}",
            _text(describe_attributes(scenes[name])),
        ]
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
        "A stereo pair counts twice here: once for each eye." if "eye" in writer.records[0] else "",
        "![Pairs by density](plots/densities.svg)\n![Pairs by scene](plots/scenes.svg)",
        _table(["", "Scene", "Split", "Pairs", "Attributes"], rows),
        "## How it was made",
        " ".join(
            [
                f"It was made with Smokepair {VERSION}.",
                *(escape(sentence, quote=False) for sentence in provenance.method),
            ]
        ),
        *map(_text, mask_remarks(writer.records)),
        *_conversions(provenance.curation.get("takes", {})),
        *_thresholds(provenance.curation),
        *_labels(provenance),
        "## Files",
        layout.advice if layout else SHARD_ADVICE,
        _COLUMNS,
        "## Citation" if about.citation else "",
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
        figures = (
            len({record["scene"] for record in its}),
            len(its),
            *(kinds[thickness] for thickness in THICKNESSES),
        )
        rows.append([split, *(f"{figure:,}" for figure in figures)])
    return rows


def _conversions(takes: dict[str, Any]) -> list[str]:
    converted = defaultdict(list)
    for name, facts in takes.items():
        for step in facts["conversion"]:
            converted[step].append(name)
    lines = [f"- {_text(step)}: {_text(listed(names, 20))}" for step, names in converted.items()]
    return ["Some takes were converted:", "\n".join(lines)] if lines else []


def _thresholds(curation: dict[str, Any]) -> list[str]:
    """Return the meter's version, the project's thresholds, and the takes that had others."""
    if not curation:
        return []
    meter, shared, takes = curation["meter_version"], curation["thresholds"], curation["takes"]
    reviewed = sum(facts["reviewed"] for facts in takes.values())
    exceptions = []
    for name, facts in takes.items():
        own = [
            f"`{key}` {value:g}"
            for key, value in facts["thresholds"].items()
            if value != shared[key]
        ]
        if facts["meter_version"] != meter:
            own.append(f"version {facts['meter_version']} of the meter")
        if own:
            exceptions.append(f"- {_text(name)}: {', '.join(own)}")
    return [
        f"Marked as reviewed: {reviewed:,} of {count(len(takes), 'take')}. Frames were measured "
        f"with version {meter} of the density meter, and selected with these thresholds:",
        _table(
            ["Threshold", "Value", "Meaning"],
            [
                [f"`{setting.name}`", f"{shared[setting.name]:g}", setting.metadata["meaning"]]
                for setting in fields(Settings)
            ],
        ),
        "These takes differ:" if exceptions else "",
        "\n".join(exceptions),
    ]


def _labels(provenance: Provenance) -> list[str]:
    made = defaultdict[str, Counter[str]](Counter)
    for label in provenance.labels:
        if label.kind != LabelKind.CALIBRATION:
            by = label.facts["made_by"]
            how = _NOT_MODELS.get(by, f"model-labelled ({_text(by)})")
            if label.facts.get("strokes") and by != BRUSHED:
                how += ", then corrected with a brush"
            what = "`depth` (32-bit TIFF in millimetres, with `valid` white where it is known)"
            made[f"`{provenance.masks[label.name]}` ({_text(label.name)})" if label.name else what][
                how
            ] += 1
    lines = [
        f"- {what}: "
        + "; ".join(f"{count(number, 'reference picture')} {how}" for how, number in hows.items())
        for what, hows in made.items()
    ]
    if provenance.options.get("transmission"):
        lines.append("- `transmission` (255 × t): model-labelled by the density meter, and coarse")
    if any(label.kind == LabelKind.CALIBRATION for label in provenance.labels):
        lines.append(
            "- Rows with a `baseline_mm` above 0 are rectified, and `fx`, `fy`, `cx` and `cy` "
            "hold for both eyes"
        )
    return ["## Labels", "\n".join(lines)] if lines else []
