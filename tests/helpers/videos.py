"""Small videos whose frames carry their own numbers."""

from fractions import Fraction

import av
import cv2
import numpy as np

from tests.helpers.numbered import number

COUNT = 70


H264 = {"x264-params": "keyint=12:bframes=3:b-adapt=0:scenecut=0"}


def pictures(count=COUNT):
    backdrop = cv2.blur(
        np.random.default_rng(1).integers(256, size=(128, 192, 3), dtype=np.uint8), (7, 7)
    )
    return [number(np.roll(backdrop, value, 1), value) for value in range(count)]


def write(path, codec="libx264", options=H264, frames=None, prepare=lambda stream: None, **muxing):
    frames = frames or pictures()
    with av.open(str(path), "w", options=muxing) as container:
        stream = container.add_stream(codec, 25, options=options)
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = "yuv420p"
        prepare(stream)
        gaps = np.random.default_rng(2).integers(
            1, 9 if "variable" in path.name else 2, len(frames)
        )
        for picture, pts in zip(frames, np.cumsum(gaps) - gaps[0], strict=True):
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.pts, frame.time_base = int(pts) + 250 * ("late" in path.name), Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
