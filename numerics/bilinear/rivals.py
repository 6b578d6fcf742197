"""Approximations of a matrix by sums of products that use no singular value decomposition."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, row_blocks
from numerics.bilinear.expansion import require_terms
from numerics.bilinear.matrices import distance, scaled_matrix


@dataclass(frozen=True)
class Factors:
    """The approximant left @ right.T, and its distance from the matrix, measured entry by entry."""

    left: Array
    right: Array
    error: float


def alternating_least_squares(
    matrix: ArrayLike, terms: int, rng: np.random.Generator, *, sweeps: int = 30
) -> Factors:
    """From a random start, fit each factor in turn by least squares with the other held."""
    scale, f = single_matrix(matrix, terms)
    right = rng.standard_normal((f.shape[1], min(terms, *f.shape)))
    left = np.linalg.qr(f @ right).Q
    for _ in range(sweeps):
        left = np.linalg.qr(f @ np.linalg.qr((left.T @ f).T).Q).Q
    return _factors(scale, f, left, f.T @ left)


def cross_approximation(matrix: ArrayLike, terms: int) -> Factors:
    """Gaussian elimination: remove the row and column through the largest entry, and repeat."""
    scale, f = single_matrix(matrix, terms)
    left, right = np.zeros((f.shape[0], terms)), np.zeros((f.shape[1], terms))
    residual, peaks = f.copy(), np.abs(f).max(axis=1)
    for k in range(terms):
        i = peaks.argmax()
        if peaks[i] == 0:
            break
        j, row = np.abs(residual[i]).argmax(), residual[i].copy()
        left[:, k], right[:, k] = residual[:, j] / row[j], row
        for rows in row_blocks(*f.shape):
            change = np.einsum("i,j->ij", left[rows, k], row)
            residual[rows] -= change
            peaks[rows] = np.abs(residual[rows], out=change).max(axis=1)
    return _factors(scale, f, left, right)


def perturbed_factors(
    matrix: ArrayLike, left: Array, rng: np.random.Generator, *, size: float
) -> Factors:
    """Move each column of `left` at random by `size` of its length, and fit the other factor."""
    scale, f = single_matrix(matrix, left.shape[1])
    if len(left) != len(f):
        raise InputError(f"left must have the matrix's {len(f)} rows, got {len(left)}")
    step = rng.standard_normal(left.shape)
    step *= size * np.linalg.norm(left, axis=0) / np.linalg.norm(step, axis=0)
    moved = np.linalg.qr(left + step).Q
    return _factors(scale, f, moved, f.T @ moved)


def single_matrix(matrix: ArrayLike, terms: int) -> tuple[float, Array]:
    require_terms(terms)
    scale, f = scaled_matrix(matrix)
    if f.ndim != 2:
        raise InputError(f"the matrix must have two axes, got shape {f.shape}")
    return float(scale), f


def _factors(scale: float, f: Array, left: Array, right: Array) -> Factors:
    return Factors(left, right * scale, distance(f, left, right) * scale)
