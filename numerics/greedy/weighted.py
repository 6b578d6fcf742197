"""The linear system of a weighted projection: (Q W Q^T) x = b, with orthonormal rows in Q.

Each solver puts -Q^T x in `step`.
"""

import numpy as np

from numerics.arrays import Array

from .orthogonal import allocating_kernel, back_substitute, dot, subtract


@allocating_kernel
def factorise(basis: Array, weights: Array, b: Array, step: Array) -> None:
    """Cholesky's method, with pivots that rounding has ruined kept positive. It overwrites b."""
    k, n = basis.shape
    weighted = np.empty((k, n))
    for j in range(k):
        for i in range(n):
            weighted[j, i] = weights[i] * basis[j, i]
    matrix = np.dot(weighted, basis.T)
    for j in range(k):
        row, least = matrix[j], 1e-15 * matrix[j, j]
        for i in range(j):
            row[i] = (row[i] - dot(row[:i], matrix[i])) / matrix[i, i]
        row[j] = np.sqrt(max(row[j] - dot(row[:j], row), least))
        b[j] = (b[j] - dot(row[:j], b)) / row[j]
    back_substitute(matrix, b, k)
    for i in range(n):
        step[i] = 0.0
    for j in range(k):
        subtract(step, b[j], basis[j])


@allocating_kernel
def iterate(
    basis: Array, weights: Array, b: Array, accuracy: float, limit: int, step: Array
) -> bool:
    """Conjugate gradients. Returns whether `limit` iterations cut the residual by `accuracy`."""
    k, n = basis.shape
    residual, direction, pulled = np.empty(k), np.empty(k), np.empty(n)
    for j in range(k):
        residual[j] = direction[j] = b[j]
    for i in range(n):
        step[i] = 0.0
    size = first = dot(b, b)
    for _ in range(limit):
        spread = np.dot(direction, basis)
        for i in range(n):
            pulled[i] = weights[i] * spread[i]
        length = size / dot(pulled, spread)
        subtract(step, length, spread)
        subtract(residual, length, np.dot(basis, pulled))
        previous, size = size, dot(residual, residual)
        if size <= accuracy**2 * first:
            return True
        for j in range(k):
            direction[j] = residual[j] + size / previous * direction[j]
    return False
