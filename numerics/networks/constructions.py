"""ReLU networks on [0, 1] whose parameters are written down, not trained."""

import numpy as np

from numerics.arrays import InputError
from numerics.networks.network import Network
from numerics.networks.pieces import breakpoints


def square_network(depth: int) -> Network:
    """Width 3: x - sum of g_k(x)/4^k for k <= depth, where g_k is the k-fold tent map.

    It interpolates x^2 at the multiples of 2^-depth. With f_k for the partial sums, layer k + 1
    holds g_k, relu(g_k - 1/2) and f_k, which is never negative and so passes through relu.
    """
    _require_positive(depth=depth)
    tent = np.array([2.0, -4.0, 0.0])
    sums = [np.array([0.0, 0.0, 1.0]) - tent * 0.25**k for k in range(1, depth + 1)]
    matrices = (np.ones((3, 1)), *(np.stack([tent, tent, f]) for f in sums[:-1]))
    return Network(matrices, (np.array([0.0, -0.5, 0.0]),) * depth, sums[-1])


def shallow_square_network(width: int) -> Network:
    """One layer whose error on x^2 swings evenly between +-1/(1 + width*sqrt(8))^2."""
    _require_positive(width=width)
    first = 1 / (1 + width * np.sqrt(8))  # the network is 0 until x^2 reaches that error
    knots = first * (1 + np.sqrt(8) * np.arange(width + 1))
    slopes = knots[:-1] + knots[1:]  # those of the chords
    return Network((np.ones((width, 1)),), (-knots[:-1],), np.diff(slopes, prepend=0))


def sawtooth_network(width: int, depth: int) -> Network:
    """Each layer folds [0, 1] onto itself `width` times, which makes width^depth pieces."""
    _require_positive(width=width, depth=depth)
    fold = 2.0 * width * (-1.0) ** np.arange(width)
    fold[0] = width
    matrices = (np.ones((width, 1)), *[np.tile(fold, (width, 1))] * (depth - 1))
    return Network(matrices, (-np.arange(width) / width,) * depth, fold)


def zigzag_network(width: int, depth: int) -> Network:
    """(width + 1)^depth pieces on [0, 1], which is the most possible. It needs three units.

    Each layer folds [0, 1] onto itself width + 1 times. The third unit faces left, which gives the
    first piece its slope; that piece is half as long as the others.
    """
    _require_positive(depth=depth)
    if width < 3:
        raise InputError(f"width must be at least 3, got {width}")
    knots = (2 * np.arange(width) + 1) / (2 * width + 1)
    slopes = (2 * width + 1) / 2 * np.append(2, -((-1.0) ** np.arange(width)))
    fold, facing = np.diff(slopes), np.where(np.arange(width) == 2, -1.0, 1.0)
    offset = -fold[2] * knots[2]  # so that the fold starts at 0
    matrices = (facing[:, None], *[np.outer(facing, fold)] * (depth - 1))
    return Network(matrices, (-facing * knots, *[facing * (offset - knots)] * (depth - 1)), fold)


def square_error(network: Network) -> float:
    """The supremum of |network(x) - x^2| over [0, 1].

    On each piece it is reached at an end, or where the parabola has the slope of the piece.
    """
    x = breakpoints(network, 0, 1)
    y = network(x)
    turns = np.clip(np.diff(y) / np.diff(x) / 2, x[:-1], x[1:])
    return float(max(np.abs(y - x**2).max(), np.abs(network(turns) - turns**2).max()))


def _require_positive(**sizes: int) -> None:
    for name, size in sizes.items():
        if size < 1:
            raise InputError(f"{name} must be at least 1, got {size}")
