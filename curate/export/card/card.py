"""The files that describe a dataset: its card with plots, and the same facts for programs."""

import json
from collections import Counter, defaultdict
from dataclasses import fields
from html import escape
from typing import Any

from curate.export.card.about import About
from curate.export.card.croissant import croissant
from curate.export.card.header import header
from curate.export.card.plots import stacked_bars
from curate.export.card.provenance import Provenance
from curate.export.card.samples import sample_rows
from curate.export.files.layouts import FOLDER_LAYOUTS
from curate.export.files.reading import StoredPair
from curate.export.files.trainers import TRAINERS, describe_sizes, size_remarks
from curate.export.files.writer import DETAILS, RECORDS, Writer
from curate.export.options import THICKNESSES
from curate.export.remarks import mask_remarks
from curate.project.labels import BRUSHED, IMPORTED, LabelKind
from curate.select.settings import BAND_WIDTH, Settings
from curate.splits.names import SPLITS
from smokekit.checksums import CHECKSUMS
from smokekit.markup import as_markdown, markdown_table
from smokekit.version import VERSION
from smokekit.words import count, describe_attributes, folded, format_bytes, listed

_UNTITLED = "Smoke-removal pairs"
_NOT_MODELS = {IMPORTED: "imported from elsewhere", BRUSHED: "drawn with a brush"}
_COLUMNS = (
    f"`{RECORDS}` has a row for each pair. `take` and `frame` lead back to the recording. "
    "`density` is 1 − mean transmission, as a learned meter reads it: thin is under "
    f"{THICKNESSES['thin']}, and thick is {THICKNESSES['medium']} or more. `failed_check` names "
    "the check that a pair was kept in spite of, `realigned_px` is how far its smoky picture was "
    "moved back, and `masked_share` is how much of both pictures is blacked out. "
    "`masked_file` is then white at those pixels. "
    f"`sha256sum --check {CHECKSUMS}` verifies the files."
)


def publish(
    writer: Writer, about: About, provenance: Provenance, figures: bool = False
) -> list[str]:
    """Write all that goes beside the samples. Return what the layout's trainer will not like."""
    remarks = writer.fill_needed_folders() + size_remarks(writer.layout, writer.sizes)
    sizes = describe_sizes(writer.sizes), format_bytes(writer.size_bytes)
    contents = "The pictures are {}, and take {}.".format(*sizes)
    writer.write_records()
    pairs = [StoredPair(writer.folder, record) for record in writer.records]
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
            as_markdown(name),
            its[0]["split"],
            f"{len(its):,}",
            as_markdown(describe_attributes(scenes[name])),
        ]
        for at, (name, its) in enumerate(list(by_scene.items())[:200], 1)
    ]
    if figures:
        from curate.export.card.figures import paper_figures

        for name, data in paper_figures(pairs, scenes).items():
            writer.write_bytes(f"plots/{name}", data)
    trainer = TRAINERS[writer.layout]
    parts = [
        header(title, about.licence, len(pairs)),
        f"# {as_markdown(title)}",
        as_markdown(about.description),
        "\n".join(
            f"- {name}: {as_markdown(value) or 'not stated'}"
            for name, value in (
                ("Authors", about.authors),
                ("Version", about.version),
                ("Licence", about.licence),
            )
        ),
        *_samples(writer, pairs),
        "## Contents",
        contents,
        markdown_table(["Split", "Scenes", "Pairs", *THICKNESSES], _split_rows(writer.records)),
        "A stereo pair counts twice here: once for each eye." if "eye" in writer.records[0] else "",
        "![Pairs by density](plots/densities.svg)\n![Pairs by scene](plots/scenes.svg)",
        *_level_rows(writer.records, scenes),
        markdown_table(["", "Scene", "Split", "Pairs", "Attributes"], rows),
        "## How it was made",
        " ".join(
            [
                f"It was made with Smokepair {VERSION}.",
                *(escape(sentence, quote=False) for sentence in provenance.method),
            ]
        ),
        *map(as_markdown, mask_remarks(writer.records)),
        *_conversions(provenance.curation.get("takes", {})),
        *_thresholds(provenance.curation),
        *_labels(provenance),
        "## Files",
        _COLUMNS,
        f"## Training with {trainer.name}",
        f"`FOLDER` is this folder. {trainer.advice}",
        f"```\n{trainer.lines}\n```",
        *remarks,
        "## Citation" if about.citation else "",
        "\n".join(f"    {line}" for line in about.citation.splitlines()),
    ]
    writer.write_text("README.md", "\n\n".join(filter(None, parts)) + "\n")
    writer.finish()
    return remarks


def _samples(writer: Writer, pairs: list[StoredPair]) -> list[str]:
    """Return a table of some of the dataset's own files, if it has a file for each picture."""
    if writer.layout not in FOLDER_LAYOUTS:
        return []
    rows, shown = [], writer.roles[0]
    for row in sample_rows(pairs):
        first = next(iter(row.values())).row
        files = [
            first.get("clean_file"),
            *(row[its].row[f"{shown}_file"] if its in row else "" for its in THICKNESSES),
        ]
        rows.append(
            [as_markdown(first["scene"]), *(f"![]({file})" if file else "" for file in files)]
        )
    return ["## Samples", markdown_table(["Scene", "Clean", *THICKNESSES], rows)]


def _level_rows(records: list[dict[str, Any]], scenes: dict[str, dict[str, str]]) -> list[str]:
    pairs, levels = Counter(record["scene"] for record in records), defaultdict(list)
    for scene, attributes in scenes.items():
        for name, level in attributes.items():
            levels[folded(name), folded(level)].append((name, level, pairs[scene]))
    rows = [
        [*map(as_markdown, its[0][:2]), str(len(its)), f"{sum(number for *_, number in its):,}"]
        for _, its in sorted(levels.items())
    ]
    return [markdown_table(["Attribute", "Level", "Scenes", "Pairs"], rows)] if rows else []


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
    lines = [
        f"- {as_markdown(step)}: {as_markdown(listed(names, 20))}"
        for step, names in converted.items()
    ]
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
            exceptions.append(f"- {as_markdown(name)}: {', '.join(own)}")
    return [
        f"Marked as reviewed: {reviewed:,} of {count(len(takes), 'take')}. Frames were measured "
        f"with version {meter} of the density meter, and selected with these thresholds:",
        markdown_table(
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
            how = _NOT_MODELS.get(by, f"model-labelled ({as_markdown(by)})")
            if label.facts.get("strokes") and by != BRUSHED:
                how += ", then corrected with a brush"
            what = "`depth` (32-bit TIFF in millimetres, with `valid` white where it is known)"
            made[
                f"`{provenance.masks[label.name]}` ({as_markdown(label.name)})"
                if label.name
                else what
            ][how] += 1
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
