"""What is scored: the true pairs, and each method's result for every one of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from curate.export.files.reading import StoredPair, is_export, read_export
from desmoke.training.pairs import held_out, read_pairs, refuse_a_project
from smokekit.arrays import Field, Picture
from smokekit.errors import SmokepairError
from smokekit.video.listing import PICTURE_SUFFIXES, list_files
from smokekit.video.pictures.maps import read_map
from smokekit.video.pictures.reading import read_picture
from smokekit.words import count, listed

NO_DESMOKING = "no desmoking"

_DEEPEST = 4


def read_truth(folder: Path, smoky: Path | None = None) -> list[StoredPair]:
    """Return the pairs of an export, of a folder in one, of a paired set, or of clean pictures."""
    if not folder.is_dir():
        raise SmokepairError(f"{folder} is not a folder.")
    refuse_a_project(folder)
    inside = folder.resolve()
    for root in (parent for parent in inside.parents[:_DEEPEST] if is_export(parent)):
        start = f"{inside.relative_to(root).as_posix()}/"
        places = "clean_file", "pair_file", "shard"
        pairs = [
            pair
            for pair in read_export(root)
            if any(pair.row.get(key, "").startswith(start) for key in places)
        ]
        if pairs:
            return pairs
    if pairs := read_pairs(folder):
        return held_out(pairs)
    if not (files := _by_name(folder, PICTURE_SUFFIXES)):
        raise SmokepairError(f"{folder} holds no pictures.")
    pairs = [
        StoredPair(folder, {"id": name, "clean_file": path.name}) for name, path in files.items()
    ]
    if smoky:
        inputs = match_files(smoky, pairs)
        for pair in pairs:
            pair.row["smoky_file"] = inputs[pair.row["id"]].absolute()
    return pairs


def _by_name(folder: Path, suffixes: set[str]) -> dict[str, Path]:
    found = defaultdict(list)
    for path in list_files(folder, suffixes):
        found[path.stem].append(path)
    if twice := [name for name, paths in found.items() if len(paths) > 1]:
        raise SmokepairError(f"{folder} holds more than one file for {listed(twice)}.")
    return {name: paths[0] for name, paths in found.items()}


def match_files(
    folder: Path, pairs: Sequence[StoredPair], suffixes: set[str] = PICTURE_SUFFIXES
) -> dict[str, Path]:
    """Return a folder's file for each pair's id. It must hold those and no others."""
    if not folder.is_dir():
        raise SmokepairError(f"{folder} is not a folder.")
    files, found, missing = _by_name(folder, suffixes), {}, []
    for pair in pairs:
        names = pair.row["id"], Path(pair.row.get("smoky_file", "")).stem
        if name := next((candidate for candidate in names if candidate in files), None):
            found[names[0]] = files.pop(name)
        else:
            missing.append(names[0])
    problems = []
    if missing:
        problems.append(f"lacks {count(len(missing), 'result')} ({listed(missing, 10)})")
    if extra := [path.name for path in files.values()]:
        problems.append(f"has {count(len(extra), 'extra file')} ({listed(extra, 10)})")
    if problems:
        raise SmokepairError(f"{folder} {' and '.join(problems)}.")
    return found


@dataclass(frozen=True)
class Results:
    """One method's pictures. With no folder, they are the smoky ones."""

    name: str
    folder: Path | None
    files: dict[str, Path]

    def read(self, pair: StoredPair) -> Picture:
        """Return its picture for a pair."""
        return read_picture(self.files[pair.row["id"]]) if self.folder else pair.read("smoky")

    def predictions(self, role: str, pairs: Sequence[StoredPair]) -> dict[str, Path]:
        """Return the maps in its folder of this name, for the pairs with that label; or none."""
        if not self.folder or not (self.folder / role).is_dir():
            return {}
        labelled = [pair for pair in pairs if pair.has(role)]
        return match_files(self.folder / role, labelled, PICTURE_SUFFIXES | {".npy"})


def name_folders(folders: Sequence[Path]) -> dict[str, Path]:
    """Name each method after its folder."""
    names = [folder.resolve().name for folder in folders]
    if len({*names, NO_DESMOKING}) <= len(names):
        names = [f"{at}: {folder}" for at, folder in enumerate(folders, 1)]
    return dict(zip(names, folders, strict=True))


def read_results(folders: Mapping[str, Path], pairs: Sequence[StoredPair]) -> list[Results]:
    """Return each method's results, and last the smoky pictures if they are known."""
    if not folders or NO_DESMOKING in folders:
        raise SmokepairError(f"Give one method or more, and call none “{NO_DESMOKING}”.")
    found = [Results(name, folder, match_files(folder, pairs)) for name, folder in folders.items()]
    if all(pair.has("smoky") for pair in pairs):
        found.append(Results(NO_DESMOKING, None, {}))
    return found


def read_prediction(path: Path, like: Field) -> Field:
    """Return a supplied map, which must have its label's size."""
    if (found := read_map(path)).shape[:2] != like.shape[:2]:
        raise SmokepairError(
            f"{path} is not the size of its label, {like.shape[1]}×{like.shape[0]}."
        )
    return found
