"""A call of every public function of `theorems`."""

import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np

import theorems
from theorems import check, claim


def gap(rng: np.random.Generator, n: int, size: int) -> np.ndarray:
    return abs(rng.binomial(n, 0.5, size) / n - 0.5)


def total(n: int) -> float:
    return float((1 / np.arange(1, n + 1)).sum())


def walk(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(size=(size, 100)).cumsum(axis=1) ** 2


def calls(size: int) -> dict[str, Callable[[], Any]]:
    options = {"effort": ["quick", "standard"][size], "jobs": 1}
    tail = "P(gap >= t) <= 2*exp(-2*n*t^2)"
    state = lambda: claim(tail, n=range(1, 10_000), t=(0.01, 0.5))(gap)  # noqa: E731
    always = claim("total <= 1 + log(n)", n=range(1, 10_000))(total)
    rate = claim("E(gap) <= C/sqrt(n)", n=range(1, 2**16), constants="C", grows="n")(gap)
    along = claim("E(walk) == t + 1", along="t")(walk)
    plain = claim("E(x) <= 1/2")(lambda rng: rng.random())
    m = np.repeat(2.0 ** np.arange(12), [1, 100_000][size])
    errors = np.random.default_rng(0).uniform(0.9, 1.1, len(m)) / m
    inequality = ["log(1 + x) <= x", "x^y + y^x >= 1"][size]

    def report() -> Any:
        with tempfile.TemporaryDirectory() as folder:
            return theorems.report(state(), always, rate, to=folder, **options)

    return {
        "claim": state,
        "exhibit": lambda: theorems.exhibit()(total),
        "check, a tail bound": lambda: check(state(), **options),
        "check, a bound that always holds": lambda: check(always, **options),
        "check, a rate": lambda: check(rate, **options),
        "check, a trajectory": lambda: check(along, **options),
        "check, one draw a call": lambda: check(plain, **options),
        "check_all": lambda: theorems.check_all(state(), always, rate, **options),
        "show": lambda: theorems.show(["ols.risk", "wcga"][size], jobs=1),
        "report": report,
        "rate": lambda: theorems.rate(m, errors, "C/m"),
        "prove": lambda: theorems.prove(inequality, given=["x > 0", "y > 0"][: size + 1]),
    }
