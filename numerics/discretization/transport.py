"""Errors of discretization of the L_2 norm on a cascade class, from the masses of cells alone.

Two points that first part at level j differ in f^2 by at most w_j = M^2 - max(M - 2 R_j, 0)^2.

Above: match the measure with the sample inside the smallest cells possible. What is unmatched
within the cells of level j is the total variation distance there, and pays w_j - w_(j+1).

Below: one member is M at every point, and M - 2 R_j (or 0) on each cell of level j that is the
first on its branch to be empty. So the mass of the empty cells pays the same price.

With `squared=False` the error is that of the integral of f itself. Then w_j = 2 R_j, and the upper
end is attained, since each level's signs may follow the sign of its cells' excess.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError
from numerics.classes.cascade import LEVELS, Cascade
from numerics.classes.common import Enclosure, between, count

from .measures import LEBESGUE, Digits, Measure, occupied

LARGEST_SAMPLE = 2**100


def price(
    W: Cascade, masses: ArrayLike, top: float | None = None, *, squared: bool = True
) -> float:
    """The sum of masses[j] (w_j - w_(j+1)), where the last mass stands for all later levels.

    `top` takes the place of M when the class is shifted upwards.
    """
    M, gains = top or W.bound, np.diff(masses, prepend=0)
    reach = 2 * W.tails[: len(gains)]
    drops = np.minimum(reach, M)
    return float(gains @ (drops * (2 * M - drops) if squared else reach))


def transport_error(
    W: Cascade, points: ArrayLike, measure: Measure = LEBESGUE, *, squared: bool = True
) -> Enclosure:
    """sup over W of |integral of f^2 - mean of f^2 at `points`|, in time m log m."""
    empty, unmatched = [], []
    for _, shares, masses in occupied(points, measure):
        empty.append(1 - masses.sum())
        unmatched.append(np.maximum(shares - masses, 0).sum())
        if empty[-1] > 1 - 2**-10:
            break
    lower = price(W, empty if squared else unmatched, squared=squared)
    return between(lower, price(W, [*unmatched, 1.0], squared=squared))


def surely_empty(m: int) -> list[float]:
    """The Lebesgue measure that any m points leave empty, at each level."""
    return [max(2**j - m, 0) / 2**j for j in range(LEVELS)]


def optimal_error(W: Cascade, m: int, *, squared: bool = True) -> Enclosure:
    """er_m(W) for Lebesgue measure: the infimum over all sets of m points.

    The upper end is that of `balanced_points`, which leave the least unmatched on every level at
    once. The ends agree when m is a power of 2, and for every m if not `squared`.
    """
    m = count(m, "m", 1, LARGEST_SAMPLE)
    unmatched = [(m % 2**j) * (-m % 2**j) / (m * 2**j) for j in range(LEVELS)]
    upper = price(W, unmatched, squared=squared)
    return between(price(W, surely_empty(m)) if squared else upper, upper)


@cache
def _kinds(measure: Digits) -> tuple[Array, Array]:
    """For level j and i ones among j digits: the mass of one such cell, and of them all."""
    j, i = np.indices((LEVELS, LEVELS))
    each = np.clip(measure.p**i * (1 - measure.p) ** np.maximum(j - i, 0), 1e-300, 1 - 2**-53)
    ways = [[float(math.comb(n, k)) for k in range(LEVELS)] for n in range(LEVELS)]
    return each, each * ways


def mean_masses(m: int, measure: Digits) -> tuple[Array, Array]:
    """For m independent points, at each level: the mean empty mass, and the most that the mean
    unmatched mass can be. A cell that expects at most one point lacks mass only when empty.
    """
    if not isinstance(measure, Digits):
        raise InputError(f"exact means need a measure of the kind Digits(p), got {measure}")
    each, together = _kinds(measure)
    size = float(count(m, "m", 1, LARGEST_SAMPLE))
    empty = np.exp(size * np.log1p(-each))
    lacking = np.where(size * each <= 1, empty, np.sqrt((1 - each) / (size * each)) / 2)
    return (together * empty).sum(axis=1), (together * lacking).sum(axis=1)


def mean_error(
    W: Cascade, m: int, measure: Digits = LEBESGUE, *, squared: bool = True
) -> Enclosure:
    """The expected error of m independent points drawn from `measure`, without drawing any."""
    empty, unmatched = mean_masses(m, measure)
    ends = empty, np.append(unmatched[:-1], 1.0)
    return between(*(price(W, masses, squared=squared) for masses in ends))
