"""Every method's scores on every pair, and their means, intervals and breakdowns."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from curate.export.files.reading import StoredPair
from curate.export.options import THICKNESSES
from desmoke.scoring.inputs import Results
from desmoke.scoring.labels import LabelScorer
from desmoke.scoring.measures import MEASURES
from smokekit.words import folded

Scores = dict[str, float]
Groups = dict[str, list[int]]
"""The places of some pairs, by the name of what they share."""

UNSET = "(not set)"

_RESAMPLES = 2000


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found."""

    pairs: list[StoredPair]
    methods: list[Results]
    scores: list[list[Scores]]
    """By method, and then by pair."""
    remarks: list[str]
    scorers: Sequence[LabelScorer] = ()

    @cached_property
    def measures(self) -> list[str]:
        """The names of the scores that any picture has."""
        held = {name for its in self.scores for by_name in its for name in by_name}
        return [name for name in MEASURES if name in held]

    @cached_property
    def input_first(self) -> list[int]:
        """The methods' places, in the order of a paper's table."""
        return sorted(range(len(self.methods)), key=lambda at: bool(self.methods[at].folder))

    def groups(self, column: str) -> Groups:
        """Return the pairs of each `scene` or `thickness`."""
        found = defaultdict[str, list[int]](list)
        found |= {name: [] for name in THICKNESSES if column == "thickness"}
        for at, pair in enumerate(self.pairs):
            if column in pair.row:
                found[pair.row[column]].append(at)
        return {name: places for name, places in found.items() if places}

    @cached_property
    def attributes(self) -> dict[str, Groups]:
        """The pairs of each level of each of the scenes' attributes."""
        stated = [pair.row.get("attributes", {}) for pair in self.pairs]
        names = {folded(name): name for its in reversed(stated) for name in its}
        found = {}
        for key, name in sorted(names.items()):
            levels, spelling = defaultdict(list), dict[str, str]()
            for at, its in enumerate(stated):
                level = next((its[other] for other in its if folded(other) == key), UNSET)
                levels[spelling.setdefault(folded(level), level)].append(at)
            found[name] = dict(levels)
        return found

    def figures(self, method: int, places: Sequence[int] | None = None) -> dict[str, Any]:
        """Return each score's mean, spread, count and interval, over some pairs or all."""
        places = places or range(len(self.pairs))
        found: dict[str, Any] = {"count": len(places)}
        for name in self.measures:
            its = self.scores[method]
            held = {at: its[at][name] for at in places if name in its[at]}
            finite = {at: value for at, value in held.items() if math.isfinite(value)}
            used = list((finite or held).values())
            found[name] = fmean(used) if used else None
            found[f"{name}_std"] = pstdev(used) if finite else None
            found[f"{name}_count"] = len(used)
            found[f"{name}_interval"] = self._interval(finite)
        return found

    def _interval(self, values: dict[int, float]) -> list[float] | None:
        """Return a 95% interval of the mean. Pairs of a scene are alike, so scenes are drawn."""
        scenes = defaultdict(list)
        for at, value in values.items():
            scenes[self.pairs[at].row.get("scene")].append(value)
        if len(scenes) < 2:
            return None
        sums, counts = (np.array(list(map(total, scenes.values()))) for total in (sum, len))
        drawn = np.random.default_rng(0).integers(len(scenes), size=(_RESAMPLES, len(scenes)))
        means = sums[drawn].sum(1) / counts[drawn].sum(1)
        return list(np.quantile(means, [0.025, 0.975]).tolist())

    def summary(self, method: int) -> dict[str, Any]:
        """Return a method's figures with their breakdowns."""

        def of(groups: Groups) -> dict[str, Any]:
            return {name: self.figures(method, places) for name, places in groups.items()}

        return {
            "method": self.methods[method].name,
            **self.figures(method),
            "by_scene": of(self.groups("scene")),
            "by_thickness": of(self.groups("thickness")),
            "by_attribute": {name: of(levels) for name, levels in self.attributes.items()},
        }
