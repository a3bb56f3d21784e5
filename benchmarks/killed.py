"""How soon off follows a kill of the app, on any system: `python -m benchmarks.killed`.

Each trial starts `smokepair capture` anew, against a simulated Enttec Pro. Where there is no
pseudo-terminal, as on Windows, the device is reached through a `socket://` port on loopback.
"""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.helpers.rigs import APP, capture_arguments, kill_app, wait_until
from tests.helpers.wire import Device

LIMIT_S = 0.5


def trial(folder):
    widget = Device("enttec-pro", folder)
    command = [*APP, *map(str, capture_arguments(folder, widget.table()))]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, **quiet) as app:
        try:
            wait_until(lambda: widget.state.get(1), 120)
            time.sleep(random.uniform(0, 0.5))
            assert widget.state[1]
            began_s = time.perf_counter()
            kill_app(app)
            wait_until(lambda: not widget.state[1], 10)
            return widget.changes[-1][0] - began_s
        finally:
            app.kill()
            time.sleep(0.5)
            widget.unplug()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    delays = []
    for _ in range(parser.parse_args().trials):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            delays.append(trial(Path(folder)))
    print(
        f"{sum(delay <= LIMIT_S for delay in delays)} of {len(delays)} within {LIMIT_S} s;",
        f"median {statistics.median(delays):.3f} s, worst {max(delays):.3f} s",
    )


if __name__ == "__main__":
    main()
