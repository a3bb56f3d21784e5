"""Timestamps that leap, that depend on seeking, or that promise more than is there."""

from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smokekit.video import reader
from smokekit.video.footage import Clip, Footage
from smokekit.video.probe import probe_video
from smokekit.video.table import FrameTable
from smokekit.video.timing import close_leaps
from tests.helpers.awkward import ffmpeg
from tests.helpers.numbered import number_of
from tests.helpers.videos import COUNT, pictures, write

WANTED = [3, 13, 40, 41, 69]


def numbers(path, wanted=WANTED):
    probe = probe_video(path)
    frames = Footage([[Clip(path, probe.table, format=probe.format)]]).read(wanted)
    return [number_of(frame.eyes[0]) for frame in frames]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_leap_of_the_clock_is_closed_and_noted(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream("libx264", 5, {"bf": "0", "g": "12"}, width=192, height=128)
        for at, picture in enumerate(pictures() * 4):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = at + 5 * 3600 * 13 * (at > 20), Fraction(1, 5)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    probe = probe_video(tmp_path / name)
    assert np.allclose(np.diff(probe.table.rows["time_s"]), 0.2) and not probe.cut_short
    assert "at frame 21" in probe.leaps and numbers(tmp_path / name) == WANTED


def test_a_clock_that_starts_again_keeps_the_frames_in_order(tmp_path):
    parts = [
        write(tmp_path / "part.ts", frames=pictures()[at : at + 35]).read_bytes() for at in (0, 35)
    ]
    (path := tmp_path / "a.ts").write_bytes(b"".join(parts))
    probe = probe_video(path)
    assert np.allclose(np.diff(probe.table.rows["time_s"]), 0.04) and "frame 35" in probe.leaps
    assert numbers(path) == WANTED


@given(st.lists(st.sampled_from([0.04, 0.05, 1.5]), min_size=5), st.floats(60, 1e6), st.booleans())
def test_closing_a_leap_changes_no_other_step(steps, leap_s, back):
    times = np.cumsum([0, *steps, -leap_s if back else leap_s, *steps])
    closed = np.diff(close_leaps(FrameTable.of(0, times, True))[0].rows["time_s"])
    assert np.allclose(np.delete(closed, len(steps)), steps * 2) and 0 < closed[len(steps)] < 1.6


def test_where_seeking_changes_the_timestamps_the_file_is_read_in_order(tmp_path, monkeypatch):
    path, true_packets = write(tmp_path / "a.mkv"), reader.packets

    def shifted_after_a_seek(container, stream):
        shift = None
        for packet in true_packets(container, stream):
            shift = (7 if packet.pts else 0) if shift is None else shift
            yield packet if not shift or packet.is_keyframe else _moved(packet, shift)

    monkeypatch.setattr(reader, "packets", shifted_after_a_seek)
    assert numbers(path) == WANTED


def _moved(packet, ticks):
    packet.pts += ticks
    return packet


@pytest.mark.parametrize("gop", ["keyint=12", "keyint=12:open-gop=1:b-adapt=0"])
def test_a_container_that_is_not_safe_to_seek_gives_the_same_frames(tmp_path, monkeypatch, gop):
    monkeypatch.setattr(reader, "_SAFE_TO_SEEK", ())
    path = write(tmp_path / "a.mkv", options={"x264-params": gop})
    for wanted in (WANTED, [11, 24, 25, 35, 48], list(range(COUNT))):
        assert numbers(path, wanted) == wanted


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.nut", ["-output_ts_offset", 10]),
        ("a.mkv", ["-output_ts_offset", 10]),
        ("a.ts", []),
        *(
            (name, ["-f", "lavfi", "-i", "sine=d=9"])
            for name in ("sound.mkv", "sound.mp4", "sound.avi")
        ),
    ],
)
def test_a_whole_video_is_never_called_cut_short(tmp_path, name, options):
    probe = probe_video(ffmpeg(tmp_path / name, pictures(), *options, rate=25))
    assert len(probe.table) == COUNT and not probe.cut_short


def test_an_interlaced_frame_is_the_same_however_it_is_reached(tmp_path):
    path = ffmpeg(
        tmp_path / "a.ts", pictures(), "-c:v", "libx264", "-flags", "+ildct", "-g", 12, rate=25
    )
    footage = Footage([[Clip(path, probe_video(path).table)]])
    in_order = [frame.eyes[0] for frame in footage.read(range(COUNT))]
    for wanted in ([0], [11], [12, 14], [0, 35, 69]):
        assert all(
            np.array_equal(frame.eyes[0], in_order[frame.ordinal]) for frame in footage.read(wanted)
        )
