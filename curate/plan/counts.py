"""What each scene holds for an export."""

from dataclasses import dataclass

from curate.project.frames import kept_densities
from curate.project.project import Project
from curate.project.records import Take
from curate.select.settings import band_counts
from smokekit.words import folded


def exportable(takes: list[Take]) -> list[Take]:
    """Return those of a project's takes that go into an export."""
    any_real = any(not take.simulated for take in takes)
    return [
        take
        for take in takes
        if not (take.recording or take.set_aside or (take.simulated and any_real))
    ]


@dataclass(frozen=True)
class SceneCount:
    """A scene with all its takes, and the densities of the pairs that it would export."""

    name: str
    attributes: dict[str, str]
    takes: list[Take]
    densities: list[float]

    @property
    def pairs(self) -> int:
        """The number of pairs."""
        return len(self.densities)

    @property
    def covered_bands(self) -> int:
        """The number of density bands that hold a pair."""
        return sum(map(bool, band_counts(self.densities)))

    @property
    def split(self) -> str:
        """The split that it was last given, or nothing."""
        return next((take.split for take in self.takes if take.split), "")

    def level(self, factor: str) -> str:
        """Return its level of a factor, or nothing."""
        named = (level for name, level in self.attributes.items() if folded(name) == folded(factor))
        return next(named, "")


def count_scenes(project: Project) -> list[SceneCount]:
    """Return every scene, planned or shot."""
    takes, kept = project.takes(), kept_densities(project)
    counted = {take.id for take in exportable(takes)}
    found = {name: SceneCount(name, its, [], []) for name, its in project.scenes().items()}
    for take in takes:
        found[take.scene].takes.append(take)
        found[take.scene].densities.extend(kept.get(take.id, []) if take.id in counted else [])
    return list(found.values())
