"""A few leading terms of a large matrix, by block Lanczos bidiagonalisation.

It never forms F'F, and it stops only when the residuals are rounding, so it is as accurate as a
full decomposition. Where it would be slower, or might overlook a value, it declines.
"""

import numpy as np

from numerics.arrays import Array

BLOCK = 4  # a product with four vectors costs little more than with one
SMALLEST_SIDE = 320
RESIDUAL = 1e-15


def leading_terms(f: Array, terms: int, share: float) -> tuple[Array, Array, Array] | None:
    """The phi_j as columns, the s_j and the psi_j as columns, for a largest entry near 1.

    It is worth a basis that spans this `share` of the smaller side, and no more.
    """
    most = int(share * min(f.shape))
    if f.ndim != 2 or min(f.shape) < SMALLEST_SIDE or 4 * terms > most:
        return None
    rng = np.random.default_rng(0)
    left, right = np.empty((most, f.shape[0])), np.empty((most, f.shape[1]))
    projected = np.zeros((most, most))
    block = min(BLOCK, terms)
    beyond, due = rng.standard_normal((block, f.shape[1])), terms + BLOCK
    for size in range(block, most + 1, block):
        new = slice(size - block, size)
        right[new] = _orthonormal(beyond, right[: new.start], rng)
        image = (f @ right[new].T).T
        left[new] = _orthonormal(image, left[: new.start], rng)
        projected[:size, new] = left[:size] @ image.T
        beyond = left[new] @ f
        beyond -= beyond @ right[:size].T @ right[:size]
        if size < due and size + block <= most:
            continue
        due = size * 6 // 5
        x, s, y = np.linalg.svd(projected[:size, :size])
        x, s, y = x[:, :terms], s[:terms].astype(float), y[:terms]
        residual = np.linalg.norm(x[new].T @ beyond, axis=1).max()
        if residual <= RESIDUAL * s[0]:
            return None if _crowded(s) else (left[:size].T @ x, s, (y @ right[:size]).T)
        if residual > RESIDUAL ** ((size / most) ** 2) * s[0]:  # too far behind to arrive
            break
    return None


def _crowded(s: Array) -> bool:
    """Whether a value occurs BLOCK times. Lanczos finds no more copies, though there may be."""
    first, last = s[: 1 - BLOCK], s[BLOCK - 1 :]
    tied = first - last <= np.minimum(1e-11 * s[0], first / 2)
    return bool((tied & (first > 10 * RESIDUAL * s[0])).any())


def _orthonormal(block: Array, basis: Array, rng: np.random.Generator) -> Array:
    """Orthonormal rows, orthogonal to `basis`, that span with it the rows of `block`."""
    # Noise far below rounding supplies new directions when the matrix has no more to give.
    block = np.linalg.qr(block.T + 1e-20 * rng.random(block.T.shape)).Q.T
    while True:
        q, r = np.linalg.qr((block - block @ basis.T @ basis).T)
        if np.abs(r.diagonal()).min() > 0.5:
            return np.asarray(q.T)
        block = q.T + 1e-20 * rng.random(block.shape)
