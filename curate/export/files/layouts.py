"""Where each consumer wants a pair's files. No path holds any of a user's text."""

from dataclasses import dataclass

from curate.splits.names import SPLITS

_SHORT = ("train", "val", "test")


@dataclass(frozen=True)
class FolderLayout:
    """A layout with a file for each picture."""

    folders: tuple[str, ...]
    """For train, validation and test."""
    files: dict[str, str]
    """Each role's place in a split's folder."""
    advice: str
    extras: str = "extras/{split}/{role}/{id}"

    def path(self, role: str, split: str, name: str, reference: str) -> str:
        """Return a file's path, less its suffix."""
        folder = self.folders[SPLITS.index(split)]
        shape = f"{folder}/{self.files[role]}" if role in self.files else self.extras
        return shape.format(split=split, role=role, id=name, reference=reference)


FOLDER_LAYOUTS = {
    "default": FolderLayout(
        SPLITS,
        {"smoky": "smoky/{id}", "clean": "clean/{id}"},
        'Load it with `datasets.load_dataset("imagefolder", data_dir=FOLDER)`, or give BasicSR a '
        "split's `smoky` and `clean` as `dataroot_lq` and `dataroot_gt`, with `scale: 1`.",
        "{split}/{role}/{id}",
    ),
    "restormer": FolderLayout(
        tuple(f"{split}/smoke" for split in _SHORT),
        {"smoky": "input/{id}", "clean": "target/{id}"},
        "Give Restormer's `Dataset_PairedImage` a split's `smoke/input` and `smoke/target`.",
    ),
    "dehazeformer": FolderLayout(
        ("smoke/train", "smoke/test", "smoke-held-out/test"),
        {"smoky": "hazy/{id}", "clean": "GT/{id}"},
        "DehazeFormer validates on `test` while it trains, so `smoke/test` is the "
        "validation split. "
        "Train on the dataset `smoke`, and test on `smoke-held-out`.",
    ),
    "ffa-net": FolderLayout(
        ("RESIDE/ITS", "RESIDE/SOTS/indoor", "held-out"),
        {"smoky": "hazy/{reference}_{id}", "clean": "clear/{reference}"},
        "FFA-Net's roots are fixed: `RESIDE/ITS` is the train split, and "
        "`RESIDE/SOTS/indoor`, which "
        "it scores while it trains, is the validation split. The test split is `held-out`.",
    ),
    "uformer": FolderLayout(
        _SHORT,
        {"smoky": "input/{id}", "clean": "groundtruth/{id}"},
        "Give Uformer `train` and `val`. It pairs by position, so never delete a file from "
        "one side.",
    ),
    "pix2pix": FolderLayout(
        _SHORT,
        {"pair": "{id}"},
        "Each picture is the smoky one and then the clean one, so use pix2pix's direction `AtoB`.",
    ),
}
FORMATS = (*FOLDER_LAYOUTS, "webdataset")
SHARD_ADVICE = (
    "Give `webdataset` a split's shards. A sample has `smoky.png`, `clean.png` and `json`."
)
