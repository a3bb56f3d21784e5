"""Scene plans: the factors that a dataset is to vary, what is covered, and what to shoot next."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from curate.plan.counts import SceneCount, count_scenes
from curate.plan.target import load_target
from curate.project.project import Project, clean_name
from curate.select.settings import BANDS
from curate.splits.assign import load_rule, store_rule
from smokekit.errors import SmokepairError
from smokekit.words import count, describe_attributes, folded

Factors = dict[str, list[str]]
"""Each factor's levels."""

PRESETS: dict[str, Factors] = {
    "surveillance": {
        "space": ["large", "small"],
        "items": ["cluttered", "sparse"],
        "light": ["natural", "2700 K", "6000 K", "infrared"],
        "angle": ["high", "eye", "low"],
    },
    "surgery": {
        "organ": ["liver", "kidney", "heart", "stomach", "bowel"],
        "specimen": ["1", "2"],
        "instrument": ["none", "grasper", "hook"],
        "viewpoint": ["near", "far"],
    },
}
REPORT_COLUMNS = ("pairs", "bands", "split")
MAX_FACTORS, MAX_LEVELS = 30, 1000

_MOST_COMBINATIONS = 2000


def load_factors(project: Project) -> Factors:
    """Return a project's factors."""
    return dict(project.setting("factors") or {})


def checked_factors(factors: Mapping[str, Iterable[str]]) -> Factors:
    """Return factors with tidy names and each level once, or refuse them."""
    if len(factors) > MAX_FACTORS:
        raise SmokepairError(f"A plan has {MAX_FACTORS} factors at most, not {len(factors)}.")
    tidy: Factors = {}
    for name, levels in factors.items():
        if folded(name) in ("scene", *REPORT_COLUMNS, *map(folded, tidy)):
            raise SmokepairError(f"A factor cannot be called “{name}”: that name is in use.")
        once: dict[str, str] = {}
        for level in filter(str.strip, levels):
            once.setdefault(folded(level), clean_name(level))
        if len(once) > MAX_LEVELS:
            raise SmokepairError(f"“{name}” has more than the limit of {MAX_LEVELS:,} levels.")
        tidy[clean_name(name)] = list(once.values())
    return tidy


def change_factors(project: Project, changes: Mapping[str, Sequence[str]]) -> None:
    """Set the levels of some factors. One with no levels is removed."""
    factors = load_factors(project)
    spelling = {folded(name): name for name in factors}
    for name, levels in checked_factors(changes).items():
        factors[name := spelling.get(folded(name), name)] = levels
        if not levels:
            del factors[name]
    project.store_setting("factors", checked_factors(factors))


def change_scene(project: Project, name: str, changes: Mapping[str, str]) -> dict[str, str]:
    """Set some attributes of a scene, which is made if it is new, and return them all."""
    changed = {folded(key) for key in changes}
    before = project.scenes().get(name := project.spelling_of(name), {})
    attributes = {key: value for key, value in before.items() if folded(key) not in changed}
    attributes |= {
        clean_name(key): clean_name(level) for key, level in changes.items() if level.strip()
    }
    project.describe_scene(name, attributes)
    return attributes


def use_preset(project: Project, name: str) -> None:
    """Make a preset the plan. The surgery preset also splits by organ."""
    if name not in PRESETS:
        raise SmokepairError(f"There is no preset {name}; there are {', '.join(PRESETS)}.")
    project.store_setting("factors", PRESETS[name])
    store_rule(project, load_rule(project).changed(by="organ" if name == "surgery" else "scene"))


@dataclass(frozen=True)
class Suggestion:
    """The scene to shoot next."""

    scene: str
    attributes: dict[str, str]
    why: str

    def describe(self) -> str:
        """Return it as a sentence."""
        levels = describe_attributes(self.attributes)
        return f"Next: {self.scene}{f' ({levels})' if levels else ''}. {self.why}"


class Coverage:
    """A project's scenes against its plan. Only a scene with pairs covers anything."""

    def __init__(self, project: Project) -> None:
        self.factors, self.scenes = load_factors(project), count_scenes(project)
        self.target = load_target(project)
        self.pairs = sum(scene.pairs for scene in self.scenes)
        self._varied = {name: levels for name, levels in self.factors.items() if levels}
        self._shot = [self._place(scene) for scene in self.scenes if scene.pairs]
        self.possible = math.prod(map(len, self._varied.values())) if self._varied else 0
        self.covered = len({place for place in self._shot if place and None not in place})

    def _place(self, scene: SceneCount) -> tuple[str | None, ...]:
        return tuple(
            next((level for level in levels if folded(level) == folded(scene.level(name))), None)
            for name, levels in self._varied.items()
        )

    def with_level(self, factor: str, level: str) -> list[SceneCount]:
        """Return the scenes with pairs that have this level."""
        return [
            scene
            for scene in self.scenes
            if scene.pairs and folded(scene.level(factor)) == folded(level)
        ]

    def unplanned(self) -> list[dict[str, str]]:
        """Return the combinations that no scene has; of a very large plan, a spread of them."""
        levels = list(self._varied.values())
        places: Iterable[tuple[str, ...]] = product(*levels) if levels else ()
        if self.possible > _MOST_COMBINATIONS:
            rng = random.Random(0)
            each = [tuple(level[at % len(level)] for level in levels) for at in range(MAX_LEVELS)]
            drawn = [tuple(map(rng.choice, levels)) for _ in range(_MOST_COMBINATIONS - MAX_LEVELS)]
            places = dict.fromkeys(each + drawn)
        named = {self._place(scene) for scene in self.scenes}
        return [
            dict(zip(self._varied, place, strict=True)) for place in places if place not in named
        ]

    def suggest(self) -> Suggestion | None:
        """Return the scene that adds most: rare levels first, then rare pairs of levels."""
        seen = Counter(
            part
            for place in self._shot
            for n in (1, 2)
            for part in combinations(enumerate(place), n)
        )

        def familiarity(place: Iterable[str | None]) -> list[int]:
            numbered = list(enumerate(place))
            return [sum(seen[part] for part in combinations(numbered, n)) for n in (1, 2)]

        short = [
            scene for scene in self.scenes if scene.takes and scene.pairs < self.target.per_scene
        ]
        latest = max((take.id for scene in self.scenes for take in scene.takes), default=0)
        # The scene that was shot last may still be set up.
        for scene in (scene for scene in short if scene.takes[-1].id == latest):
            return self._filling(scene)
        if waiting := [scene for scene in self.scenes if not scene.takes]:
            scene = min(waiting, key=lambda scene: familiarity(self._place(scene)))
            return Suggestion(scene.name, scene.attributes, "It is planned, and has no take yet.")
        if fresh := self.unplanned():
            levels = min(fresh, key=lambda combination: familiarity(combination.values()))
            name = ", ".join(levels.values())[:200]
            return Suggestion(name, levels, "Its levels are the least covered so far.")
        if short:
            return self._filling(min(short, key=lambda scene: scene.pairs))
        if self.pairs < self.target.pairs:
            why = f"The target needs {count(self.target.pairs - self.pairs, 'more pair')}."
            names = (
                f"scene {number}"
                for number in range(len(self.scenes) + 1, 2 * len(self.scenes) + 2)
            )
            used = {scene.name.casefold() for scene in self.scenes}
            return Suggestion(next(name for name in names if name not in used), {}, why)
        weakest = min(self.scenes, key=lambda scene: scene.covered_bands, default=None)
        if weakest and weakest.covered_bands < BANDS:
            why = f"Another take could fill {count(BANDS - weakest.covered_bands, 'empty band')}."
            return Suggestion(weakest.name, weakest.attributes, why)
        return None

    def _filling(self, scene: SceneCount) -> Suggestion:
        why = f"It has {scene.pairs:,} of its {count(self.target.per_scene, 'pair')}."
        return Suggestion(scene.name, scene.attributes, why)

    def headline(self) -> str:
        """Return how much of the plan is done."""
        parts = []
        if self.target.pairs:
            parts.append(f"{self.pairs:,} of {count(self.target.pairs, 'pair')}.")
        if self.target.per_scene:
            full = sum(scene.pairs >= self.target.per_scene for scene in self.scenes)
            wanted = count(self.target.per_scene, "pair")
            parts.append(f"Scenes with their {wanted}: {full:,} of {len(self.scenes):,}.")
        if self.possible:
            parts.append(f"{self.covered:,} of {count(self.possible, 'combination')} covered.")
        return " ".join(parts) or "There is no plan yet."
