"""What recorders do to pictures: H.264, JPEG and small palettes."""

import av
import cv2
import numpy as np

from smokekit.arrays import Picture


def degrade(rng: np.random.Generator, clip: list[Picture]) -> list[Picture]:
    """Return a clip as a randomly chosen recorder would store it."""
    kind = rng.uniform()
    if kind < 0.6:
        return _through_h264(clip, int(rng.triangular(14, 23, 40)), int(rng.choice([1, 4, 99])))
    if kind < 0.78:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.triangular(15, 90, 96))]
        packed = (cv2.imencode(".jpg", picture, quality)[1] for picture in clip)
        return [np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR)) for data in packed]
    if kind < 0.82:
        step = int(rng.integers(4, 15))
        return [
            cv2.add(picture // step * step, np.full_like(picture, step // 2)) for picture in clip
        ]
    return clip


def _through_h264(clip: list[Picture], crf: int, keyframe_every: int) -> list[Picture]:
    encoder = av.CodecContext.create("libx264", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.height, encoder.width = clip[0].shape[:2]
    encoder.pix_fmt, encoder.gop_size, encoder.thread_count = "yuv420p", keyframe_every, 1
    # These few unrelated frames would get far fewer bits than a still take's at the same setting.
    encoder.options = {"qp": str(crf - 3), "preset": "veryfast", "bf": "0"}
    decoder = av.CodecContext.create("h264", "r")
    decoder.thread_count = 1
    packets = []
    for ordinal, picture in enumerate(clip):
        frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
        frame.pts = ordinal
        packets += encoder.encode(frame)
    packets += encoder.encode(None)
    frames = (frame for packet in [*packets, None] for frame in decoder.decode(packet))
    return [frame.to_ndarray(format="bgr24") for frame in frames]
