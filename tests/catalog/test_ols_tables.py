"""The three estimators on a user's table, through the command."""

import numpy as np
import pytest

from theorems.cli.main import run

RNG = np.random.default_rng(0)
K, NOISE = np.arange(30.0), RNG.normal(size=(30, 3))
COIN = RNG.integers(2, size=30)


@pytest.fixture
def check_table(tmp_path, capsys):
    def check(theorem, columns, *options):
        path, table = tmp_path / "table.csv", np.column_stack(list(columns.values()))
        np.savetxt(path, table, "%.17g", ",", header=",".join(columns), comments="")
        code = run(["check", theorem, f"--data={path}", "--effort=quick", "--jobs=1", *options])
        return code, " ".join("".join(capsys.readouterr()).split())

    return check


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"k": [0, 1, 2, 3], "y": [1, 2, 2, 4]}, "(intercept) 0.9 0.494975 k 0.9 0.264575"),
        ({"k": [0, 1, 2, 3], "l": [1, 2, 3, 4], "y": [1, 2, 2, 4]}, "minimum-norm"),
        ({"k": 1e17 * K[:4], "y": [1, 2, 2, 4]}, "k 9e-18"),
        ({"k": 1e9 + K[:4], "y": [1, 2, 2, 4]}, "of rank 2"),
        ({"one": 0 * K + 1, "k": K, "y": COIN}, "column one serves as the intercept"),
        ({"k": K, "y": 2 * K + 1}, "The fit is exact"),
        ({"k": K, "y": 0 * K}, "The fit is exact"),
        ({"k": 0 * K, "y": K}, "rank-deficient"),
        ({"y": K}, "(intercept) 14.5"),
        ({"a": [1, 2], "b": [4, 3], "y": [5, 7]}, "rank-deficient"),
        ({"k": 1e-150 * K, "y": 1e100 * NOISE[:, 0]}, "An intercept was added"),
    ],
)
def test_ols(check_table, columns, words):
    code, output = check_table("ols", columns, "--response", "y")
    assert code == 0, output
    assert words in output


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"x": [1, 2, 4, 7], "y": [0, 0, 1, 1]}, "there is complete separation"),
        ({"x": [1, 3, 3, 3, 6], "y": [0, 0, 1, 1, 1]}, "towards -1.909542505"),
        ({"x": [0, 0, 0, 1, 1], "y": [1, 1, 2, 1, 2]}, "(intercept) -0.693147 1.22474"),
        ({"x": K, "twice": 2 * K, "y": COIN}, "rank-deficient"),
        ({"x": K + 1e9, "y": COIN}, "The log-likelihood is"),
        ({"x": [1, 2, 3, 4, 1e12], "y": [0, 1, 0, 1, 1]}, "x 0.908184"),
        ({"x": K, "y": 0 * K}, "No estimate exists"),
    ],
)
def test_logistic(check_table, columns, words):
    code, output = check_table("logistic", columns, "--response", "y")
    assert code == 0, output
    assert words in output


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (
            {"a": [0, 0.1, 0.5], "b": [0.1, 0, 0.2], "c": [0.2, 0.5, 0.2]},
            "has rank 2, so it is singular",
        ),
        ({"a": [1, 3]}, "divisor 2. column a a 1"),
        ({"a": K, "b": 0 * K + 0.1}, "No estimate exists"),
        ({"a": K / 10 + 1e9, "b": K / 3}, "No estimate exists"),
        ({"a": K + 1e9, "b": 1e-30 * NOISE[:, 0]}, "The mean was estimated"),
        ({"a": K, "b": K + 1e-4 * NOISE[:, 0]}, "1 of a possible 1"),
        ({"a": K, "b": K + 1e-9 * NOISE[:, 0]}, "1 of a possible 1"),
        ({f"c{j}": RNG.normal(size=30) for j in range(14)}, "Only the diagonal"),
    ],
)
def test_precision(check_table, columns, words):
    code, output = check_table("precision", columns)
    assert code == 0, output
    assert words in output


@pytest.mark.parametrize(
    ("theorem", "options", "words"),
    [("ols", [], "--response"), ("logistic", ["--response", "y"], "two values, but y has 30")],
)
def test_an_unfit_response_is_refused(check_table, theorem, options, words):
    code, output = check_table(theorem, {"x": COIN, "y": K}, *options)
    assert code == 2
    assert words in output
