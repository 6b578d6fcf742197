"""A dictionary given as a matrix, prepared for repeated searches."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numba
import numpy as np

from numerics.arrays import Array, Indices, InputError, finite_array

from .codes import Codes, Columns, encode
from .kernels import aligned, inner_kernel, kernel
from .panel import WIDTH

THREADS: int = numba.config.NUMBA_NUM_THREADS
LARGE = 2**22  # entries; below this, waking a thread costs more than it saves


class Units(NamedTuple):
    """The atoms at norm 1, each copied to a row of its own when first needed.

    Atom j is `rows[slots[j]]`, if that slot is not -1. The last slot counts the rows in use.
    """

    columns: Columns
    lengths: Array
    rows: Array
    slots: Indices


@kernel
def _copy(units: Units, first: int, last: int, slot: int) -> None:
    entries, n, down, across = units.columns
    for top in range(0, n, 64):  # in tiles that fit the cache
        for j in range(first, last):
            row = units.rows[slot + j - first, top : top + 64]
            for i in range(len(row)):
                row[i] = entries[np.uint64((top + i) * down + j * across)]
    for j in range(first, last):
        row, length = units.rows[slot + j - first], units.lengths[j]
        for i in range(n):
            row[i] /= length


@inner_kernel
def locate(units: Units, j: int) -> int:
    """The row that holds atom j."""
    slots = units.slots
    if slots[j] < 0:
        _copy(units, j, j + 1, slots[-1])
        slots[j] = slots[-1]
        slots[-1] += 1
    return int(slots[j])


class Dictionary:
    def __init__(self, matrix: Array, norm: float, pool: ThreadPoolExecutor) -> None:
        n, count = matrix.shape
        self._pool, self.threads = pool, min(THREADS, 1 + matrix.size // LARGE)
        by_column = matrix.flags.f_contiguous
        entries = matrix.ravel("F" if by_column else "C")
        entries.flags.writeable = False  # or a read-only dictionary would compile everything again
        columns = Columns(entries, n, *((1, n) if by_column else (count, 1)))
        self._panels, pairs = -(-count // WIDTH), -(-n // 2)
        panels = np.zeros((self._panels, pairs, 2 * WIDTH), np.int8)
        grains = np.zeros(self._panels * WIDTH, np.float32)
        self.lengths, losses = np.empty(count), np.empty(count)
        work = partial(encode, columns, norm, panels, grains, self.lengths)
        self.split(lambda *part: work(losses, np.empty(2 * pairs * min(count, WIDTH)), *part))
        if not np.isfinite(self.lengths).all():
            finite_array(matrix, "dictionary")
            raise InputError("the norm of every atom must be below 1e308")
        self.codes = Codes(panels, grains, float(losses.max()), n ** max(0.5 - 1 / norm, 0.0))
        self.units = Units(columns, self.lengths, aligned(count, n), np.full(count + 1, -1))
        self.units.slots[-1] = 0

    def copy_all(self) -> None:
        """This is quicker than one at a time, and lets threads share the atoms."""
        count = len(self.lengths)

        def work(start: int, stop: int) -> None:
            for first in range(start * WIDTH, stop * WIDTH, WIDTH):
                _copy(self.units, first, min(first + WIDTH, count), first)

        self.split(work)
        self.units.slots[:] = np.arange(count + 1)

    def split(self, work: Callable[[int, int], None]) -> None:
        """Call work(start, stop) on ranges that cover the panels, at once if they are large."""
        ends = [self._panels * part // self.threads for part in range(self.threads + 1)]
        others = [self._pool.submit(work, ends[i], ends[i + 1]) for i in range(1, self.threads)]
        work(0, ends[1])
        for other in others:
            other.result()
