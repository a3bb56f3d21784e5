"""How much video a kill -9 loses: `python -m benchmarks.crash`."""

import os
import random
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from curate.project.pictures import TakePictures
from curate.project.project import Project
from tests.helpers.numbered import number_of
from tests.helpers.rigs import APP, capture_arguments, piped, wait_until

FPS = 30


def lost_s(folder):
    log = folder / "sent.txt"
    camera = piped("--log", log, "--fps", FPS, "--size", 1280, 720)
    arguments = map(str, capture_arguments(folder, {"driver": "simulated"}, camera))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*APP, *arguments], start_new_session=True, **quiet) as app:
        wait_until(log.exists)
        time.sleep(random.uniform(1.5, 3))
        os.killpg(app.pid, signal.SIGKILL)
        killed_s = time.perf_counter()
    subprocess.run([*APP, "curate", folder / "project"], check=True, **quiet)
    project = Project(folder / "project")
    footage = TakePictures(project, project.take(1)).footage
    last = number_of(next(footage.read([len(footage) - 1])).eyes[0])
    sent_s = {int(line.split()[0]): float(line.split()[1]) for line in log.read_text().splitlines()}
    return killed_s - sent_s.get(last, killed_s)


if __name__ == "__main__":
    losses = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as name:
            losses.append(lost_s(Path(name)))
    print(f"{len(losses)} takes recovered and curated; at most {max(losses):.3f} s was lost")
