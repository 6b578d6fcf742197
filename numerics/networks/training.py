"""Empirical risk minimisation over the networks of one shape, by scipy's L-BFGS-B."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError
from numerics.networks.network import ACTIVATIONS, Network
from numerics.networks.sampling import checked_points, checked_sample

PARTS = ("matrices", "biases", "output")


def loss(network: Network, x: ArrayLike, y: ArrayLike) -> float:
    """The mean of (network(x_i) - y_i)^2."""
    points, values, _ = checked_sample(x, y)
    return float(np.square(network(points) - values).mean())


def fit_network(
    start: Network,
    x: ArrayLike,
    y: ArrayLike,
    *,
    train: Collection[str] = PARTS,
    iterations: int = 1000,
) -> Network:
    """Descend the loss from `start`, moving only the parts named in `train`.

    The loss is not convex, so the result is at best a local minimum.
    """
    from scipy.optimize import minimize

    points, values, _ = checked_sample(x, y)
    checked_points(points, start.matrices[0].shape[1])
    if not train or not set(train) <= set(PARTS):
        raise InputError(f"train must list some of {', '.join(PARTS)}, got {train!r}")
    sizes = [sum(map(np.size, part)) for part in (start.matrices, start.biases, [start.output])]
    free = np.repeat([part in train for part in PARTS], sizes)

    def objective(parameters: Array) -> tuple[float, Array]:
        value, gradient = loss_and_gradient(start.with_parameters(parameters), points, values)
        return value, gradient * free

    # No tolerance: an absolute one would stop at once on data of a small scale.
    options = {"maxiter": iterations, "maxfun": 10 * iterations, "ftol": 0, "gtol": 0}
    found = minimize(objective, start.parameters, jac=True, method="L-BFGS-B", options=options)
    return start.with_parameters(found.x)


def loss_and_gradient(network: Network, x: Array, y: Array) -> tuple[float, Array]:
    """Back-propagation. The gradient is in the order of `Network.parameters`."""
    layers = [x]
    for k in range(len(network.matrices)):
        layers.append(network.layer(k, layers[-1]))
    residual = layers[-1] @ network.output - y
    pull = 2 * residual / len(y)
    back = np.outer(pull, network.output)
    matrices: list[Array] = []
    biases: list[Array] = []
    for k in reversed(range(len(network.matrices))):
        back = back * ACTIVATIONS[network.activation].slope(layers[k + 1])
        matrices.insert(0, (back.T @ layers[k]).ravel())
        biases.insert(0, back.sum(axis=0))
        back = back @ network.matrices[k]
    gradient = np.concatenate([*matrices, *biases, pull @ layers[-1]])
    return float(np.square(residual).mean()), gradient
