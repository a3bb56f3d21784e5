"""A frame's figures against a reference: what the checks compare with their thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np

from curate.measure.measurements import Measurements
from curate.project.records import FrameId
from smokekit.arrays import Mask, Picture
from smokekit.meter.reading import WARP_STEPS_A_PX, Finding, Reading

# From the plumes benchmark.
PLUME_SHARE = 0.025
"""The least share of the picture that smoke must cover."""
PLAIN_LEVELS = 8
"""Smoke is plain to see where it changes the picture by this many grey levels."""


@dataclass(frozen=True)
class Comparison:
    """Shares are of the picture, less what is masked. A stereo frame is as its worse eye."""

    ordinal: int
    time_s: float
    phash: int
    reference: FrameId | None
    fault: str | None
    readings: Sequence[Reading] = field(default=(), repr=False, compare=False)
    density: float | None = None
    eye_densities: tuple[float, ...] = ()
    eye_plumes: tuple[float, ...] = ()
    plume: float = 0.0
    """The opacity that the densest smoke reaches over `PLUME_SHARE` of the picture."""
    smoke_share: float = 0.0
    reference_smoke_share: float = 0.0
    light_share: float = 0.0
    backdrop_levels: float = 0.0
    """The usual difference where there is no smoke, if that is most of the picture."""
    focus_share: float = 0.0
    changed_share: float = 0.0
    object_hint: float = 0.0
    warp_px: float = 0.0
    shift_px: float = 0.0
    shift_stderr_px: float = 0.0
    widest_stderr_px: float = 0.0
    """The standard error of the eye in which least of the scene shows."""
    sharpness: float = 1.0
    contrast: float = 1.0
    brightness: float = 1.0
    light_jump: float = 0.0
    """How far the light has jumped since the reference, as a share."""

    def planes(self, name: str) -> Picture:
        """Return one of a `Reading`'s maps for every eye."""
        return np.array([getattr(reading, name) for reading in self.readings])

    def warped(self, limit_px: float) -> Mask:
        """Return where each eye has moved locally by more than this."""
        return np.asarray(self.planes("warp") > WARP_STEPS_A_PX * limit_px)

    def cells(self, finding: Finding) -> Mask:
        """Return where each eye shows any of some findings."""
        return finding.cells(self.planes("findings"))


class Comparer:
    """Works out figures once for each frame, reference and mask."""

    def __init__(self, measurements: Measurements) -> None:
        self.measurements = measurements
        self._known: dict[tuple[FrameId, bytes], dict[int, Comparison]] = {}

    def own(self, ordinal: int) -> FrameId:
        """Return one of this take's frames."""
        return FrameId(self.measurements.take_id, ordinal)

    def alone(self, ordinals: Sequence[int]) -> list[Comparison]:
        """Return what is known of frames that have no reference."""
        times, samples = self.measurements.timeline.times, self.measurements.samples(ordinals)
        return [
            Comparison(at, float(times[at] - times[0]), sample.phash, None, sample.fault)
            for at, sample in zip(ordinals, samples, strict=True)
        ]

    def against(
        self, ordinals: Sequence[int], reference: FrameId, masked: Mask | None = None
    ) -> list[Comparison]:
        """Return frames' figures, all but the jump of the light."""
        known = self._known.setdefault((reference, b"" if masked is None else masked.tobytes()), {})
        fresh = self.alone([at for at in ordinals if at not in known])
        whole = [frame.ordinal for frame in fresh if not frame.fault]
        readings = dict(zip(whole, self.measurements.readings(whole, reference), strict=True))
        for frame in fresh:
            eyes = readings.get(frame.ordinal, [])
            known[frame.ordinal] = with_readings(frame, reference, eyes, masked)
        return [known[at] for at in ordinals]


def with_readings(
    frame: Comparison, reference: FrameId, eyes: Sequence[Reading], masked: Mask | None = None
) -> Comparison:
    """Return a frame's figures against a reference, from a reading for each eye."""
    values: dict[str, Any] = vars(frame) | {"reference": reference, "readings": eyes}
    return Comparison(**values | (_summary(eyes, masked) if eyes else {}))


def comparison_of(eyes: Sequence[Reading]) -> Comparison:
    """Return the figures of a picture that is no frame of a take."""
    return with_readings(Comparison(0, 0.0, 0, None, None), FrameId(0, 0), eyes)


def _summary(eyes: Sequence[Reading], masked: Mask | None) -> dict[str, Any]:
    counted = [
        eye.usable if masked is None else eye.usable & ~masked[at] for at, eye in enumerate(eyes)
    ]
    views = [
        (eye, cells if cells.any() else eye.usable)
        for eye, cells in zip(eyes, counted, strict=True)
    ]

    def share(finding: Finding) -> float:
        return max(float((finding.cells(eye.findings) & cells).mean()) for eye, cells in views)

    def furthest_from_one(name: str) -> float:
        return float(max((getattr(eye, name) for eye in eyes), key=lambda value: abs(value - 1)))

    shakiest = max(eyes, key=lambda eye: eye.shift_px - 2 * eye.shift_stderr_px)
    densities = tuple(float(eye.opacity[cells].mean() / 255) for eye, cells in views)
    plumes = tuple(_plume(eye, cells) for eye, cells in views)
    return {
        "density": round(fmean(densities), 5),
        "eye_densities": densities,
        "eye_plumes": plumes,
        "plume": max(plumes),
        "smoke_share": share(Finding.SMOKE),
        "reference_smoke_share": share(Finding.REFERENCE_SMOKE),
        "light_share": share(Finding.LIGHT),
        "backdrop_levels": max(_backdrop_levels(eye, cells) for eye, cells in views),
        "focus_share": share(Finding.FOCUS),
        "changed_share": share(Finding.OBJECT),
        "object_hint": max(eye.object_hint for eye in eyes),
        "warp_px": max(int(eye.warp[cells].max()) for eye, cells in views) / WARP_STEPS_A_PX,
        "shift_px": shakiest.shift_px,
        "shift_stderr_px": shakiest.shift_stderr_px,
        "widest_stderr_px": max(eye.shift_stderr_px for eye in eyes),
        "sharpness": furthest_from_one("sharpness"),
        "contrast": furthest_from_one("contrast"),
        "brightness": furthest_from_one("brightness"),
    }


def _plume(eye: Reading, cells: Mask) -> float:
    """Return how far the densest smoke stands out from the rest of the picture."""
    plain = Finding.SMOKE.cells(eye.findings) & (eye.difference >= PLAIN_LEVELS)
    smoke = np.sort(eye.opacity[plain & cells])
    least = max(1, round(PLUME_SHARE * cells.size))
    if len(smoke) < least:
        return 0.0
    return float(smoke[-least] - 2 * np.median(eye.opacity[cells])) / 255


def _backdrop_levels(eye: Reading, cells: Mask) -> float:
    bare = eye.difference[cells & ~Finding.SMOKE.cells(eye.findings)]
    return float(np.median(bare)) if 3 * len(bare) > 2 * cells.sum() else 0.0


def grown(cells: Mask) -> Mask:
    """Return the cells of each eye's map, with their neighbours."""
    padded = np.pad(cells, [(0, 0), (1, 1), (1, 1)])
    rows = padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]
    return np.asarray(rows[..., :-2] | rows[..., 1:-1] | rows[..., 2:])
