"""Takes of a few small frames, for the tests that need many."""

from functools import cache

import cv2
import numpy as np

from smokekit.scenes.catalogue import make_scene
from tests.helpers import synthetic_takes as synthetic

SMALL = (192, 108)


@cache
def clean_view(view, size=SMALL, setting="daylight"):
    return make_scene(setting, 8100 + view, size).clean


def small_pictures(view, densities=(0, 0, 0.15, 0.4, 0.65), size=SMALL, seed=0, **events):
    """Return pictures one second apart."""
    curve = list(enumerate(densities))
    return list(
        synthetic.Script(clean_view(view, size), curve, fps=1, seed=seed, **events).pictures()
    )


def write_frames(folder, pictures):
    folder.mkdir(parents=True)
    for at, picture in enumerate(pictures):
        cv2.imwrite(str(folder / f"{at}.png"), picture)
    return folder


def add_take(project, scene, pictures):
    """Import pictures as a take of a scene, and return it."""
    folder = project.root.parent / f"frames-{len(project.takes())}"
    return synthetic.curate_file(project, write_frames(folder, pictures), scene)[0]


def bgr(image):
    return np.asarray(image.convert("RGB"))[..., ::-1]


SIZE = (384, 216)
