"""Densities and losses, evaluated without overflow. Leading axes broadcast."""

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, finite_array, real_array


def signs_of(b: ArrayLike) -> Array:
    """Labels -1/1 or 0/1 as signs."""
    labels = real_array(b, "b", min_axes=1)
    positive = labels == 1
    others = labels.size - np.count_nonzero(positive)
    if np.count_nonzero(labels == 0) != others and np.count_nonzero(labels == -1) != others:
        values = np.unique(finite_array(labels, "b"))
        shown = ", ".join(f"{value:g}" for value in values[:6]) + ", ..." * (len(values) > 6)
        raise InputError(f"labels must all be -1 or 1, or all be 0 or 1, but b has {shown}")
    signs = np.array(positive, np.float64)
    signs *= 2
    signs -= 1
    return signs


def _scores(A: ArrayLike, x: ArrayLike) -> Array:
    A, x = finite_array(A, "A", min_axes=2), finite_array(x, "x", min_axes=1)
    if A.shape[-1] != x.shape[-1]:
        raise InputError(f"x must match the {A.shape[-1]} columns of A, got shape {x.shape}")
    return np.asarray(x @ A.T if A.ndim == 2 else (A @ x[..., None])[..., 0])


def _margins(A: ArrayLike, signs: Array, x: ArrayLike) -> Array:
    scores = _scores(A, x)
    if signs.shape[-1] != scores.shape[-1]:
        raise InputError(f"b must match the {scores.shape[-1]} rows of A, got shape {signs.shape}")
    return signs * scores


def sigmoid(scores: ArrayLike) -> Array:
    """1/(1 + exp(-score))."""
    scores = real_array(scores, "scores")
    small = np.exp(-np.abs(scores))
    return np.asarray(np.maximum(small, scores > 0) / (1 + small))


def logistic_loss(A: ArrayLike, b: ArrayLike, x: ArrayLike) -> Array:
    """Minus the log-likelihood: sum_i log(1 + exp(-b_i <a_i, x>))."""
    return np.logaddexp(0, -_margins(A, signs_of(b), x)).sum(axis=-1)  # type: ignore[no-any-return]


def logistic_gradient(A: ArrayLike, b: ArrayLike, x: ArrayLike) -> Array:
    """The gradient of `logistic_loss` in x: -sum_i b_i a_i/(1 + exp(b_i <a_i, x>))."""
    signs = signs_of(b)
    weights = -signs * sigmoid(-_margins(A, signs, x))
    A = real_array(A, "A")
    return np.asarray(weights @ A if A.ndim == 2 else (weights[..., None, :] @ A)[..., 0, :])


def logistic_information(A: ArrayLike, x: ArrayLike) -> Array:
    """The Fisher information of all the rows, which is also the Hessian of `logistic_loss`."""
    scores, A = _scores(A, x), real_array(A, "A")
    half = np.exp(-np.abs(scores) / 2)
    weighted = A * (half / (1 + half**2))[..., None]
    return np.asarray(weighted.mT @ weighted)


def classify(A: ArrayLike, x: ArrayLike) -> Array:
    """The linear classifier: 1 where <a_i, x> >= 0, and -1 elsewhere."""
    return np.where(_scores(A, x) >= 0, 1.0, -1.0)


def _cholesky(matrix: ArrayLike, name: str, order: int) -> Array:
    matrix = finite_array(matrix, name, min_axes=2)
    if matrix.shape != (order, order):
        raise InputError(f"{name} must be {order} by {order}, got shape {matrix.shape}")
    units = np.sqrt(np.abs(np.diag(matrix)))
    if (np.abs(matrix - matrix.T) > 1e-8 * np.outer(units, units)).any():
        raise InputError(f"{name} must be symmetric")
    try:
        return np.asarray(np.linalg.cholesky(matrix), dtype=np.float64)
    except np.linalg.LinAlgError:
        least = np.linalg.eigvalsh(matrix)[0]
        raise InputError(
            f"{name} must be positive definite; an eigenvalue is {least:.3g}"
        ) from None


def gaussian_log_density(x: ArrayLike, mean: ArrayLike, covariance: ArrayLike) -> Array:
    """The logarithm of the density of N(mean, covariance) at the points x `(..., d)`."""
    centred = finite_array(x, "x", min_axes=1) - finite_array(mean, "mean")
    d = centred.shape[-1]
    L = _cholesky(covariance, "covariance", d)
    white = centred @ np.linalg.inv(L).T
    squares = np.einsum("...j,...j", white, white)
    return np.asarray(-(squares + d * np.log(2 * np.pi)) / 2 - np.log(np.diag(L)).sum())


def precision_loss(covariance: ArrayLike, precision: ArrayLike) -> float:
    """The objective of the M-estimator: Tr(covariance precision) - log det(precision)."""
    covariance = finite_array(covariance, "covariance", min_axes=2)
    L = _cholesky(precision, "precision", len(covariance))
    return float(np.sum(covariance @ L * L) - 2 * np.log(np.diag(L)).sum())
