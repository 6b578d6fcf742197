"""The Legendre polynomials p_j, orthonormal on [0, 1], and their integrals over a triangle."""

from functools import lru_cache

import numpy as np
from numpy.polynomial import legendre

from numerics.arrays import Array

BLOCK = 8  # Zernike orders tabulated at a time, which bounds the memory


def basis(x: Array, size: int) -> Array:
    """p_0(x), ..., p_{size-1}(x) along a new last axis."""
    values = legendre.legvander(2 * x - 1, size - 1) * np.sqrt(2 * np.arange(size) + 1)
    return np.asarray(values, dtype=np.float64).reshape(*x.shape, size)


@lru_cache(maxsize=32)
def gauss(count: int) -> tuple[Array, Array]:
    """The nodes and weights of the Gauss rule on [0, 1]."""
    nodes = (legendre.leggauss(count)[0] + 1) / 2
    # Christoffel's formula has positive terms only; numpy's weights lose digits near the ends.
    return nodes, 1 / np.square(basis(nodes, count)).sum(axis=1)


@lru_cache(maxsize=8)
def basis_at_nodes(count: int, size: int) -> Array:
    return basis(gauss(count)[0], size)


def triangle_integrals(coefficients: Array, size: int) -> Array:
    """The integrals of f(x, y) p_i(x) p_j(y) over y < x, for i, j < size, exactly.

    Each f in the stack is the polynomial f(x, x t) = sum of coefficients[l, k] p_l(x) p_k(t).
    The inner integral needs no quadrature. With P_j = p_j / sqrt(2j + 1) and Zernike's radial
    polynomials Z_jk(x) = R_{2j}^{2k}(sqrt x), a dilated Legendre polynomial is
    P_j(x t) = sum over k of (Z_jk(x) - Z_j,k+1(x)) P_k(t), and only the few k of f matter.
    """
    stack, degree, orders = coefficients.shape
    count = size + BLOCK * (degree // (2 * BLOCK) + 1)
    x, weights = gauss(count)
    polynomials = basis_at_nodes(count, max(size, degree))
    rows = polynomials[:, :degree] @ (coefficients / np.sqrt(2 * np.arange(orders) + 1))
    padded = np.zeros((count, stack, BLOCK * (orders // BLOCK + 1)))
    padded[..., :orders] = rows.swapaxes(0, 1)
    steps = np.diff(padded, prepend=0)  # summation by parts
    inner = np.zeros((count, stack, size))
    for first in range(0, min(orders + 1, size), BLOCK):
        inner += steps[..., first : first + BLOCK] @ _zernike(count, size, first)
    inner *= (x * weights)[:, None, None] * np.sqrt(2 * np.arange(size) + 1)
    return polynomials[:, :size].T @ inner.swapaxes(0, 1)


@lru_cache(maxsize=2)
def _zernike(count: int, size: int, first: int) -> Array:
    """Z_jk at the Gauss nodes, as [node, k - first, j], by Kintner's recurrence in j."""
    x = gauss(count)[0]
    j = np.arange(size)[:, None, None]
    k = np.arange(first, first + BLOCK)[:, None]
    divisor = np.where((j > k) & (j > 1), (j * j - k * k) * (j - 1.0), np.inf)
    slope = (2 * j - 1) * 2 * j * (j - 1) / divisor
    shift = -(2 * j - 1) * (k * k + j * (j - 1)) / divisor
    memory = j * (j + k - 1) * (j - k - 1) / divisor
    slope[1, k == 0], shift[1, k == 0] = 2, -1  # Z_10 = 2x - 1, where the recurrence is 0/0
    table = np.zeros((size, BLOCK, count))
    for n in range(first, size):
        table[n] = (slope[n] * x + shift[n]) * table[n - 1] - memory[n] * table[n - 2]
        if n < first + BLOCK:
            table[n, n - first] = x**n
    return np.ascontiguousarray(table.transpose(2, 1, 0))
