"""A call of every public function of `numerics.greedy`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from numerics import greedy


def calls(size: int) -> dict[str, Callable[[], Any]]:
    rng = np.random.default_rng(0)
    n, atoms, count, steps = [(12, 30, 5, 4), (300, 900, 500, 40)][size]
    D, many = rng.normal(size=(n, atoms)), rng.normal(size=(count, n))
    f, long = many[0], rng.normal(size=(count, 10 * n))
    logistic, power = greedy.excess_logistic_loss(f), greedy.power_loss(f, 1.5)

    def oracle(residual: np.ndarray) -> tuple[int, np.ndarray]:
        j = int(abs(residual @ D).argmax())
        return j, D[:, j]

    return {
        "wcga": lambda: greedy.wcga(D, f, steps),
        "wcga, a weak batch": lambda: greedy.wcga(D, many, steps, weakness=0.5),
        "wcga, a batch in l_3": lambda: greedy.wcga(D, many[:50], steps, norm=3),
        "wcga, l_1.1": lambda: greedy.wcga(D, f, steps, norm=1.1),
        "orthogonal_greedy, a batch": lambda: greedy.orthogonal_greedy(D, many, steps),
        "pure_greedy": lambda: greedy.pure_greedy(D, f, 50 * steps),
        "pure_greedy, a batch": lambda: greedy.pure_greedy(D, many, steps),
        "relaxed_greedy, a batch": lambda: greedy.relaxed_greedy(D, many, steps),
        "pursue": lambda: greedy.pursue(f, oracle, steps, update="orthogonal"),
        "chebyshev_greedy": lambda: greedy.chebyshev_greedy(logistic, D, steps),
        "chebyshev_greedy, coordinates": lambda: greedy.chebyshev_greedy(power, n, steps),
        "chebyshev_projection": lambda: greedy.chebyshev_projection(D[:, :steps], many),
        "chebyshev_projection, l_3": lambda: greedy.chebyshev_projection(
            D[:, :steps], many, norm=3
        ),
        "best_m_term": lambda: greedy.best_m_term(D[:, :100], f, 3),
        "atomic_norm": lambda: greedy.atomic_norm(D[:100, :400], f[:100]),
        "lp_norm": lambda: greedy.lp_norm(long, norm=1.5),
        "norming_functional": lambda: greedy.norming_functional(long, norm=1.5),
        "unit_atoms": lambda: greedy.unit_atoms(long, norm=2),
        "smoothness_excess": lambda: greedy.smoothness_excess(long, long[::-1], 0.1, norm=3),
        "hard_case": lambda: greedy.hard_case("random", 4 * steps, rng=rng),
        "pure_greedy_trap": lambda: greedy.pure_greedy_trap(3 * steps),
        "power_loss": lambda: greedy.power_loss(long.ravel(), 1.5)(long.ravel() + 1),
        "excess_logistic_loss": lambda: greedy.excess_logistic_loss(long.ravel())(long.ravel() + 1),
    }
