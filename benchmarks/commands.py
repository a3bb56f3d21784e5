"""The other commands, on 10 takes and on 100: `python -m benchmarks.commands FOLDER`.

FOLDER is that of `benchmarks.speed`. Each take is a view of its own, with about 20 pairs.
"""

import shutil
import sys
import time
from pathlib import Path

import smokepair
from benchmarks.speed import measured, small_views
from tests.helpers.rigs import APP


def commands(work, videos):
    lab, out, results = work / "lab", work / "out", work / "results"
    return {
        "import": ["import", lab, *videos],
        "split": ["split", lab],
        "curate": ["curate", lab],
        "takes": ["takes", lab],
        "queue": ["queue", lab],
        "plan --target": ["plan", lab, "--target", 10_000],
        "rename": ["rename", lab, "view-0", "first"],
        "disk": ["disk", lab],
        "export --dry-run": ["export", lab, out, "--dry-run"],
        "export": ["export", lab, out, "--no-split"],
        "export --figures": ["export", lab, work / "figures", "--figures"],
        "plan, of a new project": ["plan", work / "other", "--target", 100],
        "merge": ["merge", work / "other", lab],
        "synth --smoke PAIRS": ["synth", out, work / "synthetic", "--smoke", out],
        "desmoke": ["desmoke", out, results],
        "evaluate": ["evaluate", results, "--truth", out],
        "evaluate --out": ["evaluate", results, "--truth", out, "--out", work / "report"],
    }


def through_python(work):
    project = smokepair.open_project(work / "python")
    calls = {
        "merge": lambda: project.merge(work / "lab"),
        "frames": project.frames,
        "export": lambda: project.export(work / "python-out"),
        "evaluate": lambda: smokepair.evaluate({"prior": work / "results"}, work / "out"),
    }
    for name, call in calls.items():
        started = time.perf_counter()
        call()
        yield f"Python's {name}", f"{time.perf_counter() - started:.2f} s"


def main(folder):
    columns = []
    for videos in (small_views(folder)[:10], small_views(folder)):
        shutil.rmtree(work := folder / "commands", ignore_errors=True)
        timed = ((name, measured([*APP, *words])) for name, words in commands(work, videos).items())
        columns.append({name: "{:.2f} s, {:.0f} MB".format(*its) for name, its in timed})
        columns[-1].update(through_python(work))
    for name in columns[0]:
        print("|", " | ".join([name, *(column[name] for column in columns)]), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
