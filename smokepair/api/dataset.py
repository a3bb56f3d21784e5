"""An export as a torch `Dataset`."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import torch
from torch.utils.data import Dataset

from curate.export.files.reading import StoredPair, is_export, read_export
from curate.splits.names import SPLIT_WORDS
from smokekit.errors import SmokepairError
from smokepair.api.paths import AnyPath, as_path

Item = dict[str, Any]

_MAPS = ("depth", "valid", "transmission", "smoke")


class PairDataset(Dataset[Item]):
    """The pairs of one split, from an export or a synthetic set in any layout.

    An item has its row's columns, and `smoky` and `clean`: float RGB from 0 to 1, shaped (3,
    height, width). Each label of the export is there as (1, height, width), with zeros in a pair
    that lacks it.
    """

    def __init__(
        self,
        folder: AnyPath,
        split: str | None = "train",
        transform: Callable[[Item], Item] | None = None,
    ) -> None:
        """With `split=None`, it holds every pair. `transform` is given each whole item."""
        root = as_path(folder).resolve()
        if not is_export(root):
            raise SmokepairError(f"{folder} is not an export: it has no pairs.jsonl.")
        every = read_export(root)
        wanted = split and SPLIT_WORDS.get(split.lower(), split)
        self._pairs = [pair for pair in every if wanted in (None, pair.row["split"])]
        if not self._pairs:
            held = ", ".join(dict.fromkeys(pair.row["split"] for pair in every))
            raise SmokepairError(f"{folder} has no pairs in the split “{split}”. It has: {held}.")
        self.transform = transform

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, index: int) -> Item:
        pair = self._pairs[index]
        item = dict(pair.row)
        for role in ("smoky", "clean"):
            rgb = cv2.cvtColor(pair.read(role), cv2.COLOR_BGR2RGB)
            item[role] = torch.from_numpy(rgb).permute(2, 0, 1).contiguous().div(255)
        for role in (*_MAPS, *pair.masks):
            if f"{role}_file" in pair.row:
                item[role] = _map(pair, role) if pair.has(role) else item["clean"][:1] * 0
        return self.transform(item) if self.transform else item


def _map(pair: StoredPair, role: str) -> torch.Tensor:
    """Return a depth in millimetres, or any other map from 0 to 1."""
    values = pair.read(role)
    return torch.from_numpy(values)[None].div(255 if values.dtype == np.uint8 else 1)
