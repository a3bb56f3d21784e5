"""A project's curation settings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from curate.project.project import Project
from smokekit.errors import SmokepairError

BANDS = 17
BAND_WIDTH = 0.05


def band_of(density: float) -> int | None:
    """Return which of the 17 bands, from 0.05 to 0.90, a density falls in."""
    band = int(density / BAND_WIDTH + 1e-9) - 1
    return band if 0 <= band < BANDS else None


def band_counts(densities: Iterable[float]) -> list[int]:
    """Return how many of these densities each band holds."""
    held = Counter(map(band_of, densities))
    return [held[band] for band in range(BANDS)]


def band_centre(band: int) -> float:
    """Return the density in the middle of a band."""
    return (band + 1.5) * BAND_WIDTH


def _setting(default: float, low: float, high: float, meaning: str) -> Any:
    return field(default=default, metadata={"range": (low, high), "meaning": meaning})


@dataclass(frozen=True)
class Settings:
    """A change selects again, and measures only what the new selection lacks."""

    interval_s: float = _setting(2.0, 0.01, 3600, "Seconds between samples")
    clear_below: float = _setting(0.05, 0, 1, "Clear below this density")
    plume_above: float = _setting(0.10, 0, 1, "Not clear if a plume is denser than this")
    saturated_above: float = _setting(0.90, 0, 1, "Saturated above this density")
    moved_px: float = _setting(0.5, 0.05, 100, "The camera may move by (px)")
    realign_px: float = _setting(0, 0, 100, "Correct a larger move, of up to (px)")
    warp_px: float = _setting(0.8, 0.05, 100, "A part of the scene may move by (px)")
    changed_share: float = _setting(0.001, 0, 1, "This share of the picture may change")
    paired_changed_share: float = _setting(0.03, 0, 1, "The same, flagged, in an imported pair")
    restless_share: float = _setting(0.02, 0, 0.2, "Mask restless places of up to this share")
    light_share: float = _setting(0.04, 0, 1, "This share may be under other light")
    light_change: float = _setting(0.06, 0.05, 10, "The light may jump by this share")
    hash_bits: float = _setting(10, 0, 64, "Redundant only if hashes are within (bits)")
    map_difference: float = _setting(0.02, 0, 1, "Redundant only if the smoke differs by less than")

    def __post_init__(self) -> None:
        for one in fields(self):
            low, high = one.metadata["range"]
            if not low <= (value := getattr(self, one.name)) <= high:
                raise SmokepairError(f"{one.name} must be from {low} to {high}, not {value}.")
        if self.clear_below >= self.saturated_above:
            raise SmokepairError("clear_below must be less than saturated_above.")


def load_settings(project: Project) -> Settings:
    """Return a project's settings."""
    return Settings(**(project.setting("curation") or {}))


def change_settings(project: Project, **changes: float) -> Settings:
    """Check and store new values. `curate.curator.curate_take` then applies them."""
    values = asdict(load_settings(project))
    for name in changes.keys() - values.keys():
        raise SmokepairError(f"There is no setting {name}; there are {', '.join(values)}.")
    settings = Settings(**values | changes)
    project.store_setting("curation", asdict(settings))
    return settings
