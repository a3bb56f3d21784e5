"""Whole processes beside what a lab would use: `python -m benchmarks.speed FOLDER`.

The test videos are made in FOLDER on the first run, which takes a few minutes.
"""

import argparse
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

from curate.export.files.reading import read_export
from curate.project.project import Project
from curate.select.change_settings import change_settings
from curate.select.settings import band_counts
from smokekit.scenes.catalogue import SETTINGS, make_scene
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.rigs import APP

H264 = "-preset", "veryfast", "-crf", "21", "-g", "60", "-sc_threshold", "0"

_STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def long_take(folder, keyframe_s):
    """Return two minutes of 1080p H.264 at 30 frames a second: clean, to white-out, and back."""
    master, path = folder / "master.mp4", folder / f"keyframe-{keyframe_s}s.mp4"
    folder.mkdir(exist_ok=True)
    if not master.exists():
        scene = make_scene("daylight", 9003, (1920, 1080))
        curve = [(0, 0), (8, 0), (20, 0.6), (45, 0.95), (55, 0.95), (80, 0.35), (112, 0), (120, 0)]
        script = synthetic.Script(scene.clean, curve, depth=scene.depth, fps=5)
        synthetic.write_video(master, script.pictures(), 5, crf="14", preset="ultrafast")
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


def remade(source, name, *options):
    """Return a video made from another with FFmpeg."""
    if not (path := source.with_name(name)).exists():
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, path], check=True)
    return path


def quickened(source, name, *options, scale="iw"):
    """Return a take played four times as fast, so that it lasts 30 s and still rises and falls."""
    return remade(source, name, "-vf", f"setpts=PTS/4,fps=30,scale={scale}:-2", *options)


def inputs(folder):
    """Return, by name, how to get each list of videos."""
    take = long_take(folder, 2)
    x265 = "-x265-params", "keyint=60:min-keyint=60:scenecut=0:log-level=error"

    def batch():
        short = quickened(take, "720p.mp4", *H264, scale=1280)
        return [
            remade(short, f"720p-{at}.mp4", "-c", "copy", "-metadata", f"title={at}")
            for at in range(20)
        ]

    return {
        "H.264, keyframe every 2 s": lambda: [take],
        "H.264, keyframe every 10 s": lambda: [long_take(folder, 10)],
        "HEVC": lambda: [
            remade(take, "hevc.mp4", "-c:v", "libx265", "-preset", "ultrafast", "-crf", "22", *x265)
        ],
        "MJPEG": lambda: [remade(take, "mjpeg.avi", "-c:v", "mjpeg", "-q:v", "3")],
        "Lossless, 30 s": lambda: [
            quickened(take, "ffvhuff.nut", "-c:v", "ffvhuff", "-pix_fmt", "yuv422p")
        ],
        "4K H.264, 30 s": lambda: [quickened(take, "4k.mp4", *H264, scale=3840)],
        "20 videos of 720p, 30 s each": batch,
    }


def measured(*commands):
    """Return the seconds that some commands take one after another, and their peak memory in MB."""
    seconds = peak = 0
    for command in commands:
        # A child's peak memory starts at its parent's, so a small process does the measuring.
        said = subprocess.check_output([sys.executable, "-c", _STOPWATCH, *map(str, command)])
        its_seconds, its_kb = map(float, said.split())
        seconds, peak = seconds + its_seconds, max(peak, its_kb / 1000)
    return seconds, peak


def ours(folder, videos):
    for name in ("project", "out"):
        shutil.rmtree(folder / name, ignore_errors=True)
    project = folder / "project"
    return measured([*APP, "import", project, *videos], [*APP, "export", project, folder / "out"])


def peers(folder, videos):
    """Return the seconds of the script, and of FFmpeg."""
    shutil.rmtree(out := folder / "peer", ignore_errors=True)
    out.mkdir()
    script = [sys.executable, Path(__file__).with_name("lab_script.py"), out, *videos]
    sampling = (
        ["ffmpeg", "-v", "error", "-i", video, "-vf", "fps=0.5", out / f"{video.stem}-%03d.png"]
        for video in videos
    )
    return measured(script)[0], measured(*sampling)[0]


def compare(folder, names, runs):
    print(
        "| Input | Smokepair | Script | FFmpeg | Our pairs | Bands | Script's pairs | Our memory |"
    )
    for name in names:
        videos = inputs(folder)[name]()
        rounds = [(*ours(folder, videos), *peers(folder, videos)) for _ in range(runs)]
        seconds, memory, script, ffmpeg = map(median, zip(*rounds, strict=True))
        densities = [pair.row["density"] for pair in read_export(folder / "out")]
        counts = (
            len(densities),
            sum(map(bool, band_counts(densities))),
            len(list(folder.glob("peer/*/smoky/*"))),
        )
        cells = (
            name,
            *(f"{time_s:.1f} s" for time_s in (seconds, script, ffmpeg)),
            *counts,
            f"{memory:.0f} MB",
        )
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def answers(folder):
    ours(folder, [long_take(folder, 2)])
    project, spent = folder / "project", defaultdict(list)
    for at in range(9):
        change_settings(Project(project), saturated_above=0.8 + at / 100)
        for command in (["curate", project], ["frames", project], ["--help"]):
            spent[command[0]].append(measured([*APP, *command])[0])
    print("; ".join(f"{name}: {median(times):.2f} s" for name, times in spent.items()))


def scaling(folder):
    short = remade(long_take(folder, 2), "360p.mp4", "-vf", "scale=640:-2", *H264)
    tenfold = folder / "360p-tenfold.mp4"
    if not tenfold.exists():
        subprocess.run(
            ["ffmpeg", "-v", "error", "-stream_loop", "9", "-i", short, "-c", "copy", tenfold],
            check=True,
        )
    views = [folder / f"view-{at}.mp4" for at in range(100)]
    for at, path in enumerate(views):
        if not path.exists():
            clean = make_scene(SETTINGS[at % 4], 9700 + at, (384, 216)).clean
            synthetic.write_video(
                path, synthetic.Script(clean, [(0, 0), (3, 0), (10, 0.7)]).pictures()
            )
    for name, sizes in {"length": ([short], [tenfold]), "takes": (views[:10], views)}.items():
        figures = ["{:.1f} s, {:.0f} MB".format(*ours(folder, videos)) for videos in sizes]
        print(f"ten times the {name}: {' to '.join(figures)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--only", nargs="+", default=[""], help="words of inputs, answers or scaling"
    )
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    folder = arguments.folder

    def is_wanted(name):
        return any(word in name for word in arguments.only)

    compare(folder, filter(is_wanted, inputs(folder)), arguments.runs)
    for part in (answers, scaling):
        if is_wanted(part.__name__):
            part(folder)


if __name__ == "__main__":
    main()
