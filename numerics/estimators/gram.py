"""Compiled kernels that form, factor and solve with a Gram matrix A'A.

Rows are taken a block at a time and transposed, so that every inner loop is long and contiguous
even when A has three columns. Only lower triangles are used.
"""

import llvmlite.binding
import numpy as np
from numba import types
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

from numerics.arrays import Array, compiled

Integers = NDArray[np.int32]
# Sums may be reordered, but NaN and infinity keep their meaning: they signal bad input.
REORDER = {"reassoc", "contract"}
# With fewer columns than these, the loops below are faster than a call to the library.
_BLAS_FROM = 64
_LAPACK_FROM = 16


def _routine(library: str, name: str, arguments: int) -> types.ExternalFunction:
    """One of scipy's Fortran routines, linked by name so that its callers can be cached."""
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    llvmlite.binding.add_symbol(f"estimators_{name}", address)
    return types.ExternalFunction(f"estimators_{name}", types.void(*[types.voidptr] * arguments))


_dsyrk = _routine("blas", "dsyrk", 10)
_dpotrf = _routine("lapack", "dpotrf", 5)
_dtrtri = _routine("lapack", "dtrtri", 6)
# Fortran takes every argument by address, and sees our lower triangle as its upper one.
_UPPER = np.frombuffer(b"U", np.uint8)
_TRANSPOSED = np.frombuffer(b"T", np.uint8)
_NOT_UNIT = np.frombuffer(b"N", np.uint8)
_ONE = np.ones(1)


def block_length(n: int) -> int:
    """The rows in a block: near-equal shares of n that fit the cache and fill vector registers."""
    blocks = -(-n // 256)
    return 16 * (-(-n // (16 * blocks)) | (blocks > 1))  # odd, since powers of 2 collide in cache


@compiled(fastmath=REORDER)
def add_gram(block: Array, gram: Array, integers: Integers) -> None:
    """gram += block block'. `integers` is int32 workspace of length 3."""
    p, length = block.shape
    if p >= _BLAS_FROM:
        integers[0], integers[1] = p, length
        order, inner, one = integers.ctypes, integers[1:].ctypes, _ONE.ctypes
        upper, transposed = _UPPER.ctypes, _TRANSPOSED.ctypes
        _dsyrk(upper, transposed, order, inner, one, block.ctypes, inner, one, gram.ctypes, order)
        return
    # Tiles of 3 by 3 fill the registers, and take nine products from six loads.
    for j in range(0, p, 3):
        j1, j2 = min(j + 1, p - 1), min(j + 2, p - 1)
        for k in range(0, j + 1, 3):
            k1, k2 = min(k + 1, p - 1), min(k + 2, p - 1)
            ad = ae = af = bd = be = bf = cd = ce = cf = 0.0
            for i in range(length):
                a, b, c = block[j, i], block[j1, i], block[j2, i]
                d, e, f = block[k, i], block[k1, i], block[k2, i]
                ad, ae, af = ad + a * d, ae + a * e, af + a * f
                bd, be, bf = bd + b * d, be + b * e, bf + b * f
                cd, ce, cf = cd + c * d, ce + c * e, cf + c * f
            tile = (ad, ae, af), (bd, be, bf), (cd, ce, cf)
            for row in range(min(3, p - j)):
                for column in range(min(3, j + row + 1 - k)):
                    gram[j + row, k + column] += tile[row][column]


@compiled(error_model="numpy")
def factor(gram: Array, p: int, work: Array, integers: Integers) -> float:
    """Overwrite the leading p by p block of `gram` with its Cholesky factor L.

    Returns an estimate of the norm of its inverse when scaled to a unit diagonal: about the squared
    condition of A, whatever the units of its columns. It is infinite if the factorisation fails
    or the entries are out of safe range. `work` is 2 by p.
    """
    for j in range(p):
        if not 1e-200 < gram[j, j] < 1e200:
            return np.inf
        work[0, j] = np.sqrt(gram[j, j])
    if p >= _LAPACK_FROM:
        integers[0], integers[1] = p, len(gram)
        order, stride = integers.ctypes, integers[1:].ctypes
        _dpotrf(_UPPER.ctypes, order, gram.ctypes, stride, integers[2:].ctypes)
        if integers[2] != 0:
            return np.inf
    else:
        for k in range(p):
            for j in range(k, p):
                rest = gram[j, k]
                for i in range(k):
                    rest -= gram[j, i] * gram[k, i]
                if j == k and not rest > 0:
                    return np.inf
                gram[j, k] = np.sqrt(rest) if j == k else rest / gram[k, k]
    # LINPACK's estimate: solve against the signs that make the solution grow.
    y, before, after = work[1], 0.0, 0.0
    for j in range(p):
        known = 0.0
        for i in range(j):
            known += gram[j, i] * y[i]
        y[j] = (work[0, j] + abs(known)) / gram[j, j] * (-1.0 if known > 0 else 1.0)
        before += y[j] ** 2
    _back_substitute(gram, y)
    for j in range(p):
        after += (y[j] * work[0, j]) ** 2
    return after / before


@compiled(error_model="numpy")
def _back_substitute(L: Array, y: Array) -> None:
    for j in range(len(y) - 1, -1, -1):
        y[j] = known = y[j] / L[j, j]
        for i in range(j):
            y[i] -= L[j, i] * known


@compiled(error_model="numpy")
def invert_each(grams: Array, inverses: Array, conditions: Array) -> None:
    """`factor` a batch, and put the inverse of each L that exists in `inverses`, which are 0."""
    p = grams.shape[1]
    work, integers = np.empty((2, p)), np.empty(3, np.int32)
    for k in range(len(grams)):
        conditions[k] = factor(grams[k], p, work, integers)
        if not conditions[k] < np.inf:
            continue
        if p >= _LAPACK_FROM:
            for j in range(p):
                for i in range(j + 1):
                    inverses[k, j, i] = grams[k, j, i]
            order, info = integers.ctypes, integers[2:].ctypes  # `factor` left p in the first
            _dtrtri(_UPPER.ctypes, _NOT_UNIT.ctypes, order, inverses[k].ctypes, order, info)
        else:
            for j in range(p):
                inverses[k, j, j] = 1.0
                _back_substitute(grams[k], inverses[k, j, : j + 1])


@compiled(fastmath=REORDER, error_model="numpy")
def solve(L: Array, g: Array) -> float:
    """Overwrite g with (LL')^(-1) g, and return the inner product of the two."""
    energy = 0.0
    for j in range(len(g)):
        rest = g[j]
        for i in range(j):
            rest -= L[j, i] * g[i]
        g[j] = rest / L[j, j]
        energy += g[j] ** 2
    _back_substitute(L, g)
    return energy
