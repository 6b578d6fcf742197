"""A kernel on the unit square as a matrix in the Legendre basis, with an estimate of the error.

Green's functions and covariances are smooth except on the diagonal. So the kernel is fitted by a
polynomial on each side of the diagonal, and the polynomials are integrated exactly. A kernel that
is singular there goes to graded quadrature instead.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from numerics.arrays import Array, InputError
from numerics.bilinear.graded import graded_attempts
from numerics.bilinear.kernels import NOISE, Galerkin, Kernel, sample
from numerics.bilinear.legendre import basis_at_nodes, gauss, triangle_integrals

MAX_TERMS = 500
MAX_SIZE = 1000
DEGREES = (12, 32, 64, 128, 256, 512)
MIN_NODES = 128  # even a plain kernel is sampled this finely, lest a narrow bump go unseen
CHEAP = 3  # after so many degrees, a singularity is likelier than a narrow peak


@dataclass(frozen=True)
class _Fit:
    scale: float
    coefficients: Array  # of f(x, x t) and of f(x t, x)
    norm: float
    misfit: float


def galerkin(kernel: Kernel, terms: int, tolerance: float) -> Galerkin:
    """Refine until the leading `terms` singular values are known to tolerance * s_1."""
    if terms > MAX_TERMS:
        raise InputError(f"terms must be at most {MAX_TERMS} for a function, got {terms}")
    fits, shortfall = _fitted_attempts(kernel, terms, tolerance), 1.0
    for found in chain(islice(fits, CHEAP), graded_attempts(kernel, terms, tolerance), fits):
        if found is not None:
            if found.accuracy <= tolerance * found.singular_values[0]:
                return found
            shortfall = min(shortfall, found.accuracy / found.singular_values[0])
    raise InputError(
        f"the kernel cannot be resolved to tolerance={tolerance:g}: at best, the singular values "
        f"are uncertain by {shortfall:.0e} of the largest. A jump, a kink or a narrow peak off the "
        "diagonal does this, as does a strong singularity. Pass a larger tolerance, or pass the "
        "kernel's values at the midpoints of an n x n grid, divided by n"
    )


def _fitted_attempts(kernel: Kernel, terms: int, tolerance: float) -> Iterator[Galerkin | None]:
    """One for each degree, or None where the fit is too poor to be worth integrating."""
    # The j-th singular function of a Green's function has j half waves, each of which takes
    # pi/2 polynomials. Convergence then sets in over a stretch of order j^(1/3).
    size = int(np.pi / 2 * terms + 4 * terms ** (1 / 3)) + 3
    previous = None
    for degree in DEGREES:
        fit = _fit(kernel, degree)
        if fit.misfit**2 > tolerance * fit.norm**2:
            yield None
            continue
        size = max(size, *fit.coefficients.shape[1:])
        below, above = triangle_integrals(fit.coefficients, size + size // 16 + 2)
        matrix = below + above.T
        symmetric = np.array_equal(*fit.coefficients)
        values = _singular_values(matrix, symmetric)
        leading = values[:terms]
        # At an algebraic rate, the last sixteenth of the basis gains at least a sixteenth of
        # what the rest of the infinite basis would.
        truncation = 16 * np.max(
            leading - _singular_values(matrix[:size, :size], symmetric)[:terms]
        )
        # Weyl: no singular value moves by more than the misfit, which the nodes may understate.
        unresolved = 2 * fit.misfit
        if previous is not None and leading[-1] > unresolved:
            # The misfit is orthogonal to the low degrees, so it acts to second order, except
            # for what the nodes alias, which a kink or a jump confines to about one node's cell.
            change = np.abs(leading - previous / fit.scale).max()
            aliased = unresolved / np.sqrt(degree)
            unresolved = min(unresolved, 2 * change + aliased + unresolved**2 / leading[-1])
        accuracy = abs(truncation) + unresolved + NOISE * fit.norm
        outside = fit.norm**2 - np.square(values).sum()
        outside = np.sqrt(outside) if outside > NOISE * fit.norm**2 else 0.0
        yield Galerkin(fit.scale, matrix, values, outside, accuracy)
        previous = leading * fit.scale
        if truncation > unresolved:
            size = min(size * 3 // 2, MAX_SIZE)


def _singular_values(matrix: Array, symmetric: bool) -> Array:
    return np.asarray(np.linalg.svd(matrix, compute_uv=False, hermitian=symmetric), dtype=float)


def _fit(kernel: Kernel, degree: int) -> _Fit:
    """Project on polynomials in (x, y/x) below the diagonal, and likewise above it."""
    count = max(MIN_NODES, 2 * degree + 1)
    nodes, weights = gauss(count)
    near, far = np.outer(nodes, nodes), np.repeat(nodes[:, None], count, axis=1)
    near.flags.writeable = far.flags.writeable = False  # both are passed twice
    values = np.stack([sample(kernel, far, near), sample(kernel, near, far)])
    scale = float(max(values.max(), -values.min())) or 1.0
    values /= scale
    polynomials = basis_at_nodes(count, degree)
    weighted = polynomials * weights[:, None]
    coefficients = weighted.T @ values @ weighted
    magnitudes = np.abs(coefficients).max(axis=0)
    rows, columns = np.argwhere(magnitudes >= NOISE * magnitudes.max()).max(axis=0) + 1
    coefficients = coefficients[:, :rows, :columns]

    def norm(samples: Array) -> float:
        return float(np.sqrt((np.square(samples) @ weights @ (nodes * weights)).sum()))

    whole = norm(values)
    values -= polynomials[:, :rows] @ coefficients @ polynomials[:, :columns].T
    return _Fit(scale, coefficients, whole, norm(values))
