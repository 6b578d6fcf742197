"""The linear system of a weighted projection: (Q W Q^T) x = Q v, with orthonormal rows in Q.

Each solver puts -Q^T x in `step`.
"""

import numpy as np

from numerics.arrays import Array

from .kernels import allocating_kernel, dot, rescale, subtract
from .orthogonal import add_projection, back_substitute


@allocating_kernel
def factorise(basis: Array, weights: Array, v: Array, step: Array) -> None:
    """Cholesky's method, with pivots that rounding has ruined kept positive."""
    k, n = basis.shape
    weighted, b = np.empty((k, n)), np.empty(k)
    for j in range(k):
        for i in range(n):
            weighted[j, i] = weights[i] * basis[j, i]
    matrix = np.dot(weighted, basis.T)
    for j in range(k):
        row, least = matrix[j], 1e-15 * matrix[j, j]
        for i in range(j):
            row[i] = (row[i] - dot(row[:i], matrix[i])) / matrix[i, i]
        row[j] = np.sqrt(max(row[j] - dot(row[:j], row), least))
        b[j] = (dot(basis[j], v) - dot(row[:j], b)) / row[j]
    back_substitute(matrix, b, k)
    for i in range(n):
        step[i] = 0.0
    for j in range(k):
        subtract(step, b[j], basis[j])


@allocating_kernel
def iterate(
    basis: Array, weights: Array, v: Array, accuracy: float, limit: int, step: Array
) -> bool:
    """Conjugate gradients. Returns whether `limit` iterations cut the residual by `accuracy`.

    Its vectors are kept multiplied by Q^T, so that an iteration reads Q once.
    """
    k, n = basis.shape
    residual, direction, pulled, unused = np.zeros(n), np.empty(n), np.empty(n), np.zeros(k)
    add_projection(residual, 1.0, v, basis, unused)
    rescale(direction, 1.0, residual)
    for i in range(n):
        step[i] = 0.0
    size = first = dot(residual, residual)
    for _ in range(limit):
        for i in range(n):
            pulled[i] = weights[i] * direction[i]
        length = size / dot(pulled, direction)
        subtract(step, length, direction)
        add_projection(residual, -length, pulled, basis, unused)
        previous, size = size, dot(residual, residual)
        if size <= accuracy**2 * first:
            return True
        for i in range(n):
            direction[i] = residual[i] + size / previous * direction[i]
    return False
