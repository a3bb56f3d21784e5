"""Finding out which pictures a video file holds."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import numpy as np

from smokekit.video.container import VideoError, check_size, decode_all, open_video, packets
from smokekit.video.table import FrameTable

MAX_HOURS = 12

_PICTURES_TRIED = 6
_EMPTY_PACKET_BYTES = 9  # MPEG-4 marks "no picture" with a packet smaller than this.
_TRUSTED_CODECS = {
    *("h264", "hevc", "mpeg4", "vp9", "av1", "libdav1d", "mjpeg", "prores"),
    *("ffv1", "ffvhuff", "huffyuv", "utvideo", "rawvideo", "png"),
}


@dataclass(frozen=True)
class Probe:
    """A file's frame table, and whether the file ends before it should."""

    table: FrameTable
    cut_short: bool = False


def probe_video(path: Path, thorough: bool = False) -> Probe:
    """List a file's pictures: from its packets where those can be trusted, else by decoding."""
    container, stream = open_video(path)
    with container:
        check_size(path, (stream.width, stream.height))
        still = container.format.name == "image2" or container.format.name.endswith("_pipe")
        promised_s = _promised_s(container, stream)
        if container.format.name.startswith(("mov", "matroska")):  # Others only guess their length.
            check_length(path, promised_s)
        tick_s = float(stream.time_base or 0)
        rate = float(stream.guessed_rate or stream.average_rate or 25)
        listed = [
            (packet.pts, packet.is_keyframe, packet.is_corrupt, packet.size)
            for packet in packets(container, stream)
            if not packet.is_discard
        ]
        missing = stream.frames > len(listed) or not stream.frames
        trusted = stream.codec_context.name in _TRUSTED_CODECS
        smallest = _EMPTY_PACKET_BYTES if stream.codec_context.name == "mpeg4" else 0
        # AVI stores decoding order only, so its timestamps say nothing of reordered pictures.
        trusted &= not (container.format.name == "avi" and stream.codec_context.has_b_frames)
    cut = bool(listed) and listed[-1][2]
    if cut and all(key for _, key, _, _ in listed):
        listed.pop()  # As a crash leaves a recording, which is too large to decode for one frame.
    trusted &= all(pts is not None and not bad and size >= smallest for pts, _, bad, size in listed)
    table = None
    if trusted and not thorough and listed and listed[0][1]:
        pts, key = np.array(sorted(row[:2] for row in listed), np.int64).T
        table = FrameTable.of(pts, (pts - pts[0]) * tick_s, key)
    if table is None or not table.seekable or not _starts_as_listed(path, table):
        table = _by_decoding(path, tick_s, rate)
    if still and len(table) == 1:
        raise VideoError(f"{path} is a single picture; import the folder of frames instead.")
    check_length(path, table.duration_s)
    ends_early = missing and promised_s > table.duration_s + 0.5
    return Probe(table, cut_short=cut or ends_early)


def check_length(path: Path, duration_s: float) -> None:
    """Refuse a take past the limit of length."""
    if duration_s > MAX_HOURS * 3600:
        raise VideoError(f"{path} is longer than the limit of {MAX_HOURS} hours.")


def _promised_s(container: av.container.InputContainer, stream: av.VideoStream) -> float:
    if container.format.name == "avi" and stream.average_rate:
        return float(stream.frames / stream.average_rate)
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base


def _starts_as_listed(path: Path, table: FrameTable) -> bool:
    container, stream = open_video(path)
    with container:
        first = [frame.pts for frame, _ in islice(decode_all(container, stream), _PICTURES_TRIED)]
    return bool(first == table.rows["pts"][:_PICTURES_TRIED].tolist())


def _by_decoding(path: Path, tick_s: float, rate: float) -> FrameTable:
    container, stream = open_video(path)
    with container:
        rows = [
            (frame.pts or 0, frame.key_frame and frame.pict_type < av.video.frame.PictureType.P)
            for frame, _ in decode_all(container, stream)
        ]
    if not rows:
        raise VideoError(f"{path} holds no picture that can be decoded.")
    pts, key = np.array(rows, np.int64).T
    if (np.diff(pts) >= 0).all() and pts[-1] > pts[0]:
        return FrameTable.of(pts, (pts - pts[0]) * tick_s, key)
    return FrameTable.of(pts, np.arange(len(pts)) / rate, key)
