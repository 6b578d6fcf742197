import re

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from numerics import InputError, least_squares

Y, K, ONES = np.array([1.0, 2, 2, 4]), np.arange(4.0), np.ones(4)
NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST += [f"Wampler{k}" for k in range(1, 6)]


def exact(A, b):
    with mpmath.workdps(80):
        A, b = mpmath.matrix(A.tolist()), mpmath.matrix(b.tolist())
        return np.array([float(v) for v in mpmath.lu_solve(A.T * A, A.T * b)])


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("name", NIST)
def test_nist_certified_values(reference, name, shared):
    path = reference / "nist" / f"{name}.dat"
    found = re.findall(r"^\s+B(\d+)\s+(\S+)", path.read_text(), re.MULTILINE)
    powers, certified = [int(k) for k, _ in found], [float(value) for _, value in found]
    table = np.loadtxt(path, skiprows=60)
    b, x = table[:, 0], table[:, 1:]
    A = np.column_stack([np.ones(len(b)), x]) if name == "Longley" else x**powers
    fit = least_squares(A, [b, b] if shared else b)
    assert np.all(fit.rank == len(powers))
    assert np.abs(fit.coefficients / certified - 1).max() < (1e-7 if name == "Filip" else 1e-12)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ([ONES, K, K + 1], [0.3, 0.3, 0.6]),
        ([ONES, 1e17 * K], [0.9, 9e-18]),
        ([ONES, 1e9 + K], [-899999999.1, 0.9]),
        ([1e-250 * ONES, 1e250 * K], [0.9e250, 0.9e-250]),
        ([ONES, 1e17 * K, 2e17 * K], [0.9, 1.8e-18, 3.6e-18]),
        ([ONES, 1e9 + K, 1e9 + K], [-899999999.1, 0.45, 0.45]),
        ([ONES, 0 * K, K], [0.9, 0, 0.9]),
    ],
)
def test_awkward_designs(columns, expected):
    fit = least_squares(np.column_stack(columns), Y)
    assert fit.rank == 2
    assert fit.unique == (len(columns) == 2)
    assert_allclose(fit.coefficients, expected, rtol=1e-12)


@pytest.mark.parametrize("condition", [1, 30, 1e3, 1e5, 1e6, 1e9, 1e12])
@pytest.mark.parametrize("p", [5, 18])
def test_large_residual_costs_no_accuracy(condition, p):
    rng = np.random.default_rng(0)
    U, V = np.linalg.qr(rng.normal(size=(40, p + 1)))[0], np.linalg.qr(rng.normal(size=(p, p)))[0]
    A = U[:, :p] * np.geomspace(1, 1 / condition, p) @ V
    b = A @ np.ones(p) + U[:, p]
    truth = exact(A, b)
    error = np.linalg.norm(least_squares(A, b).coefficients - truth) / np.linalg.norm(truth)
    assert error < max(1e-14, 1e-30 * condition**2)


@pytest.mark.parametrize(
    ("design", "response"),
    [
        ((7, 30, 4), (7, 30)),
        ((30, 4), (2, 3, 30)),
        ((2, 1, 30, 4), (3, 30)),
        ((3, 600, 20), (600,)),
        ((2, 300, 70), (2, 300)),
        ((2, 3, 9), (2, 3)),
        ((1, 1), (1,)),
        ((0, 5, 2), (0, 5)),
        ((3000, 100, 8), (3000, 100)),
    ],
)
def test_batches_agree_with_the_pseudoinverse(design, response):
    rng = np.random.default_rng(1)
    A, b = rng.normal(size=design), rng.normal(size=response)
    fit = least_squares(A, b)
    assert_allclose(fit.coefficients, (np.linalg.pinv(A) @ b[..., None])[..., 0], atol=1e-13)
    assert np.all(fit.rank == min(design[-2:]))


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(arrays(int, st.tuples(st.integers(1, 7), st.integers(2, 6)), elements=st.integers(-2, 2)))
def test_small_integer_tables_of_any_rank(table):
    A, b = table[:, 1:], table[:, 0]
    fit = least_squares(A, b)
    assert fit.rank == np.linalg.matrix_rank(A)
    assert_allclose(fit.coefficients, np.linalg.pinv(A, 1e-10) @ b, atol=1e-11)


def test_one_deficient_member_leaves_the_others_alone():
    A = np.stack([np.column_stack([ONES, K, K**2]), np.column_stack([ONES, K, K + 1])])
    fit = least_squares(A, Y)
    assert fit.rank.tolist() == [3, 2]
    assert_allclose(fit.coefficients, [exact(A[0], Y), [0.3, 0.3, 0.6]])


@pytest.mark.parametrize("shape", [(9, 5), (3, 6), (600, 4)])
def test_a_batch_of_mixed_ranks(shape):
    rng, (n, p) = np.random.default_rng(4), shape
    mixing = rng.integers(-2, 3, (300, p, p)) * (rng.random((300, p, p)) < 0.3)
    A, b = rng.integers(-3, 4, (300, n, p)) @ mixing, rng.normal(size=(300, n))
    fit = least_squares(A, b)
    assert fit.rank.tolist() == np.linalg.matrix_rank(A).tolist()
    assert_allclose(fit.coefficients, (np.linalg.pinv(A, 1e-10) @ b[..., None])[..., 0], atol=1e-10)


def test_dependence_is_seen_through_rounding_in_a_long_table():
    rng = np.random.default_rng(2)
    group = rng.integers(3, size=300_000)
    A = np.column_stack([np.full(len(group), 0.1), 0.3 * np.eye(3)[group]])
    assert least_squares(A, rng.normal(size=len(group))).rank == 3


def test_a_repeated_column_in_large_units_splits_its_coefficient():
    rng = np.random.default_rng(3)
    year, income = rng.uniform(2000, 2010, 50), rng.normal(size=50) * 1e9
    A, b = np.column_stack([np.ones(50), year, income]), rng.normal(size=50)
    fit = least_squares(np.column_stack([A, income / 3]), b)
    assert_allclose(fit.coefficients, exact(A, b)[[0, 1, 2, 2]] * [1, 1, 0.9, 0.3], rtol=1e-9)


@pytest.mark.parametrize("scale", [0, 1e-300, 1e300])
def test_responses_of_any_size(scale):
    fit = least_squares(np.column_stack([ONES, K]), scale * Y)
    assert_allclose(fit.coefficients, [0.9 * scale] * 2, rtol=1e-14)


@pytest.mark.parametrize(
    ("A", "b", "message"),
    [
        ([[2, 1], [np.nan, 3]], [1, 2], "A must be finite, but has nan at row 2, column 1"),
        ([[2, 1], [1, 3]], [1, np.inf], "b must be finite, but has inf at entry 2"),
        ([[2, 1], [1, 3]], [1, 2, 3], "each of the 2 rows of A, got 3"),
        ([1, 2], [1, 2], "at least 2 axes"),
        (np.ones((0, 2)), [], "at least one row"),
        (np.ones((2, 4, 1)), np.ones((3, 4)), "must broadcast"),
    ],
)
def test_bad_input(A, b, message):
    with pytest.raises(InputError, match=message):
        least_squares(A, b)
