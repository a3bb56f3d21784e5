"""A camera on a pipe: numbered frames by the wall clock, discarded if not read within four.

It stalls while the file named by --stall exists, and notes its progress in that named by --log.
"""

import argparse
import os
import sys
import time
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.helpers.numbered import number


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--size", type=int, nargs=2, default=(320, 180))
    parser.add_argument("--fps", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--skip", type=int, nargs="*", default=())
    parser.add_argument("--stall", type=Path)
    parser.add_argument("--log", type=Path)
    parser.add_argument("--password")
    options = parser.parse_args()
    width, height = options.size
    texture = np.random.default_rng(0).integers(
        256, size=(height // 8, width // 8, 3), dtype=np.uint8
    )
    picture = cv2.resize(texture, (width, height), interpolation=cv2.INTER_CUBIC)
    with av.open("pipe:1", "w", "nut", container_options={"flush_packets": "1"}) as pipe:
        stream = pipe.add_stream(
            "rawvideo", options.fps, width=width, height=height, pix_fmt="bgr24"
        )
        started = time.perf_counter()
        for count in range(int(options.seconds * options.fps)):
            late = time.perf_counter() - started - count / options.fps
            time.sleep(max(0, -late))
            if (
                late > 4 / options.fps
                or count in options.skip
                or (options.stall and options.stall.exists())
            ):
                continue
            frame = av.VideoFrame.from_ndarray(number(picture, count), format="bgr24")
            frame.pts, frame.time_base = count, Fraction(1, options.fps)
            pipe.mux(stream.encode(frame))
            if options.log:
                with options.log.open("a") as log:
                    print(count, time.perf_counter(), file=log)


if __name__ == "__main__":
    try:
        main()
    except OSError:
        os._exit(1)
