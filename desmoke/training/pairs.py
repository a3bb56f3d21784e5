"""Pairs on disk: an export, a synthetic set, or a paired set from elsewhere."""

from collections import Counter
from pathlib import Path

from curate.export.files.reading import StoredPair, is_export, read_export
from curate.ingest.paired.files import find_paired_set
from curate.project.project import INDEX_NAME
from curate.splits.names import TEST, TRAIN
from smokekit.errors import SmokepairError
from smokekit.words import listed


def read_pairs(folder: Path) -> list[StoredPair]:
    """Return a folder's pairs, or none if it is not laid out as pairs."""
    if is_export(folder):
        return read_export(folder)
    if (folder / INDEX_NAME).exists() or not (found := find_paired_set(folder)):
        return []
    if found.unmatched:
        raise SmokepairError(
            f"In {folder}, some files are in no pair: {listed(found.unmatched, 3)}"
        )
    rows = [
        {
            "id": pair.smoky.stem,
            "split": pair.split or TRAIN,
            "smoky_file": pair.smoky.absolute(),
            "clean_file": pair.clean.absolute(),
        }
        for pair in found.pairs
    ]
    return [StoredPair(folder, row) for row in rows]


def refuse_a_project(folder: Path) -> None:
    """Refuse a project where pictures are needed."""
    if (folder / INDEX_NAME).exists():
        raise SmokepairError(f"{folder} is a project; export it first, and give the export.")


def held_out(pairs: list[StoredPair]) -> list[StoredPair]:
    """Return the test split, or every pair where there is none."""
    chosen = [pair for pair in pairs if pair.row["split"] == TEST] or pairs
    if twice := [
        name for name, times in Counter(pair.row["id"] for pair in chosen).items() if times > 1
    ]:
        raise SmokepairError(f"Several pairs are called {listed(twice)}; give one split's folder.")
    return chosen
