"""Reading an export back, whatever its layout."""

import json
import re
import tarfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from curate.export.files.writer import DETAILS, MASKED, RECORDS
from smokekit.arrays import Field, Mask
from smokekit.errors import SmokepairError
from smokekit.video.pictures.maps import decode, read_map
from smokekit.video.pictures.reading import read_picture


@dataclass(frozen=True)
class StoredPair:
    """A row of an export's records. A plain pair of files is read as a row of few columns."""

    root: Path
    row: dict[str, Any]

    def has(self, role: str) -> bool:
        """Whether it has a `smoky` or `clean` picture, or a label of this role."""
        halved = role in ("smoky", "clean") and "pair_file" in self.row
        return halved or bool(self.row.get(f"{role}_file"))

    @property
    def masks(self) -> list[str]:
        """The roles of its export's masks, whether or not it has them."""
        return [key.removesuffix("_file") for key in self.row if re.fullmatch(r"mask\d+_file", key)]

    def usable(self) -> Mask | None:
        """Return the pixels that are not blacked out, or None if all are usable."""
        return self.read(MASKED) == 0 if self.has(MASKED) else None

    def read(self, role: str) -> Field:
        """Return a picture as BGR, or a label as it is stored."""
        if role in ("smoky", "clean") and "pair_file" in self.row:
            return np.ascontiguousarray(np.hsplit(self.read("pair"), 2)[role == "clean"])
        name = self.row[f"{role}_file"]
        if "shard" not in self.row:
            return (read_picture if role in ("smoky", "clean") else read_map)(self.root / name)
        shard = self.root / self.row["shard"]
        start, size = _members(shard, shard.stat().st_mtime_ns)[name]
        return decode(np.fromfile(shard, np.uint8, size, offset=start).tobytes())


@lru_cache(256)
def _members(shard: Path, written_ns: int) -> dict[str, tuple[int, int]]:
    try:
        with tarfile.open(shard) as archive:
            return {member.name: (member.offset_data, member.size) for member in archive}
    except tarfile.TarError as error:
        raise SmokepairError(f"{shard} is damaged.") from error


def is_export(folder: Path) -> bool:
    """Whether a folder is the top of an export, or of a synthetic set."""
    return (folder / RECORDS).is_file()


def read_scenes(folder: Path) -> dict[str, dict[str, str]]:
    """Return the attributes of an export's scenes."""
    try:
        return dict(json.loads((folder / DETAILS).read_text("utf-8-sig"))["scenes"])
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, KeyError) as error:
        raise SmokepairError(f"{folder / DETAILS} is damaged: {error}.") from error


def read_export(folder: Path) -> list[StoredPair]:
    """Return an export's pairs."""
    try:
        lines = (folder / RECORDS).read_text("utf-8-sig").splitlines()
        pairs = [StoredPair(folder, dict(json.loads(line))) for line in lines if line.strip()]
        if not all({"id", "split"} <= pair.row.keys() and pair.has("clean") for pair in pairs):
            raise ValueError("a row lacks its columns")
    except (ValueError, TypeError) as error:
        raise SmokepairError(f"{folder / RECORDS} is damaged: {error}.") from error
    return pairs
