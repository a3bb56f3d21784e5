"""What is scored: the true pairs, and each method's result for every one of them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from curate.export.files.reading import StoredPair, is_export, read_export, read_scenes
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
    """Return the pairs of an export, of a folder in one, of a paired set, or of clean pictures.

    Each row of an export gets its scene's `attributes`.
    """
    pairs = _true_pairs(folder, smoky)
    scenes = read_scenes(pairs[0].root) if is_export(pairs[0].root) else {}
    for pair in pairs:
        pair.row["attributes"] = scenes.get(pair.row.get("scene", ""), {})
    return pairs


def _true_pairs(folder: Path, smoky: Path | None) -> list[StoredPair]:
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
    files = _by_name(folder, suffixes)
    ids = {Path(pair.row.get("smoky_file", "")).stem: pair.row["id"] for pair in pairs}
    ids |= {pair.row["id"]: pair.row["id"] for pair in pairs}
    # Test scripts add an ending to the name: 7_FFA.png is the result for 7.png.
    readings = {
        stem: {stem[at:]: ids[stem[:at]] for at in _name_ends(stem) if stem[:at] in ids}
        for stem in files
    }
    endings = set.intersection(*map(set, readings.values())) if files else set()
    for ending in sorted(endings, key=len)[:1]:
        readings = {stem: {ending: its[ending]} for stem, its in readings.items()}
    claims, extra, twice = defaultdict(list), list[str](), list[str]()
    for stem, its in readings.items():
        meant = {its[""]} if "" in its else set(its.values())
        if len(meant) == 1:
            claims[meant.pop()].append(files[stem])
        else:
            (twice if meant else extra).append(files[stem].name)
    missing = [pair.row["id"] for pair in pairs if pair.row["id"] not in claims]
    shared = [path.name for paths in claims.values() if len(paths) > 1 for path in paths]
    problems = {
        f"lacks {count(len(missing), 'result')}": missing,
        f"has {count(len(extra), 'extra file')} that no picture matches": extra,
        "has results that match more than one picture": twice,
        "has more than one result for a picture": shared,
    }
    if found := [f"{what} ({listed(names, 10)})" for what, names in problems.items() if names]:
        raise SmokepairError(f"{folder} {' and '.join(found)}.")
    return {name: paths[0] for name, paths in claims.items()}


def _name_ends(stem: str) -> list[int]:
    """Return the places at which a name may end, and an added ending begin."""
    return [len(stem), *(at for at, letter in enumerate(stem) if at and not letter.isalnum())]


@dataclass(frozen=True)
class Results:
    """One method's pictures. With no folder, they are the smoky ones."""

    name: str
    folder: Path | None
    files: dict[str, Path]

    def read(self, pair: StoredPair) -> Picture:
        """Return its picture for a pair, with black where the pair is masked."""
        if not self.folder:
            return pair.read("smoky")
        picture, usable = read_picture(self.files[pair.row["id"]]), pair.usable()
        fits = usable is not None and usable.shape == picture.shape[:2]
        return picture * usable[..., None] if usable is not None and fits else picture

    def predictions(self, role: str, pairs: Sequence[StoredPair]) -> dict[str, Path]:
        """Return the maps in its folder of this name, for the pairs with that label; or none."""
        if not self.folder or not (self.folder / role).is_dir():
            return {}
        labelled = [pair for pair in pairs if pair.has(role)]
        return match_files(self.folder / role, labelled, PICTURE_SUFFIXES | {".npy"})


def name_folders(typed: Sequence[str]) -> dict[str, Path]:
    """Return the methods that are typed as `NAME=FOLDER`, or as a folder that names itself."""
    given = [
        ("", Path(text))
        if "=" not in text or Path(text).is_dir()
        else (text.partition("=")[0].strip(), Path(text.partition("=")[2]).expanduser())
        for text in typed
    ]
    plain = Counter([NO_DESMOKING, *(name or folder.resolve().name for name, folder in given)])
    if twice := [
        name for name, times in Counter(name for name, _ in given if name).items() if times > 1
    ]:
        raise SmokepairError(f"Two methods are called {listed(twice)}.")
    return {
        name or (own if plain[own := folder.resolve().name] == 1 else f"{at}: {folder}"): folder
        for at, (name, folder) in enumerate(given, 1)
    }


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
