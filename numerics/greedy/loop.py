"""The loop that every greedy algorithm runs: select an atom, take it in, record the error.

It advances a batch of targets together, one to a row. `live` marks the rows still running;
the selection and the update each clear the mark of a row for which they can do no more.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from numerics.arrays import Array, Indices

Mask = NDArray[np.bool_]
# From the step, counted from 0, and the live rows: an atom of norm 1 for each row.
Selection = Callable[[int, Mask], Array]


class Approximation(Protocol):
    """The approximants of a batch of targets, with the rule that updates them."""

    errors: Array
    conditions: Array  # how much the atoms taken can magnify rounding; 0 without a projection

    @property
    def directions(self) -> Array:
        """What atoms are scored against. In a Hilbert space these are the residuals."""

    def add(self, atoms: Array, step: int, live: Mask) -> None:
        """Take one more atom into each live row."""

    def weights(self) -> Array:
        """The coefficient of each atom, in the order taken, and 0 for steps not taken."""


def greedy_loop(
    select: Selection, approximation: Approximation, steps: int, tolerance: float | Array
) -> tuple[Array, Indices]:
    """Each row's errors after 0, ..., `steps` steps, and the number of steps that it took.

    A row stops once its error is at most `tolerance`, and its last error then repeats.
    """
    errors = np.empty((len(approximation.errors), steps + 1))
    errors[:, 0] = approximation.errors
    taken = np.zeros(len(errors), dtype=np.int64)
    live = approximation.errors > tolerance
    for step in range(steps):
        if not np.count_nonzero(live):
            errors[:, step + 1 :] = approximation.errors[:, None]
            break
        approximation.add(select(step, live), step, live)
        errors[:, step + 1] = approximation.errors
        taken += live
        live &= approximation.errors > tolerance
    return errors, taken
