"""Dark smoke is like a shadow in one frame. A take that plainly holds it tells them apart."""

from dataclasses import replace
from statistics import median

from curate.select.checks.frame_checks import own_verdict
from curate.select.comparison import Comparison
from curate.select.settings import Settings

# From the density benchmark.
_PLAIN_DENSITY, _PLAIN_FRAMES = 0.25, 3
_MOST_VEIL = 0.5  # The smoke's light, as a share of the scene's.
_VEIL_RANGE = (0.3, 1.7)  # As shares of the plain frames' veil.


def recognise_dark_smoke(frames: list[Comparison], settings: Settings) -> list[Comparison]:
    """Count as smoke the dim frames that have the same veil as the take's plain dark smoke.

    A shadow has none: it lifts no black.
    """
    dim = {
        index: (frame.brightness - frame.contrast) / (1 - frame.contrast)
        for index, frame in enumerate(frames)
        if frame.readings and max(frame.brightness, frame.contrast) < 1
    }
    plain = [
        veil
        for index, veil in dim.items()
        if (frames[index].density or 0) > _PLAIN_DENSITY
        and own_verdict(frames[index], settings) is None
    ]
    if len(plain) < _PLAIN_FRAMES or (usual := median(plain)) > _MOST_VEIL:
        return frames
    low, high = (share * usual for share in _VEIL_RANGE)
    return [
        replace(frame, light_share=0, smoke_share=1) if low < dim.get(index, -1) < high else frame
        for index, frame in enumerate(frames)
    ]
