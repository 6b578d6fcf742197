"""What the two ways of integrating a kernel share: their record, and the checks of its values."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, real_array

Kernel = Callable[[Array, Array], ArrayLike]

NOISE = 1e-14


@dataclass(frozen=True)
class Galerkin:
    """Everything but `scale` describes kernel / scale, so that squares stay within range."""

    scale: float
    matrix: Array
    singular_values: Array
    outside: float  # the norm of the part of the kernel that the basis does not span
    accuracy: float


def sample(kernel: Kernel, x: Array, y: Array) -> Array:
    try:
        with np.errstate(all="ignore"):  # np.where evaluates the branch that it discards
            result = kernel(x, y)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"the kernel must take two arrays x and y, and leave them unchanged, but: {error}"
        ) from error
    values = real_array(result, "the kernel's value")
    if values.shape not in (x.shape, ()):
        raise InputError(
            f"the kernel must give one value for each point: for x and y of shape {x.shape} it "
            f"returned shape {values.shape}"
        )
    if not values.shape:
        values = np.broadcast_to(values, x.shape)
    if not np.isfinite(values).all():
        at = tuple(np.argwhere(~np.isfinite(values))[0])
        raise InputError(
            f"the kernel must be finite, but is {values[at]} at x = {x[at]:.6g}, y = {y[at]:.6g}"
        )
    return values
