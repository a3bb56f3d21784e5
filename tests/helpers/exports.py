"""Reading an export in the default layout."""

import json
from pathlib import Path

import cv2


def exported(out: Path):
    """Return an export's rows, each with its two pictures."""
    rows = []
    for listing in out.glob("*/metadata.jsonl"):
        for row in map(json.loads, listing.read_text().splitlines()):
            for side in ("smoky", "clean"):
                row[side] = cv2.imread(str(listing.parent / row[f"{side}_file_name"]))
            rows.append(row | {"split": listing.parent.name})
    return sorted(rows, key=lambda row: row["smoky_file_name"])
