"""The orthogonal projection on the atoms taken so far, by Gram-Schmidt."""

import numpy as np

from numerics.arrays import Array, compiled

from .loop import Mask


@compiled(fastmath={"reassoc", "contract"})
def _extend(basis, triangle, coordinates, residuals, errors, atoms, k, live):
    for t in range(len(live)):
        if not live[t]:
            continue
        q, r = basis[t, k], residuals[t]
        q[:] = atoms[t]
        for _ in range(2):
            h = basis[t, :k] @ q
            q -= h @ basis[t, :k]
            triangle[t, :k, k] += h
        length = np.sqrt(q @ q)
        if length < 1e-13:
            live[t] = False
            continue
        q /= length
        triangle[t, k, k] = length
        coordinates[t, k] = q @ r
        r -= coordinates[t, k] * q
        errors[t] = np.sqrt(r @ r)


class Orthogonal:
    def __init__(self, targets: Array, steps: int) -> None:
        count, n = targets.shape
        self.residuals = targets.copy()
        self.errors: Array = np.linalg.norm(targets, axis=1)
        self.basis = np.empty((count, steps, n))
        self.triangle = np.zeros((count, steps, steps))
        self.coordinates = np.zeros((count, steps))

    def add(self, atoms: Array, step: int, live: Mask) -> None:
        _extend(
            self.basis,
            self.triangle,
            self.coordinates,
            self.residuals,
            self.errors,
            atoms,
            step,
            live,
        )

    def weights(self) -> Array:
        unused = np.diagonal(self.triangle, axis1=1, axis2=2) == 0
        full = self.triangle + unused[:, None] * np.eye(unused.shape[1])
        return np.linalg.solve(full, self.coordinates[..., None])[..., 0]
