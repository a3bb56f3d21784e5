"""Finding which file goes with which. Names decide, and position never does."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from curate.ingest.sources import is_our_own
from curate.splits.names import SPLIT_WORDS
from smokekit.errors import SmokepairError
from smokekit.video.listing import (
    PICTURE_SUFFIXES,
    VIDEO_SUFFIXES,
    is_litter,
    list_files,
    natural_order,
)

_SMOKY = ("smoky", "hazy", "haze", "foggy", "fog", "input", "lq", "smoke")
_CLEAN = ("gt", "clean", "clear", "target", "groundtruth", "ground_truth", "hq")
_DEEPEST = 3
_MOST_LOOSE_PICTURES = 4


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
    files: list[Path] = field(default_factory=list)
    """Every picture that was looked at, whether it is in a pair or not."""
    videos: list[Path] = field(default_factory=list)
    """Those that lie at its top, beside the pairs."""
    other_root: Path | None = None
    """The clean pictures' folder, if it was named apart."""

    def match(self, smoky: list[Path], clean: list[Path]) -> None:
        """Pair the files of one folder."""
        self._match_groups([(smoky, clean)], clean)

    def match_sides(self, smoky: Path, clean: Path) -> None:
        """Pair the files of two folders, and of the folders inside them.

        A folder inside one side goes with the folder of its name in the other, as REVIDE's
        sequences do. Where no names agree, as with RESIDE's parts, all files are one set.
        """
        smoky_by_folder, clean_by_folder = _by_folder(smoky), _by_folder(clean)
        every_clean = [path for files in clean_by_folder.values() for path in files]
        alike = any(
            inner in clean_by_folder
            for folder in smoky_by_folder
            for inner in (folder, *folder.parents)
        )
        groups = []
        for folder, files in smoky_by_folder.items():
            nearest = (
                clean_by_folder[inner]
                for inner in (folder, *folder.parents)
                if inner in clean_by_folder
            )
            groups.append((files, next(nearest, []) if alike else every_clean))
        self._match_groups(groups, every_clean)

    def _match_groups(self, groups: list[tuple[list[Path], list[Path]]], clean: list[Path]) -> None:
        used = set()
        for files, candidates in groups:
            for path, partners in zip(files, _partners(files, candidates), strict=True):
                if len(partners) == 1:
                    self.pairs.append(
                        FilePair(path, partners[0], self.name(path), self._split(path))
                    )
                    used.add(partners[0])
                else:
                    why = "more than one clean picture" if partners else "no clean picture"
                    self.unmatched.append(f"{self.name(path)} has {why} of its name.")
            self.files += files
        self.files += clean
        self.unmatched += [
            f"{self.name(path)} has no smoky picture." for path in clean if path not in used
        ]

    def _split(self, path: Path) -> str | None:
        """Return the split that a folder in the set has a word for, or that the set is called."""
        root = self.root.resolve()
        own = root.parent.name if root.name.casefold() in _SMOKY else root.name
        words = [*re.findall("[a-z]+", str(Path(self.name(path)).parent).lower()), own.lower()]
        return next((SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS), None)

    def name(self, path: Path) -> str:
        """Return a file's name within the set."""
        apart = self.other_root and path.is_relative_to(self.other_root)
        name = path.relative_to(
            self.other_root.parent if self.other_root and apart else self.root
        ).as_posix()
        return name.encode(errors="replace").decode()


def _stem(path: Path, endings: tuple[str, ...]) -> str:
    return re.sub(f"[-_]({'|'.join(endings)})$", "", path.stem.casefold())


def _pictures(folder: Path) -> list[Path]:
    return list_files(folder, PICTURE_SUFFIXES)


def _by_folder(side: Path) -> dict[Path, list[Path]]:
    """Return the pictures of a side and of its folders, by each folder's path within the side."""
    found = {
        Path(folder.relative_to(side).as_posix().casefold()): _pictures(folder)
        for folder, _ in _walk(side, _DEEPEST)
    }
    return {folder: files for folder, files in found.items() if files}


def _partners(smoky: list[Path], clean: list[Path]) -> list[list[Path]]:
    """Return the clean files that each smoky one may go with."""
    known = defaultdict(list)
    for path in clean:
        known[_stem(path, _CLEAN)].append(path)
    stems = [_stem(path, _SMOKY) for path in smoky]
    if not (clean and smoky) or smoky[0].parent == clean[0].parent:
        return [known.get(stem, []) for stem in stems]
    unclaimed = known.keys() - stems

    def longest_start(stem: str) -> list[Path]:
        """Find `7` for `7_0.3`, as FFA-Net does, and `hong_kong` for BeDDE's `hong_kong_12`."""
        starts = (stem[: cut.start()] for cut in reversed(list(re.finditer("[-_ ]", stem))))
        return next((known[start] for start in starts if start in unclaimed), [])

    found = [known.get(stem) or longest_start(stem) for stem in stems]
    one_for_all = len(clean) == 1 < len(smoky) and not any(found)
    return [clean] * len(smoky) if one_for_all else found


def two_folders(smoky: Path, clean: Path) -> PairedSet:
    """Return the set that a folder of smoky pictures and one of clean pictures make."""
    if smoky.resolve() == clean.resolve():
        raise SmokepairError("The smoky and the clean pictures need a folder each.")
    found = PairedSet(smoky, other_root=clean)
    found.match_sides(smoky, clean)
    return found


def find_paired_set(path: Path) -> PairedSet | None:
    """Return the pairs in and under a folder, or None if it is not laid out as a paired set."""
    if not path.is_dir() or not os.access(path, os.R_OK):
        return None
    found = PairedSet(path, videos=list_files(path, VIDEO_SUFFIXES))
    for folder, inside in _walk(path, _DEEPEST):
        named = {child.name.casefold(): child for child in inside}
        sides = [
            next((named[name] for name in names if name in named), None)
            for names in (_SMOKY, _CLEAN)
        ]
        if sides[0] and not sides[1] and sides[0].name.casefold() == "input":
            sides[1] = named.get("output")  # Beside a clean folder, it holds a method's results.
        if sides[0] and sides[1]:
            found.match_sides(sides[0], sides[1])
            inside[:] = [child for child in inside if child not in sides]
        files = _pictures(folder)
        clean = [file for file in files if _stem(file, _CLEAN) != file.stem.casefold()]
        stems = {_stem(file, _SMOKY) for file in files}
        if any(_stem(file, _CLEAN) in stems for file in clean):
            found.match(natural_order(set(files) - set(clean)), clean)
        elif folder == path and len(files) > _MOST_LOOSE_PICTURES:
            return None  # It is a folder of frames, whatever else it holds.
    return found if found.pairs or (found.unmatched and not found.videos) else None


def _walk(folder: Path, depth: int) -> Iterator[tuple[Path, list[Path]]]:
    """Yield each folder with those inside it, of which those left in the list are then walked."""
    inside = natural_order(filter(_may_hold_pairs, folder.iterdir()))
    yield folder, inside
    for child in inside if depth else ():
        yield from _walk(child, depth - 1)


def _may_hold_pairs(path: Path) -> bool:
    """Whether this is a folder that can be read, and is no project or export of its own."""
    if is_litter(path.name) or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
        return False
    return not is_our_own(path)
