import numpy as np
import pytest
from scipy.interpolate import BSpline

from numerics import InputError
from numerics.networks import cross_validate, gaussian_rule, projection_pursuit


def sample(count, dimension, seed=0):
    rng = np.random.default_rng(seed)
    w = rng.standard_normal(dimension)
    return rng.standard_normal((count, dimension)), w / np.linalg.norm(w), rng


@pytest.mark.parametrize("profile", [np.tanh, np.abs, lambda z: np.sin(2 * z), np.cos])
def test_a_planted_direction_is_found_through_noise(profile):
    x, w, rng = sample(600, 6)
    fit = projection_pursuit(x, profile(x @ w) + rng.normal(0, 0.1, 600), 1, freedom=8)
    assert abs(fit.directions[0] @ w) > 0.999
    assert fit.error < 0.12


def test_one_degree_of_freedom_is_linear_regression():
    x, _, rng = sample(30, 4)
    y, design = rng.standard_normal(30), np.column_stack([np.ones(30), x])
    slope = np.linalg.lstsq(design, y)[0]
    fit = projection_pursuit(x, y, 1, freedom=1)
    np.testing.assert_allclose(fit(50 * x), slope[0] + 50 * x @ slope[1:], rtol=1e-7)


def test_a_quadratic_form_is_taken_apart_by_its_eigenvalues():
    x, mass = gaussian_rule(3, 4)
    y = (x**2 - 1) @ [2, -3, 1]
    fit = projection_pursuit(x, y, 3, freedom=3, weights=mass)
    np.testing.assert_allclose(fit.residual_norms**2, [28, 10, 2, 0], atol=1e-10)
    np.testing.assert_allclose(np.abs(fit.directions), np.eye(3)[[1, 0, 2]], atol=1e-7)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_units_offsets_and_redundant_columns_change_nothing(scale):
    x, w, _ = sample(80, 3)
    y = (x @ w) ** 3 - x @ w
    awkward = np.column_stack([(x + 1000) * [1, scale, 1e-6], x[:, 0], np.full(80, 7)])
    fit = projection_pursuit(awkward, y * scale, 1, freedom=3)
    np.testing.assert_allclose(fit(awkward) / scale, y, atol=1e-5)


def test_backfitting_separates_two_oblique_ridges():
    x, _, _ = sample(200, 2)
    y = x[:, 0] ** 2 + (x @ [0.8, 0.6]) ** 3 / 3
    greedy, refitted = (projection_pursuit(x, y, 2, freedom=3, backfits=k) for k in (0, 40))
    assert refitted.error < greedy.error / 10
    assert refitted.error == pytest.approx(np.sqrt(np.mean((y - refitted(x)) ** 2)))


def test_cross_validation_matches_the_formula_for_leaving_one_out():
    x, w, rng = sample(15, 2)
    y, design = x @ w + rng.standard_normal(15), np.column_stack([np.ones(15), x])
    hat = design @ np.linalg.pinv(design)
    press = np.sqrt(np.mean(((y - hat @ y) / (1 - hat.diagonal())) ** 2))
    assert cross_validate(x, y, 1, freedoms=[1], folds=15)[1] == pytest.approx(press, rel=1e-6)


def test_cross_validation_follows_the_shape_of_the_data():
    x, w, rng = sample(120, 2)
    assert projection_pursuit(x, np.sin(3 * x @ w) + rng.normal(0, 0.05, 120), 1).freedom >= 6


def test_degenerate_data():
    constant = projection_pursuit(np.ones((4, 2)), [1, 2, 3, 6], 2, freedom=5)
    np.testing.assert_allclose(constant(np.ones((1, 2))), 3)
    zero = projection_pursuit(np.eye(3), np.zeros(3), 2, freedom=2)
    assert zero.directions.shape == (0, 3)
    assert not zero(np.eye(3)).any()


def test_rock(reference):
    """The figures of docs/numerics/networks.md. The linear fit's is R's."""
    table = np.loadtxt(reference / "rock.csv", delimiter=",", skiprows=1)
    x, y = table[:, :3], np.log(table[:, 3])
    scores = cross_validate(x, y, 2)
    assert min(scores, key=scores.get) == 3
    held_out = [48 * scores[freedom] ** 2 for freedom in (1, 3, 9)]
    assert held_out[:2] == pytest.approx([41.6, 28.4], abs=0.05)
    assert held_out[2] > held_out[0]
    for freedom, backfits, expected in [(1, 0, 31.94877), (3, 0, 18.30), (9, 5, 8.94)]:
        fit = projection_pursuit(x, y, 2, freedom=freedom, backfits=backfits)
        assert np.sum((y - fit(x)) ** 2) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"freedom": 0}, "freedom must be an integer from 1 to 20"),
        ({"freedom": 1, "weights": [1, 0, 1]}, "weights must be positive"),
        ({}, "8 folds and 3 points"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        projection_pursuit(np.eye(3), [1, 2, 3], 1, **options)


def test_an_offset_in_the_response_does_not_blunt_the_search():
    x = np.random.default_rng(0).uniform(-1, 1, (200, 5))
    w = np.array([1, -2, 2, 0, 4]) / 5
    fit = projection_pursuit(x, 1e8 + (x @ w) ** 3, 1, freedom=3)
    np.testing.assert_allclose(np.abs(fit.directions[0]), np.abs(w), atol=1e-6)
    assert fit(x[:0]).shape == (0,)


@pytest.mark.parametrize("freedom", [2, 5, 20])
@pytest.mark.parametrize("distinct", [4, 700])
def test_on_a_line_a_term_is_the_weighted_least_squares_spline(freedom, distinct):
    rng = np.random.default_rng(0)
    x, y = np.resize(rng.standard_normal(distinct), 700), rng.standard_normal(700)
    root, degree = rng.uniform(0.1, 1, 700), min(freedom, 3)
    inner = np.quantile(x, np.linspace(0, 1, freedom - degree + 2)[1:-1])
    knots = np.r_[[-9.0] * (degree + 1), inner, [9.0] * (degree + 1)]
    basis = BSpline.design_matrix(x, knots, degree).toarray()
    expected = basis @ np.linalg.lstsq(basis * root[:, None], y * root)[0]
    fit = projection_pursuit(x, y, 1, freedom=freedom, weights=root**2)
    np.testing.assert_allclose(fit(x), expected, atol=1e-9)
