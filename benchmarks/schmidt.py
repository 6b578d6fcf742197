"""Singular values of kernels, beside Nyström's method with just enough nodes for three digits."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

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


def comparisons() -> Iterator[Comparison]:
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
