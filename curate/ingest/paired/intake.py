"""Importing a paired set: a scene for each view, and a take for each of its splits."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import count as counting
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from curate.ingest.importer import import_take
from curate.ingest.inspection import DICOM_NOTE, InspectedTake, SourceClip
from curate.ingest.paired.audit import audit
from curate.ingest.paired.files import FilePair, PairedSet
from curate.ingest.results import ImportedSet
from curate.ingest.sources import unused
from curate.project.project import Project, clean_name
from curate.splits.match_views import connected, match_views
from smokekit.arrays import Picture, Size, size_of
from smokekit.errors import SmokepairError, explain
from smokekit.parallel import in_order
from smokekit.progress import Progress, silent
from smokekit.video.conversion import ClipFormat, Conversion
from smokekit.video.pictures.maps import decode
from smokekit.video.pictures.reading import read_picture, readable_headers, shared_conversion
from smokekit.video.probe import Probe
from smokekit.video.stereo import Layout
from smokekit.video.table import FrameTable
from smokekit.words import listed

_SKETCH_PX = 192
_MOST_BORDER = 0.25  # Of the shorter side, for both edges together.
_TINY = (48, 27)
_TWIN_MEAN, _TWIN_MOST = 0.6, 4  # In grey levels: what saving as JPEG does, and smoke does not.


@dataclass(frozen=True)
class _Seen:
    size: Size
    sha256: str
    tiny: Picture
    sketch: bytes
    suffix: str


def import_pairs(
    project: Project,
    found: PairedSet,
    scene: str | None = None,
    again: bool = False,
    progress: Progress = silent,
) -> ImportedSet:
    """Copy, measure and audit a set."""
    seen, left_out, conversion = _read(found, progress)
    pairs = []
    for pair in (pair for pair in found.pairs if pair.smoky in seen and pair.clean in seen):
        sizes = seen[pair.smoky].size, seen[pair.clean].size
        if _border(*sizes) is None:
            left_out.append(
                pair.name + " is {}×{} but its clean picture is {}×{}.".format(*sizes[0], *sizes[1])
            )
        else:
            pairs.append(pair)
    if not pairs:
        raise SmokepairError(f"{found.root} holds no pair. {listed(left_out, 3)}")
    title = clean_name((scene or found.root.resolve().name or "pairs")[:180])
    used = {name.casefold() for name in project.scenes()}
    names = (
        name for number in counting(1) if (name := f"{title} {number:02}").casefold() not in used
    )
    held = {
        (entry["sha256"], take.settings["split"]): entry["file"]
        for take in project.takes()
        if take.paired and not again
        for entry in take.settings["pairs"]
    }
    fresh = [pair for pair in pairs if (seen[pair.smoky].sha256, pair.split) not in held]
    earlier = {sha256: file for (sha256, _), file in held.items()}
    for view in _by_view(fresh, seen):
        twins = {pair.name: earlier.get(seen[pair.smoky].sha256, "") for pair in view}
        twins, name = (
            twins | _twins(view, seen) | _without_smoke(found, view, seen, conversion),
            next(names),
        )
        for split in dict.fromkeys(pair.split for pair in view):
            mine = [pair for pair in view if pair.split == split]
            incoming = _incoming(found, f"{name} {split or ''}", mine, seen, twins, conversion)
            import_take(project, incoming, name, True, progress)
    report = audit(project, progress)
    pictures = {seen[pair.smoky].sha256 for pair in pairs}
    takes = [
        take
        for take in project.takes()
        if take.paired and any(entry["sha256"] in pictures for entry in take.settings["pairs"])
    ]
    return ImportedSet(takes, report, len(fresh), len(pairs) - len(fresh), left_out)


def _read(found: PairedSet, progress: Progress) -> tuple[dict[Path, _Seen], list[str], Conversion]:
    """Look at every picture. Return also what is left out, and the one conversion for all."""
    paths = list(dict.fromkeys(path for pair in found.pairs for path in (pair.clean, pair.smoky)))
    headers = readable_headers(paths)
    conversion = shared_conversion(list(headers.items())) if headers else Conversion()

    def see(path: Path) -> _Seen | str:
        try:
            picture = read_picture(path, conversion.used_bits)
        except (SmokepairError, OSError) as error:
            return explain(error)
        sketch, tiny = _reduced(picture)
        jpeg = cv2.imencode(".jpg", sketch)[1].tobytes()
        return _Seen(
            size_of(picture),
            hashlib.sha256(picture.data).hexdigest(),
            tiny,
            jpeg,
            headers[path].suffix,
        )

    seen, left_out = dict[Path, _Seen](), list(found.unmatched)
    for path, result in zip(paths, in_order(partial(see, path) for path in paths), strict=True):
        progress("Reading pictures", len(seen), len(paths))
        if isinstance(result, str):
            left_out.append(result)
        else:
            seen[path] = result
    roots = filter(None, (found.root, found.other_root))
    others = dict.fromkeys(
        path for root in roots for path in unused(root, found.files + found.videos)
    )
    left_out += [f"{found.name(path)} is no picture of a smoky or a clean side." for path in others]
    return seen, left_out, conversion


def _border(smoky: Size, clean: Size) -> tuple[int, int] | None:
    """Return the border that a clean picture loses to fit, at each side and at top and bottom."""
    wider, taller = clean[0] - smoky[0], clean[1] - smoky[1]
    if wider != taller or wider % 2 or not 0 <= wider <= _MOST_BORDER * min(smoky):
        return None
    return wider // 2, taller // 2


def _without_smoke(
    found: PairedSet, view: list[FilePair], seen: dict[Path, _Seen], conversion: Conversion
) -> dict[str, str]:
    """Return, for each smoky picture that only repeats its clean one, the name of that one."""

    @cache
    def tiny_clean(path: Path, size: Size) -> Picture:
        side, top = _border(size, seen[path].size) or (0, 0)
        if not side:
            return seen[path].tiny
        return _reduced(read_picture(path, conversion.used_bits)[top:-top, side:-side])[1]

    same = {}
    for pair in view:
        apart = cv2.absdiff(seen[pair.smoky].tiny, tiny_clean(pair.clean, seen[pair.smoky].size))
        if apart.mean() < _TWIN_MEAN and apart.max() <= _TWIN_MOST:
            same[pair.name] = found.name(pair.clean)
    return same


def _reduced(picture: Picture) -> tuple[Picture, Picture]:
    """Return a picture small enough to match its view, and smaller still to find its copies."""
    size = [max(1, _SKETCH_PX * side // max(size_of(picture))) for side in size_of(picture)]
    sketch = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return sketch, cv2.resize(sketch, _TINY, interpolation=cv2.INTER_AREA)


def _by_view(pairs: list[FilePair], seen: dict[Path, _Seen]) -> Iterator[list[FilePair]]:
    alike = defaultdict(list)
    for pair in pairs:
        alike[seen[pair.clean].sha256].append(pair)
    sets = list(alike.values())
    links = match_views(decode(seen[its[0].clean].sketch) for its in sets)
    for group in connected(range(len(sets)), links):
        yield [pair for at in group for pair in sets[at]]


def _twins(view: list[FilePair], seen: dict[Path, _Seen]) -> dict[str, str]:
    """Return, for each smoky picture that an earlier one repeats, the name of that one."""
    tiny = np.array([seen[pair.smoky].tiny.ravel() for pair in view], np.int16)
    means, twins = tiny.mean(1), {}
    for at, pair in enumerate(view):
        near = np.flatnonzero(np.abs(means[:at] - means[at]) < _TWIN_MEAN)
        apart = np.abs(tiny[near] - tiny[at])
        for first in near[(apart.mean(1) < _TWIN_MEAN) & (apart.max(1) <= _TWIN_MOST)][:1]:
            twins[pair.name] = view[first].name
    return twins


def _incoming(
    found: PairedSet,
    name: str,
    pairs: list[FilePair],
    seen: dict[Path, _Seen],
    twins: dict[str, str],
    conversion: Conversion,
) -> InspectedTake:
    """Lay pairs out as frames: each clean picture once, and then the smoky ones that go with it."""
    files: list[tuple[Path, str]] = []
    borders = []
    entries: list[dict[str, Any]] = []
    clean_at: dict[tuple[str, Size], int] = {}

    def add(path: Path, clean: int, twin: str = "") -> None:
        files.append((path, seen[path].suffix))
        entries.append(
            {"file": found.name(path), "clean": clean, "twin": twin, "sha256": seen[path].sha256}
        )

    for pair in pairs:
        smoky, clean = seen[pair.smoky], seen[pair.clean]
        if (at := clean_at.setdefault((clean.sha256, smoky.size), len(files))) == len(files):
            add(pair.clean, at)
            if (border := _border(smoky.size, clean.size)) and any(border):
                borders.append((at, *border))
        add(pair.smoky, at, twins[pair.name])
    ordinals = np.arange(len(files))
    format = ClipFormat(conversion, borders=tuple(borders))
    piece = SourceClip(
        found.root, Probe(FrameTable.of(ordinals, 2.0 * ordinals, True), format), files
    )
    notes = [DICOM_NOTE] if any(suffix == ".dcm" for _, suffix in files) else []
    settings = {"pairs": entries, "split": pairs[0].split}
    return InspectedTake([[piece]], Layout.MONO, False, settings, name, pairs[0].split, notes)
