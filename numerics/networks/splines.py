"""Compiled passes over the data for r(z), a sum of powers of z and of truncated cubes.

Each cube faces the nearer end of the data, whose mean is 0. That keeps them far from dependent.
"""

import numpy as np

from numerics.arrays import Array, compiled

ROWS = 256  # reduced at a time, within the fastest cache


@compiled(fastmath={"reassoc", "contract"})
def triangles(z: Array, root: Array, y: Array, degree: int, knots: Array) -> Array:
    """For each row of z and of knots, the R of the QR decomposition of root * [basis, y]."""
    size = degree + knots.shape[1] + 2
    found, block = np.zeros((len(z), size, size)), np.empty((size, ROWS))
    for case in range(len(z)):
        for first in range(0, len(y), ROWS):
            at, weight, target = z[case, first : first + ROWS], root[first:], y[first:]
            rows = len(at)
            for i in range(rows):
                block[0, i], block[size - 1, i] = weight[i], weight[i] * target[i]
            for k in range(degree):
                for i in range(rows):
                    block[k + 1, i] = block[k, i] * at[i]
            for k in range(knots.shape[1]):
                knot, column = knots[case, k], block[degree + 1 + k]
                side = -1.0 if knot < 0 else 1.0
                for i in range(rows):
                    past = max((at[i] - knot) * side, 0.0)
                    column[i] = weight[i] * (past * past * past)
            _absorb(found[case], block, rows)
    return found


@compiled(fastmath={"reassoc", "contract"})
def _absorb(R: Array, block: Array, rows: int) -> None:
    """Householder's reflections take more rows, which `block` holds as columns, into R."""
    for k in range(len(R)):
        v, square = block[k], 0.0
        for i in range(rows):
            square += v[i] * v[i]
        if square < 1e-290:
            continue
        length = np.sqrt(R[k, k] * R[k, k] + square)
        diagonal = -length if R[k, k] > 0 else length
        head = R[k, k] - diagonal
        R[k, k] = diagonal
        for j in range(k + 1, len(R)):
            column, product = block[j], 0.0
            for i in range(rows):
                product += v[i] * column[i]
            factor = (product + head * R[k, j]) / (diagonal * head)
            R[k, j] += factor * head
            for i in range(rows):
                column[i] += factor * v[i]


@compiled()
def profile(z: Array, degree: int, knots: Array, coefficients: Array) -> tuple[Array, Array]:
    """r(z) and r'(z)."""
    values, slopes = np.zeros(len(z)), np.zeros(len(z))
    for k in range(degree, -1, -1):
        c = coefficients[k]
        for i in range(len(z)):
            slopes[i] = slopes[i] * z[i] + values[i]
            values[i] = values[i] * z[i] + c
    for k in range(len(knots)):
        knot, c = knots[k], coefficients[degree + 1 + k]
        side = -1.0 if knot < 0 else 1.0
        for i in range(len(z)):
            past = max((z[i] - knot) * side, 0.0)
            values[i] += c * (past * past * past)
            slopes[i] += 3 * side * c * (past * past)
    return values, slopes
