"""Running the app on a rig, for tests and benchmarks."""

import sys
import time
from contextlib import suppress

import psutil
import tomli_w

import main

APP = [sys.executable, main.__file__]
SMALL_CAMERA = {"source": "simulated", "size": [256, 144], "seed": 3}
LONG_FOG = [{"do": "wait", "seconds": 0.5}, {"do": "fog", "seconds": 25}]


def wait_until(condition, seconds=30.0):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
    return result


def is_guard(process):
    with suppress(psutil.Error):
        return "hardware.guard.process" in process.cmdline()
    return False


def guard_of(pid):
    return next(filter(is_guard, psutil.Process(pid).children(recursive=True)))


def kill_app(app):
    """Kill an app with all its processes but the guard, as killing its process group does."""
    parent = psutil.Process(app.pid)
    for process in [
        parent,
        *(child for child in parent.children(recursive=True) if not is_guard(child)),
    ]:
        with suppress(psutil.Error):
            process.kill()
    app.wait()


def write_toml(path, **tables):
    path.write_text(
        tomli_w.dumps({name: table for name, table in tables.items() if table}), "utf-8"
    )
    return path


def capture_arguments(folder, fog, camera=SMALL_CAMERA, steps=LONG_FOG, **tables):
    rig = write_toml(folder / "rig.toml", camera=camera, fog=fog, **tables)
    protocol = write_toml(folder / "protocol.toml", step=steps)
    return [
        "capture",
        folder / "project",
        "--scene",
        "bench",
        "--rig",
        rig,
        "--protocol",
        protocol,
        "--yes",
    ]


def piped(*options):
    """Return the camera table for `tests/helpers/feed.py`."""
    from tests.helpers import feed

    return {"source": "pipe", "command": [sys.executable, feed.__file__, *map(str, options)]}


SOON_S = 6  # Far less than the 25 s for which the protocol would go on fogging.


def goes_off(widget):
    return wait_until(lambda: widget.state[1] == 0, SOON_S)
