"""Thinning out: a frame that looks like the last one kept, and has the same smoke, adds nothing."""

import math
from collections.abc import Sequence

import numpy as np

from curate.project.records import Reason, Status, Verdict
from curate.select.checks.frame_checks import dropped
from curate.select.comparison import Comparison
from curate.select.settings import Settings, band_centre, band_of
from smokekit.arrays import Field
from smokekit.meter.reading import Finding

_BAND_CORE = 0.016  # This near its centre, a frame is in its band even allowing for meter error.
_BLOCK_CELLS = 4
_LEAST_LIMIT_SHARE = 0.25  # From the plumes benchmark.
_LOCAL_LIMITS = 6


def central_band(density: float | None) -> int | None:
    """Return the band that a density is safely inside, if any."""
    band = None if density is None else band_of(density)
    if density is None or band is None or abs(density - band_centre(band)) > _BAND_CORE:
        return None
    return band


def hash_distance(one: int, other: int) -> int:
    """Return the number of bits in which two perceptual hashes differ."""
    return ((one ^ other) & (2**64 - 1)).bit_count()


def map_change(one: Comparison, other: Comparison) -> Field:
    """Return the second frame's opacity less the first's, in blocks of cells."""
    change = other.planes("opacity") / np.float32(255) - one.planes("opacity") / np.float32(255)
    change *= ~(one.cells(Finding.UNUSED) | other.cells(Finding.UNUSED))
    eyes, rows, _ = change.shape
    blocks = change.reshape(eyes, rows // _BLOCK_CELLS, _BLOCK_CELLS, -1, _BLOCK_CELLS)
    return np.asarray(blocks.mean((2, 4)))


def thin_out(
    frames: Sequence[Comparison], problems: Sequence[Verdict | None], settings: Settings
) -> list[Verdict]:
    """Return each frame's verdict. A band's first frame is always kept, as is a new puff's."""
    verdicts = []
    last: Comparison | None = None
    bands: set[int | None] = {None}
    central = set(bands)
    for frame, verdict in zip(frames, problems, strict=True):
        if verdict is None:
            band, core = band_of(frame.density or 0), central_band(frame.density)
            if last and band in bands and core in central:
                verdict = _redundancy(frame, last, settings)
            if verdict is None:
                last, verdict = frame, Verdict(Status.KEPT)
                bands, central = bands | {band}, central | {core}
        elif verdict.reason is Reason.CLEAR and not frame.smoke_share:
            last = None
        verdicts.append(verdict)
    return verdicts


def _redundancy(frame: Comparison, last: Comparison, settings: Settings) -> Verdict | None:
    bits = hash_distance(frame.phash, last.phash)
    if frame.reference != last.reference or bits > settings.hash_bits:
        return None
    change = np.abs(map_change(last, frame))
    # Thin smoke and thick smoke both leave the map less room to vary.
    density = frame.density or 0
    room = max(_LEAST_LIMIT_SHARE, 2 * math.sqrt(density * (1 - density)))
    limit = settings.map_difference * room
    if change.mean() > limit or change.max() > _LOCAL_LIMITS * limit:
        return None
    detail = f"transmission differs by {change.mean():.3f}, hash by {bits} bits"
    return dropped(Reason.REDUNDANT, f"like frame {last.ordinal}: {detail}")
