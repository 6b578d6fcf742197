"""Projection pursuit (Friedman and Stuetzle): the pure greedy algorithm over ridge functions."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError
from numerics.greedy.oracle import pursue
from numerics.networks.ridge import RANK_CUTOFF, Ridge, best_ridge
from numerics.networks.sampling import checked_points, checked_sample

MAX_FREEDOM = 20
FREEDOMS = (1, 2, 3, 4, 6, 9)
FOLDS = 8


@dataclass(frozen=True)
class RidgeSum:
    """The sum of r_j(w_j . x). Errors are in L_2 of the weighted sample: root mean squares."""

    residual_norms: Array  # (terms + 1,): after each greedy step, before any backfitting
    error: float  # of this sum
    freedom: int
    ridges: tuple[Ridge, ...]  # functions of (x - centre) @ whitening
    centre: Array
    whitening: Array

    @property
    def directions(self) -> Array:
        """The unit vectors w_j, as rows, in the coordinates of x."""
        rows = np.array([self.whitening @ ridge.direction for ridge in self.ridges])
        rows = rows.reshape(-1, len(self.centre))
        return np.asarray(rows / np.hypot.reduce(rows, axis=1, keepdims=True, initial=0))

    def terms(self, x: ArrayLike) -> Array:
        """The values r_j(w_j . x): a row for each j, a column for each row of x."""
        white = (checked_points(x, len(self.centre)) - self.centre) @ self.whitening
        values = np.array([ridge(white) for ridge in self.ridges])
        return values.reshape(len(self.ridges), len(white))

    def __call__(self, x: ArrayLike) -> Array:
        return np.asarray(self.terms(x).sum(axis=0))


def projection_pursuit(
    x: ArrayLike,
    y: ArrayLike,
    terms: int,
    *,
    freedom: int | None = None,
    backfits: int = 0,
    weights: ArrayLike | None = None,
    seed: int = 0,
) -> RidgeSum:
    """Add, `terms` times, the ridge function that leaves the least error.

    Each r_j has `freedom` parameters beside its constant; by default `cross_validate` chooses.
    Afterwards, `backfits` sweeps refit each term to what the others leave. The search over
    directions is local, from several starts, so a step may miss the best direction.
    """
    points, values, mass = checked_sample(x, y, weights)
    if freedom is None:
        scores = cross_validate(points, values, terms, backfits=backfits, weights=mass, seed=seed)
        freedom = min(scores, key=scores.__getitem__)
    if not isinstance(freedom, Integral) or not 1 <= freedom <= MAX_FREEDOM:
        raise InputError(f"freedom must be an integer from 1 to {MAX_FREEDOM}, got {freedom!r}")
    centre, whitening = _whiten(points, mass)
    # Stored by columns, which makes products with a vector several times as fast.
    white, root = (whitening.T @ (points - centre).T).T, np.sqrt(mass)
    rng = np.random.default_rng(seed)

    def oracle(residual: Array) -> tuple[Ridge, Array]:
        ridge = best_ridge(white, residual / root, mass, freedom, rng)
        return ridge, ridge(white) * root

    found = pursue(values * root, oracle, terms)
    ridges = [ridge.times(c) for ridge, c in zip(found.labels, found.coefficients, strict=True)]
    residual = found.residual / root
    for _ in range(backfits):
        for j, ridge in enumerate(ridges):
            left_over = residual + ridge(white)
            if left_over.any():
                ridges[j] = best_ridge(white, left_over, mass, freedom, rng, start=ridge)
                residual = left_over - ridges[j](white)
    error = float(np.hypot.reduce(residual * root, initial=0))
    return RidgeSum(found.residual_norms, error, freedom, tuple(ridges), centre, whitening)


def cross_validate(
    x: ArrayLike,
    y: ArrayLike,
    terms: int,
    *,
    freedoms: Iterable[int] = FREEDOMS,
    folds: int = FOLDS,
    backfits: int = 0,
    weights: ArrayLike | None = None,
    seed: int = 0,
) -> dict[int, float]:
    """For each freedom, the root mean square error on points held out of the whole fit."""
    points, values, mass = checked_sample(x, y, weights)
    if not 2 <= folds <= len(values):
        raise InputError(
            f"cross-validation needs 2 <= folds <= points, got {folds} folds and {len(values)} "
            "points; choose `freedom` yourself, or fewer folds"
        )
    fold = np.random.default_rng(seed).permutation(len(values)) % folds
    scores = {}
    for freedom in freedoms:
        residual = values.copy()
        for k in range(folds):
            kept = fold != k
            fit = projection_pursuit(
                points[kept],
                values[kept],
                terms,
                freedom=freedom,
                backfits=backfits,
                weights=mass[kept],
                seed=seed,
            )
            residual[~kept] -= fit(points[~kept])
        scores[freedom] = float(np.hypot.reduce(residual * np.sqrt(mass)))
    return scores


def _whiten(x: Array, mass: Array) -> tuple[Array, Array]:
    """Coordinates of mean 0 and covariance I, so that the search ignores the units of x."""
    spread = np.ptp(x, axis=0)
    if not spread.any():  # nothing varies, and a ridge function is a constant
        return x[0], np.eye(x.shape[1], 1)
    centre = mass @ x
    units = np.where(spread > 0, spread, np.inf)
    _, s, axes = np.linalg.svd((x - centre) / units * np.sqrt(mass)[:, None], full_matrices=False)
    kept = s > RANK_CUTOFF * s[0]
    return centre, axes[kept].T / s[kept] / units[:, None]
