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
    extras: str = "extras/{split}/{role}/{id}"
    needs_validation: bool = True
    """Whether its trainer fails without a validation folder."""
    also_opened: tuple[str, ...] = ()
    """More folders that its trainer fails without."""

    def path(self, role: str, split: str, name: str, reference: str) -> str:
        """Return a file's path, less its suffix."""
        folder = self.folders[SPLITS.index(split)]
        shape = f"{folder}/{self.files[role]}" if role in self.files else self.extras
        return shape.format(split=split, role=role, id=name, reference=reference)


FOLDER_LAYOUTS = {
    "default": FolderLayout(
        SPLITS,
        {"smoky": "smoky/{id}", "clean": "clean/{id}"},
        "{split}/{role}/{id}",
        needs_validation=False,
    ),
    "restormer": FolderLayout(
        tuple(f"{split}/smoke" for split in _SHORT), {"smoky": "input/{id}", "clean": "target/{id}"}
    ),
    "dehazeformer": FolderLayout(
        ("smoke/train", "smoke/test", "smoke-held-out/test"),
        {"smoky": "hazy/{id}", "clean": "GT/{id}"},
    ),
    "ffa-net": FolderLayout(
        ("RESIDE/ITS", "RESIDE/SOTS/indoor", "held-out"),
        {"smoky": "hazy/{reference}_{id}", "clean": "clear/{reference}"},
        also_opened=("RESIDE/OTS", "RESIDE/SOTS/outdoor"),
    ),
    "uformer": FolderLayout(_SHORT, {"smoky": "input/{id}", "clean": "groundtruth/{id}"}),
    "pix2pix": FolderLayout(_SHORT, {"pair": "{id}"}, needs_validation=False),
}
FORMATS = (*FOLDER_LAYOUTS, "webdataset")
