"""How many pairs a project wants, and what a scene still lacks."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from curate.project.project import Project
from curate.select.settings import BANDS, band_counts
from smokekit.errors import SmokepairError

MAX_PER_SCENE, MAX_PAIRS = 1000 * BANDS, 10_000_000
USUAL_PER_SCENE = 230


@dataclass(frozen=True)
class Target:
    """Either may be 0, for no target."""

    pairs: int = 0
    per_scene: int = 0

    def missing(self, densities: Sequence[float]) -> list[int]:
        """Return the pairs that each band should still get. The emptiest get them first."""
        held, wanted = band_counts(densities), [0] * BANDS
        for _ in range(self.per_scene - len(densities)):
            wanted[min(range(BANDS), key=lambda band: held[band] + wanted[band])] += 1
        return wanted

    @property
    def per_band(self) -> int:
        """What each band of a scene should hold."""
        return math.ceil(self.per_scene / BANDS)


def load_target(project: Project) -> Target:
    """Return a project's target."""
    return Target(**(project.setting("target") or {}))


def set_target(project: Project, pairs: int | None = None, per_scene: int | None = None) -> Target:
    """Change either number. A total alone asks for up to 230 pairs of each scene."""
    before = load_target(project)
    pairs = before.pairs if pairs is None else pairs
    if per_scene is None:
        per_scene = before.per_scene or min(pairs, USUAL_PER_SCENE)
    if not (0 <= pairs <= MAX_PAIRS and 0 <= per_scene <= MAX_PER_SCENE):
        raise SmokepairError(
            f"A target is from 0 to {MAX_PAIRS:,} pairs, and up to {MAX_PER_SCENE:,} a scene."
        )
    project.store_setting("target", asdict(target := Target(pairs, per_scene)))
    return target
