"""Whole processes beside what a lab would use: `python -m benchmarks.speed FOLDER`.

The test videos are made in FOLDER on the first run, which takes a few minutes.
"""

import argparse
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks import made_takes as made
from smoke.scenes.catalogue import make_scene
from tests.rigs import APP


def long_take(folder, keyframe_s):
    """Return two minutes of 1080p H.264 at 30 frames a second: clean, to white-out, and back."""
    master, path = folder / "master.mp4", folder / f"keyframe-{keyframe_s}s.mp4"
    folder.mkdir(exist_ok=True)
    if not master.exists():
        scene = make_scene("daylight", 9003, (1920, 1080))
        curve = [(0, 0), (8, 0), (20, 0.6), (45, 0.95), (55, 0.95), (80, 0.35), (112, 0), (120, 0)]
        script = made.Script(scene.clean, curve, depth=scene.depth, fps=5)
        made.write_video(master, script.pictures(), 5, crf="14", preset="ultrafast")
    if not path.exists():
        encoding = [
            "-preset",
            "veryfast",
            "-crf",
            "21",
            "-g",
            str(30 * keyframe_s),
            "-sc_threshold",
            "0",
        ]
        filters = ["-vf", "framerate=30,noise=c0s=5:c0f=t"]
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", master, *filters, *encoding, path], check=True
        )
    return path


def timed(commands, outputs=()):
    """Return the median of three runs of some commands, each run starting with no outputs."""
    spent = []
    for _ in range(3):
        for output in outputs:
            shutil.rmtree(output, ignore_errors=True)
        started = time.perf_counter()
        for command in commands:
            subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        spent.append(time.perf_counter() - started)
    return median(spent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    project, out = folder / "project", folder / "out"
    for keyframe_s in (2, 10):
        video = long_take(folder, keyframe_s)
        script = [sys.executable, Path(__file__).with_name("lab_script.py"), video, out]
        contenders = {
            "smokepair import + export": [
                [*APP, "import", project, video],
                [*APP, "export", project, out],
            ],
            "script, pHash distance over 10": [[*script, 10]],
            "script, every sample": [[*script, -1]],
            "ffmpeg -vf fps=0.5": [
                ["mkdir", "-p", out / "smoky"],
                ["ffmpeg", "-v", "error", "-i", video, "-vf", "fps=0.5", out / "smoky/%03d.png"],
            ],
        }
        for name, commands in contenders.items():
            seconds = timed(commands, [out, *([project] if "smokepair" in name else [])])
            print(
                f"keyframe every {keyframe_s} s, {name}: {seconds:.1f} s,",
                f"{len(list(out.rglob('smoky/*')))} pictures",
                flush=True,
            )
    thresholds = [[*APP, "settings", project, f"saturated_above={value}"] for value in (0.8, 0.9)]
    print(
        f"--help: {timed([[*APP, '--help']]):.2f} s;",
        f"frames: {timed([[*APP, 'frames', project]]):.2f} s;",
        f"a new threshold: {timed(thresholds) / 2:.2f} s",
    )


if __name__ == "__main__":
    main()
