"""Singular values of kernels, beside Nyström's method with just enough nodes for three digits,
and a few terms of a large matrix, beside scipy's `svds`.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.sparse.linalg import svds

import numerics
from benchmarks.harness import Comparison
from numerics.arrays import Array

Kernel = Callable[[Array, Array], Array]


def bridge(x: Array, y: Array) -> Array:
    return np.minimum(x, y) - x * y


def nystrom(kernel: Kernel, terms: int, nodes: int) -> Array:
    """The midpoint rule, which beats Gauss's on these kernels, and a solver that uses symmetry."""
    x = (np.arange(nodes) + 0.5) / nodes
    return np.linalg.eigvalsh(kernel(x[:, None], x) / nodes)[::-1][:terms]


def galerkin(kernel: Kernel, terms: int) -> Array:
    return numerics.schmidt(kernel, terms).singular_values


def agreement(exact: Array, ours: Array, theirs: Array) -> tuple[bool, str]:
    our_error, their_error = (np.abs(values / exact - 1).max() for values in (ours, theirs))
    return bool(our_error <= 1e-10), f"relative error {our_error:.0e} against {their_error:.0e}"


def leading(matrix: Array, terms: int) -> tuple[Array, Array, Array]:
    found = numerics.schmidt(matrix, terms)
    return found.left, found.singular_values, found.right.T


def triplets_agree(
    matrix: Array, ours: tuple[Array, ...], theirs: tuple[Array, ...]
) -> tuple[bool, str]:
    gap = np.abs(ours[1] - np.sort(theirs[1])[::-1]).max() / ours[1][0]
    our_residual, their_residual = (
        max(np.linalg.norm(matrix @ v.T - u * s, 2), np.linalg.norm(matrix.T @ u - v.T * s, 2))
        / s.max()
        for u, s, v in (ours, theirs)
    )
    return (
        bool(gap <= 1e-14 and our_residual <= 1e-14),
        f"values agree to {gap:.0e}; residual {our_residual:.0e}, peer's {their_residual:.0e}",
    )


def comparisons() -> Iterator[Comparison]:
    yield from kernels()
    yield from matrices()


def matrices() -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    for rows, columns, terms, decay in [
        (2000, 1500, 10, 1),
        (600, 800, 3, 2),
        (20_000, 400, 5, 0.5),
        (2000, 1500, 10, 0),
    ]:
        matrix = rng.standard_normal((rows, columns))
        if decay:
            matrix *= np.arange(1.0, columns + 1) ** -decay
            matrix = matrix @ np.linalg.qr(rng.standard_normal((columns, columns))).Q
        kind = f"values like j^-{decay}" if decay else "pure noise"
        yield Comparison(
            job=f"{terms} terms of a {rows:,} × {columns:,} matrix, {kind}",
            peer="scipy's svds",
            ours=partial(leading, matrix, terms),
            theirs=partial(svds, matrix, terms, rng=0),
            agreement=partial(triplets_agree, matrix),
            target=1,
        )


def kernels() -> Iterator[Comparison]:
    for name, kernel, shift, terms, target in [
        ("min(x, y)", np.minimum, 0.5, 50, 100),
        ("min(x, y) - xy", bridge, 0.0, 100, 100),
        ("min(x, y)", np.minimum, 0.5, 10, 2),
    ]:
        frequencies = (np.arange(1, terms + 1) - shift) * np.pi
        # The midpoint rule's relative error is (frequency / nodes)^2 / 12.
        nodes = int(np.ceil(frequencies[-1] / np.sqrt(12e-3)))
        yield Comparison(
            job=f"{terms} singular values of {name}, to 1e-10",
            peer="Nyström, to 1e-3",
            ours=partial(galerkin, kernel, terms),
            theirs=partial(nystrom, kernel, terms, nodes),
            agreement=partial(agreement, frequencies**-2.0),
            target=target,
        )
