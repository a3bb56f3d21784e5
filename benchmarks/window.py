"""How quickly the window answers: `xvfb-run -a python -m benchmarks.window FOLDER`.

FOLDER is that of `benchmarks.speed`. Every time runs until the window has been painted.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import smokepair
from benchmarks.speed_inputs import long_take
from curate.curator import curate_take
from curate.merge.rows import write_rows
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.review.review import Review
from curate.review.snapshot import read_snapshot
from gui.menus import page_actions
from gui.window import new_window

TAKES, PAIRS_A_TAKE = 100, 100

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
        assert time.perf_counter() < started + 120
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    return 1000 * (time.perf_counter() - started)


def pause(seconds):
    ends = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > ends)


def spread(times):
    return f"median {np.median(times):.0f} ms, worst {max(times):.0f} ms"


def swell(video, folder):
    """Make a campaign of copies of one take, many of whose frames are near a limit."""
    box = "drawbox=900:400:160:120:red:fill:enable='between(t,14,20)'"
    encoding = "-vf", box, "-preset", "veryfast", "-g", "60", (spoilt := video.with_stem("box"))
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", video, *encoding], check=True)
    project = smokepair.open_project(folder.with_name("one take"))
    project.settings(interval_s=0.2, map_difference=0)
    project.add(spoilt)
    project = Project(folder.with_name("one take"))
    review = Review(project, project.take(1))
    shares = [
        frame.limit_figure
        for frame in read_snapshot(project, 1).frames.values()
        if frame.limit_name == "changed_share"
    ]
    review.set_thresholds({"changed_share": float(np.median(shares))})
    kept = [row.ordinal for row in list_frames(project, 1) if row.status == "kept"]
    review.drop(kept[PAIRS_A_TAKE:])
    campaign, first = Project.open_or_create(folder), project.take(1)
    shutil.copytree(project.root / first.folder, folder / first.folder)
    for number in range(TAKES):
        copy = replace(first, folder=f"takes/{number}", name=f"take {number}")
        write_rows(campaign, project, [copy], {}, {first.scene: f"scene {number // 2}"})
    for take in campaign.takes():
        curate_take(campaign, take.id)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    video = long_take(parser.parse_args().folder, 2)
    if not (campaign := video.with_name("campaign")).exists():
        # The window's process must stay as small as a user's.
        (maker := multiprocessing.Process(target=swell, args=(video, campaign))).start()
        maker.join()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        starts = []
        for _ in range(5):
            started = time.perf_counter()
            subprocess.run([sys.executable, "-c", FIRST_PAINT], check=True)
            starts.append(1000 * (time.perf_counter() - started))
        print("first paint:", spread(starts))
        QApplication([])
        window = new_window()
        try:
            measure(window, Path(scratch), video)
        finally:
            for worker in window.context.workers:
                worker.close()


def measure(window, scratch, video):
    pulse = Pulse()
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

    def show(move, view):
        started = time.perf_counter()
        move()
        view.repaint()
        first = 1000 * (time.perf_counter() - started)
        if not (view.exact and view.clean):
            wait(lambda: view.exact and view.clean)
            view.repaint()
        return first, 1000 * (time.perf_counter() - started)

    def steps(name, move, gap_s, view):
        pulse.longest = 0
        first, exact = zip(*[(pause(gap_s), show(move, view))[1] for _ in range(40)], strict=True)
        print(f"{name}: a picture {spread(first)}; the exact pair {spread(exact)};", end=" ")
        print(f"longest stall {1000 * pulse.longest:.0f} ms", flush=True)

    def opening(name, action, ready):
        pause(0.3)
        pulse.longest, started = 0, time.perf_counter()
        action()
        wait(ready)
        window.repaint()
        print(f"{name}: {1000 * (time.perf_counter() - started):.0f} ms;", end=" ")
        wait(idle)
        print(f"longest stall {1000 * pulse.longest:.0f} ms", flush=True)

    context.open(scratch / "project", create=True)
    wait(lambda: context.project and idle())
    stall("import", lambda: context.import_files([video]))
    window.turn_to(window.dataset)
    stall("export", window.dataset.export.start.click)
    window.turn_to(window.capture)
    setup = window.capture.setup
    setup.scene.setCurrentText("bench")
    stall("the check before a take", setup.check.click)
    setup.ready.setChecked(True)
    stall("capture", setup.start.click)

    window.turn_to(window.start)
    campaign = shutil.copytree(video.with_name("campaign"), scratch / "campaign")
    queue, takes = window.queue, window.dataset.takes
    opening(
        "opening it",
        lambda: context.open(campaign),
        lambda: context.root == campaign and viewer.snapshot,
    )
    opening("its takes", lambda: window.turn_to(window.dataset), takes.tree.topLevelItemCount)
    opening("its plan", lambda: window.dataset.tabs.setCurrentIndex(1), idle)
    opening("its queue", lambda: window.turn_to(queue), lambda: queue.panel.view.exact)
    print(takes.headline.text(), queue.headline.text())
    accept = next(action for _, action in page_actions(queue) if action.text() == "Accept")
    steps("skip in the queue", lambda: queue.step(1), 0.5, queue.panel.view)
    steps("accept in the queue", accept.trigger, 0.5, queue.panel.view)
    window.turn_to(window.review)
    wait(idle)
    steps("next thumbnail", lambda: viewer.step(1), 0.25, viewer.pair)
    steps("one video frame", lambda: viewer.go(viewer.ordinal + 1, by_one=1), 0.1, viewer.pair)
    steps("jump", lambda: viewer.go(random.randrange(3000)), 0.6, viewer.pair)
    viewer.go(0)
    pause(1)
    shown, pulse.longest = [], 0
    viewer.player.shown.connect(lambda ordinal: shown.append((time.perf_counter(), ordinal)))
    next(action for _, action in page_actions(viewer) if action.text() == "Play or pause").trigger()
    pause(20)
    seconds, frames = np.subtract(shown[-1], shown[0])
    print(
        f"playing: {frames / seconds:.1f} frames a second, {len(shown) / (frames + 1):.1%} of them "
        f"shown; longest stall {1000 * pulse.longest:.0f} ms"
    )
    window.close()
    wait(lambda: not window.isVisible())


if __name__ == "__main__":
    random.seed(1)
    main()
