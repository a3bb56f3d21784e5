"""The curation settings, and the density bands."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from curate.project.decisions import Decisions
from curate.project.project import Project
from curate.project.records import Take

STORED_AS = "curation"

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


def _setting(
    default: float,
    limits: tuple[float, float],
    meaning: str,
    slider: tuple[float, float, float] | None = None,
) -> Any:
    """Declare a setting. With a `slider` (lowest, highest, step), the window shows one."""
    return field(default=default, metadata={"range": limits, "meaning": meaning, "slider": slider})


@dataclass(frozen=True)
class Settings:
    """A change selects again, and measures only what the new selection lacks."""

    interval_s: float = _setting(2.0, (0.01, 3600), "Time between samples")
    clear_below: float = _setting(
        0.05, (0, 1), "A frame is clear below this density", (0, 0.3, 0.01)
    )
    plume_above: float = _setting(
        0.10, (0, 1), "A plume counts as smoke above this density", (0.01, 1, 0.01)
    )
    saturated_above: float = _setting(
        0.90, (0, 1), "Smoke is too thick above this density", (0.4, 1, 0.01)
    )
    moved_px: float = _setting(0.5, (0.05, 100), "The camera may move by", (0.1, 5, 0.1))
    realign_px: float = _setting(
        0.0, (0, 100), "Correct a larger move of the camera, up to", (0, 40, 1)
    )
    warp_px: float = _setting(0.8, (0.05, 100), "A part of the scene may move by", (0.1, 5, 0.1))
    changed_share: float = _setting(
        0.001, (0, 1), "Objects may change this much of the picture", (0, 0.05, 0.001)
    )
    paired_changed_share: float = _setting(
        0.03, (0, 1), "An imported pair is kept, with a warning, if up to this share changes"
    )
    restless_share: float = _setting(
        0.02, (0, 0.2), "Mask places that keep changing, up to", (0, 0.1, 0.002)
    )
    light_share: float = _setting(0.04, (0, 1), "Sun or shadow may cover", (0, 0.5, 0.01))
    light_change: float = _setting(
        0.06, (0.05, 10), "The brightness may jump by", (0.05, 0.5, 0.01)
    )
    hash_bits: float = _setting(
        10.0, (0, 64), "Frames are alike if their fingerprints differ by", (0, 32, 1)
    )
    map_difference: float = _setting(
        0.02, (0, 1), "Frames are alike if their smoke differs by under", (0, 0.1, 0.002)
    )


def format_setting(name: str, value: float) -> str:
    """Return a value in the unit that its setting's name ends with."""
    if name.endswith(("_share", "_change")):
        return f"{100 * value:.3g}%"
    unit = {"px": " px", "s": " s", "bits": " of 64 bits"}.get(name.rpartition("_")[2], "")
    return f"{value:.3g}{unit}" if value < 1000 else f"{value:g}{unit}"


def describe_setting(name: str, figure: float, limit: float) -> str:
    """Return words on a frame's figure beside its threshold."""
    meaning = next(
        setting.metadata["meaning"] for setting in fields(Settings) if setting.name == name
    )
    return (
        f"{meaning}: {format_setting(name, limit)}. This frame has {format_setting(name, figure)}"
    )


def load_settings(project: Project) -> Settings:
    """Return the settings of the whole project."""
    return Settings(**(project.setting(STORED_AS) or {}))


def settings_of(project: Project, take: Take, decisions: Decisions) -> Settings:
    """Return the settings that hold for a take. A reviewed take keeps those that it had."""
    if take.reviewed and take.summary:
        return Settings(**take.summary["thresholds"])
    return replace(load_settings(project), **decisions.thresholds)
