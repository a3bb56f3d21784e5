"""Removing the smoke from pictures, folders, exports and videos."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

import av

from curate.export.files.destination import check_destination, staged
from curate.ingest.importer import VIDEO_SUFFIXES
from desmoke.network.dark_channel import dark_channel
from desmoke.training.pairs import held_out, read_pairs, refuse_a_project
from smokekit.arrays import Picture, size_of
from smokekit.errors import SmokepairError
from smokekit.parallel import in_order
from smokekit.progress import Progress, silent
from smokekit.staging import partial_folder, rename
from smokekit.video.footage import Clip, Footage
from smokekit.video.probe import probe_video
from smokekit.video.reader import FrameMissingError
from smokekit.video.stills import PICTURE_SUFFIXES, encode, list_files, read_picture
from smokekit.video.table import FrameTable
from smokekit.words import listed

Method = Callable[[Picture], tuple[Picture, Picture]]
"""Takes a smoky picture, and returns the clean one and the smoke map."""

MAPS = "smoke"

_NOTE = "method.txt"
_TICK = Fraction(1, 90_000)
_BT709 = 1


@dataclass(frozen=True)
class _Input:
    name: str
    read: Callable[[], Picture] | Path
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
) -> int:
    """Write each input's result into the folder `out`, or one input's as that file. Count them."""
    inputs = [item for path in paths for item in _inputs(path)]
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
            _write(inputs, folder, method, maps, progress)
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
        _write(inputs, folder, method, maps, progress)
        if maps:
            rename(folder / MAPS / inputs[0].name, beside)
        rename(folder / inputs[0].name, out)
    return 1


def _inputs(path: Path) -> list[_Input]:
    if not path.exists():
        raise SmokepairError(f"{path} does not exist.")
    refuse_a_project(path)
    if pairs := held_out(read_pairs(path)):
        return [_Input(f"{pair.row['id']}.png", partial(pair.read, "smoky")) for pair in pairs]
    files = list_files(path, PICTURE_SUFFIXES | VIDEO_SUFFIXES) if path.is_dir() else [path]
    if not files:
        raise SmokepairError(f"{path} holds no pictures or videos.")
    return [
        _Input(f"{file.stem}.png", partial(read_picture, file))
        if file.suffix.lower() in PICTURE_SUFFIXES
        else _Input(f"{file.stem}.mp4", file)
        for file in files
    ]


def _write(
    inputs: list[_Input], folder: Path, method: Method, maps: bool, progress: Progress
) -> None:
    places = [folder, folder / MAPS][: 1 + maps]
    places[-1].mkdir(exist_ok=True)

    def one_picture(name: str, read: Callable[[], Picture]) -> None:
        for place, result in zip(places, method(read()), strict=False):
            (place / name).write_bytes(encode(result))

    stills = [
        partial(one_picture, item.name, item.read)
        for item in inputs
        if not isinstance(item.read, Path)
    ]
    for done, _ in enumerate(in_order(stills, _workers(method)), 1):
        progress("Desmoking", done, len(stills))
    for item in inputs:
        if isinstance(item.read, Path):
            write = partial(
                _write_video, item.read, [place / item.name for place in places], method, progress
            )
            try:
                write(probe_video(item.read).table)
            except FrameMissingError:  # Its packets promised a picture that is not there.
                write(probe_video(item.read, thorough=True).table)


def _workers(method: Method) -> int:
    """Return how many pictures to work on at once. Torch spreads each over the cores itself."""
    return 4 if method is dark_channel else 2


def _write_video(
    path: Path, targets: list[Path], method: Method, progress: Progress, table: FrameTable
) -> None:
    """Write H.264 in which each frame keeps its time."""
    footage = Footage([[Clip(path, table)]])
    rate = Fraction(len(table) / (table.duration_s or 1)).limit_denominator(1001)
    frames = footage.read(range(len(footage)))
    results: Iterator[tuple[Picture, Picture]] = in_order(
        (partial(method, frame.eyes[0]) for frame in frames), _workers(method)
    )
    with ExitStack() as stack:
        files = [stack.enter_context(av.open(f"file:{target}", "w")) for target in targets]
        streams = [
            file.add_stream("libx264", rate, {"crf": "16", "preset": "veryfast"}) for file in files
        ]
        for at, pictures in enumerate(results):
            for file, stream, picture in zip(files, streams, pictures, strict=False):
                if not at:
                    stream.width, stream.height = size = size_of(picture)
                    stream.pix_fmt = "yuv444p" if size[0] % 2 or size[1] % 2 else "yuv420p"
                    stream.codec_context.time_base, stream.codec_context.colorspace = _TICK, _BT709
                frame = av.VideoFrame.from_ndarray(
                    picture, "bgr24" if picture.ndim == 3 else "gray"
                )
                frame = frame.reformat(
                    stream.width,
                    stream.height,
                    stream.pix_fmt,
                    dst_colorspace="ITU709",
                    dst_color_range="MPEG",
                )
                frame.pts, frame.time_base = round(footage.times[at] / _TICK), _TICK
                file.mux(stream.encode(frame))
            progress(f"Desmoking {path.name}", at + 1, len(footage))
        for file, stream in zip(files, streams, strict=True):
            file.mux(stream.encode())
