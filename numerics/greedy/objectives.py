"""Smooth convex functions whose least value is 0, each returning its value and gradient."""

import numpy as np
from scipy.special import expit

from numerics.arrays import Array

from .convex import Objective


def excess_logistic_loss(truth: Array) -> Objective:
    """The mean logistic loss of the scores z, less its minimum, if labels have log-odds `truth`."""
    chance, floor = expit(truth), np.logaddexp(0, truth)

    def objective(z: Array) -> tuple[float, Array]:
        excess = np.logaddexp(0, z) - floor - chance * (z - truth)
        return float(excess.mean()), (expit(z) - chance) / len(z)

    return objective


def power_loss(y: Array, power: float) -> Objective:
    """E_p(x), the sum of |x_i - y_i|^p, with p = `power`."""

    def objective(x: Array) -> tuple[float, Array]:
        miss = x - y
        slope = np.copysign(np.abs(miss) ** (power - 1), miss)
        return float(slope @ miss), power * slope

    return objective
