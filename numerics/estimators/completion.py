"""Minimise Tr(ST) - log det T over the matrices T that are zero off a graph, by Newton's method.

The objective is self-concordant. So a Newton decrement below 1, anywhere, proves that a minimiser
exists; and where none exists the decrement never falls below 1, while T runs off to infinity.
"""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import cho_solve

from numerics.arrays import Array, Indices, InputError

MAX_ENTRIES = 4000  # variables and edges together: the order of Newton's system
_WORST_CONDITION = 1e7  # of T; that of Newton's system is its square


def free_entries(edges: Iterable[tuple[int, int]], p: int) -> Indices | None:
    """The rows and columns of the diagonal and of each edge, or None for the complete graph."""
    pairs = {(j, j) for j in range(p)}
    for edge in edges:
        ends = np.asarray(edge)
        if ends.shape != (2,) or ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= p:
            raise InputError(f"an edge must be two column numbers from 0 to {p - 1}, got {edge!r}")
        pairs.add((int(ends.min()), int(ends.max())))
    if len(pairs) == p * (p + 1) // 2:
        return None
    if len(pairs) > MAX_ENTRIES:
        raise InputError(f"variables and edges may number {MAX_ENTRIES} in all, got {len(pairs)}")
    return np.array(sorted(pairs)).T


def fit_graph(S: Array, entries: Indices, *, singular: bool) -> Array:
    """The minimiser, or NaN. It can be missing only if S is `singular`."""
    spreads = np.sqrt(np.diag(S))
    units = np.outer(spreads, spreads)
    T = _newton(S / units, *entries) if spreads.all() else None
    if T is not None:
        return np.asarray(T / units)
    if not singular:
        raise InputError(
            "the estimate exists, but neighbours in the graph are so nearly collinear that its"
            f" condition number passes the limit of {_WORST_CONDITION:.0e}; drop one of them"
        )
    return np.full(S.shape, np.nan)


def _newton(S: Array, i: Indices, j: Indices) -> Array | None:
    T, previous = np.eye(len(S)), np.inf
    for _ in range(200):
        values, vectors = np.linalg.eigh(T)
        if values[-1] > _WORST_CONDITION * values[0]:
            return None
        root = vectors / np.sqrt(values)
        W = root @ root.T
        # In the basis e_i e_j' + e_j e_i', both halved.
        descent = (W - S)[i, j]
        left, right = W.take(i, axis=1), W.take(j, axis=1)
        hessian = left[i] * right[j]
        hessian += right[i] * left[j]
        try:
            # numpy's, since scipy's BLAS has threads of its own, and the two would fight.
            factor = np.linalg.cholesky(hessian.T).T
        except np.linalg.LinAlgError:
            return None
        step = np.zeros(S.shape)
        step[i, j] = cho_solve((factor, False), descent, check_finite=False)
        step += step.T
        rates = np.linalg.eigvalsh(root.T @ step @ root)
        decrement = float(np.linalg.norm(rates))
        if decrement < 1e-8 or previous <= decrement < 1e-3:  # converged, or down to rounding
            return T + step
        # The objective along the step is known from the rates. 1/(1 + decrement) always descends.
        lengths = np.geomspace(1 / (1 + decrement), 1, 8)
        lengths = lengths[lengths * rates[0] >= min(-0.9, lengths[0] * rates[0])]
        changes = lengths * np.sum(S * step) - np.log1p(np.outer(lengths, rates)).sum(axis=1)
        T = T + (lengths[np.argmin(changes)] if decrement > 0.25 else 1.0) * step
        previous = decrement
    return None
