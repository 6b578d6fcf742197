"""Exact least squares over four hypothesis spaces for the cascade class of order r.

Each returns the fit's values on the sample's cells, whose number is a power of two.
"""

import numpy as np

from numerics.arrays import Array
from numerics.regression import cascade_least_squares

from .sampling import CellSample, cascade_class


def class_fit(sample: CellSample, r: float) -> Array:
    """W is all the members of the class that are constant on the sample's cells."""
    cells = sample.counts.shape[-1]
    b = cascade_class(r).lumped(cells.bit_length() - 1)
    x = np.arange(cells) / cells
    return cascade_least_squares(x, sample.means, amplitudes=b, weights=sample.counts).fitted


def ball_fit(sample: CellSample, level: int) -> Array:
    """W is the ball |f| <= 1/4 of the functions constant on the 2^level cells."""
    means, _ = _best_constants(sample, level)
    return _spread(means, sample)


def net_fit(sample: CellSample, r: float, level: int) -> Array:
    """W is a net: the levels up to `level`, each u_j a multiple of R = 2^(-r (level + 1)) / 4.

    Rounding a member's partial sums to multiples of R moves it by at most 3R/2, and needs
    |u_j| <= ceil(b_j / R) R. The logarithm of the net's size is of order 2^level.
    """
    spacing = cascade_class(r).tails[level + 1]
    moves = np.ceil(cascade_class(r).amplitudes[: level + 1] / spacing - 1e-9).astype(int)
    grid = np.arange(2 * moves.sum() + 1)
    values = np.clip((grid - moves.sum()) * spacing, -0.25, 0.25)
    counts, sums = _totals(sample, level)
    # Only partial sums within half a step of [-1/4, 1/4] occur, and the ends are clipped to it.
    allowed = np.abs(grid - moves.sum()) * spacing < 0.25 + spacing
    cost = np.where(allowed, values * (counts[..., None] * values - 2 * sums[..., None]), np.inf)
    minimisers = []
    for move in moves[::-1]:
        # The cost is convex along the grid, so the best move heads for its minimiser.
        minimisers.append(cost.argmin(axis=-1))
        reached = np.clip(minimisers[-1][..., None], grid - move, grid + move)
        cost = np.take_along_axis(cost, reached, -1)
        cost = cost[:, ::2] + cost[:, 1::2]
    place = np.full((len(counts), 1), moves.sum())
    for move, best in zip(moves, minimisers[::-1], strict=True):
        place = place.repeat(best.shape[1] // place.shape[1], 1)
        place = np.clip(best, place - move, place + move)
    return _spread(values[place], sample)


def terms_fit(sample: CellSample, terms: int) -> Array:
    """W is the sums c_1 1_(I_1) + ... with |c| <= 1/4, over partitions into `terms` dyadic cells.

    The cells are no finer than the sample's, and fewer are allowed.
    """
    depth = sample.counts.shape[-1].bit_length() - 1
    means, gain = _best_constants(sample, depth)
    # gains[..., k] is a cell's best gain with k cuts; lefts[..., k] of them are in its left half.
    gains, tables = gain[..., None], []
    for level in range(depth - 1, -1, -1):
        left, right, width = gains[:, ::2], gains[:, 1::2], gains.shape[-1]
        whole, gain = _best_constants(sample, level)
        gains = gain[..., None].repeat(min(2 * width, terms), -1)
        lefts = np.full(gains.shape, -1)
        for k in range(min(width, terms - 1)):
            span = slice(k + 1, min(k + 1 + width, terms))
            rival = left[..., k, None] + right[..., : span.stop - span.start]
            better = rival > gains[..., span]
            gains[..., span][better], lefts[..., span][better] = rival[better], k
        tables.append((whole, lefts))
    cuts, fitted = np.full((len(means), 1), gains.shape[-1] - 1), np.full((len(means), 1), np.nan)
    for whole, lefts in tables[::-1]:
        left = np.take_along_axis(lefts, cuts[..., None], -1)[..., 0]
        fitted = np.where(np.isnan(fitted) & (left < 0), whole, fitted).repeat(2, 1)
        cuts = (np.stack([left, cuts - 1 - left], -1) * (left >= 0)[..., None]).reshape(
            fitted.shape
        )
    return np.where(np.isnan(fitted), means, fitted)


def _totals(sample: CellSample, level: int) -> tuple[Array, Array]:
    """The counts, and the sums of y, on the cells of a level."""
    shape = (len(sample.counts), 2**level, -1)
    sums = sample.counts * sample.means
    return sample.counts.reshape(shape).sum(-1, dtype=float), sums.reshape(shape).sum(-1)


def _best_constants(sample: CellSample, level: int) -> tuple[Array, Array]:
    """Each cell's clipped mean, and what it saves of the sum of squares."""
    counts, sums = _totals(sample, level)
    means = np.clip(sums / np.maximum(counts, 1), -0.25, 0.25)
    return means, means * (2 * sums - counts * means)


def _spread(values: Array, sample: CellSample) -> Array:
    return values.repeat(sample.counts.shape[-1] // values.shape[-1], -1)
