"""The ways to take an atom in, in the Euclidean norm."""

from typing import Literal

import numpy as np

from numerics.arrays import Array, InputError

from .inputs import check_size
from .loop import Approximation, Mask

Update = Literal["pure", "relaxed", "orthogonal"]


class Pure:
    """f_m = f_(m-1) - <f_(m-1), g> g."""

    def __init__(self, targets: Array, steps: int) -> None:
        self.residuals, self.conditions = targets.copy(), np.zeros(len(targets))
        self.errors: Array = np.linalg.norm(targets, axis=1)
        self._weights = np.zeros((len(targets), steps))

    @property
    def directions(self) -> Array:
        return self.residuals

    def add(self, atoms: Array, step: int, live: Mask) -> None:
        self._weights[:, step] = np.vecdot(self.residuals, atoms) * live
        self.residuals -= self._weights[:, step, None] * atoms
        self.errors = np.linalg.norm(self.residuals, axis=1)

    def weights(self) -> Array:
        return self._weights


class Relaxed(Pure):
    """G_m = (1 - 1/m) G_(m-1) ± (radius/m) g, with the sign of <f_(m-1), g>."""

    def __init__(self, targets: Array, steps: int, radius: float | Array) -> None:
        if np.max(radius) > 1e30:  # targets arrive scaled to about 1
            raise InputError("radius must be at most 1e30 times the largest entry of each target")
        super().__init__(targets, steps)
        self._targets, self._radius = targets, radius

    def add(self, atoms: Array, step: int, live: Mask) -> None:
        share = (live / (step + 1))[:, None]
        weight = np.copysign(self._radius, np.vecdot(self.residuals, atoms))[:, None]
        self.residuals += share * (self._targets - weight * atoms - self.residuals)
        self._weights[:, step] = weight[:, 0] * live
        self.errors = np.linalg.norm(self.residuals, axis=1)

    def weights(self) -> Array:
        taken = np.count_nonzero(self._weights, axis=1, keepdims=True)
        return np.asarray(self._weights / np.maximum(taken, 1))


def check_update(update: Update, radius: float, steps: int, n: int) -> None:
    if update not in ("pure", "relaxed", "orthogonal"):
        raise InputError(f"update must be 'pure', 'relaxed' or 'orthogonal', got {update!r}")
    if not 0 < radius < np.inf:
        raise InputError(f"radius must be positive and finite, got {radius}")
    if update == "orthogonal":
        check_size(min(steps, n) * n, "steps times the length of a target")


def euclidean_update(
    update: Update, targets: Array, steps: int, radius: float | Array
) -> Approximation:
    if update == "pure":
        return Pure(targets, steps)
    if update == "relaxed":
        return Relaxed(targets, steps, radius)
    from .orthogonal import Orthogonal  # late, since it alone needs numba

    return Orthogonal(targets, steps)
