"""A call of each public function of `numerics.networks`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from numerics import networks


def calls(size: int) -> dict[str, Callable[[], Any]]:
    rng = np.random.default_rng(0)
    n, d, width, depth = [(60, 2, 4, 2), (20_000, 10, 64, 4)][size]
    x = rng.standard_normal((n, d))
    y = np.tanh(x[:, 0] + x[:, 1]) + x[:, 1] ** 2 / 2 + rng.normal(0, 0.1, n)
    few = slice([n, 1500][size])
    matrices = tuple(rng.normal(0, k**-0.5, (width, k)) for k in [d] + [width] * (depth - 1))
    parts = matrices, tuple(rng.normal(0, 0.3, (depth, width))), rng.normal(0, 0.3, width)
    relu, sigmoid = networks.Network(*parts), networks.Network(*parts, "sigmoid")
    wide = networks.random_network(rng, dimension=d, width=8 * width, depth=depth)
    square = networks.square_network([4, 18][size])
    line = rng.random([20, 10**6][size])
    units = {"directions": rng.standard_normal((2 * width, d)), "biases": np.linspace(-2, 2, 15)}
    fit = cache(lambda: networks.projection_pursuit(x[few], y[few], 3, freedom=6))
    return {
        "projection_pursuit": lambda: networks.projection_pursuit(x, y, 3, freedom=6, backfits=1),
        "cross_validate": lambda: networks.cross_validate(x[few], y[few], 2),
        "RidgeSum.__call__": lambda: fit()(x),
        "RidgeSum.terms": lambda: fit().terms(x),
        "RidgeSum.directions": lambda: fit().directions,
        "greedy_network": lambda: networks.greedy_network(x, y, width, **units),
        "greedy_network, sigmoid": lambda: networks.greedy_network(
            x, y, width, activation="sigmoid", **units
        ),
        "Network": lambda: networks.Network(*parts),
        "Network.__call__": lambda: relu(x),
        "Network.__call__, sigmoid": lambda: sigmoid(x),
        "Network.layer": lambda: relu.layer(0, x),
        "Network.with_parameters": lambda: relu.with_parameters(relu.parameters),
        "random_network": lambda: networks.random_network(rng, dimension=d, width=width, depth=9),
        "loss": lambda: networks.loss(relu, x, y),
        "fit_network": lambda: networks.fit_network(relu, x[few], y[few], iterations=100),
        "fit_network, sigmoid": lambda: networks.fit_network(
            sigmoid, x[few], y[few], iterations=100
        ),
        "breakpoints": lambda: networks.breakpoints(wide, 9 * x[0], 9 * x[1]),
        "piece_count": lambda: networks.piece_count(wide, 9 * x[0], 9 * x[1]),
        "square_network": lambda: networks.square_network(width),
        "shallow_square_network": lambda: networks.shallow_square_network(n),
        "square_error": lambda: networks.square_error(square),
        "sawtooth_network": lambda: networks.sawtooth_network(width, depth),
        "zigzag_network": lambda: networks.zigzag_network(width, depth),
        "gaussian_rule": lambda: networks.gaussian_rule(*[(2, 5), (6, 11)][size]),
        "cube_rule": lambda: networks.cube_rule(*[(2, 5), (2, 1500)][size]),
        "fill_distance": lambda: networks.fill_distance(line),
        "worst_recovery_error": lambda: networks.worst_recovery_error(line, line / 2, line, 1.0),
    }
