"""How soon off reaches the wire after each kind of failure: `python -m benchmarks.safety`.

Each trial runs `smokepair capture` against a simulated Enttec Pro on a pseudo-terminal. Trials are
forked from a process that has torch imported, to save its two seconds, and three run at once.
"""

import argparse
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from tests.helpers.rigs import SMALL_CAMERA, capture_arguments, piped, wait_until
from tests.helpers.wire import Device

LIMITS_S = {
    "Ctrl+C": 0.5,
    "exception": 0.5,
    "kill -9": 0.5,
    "kill -9 group": 0.5,
    "frozen": 2,
    "stalled camera": 2,
}


def _app(arguments):
    from main import main

    def fail(*_):
        raise ZeroDivisionError

    os.setsid()
    signal.signal(signal.SIGUSR1, fail)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.argv = ["smokepair", *map(str, arguments)]
    main()


def trial(context, fault):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder, widget = Path(name), Device("enttec-pro", Path(name))
        camera = piped("--stall", folder / "stall") if fault == "stalled camera" else SMALL_CAMERA
        steps = [{"do": "fog", "seconds": 25}]
        app = context.Process(
            target=_app, args=(capture_arguments(folder, widget.table(), camera, steps),)
        )
        app.start()
        try:
            wait_until(lambda: widget.state.get(1), 60)
            time.sleep(random.uniform(0, 0.5))
            assert widget.state[1]
            began_s = time.perf_counter()
            match fault:
                case "stalled camera":
                    (folder / "stall").touch()
                case "exception" | "kill -9":
                    os.kill(app.pid, signal.SIGKILL if fault == "kill -9" else signal.SIGUSR1)
                case _:
                    os.killpg(
                        app.pid,
                        {"Ctrl+C": signal.SIGINT, "frozen": signal.SIGSTOP}.get(
                            fault, signal.SIGKILL
                        ),
                    )
            wait_until(lambda: not widget.state[1], 10)
            return widget.changes[-1][0] - began_s
        finally:
            with suppress(ProcessLookupError):
                os.killpg(app.pid, signal.SIGKILL)
            app.join()
            time.sleep(0.1)
            widget.unplug()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    trials = parser.parse_args().trials
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [
            "smokekit.meter.engine",
            "acquire.run.capture",
            "smokepair.commands.app",
            "smokepair.terminal.operator",
            "tests.helpers.wire",
        ]
    )
    for fault, limit_s in LIMITS_S.items():
        with ThreadPoolExecutor(3) as pool:
            delays = np.array(list(pool.map(trial, [context] * trials, [fault] * trials)))
        print(
            f"{fault}: {(delays <= limit_s).sum()} of {trials} within {limit_s} s;",
            f"median {np.median(delays):.3f} s, worst {delays.max():.3f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
