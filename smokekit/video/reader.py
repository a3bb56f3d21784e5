"""Frame-exact reading of one video file."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from smokekit.arrays import Picture
from smokekit.video.container import (
    Decoder,
    VideoError,
    decode_all,
    open_video,
    packets,
    to_picture,
)
from smokekit.video.table import FrameTable, decoding_runs, keyframe_before

# Seeking in MPEG-TS lands late, so a miss is tried again from further back.
_SEEK_MARGINS_S = (0, 1, 5, 30)

_Decoded = tuple[int, av.VideoFrame, bool]


class FrameMissingError(VideoError):
    """A file does not give the picture that its frame table lists."""


class VideoReader:
    """Fetches pictures by ordinal, checking each one's timestamp. For one thread at a time."""

    def __init__(self, path: Path, table: FrameTable, threads: int = 0) -> None:
        """Decode with this many threads, or with 0 as many as there are cores."""
        self._threads = threads
        self._path, self._pts = path, table.rows["pts"]
        self._seekable = table.seekable
        self._starts = keyframe_before(table.rows["key"])
        self._converter = VideoReformatter()
        self._container, self._stream = open_video(path, threads)
        self._in_order = decode_all(self._container, self._stream)
        self._position = 0

    def close(self) -> None:
        """Release the file."""
        self._container.close()

    def read(self, ordinals: Sequence[int], width: int = 0) -> Iterator[tuple[Picture, bool]]:
        """Yield the picture and a damage flag for each of the rising `ordinals`.

        With `width`, pictures are thinned to about that many columns.
        """
        decoded = self._by_seeking(ordinals) if self._seekable else self._by_counting(ordinals)
        for ordinal in ordinals:
            found = next(decoded, None)
            if not found or found[0] != ordinal or (found[1].pts or 0) != self._pts[ordinal]:
                raise FrameMissingError(f"{self._path} is damaged: frame {ordinal} is missing.")
            yield to_picture(found[1], self._converter, width), found[2]

    def _rewind(self) -> None:
        self._container.close()
        self._container, self._stream = open_video(self._path, self._threads)
        self._in_order, self._position = decode_all(self._container, self._stream), 0

    def _by_counting(self, ordinals: Sequence[int]) -> Iterator[_Decoded]:
        if ordinals[0] < self._position:
            self._rewind()
        wanted = set(ordinals)
        for frame, damaged in self._in_order:
            self._position += 1
            if self._position - 1 in wanted:
                yield self._position - 1, frame, damaged

    def _by_seeking(self, ordinals: Sequence[int]) -> Iterator[_Decoded]:
        for run in decoding_runs(self._starts, ordinals):
            yield from self._decode_run(run)

    def _decode_run(self, run: list[int]) -> Iterator[_Decoded]:
        ordinal_of = {int(self._pts[ordinal]): ordinal for ordinal in run}
        start = int(self._starts[run[0]])
        source = self._packets_from(start)
        decoder = Decoder(self._stream)
        for packet in chain(self._until_all_sent(source, set(ordinal_of)), [None]):
            for frame, damaged in decoder.feed(packet):
                if start and frame.pts == self._pts[start] and not frame.key_frame:
                    return  # A gradual refresh, which does not give a whole picture.
                if frame.pts in ordinal_of:
                    yield ordinal_of[frame.pts], frame, damaged

    def _until_all_sent(
        self, source: "Iterator[av.Packet[av.VideoStream]]", unsent: set[int]
    ) -> "Iterator[av.Packet[av.VideoStream]]":
        codec = self._stream.codec_context
        for packet in source:
            # H.264 pictures that no other is predicted from need decoding only when wanted.
            spare = codec.name == "h264" and packet.pts not in unsent and packet.pts is not None
            codec.skip_frame = "NONREF" if spare else "DEFAULT"
            yield packet
            if packet.pts is not None:
                unsent.discard(packet.pts)
            if not unsent:
                return

    def _packets_from(self, start: int) -> "Iterator[av.Packet[av.VideoStream]]":
        target = int(self._pts[start])
        for margin_s in _SEEK_MARGINS_S if start else ():
            try:
                earlier = target - int(margin_s / (self._stream.time_base or 1))
                self._container.seek(earlier, stream=self._stream)
            except av.FFmpegError:
                break
            source = packets(self._container, self._stream)
            for packet in source:
                if packet.pts == target:
                    return chain([packet], source)
                if packet.is_keyframe and (packet.pts or 0) > target:
                    break
        self._rewind()
        return packets(self._container, self._stream)
