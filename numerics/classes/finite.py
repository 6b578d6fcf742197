"""A user's own finite set of step functions or vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, finite_array

from .common import Enclosure, between, cells, columns, count, totals


@dataclass(frozen=True, eq=False)
class FiniteSet:
    """One function a row of `values`, constant on each of K equal cells of [0, 1].

    `norm` is infinity, or 2 for L_2[0, 1]: the Euclidean norm of a row over sqrt(K).
    """

    values: Array
    norm: float = np.inf

    def __post_init__(self) -> None:
        values = finite_array(self.values, "values").copy()
        if values.ndim != 2 or values.size == 0:
            raise InputError(f"values must hold one function a row, got shape {values.shape}")
        if self.norm not in (2, np.inf):
            raise InputError(f"norm must be 2 or infinity, got {self.norm}")
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    @property
    def bound(self) -> float:
        """The largest uniform norm of a member."""
        return float(np.abs(self.values).max())

    def _norms(self, rows: Array) -> Array:
        unit = self.bound or 1.0  # so that squares neither overflow nor vanish
        scale = unit / rows.shape[1] ** (1 / self.norm)
        return np.asarray(scale * np.linalg.norm(rows / unit, self.norm, axis=1))

    def _cover(self, n: int) -> tuple[list[int], float]:
        """Up to 2^n members, each the farthest from those before it, and their covering radius."""
        chosen, distances = list[int](), np.full(len(self.values), np.inf)
        while len(chosen).bit_length() <= count(n, "n") and distances.max() > 0:
            chosen.append(int(distances.argmax()))
            distances = np.minimum(distances, self._norms(self.values - self.values[chosen[-1]]))
        return chosen, float(distances.max())

    def entropy(self, n: int) -> Enclosure:
        """eps_n, within a factor 2: the centres and the farthest member are a radius apart."""
        radius = self._cover(n)[1]
        return between(radius / 2, radius)

    def width(self, n: int) -> Enclosure:
        """d_n. The top singular subspace is a candidate, and has the least mean square error."""
        _, s, directions = np.linalg.svd(self.values, full_matrices=False)
        if count(n, "n") >= len(s):
            return between(0.0, 0.0)
        residuals = self.values @ directions[n:].T @ directions[n:]
        return between(np.hypot.reduce(s[n:]) / self.values.size**0.5, self._norms(residuals).max())

    def _at(self, x: ArrayLike) -> Array:
        return self.values[:, cells(x, self.values.shape[1])]

    def net(self, n: int, x: ArrayLike) -> Array:
        """At most 2^n members within `entropy(n).upper` of every member, as values at `x`."""
        return self._at(x)[self._cover(n)[0]]

    def member(self, rng: np.random.Generator, x: ArrayLike) -> Array:
        """The values at `x` of a random member."""
        return np.asarray(rng.choice(self._at(x)))

    def fit(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The values at `x` of a member nearest to `y` in least squares."""
        points, y = columns(x, y=y)
        members = self._at(points)
        return np.asarray(members[np.hypot.reduce(np.abs(members - y), axis=1).argmin()])

    def supremum(self, x: ArrayLike, quadratic: ArrayLike, linear: ArrayLike = 0.0) -> Enclosure:
        """The maximum over the set of the sum of quadratic_i f(x_i)^2 + linear_i f(x_i)."""
        points, a, l = columns(x, quadratic=quadratic, linear=linear)
        size = self.values.shape[1]
        index = cells(points, size)
        sums = self.values**2 @ totals(index, a, size) + self.values @ totals(index, l, size)
        return between(sums.max(), sums.max())
