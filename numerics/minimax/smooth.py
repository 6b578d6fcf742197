"""Draws of the L_2 error of least squares over smoothness classes, from y = +-1 with mean f(x)."""

import numpy as np

from numerics.arrays import Array
from numerics.classes import Ellipsoid
from numerics.regression import ellipsoid_least_squares, lipschitz_least_squares

from .sampling import signed_sample

LIPSCHITZ = BOUND = 0.25


def lipschitz_error(rng: np.random.Generator, m: int) -> float:
    """W is the functions on [0, 1] with slope and size at most 1/4, and the target is 0."""
    return _lipschitz_fit(rng.random(m), rng.choice([-1.0, 1.0], m))[1]


def spiked_error(rng: np.random.Generator, m: int) -> float:
    """The same, after adding to W the functions h_k (1 + s), k >= 1, h_k = 1/(8 sqrt(log2(k + 1))).

    Here s is the maximum of k tents of height 1 and half-width 2^(-64-k), placed anywhere. The
    best places are the points with y = 1, and the L_2 norm of h_k (1 + s) is h_k to 18 digits.
    """
    x, y = rng.random(m), rng.choice([-1.0, 1.0], m)
    gain, error = _lipschitz_fit(x, y)
    k = np.arange(1, m + 1)
    h = 1 / (8 * np.sqrt(np.log2(k + 1)))
    gains = h * (2 * y.mean() - h) + np.minimum(k, (y > 0).sum()) / m * h * (2 - 3 * h)
    return float(h[gains.argmax()]) if gains.max() > gain else error


def sobolev_errors(rng: np.random.Generator, m: int, r: float, draws: int) -> Array:
    """W is a Sobolev ellipsoid with 47 terms, x is uniform on 48 points, and the target is 0."""
    ellipsoid = Ellipsoid.sobolev(r, 47, bound=BOUND)
    sample = signed_sample(rng, m, np.zeros((draws, 48)))
    basis, root = ellipsoid.basis(np.arange(48) / 48), np.sqrt(sample.counts)
    fit = ellipsoid_least_squares(
        root[..., None] * basis, root * sample.means, semi_axes=ellipsoid.semi_axes
    )
    return sample.error(fit.coefficients @ basis.T)


def _lipschitz_fit(x: Array, y: Array) -> tuple[float, float]:
    """How far the fit's empirical error lies below that of 0, and the L_2 norm of its interpolant."""
    x = np.sort(x)  # y does not depend on x, so it needs no reordering
    f = lipschitz_least_squares(x, y, lipschitz=LIPSCHITZ, bound=BOUND).fitted
    left, right = np.append(f[0], f), np.append(f, f[-1])
    square = np.diff(x, prepend=0, append=1) @ (left**2 + left * right + right**2) / 3
    return float(f @ (2 * y - f) / len(y)), float(np.sqrt(square))
