"""Writing a desmoked video as H.264, with the times and the sound of its source."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av

from smokekit.arrays import Picture, size_of
from smokekit.video.container import open_video
from smokekit.video.footage import Clip
from smokekit.video.timing import LEAP_S

_TICK = Fraction(1, 90_000)
_BT709 = 1
_COPIED_SOUND = ("aac", "mp3", "mp3float", "ac3", "eac3")  # Any other becomes AAC.
_SAMPLES_A_SECOND = 48_000


def has_sound(path: Path, dicom: bool) -> bool:
    """Whether a video has a sound track."""
    with open_video(path, dicom=dicom)[0] as container:
        return any(stream.codec_context for stream in container.streams.audio)


class VideoWriter:
    """Use it in a `with` block, and call `finish` in that."""

    def __init__(self, target: Path, clip: Clip, sound: bool) -> None:
        self._opened = ExitStack()
        self._file = self._opened.enter_context(av.open(f"file:{target}", "w"))
        rate = Fraction(len(clip.table) / (clip.table.duration_s or 1)).limit_denominator(1001)
        self._video = self._file.add_stream("libx264", rate, {"crf": "16", "preset": "veryfast"})
        self._sound: Iterator[Any] = iter(())
        self._last_pts = -1
        if sound and clip.format:
            source, video = open_video(clip.path, dicom=clip.format.dicom)
            self._opened.enter_context(source)
            tracks = {
                track.index: self._add_track(track)
                for track in source.streams.audio
                if track.codec_context
            }
            start_s = int(clip.table.rows["pts"][0]) * Fraction(video.time_base or 0)
            self._sound = _sound_packets(source, tracks, start_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    def _add_track(self, track: av.AudioStream) -> av.AudioStream:
        if track.codec_context.name in _COPIED_SOUND:
            return self._file.add_stream_from_template(track)
        layout = "mono" if track.codec_context.channels == 1 else "stereo"
        return self._file.add_stream("aac", _SAMPLES_A_SECOND, layout=layout)

    def write(self, picture: Picture, time_s: float) -> None:
        """Add a frame, and the sound up to its time."""
        stream = self._video
        if self._last_pts < 0:
            stream.width, stream.height = size = size_of(picture)
            stream.pix_fmt = "yuv444p" if size[0] % 2 or size[1] % 2 else "yuv420p"
            stream.codec_context.time_base, stream.codec_context.colorspace = _TICK, _BT709
        frame = av.VideoFrame.from_ndarray(picture, "bgr24" if picture.ndim == 3 else "gray")
        frame = frame.reformat(
            stream.width,
            stream.height,
            stream.pix_fmt,
            dst_colorspace="ITU709",
            dst_color_range="MPEG",
        )
        self._last_pts = max(round(time_s / _TICK), self._last_pts + 1)
        frame.pts, frame.time_base = self._last_pts, _TICK
        self._file.mux(stream.encode(frame))
        for packet in self._sound:
            at_s = packet.pts * packet.time_base
            self._file.mux(packet)
            if at_s > time_s:
                break

    def finish(self) -> None:
        """Write the last frames, and the rest of the sound."""
        self._file.mux(self._video.encode())
        for packet in self._sound:
            self._file.mux(packet)


def _sound_packets(source: Any, tracks: dict[int, Any], start_s: Fraction) -> Iterator[Any]:
    """Yield packets for the new tracks, with time 0 at the first picture."""
    due: dict[int, int] = {}
    shifts = {index: round(start_s / source.streams[index].time_base) for index in tracks}
    with suppress(av.InvalidDataError, av.EOFError):
        for packet in source.demux([source.streams[index] for index in tracks]):
            if packet.pts is None or not packet.size:
                continue
            index, track = packet.stream_index, tracks[packet.stream_index]
            step = packet.pts - shifts[index] - due.get(index, packet.pts - shifts[index])
            if step < 0 or step * packet.time_base > LEAP_S:  # Leaps are closed, as in the video.
                shifts[index] += step
            packet.pts = packet.dts = packet.pts - shifts[index]
            due[index] = packet.pts + max(1, (packet.duration or 0) - 1)
            if packet.stream.codec_context.name in _COPIED_SOUND:
                packet.stream = track
                yield packet
            else:
                for frame in packet.decode():
                    yield from track.encode(frame)
    for index, track in tracks.items():
        if source.streams[index].codec_context.name not in _COPIED_SOUND:
            yield from track.encode()
