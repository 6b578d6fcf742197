"""A network of one layer, grown by a greedy algorithm over the atoms h(w.x + b)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, finite_array
from numerics.greedy.oracle import pursue
from numerics.greedy.updates import Update
from numerics.networks.network import Network, activation_named
from numerics.networks.sampling import checked_points, checked_sample

MAX_ENTRIES = 5 * 10**7


@dataclass(frozen=True)
class GreedyNetwork:
    network: Network
    residual_norms: Array  # (width + 1,), in L_2 of the weighted sample


def greedy_network(
    x: ArrayLike,
    y: ArrayLike,
    width: int,
    *,
    directions: ArrayLike,
    biases: ArrayLike,
    activation: str = "relu",
    weights: ArrayLike | None = None,
    update: Update = "orthogonal",
    radius: float = 1,
) -> GreedyNetwork:
    """Add, `width` times, the unit whose inner product with the residual is largest in size.

    The dictionary pairs every row w of `directions` with every b of `biases`. Its atoms are not
    normalised. `update` and `radius` are those of `numerics.greedy.pursue`.
    """
    points, values, mass = checked_sample(x, y, weights)
    h = activation_named(activation).value
    w = checked_points(directions, points.shape[1])
    b = np.unique(finite_array(biases, "biases"))
    if w.ndim != 2 or not w.size or not b.size:
        raise InputError(f"a direction and a bias are needed, got shapes {w.shape} and {b.shape}")
    entries = len(w) * (len(points) + len(b) if activation == "relu" else len(points) * len(b))
    if entries > MAX_ENTRIES:
        raise InputError(
            f"{len(points):,} points, {len(w):,} directions and {len(b):,} biases need "
            f"{entries:,} numbers in memory, and the limit is {MAX_ENTRIES:,}"
        )
    z, root = w @ points.T, np.sqrt(mass)
    products = _relu_products(z, b) if activation == "relu" else h(z[:, None] + b[:, None]).dot

    def oracle(residual: Array) -> tuple[tuple[int, int], Array]:
        i, j = divmod(int(np.abs(products(residual * root)).argmax()), len(b))
        return (i, j), h(z[i] + b[j]) * root

    found = pursue(values * root, oracle, width, update=update, radius=radius)
    i, j = np.array(found.labels, dtype=int).reshape(-1, 2).T
    network = Network((w[i],), (b[j],), found.coefficients, activation)
    return GreedyNetwork(network, found.residual_norms)


def _relu_products(z: Array, b: Array) -> Callable[[Array], Array]:
    """r -> the sums over k of r_k relu(z_ik + b_j), in time linear in the points and the biases.

    As b rises, points switch on and stay on. So each sum is a running total of r z, plus b times
    a running total of r.
    """
    from scipy.sparse import csr_array

    directions, count = z.shape
    first_on = np.searchsorted(b, -z) + (len(b) + 1) * np.arange(directions)[:, None]
    place = (first_on.ravel(), np.tile(np.arange(count), directions))
    shape = (directions * (len(b) + 1), count)
    moments = [csr_array((data, place), shape=shape) for data in (z.ravel(), np.ones(z.size))]

    def products(r: Array) -> Array:
        rz, r1 = ((m @ r).reshape(directions, -1)[:, :-1].cumsum(axis=1) for m in moments)
        return np.asarray(rz + b * r1)

    return products
