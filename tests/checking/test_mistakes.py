import numpy as np
import pytest

from theorems import Bracket, check, check_all, claim

N = {"n": range(1, 50)}


@pytest.mark.parametrize(
    ("formula", "keywords", "function", "message"),
    [
        ("q <= sigmma", {"sigma": (1, 2)}, lambda sigma: 1, "did you mean sigma"),
        ("q <= t/n", N, lambda n: 1, "q and t have no range"),
        ("q <= 1", {}, lambda n: 1, "takes n, which has no range"),
        ("eror <= n", N, lambda n: {"error": 1}, "did you mean error"),
        ("q <= n", {"n": (5, 1)}, lambda n: 1, "reversed"),
        ("q <= n", {"n": range(5, 1)}, lambda n: 1, "empty"),
        ("q <= n", {"n": (1, 2, 3)}, lambda n: 1, "list for choices"),
        ("q <= n", {"n": (1, np.inf)}, lambda n: 1, "finite ends"),
        ("q <= n", {"n": ["a", "b"]}, lambda n: 1, "must be numbers"),
        ("q <= n", {"n": (1, 50)}, lambda n: np.ones(n).sum(), "n=range(1, 51)"),
        ("E(q) <= n", {"n": (1, 50)}, lambda rng, n: rng.binomial(n, 0.5), "n=range(1, 51)"),
        ("q <= n", {**N, "near_miss": ["n/2"]}, lambda n: 1, "did you mean near_misses"),
        ("q <= n", N, lambda n: 1 / (n - 7), "at n = 7: the function raised ZeroDivisionError"),
        ("q <= n", N, lambda n: np.nan if n == 7 else 0, "at n = 7: the function returns NaN"),
        ("P(q > 0) <= 0.5", {}, lambda rng, size: np.full(size, np.nan), "NaN"),
        ("q <= n", N, lambda n: None, "returns None"),
        ("q <= n", N, lambda n: "1", "real numbers"),
        ("q <= n", N, lambda n: 1j, "real numbers"),
        ("q <= n", N, lambda n: np.ones(3), "shape (3,)"),
        ("q <= n", N, lambda n: Bracket(2, 1), "reversed"),
        ("E(q) <= 1", {}, lambda rng, size: rng.random(), "shape ()"),
        ("E(q) <= 1", {}, lambda rng, size: rng.random((size, 2)), "shape"),
        ("E(q) <= 1", {}, lambda: 0.5, "take rng"),
        ("q <= log(n - 5)", N, lambda n: -9, "undefined"),
        ("q", N, lambda n: 1, "compares two sides"),
        ("q <= O(1/n)", N, lambda n: 1, "C*"),
        ("q <= C/n", {**N, "constants": "C"}, lambda n: 1, "grows"),
        ("q <= C/n", {**N, "constants": "C", "grows": "m"}, lambda n: 1, "m is not a parameter"),
        ("q <= 9^9^9^9", {}, lambda: 1, "limit"),
        ("q <= sum(k, k, 1, 10^12)", {}, lambda: 1, "limit"),
    ],
)
def test_one_clear_line(formula, keywords, function, message):
    result = check(claim(formula, **keywords)(function), effort="quick", jobs=1)
    assert result.verdict == "error"
    assert message in result.reason
    assert "\n" not in result.reason


def test_a_broken_claim_keeps_its_traceback_and_spares_the_others():
    @claim("q <= n", **N)
    def broken(n):
        return {}["missing"]

    @claim("q <= n", **N)
    def sound(n):
        return n

    results = check_all(broken, sound, effort="quick", jobs=1)
    assert [result.verdict for result in results] == ["error", "supported"]
    assert 'return {}["missing"]' in results["broken"].traceback
    assert "experiment.py" not in results["broken"].traceback
    assert results.exit_code == 2
