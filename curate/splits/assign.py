"""Train, validation and test: by whole scenes, with no view on two sides, and stored."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from curate.plan.counts import SceneCount, count_scenes
from curate.project.project import Project
from curate.project.schema import scenes, takes
from curate.splits.balance import balance
from curate.splits.match_views import connected
from curate.splits.names import SPLITS, TEST
from curate.splits.view_links import view_links
from smokekit.errors import Remedy, SmokepairError
from smokekit.words import folded, guess, listed


@dataclass(frozen=True)
class Rule:
    """How scenes that have no split yet are given one."""

    by: str = "scene"
    """`scene`, or the attribute whose every level stays on one side."""
    seed: int = 0
    shares: tuple[float, ...] = (80, 10, 10)

    def __post_init__(self) -> None:
        if (
            len(self.shares) != 3
            or not all(0 <= share <= 100 for share in self.shares)
            or not self.shares[0]
        ):
            raise SmokepairError("Give the shares of train, validation and test, such as 80,10,10.")
        if self.seed < 0 or not self.by.strip():
            raise SmokepairError("Split by “scene” or by an attribute, with a seed of 0 or more.")

    def changed(self, **changes: Any) -> "Rule":
        """Return a rule that differs in these fields."""
        return replace(self, **changes)


@dataclass(frozen=True)
class Splits:
    """Where each scene is, and what the user must know about that."""

    of_scene: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def load_rule(project: Project) -> Rule:
    """Return a project's rule."""
    return Rule(**(project.setting("splitting") or {}))


def store_rule(project: Project, rule: Rule) -> None:
    """Store a rule. Scenes keep the splits that they have, unless it joins two sides."""
    project.store_setting("splitting", asdict(rule))


def assign_splits(
    project: Project,
    rule: Rule | None = None,
    by_hand: dict[str, str] | None = None,
    reset: bool = False,
) -> Splits:
    """Give a split to each scene that has pairs and none yet, and store it and any new `rule`.

    `by_hand` puts scenes in a split, each with those that it must stay with. `reset` draws anew.
    """
    asked, rule, by_hand = bool(rule), rule or load_rule(project), by_hand or {}
    named = {
        scene.name: scene for scene in sorted(count_scenes(project), key=lambda scene: scene.name)
    }
    for name, split in by_hand.items():
        if name not in named:
            raise SmokepairError(f"There is no scene “{name}”{guess(name, named)}")
        if split not in SPLITS:
            raise SmokepairError(f"“{split}” is not one of {listed(SPLITS)}.")
    with project.index.read() as connection:
        rows = connection.execute(sa.select(scenes.c.name, scenes.c.split)).all()
    stored = {
        name: {split, *(take.split for take in named[name].takes)}
        for name, split in rows
        if name in named
    }
    groups = connected(named, [*_attribute_links(list(named.values()), rule), *view_links(project)])
    unheard = project.setting("split_news") or []
    sides, remarks = list[int | None](), [] if reset else list(unheard)
    for group in groups:
        held = {by_hand[name] for name in group if name in by_hand}
        if len(held) > 1:
            raise SmokepairError(f"{listed(group)} must stay in one split.")
        before = {split for name in group for split in stored[name] if split and not reset}
        if TEST in before and held - {TEST} and len(group) > 1:
            remarks.append(f"These stay together, so all have left test: {listed(group)}.")
        held = held or before
        if len(held) > 1:
            tie = "a view" if rule.by == "scene" else f"a view or their {rule.by}"
            remarks.append(
                f"Moved to test: {listed(group)}, whose takes share {tie} but were in different "
                "splits. A model trained on an earlier export may have seen them."
            )
        sides.append(SPLITS.index(TEST if len(held) > 1 else held.pop()) if held else None)
    densities = [
        [density for name in group for density in named[name].densities] for group in groups
    ]
    drawn = zip(groups, balance(densities, sides, rule.shares, rule.seed), strict=True)
    of_scene = {name: SPLITS[side] for group, side in drawn if side is not None for name in group}
    # An export may fail before it says so, and a move is therefore told until `split` has told it.
    if (news := [] if asked else remarks) != unheard:
        project.store_setting("split_news", news)
    if asdict(rule) != asdict(load_rule(project)):
        store_rule(project, rule)
    _store(
        project,
        {name: of_scene.get(name) for name in named if stored[name] != {of_scene.get(name)}},
    )
    filled = {split for name, split in of_scene.items() if named[name].pairs}
    return Splits(of_scene, remarks + _lacks(rule, filled, sum(map(bool, densities))))


def _lacks(rule: Rule, filled: set[str], groups: int) -> list[str]:
    empty = [
        split
        for split, share in zip(SPLITS, rule.shares, strict=True)
        if share and split not in filled
    ]
    unit = "distinct view" if rule.by == "scene" else f"separate “{rule.by}” group"
    why = f"three splits need three {unit}s, and the project has {groups}"
    if groups > 2:
        why = "every scene is in another split. Move a scene, or reset the splits"
    return [f"There is no {' or '.join(empty)} set: {why}."] if empty and groups else []


def _store(project: Project, of_scene: dict[str, str | None]) -> None:
    if not of_scene:  # A project that may only be read can still be exported.
        return
    with project.index.write() as connection:
        for name, split in of_scene.items():
            connection.execute(scenes.update().where(scenes.c.name == name), {"split": split})
            its = sa.select(scenes.c.id).where(scenes.c.name == name).scalar_subquery()
            connection.execute(takes.update().where(takes.c.scene_id == its), {"split": split})


def _attribute_links(counted: list[SceneCount], rule: Rule) -> Iterator[tuple[str, str]]:
    if rule.by == "scene":
        return
    if lacking := [scene.name for scene in counted if scene.pairs and not scene.level(rule.by)]:
        if not any(scene.level(rule.by) for scene in counted):
            hint = guess(rule.by, {key for scene in counted for key in scene.attributes})
            raise SmokepairError(
                f"Splits go by “{rule.by}”, which no scene has ({listed(lacking)}){hint}"
            )
        raise SmokepairError(
            f"Splits go by “{rule.by}”, which is not set for {listed(lacking)}.",
            Remedy.SET_ATTRIBUTE,
        )
    alike = defaultdict(list)
    for scene in counted:
        if level := scene.level(rule.by):
            alike[folded(level)].append(scene.name)
    for names in alike.values():
        yield from pairwise(names)
