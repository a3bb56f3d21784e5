"""Opening video files, and decoding their packets."""

from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer

from smokekit.video.dicom import EmbeddedVideo
from smokekit.video.errors import NotFootageError, VideoError

MAX_VIDEO_BYTES = 8 * 10**12
COLOUR_TAGS = ("color_range", "colorspace", "color_primaries", "color_trc")
"""NUT has no place for these, so a recording holds FFmpeg's numbers for them as metadata."""

# FFmpeg would show text as pictures, and follow playlists to files that a project does not own.
_NOT_VIDEO = {"tty", "bin", "xbin", "adf", "idf", "hls", "dash", "concat", "sdp", "imf"}


def open_video(
    path: Path, threads: int = 0, dicom: bool = False
) -> tuple[InputContainer, av.VideoStream]:
    """Open a file and its main video stream. The caller closes the container."""
    if not (size := path.stat().st_size):
        raise VideoError(f"{path} is empty.")
    if size > MAX_VIDEO_BYTES:
        raise VideoError(f"{path} is larger than the limit of 8 TB.")
    try:
        container = av.open(
            EmbeddedVideo(path) if dicom else f"file:{path}",
            "r",
            options={"protocol_whitelist": "file"},
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        if isinstance(error, PermissionError):
            raise VideoError(f"{path} may not be read by this user.") from error
        raise NotFootageError(
            f"{path} is not a video, or was cut off before its index was written."
        ) from error
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic
    ]
    if container.format.name in _NOT_VIDEO or not streams:
        container.close()
        raise NotFootageError(f"{path} holds no video.")
    stream = max(streams, key=lambda candidate: candidate.width * candidate.height)
    stream.thread_type, stream.codec_context.thread_count = "AUTO", threads
    for name in COLOUR_TAGS if container.format.name == "nut" else ():
        if (number := stream.metadata.get(name, "")).isdecimal():
            setattr(stream.codec_context, name, int(number))
    return container, stream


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
