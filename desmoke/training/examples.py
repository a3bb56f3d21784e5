"""What training learns from. Example N depends on the seed and N alone, whichever process asks."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from curate.export.files.reading import StoredPair
from curate.splits.names import TRAIN, VALIDATION
from desmoke.synthesis.looks import LOOKS
from desmoke.synthesis.smoke import add_smoke
from desmoke.synthesis.sources import (
    CleanPicture,
    clean_pictures,
    cover,
    held_out_count,
    look_named,
)
from desmoke.synthesis.triples import PER_PICTURE
from desmoke.training.pairs import read_pairs
from desmoke.training.recipe import Recipe
from smokekit.arrays import Picture, size_of
from smokekit.errors import SmokepairError

_MEMORY_BYTES = 1_500_000_000
_MOST_ZOOM = 1.3
_MOST_VALIDATED = 100


@dataclass(frozen=True)
class Example:
    """A pair, with its smoke map if the smoke is synthetic."""

    smoky: Picture
    clean: Picture
    map: Picture | None


class Examples:
    """The train split of a set of pairs, or clean pictures that get their smoke on the fly."""

    def __init__(self, source: str, recipe: Recipe, only_pairs: bool = False) -> None:
        self._recipe, self._look = recipe, None if only_pairs else look_named(recipe.smoke)
        self._train: list[StoredPair] | list[CleanPicture]
        self._validation: list[StoredPair] | list[CleanPicture]
        if pairs := read_pairs(Path(source)):
            self._train = [pair for pair in pairs if pair.row["split"] == TRAIN]
            self._validation = [pair for pair in pairs if pair.row["split"] == VALIDATION]
        elif only_pairs:
            raise SmokepairError(f"{source} is not an export, nor a set of pairs.")
        else:
            pictures = clean_pictures(source)
            spare = held_out_count(len(pictures))
            self._train, self._validation = pictures[spare:], pictures[:spare]
        if not self._train:
            raise SmokepairError(f"{source} has no train split.")
        self.per_epoch = len(self._train) * (1 if pairs else PER_PICTURE)
        first = self._read(0)
        self._stack = lru_cache(_MEMORY_BYTES // sum(array.nbytes for array in first))(self._read)
        self._order = lru_cache(4)(self._shuffle)

    def example(self, number: int) -> Example:
        """Return an example, cut and mirrored at random."""
        recipe, (epoch, place) = self._recipe, divmod(number, self.per_epoch)
        at = self._order(epoch)[place] % len(self._train)
        item, stack = self._train[at], self._stack(at)
        rng = np.random.default_rng([recipe.seed, 1, number])
        x, y, zoom = rng.uniform((0, 0, 1), (1, 1, _MOST_ZOOM))
        if recipe.patch:
            stack = self._smoked(item, stack, rng)  # It is drawn at the whole picture's scale.
            zoom = max(1, min(size_of(stack[0])) / recipe.patch)
        mirror = slice(None, None, int(rng.choice([-1, 1])))
        cut = [
            np.ascontiguousarray(cover(example, recipe.shape, (x, y), zoom)[:, mirror])
            for example in stack
        ]
        smoky, clean, *smoke = self._smoked(item, cut, rng)
        return Example(smoky, clean, smoke[0] if smoke else None)

    def validation(self) -> list[StoredPair] | list[CleanPicture]:
        """Return what is held out, or a spread of it."""
        return self._validation[:: 1 + (len(self._validation) - 1) // _MOST_VALIDATED or 1]

    def held_out_pair(self, at: int) -> tuple[Picture, Picture]:
        """Return the smoky and the clean picture of one that is held out."""
        item = self.validation()[at]
        smoky, clean, *_ = self._smoked(item, _stack_of(item), np.random.default_rng([2, at]))
        return smoky, clean

    def _smoked(
        self, item: StoredPair | CleanPicture, stack: list[Picture], rng: np.random.Generator
    ) -> list[Picture]:
        if len(stack) > 1 or not isinstance(item, CleanPicture):
            return stack
        clean = item.varied(stack[0], rng)
        smoke = add_smoke(clean, rng, self._look or LOOKS[item.look_name(clean)])
        return [smoke.smoky, clean, smoke.map]

    def _shuffle(self, epoch: int) -> list[int]:
        return list(
            np.random.default_rng([self._recipe.seed, 0, epoch]).permutation(self.per_epoch)
        )

    def _read(self, at: int) -> list[Picture]:
        """Return one item's pictures, no larger than training needs."""
        stack, (width, height) = _stack_of(self._train[at]), self._recipe.shape
        shrink = _MOST_ZOOM * max(width / stack[0].shape[1], height / stack[0].shape[0])
        if self._recipe.patch or shrink >= 1:
            return stack
        return [
            cv2.resize(example, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            for example in stack
        ]


def _stack_of(item: StoredPair | CleanPicture) -> list[Picture]:
    """Return a clean picture alone; or the smoky one, the clean one and any smoke map."""
    if isinstance(item, CleanPicture):
        return [item.read()]
    stack = [item.read(role) for role in ("smoky", "clean", "smoke") if item.has(role)]
    if len({example.shape[:2] for example in stack}) > 1:
        raise SmokepairError(f"The pictures of {item.row['id']} in {item.root} differ in size.")
    return stack
