"""Sharing groups of pairs out among three splits, so that each has its share of every density."""

from collections.abc import Sequence
from itertools import count, islice

import numpy as np

from curate.select.settings import BAND_WIDTH

_TRIES = 12
_PASSES = 4
_EDGES = np.linspace(0, 1, 6)
_COST_OF_EMPTY = np.array([4e6, 1e6, 2e6])  # With too few groups, train is filled, and then test.


def balance(
    densities: Sequence[Sequence[float]],
    sides: Sequence[int | None],
    shares: Sequence[float],
    seed: int,
) -> list[int | None]:
    """Return `sides` with 0, 1 or 2 filled in for each group that has densities and no side."""
    free = [at for at, side in enumerate(sides) if side is None and densities[at]]
    if not free:
        return list(sides)
    counts = np.array([np.histogram(np.clip(group, 0, 1), _EDGES)[0] for group in densities], float)
    counts /= counts.sum()
    share = np.array(shares) / sum(shares)
    target = share[:, None] * counts.sum(0)
    settled = np.zeros_like(target)
    for at, side in enumerate(sides):
        if side is not None:
            settled[side] += counts[at]

    def cost(held: np.ndarray) -> float:
        misses = ((held - target) ** 2).sum(1) / (share + 1e-9)
        return float(misses.sum() + _COST_OF_EMPTY @ ((held.sum(1) < 1e-12) & (share > 0)))

    rng, tries = np.random.default_rng(seed), []
    wanted = np.flatnonzero(share).tolist()
    for _ in range(_TRIES):
        held, drawn = settled.copy(), list(sides)
        for _ in range(_PASSES):
            for at in rng.permutation(free).tolist():
                if (side := drawn[at]) is not None:
                    held[side] -= counts[at]
                options = {split: held + np.outer(np.eye(3)[split], counts[at]) for split in wanted}
                drawn[at] = best = min(options, key=lambda option: cost(options[option]))
                held = options[best]
        tries.append((cost(held), drawn))
    # Any draw that is nearly the best will do, so that the seed has a say.
    least = min(attempt for attempt, _ in tries)
    return next(drawn for attempt, drawn in tries if attempt <= least + 0.002)


def spread_evenly(densities: Sequence[float], most: int, seed: int) -> set[int]:
    """Return the places of `most` densities, taken from each band in turn."""
    turns = {band: count() for band in range(round(1 / BAND_WIDTH) + 1)}
    order = np.random.default_rng(seed).permutation(len(densities)).tolist()
    ranked = {at: next(turns[int(densities[at] / BAND_WIDTH)]) for at in order}
    return set(islice(sorted(order, key=ranked.__getitem__), most))
