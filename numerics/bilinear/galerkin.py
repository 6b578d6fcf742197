"""A kernel on the unit square as a matrix in the Legendre basis, with an estimate of the error.

Green's functions and covariances are smooth except on the diagonal. So the kernel is fitted by a
polynomial on each side of the diagonal, and the polynomials are integrated exactly. A kernel that
is singular there goes to graded quadrature instead.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

import numpy as np

from numerics.arrays import Array, InputError
from numerics.bilinear.graded import graded_attempts
from numerics.bilinear.kernels import NOISE, Galerkin, Kernel, sample
from numerics.bilinear.legendre import gauss, tabulated, triangle_integrals

MAX_TERMS = 500
MAX_SIZE = 1000
DEGREES = (12, 32, 64, 128, 256, 512)
MIN_NODES = 128  # even a plain kernel is sampled this finely, lest a narrow bump go unseen
CHEAP = 3  # after so many degrees, a singularity is likelier than a narrow peak


@dataclass(frozen=True)
class _Fit:
    scale: float
    coefficients: Array  # of f(x, x t), and of f(x t, x) unless that is the same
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
        sides = triangle_integrals(fit.coefficients, size + size // 16 + 2)
        matrix, symmetric = sides[0] + sides[-1].T, len(sides) == 1
        values = _singular_values(matrix, symmetric)
        leading = values[:terms]
        # Weyl: no singular value moves by more than the misfit, which the nodes may understate.
        unresolved = 2 * fit.misfit
        if previous is not None and leading[-1] > unresolved:
            # The misfit is orthogonal to the low degrees, so it acts to second order, except
            # for what the nodes alias, which a kink or a jump confines to about one node's cell.
            change = np.abs(leading - previous / fit.scale).max()
            aliased = unresolved / np.sqrt(degree)
            unresolved = min(unresolved, 2 * change + aliased + unresolved**2 / leading[-1])
        # At an algebraic rate, the last sixteenth of the basis gains at least a sixteenth of
        # what the rest of the infinite basis would.
        allowed = (tolerance * values[0] - unresolved - NOISE * fit.norm) / 16
        gain = gain_bound(matrix, size, leading[-1] - allowed) if allowed > 0 else np.inf
        if gain >= allowed:
            gain = np.max(leading - _singular_values(matrix[:size, :size], symmetric)[:terms])
        truncation = 16 * gain
        accuracy = abs(truncation) + unresolved + NOISE * fit.norm
        outside = fit.norm**2 - np.square(values).sum()
        outside = np.sqrt(outside) if outside > NOISE * fit.norm**2 else 0.0
        yield Galerkin(fit.scale, matrix, values, outside, accuracy)
        previous = leading * fit.scale
        if truncation > unresolved:
            size = min(size * 3 // 2, MAX_SIZE)


def gain_bound(matrix: Array, size: int, level: float) -> float:
    """At least what a singular value above `level` gains from the rows and columns past `size`.

    The last rows, whose sums are below the level, can be eliminated. The gain is then at most the
    change that rows past `size` make in the Schur complement. That change is a Neumann series, so
    it only grows when entries give way to their sizes, and the singular value to the level.
    """
    sizes = np.abs(matrix)
    sizes = np.maximum(sizes, sizes.T)
    head = np.flatnonzero(sizes.sum(axis=1) >= 0.999 * level).max(initial=0) + 1
    if head > size:
        return np.inf
    factor = np.linalg.cholesky(level * np.eye(len(sizes) - head) - sizes[head:, head:])
    change = np.linalg.inv(factor)[size - head :] @ sizes[head:, :head]
    return float(np.vdot(change, change))


def _singular_values(matrix: Array, symmetric: bool) -> Array:
    values = np.abs(np.linalg.eigvalsh(matrix)) if symmetric else np.linalg.svdvals(matrix)
    return np.asarray(np.sort(values)[::-1], dtype=float)


@lru_cache(maxsize=1)
def _triangle(count: int) -> tuple[Array, Array]:
    """The points (x, x t), with x and t at the Gauss nodes."""
    nodes = gauss(count)[0]
    far, near = np.repeat(nodes[:, None], count, axis=1), np.outer(nodes, nodes)
    far.flags.writeable = near.flags.writeable = False
    return far, near


def _fit(kernel: Kernel, degree: int) -> _Fit:
    """Project on polynomials in (x, y/x) below the diagonal, and likewise above it."""
    count = max(MIN_NODES, 2 * degree + 1)
    (nodes, weights, polynomials), (far, near) = tabulated(count), _triangle(count)
    below, above = sample(kernel, far, near), sample(kernel, near, far)
    values = below[None] if (below == above).all() else np.stack([below, above])
    scale = float(max(values.max(), -values.min())) or 1.0
    values = values / scale
    weighted = polynomials[:, :degree] * weights[:, None]
    coefficients = weighted.T @ values @ weighted
    magnitudes = np.abs(coefficients).max(axis=0)
    rows, columns = (i.max() + 1 for i in np.nonzero(magnitudes >= NOISE * magnitudes.max()))
    coefficients = coefficients[:, :rows, :columns]

    def norm(samples: Array) -> float:
        squares = np.square(samples) @ weights @ (nodes * weights)
        return float(np.sqrt(squares[0] + squares[-1]))

    whole = norm(values)
    values -= polynomials[:, :rows] @ coefficients @ polynomials[:, :columns].T
    return _Fit(scale, coefficients, whole, norm(values))
