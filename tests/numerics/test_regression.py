"""Least squares over classes, against scipy's bounded least squares and optimality conditions."""

import numpy as np
import pytest
from scipy.optimize import linprog, lsq_linear
from scipy.sparse import diags, vstack

from numerics import InputError, lipschitz_least_squares
from numerics.regression import cascade_least_squares, ellipsoid_least_squares


def lipschitz_gap(x, y, f, lipschitz, bound):
    """max of <y - f, g - f> over the class, by a linear programme: 0 exactly at the optimum."""

    order = np.argsort(x)
    f, y, gaps = f[order], y[order], lipschitz * np.diff(x[order])
    assert np.abs(f).max() <= bound
    assert (np.abs(np.diff(f)) <= gaps + 1e-13).all()
    D = diags([-1.0, 1.0], [0, 1], shape=(len(x) - 1, len(x)))
    tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    best = linprog(f - y, vstack([D, -D]), np.tile(gaps, 2), bounds=(-bound, bound), options=tight)
    return (y - f) @ (best.x - f)


SAMPLES = {
    "signs": lambda rng, x: rng.choice([-1.0, 1.0], len(x)),
    "smooth": lambda rng, x: np.sin(9 * x) + 0.01 * rng.normal(size=len(x)),
    "heavy": lambda rng, x: rng.standard_cauchy(len(x)),
    "alternating": lambda rng, x: (-1.0) ** x.argsort().argsort() * (1 + 100 * x),
    "outside the box": lambda rng, x: 3 + rng.normal(size=len(x)),
}


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize(("lipschitz", "bound"), [(1, 0.25), (0.05, np.inf), (30, 0.5), (0, 1)])
@pytest.mark.parametrize(("m", "digits"), [(2, 9), (7, 1), (90, 2), (1200, 9)])
def test_lipschitz_fit_is_optimal(kind, lipschitz, bound, m, digits):
    rng = np.random.default_rng(m)
    x = rng.random(m).round(digits)
    y = SAMPLES[kind](rng, x)
    fitted = lipschitz_least_squares(x, y, lipschitz=lipschitz, bound=bound).fitted
    assert (
        lipschitz_gap(x, y, fitted, lipschitz, min(bound, np.abs(y).max()))
        < 1e-10 * np.abs(y).sum()
    )


def test_the_box_is_inside_the_programme():
    # Without the box the fit is (5.5, 4.5), which clips to (1, 1).
    fit = lipschitz_least_squares([0, 1], [10, 0], lipschitz=1, bound=1)
    assert fit.fitted == pytest.approx([1, 0], abs=1e-14)


def test_infinite_constants_average_ties_only():
    fit = lipschitz_least_squares([2, 1, 2, 0], [1, 7, 4, -3], lipschitz=np.inf, bound=np.inf)
    assert fit.fitted == pytest.approx([2.5, 7, 2.5, -3], abs=1e-14)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e100, 0), (1, 1e9)])
def test_lipschitz_fit_follows_scale_and_offset(scale, offset):
    rng = np.random.default_rng(0)
    x, y = rng.random(3000), rng.choice([-1.0, 1.0], 3000)
    plain = lipschitz_least_squares(x, y, lipschitz=1, bound=np.inf).fitted
    moved = lipschitz_least_squares(x, scale * y + offset, lipschitz=scale, bound=np.inf).fitted
    assert (moved - offset) / scale == pytest.approx(plain, abs=1e-12 + 2e-16 * offset)


def test_long_alternating_sample_has_its_closed_form():
    # Every step crosses all the pieces so far: some 1e11 crossings without bundles.
    signs = (-1.0) ** np.arange(400_000)
    fit = lipschitz_least_squares(np.arange(400_000), 1e12 * signs, lipschitz=2, bound=1e6)
    assert np.abs(fit.fitted - signs).max() < 1e-3


@pytest.mark.parametrize(
    "fit",
    [
        lambda x, y: lipschitz_least_squares(x, y, lipschitz=2, bound=0.5),
        lambda x, y: cascade_least_squares(x, y, amplitudes=[0.3, 0.2, 0.1, 0.1]),
        lambda x, y: ellipsoid_least_squares(x[..., None] ** [0, 1, 2], y, semi_axes=[0.3, 1, 2]),
    ],
)
def test_leading_axes_are_batches(fit):
    rng = np.random.default_rng(1)
    x, y = rng.random((3, 200)), rng.normal(size=(2, 1, 200))
    expected = [[fit(points, values[0]).fitted for points in x] for values in y]
    assert fit(x, y).fitted == pytest.approx(np.array(expected), abs=1e-13)
    assert fit(x[:0], y[0, 0]).fitted.shape == (0, 200)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, np.nan]}, "y must be finite, but has nan at entry 2"),
        ({"x": [np.inf, 0]}, "x must be finite, but has inf at entry 1"),
        ({"y": [1, 1e200]}, "at most 1e\\+140"),
        ({"y": [1]}, "last axes"),
        ({"x": np.zeros((2, 2)), "y": np.zeros((3, 2))}, "broadcast"),
        ({"x": [], "y": []}, "at least one point"),
        ({"lipschitz": -1}, "lipschitz must be one number, at least 0, got -1"),
        ({"bound": np.nan}, "bound must be one number"),
    ],
)
def test_lipschitz_refuses_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        lipschitz_least_squares(**{"x": [0, 1], "y": [0, 1], "lipschitz": 1, "bound": 1} | change)


@pytest.mark.parametrize("seed", range(40))
def test_cascade_fit_matches_bounded_least_squares(seed):
    rng = np.random.default_rng(seed)
    m, levels = rng.integers(1, 60), rng.integers(1, 7)
    x, y = rng.random(m).round(rng.integers(1, 4)), rng.normal(size=m) * rng.choice([0.1, 1, 5])
    b, w = rng.random(levels) * 0.4, rng.random(m) * (rng.random(m) < 0.8)
    cells = [np.eye(2**j)[np.minimum(x * 2**j, 2**j - 1).astype(int)] for j in range(levels)]
    A, limits = np.hstack(cells), np.repeat(b, 2 ** np.arange(levels))
    fitted = cascade_least_squares(x, y, amplitudes=b, weights=w).fitted
    root = np.sqrt(w)
    peer = lsq_linear(A * root[:, None], y * root, (-limits, limits), method="bvls", tol=1e-14)
    assert w @ (fitted - y) ** 2 / 2 == pytest.approx(peer.cost, abs=1e-10)
    # The values at points of weight 0 belong to the same member of the class.
    assert lsq_linear(A, fitted, (-limits, limits), method="bvls", tol=1e-14).cost < 1e-20


def test_a_deep_cascade_separates_close_points():
    fit = cascade_least_squares([0.5, 0.5 + 2**-50], [9, -9], amplitudes=np.full(53, 0.125))
    assert fit.fitted == pytest.approx([0.375, -0.375])  # levels 50, 51 and 52 tell them apart


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [0, 1.5]}, "x must be at most 1, got 1.5"),
        ({"amplitudes": [1, -1]}, "amplitudes must be at least 0"),
        ({"amplitudes": np.ones(54)}, "1 to 53 levels"),
        ({"weights": [1, -2]}, "weights must be at least 0"),
    ],
)
def test_cascade_refuses_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        cascade_least_squares(**{"x": [0, 1], "y": [0, 1], "amplitudes": [1]} | change)


@pytest.mark.parametrize(("m", "p"), [(50, 8), (5, 30), (200, 60)])
@pytest.mark.parametrize("size", [1e-3, 0.3, 1e3])
def test_ellipsoid_fit_is_optimal(m, p, size):
    rng = np.random.default_rng(p)
    A, y, s = rng.normal(size=(m, p)), rng.normal(size=m), size / np.arange(1, p + 1) ** 2
    fit = ellipsoid_least_squares(A, y, semi_axes=s)
    pull = A.T @ (y - fit.fitted)
    assert np.linalg.norm(fit.coefficients / s) <= 1 + 1e-12
    # The support function of the ellipsoid at the gradient is attained at the fit.
    assert np.linalg.norm(s * pull) == pytest.approx(pull @ fit.coefficients, abs=1e-8)
    assert pull == pytest.approx(fit.multiplier * fit.coefficients / s**2, abs=1e-8)


@pytest.mark.parametrize(
    ("columns", "coefficients"),
    [
        (lambda k: [k**0, k, k + 1], [0.3, 0.3, 0.6]),
        (lambda k: [k**0, 1e17 * k], [0.9, 9e-18]),
    ],
)
def test_a_wide_ellipsoid_gives_plain_least_squares(columns, coefficients):
    A = np.transpose(columns(np.arange(4.0)))
    fit = ellipsoid_least_squares(A, [1, 2, 2, 4], semi_axes=np.full(A.shape[1], 10))
    assert fit.coefficients == pytest.approx(coefficients, rel=1e-12, abs=0)


@pytest.mark.parametrize("size", [0, 1e-200])
def test_a_vanishing_ellipsoid_gives_its_nearest_point(size):
    fit = ellipsoid_least_squares(np.eye(2), [30, 40], semi_axes=[size, size])
    assert fit.coefficients == pytest.approx([0.6 * size, 0.8 * size], rel=1e-12, abs=0)


def test_ellipsoid_refuses_mismatched_shapes():
    with pytest.raises(InputError, match=r"A has shape \(3, 2\), y \(3,\) and semi_axes \(3,\)"):
        ellipsoid_least_squares(np.ones((3, 2)), np.ones(3), semi_axes=np.ones(3))


def test_semi_axes_too_far_apart_are_refused_only_where_the_small_one_matters():
    with pytest.raises(InputError, match="column 2 is far smaller"):
        ellipsoid_least_squares(np.eye(2), [3, 4], semi_axes=[1e300, 1])
    fit = ellipsoid_least_squares(np.eye(2), [3, 4], semi_axes=[1, 1e-300])
    np.testing.assert_allclose(fit.coefficients, [1, 0], atol=1e-15)
