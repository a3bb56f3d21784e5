"""Finding out which pictures a video file holds, and how they are to be shown."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from smokekit.video import timing
from smokekit.video.container import decode_all, open_video
from smokekit.video.conversion import ClipFormat, Conversion, bits_in_use
from smokekit.video.dicom import read_header
from smokekit.video.errors import VideoError, check_size
from smokekit.video.frames import conversion_of, deep_pixels, may_have_spare_bits
from smokekit.video.table import FrameTable

_PICTURES_TRIED = 6
_PACKETS_SAMPLED = 200
_EMPTY_PACKET_BYTES = 9  # MPEG-4 marks "no picture" with a packet smaller than this.
_TRUSTED_CODECS = {
    *("h264", "hevc", "mpeg4", "vp9", "av1", "libdav1d", "mjpeg", "prores"),
    *("ffv1", "ffvhuff", "huffyuv", "utvideo", "rawvideo", "png"),
}
_STATE_THEIR_LENGTH = ("mov", "matroska", "avi")  # FFmpeg only estimates that of the others.


@dataclass(frozen=True)
class Probe:
    """A clip's frames, and how to read them."""

    table: FrameTable
    format: ClipFormat = field(default_factory=ClipFormat)
    cut_short: bool = False
    """Whether the file ends before it should."""
    leaps: str = ""
    """Where its clock leapt, in words."""


class _Packet(NamedTuple):
    pts: int | None
    key: bool
    corrupt: bool
    size: int
    dts: int | None


def probe_video(
    path: Path,
    thorough: bool = False,
    fps: float | None = None,
    dicom: bool = False,
    close_leaps: bool = True,
) -> Probe:
    """List a file's pictures: from its packets where those can be trusted, else by decoding.

    `fps` replaces the file's own clock.
    """
    container, stream = open_video(path, dicom=dicom)
    with container:
        check_size(path, (stream.width, stream.height))
        reordered = container.format.name == "avi"
        tick_s = float(stream.time_base or 0)
        bare = _is_bare(container)
        stated = stream.codec_context.framerate if bare else stream.guessed_rate
        rate = float(stated or 0) or (read_header(path).fps if dicom else None)
        if bare and not (fps or rate):
            raise timing.no_rate(path)
        listed, ends_early = _list_packets(path, container, stream, fps)
        cut = bool(listed) and listed[-1].corrupt
        if cut and all(packet.key for packet in listed):
            listed.pop()  # As a crash leaves a recording, too large to decode for one frame.
        trusted = not thorough and _can_be_trusted(listed, container, stream)
    first_pts, conversion = _first_frames(path, dicom)
    table = _from_packets(listed, tick_s) if trusted else None
    if not table or not table.seekable or first_pts != table.rows["pts"][:_PICTURES_TRIED].tolist():
        table = _by_decoding(path, dicom, tick_s)
    leaps = ""
    if fps or bare or not timing.has_clock(table):
        if not (rate := fps or rate):
            raise timing.no_rate(path)
        table = timing.at_rate(table, rate)
        leaps = "" if fps or bare or reordered else "back again and again"
    elif close_leaps or (np.diff(table.rows["time_s"]) < 0).any():
        table, leaps = timing.close_leaps(table)
    if close_leaps:
        timing.check_length(path, table.duration_s)
    return Probe(table, ClipFormat(conversion, dicom), cut or ends_early, leaps)


def video_format(path: Path) -> ClipFormat:
    """Return the format of a video whose frames have been listed already."""
    return ClipFormat(_first_frames(path, False)[1])


def _is_bare(container: InputContainer) -> bool:
    """Whether a file is a stream with no container, whose timestamps FFmpeg would invent."""
    kind = container.format
    return bool(av.format.Flags(kind.flags) & av.format.Flags.no_timestamps) or kind.name.endswith(
        "_pipe"
    )


def _list_packets(
    path: Path, container: InputContainer, stream: av.VideoStream, fps: float | None
) -> tuple[list[_Packet], bool]:
    """Return the video's packets, and whether the file ends before the length that it states."""
    listed: list[_Packet] = []
    end_s, seen, stated_s = 0.0, 0, _stated_s(container, stream)
    for packet in _every_packet(container):
        if (at := packet.dts if packet.pts is None else packet.pts) is not None:
            end_s = max(end_s, float((at + (packet.duration or 0)) * packet.time_base))
        if packet.stream_index != stream.index:
            continue
        seen += 1
        if not packet.is_discard:
            facts = packet.pts, packet.is_keyframe, packet.is_corrupt, packet.size, packet.dts
            listed.append(_Packet(*facts))
        if seen == _PACKETS_SAMPLED and listed and (fps or stated_s > timing.MAX_HOURS * 3600):
            timing.check_length(path, _least_length_s(path, stream, listed, fps))
    if container.format.name.startswith("mov") and stream.frames:
        return listed, seen < stream.frames and stated_s > end_s + 0.5
    return listed, stated_s > end_s + max(0.5, 2 * end_s / max(1, seen))


def _every_packet(container: InputContainer) -> "Iterator[av.Packet[av.stream.Stream]]":
    with suppress(av.InvalidDataError, av.EOFError):
        yield from (packet for packet in container.demux() if packet.size)


def _stated_s(container: InputContainer, stream: av.VideoStream) -> float:
    if not container.format.name.startswith(_STATE_THEIR_LENGTH):
        return 0.0
    if container.format.name == "avi":
        return float(stream.frames * (stream.time_base or 0))
    return (container.duration or 0) / av.time_base


def _least_length_s(
    path: Path, stream: av.VideoStream, first: list[_Packet], fps: float | None
) -> float:
    """Estimate a length from the first packets, as the one that a file states may hold a leap."""
    frames = stream.frames or path.stat().st_size / np.mean([p.size for p in first]) / 4
    steps = np.diff(sorted(packet.pts or 0 for packet in first))
    return float(frames * (1 / fps if fps else np.median(steps) * float(stream.time_base or 0)))


def _can_be_trusted(
    listed: list[_Packet], container: InputContainer, stream: av.VideoStream
) -> bool:
    """Whether each packet is one picture, and sorting by timestamp gives their order."""
    codec = stream.codec_context
    # AVI stores decoding order only, so its timestamps say nothing of reordered pictures.
    if codec.name not in _TRUSTED_CODECS or (container.format.name == "avi" and codec.has_b_frames):
        return False
    smallest = _EMPTY_PACKET_BYTES if codec.name == "mpeg4" else 0
    whole = all(p.pts is not None and not p.corrupt and p.size >= smallest for p in listed)
    rising = (np.diff([packet.dts for packet in listed if packet.dts is not None]) >= 0).all()
    return bool(listed and listed[0].key and whole and rising)


def _from_packets(listed: list[_Packet], tick_s: float) -> FrameTable:
    pts, key = np.array(sorted((packet.pts or 0, packet.key) for packet in listed), np.int64).T
    return FrameTable.of(pts, (pts - pts[0]) * tick_s, key)


def _first_frames(path: Path, dicom: bool) -> tuple[list[int | None], Conversion]:
    container, stream = open_video(path, dicom=dicom)
    with container:
        decoded = (frame for frame, _ in decode_all(container, stream))
        if not (first := list(islice(decoded, _PICTURES_TRIED))):
            raise VideoError(f"{path} holds no picture that can be decoded.")
        conversion = conversion_of(stream, first)
        if may_have_spare_bits(first[0]):
            converter, bits = VideoReformatter(), 8
            for frame in chain(first, decoded):
                if (bits := max(bits, bits_in_use(deep_pixels(frame, converter)))) == 16:
                    break
            conversion = replace(conversion, used_bits=bits)
        check_size(path, (conversion.square_width(first[0].width), first[0].height))
    return [frame.pts for frame in first], conversion


def _by_decoding(path: Path, dicom: bool, tick_s: float) -> FrameTable:
    container, stream = open_video(path, dicom=dicom)
    with container:
        rows = [
            (frame.pts or 0, frame.key_frame and frame.pict_type < av.video.frame.PictureType.P)
            for frame, _ in decode_all(container, stream)
        ]
    pts, key = np.array(rows, np.int64).T
    return FrameTable.of(pts, (pts - pts[0]) * tick_s, key)
