"""How quickly the window answers: `xvfb-run -a python -m benchmarks.window FOLDER`.

FOLDER is that of `benchmarks.speed`. Every time runs until the window has been painted.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.speed import long_take
from curate.curator import curate_take
from curate.project.frames import load_measurements, load_thumbnails, store_measurements
from curate.project.records import FrameId
from gui.window import Window

FIRST_PAINT = """
import os, sys
from gui import window
def painted(self, event):
    os._exit(0)
window.Window.paintEvent = painted
sys.argv = ["smokepair"]
import main
main.main()
"""


class Pulse:
    """Notes the longest time that the window's loop did not turn."""

    def __init__(self):
        self.last, self.longest = time.perf_counter(), 0.0
        self._timer = QTimer(interval=2, timeout=self._beat)
        self._timer.start()

    def _beat(self):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)


def wait(condition):
    """Return the milliseconds until something holds."""
    started = time.perf_counter()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    return 1000 * (time.perf_counter() - started)


def pause(seconds):
    ends = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > ends)


def spread(times):
    return f"median {np.median(times):.0f} ms, worst {max(times):.0f} ms"


def swell(project, takes, frames):
    """Add takes that borrow the first one's video and figures, with `frames` rows each."""
    first, thumbnail = project.take(1), load_thumbnails(project, 1)[0]
    with project.index.read() as connection:
        measured = load_measurements(connection, 1)
    for number in range(takes - 1):
        columns = {
            key: getattr(first, key)
            for key in (
                "recording",
                "simulated",
                "layout",
                "swap_eyes",
                "settings",
                "notes",
                "survey",
            )
        }
        take = project.add_take(
            f"scene {number // 4}",
            f"take {number}",
            project.clips(1),
            folder=f"takes/{number}",
            **columns,
        )
        rows = [
            replace(
                measured[at * len(measured) // frames],
                ordinal=7 * at,
                time_s=7 * at / 30,
                reference=FrameId(take.id, 0),
                phash=at * 7919**4 % 2**63,
            )
            for at in range(frames)
        ]
        with project.index.write() as connection:
            store_measurements(connection, take.id, rows, {row.ordinal: thumbnail for row in rows})
        curate_take(project, take.id)
    project.update_take(1, reviewed=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    video = long_take(parser.parse_args().folder, 4)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        starts = []
        for _ in range(5):
            started = time.perf_counter()
            subprocess.run([sys.executable, "-c", FIRST_PAINT], check=True)
            starts.append(1000 * (time.perf_counter() - started))
        print("first paint:", spread(starts))
        app = QApplication([])
        app.setStyle("Fusion")
        measure(Path(scratch), video)


def measure(scratch, video):
    window, pulse = Window(), Pulse()
    window.resize(1920, 1080)
    window.show()
    context, viewer = window.context, window.review.viewer

    def idle():
        return not context.reader.busy and not any(worker.busy for worker in context.workers)

    def stall(name, action):
        pause(0.3)
        pulse.longest = 0
        action()
        wait(idle)
        print(f"longest stall in {name}: {1000 * pulse.longest:.0f} ms", flush=True)

    def show(move):
        started = time.perf_counter()
        move()
        viewer.pair.repaint()
        first = 1000 * (time.perf_counter() - started)
        if not viewer.pair.exact:
            wait(lambda: viewer.pair.exact)
            viewer.pair.repaint()
        return first, 1000 * (time.perf_counter() - started)

    context.open(scratch / "project", create=True)
    wait(lambda: context.project and idle())
    stall("import", lambda: context.import_files([video]))
    window.turn_to(window.review)
    for name, move, gap_s in (
        ("step to the next frame considered", lambda: viewer.step(1), 0.25),
        ("step by one video frame", lambda: viewer.go(viewer.ordinal + 1, by_one=1), 0.1),
        ("jump", lambda: viewer.go(random.randrange(3600)), 0.6),
    ):
        times = [(pause(gap_s), show(move))[1] for _ in range(40)]
        first, exact = zip(*times, strict=True)
        print(f"{name}: a picture {spread(first)}; the exact frame {spread(exact)}", flush=True)
    window.turn_to(window.dataset)
    stall("export", window.dataset.export.start.click)
    window.turn_to(window.capture)
    setup = window.capture.setup
    setup.scene.setCurrentText("bench")
    stall("the check before a take", setup.check.click)
    setup.ready.setChecked(True)
    stall("capture", setup.start.click)

    swell(context.project, 200, 503)
    viewer.snapshot, pulse.last, pulse.longest = None, time.perf_counter(), 0
    context.open(scratch / "project")
    print(
        "opening 200 takes and 100,000 frames:",
        f"{wait(lambda: viewer.snapshot and viewer.isVisible()):.0f} ms;",
        end=" ",
    )
    window.turn_to(window.dataset)
    print(
        "their Dataset page: "
        f"{wait(lambda: window.dataset.takes.tree.topLevelItemCount() > 10):.0f} ms;",
        end=" ",
    )
    wait(idle)
    print(f"longest stall {1000 * pulse.longest:.0f} ms")
    window.close()
    wait(lambda: not window.isVisible())


if __name__ == "__main__":
    random.seed(1)
    main()
