"""A call of each method of the classes in `numerics.classes`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from numerics.classes import Box, Cascade, Ellipsoid, FiniteSet, Lipschitz


def calls(size: int) -> dict[str, Callable[[], Any]]:
    rng = np.random.default_rng(0)
    m, terms, n, members = [(50, 8, 4, 40), (30_000, 300, 10, 5000)][size]
    x, y, weights = rng.random(m), rng.normal(0, 0.5, m), rng.normal(0, 1 / m, m)
    axes, few = 1 / np.arange(1.0, terms + 1), x[:2000]
    box, cascade, ellipsoid = Box(axes), Cascade(0.3, 1.0), Ellipsoid(axes)
    found: dict[str, Callable[[], Any]] = {
        "Box.bound": lambda: box.bound,
        "Cascade.within": lambda: Cascade.within(1.0, [0.3, 0.001][size]),
        "Cascade.with_entropy": lambda: Cascade.with_entropy(0.3, 1.0),
        "Cascade.lumped": lambda: cascade.lumped(n),
        "Cascade.entropy, a new class": lambda: Cascade(rng.uniform(0.1, 1)).entropy(1000**n),
        "Ellipsoid.sobolev": lambda: Ellipsoid.sobolev(1.5, terms**2, bound=1.0),
        "Ellipsoid.basis": lambda: ellipsoid.basis(x),
        "Ellipsoid.net_radius": lambda: ellipsoid.net_radius(2 * n),
    }
    finite = FiniteSet(rng.standard_normal((members, terms)))
    for W in (box, cascade, ellipsoid, finite, Lipschitz(2.0, 0.5)):
        name = type(W).__name__
        found |= {
            f"{name}.entropy": partial(W.entropy, n),
            f"{name}.width": partial(W.width, n),
            f"{name}.net": partial(W.net, n, few),
            f"{name}.member": partial(W.member, rng, x),
            f"{name}.fit": partial(W.fit, x, y),
            f"{name}.supremum": partial(W.supremum, x, weights, y / m),
        }
    return found
