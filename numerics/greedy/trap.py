"""A dictionary on which the pure greedy algorithm is slower than m^(-1/2).

The atoms are made one at a time, so that step k has the coefficient c_k, a multiple of
(k + 1/2)^(-0.7). The squared error is then the tail of the sum of the c_k^2.
Each new atom must score c_k now, must have lost every earlier step, and must leave a residual on
which the old atoms lose the next. These conditions are linear. Their shortest solution is padded
to norm 1 in a fresh coordinate.
"""

from functools import cache

import numpy as np
from scipy.optimize import nnls
from scipy.special import zeta

from numerics.arrays import Array, InputError

from .examples import HardCase

LONGEST = 128
MARGIN = 1 - 1e-6  # by which an atom loses, so that rounding decides nothing


def _shortest(rows: Array, levels: Array) -> Array:
    """The shortest x with rows @ x >= levels, by Lawson and Hanson's reduction."""
    system = np.vstack([rows.T, levels])
    last = np.eye(len(system))[-1]
    miss = system @ nnls(system, last)[0] - last
    return np.asarray(-miss[:-1] / miss[-1])


@cache
def _atoms() -> Array:
    """The target, then the atoms in the order in which they will be taken, as rows."""
    c = (np.arange(LONGEST + 1) + 0.5) ** -0.7
    tail = zeta(1.4, 0.5)
    scale = c[0] / (1.1 * tail)  # so that c_0 is a tenth more than the target's own score
    c *= scale
    atoms, residuals = np.zeros((2, LONGEST + 1, LONGEST + 1))
    atoms[0, 0] = residuals[0, 0] = scale * np.sqrt(tail)
    for k in range(LONGEST):
        r, past, old = residuals[k], residuals[:k], atoms[: k + 1]
        lost, next_best, scores = MARGIN * c[:k], MARGIN * c[k + 1], old @ r
        rows = np.vstack([r, past, -past, c[k] * old, -c[k] * old])
        levels = np.hstack([c[k], -lost, -lost, scores - next_best, -scores - next_best])
        g = atoms[k + 1] = _shortest(rows, levels)
        atoms[k + 1, k + 1] = np.sqrt(1 - g @ g)
        residuals[k + 1] = r - (r @ g) * atoms[k + 1]
    return atoms


def pure_greedy_trap(steps: int) -> HardCase:
    """A signal that is the mean of two atoms, and `steps` more that are all taken before them."""
    if not 0 <= steps <= LONGEST:
        raise InputError(f"steps must lie between 0 and {LONGEST}, got {steps}")
    rows = np.pad(_atoms()[: steps + 1, : steps + 1], ((0, 0), (0, 2)))
    signal, axes = rows[0], np.eye(steps + 3)
    side = np.sqrt(1 - signal @ signal) * axes[-2]
    return HardCase(np.vstack([signal + side, signal - side, rows[1:]]).T, signal, axes[-1])
