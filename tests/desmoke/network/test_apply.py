"""Desmoking files."""

import av
import numpy as np

from tests.helpers import synthetic_takes as synthetic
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
