"""The binomial law, exactly, and the estimate of its parameter."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numerics.arrays import Array, InputError, finite_array

MAX_TRIALS = 10**7


def _check(N: int, mu: float) -> None:
    if not (0 <= N <= MAX_TRIALS and int(N) == N and 0 <= mu <= 1):
        raise InputError(f"need a whole 0 <= N <= {MAX_TRIALS:,} and 0 <= mu <= 1, got {N}, {mu}")


def binomial_mle(m: ArrayLike, N: ArrayLike) -> Array:
    """m/N, for m successes in N trials. It maximises the likelihood at m = 0 and m = N too."""
    m, N = np.broadcast_arrays(finite_array(m, "m"), finite_array(N, "N"))
    bad = (m < 0) | (m > N) | (N < 1) | (m != np.floor(m)) | (np.floor(N) != N)
    if bad.any():
        raise InputError(f"need whole 0 <= m <= N and N >= 1, got {m[bad][0]:g} and {N[bad][0]:g}")
    return np.asarray(m / N)


def binomial_law(N: int, mu: float) -> Array:
    """The probabilities of 0, ..., N successes, as running products outwards from the mode."""
    _check(N, mu)
    mode = min(math.floor((N + 1) * mu), int(N))
    above, below = np.arange(mode, N), np.arange(mode, 0, -1)
    up = np.cumprod((N - above) * mu / ((above + 1) * (1 - mu)))
    down = np.cumprod(below * (1 - mu) / ((N - below + 1) * mu))
    weights = np.concatenate([down[::-1], [1.0], up])
    return np.asarray(weights / weights.sum())


def binomial_tail(N: int, mu: float, t: float) -> float:
    """P(|m/N - mu| >= t). Which counts m belong to the event is decided without rounding."""
    _check(N, mu)
    if not (N >= 1 and math.isfinite(t)):
        raise InputError(f"need N >= 1 and a finite t, got {N} and {t}")
    if t <= 0:
        return 1.0
    centre, radius = int(N) * Fraction(float(mu)), int(N) * Fraction(float(t))
    low, high = math.floor(centre - radius), math.ceil(centre + radius)
    left = special.betaincc(low + 1, N - low, mu) if low >= 0 else 0.0
    right = special.betainc(high, N - high + 1, mu) if high <= N else 0.0
    return min(float(left + right), 1.0)
