"""A call of each public function of `numerics.discretization`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from numerics import discretization as d
from numerics.classes import Cascade


def calls(size: int) -> dict[str, Callable[[], Any]]:
    rng = np.random.default_rng(0)
    m, huge, few = [(40, 1000, 12), (500_000, 10**12, 1998)][size]
    W, digits, power = Cascade.within(1.0, 0.25), d.Digits(0.3), d.Power(2.0)
    points, cells = rng.random(m), rng.integers(2**20, size=m)
    x = points[:5000]
    y = rng.choice([-1.0, 1.0], len(x))
    coin, tube = d.CoinProblem(W, 2.0), d.TubeProblem(0.05, 0.001, 1.0)
    return {
        "transport_error": lambda: d.transport_error(W, points),
        "transport_error, a power": lambda: d.transport_error(W, points, power),
        "discretization_error": lambda: d.discretization_error(W, x, digits),
        "defect": lambda: d.defect(W, x, y, variance=1.0),
        "optimal_error": lambda: d.optimal_error(W, huge),
        "mean_error": lambda: d.mean_error(W, int(rng.integers(1, huge)), digits),
        "balanced_points": lambda: d.balanced_points(m),
        "Digits.sample": lambda: digits.sample(rng, m),
        "Digits.mass": lambda: digits.mass(20, cells),
        "Power.sample": lambda: power.sample(rng, m),
        "Power.mass": lambda: power.mass(20, cells),
        "CoinProblem.entropy": lambda: coin.entropy(huge),
        "CoinProblem.chain": lambda: coin.chain([0.5, 1e-6][size]),
        "CoinProblem.least_eta": lambda: coin.least_eta(huge),
        "CoinProblem.sample": lambda: coin.sample(rng, m, m**-0.5),
        "CoinProblem.defect": lambda: coin.defect(x, y),
        "CoinProblem.mean_defect": lambda: coin.mean_defect(int(rng.integers(1, huge))),
        "CoinProblem.log_tail": lambda: coin.log_tail(huge, 0.1),
        "TubeProblem.entropy": lambda: tube.entropy(huge),
        "TubeProblem.chain": lambda: tube.chain(0.1),
        "TubeProblem.least_eta": lambda: tube.least_eta(huge),
        "TubeProblem.defect": lambda: tube.defect(0.7),
        "TubeProblem.tail": lambda: tube.tail(huge, 0.01),
        "coin_tail": lambda: d.coin_tail(huge, huge**-0.5),
        "resonance": lambda: d.resonance(points[:few]),
        "wave_error": lambda: d.wave_error(points[:few], 0.5),
        "gauss_points": lambda: d.gauss_points(few),
        "fejer_lower_bound": lambda: d.fejer_lower_bound(huge, 0.5),
        "sign_class_error": lambda: d.sign_class_error(huge),
    }
