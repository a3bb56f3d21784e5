"""Finding the same view among many: `python -m benchmarks.views [DATA]`.

The views are simulated, from seeds that the matcher was not tuned on.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

import smokepair
from curate.export.files.reading import read_export
from curate.splits.match_views import connected, match_views
from smokekit.scenes.catalogue import SETTINGS, make_scene
from smokekit.scenes.scene import Sensor
from tests.helpers.views import as_thumbnail, random_copy

VIEWS, COPIES = 1000, 100


def view(at):
    scene = make_scene(SETTINGS[at % len(SETTINGS)], 40_000 + at, (384, 216))
    return Sensor(np.random.default_rng(at), scene).expose(scene.clean)


def at_night(picture, rng):
    """Return a view in grey, lit from one side, after a nudge."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) / 255
    lit = 255 * grey**1.6 * np.linspace(0.25, 1, grey.shape[1]) + rng.normal(12, 3, grey.shape)
    left, top = rng.integers(0, (30, 16))
    return cv2.merge([cv2.convertScaleAbs(lit)[top : top + 200, left : left + 354]] * 3)


def many():
    rng, views = np.random.default_rng(7), list(map(view, range(VIEWS)))
    small = list(map(as_thumbnail, views))
    for number in (VIEWS // 10, VIEWS):
        started = time.perf_counter()
        links = match_views(small[:number])
        print(f"{number} views: {time.perf_counter() - started:.2f} s, {len(links)} false links")
    copies = [random_copy(picture, rng)[0] for picture in views[:COPIES]]
    copies += [at_night(picture, rng) for picture in views[COPIES : 2 * COPIES]]
    groups = connected(
        range(VIEWS + 2 * COPIES), match_views(small + list(map(as_thumbnail, copies)))
    )
    found = [group[0] for group in groups if group[0] + VIEWS in group]
    altered = sum(at < COPIES for at in found)
    print(
        f"found {altered} altered copies and {len(found) - altered} night views, of {COPIES} each"
    )
    print(sum(len({at % VIEWS for at in group}) > 1 for group in groups), "groups mix views")


def surgical(data):
    with tempfile.TemporaryDirectory() as scratch:
        project = smokepair.open_project(Path(scratch, "project"))
        project.add(data / "surgical-pairs")
        project.export(out := Path(scratch, "out"))
        sides = {}
        for row in (pair.row for pair in read_export(out)):
            sides.setdefault((row["split"], row["scene"]), []).append(Path(row["source_file"]).stem)
    print(*(f"{side}: {' '.join(files)}" for side, files in sorted(sides.items())), sep="\n")


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        surgical(Path(folder))
    many()
