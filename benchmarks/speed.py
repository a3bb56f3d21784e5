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

from benchmarks.speed_inputs import H264, inputs, long_take, remade
from curate.export.files.reading import read_export
from curate.project.project import Project
from curate.select.change_settings import change_settings
from curate.select.settings import band_counts
from smokekit.scenes.catalogue import SETTINGS, make_scene
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.rigs import APP

_STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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
    eyes = ["--stereo", "side-by-side"] if videos[0].stem == "stereo" else []
    return measured(
        [*APP, "import", project, *videos, *eyes], [*APP, "export", project, folder / "out"]
    )


def script(folder, videos):
    shutil.rmtree(out := folder / "peer", ignore_errors=True)
    out.mkdir()
    return measured([sys.executable, Path(__file__).with_name("lab_script.py"), out, *videos])[0]


def compare(folder, names, runs):
    print(
        "| Input | Smokepair | Script | Ratio | Our pairs | Bands | Script's pairs | Our memory |"
    )
    for name in names:
        videos = inputs(folder)[name]()
        rounds = [(*ours(folder, videos), script(folder, videos)) for _ in range(runs)]
        seconds, memory, theirs = map(median, zip(*rounds, strict=True))
        densities = [pair.row["density"] for pair in read_export(folder / "out")]
        bands = sum(map(bool, band_counts(densities)))
        counts = len(densities), bands, len(list(folder.glob("peer/*/smoky/*")))
        times = f"{seconds:.1f} s", f"{theirs:.1f} s", f"{theirs / seconds:.1f}×"
        print(
            "|", " | ".join(map(str, (name, *times, *counts, f"{memory:.0f} MB"))), "|", flush=True
        )


def answers(folder):
    ours(folder, [long_take(folder, 2)])
    project, spent = folder / "project", defaultdict(list)
    for at in range(9):
        change_settings(Project(project), saturated_above=0.8 + at / 100)
        for command in (["curate", project], ["frames", project], ["--help"]):
            spent[command[0]].append(measured([*APP, *command])[0])
    print("; ".join(f"{name}: {median(times):.2f} s" for name, times in spent.items()))


def small_views(folder):
    views = [folder / f"view-{at}.mp4" for at in range(100)]
    for at, path in enumerate(views):
        if not path.exists():
            clean = make_scene(SETTINGS[at % 4], 9700 + at, (384, 216)).clean
            synthetic.write_video(
                path, synthetic.Script(clean, [(0, 0), (3, 0), (10, 0.7)]).pictures()
            )
    return views


def scaling(folder):
    short = remade(long_take(folder, 2), "360p.mp4", "-vf", "scale=640:-2", *H264)
    tenfold = folder / "360p-tenfold.mp4"
    if not tenfold.exists():
        subprocess.run(
            ["ffmpeg", "-v", "error", "-stream_loop", "9", "-i", short, "-c", "copy", tenfold],
            check=True,
        )
    views = small_views(folder)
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
