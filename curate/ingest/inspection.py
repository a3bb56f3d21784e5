"""Checking the clips of one take before anything is written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from curate.ingest.sources import Source
from curate.project.project import clean_name
from curate.project.records import StoredClip
from smokekit.video.kinds import FileKind
from smokekit.video.pictures.folder import probe_pictures
from smokekit.video.probe import Probe, probe_video
from smokekit.video.stereo import Layout
from smokekit.video.timing import check_length, no_rate

_FOLDER_FPS = 0.5


@dataclass(frozen=True)
class SourceClip:
    """A video, or the picture files that are a clip's frames."""

    path: Path
    probe: Probe
    pictures: Sequence[tuple[Path, str]] = ()
    """Each file, with the usual suffix of its kind."""

    def as_stored(
        self, view: int, position: int, path: str, sha256: str, start_s: float
    ) -> StoredClip:
        """Return its row in an index."""
        source, probe = clean_name(self.path.resolve().name[:200]), self.probe
        facts = start_s, probe.table.to_bytes(), probe.format.to_json()
        return StoredClip(view, position, path, source, sha256, *facts)


@dataclass(frozen=True)
class InspectedTake:
    """The files of one take, checked and ready to be copied."""

    views: list[list[SourceClip]]
    layout: Layout
    swap_eyes: bool
    settings: dict[str, Any]
    name: str
    split: str | None = None
    notes: list[str] = field(default_factory=list)

    def in_turn(self) -> Iterator[tuple[int, int, SourceClip, float]]:
        """Yield each clip after its view and its position, and with the time of its start."""
        for view, clips in enumerate(self.views):
            start_s = 0.0
            for position, piece in enumerate(clips):
                yield view, position, piece, start_s
                start_s += piece.probe.table.duration_s


def inspect_sources(
    sources: Sequence[Source],
    right: Sequence[Source] = (),
    layout: Layout = Layout.MONO,
    swap_eyes: bool = False,
    fps: float | None = None,
) -> InspectedTake:
    """Check the consecutive clips of one take, and those of its right eye."""
    views = [[_clip(source, fps) for source in view] for view in (sources, right) if view]
    views = _with_one_depth(views)
    if len(sources) > 1:
        check_length(
            sources[0].path,
            sum(clip.probe.table.duration_s for clip in views[0] if not clip.pictures),
        )
    first = sources[0].path.resolve()
    name = first.name if first.is_dir() else first.stem
    notes = [note for view in views for clip in view for note in clip_notes(clip.path, clip.probe)]
    if any(file.dicom for source in (*sources, *right) for file in source.files):
        notes.append(DICOM_NOTE)
    layout = Layout.SEPARATE if right else layout
    return InspectedTake(views, layout, swap_eyes, {"fps": fps}, name, notes=notes)


DICOM_NOTE = (
    "It came as DICOM. No patient's data goes into the index or an export, but the project's own "
    "copy of the file still holds the whole header."
)


def _clip(source: Source, fps: float | None) -> SourceClip:
    first = source.files[0]
    if not first.header:
        return SourceClip(source.path, probe_video(first.path, fps=fps, dicom=first.dicom))
    fps = fps or (first.header.fps if first.kind is FileKind.CINE else _FOLDER_FPS)
    if not fps:
        raise no_rate(source.path)
    files = [(file.path, file.header) for file in source.files if file.header]
    stored_as = [(path, header.suffix) for path, header in files]
    return SourceClip(source.path, probe_pictures(files, fps), stored_as)


def _with_one_depth(views: list[list[SourceClip]]) -> list[list[SourceClip]]:
    """Give all clips of 16 bits the same number of bits in use, as a dark one needs fewer."""
    conversions = [clip.probe.format.conversion for view in views for clip in view]
    bits = max((each.used_bits for each in conversions if each.stored_bits == 16), default=16)

    def deepened(clip: SourceClip) -> SourceClip:
        if (format := clip.probe.format).conversion.stored_bits != 16:
            return clip
        format = replace(format, conversion=replace(format.conversion, used_bits=bits))
        return replace(clip, probe=replace(clip.probe, format=format))

    return [list(map(deepened, view)) for view in views]


def clip_notes(path: Path, probe: Probe) -> list[str]:
    """Return sentences on what is wrong with a clip."""
    notes, name = [], path.name
    if probe.cut_short:
        notes.append(f"{name} is cut short: the {len(probe.table)} frames that it holds are used.")
    if probe.leaps:
        notes.append(f"The clock of {name} leaps {probe.leaps}. Its times now run on evenly.")
    return notes
