"""The network g(x) = <c, y_n>, where y_0 = x and y_k = h(A_k y_(k-1) + b_k)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, finite_array, row_blocks
from numerics.networks.sampling import checked_points


class Activation(NamedTuple):
    value: Callable[[Array], Array]  # which overwrites its argument
    slope: Callable[[Array], Any]  # from the value, which back-propagation has at hand


def _sigmoid(t: Array) -> Array:
    with np.errstate(over="ignore"):
        np.exp(np.negative(t, out=t), out=t)
    t += 1
    return np.reciprocal(t, out=t)


ACTIVATIONS = {
    "relu": Activation(lambda t: np.maximum(t, 0, out=t), lambda h: h > 0),
    "sigmoid": Activation(_sigmoid, lambda h: h * (1 - h)),
    "identity": Activation(lambda t: t, lambda h: 1.0),
}


def activation_named(name: str) -> Activation:
    if name not in ACTIVATIONS:
        raise InputError(f"activation must be one of {', '.join(ACTIVATIONS)}, got {name!r}")
    return ACTIVATIONS[name]


@dataclass(frozen=True)
class Network:
    """The matrices A_k, the biases b_k, the output vector c, and the name of h."""

    matrices: tuple[Array, ...]
    biases: tuple[Array, ...]
    output: Array
    activation: str = "relu"

    def __post_init__(self) -> None:
        activation_named(self.activation)
        for name in ("matrices", "biases"):
            arrays = tuple(finite_array(array, name) for array in getattr(self, name))
            object.__setattr__(self, name, arrays)
        object.__setattr__(self, "output", finite_array(self.output, "output"))
        shapes = [A.shape for A in self.matrices]
        vectors = [vector.shape for vector in (*self.biases, self.output)]
        if not (
            shapes
            and all(len(shape) == 2 for shape in shapes)
            and [shape[1] for shape in shapes[1:]] == [shape[0] for shape in shapes[:-1]]
            and vectors == [shape[:1] for shape in (*shapes, shapes[-1])]
        ):
            raise InputError(
                "each layer needs a matrix (its width, the width before) and a bias of its width, "
                f"and the output the last width; got matrices {shapes}, biases {vectors[:-1]}, "
                f"output {vectors[-1]}"
            )

    def __call__(self, x: ArrayLike) -> Array:
        """The values at the rows of x."""
        points = checked_points(x, self.matrices[0].shape[1])
        rows = points.reshape(math.prod(points.shape[:-1]), points.shape[-1])
        values = np.empty(len(rows))
        for block in blocks(self, len(rows)):
            y = rows[block]
            for k in range(len(self.matrices)):
                y = self.layer(k, y)
            values[block] = y @ self.output
        return values.reshape(points.shape[:-1])

    def layer(self, k: int, inputs: Array) -> Array:
        """Layer k, counted from 0, applied to each row."""
        # A unit's values lie together, so that a narrow layer still makes long loops.
        sums = np.inner(self.matrices[k], inputs)
        sums = sums.transpose(*range(1, sums.ndim), 0)
        sums += self.biases[k]
        return ACTIVATIONS[self.activation].value(sums)

    @property
    def parameters(self) -> Array:
        """All the parameters in one vector: the matrices, then the biases, then the output."""
        return np.concatenate([array.ravel() for array in self._arrays])

    def with_parameters(self, parameters: Array) -> "Network":
        """The network of the same shape at another point of the manifold."""
        ends = np.cumsum([array.size for array in self._arrays])
        if np.shape(parameters) != (ends[-1],):
            raise InputError(f"expected {ends[-1]} parameters, got shape {np.shape(parameters)}")
        parts = zip(np.split(parameters, ends[:-1]), self._arrays, strict=True)
        *layers, output = (part.reshape(array.shape) for part, array in parts)
        depth = len(self.matrices)
        return replace(
            self, matrices=tuple(layers[:depth]), biases=tuple(layers[depth:]), output=output
        )

    @property
    def _arrays(self) -> tuple[Array, ...]:
        return (*self.matrices, *self.biases, self.output)


def blocks(network: Network, count: int) -> Iterator[slice]:
    """Runs of `count` points, few enough that their layers stay in the cache."""
    return row_blocks(count, max(1, *map(len, network.biases)), least=512)


def random_network(
    rng: np.random.Generator, *, dimension: int, width: int, depth: int, activation: str = "relu"
) -> Network:
    """Gaussian parameters, scaled so that the signal keeps its size from layer to layer."""
    if min(dimension, width, depth) < 1:
        raise InputError(
            f"dimension, width and depth must be at least 1, got {dimension}, {width}, {depth}"
        )
    inputs = [dimension] + [width] * (depth - 1)
    return Network(
        tuple(rng.normal(0, np.sqrt(2 / count), (width, count)) for count in inputs),
        tuple(rng.normal(0, 0.5, width) for _ in inputs),
        rng.normal(0, np.sqrt(1 / width), width),
        activation,
    )
