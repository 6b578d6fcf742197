"""Failure probabilities that have exact laws, for data y = +-1 with mean f(x)."""

import numpy as np
from scipy import fft, special

from numerics.arrays import InputError

from .inputs import within
from .lower import log_two_point_failure


def vertex_failure(m: int, cells: int, height: float) -> float:
    """The least mean error in naming which of the 2^cells functions +-height gave m points.

    The cells' counts are Poisson variables conditioned on their sum, so the chance that every
    majority vote is right is one coefficient of a power of a series. Its rounding is about 1e-12.
    """
    if not 1 <= m <= 10**6:
        raise InputError(f"m must be from 1 to 1,000,000, got {m}")
    within(cells, "cells", 1)
    counts = np.arange(fft.next_fast_len(2 * m + 64))
    poisson = np.exp(counts * np.log(m / cells) - m / cells - special.gammaln(counts + 1))
    right = np.append(0.5, -np.expm1(log_two_point_failure(counts[1:], height)))
    all_right, anything = fft.irfft(fft.rfft([poisson * right, poisson]) ** cells, len(counts))[
        :, m
    ]
    return float(1 - all_right / anything)


def constant_net_failure(m: int, eta: float, target: float, points: int) -> float:
    """P(error >= eta) for least squares on a net of the constants in [-1/4, 1/4].

    The net is the midpoints of `points` equal parts. The fit is the one nearest to the mean of y,
    so it fails when a binomial count reaches the border of the last good part.
    """
    within(m, "m", 1)
    within(points, "points", 1, 10**8)
    within(target, "target", -1, 1)
    borders = np.linspace(-0.25, 0.25, points + 1)
    good = np.flatnonzero(np.abs((borders[1:] + borders[:-1]) / 2 - target) < eta)
    if len(good) == 0:
        return 1.0
    failure = 0.0
    for sign, border in ((1, good[-1] + 1), (-1, good[0])):
        if 0 < border < points:
            count = np.ceil(m * (1 + sign * borders[border]) / 2 - 1e-9)
            failure += special.betainc(count, m - count + 1, (1 + sign * target) / 2)
    return float(min(failure, 1))
