"""Finding which file goes with which. Names decide, and position never does."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from common.errors import SmokepairError
from curate.dataset.splits import TEST, TRAIN, VALIDATION
from video.stills import PICTURE_SUFFIXES, list_files, natural_order

_SMOKY = ("smoky", "smoke", "hazy", "haze", "foggy", "fog", "input", "lq")
_CLEAN = ("gt", "clean", "clear", "target", "groundtruth", "ground_truth", "hq")
_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), TEST),
}
_DEEPEST = 3


@dataclass(frozen=True)
class FilePair:
    """Two files, and the split that their folder is named for."""

    smoky: Path
    clean: Path
    name: str
    """The smoky file's path within the set."""
    split: str | None


@dataclass
class PairedSet:
    """What a folder holds."""

    root: Path
    pairs: list[FilePair] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    """A sentence for each file that is in no pair."""

    def match(self, smoky: list[Path], clean: list[Path]) -> None:
        """Pair files of one name. `7_0.3.png` also goes with `7.png`, as in FFA-Net's layout."""
        known = defaultdict(list)
        for path in clean:
            known[_stem(path, _CLEAN)].append(path)
        used = set()
        for path in smoky:
            stem = _stem(path, _SMOKY)
            partners = known.get(stem) or known.get(stem.split("_")[0], [])
            if len(partners) == 1:
                words = re.findall("[a-z]+", str(Path(self.name(path)).parent).lower())
                split = next((_SPLIT_WORDS[one] for one in words if one in _SPLIT_WORDS), None)
                self.pairs.append(FilePair(path, partners[0], self.name(path), split))
                used.add(partners[0])
            else:
                why = "more than one clean picture" if partners else "no clean picture"
                self.unmatched.append(f"{self.name(path)} has {why} of its name.")
        self.unmatched += [
            f"{self.name(one)} has no smoky picture." for one in clean if one not in used
        ]

    def name(self, path: Path) -> str:
        """Return a file's name within the set."""
        inside = path.is_relative_to(self.root)
        name = path.relative_to(self.root if inside else path.parent.parent).as_posix()
        return name.encode(errors="replace").decode()


def _stem(path: Path, endings: tuple[str, ...]) -> str:
    return re.sub(f"[-_]({'|'.join(endings)})$", "", path.stem.casefold())


def _pictures(folder: Path) -> list[Path]:
    return list_files(folder, PICTURE_SUFFIXES)


def two_folders(smoky: Path, clean: Path) -> PairedSet:
    """Return the set that a folder of smoky pictures and one of clean pictures make."""
    if smoky.resolve() == clean.resolve():
        raise SmokepairError("The smoky and the clean pictures need a folder each.")
    found = PairedSet(smoky)
    found.match(_pictures(smoky), _pictures(clean))
    return found


def find_paired_set(path: Path) -> PairedSet | None:
    """Return the pairs in and under a folder, or None if it is not laid out as a paired set."""
    found = PairedSet(path)
    for folder, inside in _walk(path, _DEEPEST) if path.is_dir() else ():
        sides = [
            [one for one in inside if one.name.casefold() in names] for names in (_SMOKY, _CLEAN)
        ]
        if len(sides[0]) == len(sides[1]) == 1:
            found.match(_pictures(sides[0][0]), _pictures(sides[1][0]))
            inside.clear()
            continue
        files = _pictures(folder)
        clean = [one for one in files if _stem(one, _CLEAN) != one.stem.casefold()]
        stems = {_stem(one, _SMOKY) for one in files}
        if any(_stem(one, _CLEAN) in stems for one in clean):
            found.match(natural_order(set(files) - set(clean)), clean)
    return found if found.pairs or found.unmatched else None


def _walk(folder: Path, depth: int) -> Iterator[tuple[Path, list[Path]]]:
    """Yield each folder with those inside it, which are walked unless the list is emptied."""
    inside = natural_order(one for one in folder.iterdir() if one.name[0] != "." and one.is_dir())
    yield folder, inside
    for one in inside if depth else ():
        yield from _walk(one, depth - 1)
