"""Frame-exact reading of one video file."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path

import av

from smokekit.arrays import Picture
from smokekit.video.container import Decoder, decode_all, open_video, packets
from smokekit.video.conversion import ClipFormat
from smokekit.video.errors import FrameMissingError
from smokekit.video.frames import FrameConverter, first_field
from smokekit.video.table import FrameTable, Wanted, decoding_runs, keyframe_before

# Seeking in MPEG-TS lands late, so a miss is tried again from further back.
_SEEK_MARGINS_S = (0, 1, 5, 30)
# In other containers, a packet's timestamp may depend on where the reading began.
_SAFE_TO_SEEK = ("mov", "matroska", "mpeg", "nut", "avi", "flv", "asf", "mxf", "ogg", "dv", "yuv4")

_Decoded = tuple[int, av.VideoFrame, bool]


class VideoReader:
    """Fetches pictures by ordinal, checking each one's timestamp. For one thread at a time."""

    def __init__(self, path: Path, table: FrameTable, format: ClipFormat, threads: int = 0) -> None:
        """Decode with this many threads, or with 0 as many as there are cores."""
        self._path, self._format, self._threads = path, format, threads
        self._pts, self._seekable = table.rows["pts"], table.seekable
        self._starts = keyframe_before(table.rows["key"])
        self._converter = FrameConverter(format.conversion)
        self._open()

    def close(self) -> None:
        """Release the file."""
        self._container.close()

    def read(self, wanted: Sequence[Wanted]) -> Iterator[tuple[Picture, bool]]:
        """Yield the picture and a damage flag for each of the sorted `wanted`."""
        decode = self._deinterlaced if self._format.conversion.fields else self._frames
        widths = {at: [its.width for its in same] for at, same in groupby(wanted, itemgetter(0))}
        for at, frame, damaged in decode(list(widths)):
            for width in widths[at]:
                yield self._converter.picture(frame, width), damaged

    def _open(self) -> None:
        self._container, self._stream = open_video(self._path, self._threads, self._format.dicom)
        self._packets = packets(self._container, self._stream)
        self._in_order, self._position = decode_all(self._container, self._stream), 0
        self._unused = True

    def _rewind(self) -> None:
        self._container.close()
        self._open()
        self._unused = False

    def _deinterlaced(self, ordinals: Sequence[int]) -> Iterator[_Decoded]:
        last = len(self._pts) - 1

        def around(at: int) -> list[int]:
            """Return a frame with its neighbours. At either end, one neighbour serves twice."""
            return [min(abs(at - 1), last), at, max(last - abs(last - at - 1), 0)]

        decoded = self._frames(sorted({near for at in ordinals for near in around(at)}))
        held: dict[int, _Decoded] = {}
        for ordinal in ordinals:
            held = {at: found for at, found in held.items() if at >= ordinal - 1}
            while not held.keys() >= set(around(ordinal)):
                found = next(decoded)
                held[found[0]] = found
            before, frame, after = (held[at][1] for at in around(ordinal))
            whole = first_field(before, frame, after, self._format.conversion.fields)
            yield ordinal, whole, held[ordinal][2]

    def _frames(self, ordinals: Sequence[int]) -> Iterator[_Decoded]:
        decoded = self._by_seeking(ordinals) if self._seekable else self._by_counting(ordinals)
        for done, ordinal in enumerate(ordinals):
            found = next(decoded, None)
            if self._seekable and not self._is_frame(found, ordinal):
                # The seek may be at fault, and not the file.
                self._seekable = False
                self._rewind()
                decoded = self._by_counting(ordinals[done:])
                found = next(decoded, None)
            if not found or not self._is_frame(found, ordinal):
                raise FrameMissingError(f"{self._path} is damaged: frame {ordinal} is missing.")
            yield found

    def _is_frame(self, found: _Decoded | None, ordinal: int) -> bool:
        return bool(found and found[0] == ordinal and (found[1].pts or 0) == self._pts[ordinal])

    def _by_counting(self, ordinals: Sequence[int]) -> Iterator[_Decoded]:
        if ordinals[0] < self._position:
            self._rewind()
        wanted, self._unused = set(ordinals), False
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
        codec, interlaced = self._stream.codec_context, self._format.conversion.fields
        # H.264 pictures that no other is predicted from need decoding only when wanted.
        skipping = codec.name == "h264" and not interlaced
        for packet in source:
            spare = skipping and packet.pts not in unsent and packet.pts is not None
            codec.skip_frame = "NONREF" if spare else "DEFAULT"
            yield packet
            if packet.pts is not None:
                unsent.discard(packet.pts)
            if not unsent:
                break
        if interlaced:  # The second field may have a packet of its own.
            yield from islice(source, 1)

    def _packets_from(self, start: int) -> "Iterator[av.Packet[av.VideoStream]]":
        """Return the packets from a keyframe on, or failing that from the start of the file."""
        unused, self._unused = self._unused, False
        if unused and not start:
            return self._packets
        target = int(self._pts[start])
        safe = self._container.format.name.startswith(_SAFE_TO_SEEK)
        for margin_s in _SEEK_MARGINS_S if start and safe else ():
            try:
                earlier = target - int(margin_s / (self._stream.time_base or 1))
                self._container.seek(earlier, stream=self._stream)
            except av.FFmpegError:
                break
            self._packets = packets(self._container, self._stream)
            if first := self._skip_to(target):
                return chain([first], self._packets)
        if start and not safe:  # Reading packets in order is still far quicker than decoding them.
            for _ in range(2):
                if first := self._skip_to(target):
                    self._stream.codec_context.flush_buffers()
                    return chain([first], self._packets)
                self._rewind()
        self._rewind()
        return self._packets

    def _skip_to(self, keyframe_pts: int) -> "av.Packet[av.VideoStream] | None":
        for packet in self._packets:
            if packet.pts == keyframe_pts:
                return packet
            if packet.is_keyframe and (packet.pts or 0) > keyframe_pts:
                break
        return None
