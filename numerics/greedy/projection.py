"""The best approximation from a given span."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array

from .chebyshev import Chebyshev
from .inputs import binary_scale, check_size, checked_norm, checked_problem
from .loop import Mask
from .norms import lp_norm, unit_atoms


@dataclass(frozen=True)
class Projection:
    coefficients: Array  # (..., atoms); 0 for an atom in the span of those before it
    residuals: Array  # (..., n)
    residual_norms: Array  # (...)


def project_rows(
    atoms: Iterable[Array], count: int, targets: Array, norm: float
) -> tuple[Chebyshev, Mask]:
    """Project each row on a span of its own, which `atoms` gives one atom to a row at a time.

    Also returns which of the `count` atoms each row kept.
    """
    span = Chebyshev(targets, count, norm)
    kept = np.ones((count, len(targets)), dtype=np.bool_)
    for atom, live in zip(atoms, kept, strict=True):
        span.widen(atom, live)
    span.project(np.arange(len(targets)))
    return span, kept.T


def chebyshev_projection(atoms: ArrayLike, targets: ArrayLike, *, norm: float = 2) -> Projection:
    """The element of the span of the columns of `atoms` that is nearest each target in l_norm."""
    columns, f = checked_problem(atoms, targets)
    units, (n, count) = unit_atoms(columns, norm=checked_norm(norm)), columns.shape
    batch, rows = f.shape[:-1], f.reshape(-1, n)
    check_size(rows.size * min(n, count), "the entries of targets times the number of atoms")
    scale = binary_scale(rows)[:, None]
    copies = (np.tile(unit, (len(rows), 1)) for unit in units.T)
    span, kept = project_rows(copies, count, np.divide(rows, scale, order="C"), float(norm))
    coefficients = np.zeros((len(rows), count))
    coefficients[kept] = span.weights()[np.arange(count) < kept.sum(axis=1, keepdims=True)]
    lengths = lp_norm(columns.T, norm=norm)
    return Projection(
        (coefficients * scale / np.where(lengths > 0, lengths, 1)).reshape(*batch, count),
        (span.residuals * scale).reshape(f.shape),
        (span.errors * scale[:, 0]).reshape(batch),
    )
