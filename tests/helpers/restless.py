"""A take that something restless spoils, and one that holds frames for the review queue."""

import numpy as np

from curate.review.review import Review
from tests.helpers.small_takes import SIZE, add_take, small_pictures

WHERE = slice(30, 100), slice(250, 350)


def add_restless_take(project):
    """Add a take with a large screen that begins to play as the smoke comes."""
    rng = np.random.default_rng(1)

    def play(picture):
        changed = picture.copy()
        changed[WHERE] = rng.uniform(0, 255, (7, 10, 3)).repeat(10, 0).repeat(10, 1)
        return changed

    densities = (0, 0, 0, *np.linspace(0.1, 0.6, 9))
    return add_take(
        project, "screen", small_pictures(0, densities, SIZE, scene_events=[(3, 99, play)])
    )


def add_doubtful_takes(project):
    """Add a take that starts in haze, one that changes behind thick smoke, and one near a limit."""
    add_take(project, "hazy", small_pictures(1, (0.45, 0.45, 0.45, 0.55, 0.65, 0.75), SIZE))
    densities = 0, 0, 0.3, 0.6, 0.85, 0.88, 0.88, 0.6, 0.3, 0, 0
    add_take(project, "thick", small_pictures(2, densities, SIZE, scene_events=[(7, 99, _box)]))
    boxed = small_pictures(3, (0, 0, 0.2, 0.3, 0.4), SIZE, scene_events=[(3, 4, _box)])
    Review(project, add_take(project, "near", boxed)).set_thresholds({"changed_share": 0.029})


def _box(picture):
    changed = picture.copy()
    changed[90:130, 150:200] = 255 - changed[90:130, 150:200][::-1]
    return changed
