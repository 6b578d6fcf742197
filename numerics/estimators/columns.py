"""The rank of a matrix whatever the units of its columns, and which columns the others repeat."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, qr, solve_triangular

from numerics.arrays import Array, Indices

EPSILON = float(np.finfo(np.float64).eps)


def power_of_two(sizes: Array) -> Array:
    """A power of 2 within a factor 2 of each size, so that dividing by it commits no rounding."""
    return np.asarray(np.ldexp(0.5, np.frexp(sizes)[1]))


def triangular_factor(A: Array) -> Array:
    """R with R'R = A'A, by a tree of short QRs, whose rounding does not grow with the rows."""
    p = A.shape[1]
    length = max(256, 16 * p)
    while len(A) >= 2 * length:
        whole = len(A) - len(A) % length
        factors = np.asarray(np.linalg.qr(A[:whole].reshape(-1, length, p), mode="r"))
        A = np.concatenate([factors.reshape(-1, p), A[whole:]])
    return np.asarray(np.linalg.qr(A, mode="r"))


@dataclass(frozen=True)
class Columns:
    """With S = A / scale: S[:, basic] = QR, and S[:, dependent] = S[:, basic] @ combinations."""

    scale: Array
    basic: Indices
    dependent: Indices
    R: Array
    inverse: Array  # of R
    combinations: Array

    @property
    def rank(self) -> int:
        return len(self.basic)

    @property
    def condition(self) -> float:
        """An upper bound on the condition number of the basic columns, scaled to unit length."""
        lengths = np.linalg.norm(self.R, axis=0)
        return float(np.sqrt(self.rank) * np.linalg.norm(lengths[:, None] * self.inverse))

    def independent(self, A: Array) -> Array:
        """The basic columns of A, scaled."""
        return A.take(self.basic, axis=1) / self.scale[self.basic]

    def shortest(self, y: Array) -> Array:
        """For each row of y, the x of least Euclidean norm with A x = independent(A) y."""
        x = np.zeros((len(y), len(self.scale)))
        x[:, self.basic] = y / self.scale[self.basic]
        repeated = self.combinations.any(axis=1)
        if not repeated.any():
            return x
        shared = self.basic[repeated]
        T = self.combinations[repeated] * self.scale[self.dependent] / self.scale[shared, None]
        # The least solution of [I T] x = total. With its rows sorted by size and its columns
        # pivoted, QR stays accurate although the units of the columns of A differ widely.
        total, system = x[:, shared], np.concatenate([np.eye(len(T)), T.T])
        order = np.argsort(-np.abs(system).max(axis=1))
        Q, R, pivots = qr(system[order], mode="economic", pivoting=True)
        least = solve_triangular(R, total[:, pivots].T, trans="T").T @ Q.T
        x[:, np.concatenate([shared, self.dependent])[order]] = least
        x[:, shared] = total - x[:, self.dependent] @ T.T  # keeps the fit, whatever was lost above
        return x


def columns_of(A: Array, scale: Array | None = None) -> Columns:
    """Analyse a finite matrix. A column is dependent if only rounding sets it off from the rest.

    Rounding is judged in units of `scale`, by default the largest entry of each column.
    """
    if scale is None:
        scale = power_of_two(np.abs(A).max(axis=0))
    triangle = triangular_factor(A / scale)
    # Exactly unit columns would make the pivots follow rounding errors.
    lengths = power_of_two(np.linalg.norm(triangle, axis=0))
    R, pivots = qr(triangle / lengths, mode="r", pivoting=True, check_finite=False)
    tolerance = EPSILON * (64 + 4 * len(R))
    rank = int(np.count_nonzero(np.abs(np.diag(R)) > tolerance))
    head, tail = R[:rank, :rank], R[:rank, rank:]
    inverse = lapack.dtrtri(head)[0] if rank else head
    combinations = solve_triangular(head, tail, check_finite=False) if tail.size else tail
    combinations[np.abs(combinations) <= tolerance] = 0
    # Noise in a combination would let columns in huge units stand in for one in small units.
    noise = np.abs(combinations) <= tolerance * np.linalg.norm(inverse, axis=1, keepdims=True)
    for j in np.flatnonzero((noise & (combinations != 0)).any(axis=0)):
        support = ~noise[:, j]
        sparse = np.zeros(rank)
        sparse[support] = np.linalg.lstsq(head[:, support], tail[:, j], rcond=0)[0]
        if np.linalg.norm(head @ sparse - tail[:, j]) <= tolerance:
            combinations[:, j] = sparse
    pivots = pivots.astype(np.int64)
    return Columns(scale * lengths, pivots[:rank], pivots[rank:], head, inverse, combinations)
