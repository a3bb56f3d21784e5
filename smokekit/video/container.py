"""Opening video files, and turning decoded frames into upright pictures."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from smokekit.arrays import MAX_SIDE_PX, Picture, Size
from smokekit.errors import SmokepairError

MAX_VIDEO_BYTES = 8 * 10**12
COLOUR_TAGS = ("color_range", "colorspace", "color_primaries", "color_trc")
"""NUT has no place for these, so a recording holds FFmpeg's numbers for them as metadata."""

# FFmpeg would show text as pictures, and follow playlists to files that a project does not own.
_NOT_VIDEO = {"tty", "bin", "xbin", "adf", "idf", "hls", "dash", "concat", "sdp", "imf"}


class VideoError(SmokepairError):
    """A file cannot be read as video."""


def open_video(path: Path, threads: int = 0) -> tuple[InputContainer, av.VideoStream]:
    """Open a file and its main video stream. The caller closes the container."""
    if not (size := path.stat().st_size):
        raise VideoError(f"{path} is empty.")
    if size > MAX_VIDEO_BYTES:
        raise VideoError(f"{path} is larger than the limit of 8 TB.")
    try:
        container = av.open(
            f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="replace"
        )
    except av.FFmpegError as error:
        if isinstance(error, PermissionError):
            raise VideoError(f"{path} may not be read by this user.") from error
        raise VideoError(
            f"{path} is not a video, or was cut off before its index was written."
        ) from error
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic
    ]
    if container.format.name in _NOT_VIDEO or not streams:
        container.close()
        raise VideoError(f"{path} holds no video.")
    stream = max(streams, key=lambda candidate: candidate.width * candidate.height)
    stream.thread_type, stream.codec_context.thread_count = "AUTO", threads
    for name in COLOUR_TAGS if container.format.name == "nut" else ():
        if (number := stream.metadata.get(name, "")).isdecimal():
            setattr(stream.codec_context, name, int(number))
    return container, stream


def check_size(path: Path, size: Size) -> None:
    """Refuse pictures past the size limit."""
    if max(size) > MAX_SIDE_PX:
        raise VideoError(
            f"{path} is {size[0]}×{size[1]}, and the limit is {MAX_SIDE_PX} pixels a side."
        )


def packets(
    container: InputContainer, stream: av.VideoStream
) -> "Iterator[av.Packet[av.VideoStream]]":
    """Yield the stream's packets, up to its end or to where the file stops making sense."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except (av.InvalidDataError, av.EOFError):
        return


class Decoder:
    """Decodes packets, and remembers damage until the next keyframe repairs it."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._codec = stream.codec_context
        self._damaged = False
        self._cut_packets: set[int | None] = set()

    def feed(
        self, packet: "av.Packet[av.VideoStream] | None"
    ) -> Iterator[tuple[av.VideoFrame, bool]]:
        """Yield the frames that a packet releases, each with whether it is damaged.

        None drains the decoder.
        """
        if packet is not None and packet.is_corrupt:
            self._cut_packets.add(packet.pts)
        try:
            frames = self._codec.decode(packet)
        except av.EOFError:
            return
        except av.FFmpegError:
            self._damaged = True
            if packet is None:
                yield from self.feed(None)
            return
        for frame in frames:
            broken = frame.is_corrupt or frame.pts in self._cut_packets
            self._damaged = broken or (self._damaged and not frame.key_frame)
            yield frame, self._damaged


def decode_all(
    container: InputContainer, stream: av.VideoStream
) -> Iterator[tuple[av.VideoFrame, bool]]:
    """Yield every picture in display order, each with whether it is damaged."""
    decoder = Decoder(stream)
    for packet in packets(container, stream):
        yield from decoder.feed(packet)
    yield from decoder.feed(None)


def to_picture(frame: av.VideoFrame, converter: VideoReformatter, width: int = 0) -> Picture:
    """Return a frame upright, in BGR. With `width`, take only about that many columns."""
    step = max(1, frame.width // width) if width else 1
    picture: Picture = converter.reformat(
        frame,
        frame.width // step,
        max(1, frame.height // step),
        "bgr24",
        interpolation="POINT" if step > 1 else None,
        threads=1,
    ).to_ndarray()
    display = frame.side_data.get("DISPLAYMATRIX")
    if display is not None:
        (a, b, _), (c, d, _), _ = np.frombuffer(bytes(display), np.int32).reshape(3, 3).tolist()
        if abs(b) > abs(a):
            picture, a, d = picture.transpose(1, 0, 2), c, b
        picture = picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(picture)
