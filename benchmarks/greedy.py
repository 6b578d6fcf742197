"""The greedy algorithms beside SPAMS, scikit-learn and a loop around L-BFGS-B."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from harness import Comparison
from scipy.optimize import minimize

from numerics.arrays import Array
from numerics.greedy import GreedyRun, norming_functional, unit_atoms, wcga


def _problem(n: int, atoms: int, count: int, terms: int, norm: float = 2) -> tuple[Array, Array]:
    """A Gaussian dictionary, and noisy combinations of `terms` atoms."""
    rng = np.random.default_rng(0)
    dictionary = unit_atoms(rng.standard_normal((n, atoms)), norm=norm)
    weights = np.zeros((count, atoms))
    weights[:, :terms] = rng.standard_normal((count, terms))
    signals = rng.permuted(weights, axis=1) @ dictionary.T
    return dictionary, signals + 0.1 * signals.std() * rng.standard_normal((count, n))


def _same_coefficients(ours: GreedyRun, theirs: Array) -> tuple[bool, str]:
    rows = np.atleast_2d(theirs.T)
    gap = np.abs(ours.coefficients[: len(rows)] - rows).max()
    return bool(gap < 1e-9), f"coefficients agree to {gap:.0e}"


def _like_spams(
    dictionary: Array, targets: Array, ours: GreedyRun, theirs: Any
) -> tuple[bool, str]:
    # SPAMS takes the atom that lowers the error most, not the one of largest score. That is
    # another algorithm, so its errors can only be near ours.
    errors = np.linalg.norm(targets - (dictionary @ theirs).T, axis=1)
    ratio = np.median(ours.residual_norms[:, -1] / errors)
    return bool(ratio < 1.02), f"median error {ratio:.3f} of that of SPAMS, which selects otherwise"


def _lbfgs_loop(dictionary: Array, f: Array, steps: int, norm: float) -> float:
    """The WCGA as one would write it with scipy, warm-started. Returns the last error."""

    def objective(weights: Array, atoms: Array) -> tuple[float, Array]:
        residual = f - atoms @ weights
        slope = np.copysign(np.abs(residual) ** (norm - 1), residual)
        length = (slope @ residual) ** (1 / norm)
        return length, -(slope @ atoms) / length ** (norm - 1)

    chosen: list[int] = []
    weights, residual = np.zeros(0), f
    for _ in range(steps):
        chosen.append(int(np.abs(norming_functional(residual, norm=norm) @ dictionary).argmax()))
        atoms = dictionary[:, chosen]
        options = {"ftol": 1e-13, "gtol": 1e-9}
        start = np.append(weights, 0)
        weights = minimize(objective, start, (atoms,), "L-BFGS-B", jac=True, options=options).x
        residual = f - atoms @ weights
    return float(np.linalg.norm(residual, norm))


def _no_larger(ours: GreedyRun, theirs: float) -> tuple[bool, str]:
    excess = theirs / ours.residual_norms[-1] - 1
    return bool(excess > -1e-12), f"the peer's error is larger by a share of {excess:.0e}"


def comparisons() -> Iterator[Comparison]:
    import spams
    from sklearn.linear_model import orthogonal_mp

    for n, atoms, count, steps in [(256, 1024, 2000, 32), (64, 256, 20_000, 8)]:
        dictionary, targets = _problem(n, atoms, count, steps)
        job = f"orthogonal greedy, {n} × {atoms}, {count} targets, {steps} steps"
        ours = partial(wcga, dictionary, targets, steps)
        theirs = partial(spams.omp, targets.T, np.asfortranarray(dictionary), L=steps)
        yield Comparison(job, "SPAMS", ours, theirs, partial(_like_spams, dictionary, targets))
        some = targets[: count // 4].T
        theirs = partial(orthogonal_mp, dictionary, some, n_nonzero_coefs=steps, precompute=True)
        yield Comparison(job, "scikit-learn", ours, theirs, _same_coefficients, 20, share=0.25)

    for n, atoms, steps in [(2048, 8192, 256), (512, 2048, 64)]:
        dictionary, targets = _problem(n, atoms, 1, steps)
        yield Comparison(
            f"orthogonal greedy, {n} × {atoms}, one target, {steps} steps",
            "scikit-learn",
            partial(wcga, dictionary, targets, steps),
            partial(orthogonal_mp, dictionary, targets[0], n_nonzero_coefs=steps),
            _same_coefficients,
            10,
        )

    shapes = [(256, 1024, 50, 1.5), (256, 1024, 50, 4), (32, 64, 10, 1.5), (1024, 2048, 128, 4)]
    for n, atoms, steps, norm in shapes:
        dictionary, (f,) = _problem(n, atoms, 1, steps, norm)
        yield Comparison(
            f"WCGA in l_{norm}, {n} × {atoms}, {steps} steps",
            "a warm-started L-BFGS-B loop",
            partial(wcga, dictionary, f, steps, norm=norm),
            partial(_lbfgs_loop, dictionary, f, steps, norm),
            _no_larger,
            3,
        )
