"""The Legendre polynomials p_j, orthonormal on [0, 1], and their integrals over a triangle."""

from functools import lru_cache

import numpy as np

from numerics.arrays import Array

BLOCK = 8  # Zernike orders tabulated at a time, which bounds the memory


def basis(x: Array, size: int) -> Array:
    """p_0(x), ..., p_{size-1}(x) along a new last axis."""
    z, table = 2 * x.ravel() - 1, np.zeros((size + 1, x.size))
    table[1] = 1
    for j in range(1, size):
        row = np.multiply(z, table[j], out=table[j + 1])
        row += (j - 1) / j * (row - table[j - 1])
    table[1:] *= np.sqrt(2 * np.arange(size) + 1)[:, None]
    return table[1:].T.reshape(*x.shape, size)


def gauss(count: int) -> tuple[Array, Array]:
    """The nodes and weights of the Gauss rule on [0, 1]."""
    return tabulated(count)[:2]


@lru_cache(maxsize=12)
def tabulated(count: int) -> tuple[Array, Array, Array]:
    """The Gauss rule, and the first `count` polynomials at its nodes."""
    nodes = _nodes(count)
    polynomials = basis(nodes, count)
    # Christoffel's formula has positive terms only; the usual one loses digits near the ends.
    return nodes, 1 / np.square(polynomials).sum(axis=1), polynomials


def _nodes(n: int) -> Array:
    """Newton's method from Tricomi's estimate, on P_n(cos t) as a sum of cosines."""
    k = np.arange(1, n + 1)
    halves = np.append(1, np.cumprod(1 - 0.5 / k))
    waves = np.arange(n, -1, -2)
    amplitudes = (halves * halves[::-1])[: len(waves)] * np.where(waves, 2, 1)
    t = np.pi * (k[: n // 2] - 0.25) / (n + 0.5)
    t += 1 / (8 * (n + 0.5) ** 2 * np.tan(t))
    for _ in range(3):
        angles = np.outer(t, waves)
        t += np.vecdot(np.cos(angles), amplitudes) / np.vecdot(np.sin(angles), amplitudes * waves)
    lower = np.sin(t / 2) ** 2
    return np.concatenate([lower, [0.5] * (n % 2), 1 - lower[::-1]])


def triangle_integrals(coefficients: Array, size: int) -> Array:
    """The integrals of f(x, y) p_i(x) p_j(y) over y < x, for i, j < size, exactly.

    Each f in the stack is the polynomial f(x, x t) = sum of coefficients[l, k] p_l(x) p_k(t).
    The inner integral needs no quadrature. With P_j = p_j / sqrt(2j + 1) and Zernike's radial
    polynomials Z_jk(x) = R_{2j}^{2k}(sqrt x), a dilated Legendre polynomial is
    P_j(x t) = sum over k of (Z_jk(x) - Z_j,k+1(x)) P_k(t), and only the few k of f matter.
    """
    stack, degree, orders = coefficients.shape
    count = max(size, degree) + BLOCK * (degree // (2 * BLOCK) + 1)
    x, weights, polynomials = tabulated(count)
    rows = polynomials[:, :degree] @ (coefficients / np.sqrt(2 * np.arange(orders) + 1))
    rows = (rows * (x * weights)[:, None]).swapaxes(0, 1)
    steps = np.zeros((count, stack, orders + 1))  # summation by parts
    steps[..., :-1] = rows
    steps[..., 1:] -= rows

    def part(first: int) -> Array:
        block = steps[..., first : first + BLOCK]
        return block @ _zernike(count, size, first, block.shape[-1])

    inner = part(0)
    for first in range(BLOCK, min(orders + 1, size), BLOCK):
        inner[..., first:] += part(first)
    return polynomials[:, :size].T @ inner.swapaxes(0, 1)


@lru_cache(maxsize=3)
def _zernike(count: int, size: int, first: int, orders: int) -> Array:
    """sqrt(2j + 1) Z_jk at the Gauss nodes, as [node, k - first, j - first].

    It is 0 for j < k, and then follows Kintner's recurrence in j.
    """
    x = gauss(count)[0]
    j = np.arange(first, size)[:, None, None]
    k = np.arange(first, first + orders)[:, None]
    divisor = np.where((j > k) & (j > 1), (j * j - k * k) * (j - 1.0), np.inf)
    table = (2 * j - 1) * 2 * j * (j - 1) / divisor * x
    table -= (2 * j - 1) * (k * k + j * (j - 1)) / divisor
    memory = j * (j + k - 1) * (j - k - 1) / divisor
    if first == 0 and size > 1:
        table[1, 0] = 2 * x - 1  # where the recurrence is 0/0
    last = before = np.zeros((orders, count))
    for n, row in enumerate(table):
        row *= last
        row -= memory[n] * before
        if n < orders:
            row[n] = x ** (first + n)
        last, before = row, last
    table *= np.sqrt(2 * j + 1)
    return np.ascontiguousarray(table.transpose(2, 1, 0))
