"""Simulated scenes by name and seed."""

import numpy as np

from smokekit.arrays import Size
from smokekit.scenes.endoscope import make_endoscope
from smokekit.scenes.room import LIGHTS, make_room
from smokekit.scenes.scene import Scene

SETTINGS = (*LIGHTS, "endoscope")


def make_scene(setting: str, seed: int, size: Size) -> Scene:
    """Return the scene for one of `SETTINGS`. The same arguments give the same scene."""
    rng = np.random.default_rng([seed, SETTINGS.index(setting)])
    return make_endoscope(rng, size) if setting == "endoscope" else make_room(rng, size, setting)
