"""Writing samples into a folder in any layout, with their records and checksums."""

import hashlib
import io
import json
import re
import tarfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from curate.export.files.layouts import FOLDER_LAYOUTS
from curate.splits.names import TRAIN, VALIDATION
from smokekit.arrays import Field, Picture, Size, size_of
from smokekit.checksums import CHECKSUMS, sha256_of
from smokekit.video.pictures.maps import encode

RECORDS, DETAILS = "pairs.jsonl", "dataset.json"
MASKED = "masked"
"""The role of a map of the pixels that are blacked out. An export has it only if it needs it."""

_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d[\d:.Z+-]*)?")
_NO_LABEL = "no-label.png"
_SHARD_BYTES, _SHARD_SAMPLES = 1_000_000_000, 1000


@dataclass(frozen=True)
class Blob:
    """A file's contents."""

    data: bytes
    suffix: str
    sha256: str
    size: Size

    @classmethod
    def of(cls, values: Field) -> Self:
        """Encode bytes as PNG, and floating-point values as TIFF."""
        suffix = ".tiff" if values.dtype.kind == "f" else ".png"
        data = encode(values)
        return cls(data, suffix, hashlib.sha256(data).hexdigest(), size_of(values))


class Clean:
    """A clean picture that many pairs share, encoded once for a layout."""

    def __init__(self, picture: Picture, layout: str) -> None:
        self._picture, self._blob = picture, None if layout == "pix2pix" else Blob.of(picture)

    def paired_with(self, smoky: Picture) -> dict[str, Blob]:
        """Return the files of one pair, by role."""
        if self._blob:
            return {"smoky": Blob.of(smoky), "clean": self._blob}
        return {"pair": Blob.of(np.hstack([smoky, self._picture]))}


@dataclass(frozen=True)
class Sample:
    """One eye of one pair."""

    id: str
    split: str
    reference: str
    """A name that samples with the same clean picture share. It has no underscore."""
    files: dict[str, Blob]
    record: dict[str, Any]


class Writer:
    """Fills a new folder. Use it in a `with` block, and call `finish` in that."""

    def __init__(self, folder: Path, layout: str, extras: Sequence[str]) -> None:
        """`extras` are the roles that samples may have beside their two pictures."""
        self.folder, self.layout = folder, layout
        self.roles = [*(["pair"] if layout == "pix2pix" else ["smoky", "clean"]), *extras]
        self.records: list[dict[str, Any]] = []
        self.checksums: dict[str, str] = {}
        self.sizes: set[Size] = set()
        self.size_bytes = 0
        self._first: dict[str, Path] = {}
        self._stand_in: Sample | None = None
        self._shards: dict[str, tuple[str, tarfile.TarFile]] = {}
        self._shard_counts: dict[str, int] = defaultdict(int)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for _, shard in self._shards.values():
            if shard.fileobj:
                shard.fileobj.close()

    def add(self, sample: Sample) -> None:
        """Write a sample."""
        head = {"id": sample.id, "split": sample.split}
        width, height = sample.files[self.roles[0]].size
        self.sizes.add((width // 2 if self.layout == "pix2pix" else width, height))
        if sample.split == TRAIN and not self._stand_in:
            self._stand_in = sample
        if MASKED in sample.files and MASKED not in self.roles:
            self.roles.append(MASKED)
            for record in self.records:
                record[f"{MASKED}_file"] = ""
        if layout := FOLDER_LAYOUTS.get(self.layout):
            paths = {}
            for role, blob in sample.files.items():
                paths[role] = (
                    layout.path(role, sample.split, sample.id, sample.reference) + blob.suffix
                )
                if paths[role] not in self.checksums:
                    self._put(paths[role], blob.data, blob.sha256, shared=role == "clean")
        else:
            paths = {
                role: f"{sample.id}.{role}{blob.suffix}" for role, blob in sample.files.items()
            }
            members = {paths[role]: blob.data for role, blob in sample.files.items()}
            members[f"{sample.id}.json"] = json.dumps(head | sample.record).encode()
            head["shard"] = self._pack(sample.split, members)
        files = {f"{role}_file": paths.get(role, "") for role in self.roles}
        self.records.append(head | files | sample.record)

    def write_text(self, path: str, text: str) -> None:
        """Write one more file."""
        self.write_bytes(path, text.encode())

    def write_bytes(self, path: str, data: bytes) -> None:
        """Write one more file."""
        self._put(path, data, hashlib.sha256(data).hexdigest())

    def fill_needed_folders(self) -> list[str]:
        """Copy one train pair to each empty folder that the trainer opens, and say what matters."""
        layout, sample = FOLDER_LAYOUTS.get(self.layout), self._stand_in
        if not layout or not sample:
            return []
        lacking = layout.needs_validation and all(
            row["split"] != VALIDATION for row in self.records
        )
        for folder in (*layout.also_opened, *([layout.folders[1]] if lacking else [])):
            for role, place in layout.files.items():
                name, blob = (
                    place.format(id=sample.id, reference=sample.reference),
                    sample.files[role],
                )
                self._put(f"{folder}/{name}{blob.suffix}", blob.data, blob.sha256)
        said = (
            f"There is no validation set, so {layout.folders[1]} holds one train pair for the "
            "trainer to start with. Its validation scores mean nothing."
        )
        return [said] if lacking else []

    def write_records(self) -> None:
        """End the samples, and list them."""
        for split in list(self._shards):
            self._close_shard(split)
        self.write_text(RECORDS, _lines(self.records))
        by_split = defaultdict(list)
        for record in self.records if self.layout == "default" else ():
            by_split[record["split"]].append(_beside_its_split(record))
        _keep_dates_text(list(by_split.values()))
        for split, rows in by_split.items():
            # Hugging Face refuses a column that is empty all through one split.
            if any(_NO_LABEL in row.values() for row in rows):
                self.write_bytes(f"{split}/{_NO_LABEL}", encode(np.zeros((1, 1), np.uint8)))
            self.write_text(f"{split}/metadata.jsonl", _lines(rows))

    def finish(self) -> None:
        """List every file's checksum, as `sha256sum --check` reads them."""
        lines = [f"{digest}  {path}\n" for path, digest in sorted(self.checksums.items())]
        self.write_text(CHECKSUMS, "".join(lines))

    def _link(self, target: Path, sha256: str) -> bool:
        """Give an equal file a second name, if there is one and the disk has hard links."""
        try:
            target.hardlink_to(self._first[sha256])
        except (KeyError, OSError):
            self._first[sha256] = target
            return False
        return True

    def _put(self, path: str, data: bytes, sha256: str, shared: bool = False) -> None:
        (target := self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        if not (shared and self._link(target, sha256)):
            target.write_bytes(data)
        self.checksums[path] = sha256
        self.size_bytes += len(data)

    def _pack(self, split: str, members: dict[str, bytes]) -> str:
        if split not in self._shards:
            path = f"{split}/{self._shard_counts[split]:05}.tar"
            (self.folder / split).mkdir(exist_ok=True)
            self._shards[split] = path, tarfile.TarFile(self.folder / path, "w")
            self._shard_counts[split] += 1
        path, shard = self._shards[split]
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            self.size_bytes += len(data)
            shard.addfile(entry, io.BytesIO(data))
        if shard.offset > _SHARD_BYTES or len(shard.getmembers()) >= _SHARD_SAMPLES * len(members):
            self._close_shard(split)
        return path

    def _close_shard(self, split: str) -> None:
        path, shard = self._shards.pop(split)
        shard.close()
        self.checksums[path] = sha256_of([self.folder / path])


def _lines(records: list[dict[str, Any]]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def _beside_its_split(record: dict[str, Any]) -> dict[str, Any]:
    """Return a record as Hugging Face reads it, which takes `_file_name` to mean a picture."""
    row = {}
    for key, value in record.items():
        if key.endswith("_file") and key != "source_file":
            value = value.removeprefix(f"{record['split']}/")
            row[f"{key}_name"] = value or _NO_LABEL
        if key not in ("smoky_file", "clean_file"):
            row[key] = value
    del row["split"]
    return row


def _keep_dates_text(splits: list[list[dict[str, Any]]]) -> None:
    """Put a space after names such as 2024-05-01, where a split has no others but another has.

    Hugging Face would read that split's column as times, and then refuse the whole dataset.
    """
    for column in ("scene", "take", "reference_take"):
        dated = [
            rows for rows in splits if all(_DATE.fullmatch(row.get(column, "")) for row in rows)
        ]
        for row in (row for rows in dated if len(dated) < len(splits) for row in rows):
            row[column] += " "
