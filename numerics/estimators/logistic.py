"""Logistic regression by maximum likelihood, with an answer also when no estimate exists."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numerics.arrays import Array, Indices, InputError, finite_array, real_array
from numerics.estimators import newton, quasi_newton
from numerics.estimators.batches import batch_shape, flattened, in_threads, serial_blas
from numerics.estimators.gram import block_length
from numerics.estimators.likelihoods import signs_of

_NEWTON_UP_TO = 25_000_000  # about the work of a Hessian; past it, L-BFGS repays its overheads


@dataclass(frozen=True)
class LogisticFit:
    """Where no estimate exists, the likelihood nears its supremum along limit + t * direction."""

    coefficients: Array  # (..., p); NaN where no estimate exists, the shortest where rank < p
    exists: NDArray[np.bool_]  # (...)
    rank: Indices  # (...), of the design
    log_likelihood: Array  # (...), the supremum
    direction: Array  # (..., p); a unit vector that leaves no margin negative, or else 0
    separated: NDArray[np.bool_]  # (..., n); the rows whose margin along `direction` is positive
    limit: Array  # (..., p); the fit to the other rows


def logistic_mle(A: ArrayLike, b: ArrayLike) -> LogisticFit:
    """The x that minimises sum_i log(1 + exp(-b_i <a_i, x>)), for A `(..., n, p)` and b `(..., n)`.

    Labels are -1/1 or 0/1. Leading axes broadcast, and no intercept is added. No minimiser exists
    exactly when some direction has every margin b_i <a_i, x> >= 0 and one positive. A margin that
    only rounding keeps from 0 counts as 0.
    """
    A, signs = real_array(A, "A", min_axes=2), signs_of(b)
    batch, (n, p) = batch_shape(A, signs), A.shape[-2:]
    designs = flattened(A, A.shape[:-2] if math.prod(A.shape[:-2]) == 1 else batch, 2)
    signs = flattened(signs, batch, 1)
    with serial_blas(signs.size * p):
        x, losses, status = _quick_fits(designs, signs)

    separated = status == newton.SEPARATED
    direction, rank = np.where(separated[:, None], x, 0), np.full(len(x), p)
    x[separated], losses[separated] = 0, 0
    lifted = np.zeros(signs.shape, bool)
    lifted[separated] = True
    hard = np.flatnonzero(status < newton.EXISTS)
    if len(hard):  # an entry that is not finite always leads here
        finite_array(A, "A")
    for k in hard:
        Z = designs[k % len(designs)] * signs[k, :, None]
        x[k], losses[k], direction[k], lifted[k], rank[k] = _careful_fit(Z)
    exists = np.count_nonzero(direction, axis=1) == 0
    if not exists.all():
        direction[~exists] /= np.hypot.reduce(direction[~exists], axis=1, keepdims=True, initial=0)
    return LogisticFit(
        coefficients=np.where(exists[:, None], x, np.nan).reshape(*batch, p),
        exists=exists.reshape(batch)[()],
        rank=rank.reshape(batch)[()],
        log_likelihood=(0 - losses).reshape(batch)[()],
        direction=direction.reshape(*batch, p),
        separated=lifted.reshape(*batch, n),
        limit=x.reshape(*batch, p),
    )


def _newton(
    A: Array,
    signs: Array,
    iterations: int = 25,
    worst_condition: float = 1e9,
    precision: float = 2e-8,
) -> tuple[Array, Array, Indices]:
    count, (n, p) = len(signs), A.shape[1:]
    x, losses, status = np.zeros((count, p)), np.zeros(count), np.full(count, newton.FAILED)
    settings = block_length(n), iterations, worst_condition, precision

    def fit(s: slice) -> None:
        newton.newton_each(
            A[s] if len(A) > 1 else A, signs[s], *settings, x[s], losses[s], status[s]
        )

    if n >= p:
        in_threads(fit, count, 10 * n * p)
    return x, losses, status


def _quick_fits(A: Array, signs: Array) -> tuple[Array, Array, Indices]:
    """The estimates, losses and statuses that Newton's method settles by itself."""
    count, (n, p) = len(signs), A.shape[1:]
    if n < 8 * p or n * (p + 8) ** 2 < _NEWTON_UP_TO:
        return _newton(A, signs)
    x, losses, status = np.zeros((count, p)), np.zeros(count), np.full(count, newton.EXISTS)
    if n >= 1000 * p:  # a fit to some of the rows then costs less than the passes that it saves
        rows = quasi_newton.spread_rows(n, max(n // 24, 2000))
        samples = flattened(A.take(rows, axis=1), (len(A),), 2)
        x, _, found = _newton(samples, flattened(signs[:, rows], (count,), 1), precision=0.01)
        x[found != newton.EXISTS] = 0
    for k in range(count):
        d, one = k % len(A), slice(k, k + 1)
        if fit := quasi_newton.minimise(A[d], signs[k], x[k]):
            x[k], losses[k] = fit
        else:
            x[one], losses[one], status[one] = _newton(A[d : d + 1], signs[one])
    return x, losses, status


def _careful_fit(Z: Array) -> tuple[Array, float, Array, NDArray[np.bool_], int]:
    """The limit, least loss, direction, separated rows and rank, for any rows z_i = b_i a_i."""
    from numerics.estimators.separation import balanced, separating_direction

    rows, columns = balanced(Z)
    zero, none = np.zeros(Z.shape[1]), np.zeros(len(Z), bool)
    if columns.rank == 0:
        return zero, len(Z) * math.log(2), zero, none, 0
    separation = separating_direction(rows, columns)
    if separation is not None:
        direction, lifted = separation
        if lifted.all():
            return zero, 0.0, direction, lifted, columns.rank
        limit, loss, further, more, _ = _careful_fit(Z[~lifted])
        if further.any():  # take so little of it that the rows already lifted stay so
            with np.errstate(divide="ignore"):
                room = np.min(rows[lifted] @ direction / np.abs(rows[lifted] @ further))
            balance = np.abs(rows @ direction).max() / np.abs(rows @ further).max()
            direction = direction + min(room / 2, balance) * further
        lifted[~lifted] = more
        return limit, loss, direction, lifted, columns.rank

    # Orthonormal columns condition the Hessian, but would mix an outlier into every coordinate.
    basis = columns.inverse if columns.condition > 1e3 else np.eye(columns.rank)
    W, ones = columns.independent(Z) @ basis, np.ones(len(Z))
    y, losses, status = _newton(flattened(W, (1,), 2), flattened(ones, (1,), 1), 1000, 1e15)
    if status[0] not in (newton.STATIONARY, newton.EXISTS):
        raise InputError(
            "the estimate exists, but double precision cannot locate it: the classes barely"
            f" overlap, or the entries of A, up to {np.abs(Z).max():.3g}, differ too widely in size"
        )
    return columns.shortest(y @ basis.T)[0], float(losses[0]), zero, none, columns.rank
