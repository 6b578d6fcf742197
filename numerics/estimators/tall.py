"""The logistic loss and its gradient for very many rows, in one pass over the data."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from numerics.arrays import Array, compiled
from numerics.estimators.batches import in_threads
from numerics.estimators.gram import REORDER
from numerics.estimators.newton import block_loss, weigh

_CHUNK = 1024  # rows summed apart, so that the total does not depend on the number of threads
_BLOCK = 64  # rows that stay in the fastest cache between their two uses


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(context: Any, address: Any) -> Any:
    """Ask for the cache line at an address. It is only a hint, so any address is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, integer = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), *map(integer, (0, 2, 1))])

    return types.void(types.intp), emit


@compiled(inline="always")
def _fetch(A: Array, row: int) -> None:
    """Start to load two rows, so that memory is never idle while we compute."""
    for byte in range(0, 2 * A.strides[0], 64):
        _prefetch(np.intp(A.ctypes.data) + row * A.strides[0] + byte)


@compiled(fastmath=REORDER)
def _sweep(A: Array, signs: Array, x: Array, first: int, sums: Array) -> None:
    """Fill each row of `sums` with the gradient and the loss of one chunk, from chunk `first`."""
    p = len(x)
    margins, q, roots = np.zeros(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK)
    for chunk in range(len(sums)):
        begin, total = (first + chunk) * _CHUNK, sums[chunk]
        for start in range(begin, min(begin + _CHUNK, len(A)), _BLOCK):
            rows, labels = A[start : start + _BLOCK], signs[start : start + _BLOCK]
            last = len(rows) - 1
            # Four rows at a time share their loads of x and of the total.
            for i in range(0, last + 1, 4):
                a, b = rows[i], rows[min(i + 1, last)]
                c, d = rows[min(i + 2, last)], rows[min(i + 3, last)]
                _fetch(A, start + _BLOCK + i // 2)
                s = t = u = v = 0.0
                for j in range(p):
                    s, t, u, v = s + a[j] * x[j], t + b[j] * x[j], u + c[j] * x[j], v + d[j] * x[j]
                margins[i], margins[i + 1], margins[i + 2], margins[i + 3] = s, t, u, v
            for i in range(last + 1):
                margins[i] *= labels[i]
            weigh(margins, q, roots)
            total[p] += block_loss(margins, q, last + 1)
            for i in range(last + 1):
                q[i] *= labels[i]
            for i in range(last + 1, _BLOCK):
                q[i] = 0.0
            for i in range(0, last + 1, 4):
                a, b = rows[i], rows[min(i + 1, last)]
                c, d = rows[min(i + 2, last)], rows[min(i + 3, last)]
                _fetch(A, start + _BLOCK + (_BLOCK + i) // 2)
                s, t, u, v = q[i], q[i + 1], q[i + 2], q[i + 3]
                for j in range(p):
                    total[j] -= s * a[j] + t * b[j] + u * c[j] + v * d[j]


def gradient_and_loss(A: Array, signs: Array, x: Array) -> tuple[Array, float]:
    sums = np.zeros((-(-len(A) // _CHUNK), len(x) + 1))
    in_threads(lambda s: _sweep(A, signs, x, s.start, sums[s]), len(sums), _CHUNK * len(x))
    total = sums.sum(axis=0)
    return total[:-1], float(total[-1])
