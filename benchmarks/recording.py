"""Whether recording keeps up, with the live meter on: `python -m benchmarks.recording`.

A program on a pipe replays prepared, numbered frames by the wall clock, and discards any that it
cannot hand over within four frames. The numbers are then read back from the stored take.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from tests.helpers.numbered import number, number_of

CASES = {"1080p60": ((1920, 1080), 60, 1), "stereo": ((1280, 1024), 30, 2)}
_PREPARED = 64


def feed(path, fps, seconds, raw):
    """Send the prepared frames, there and back again, as NUT on standard output."""
    pictures = np.load(path)
    height, width = pictures.shape[1:3]
    if raw:
        frames = (av.VideoFrame.from_ndarray(picture, format="bgr24") for picture in pictures)
        prepared = [bytes(frame.reformat(format="yuyv422").planes[0]) for frame in frames]
    else:
        prepared = [
            cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
            for picture in pictures
        ]
    del pictures
    with av.open("pipe:1", "w", "nut", container_options={"flush_packets": "1"}) as pipe:
        stream = pipe.add_stream("rawvideo" if raw else "mjpeg", fps, width=width, height=height)
        stream.pix_fmt = "yuyv422" if raw else "yuvj420p"
        started = time.perf_counter()
        for count in range(seconds * fps):
            late = time.perf_counter() - started - count / fps
            time.sleep(max(0, -late))
            if late <= 4 / fps:
                packet = av.Packet(prepared[shown(count, fps)])
                packet.stream, packet.is_keyframe, packet.time_base = stream, True, Fraction(1, fps)
                packet.pts = packet.dts = count
                pipe.mux(packet)


def shown(count, fps):
    """Return which prepared frame is sent at a count: one of four at that level of smoke."""
    levels = _PREPARED // 4
    level = max(0, count // fps - 4) // 3 % (2 * levels - 2)
    return 4 * min(level, 2 * levels - 2 - level) + count % 4


def prepare(path, size, seed):
    from smokekit.scenes.catalogue import make_scene
    from tests.helpers import synthetic_takes as synthetic

    scene = make_scene("daylight", seed, size)
    script = synthetic.Script(
        scene.clean, [(0, 0), (_PREPARED // 4 - 1, 0.9)], depth=scene.depth, fps=1
    )
    pictures = [
        number(picture.copy(), 4 * level + turn)
        for level, picture in enumerate(script.pictures())
        for turn in range(4)
    ]
    np.save(path, pictures)


def memory_mb(pid):
    """Return the memory of a process and its descendants, less the programs that feed it."""
    try:
        if b"--feed" in Path(f"/proc/{pid}/cmdline").read_bytes():
            return 0
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6
        tasks = Path(f"/proc/{pid}/task").glob("*/children")
        return own + sum(memory_mb(child) for task in tasks for child in task.read_text().split())
    except OSError:
        return 0


def measure(case, raw, seconds):
    from curate.project.pictures import TakePictures
    from curate.project.project import Project
    from tests.helpers.rigs import APP, capture_arguments

    size, fps, eyes = CASES[case]
    with tempfile.TemporaryDirectory() as name:
        folder, camera = Path(name), {}
        for eye, (source, key) in enumerate(
            [("source", "command"), ("right", "right_command")][:eyes]
        ):
            prepare(folder / f"{eye}.npy", size, 9001)
            command = [
                sys.executable,
                "-m",
                "benchmarks.recording",
                "--feed",
                str(folder / f"{eye}.npy"),
                str(fps),
                str(seconds + 30),
                str(int(raw)),
            ]
            camera |= {source: "pipe", key: command}
        arguments = capture_arguments(
            folder, {"driver": "simulated"}, camera, [{"do": "wait", "seconds": seconds}]
        )
        memory = []
        with subprocess.Popen(
            [*APP, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as app:
            while app.poll() is None:
                memory.append(memory_mb(app.pid))
                time.sleep(0.05 if len(memory) > seconds else 1)
            ended_s, said = time.time(), app.stdout.read()
        project = Project(folder / "project")
        clips = [project.root / clip.path for clip in project.clips(1)]
        footage = TakePictures(project, project.take(1)).footage
        last_frame_s = max(clip.stat().st_mtime for clip in clips)
        # A frame's count comes from its timestamp, and the number in its picture must agree.
        counts = np.rint(footage.times * fps).astype(int)
        checked = range(0, len(footage), 7)
        numbers = [number_of(frame.eyes[0]) for frame in footage.read(checked, 480)]
        wrong = min(
            sum(
                shown(counts[at] + start, fps) != found_number
                for at, found_number in zip(checked, numbers, strict=True)
            )
            for start in range(2 * fps)
        )
        missing = sum(_missing(clip, fps) for clip in project.clips(1))
        thirds = [f"{max(part):.0f}" for part in np.array_split(memory[:seconds], 3)]
        print(
            f"{case} {'raw' if raw else 'MJPEG'}: {len(footage)} frames an eye, {missing} missing,",
            f"{wrong} of {len(checked)} read back wrong; memory by thirds {', '.join(thirds)} MB;",
            f"{sum(clip.stat().st_size for clip in clips) / 1e9:.1f} GB;",
            f"curated and exited {ended_s - last_frame_s:.1f} s after the last frame",
        )
        print(" ", *said.splitlines()[1:], flush=True)


def _missing(clip, fps):
    from smokekit.video.table import FrameTable

    times = FrameTable.from_bytes(clip.frame_table).rows["time_s"]
    return round(times[-1] * fps) + 1 - len(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--cases", nargs="+", default=CASES)
    parser.add_argument("--kinds", nargs="+", default=["mjpeg", "raw"])
    parser.add_argument("--feed", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.feed:
        feed(options.feed[0], *map(int, options.feed[1:]))
        return
    for case, kind in itertools.product(options.cases, options.kinds):
        measure(case, kind == "raw", options.seconds)


if __name__ == "__main__":
    main()
