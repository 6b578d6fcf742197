"""A network of one layer, grown by a greedy algorithm over the atoms h(w.x + b)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numerics.arrays import Array, InputError, compiled, finite_array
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
    products: Callable[[Array], Array]
    if activation == "relu":
        products = partial(_relu_products, z, np.searchsorted(b, -z).astype(np.uint32), b)
    else:
        products = h((z[:, None] + b[:, None]).reshape(-1, len(points))).dot

    def oracle(residual: Array) -> tuple[tuple[int, int], Array]:
        i, j = divmod(int(np.abs(products(residual * root)).argmax()), len(b))
        return (i, j), h(z[i] + b[j]) * root

    found = pursue(values * root, oracle, width, update=update, radius=radius)
    i, j = np.array(found.labels, dtype=int).reshape(-1, 2).T
    network = Network((w[i],), (b[j],), found.coefficients, activation)
    return GreedyNetwork(network, found.residual_norms)


@compiled()
def _relu_products(z: Array, first_on: NDArray[np.uint32], b: Array, r: Array) -> Array:
    """The sums over k of r_k relu(z_ik + b_j), in time linear in the points and the biases.

    As b rises, points switch on and stay on. So each sum is a running total of r z, plus b times
    a running total of r.
    """
    products = np.empty((len(z), len(b)))
    for i in range(len(z)):
        joining = np.zeros((len(b) + 1, 2))
        for k in range(len(r)):
            j = first_on[i, k]
            joining[j, 0] += r[k] * z[i, k]
            joining[j, 1] += r[k]
        rz = r1 = 0.0
        for j in range(len(b)):
            rz, r1 = rz + joining[j, 0], r1 + joining[j, 1]
            products[i, j] = rz + b[j] * r1
    return products
