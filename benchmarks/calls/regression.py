"""A call of every public function of `numerics.regression`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from numerics import regression


def calls(size: int) -> dict[str, Callable[[], Any]]:
    rng = np.random.default_rng(0)
    m, p, count = [(40, 4, 5), (500_000, 100, 5000)][size]
    x, y = rng.random(m), rng.normal(size=m)
    xs, ys = rng.random((count, 50)), rng.normal(size=(count, 50))
    A, many = np.cos(np.outer(x[:20_000], np.arange(p))), rng.normal(size=(count, 50, 8))
    lipschitz = partial(regression.lipschitz_least_squares, lipschitz=1, bound=1)
    cascade = partial(regression.cascade_least_squares, amplitudes=0.7 ** np.arange(20))
    ellipsoid, axes = regression.ellipsoid_least_squares, 0.1 / np.arange(1, p + 9)
    return {
        "lipschitz_least_squares": lambda: lipschitz(x, y),
        "lipschitz_least_squares, a batch": lambda: lipschitz(xs, ys),
        "lipschitz_least_squares, shared points": lambda: lipschitz(xs[0], ys),
        "cascade_least_squares": lambda: cascade(x, y),
        "cascade_least_squares, a batch": lambda: cascade(xs, ys),
        "ellipsoid_least_squares": lambda: ellipsoid(A, y[: len(A)], semi_axes=axes[:p]),
        "ellipsoid_least_squares, a batch": lambda: ellipsoid(many, ys, semi_axes=axes[:8]),
    }
