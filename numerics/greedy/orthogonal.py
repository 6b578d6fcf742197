"""The orthogonal projection on the atoms taken so far, by Gram-Schmidt.

Normal equations would be cheaper, but lose half the digits on a coherent dictionary.
"""

import numpy as np

from numerics.arrays import Array, Indices, compiled

from .loop import Mask

ROUNDING = 8 * 2.0**-52
# Sums may be reordered, which lets them be vectorised; NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
allocating_kernel = compiled(**_OPTIONS, _nrt=True)
# One that makes no array need not count references to the rows it takes, which is slow.
kernel = compiled(**_OPTIONS, _nrt=False)


@kernel
def dot(x: Array, y: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@kernel
def subtract(x: Array, factor: float, y: Array) -> None:
    for i in range(len(y)):
        x[i] -= factor * y[i]


@kernel
def strip(v: Array, basis: Array, k: int, removed: Array) -> None:
    """Take from v its parts along the first k rows of `basis`, and add their sizes to `removed`."""
    for j in range(0, k - 3, 4):  # four rows at a time, so that v is read and written less often
        a, b, c, d = basis[j], basis[j + 1], basis[j + 2], basis[j + 3]
        ha = hb = hc = hd = 0.0
        for i in range(len(v)):
            ha, hb, hc, hd = ha + a[i] * v[i], hb + b[i] * v[i], hc + c[i] * v[i], hd + d[i] * v[i]
        for i in range(len(v)):
            v[i] -= ha * a[i] + hb * b[i] + hc * c[i] + hd * d[i]
        removed[j] += ha
        removed[j + 1] += hb
        removed[j + 2] += hc
        removed[j + 3] += hd
    for j in range(k - k % 4, k):
        h = dot(basis[j], v)
        subtract(v, h, basis[j])
        removed[j] += h


@kernel
def back_substitute(lower: Array, x: Array, k: int) -> None:
    """Replace x[:k] by the solution of lower[:k, :k].T @ solution = x[:k]."""
    for j in range(k - 1, -1, -1):
        x[j] = solved = x[j] / lower[j, j]
        for i in range(j):
            x[i] -= solved * lower[j, i]


@kernel
def _extend(
    basis: Array, lower: Array, coordinates: Array, residuals: Array, errors: Array,
    tidied: Array, sizes: Indices, atoms: Array, live: Mask, combination: Array,
) -> None:  # fmt: skip
    for t in range(len(live)):
        k = sizes[t]
        live[t] &= k < basis.shape[1]
        if not live[t]:
            continue
        q, row, r, atom = basis[t, k], lower[t, k], residuals[t], atoms[t]
        for i in range(len(q)):
            q[i] = atom[i]
        for j in range(k):
            row[j] = 0.0
        whole = np.sqrt(dot(q, q))
        strip(q, basis[t], k, row)
        length = np.sqrt(dot(q, q))
        if length <= 0.7 * whole:  # after cancellation, a second pass restores orthogonality
            strip(q, basis[t], k, row)
            length = np.sqrt(dot(q, q))
        if length <= 1e-6 * whole:
            # An atom in the span leaves rounding, in proportion to the combination that gives it.
            for j in range(k):
                combination[j] = row[j]
            back_substitute(lower[t], combination, k)
            spread = np.sqrt(dot(combination[:k], combination[:k]))
            if length <= ROUNDING * whole * (1 + spread):
                live[t] = False
                continue
        inverse = 1 / length
        for i in range(len(q)):
            q[i] *= inverse
        row[k], sizes[t] = length, k + 1
        coordinates[t, k] = dot(q, r)
        subtract(r, coordinates[t, k], q)
        errors[t] = np.sqrt(dot(r, r))
        if errors[t] < tidied[t] / 4:  # keep r orthogonal to within rounding of its own size
            strip(r, basis[t], k + 1, coordinates[t])
            errors[t] = tidied[t] = np.sqrt(dot(r, r))


@kernel
def _solve_rows(lower: Array, rows: Array, sizes: Indices) -> None:
    for t in range(len(rows)):
        back_substitute(lower[t], rows[t], sizes[t])


class Orthogonal:
    """Each row's atoms are `lower @ basis`, with orthonormal rows in `basis`.

    A row refuses an atom that lies in the span of those it has.
    """

    def __init__(self, targets: Array, steps: int) -> None:
        count, n = targets.shape
        capacity = min(steps, n)
        self.directions = targets.copy()
        self.errors: Array = np.sqrt(np.vecdot(targets, targets))
        self._tidied = self.errors.copy()
        self.sizes = np.zeros(count, dtype=np.int64)
        self.basis = np.empty((count, capacity, n))
        self._lower = np.empty((count, capacity, capacity))
        self._coordinates = np.zeros((count, steps))

    def add(self, atoms: Array, step: int, live: Mask) -> None:
        state = self.basis, self._lower, self._coordinates, self.directions, self.errors
        _extend(*state, self._tidied, self.sizes, atoms, live, np.empty(self.basis.shape[1]))

    def weights(self, shift: float | Array = 0.0) -> Array:
        """The coefficients of the projection, moved by `shift` along the rows of `basis`."""
        rows = self._coordinates + shift
        _solve_rows(self._lower, rows, self.sizes)
        return rows
