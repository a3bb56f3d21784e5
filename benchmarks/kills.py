"""Kills in capture, import, review and export: `python -m benchmarks.kills FOLDER`.

After each, the project must open and pass `check`, hold every confirmed decision, and any export
must be whole.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

from tests.helpers.kills import Trial

KINDS = ("capture", "import", "review", "export")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--kills", type=int, default=200)
    arguments = parser.parse_args()
    arguments.folder.mkdir()
    trial, rng, landed, lasts_s = Trial(arguments.folder), random.Random(0), Counter(), {}
    for kind in KINDS:
        process, started = trial.start(kind, 0), time.perf_counter()
        process.communicate()
        lasts_s[kind] = time.perf_counter() - started
    while landed.total() < arguments.kills:
        kind = min(KINDS, key=landed.__getitem__)
        process = trial.start(kind, rng.randrange(10**6))
        time.sleep(rng.uniform(0.25, 1) * lasts_s[kind])  # The first quarter is start-up.
        landed[kind] += process.poll() is None
        trial.kill_and_inspect(kind, process)
    print(f"All passed: {dict(landed)}")


if __name__ == "__main__":
    main()
