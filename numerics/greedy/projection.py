"""The best approximation from a given span."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, binary_scale

from .chebyshev import Chebyshev
from .inputs import check_size, checked_norm, checked_problem
from .loop import Mask
from .norms import lp_norm, unit_atoms
from .orthogonal import Orthogonal


@dataclass(frozen=True)
class Projection:
    coefficients: Array  # (..., atoms); 0 for an atom in the span of those before it
    residuals: Array  # (..., n)
    residual_norms: Array  # (...)


def spanned(atoms: Sequence[Array], targets: Array) -> tuple[Orthogonal, Mask]:
    """A span for each row, which `atoms` gives one atom to a row at a time, and those it kept."""
    span, kept = Orthogonal(targets, len(atoms)), np.ones((len(atoms), len(targets)), np.bool_)
    for step, (atom, live) in enumerate(zip(atoms, kept, strict=True)):
        span.add(atom, step, live)
    return span, kept.T


def projected(targets: Array, span: Orthogonal, norm: float) -> Chebyshev:
    found = Chebyshev(targets, span, norm)
    found.project(np.arange(len(targets)))
    return found


def chebyshev_projection(atoms: ArrayLike, targets: ArrayLike, *, norm: float = 2) -> Projection:
    """The element of the span of the columns of `atoms` that is nearest each target in l_norm."""
    columns, f = checked_problem(atoms, targets)
    units, (n, count) = unit_atoms(columns, norm=checked_norm(norm)), columns.shape
    batch, rows = f.shape[:-1], f.reshape(-1, n)
    check_size(len(rows) * count, "targets times atoms")
    scale = binary_scale(rows)[:, None]
    rows = np.divide(rows, scale, order="C")
    shared, (kept,) = spanned(list(units.T.copy()[:, None]), np.zeros((1, n)))
    shared.share(rows)
    span, coefficients = projected(rows, shared, float(norm)), np.zeros((len(rows), count))
    coefficients[:, kept] = span.weights()[:, : kept.sum()]
    lengths = lp_norm(columns.T, norm=norm)
    return Projection(
        (coefficients * scale / np.where(lengths > 0, lengths, 1)).reshape(*batch, count),
        (span.residuals * scale).reshape(f.shape),
        (span.errors * scale[:, 0]).reshape(batch),
    )
