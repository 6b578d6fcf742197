"""Two measures of how sparse one target is: its atomic norm, and its best m-term error."""

from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, Indices, InputError, binary_scale

from .inputs import checked_norm, checked_problem, checked_steps
from .norms import lp_norm, unit_atoms
from .projection import chebyshev_projection, projected, spanned

MAX_PROGRAMME = 2_000_000  # entries of the dictionary
MAX_SEARCH = 10**10  # in multiplications, roughly


@dataclass(frozen=True)
class AtomicNorm:
    """`coefficients` attain `value`, and a dual solution shows that none go below `lower`."""

    value: float
    lower: float
    coefficients: Array


@dataclass(frozen=True)
class BestTerms:
    error: float
    support: Indices
    coefficients: Array


def _one_target(dictionary: ArrayLike, target: ArrayLike) -> tuple[Array, Array]:
    columns, f = checked_problem(dictionary, target)
    if f.ndim != 1:
        raise InputError(f"target must be one vector, got shape {f.shape}")
    return columns, f


def atomic_norm(dictionary: ArrayLike, target: ArrayLike, *, norm: float = 2) -> AtomicNorm:
    """The least B with target/B in the convex hull of the ± atoms, each scaled to l_norm norm 1.

    Outside the span of the atoms it is infinite, and the coefficients are NaN.
    """
    from scipy.optimize import linprog

    columns, f = _one_target(dictionary, target)
    if columns.size > MAX_PROGRAMME:
        raise InputError(
            f"the dictionary may have at most {MAX_PROGRAMME:,} entries, got {columns.size:,}"
        )
    units, size, scale = unit_atoms(columns, norm=norm), columns.shape[1], float(binary_scale(f))
    if not f.any():
        return AtomicNorm(0.0, 0.0, np.zeros(size))
    # Orthonormal constraints keep the solver's absolute tolerances meaningful.
    left, singular, right = np.linalg.svd(units, full_matrices=False)
    rounding = 8 * max(units.shape) * np.finfo(float).eps
    rank = np.count_nonzero(singular > rounding * singular[0])
    rows, levels = right[:rank], (f / scale) @ left[:, :rank] / singular[:rank]
    reach = float(np.linalg.norm(levels))
    outside = np.linalg.norm(f / scale - units @ (levels @ rows))
    # LAPACK's factors reproduce a matrix only to about a hundred times the machine precision.
    if rank < len(units) and outside > 32 * rounding * (1 + singular[0] * reach):
        return AtomicNorm(np.inf, np.inf, np.full(size, np.nan))
    tolerances = {f"{side}_feasibility_tolerance": 1e-10 for side in ("primal", "dual")}
    solution = linprog(
        np.ones(2 * size),
        A_eq=np.hstack([rows, -rows]),
        b_eq=levels / reach,
        options={"presolve": False, **tolerances},
    )
    if not solution.success:
        raise InputError(f"the linear programme for the atomic norm failed: {solution.message}")
    weights = (solution.x[:size] - solution.x[size:]) * reach
    weights += (levels - rows @ weights) @ rows
    dual, lengths = solution.eqlin.marginals, lp_norm(columns.T, norm=norm)
    value = float(np.abs(weights).sum() * scale)
    lower = float(dual @ levels / np.abs(dual @ rows).max() * scale)
    return AtomicNorm(value, min(lower, value), weights * scale / np.where(lengths > 0, lengths, 1))


def best_m_term(
    dictionary: ArrayLike, target: ArrayLike, terms: int, *, norm: float = 2
) -> BestTerms:
    """sigma_m: the least error in l_norm of any combination of `terms` atoms, by trying all."""
    columns, f = _one_target(dictionary, target)
    norm, (n, size) = checked_norm(norm), columns.shape
    m, units = min(checked_steps(terms, name="terms"), size), unit_atoms(columns, norm=norm).T
    cost = (n + 30) * (m + 3) ** 2 if norm == 2 else 10 * (n + 30) * (m * m + 100)
    if comb(size, m) * cost > MAX_SEARCH:
        raise InputError(
            f"there are too many ways to choose {m} of {size} atoms: "
            f"at this size and norm at most {MAX_SEARCH // cost:,} can be tried"
        )
    coefficients = np.zeros(size)
    if m == 0:
        return BestTerms(float(lp_norm(f, norm=norm)), np.zeros(0, np.int64), coefficients)
    supports = np.fromiter(combinations(range(size), m), np.dtype((np.int64, m)))
    scaled, errors = f / binary_scale(f), []
    for block in np.array_split(supports, min(len(supports), 1 + supports.size * n // 2**18)):
        copies = np.tile(scaled, (len(block), 1))
        span, _ = spanned([units[j] for j in block.T], copies)
        errors.append((span if norm == 2 else projected(copies, span, norm)).errors)
    support = supports[np.argmin(np.concatenate(errors))].copy()
    best = chebyshev_projection(columns[:, support], f, norm=norm)
    coefficients[support] = best.coefficients
    return BestTerms(float(best.residual_norms), support, coefficients)
