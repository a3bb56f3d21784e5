"""Desmoking files."""

import av
import numpy as np
import pytest

from tests.helpers import synthetic_takes as synthetic
from tests.helpers.awkward import ffmpeg, plain_pictures
from tests.helpers.numbered import decode_in_order
from tests.helpers.small_takes import small_pictures


def test_a_video_keeps_its_frames_times_and_colours(run, tmp_path):
    from desmoke.network.apply import desmoke

    pictures = small_pictures(0, (0, 0.2, 0.4, 0.6))
    clip = synthetic.write_video(tmp_path / "in.mp4", pictures, 4, crf="1")
    desmoke(
        [clip],
        tmp_path / "same.mp4",
        lambda picture: (picture[1:], picture[1:, :, 0].copy()),
        maps=True,
    )
    with av.open(str(tmp_path / "same.mp4")) as container:
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == [0, 0.25, 0.5, 0.75]
    with av.open(str(clip)) as container:
        inputs = [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
    for frame, picture in zip(frames, inputs, strict=True):
        difference = frame.to_ndarray(format="bgr24").astype(int) - picture[1:]
        assert np.abs(difference.mean((0, 1))).max() < 2.5
    assert (tmp_path / "same-smoke.mp4").exists()
    assert run("desmoke", clip, tmp_path / "same.mp4").refused("a new .mp4")


@pytest.mark.parametrize(("name", "codec"), [("a.ts", "aac"), ("a.mkv", "pcm_s16le")])
def test_a_video_keeps_its_shape_and_its_sound(run, tmp_path, name, codec):
    beep = "-f", "lavfi", "-i", "aevalsrc='sin(3000*t)*between(t,1,1.5)':d=2:s=8000", "-c:a", codec
    source = ffmpeg(
        tmp_path / name,
        plain_pictures(),
        *beep,
        "-vf",
        "scale=96:108,setsar=2",
        "-c:v",
        "libx264",
        rate=4,
    )
    out = tmp_path / "out.mp4"
    assert run("desmoke", source, out).code == 0
    assert [picture.shape for picture in decode_in_order(out)] == [(108, 192, 3)] * 8
    with av.open(out) as container:
        loud = [frame.time for frame in container.decode(audio=0) if frame.to_ndarray().max() > 0.3]
    assert 0.85 < loud[0] < 1.1 and 1.3 < loud[-1] < 1.6


@pytest.mark.parametrize("offset_s", [0, 1.5, 5000])
def test_a_leap_of_the_clock_is_closed_in_the_pictures_and_the_sound(run, tmp_path, offset_s):
    options = (
        "-f",
        "lavfi",
        "-i",
        "sine=d=2",
        "-c:v",
        "libx264",
        "-bf",
        0,
        "-c:a",
        "aac",
        "-output_ts_offset",
    )
    parts = (
        ffmpeg(tmp_path / "part.ts", plain_pictures(), *options, at, rate=4).read_bytes()
        for at in (0, offset_s)
    )
    (folder := tmp_path / "in").mkdir()
    (folder / "a.ts").write_bytes(b"".join(parts))
    (folder / "notes.txt").write_text("fog")
    said = run("desmoke", folder, tmp_path / "out")
    assert said.code == 0 and "leaps" in said.out and "notes.txt" in said.out
    with av.open(tmp_path / "out/a.mp4") as container:
        assert container.streams.video[0].frames == 16
        assert all(3.7 < track.duration * track.time_base < 4.4 for track in container.streams)
