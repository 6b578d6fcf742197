"""The worst deviation of a sample over a whole cascade class, by dynamic programming."""

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError
from numerics.classes.cascade import Cascade
from numerics.classes.common import Enclosure, between, columns

from .measures import LEBESGUE, Measure, occupied
from .transport import transport_error


def _atoms(W: Cascade, points: Array, measure: Measure) -> tuple[Array, Array, float]:
    """Atoms that stand for the measure, their masses, and how far that can move the mean of f.

    On a cell without points the worst f is constant, so one atom does exactly as well. The cells
    with points are halved until little mass is left in them.
    """
    places, weights = [], []
    for level, (cell, _, masses) in enumerate(occupied(points, measure)):
        if level:
            alone = np.diff(cell >> 1, prepend=-1, append=2**level) != 0
            empty = cell[alone[1:] & alone[:-1]] ^ 1
            places.append(np.ldexp(empty, -level))
            weights.append(measure.mass(level, empty))
        if masses.sum() <= 2**-8 or W.tails[level + 1] == 0:
            break
    slack = 2 * W.tails[level + 1] * masses.sum()
    return np.hstack([*places, np.ldexp(cell, -level)]), np.hstack([*weights, masses]), slack


def defect(
    W: Cascade,
    x: ArrayLike,
    y: ArrayLike,
    *,
    mean: float = 0.0,
    variance: float = 0.0,
    measure: Measure = LEBESGUE,
    steps: int = 2048,
) -> Enclosure:
    """sup over W of |E (f(X) - Y)^2 - the mean of (f(x_i) - y_i)^2|.

    X follows `measure`. Y is independent of X, with the given mean and variance.
    """
    if not (np.isfinite([mean, variance]).all() and variance >= 0):
        raise InputError(f"mean and variance >= 0 must be finite, got {mean} and {variance}")
    x, y = columns(x, y=y)
    atoms, masses, slack = _atoms(W, x, measure)
    places = np.append(atoms, x)
    quadratic = np.append(masses, np.full(len(x), -1 / len(x)))
    linear = 2 * np.append(-mean * masses, y / len(x))
    constant = mean**2 + variance - np.mean(y**2)
    sides = [
        np.add(W.supremum(places, sign * quadratic, sign * linear, steps=steps), sign * constant)
        for sign in (1, -1)
    ]
    lower, upper = np.max(sides, axis=0)
    error = 2 * (W.bound + abs(mean)) * slack
    return between(max(lower - error, 0.0), upper + error)


def discretization_error(
    W: Cascade, points: ArrayLike, measure: Measure = LEBESGUE, *, steps: int = 2048
) -> Enclosure:
    """sup over W of |integral of f^2 - mean of f^2 at `points`|: `transport_error`, narrowed."""
    ends = defect(W, points, 0.0, measure=measure, steps=steps), transport_error(W, points, measure)
    return between(max(end.lower for end in ends), min(end.upper for end in ends))
