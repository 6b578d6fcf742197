"""Draws of the L_2 error of least squares over a space W, from y = +-1 with mean f(x)."""

import numpy as np

from numerics.arrays import Array
from numerics.regression import ellipsoid_least_squares, lipschitz_least_squares

from .confidence import critical_level
from .sampling import cascade_sample, signed_sample
from .spaces import class_fit, net_fit

LIPSCHITZ = BOUND = 0.25


def class_errors(rng: np.random.Generator, m: int, r: float, draws: int) -> Array:
    """W is the cascade class of order r, as in `class_fit`, and the target has bumps."""
    sizes = _batches(draws, 8 << critical_level(m, r))
    samples = (cascade_sample(rng, m, r, "bumps", size) for size in sizes)
    return np.concatenate([sample.error(class_fit(sample, r)) for sample in samples])


def net_errors(rng: np.random.Generator, m: int, r: float, draws: int) -> Array:
    """W is a net of that class on the critical cells, as in `net_fit`, and the target is 0."""
    level = critical_level(m, r)
    sizes = _batches(draws, round(4 * 2 ** (level * (1 + r))))
    samples = (cascade_sample(rng, m, r, "centre", size, finer=1) for size in sizes)
    return np.concatenate([sample.error(net_fit(sample, r, level)) for sample in samples])


def lipschitz_error(rng: np.random.Generator, m: int, *, lipschitz: float = LIPSCHITZ) -> float:
    """W is the Lipschitz functions on [0, 1] that are at most 1/4 in size, and the target is 0."""
    return _lipschitz_fit(rng.random(m), rng.choice([-1.0, 1.0], m), lipschitz)[1]


def spiked_error(rng: np.random.Generator, m: int) -> float:
    """The same at slope 1/4, after adding to W the functions h_k (1 + s) for k >= 1.

    Here h_k = 1/(8 sqrt(log2(k + 1))), and s is the maximum of k tents of height 1 and half-width
    2^(-64-k), placed anywhere. The best places are the points with y = 1, and the L_2 norm of
    h_k (1 + s) is h_k to 18 digits.
    """
    x, y = rng.random(m), rng.choice([-1.0, 1.0], m)
    gain, error = _lipschitz_fit(x, y, LIPSCHITZ)
    k = np.arange(1, m + 1)
    h = 1 / (8 * np.sqrt(np.log2(k + 1)))
    gains = h * (2 * y.mean() - h) + np.minimum(k, (y > 0).sum()) / m * h * (2 - 3 * h)
    return float(h[gains.argmax()]) if gains.max() > gain else error


def sobolev_errors(rng: np.random.Generator, m: int, r: float, draws: int) -> Array:
    """W is a Sobolev ellipsoid within |f| <= 1/4, x is uniform on 32 points, and the target is 0.

    The basis is sqrt(2) sin(k pi x), for k = 1/2, 3/2, ..., and the semi-axes fall as k^(-r).
    """
    k, errors = np.arange(32) + 0.5, []
    basis = np.sqrt(2) * np.sin(np.pi * np.outer(k / 32, k))
    semi_axes = BOUND * k**-r / np.sqrt(2 * np.sum(k ** (-2 * r)))
    for size in _batches(draws, basis.size):
        sample = signed_sample(rng, m, np.zeros((size, 32)))
        root = np.sqrt(sample.counts)
        fit = ellipsoid_least_squares(
            root[..., None] * basis, root * sample.means, semi_axes=semi_axes
        )
        errors.append(sample.error(fit.coefficients @ basis.T))
    return np.concatenate(errors)


def _batches(draws: int, entries: int) -> list[int]:
    """Split the draws, each of which fills so many entries, to keep the arrays small."""
    most = max(2**18 // entries, 1)
    return [min(most, draws - done) for done in range(0, draws, most)]


def _lipschitz_fit(x: Array, y: Array, lipschitz: float) -> tuple[float, float]:
    """How far the fit's empirical error lies below that of 0, and its interpolant's L_2 norm."""
    x = np.sort(x)  # y does not depend on x, so it needs no reordering
    f = lipschitz_least_squares(x, y, lipschitz=lipschitz, bound=BOUND).fitted
    left, right = np.append(f[0], f), np.append(f, f[-1])
    square = np.diff(x, prepend=0, append=1) @ (left**2 + left * right + right**2) / 3
    return float(f @ (2 * y - f) / len(y)), float(np.sqrt(square))
