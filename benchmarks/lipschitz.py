"""Lipschitz least squares against cvxpy with Clarabel."""

from collections.abc import Iterator
from functools import partial

import cvxpy as cp
import numpy as np
from harness import Comparison
from scipy.sparse import diags

import numerics
from numerics.arrays import Array

LIPSCHITZ, BOUND = 1.0, 0.25


def ours(x: Array, y: Array) -> Array:
    return numerics.lipschitz_least_squares(x, y, lipschitz=LIPSCHITZ, bound=BOUND).fitted


def theirs(x: Array, y: Array) -> Array:
    order = np.argsort(x)
    f = cp.Variable(len(x))
    # Plain linear limits and an expanded square spare the solver any auxiliary variables.
    steps, gaps = (
        diags([-1.0, 1.0], [0, 1], (len(x) - 1, len(x))) @ f,
        LIPSCHITZ * np.diff(x[order]),
    )
    limits = [steps <= gaps, steps >= -gaps, f <= BOUND, f >= -BOUND]
    cost = cp.sum_squares(f) - 2 * y[order] @ f
    cp.Problem(cp.Minimize(cost), limits).solve(solver=cp.CLARABEL)
    fitted = np.empty(len(x))
    fitted[order] = f.value
    return fitted


def agreement(x: Array, y: Array, mine: Array, peer: Array) -> tuple[bool, str]:
    """Ours must be feasible, and cost no more than the peer's answer once that is feasible too."""
    order = np.argsort(x)
    gaps = LIPSCHITZ * np.diff(x[order])
    excess = max((np.abs(np.diff(mine[order])) - gaps).max(), np.abs(mine).max() - BOUND)
    repaired = np.clip(peer[order], -BOUND, BOUND)
    for i, gap in enumerate(gaps):
        repaired[i + 1] = min(max(repaired[i + 1], repaired[i] - gap), repaired[i] + gap)
    saving = np.mean((repaired - mine[order]) * (repaired + mine[order] - 2 * y[order]))
    as_good = excess <= 1e-14 and saving >= -1e-14 * np.abs(y).max()
    return bool(as_good), f"mean square lower by {saving:.0e}"


def comparisons() -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    for m in (100, 1000, 10_000, 100_000):
        x = rng.random(m)
        samples = {"noisy signs": np.where(2 * rng.random(m) - 1 < np.sin(4 * x) / 4, 1.0, -1.0)}
        if m == 10_000:
            samples["alternating"] = (-1.0) ** x.argsort().argsort() * m
            samples["no noise"] = np.sin(12 * x) / 3
        for kind, y in samples.items():
            yield Comparison(
                job=f"Lipschitz least squares, m = {m:,}, {kind}",
                peer="cvxpy with Clarabel",
                ours=partial(ours, x, y),
                theirs=partial(theirs, x, y),
                agreement=partial(agreement, x, y),
                target=300,
            )
