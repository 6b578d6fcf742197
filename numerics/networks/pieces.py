"""Where a ReLU network bends along a segment."""

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, finite_array
from numerics.networks.network import Network

MAX_ENTRIES = 2 * 10**7  # breakpoints times width
ROUNDING = 1e-13


def breakpoints(network: Network, start: ArrayLike, end: ArrayLike) -> Array:
    """0, 1, and each t between them where a unit switches at the point (1 - t) start + t end.

    The network is affine between neighbours. Each layer's inputs are affine between the points
    found so far, so linear interpolation finds its switches exactly.
    """
    if network.activation != "relu":
        raise InputError(f"only a relu network has breakpoints, got {network.activation!r}")
    ends = [np.atleast_1d(finite_array(point, "an end of the segment")) for point in (start, end)]
    shape = network.matrices[0].shape[1:]
    if any(point.shape != shape for point in ends):
        raise InputError(f"both ends must have shape {shape}, got {[e.shape for e in ends]}")
    t, y = np.array([0.0, 1.0]), np.stack(ends)
    for A, b in zip(network.matrices, network.biases, strict=True):
        z = y @ A.T + b
        # A unit that switches at a known breakpoint must not gain a second one from rounding.
        z[np.abs(z) <= ROUNDING * (np.abs(A) @ np.abs(y).max(axis=0) + np.abs(b))] = 0
        piece, unit = np.nonzero(np.sign(z[:-1]) * np.sign(z[1:]) < 0)
        if (len(t) + len(piece)) * len(b) > MAX_ENTRIES:
            raise InputError(
                f"{len(t) + len(piece):,} breakpoints at width {len(b)} are too many: "
                f"their product may be {MAX_ENTRIES:,}"
            )
        share = z[piece, unit] / (z[piece, unit] - z[piece + 1, unit])
        crossings = z[piece] + share[:, None] * (z[piece + 1] - z[piece])
        crossings[np.arange(len(unit)), unit] = 0
        times = np.concatenate([t, t[piece] + share * (t[piece + 1] - t[piece])])
        t, order = np.unique(times, return_index=True)
        y = np.maximum(np.concatenate([z, crossings])[order], 0)
    return t


def piece_count(network: Network, start: ArrayLike, end: ArrayLike) -> int:
    """The number of linear pieces on the segment. A switch that leaves the slope alone adds none.

    Slopes come from the chain rule, since differences would be noise on a short piece.
    """
    t = breakpoints(network, start, end)
    slope = np.atleast_1d(np.subtract(end, start, dtype=float))
    y, size = np.add(start, np.outer((t[:-1] + t[1:]) / 2, slope)), np.abs(slope)
    for k, A in enumerate(network.matrices):
        y = network.layer(k, y)
        slope, size = (y > 0) * (slope @ A.T), (y > 0) * (size @ np.abs(A).T)
    slope, size = slope @ network.output, size @ np.abs(network.output)
    return 1 + int((np.abs(np.diff(slope)) > ROUNDING * (size[:-1] + size[1:])).sum())
