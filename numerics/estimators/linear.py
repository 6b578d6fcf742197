"""Ordinary least squares, for one design or a batch."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, Indices, finite_array, real_array
from numerics.estimators.batches import batch_shape, flattened, in_threads, serial_blas
from numerics.estimators.columns import columns_of, power_of_two
from numerics.estimators.gram import block_length
from numerics.estimators.normal_equations import refine, solve_each


@dataclass(frozen=True)
class LeastSquares:
    """Where `rank` is less than p the minimiser is not unique, and this is the shortest one."""

    coefficients: Array  # (..., p)
    rank: Indices  # (...)

    @property
    def unique(self) -> np.ndarray:
        return self.rank == self.coefficients.shape[-1]  # type: ignore[no-any-return]


def least_squares(A: ArrayLike, b: ArrayLike) -> LeastSquares:
    """The x that minimises ||b - Ax||, for designs `(..., n, p)` and responses `(..., n)`.

    Leading axes broadcast, and no intercept is added. The rank does not depend on the units of the
    columns: a column counts as dependent only if rounding alone sets it off from the others.
    """
    A, b = real_array(A, "A", min_axes=2), real_array(b, "b", min_axes=1)
    batch, (n, p) = batch_shape(A, b), A.shape[-2:]
    responses = flattened(b, batch, 1)
    count = len(responses)
    x, rank = np.full((count, p), np.nan), np.full(count, p)
    if count > 1 and math.prod(A.shape[:-2]) == 1:
        finite_array(b, "b")
        x, rank[:] = _by_qr(finite_array(A, "A").reshape(n, p), responses)
    else:
        designs, length = flattened(A, batch, 2), block_length(n)
        if n >= p:
            with serial_blas(count * n * p):
                in_threads(
                    lambda s: solve_each(designs[s], responses[s], length, x[s]), count, n * p
                )
        hard = np.flatnonzero(np.isnan(x[:, 0]))
        if len(hard):  # an entry that is not finite always leads here
            finite_array(A, "A"), finite_array(b, "b")
        for k in hard:
            x[k : k + 1], rank[k] = _by_qr(designs[k], responses[k : k + 1])
    return LeastSquares(x.reshape(*batch, p), rank.reshape(batch)[()])


def _by_qr(A: Array, responses: Array) -> tuple[Array, int]:
    """The shortest minimiser for each row of `responses`, and the rank, for any finite design."""
    columns = columns_of(A)
    S, inverse, condition = columns.independent(A), columns.inverse, columns.condition
    units = power_of_two(np.maximum(responses.max(axis=1), -responses.min(axis=1)))[:, None]
    if np.abs(np.log2(units)).max() > 100:
        responses = responses / units
    else:
        units = np.ones_like(units)
    y = responses @ S @ inverse @ inverse.T
    if condition > 100 * columns.rank:
        S, responses = flattened(S, (), 2)[0], flattened(responses, (len(y),), 1)
        L, work = np.ascontiguousarray(columns.R.T), np.empty((2, columns.rank))
        for b, x in zip(responses, y, strict=True):
            refine(S, b, L, condition**2, x, work)
    elif condition > 2 * columns.rank:
        y += (responses - y @ S.T) @ S @ inverse @ inverse.T
    return columns.shortest(y * units), columns.rank
