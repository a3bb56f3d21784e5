"""Removing the smoke from pictures, folders, exports and videos."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from curate.export.files.destination import check_destination, staged
from curate.ingest.inspection import clip_notes, inspect_sources
from curate.ingest.sources import Source
from desmoke.network.dark_channel import dark_channel
from desmoke.network.video_writer import VideoWriter, has_sound
from desmoke.training.pairs import held_out, read_pairs, refuse_a_project
from smokekit.arrays import Picture
from smokekit.errors import SmokepairError
from smokekit.parallel import in_order
from smokekit.progress import Progress, silent
from smokekit.staging import partial_folder, rename
from smokekit.video.errors import FrameMissingError, VideoError
from smokekit.video.footage import Clip, Footage
from smokekit.video.kinds import FileKind, KnownFile, identify
from smokekit.video.listing import PICTURE_SUFFIXES, VIDEO_SUFFIXES, list_files, list_folder
from smokekit.video.pictures.maps import encode
from smokekit.video.pictures.reading import read_picture
from smokekit.video.probe import probe_video
from smokekit.words import listed

Method = Callable[[Picture], tuple[Picture, Picture]]
"""Takes a smoky picture, and returns the clean one and the smoke map."""

MAPS = "smoke"

_NOTE = "method.txt"


@dataclass(frozen=True)
class _Input:
    name: str
    read: Callable[[], Picture] | KnownFile
    """How to get a picture, or a video's file."""


def load_method(weights: Path | None) -> Method:
    """Return the network in a file or a run's folder, or with None the dark channel prior."""
    if weights is None:
        return dark_channel
    from desmoke.network.learned import Learned
    from desmoke.network.weights import load
    from smokekit.torch_device import best_device

    return Learned(load(weights)[0].to(best_device()).eval())


def desmoke(
    paths: Sequence[Path],
    out: Path,
    method: Method,
    maps: bool = False,
    progress: Progress = silent,
    method_name: str = "",
    fps: float | None = None,
    remark: Callable[[str], None] = lambda sentence: None,
) -> int:
    """Write each input's result into the folder `out`, or one input's as that file. Count them."""
    inputs = [item for path in paths for item in _inputs(path, remark)]
    if twice := [
        name
        for name, times in Counter(item.name.casefold() for item in inputs).items()
        if times > 1
    ]:
        raise SmokepairError(f"Several inputs would be written as {listed(twice)}.")
    if out.suffix.lower() not in PICTURE_SUFFIXES | VIDEO_SUFFIXES:
        check_destination(out, "results", paths)
        names = {item.name for item in inputs}
        held = list_files(out, PICTURE_SUFFIXES | VIDEO_SUFFIXES) if out.exists() else []
        if others := [file.name for file in held if file.name not in names]:
            raise SmokepairError(
                f"{out} holds other results, such as {others[0]}; name a new folder."
            )
        if (note := out / _NOTE).is_file() and (was := note.read_text("utf-8")) != method_name:
            raise SmokepairError(f"{out} holds the results of {was}; name a new folder.")
        with staged(out, "results") as folder:
            (folder / _NOTE).write_text(method_name, "utf-8", "replace")
            _write(inputs, folder, method, maps, progress, fps, remark)
        return len(inputs)
    suffix, beside = Path(inputs[0].name).suffix, out.with_stem(f"{out.stem}-{MAPS}")
    if (
        len(inputs) > 1
        or out.suffix.lower() != suffix
        or out.exists()
        or (maps and beside.exists())
    ):
        raise SmokepairError(f"{out} must be a folder, or for one input a new {suffix} file.")
    with partial_folder(out.with_name(f".{out.name}")) as folder:
        _write(inputs, folder, method, maps, progress, fps, remark)
        if maps:
            rename(folder / MAPS / inputs[0].name, beside)
        rename(folder / inputs[0].name, out)
    return 1


def _inputs(path: Path, remark: Callable[[str], None]) -> list[_Input]:
    if not path.exists():
        raise SmokepairError(f"{path} does not exist.")
    refuse_a_project(path)
    if pairs := held_out(read_pairs(path)):
        return [_Input(f"{pair.row['id']}.png", partial(pair.read, "smoky")) for pair in pairs]
    files = []
    for item in list_folder(path) if path.is_dir() else [path]:
        try:
            files.append(identify(item))
        except VideoError:
            if item == path or item.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES:
                raise
            kind = "a folder" if item.is_dir() else "no picture or video"
            remark(f"Left out: {item} is {kind}.")
    if not files:
        raise SmokepairError(f"{path} holds no pictures or videos.")
    return [
        _Input(f"{file.path.stem}.png", partial(read_picture, file.path))
        if file.kind is FileKind.PICTURE
        else _Input(f"{file.path.stem}.mp4", file)
        for file in files
    ]


def _write(
    inputs: list[_Input],
    folder: Path,
    method: Method,
    maps: bool,
    progress: Progress,
    fps: float | None,
    remark: Callable[[str], None],
) -> None:
    places = [folder, folder / MAPS][: 1 + maps]
    places[-1].mkdir(exist_ok=True)

    def one_picture(name: str, read: Callable[[], Picture]) -> None:
        for place, result in zip(places, method(read()), strict=False):
            (place / name).write_bytes(encode(result))

    stills = [
        partial(one_picture, item.name, item.read)
        for item in inputs
        if not isinstance(item.read, KnownFile)
    ]
    for done, _ in enumerate(in_order(stills, _workers(method)), 1):
        progress("Desmoking", done, len(stills))
    for item in inputs:
        if isinstance(item.read, KnownFile):
            write = partial(
                _write_video,
                item.read,
                [place / item.name for place in places],
                method,
                progress,
                fps,
            )
            try:
                notes = write(thorough=False)
            except FrameMissingError:  # Its packets promised a picture that is not there.
                notes = write(thorough=True)
            for note in notes:
                remark(note)


def _workers(method: Method) -> int:
    """Return how many pictures to work on at once. Torch spreads each over the cores itself."""
    return 4 if method is dark_channel else 2


def _write_video(
    file: KnownFile,
    targets: list[Path],
    method: Method,
    progress: Progress,
    fps: float | None,
    thorough: bool,
) -> list[str]:
    """Write the result with its sound, and perhaps the smoke map. Return notes on the source."""
    sound = not file.header and has_sound(file.path, file.dicom)
    if file.header:
        probe = inspect_sources([Source(file.path, [file])], fps=fps).views[0][0].probe
    else:
        probe = probe_video(file.path, thorough, fps, file.dicom)
    footage = Footage([[clip := Clip(file.path, probe.table, format=probe.format)]])
    notes = clip_notes(file.path, probe)
    if sound and fps:
        notes.append(f"The sound of {file.path.name} keeps its own speed.")
    damaged = []

    def jobs() -> Iterator[Callable[[], tuple[Picture, Picture]]]:
        for frame in footage.read(range(len(footage))):
            if frame.fault:
                damaged.append(frame.ordinal)
            yield partial(method, frame.eyes[0])

    results = in_order(jobs(), _workers(method))
    with ExitStack() as stack:
        writers = [
            stack.enter_context(VideoWriter(target, clip, sound and target is targets[0]))
            for target in targets
        ]
        for at, pictures in enumerate(results):
            for writer, picture in zip(writers, pictures, strict=False):
                writer.write(picture, footage.times[at])
            progress(f"Desmoking {file.path.name}", at + 1, len(footage))
        for writer in writers:
            writer.finish()
    if damaged:
        notes.append(
            f"{file.path.name} is damaged at frames {listed(damaged)}, and so is the result."
        )
    return notes
