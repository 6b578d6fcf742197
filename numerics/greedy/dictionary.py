"""A dictionary given as a matrix, prepared for repeated searches."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numba
import numpy as np

from numerics.arrays import Array, InputError, finite_array

from .integer_dot import WIDTH
from .loop import Approximation, Mask
from .selection import GRAM_SCALE, encode, estimate_from_codes, estimate_from_gram, pick

THREADS: int = numba.config.NUMBA_NUM_THREADS
LARGE = 2**22  # entries; below this, waking a thread costs more than it saves


class Dictionary:
    def __init__(self, columns: Array, norm: float, pool: ThreadPoolExecutor) -> None:
        n, count = columns.shape
        self._pool = pool
        self.units, self.lengths = np.empty((count, n)), np.empty(count)
        codes, grains = np.zeros((count, n + -n % WIDTH), np.int8), np.empty(count, np.float32)
        losses = np.empty(count)
        self.split(partial(encode, columns, norm, self.units, self.lengths, codes, grains, losses))
        if not np.isfinite(self.lengths).all():
            finite_array(columns, "dictionary")
            raise InputError("the norm of every atom must be below 1e308")
        reach = n ** max(0.5 - 1 / norm, 0.0)
        self.estimate = partial(estimate_from_codes, codes, grains, losses.max(), reach)

    def split(self, work: Callable[[int, int], None]) -> None:
        """Call work(start, stop) on ranges that cover the atoms, at once if there are many."""
        count, parts = len(self.units), min(THREADS, 1 + self.units.size // LARGE)
        ends = [count * part // parts for part in range(parts + 1)]
        others = [self._pool.submit(work, ends[i], ends[i + 1]) for i in range(1, parts)]
        work(0, ends[1])
        for other in others:
            other.result()


class Products:
    """The inner products of the atoms with each other, in fixed point."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.units = dictionary.units.astype(np.float32)
        gram = self.units @ self.units.T
        gram *= GRAM_SCALE
        self.gram = np.rint(gram, out=gram).astype(np.int16)


class Search:
    """The selection rule for one batch. `selected` records its choices."""

    def __init__(
        self,
        dictionary: Dictionary,
        approximation: Approximation,
        weakness: Array,
        products: Products | None,
    ) -> None:
        count = len(approximation.errors)
        self._dictionary, self._approximation = dictionary, approximation
        self._weakness = weakness
        targets = approximation.directions.astype(np.float32)
        self._products = (products.gram, targets @ products.units.T) if products else None
        self._sizes = approximation.errors.copy()
        self._estimates = np.empty((count, len(dictionary.units)), np.float32)
        self._sums = np.empty(len(dictionary.units), np.int16)
        self._slack = np.empty(count)
        self._atoms = np.zeros_like(approximation.directions)
        self.selected = np.full((count, len(weakness)), -1)

    def __call__(self, step: int, live: Mask) -> Array:
        dictionary, now, wanted = self._dictionary, self._approximation, live.copy()
        guesses = self._estimates, self._slack
        if self._products is None or estimate_from_gram(
            *self._products, self._sizes, now.errors, self._atoms.shape[1],
            self.selected, now.weights(), step, wanted, *guesses, self._sums,
        ):  # fmt: skip
            dictionary.split(partial(dictionary.estimate, now.directions, wanted, *guesses))
        pick(
            dictionary.units, now.directions, *guesses, now.errors,
            self._weakness[step], live, self.selected, step, self._atoms,
        )  # fmt: skip
        return self._atoms
