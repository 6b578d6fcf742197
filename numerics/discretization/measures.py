"""Probability measures on [0, 1], known through the masses of their dyadic cells."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, Indices, InputError
from numerics.classes.cascade import DEEPEST
from numerics.classes.common import cells, columns, count, positive

MOST_POINTS = 2**24


@dataclass(frozen=True)
class Digits:
    """Binary digits that are independently 1 with probability `p`.

    This is Lebesgue measure for p = 1/2, and singular otherwise.
    """

    p: float = 0.5

    def __post_init__(self) -> None:
        if not 0 < self.p < 1:
            raise InputError(f"p must lie strictly between 0 and 1, got {self.p}")

    def mass(self, level: int, cell: Indices) -> Array:
        ones = np.arange(level + 1)
        return np.asarray((self.p**ones * (1 - self.p) ** (level - ones))[np.bitwise_count(cell)])

    def sample(self, rng: np.random.Generator, m: int) -> Array:
        if self.p == 0.5:
            return rng.random(count(m, "m", 1, MOST_POINTS))
        points = np.zeros(count(m, "m", 1, MOST_POINTS))
        for _ in range(DEEPEST):
            points = (points + (rng.random(m) < self.p)) / 2
        return points


@dataclass(frozen=True)
class Power:
    """The measure that gives [0, x] the mass x^exponent."""

    exponent: float

    def __post_init__(self) -> None:
        positive(self.exponent, "exponent")

    def mass(self, level: int, cell: Indices) -> Array:
        ends = np.ldexp([cell, cell + 1], -level) ** self.exponent
        return np.asarray(ends[1] - ends[0])

    def sample(self, rng: np.random.Generator, m: int) -> Array:
        return np.asarray(rng.random(count(m, "m", 1, MOST_POINTS)) ** (1 / self.exponent))


Measure = Digits | Power
LEBESGUE = Digits()


def balanced_points(m: int) -> Array:
    """Van der Corput's points: the cells of any one level hold equally many, to within one."""
    index, points = np.arange(count(m, "m", 1, MOST_POINTS)), np.zeros(m)
    for digit in range(int(m).bit_length()):
        points += (index >> digit & 1) / 2 ** (digit + 1)
    return points


def occupied(points: ArrayLike, measure: Measure) -> Iterator[tuple[Indices, Array, Array]]:
    """Level by level from 0: the cells with points, their shares of these, and their masses."""
    leaves = np.sort(cells(columns(points)[0], 2**DEEPEST))
    edges = np.arange(len(leaves) + 1)
    jumps = np.concatenate([[2**DEEPEST], leaves[1:] ^ leaves[:-1], [2**DEEPEST]])
    for level in range(DEEPEST + 1):
        starts = edges[jumps >= 2 ** (DEEPEST - level)]
        cell = leaves[starts[:-1]] >> (DEEPEST - level)
        yield cell, (starts[1:] - starts[:-1]) / len(leaves), measure.mass(level, cell)
