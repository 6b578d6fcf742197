"""Whether some direction x has every margin <z_i, x> >= 0, and not all of them 0."""

import numpy as np
from scipy.optimize import nnls

from numerics.arrays import Array
from numerics.estimators.columns import EPSILON, Columns, columns_of, power_of_two


def balanced(Z: Array) -> tuple[Array, Columns]:
    """Z with its rows scaled to one size, and its columns analysed.

    Neither separation nor rank depends on the size of a row. Columns are measured by their typical
    entry, so that one huge outlier does not turn the rest of its column into rounding.
    """
    sizes = np.sort(np.abs(Z), axis=0)
    middle = len(Z) - 1 - np.count_nonzero(sizes, axis=0) // 2
    typical = power_of_two(sizes[middle, np.arange(Z.shape[1])])
    rows = Z / power_of_two(np.abs(Z / typical).max(axis=1, keepdims=True))
    return rows, columns_of(rows)


def separating_direction(rows: Array, columns: Columns) -> tuple[Array, np.ndarray] | None:
    """A direction that separates `balanced` rows and the rows that it surely lifts, or None.

    In coordinates where the rows w_i form an orthonormal matrix, project c = sum_i w_i on the cone
    of separating directions. A unit direction d there has <c, d> = ||Wd||_1 >= 1, so the projection
    is either 0 or at least 1 long: a gap that no solver's tolerance can blur. Each row is first
    tilted towards c by its own rounding, so that margins which are 0 up to rounding count as ties.
    """
    if columns.rank == 0:
        return None
    S = columns.independent(rows)
    W = S @ columns.inverse
    rounding = 4 * EPSILON * np.linalg.norm(np.abs(S) @ np.abs(columns.inverse), axis=1)
    total = W.sum(axis=0)
    if np.linalg.norm(total) < 0.5:
        return None
    tilted = W + rounding[:, None] * total
    weights, distance = nnls(tilted.T, -total, maxiter=30 * len(W))
    if distance < 0.5:
        return None
    # The projection is what the rows that bind leave of c. Adding them up would cancel.
    binding = np.linalg.qr(tilted[weights > 0].T)[0]
    direction = total - binding @ (binding.T @ total)
    margins = W @ direction
    # Doubt generously: the caller examines the rows that are left again, on their own.
    doubt = 1e-7 * margins.max() + 1000 * rounding * (total @ direction)
    lifted = margins > np.minimum(doubt, margins.max() / 2)
    y = columns.inverse @ direction
    y[np.abs(y) < 1e-13 * np.abs(y).max()] = 0
    x = np.zeros(rows.shape[1])
    x[columns.basic] = y / columns.scale[columns.basic]
    return x, lifted
