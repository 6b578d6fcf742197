"""Empirical risk minimisation over the networks of one shape, by scipy's L-BFGS-B."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError
from numerics.networks.descent import descend
from numerics.networks.network import ACTIVATIONS, Network, blocks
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
    points, values, _ = checked_sample(x, y)
    checked_points(points, start.matrices[0].shape[1])
    if not train or not set(train) <= set(PARTS):
        raise InputError(f"train must list some of {', '.join(PARTS)}, got {train!r}")
    sizes = [sum(map(np.size, part)) for part in (start.matrices, start.biases, [start.output])]
    free = np.repeat([part in train for part in PARTS], sizes)
    current = start.parameters
    network = start.with_parameters(current)  # whose arrays are views of `current`

    def objective(parameters: Array) -> tuple[float, Array]:
        current[free] = parameters
        value, gradient = loss_and_gradient(network, points, values)
        return value, gradient[free]

    # No tolerance: an absolute one would stop at once on data of a small scale.
    limits = {"maxiter": iterations, "maxfun": 10 * iterations, "ftol": 0, "gtol": 0}
    current[free] = descend(objective, current[free], **limits)
    return start.with_parameters(current)


def loss_and_gradient(network: Network, x: Array, y: Array) -> tuple[float, Array]:
    """Back-propagation. The gradient is in the order of `Network.parameters`."""
    squares, gradient = 0.0, np.zeros(1)
    for block in blocks(network, len(y)):
        more, slope = _propagated(network, x[block], y[block])
        squares, gradient = squares + more, gradient + slope
    return squares / len(y), gradient * (2 / len(y))


def _propagated(network: Network, x: Array, y: Array) -> tuple[float, Array]:
    """The sum of the squared residuals, and half of its gradient."""
    layers = [x]
    for k in range(len(network.matrices)):
        layers.append(network.layer(k, layers[-1]))
    residual = layers[-1] @ network.output - y
    back = network.output[:, None] * residual  # a row for each unit
    matrices: list[Array] = []
    biases: list[Array] = []
    for k in reversed(range(len(network.matrices))):
        back *= ACTIVATIONS[network.activation].slope(layers[k + 1].T)
        matrices.insert(0, (back @ layers[k]).ravel())
        biases.insert(0, back.sum(axis=1))
        if k:
            back = network.matrices[k].T @ back
    return float(residual @ residual), np.concatenate([*matrices, *biases, residual @ layers[-1]])
