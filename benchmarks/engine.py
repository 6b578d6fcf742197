"""The engine's own cost: a cheap claim, against a bare numpy loop over as many draws."""

from collections.abc import Iterator

import numpy as np
from harness import Comparison

from theorems import check, claim

BLOCK = 4096


def gap(rng: np.random.Generator, size: int) -> np.ndarray:
    return abs(rng.binomial(100, 0.5, size) / 100 - 0.5)


def compare(formula: str, statistic, draws: int) -> Comparison:
    stated = claim(formula)(gap)
    used = check(stated, draws=draws, jobs=1).draws

    def bare() -> float:
        rng = np.random.default_rng(0)
        return sum(statistic(gap(rng, BLOCK)) for _ in range(used // BLOCK)) / used

    return Comparison(
        f"`{formula}`, {used:,} draws",
        "a bare numpy loop",
        lambda: check(stated, draws=draws, jobs=1),
        bare,
        lambda ours, theirs: (ours.verdict == "supported", ours.verdict),
        target=0.83,
    )


def comparisons() -> Iterator[Comparison]:
    for draws in (300_000, 6_000_000):
        tail = "P(gap >= 0.105) == 2*sum(binomial(100, k), k, 0, 39)/2^100"
        yield compare(tail, lambda x: np.count_nonzero(x >= 0.105), draws)
        yield compare("E(gap^2) == 1/400", lambda x: (x**2).sum(), draws)
