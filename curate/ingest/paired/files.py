"""Finding which file goes with which. Names decide, and position never does."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from curate.export.files.writer import RECORDS
from curate.ingest.importer import VIDEO_SUFFIXES
from curate.project.project import INDEX_NAME
from curate.splits.names import SPLIT_WORDS
from smokekit.errors import SmokepairError
from smokekit.video.stills import PICTURE_SUFFIXES, list_files, natural_order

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

    def match(self, smoky: list[Path], clean: list[Path]) -> None:
        """Pair files of one name, or else `hazy/7_0.3.png` with `clear/7.png` as FFA-Net does."""
        known = defaultdict(list)
        for path in clean:
            known[_stem(path, _CLEAN)].append(path)
        stems = [_stem(path, _SMOKY) for path in smoky]
        if clean and smoky and smoky[0].parent != clean[0].parent and not known.keys() & stems:
            stems = [stem.split("_")[0] for stem in stems]
        used = set()
        for path, stem in zip(smoky, stems, strict=True):
            if len(partners := known.get(stem, [])) == 1:
                self.pairs.append(FilePair(path, partners[0], self.name(path), self._split(path)))
                used.add(partners[0])
            else:
                why = "more than one clean picture" if partners else "no clean picture"
                self.unmatched.append(f"{self.name(path)} has {why} of its name.")
        self.unmatched += [
            f"{self.name(file)} has no smoky picture." for file in clean if file not in used
        ]

    def _split(self, path: Path) -> str | None:
        """Return the split that a folder in the set has a word for, or that the set is called."""
        root = self.root.resolve()
        own = root.parent.name if root.name.casefold() in _SMOKY else root.name
        words = [*re.findall("[a-z]+", str(Path(self.name(path)).parent).lower()), own.lower()]
        return next((SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS), None)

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
    if not path.is_dir() or list_files(path, VIDEO_SUFFIXES):
        return None
    found = PairedSet(path)
    for folder, inside in _walk(path, _DEEPEST):
        named = {child.name.casefold(): child for child in inside}
        sides = [
            next((named[name] for name in names if name in named), None)
            for names in (_SMOKY, _CLEAN)
        ]
        if sides[0] and sides[1]:
            found.match(_pictures(sides[0]), _pictures(sides[1]))
            inside[:] = [child for child in inside if child not in sides]
        files = _pictures(folder)
        clean = [file for file in files if _stem(file, _CLEAN) != file.stem.casefold()]
        stems = {_stem(file, _SMOKY) for file in files}
        if any(_stem(file, _CLEAN) in stems for file in clean):
            found.match(natural_order(set(files) - set(clean)), clean)
        elif folder == path and len(files) > _MOST_LOOSE_PICTURES:
            return None  # It is a folder of frames, whatever else it holds.
    return found if found.pairs or found.unmatched else None


def _walk(folder: Path, depth: int) -> Iterator[tuple[Path, list[Path]]]:
    """Yield each folder with those inside it, of which those left in the list are then walked."""
    inside = natural_order(filter(_may_hold_pairs, folder.iterdir()))
    yield folder, inside
    for child in inside if depth else ():
        yield from _walk(child, depth - 1)


def _may_hold_pairs(path: Path) -> bool:
    """Whether this is a folder that can be read, and is no project or export of its own."""
    if path.name.startswith(".") or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
        return False
    return not any((path / marker).exists() for marker in (INDEX_NAME, RECORDS))
