"""Compiled kernels that solve the normal equations, and refine their solution."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from numerics.arrays import Array, Indices, compiled
from numerics.estimators.gram import add_gram, factor, solve

# In terms of the squared condition number. Below the first, the normal equations are as accurate
# as QR. Beyond the second, their factor is too poor to refine with.
_REFINE_FROM = 8.0
_TRUST_UP_TO = 1e11


@intrinsic  # type: ignore[untyped-decorator]
def _fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    """a*b + c with one rounding."""
    return a(a, b, c), lambda context, builder, signature, arguments: builder.fma(*arguments)


@compiled(inline="always")
def _add_product(high: float, low: float, a: float, b: float) -> tuple[float, float]:
    """(high + low) + a*b, with the rounding errors of the product and the sum kept in `low`."""
    product = a * b
    total = high + product
    part = total - high
    return total, low + ((high - (total - part)) + (product - part) + _fma(a, b, -product))


@compiled(error_model="numpy")
def _refine(A: Array, b: Array, L: Array, condition: float, x: Array, work: Array) -> None:
    """Improve x in place, given LL' close to A'A, and the squared condition number of A.

    A'(b - Ax) is computed to twice the working precision, so that neither the condition of A nor a
    large residual limits the accuracy of x. `work` is 2 by p.
    """
    n, p = A.shape
    step, errors = work[0], work[1]
    size, previous = 0.0, np.inf
    for _ in range(30):
        for j in range(p):
            step[j] = errors[j] = 0.0
        for i in range(n):
            high, low = b[i], 0.0
            for j in range(p):
                high, low = _add_product(high, low, -A[i, j], x[j])
            high, low = _add_product(high, 0.0, low, 1.0)
            for j in range(p):
                step[j], errors[j] = _add_product(step[j], errors[j] + A[i, j] * low, A[i, j], high)
        for j in range(p):
            step[j] += errors[j]
        energy = solve(L, step)
        for j in range(p):
            x[j] += step[j]
            size = max(size, (x[j] * L[j, j]) ** 2)
        # Either the next step would be lost in rounding, or this one was.
        if energy * condition**3 <= size or not energy < previous / 4:
            return
        previous = energy


@compiled()
def refine_each(
    A: Array, which: Indices, b: Array, L: Array, conditions: Array, rows: Indices, x: Array
) -> None:
    """Refine x[k] for k in `rows`. The design of b[k], its factor and condition are `which[k]`."""
    work = np.empty((2, A.shape[2]))
    for k in rows:
        _refine(A[which[k]], b[k], L[which[k]], conditions[which[k]], x[k], work)


@compiled(error_model="numpy")
def solve_each(A: Array, which: Indices, b: Array, length: int, x: Array) -> None:
    """Least squares for each b[k] on A[which[k]]. x[k] is NaN where the design needs more care."""
    n, p = A.shape[1:]
    block, gram = np.empty((p + 1, length)), np.empty((p + 1, p + 1))
    work, integers = np.empty((2, p)), np.empty(3, np.int32)
    for k in range(len(b)):
        gram.fill(0.0)
        for start in range(0, n, length):
            rows, responses = A[which[k], start : start + length], b[k, start : start + length]
            for i in range(len(rows)):
                block[p, i] = responses[i]
                for j in range(p):
                    block[j, i] = rows[i, j]
            if k == 0 or n > length:
                for j in range(p + 1):
                    for i in range(len(rows), length):
                        block[j, i] = 0.0
            add_gram(block, gram, integers)
        condition = factor(gram, p, work, integers)
        trusted = condition < _TRUST_UP_TO and 1e-200 < gram[p, p] < 1e200
        for j in range(p):
            x[k, j] = gram[p, j] if trusted else np.nan
        if trusted:
            solve(gram, x[k])
            if condition > _REFINE_FROM:
                _refine(A[which[k]], b[k], gram, condition, x[k], work)
