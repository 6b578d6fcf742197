"""The Chebyshev greedy algorithm for a convex function."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from numerics import InputError, wcga
from numerics.greedy import chebyshev_greedy, excess_logistic_loss, power_loss


@pytest.mark.parametrize("power", [1.5, 2, 4])
@pytest.mark.parametrize("scale", [1, 1e-12, 1e12])
@pytest.mark.parametrize("weakness", [1, 0.5])
def test_on_a_power_of_the_norm_it_is_the_wcga(power, scale, weakness):
    rng = np.random.default_rng(0)
    atoms, f = rng.standard_normal((20, 40)) * rng.random(40), scale * rng.standard_normal(20)
    found = chebyshev_greedy(power_loss(f, power), atoms, 6, norm=power, weakness=weakness)
    run = wcga(atoms, f, 6, norm=power, weakness=weakness)
    assert_array_equal(found.selected, run.selected)
    assert_allclose(found.values, run.residual_norms**power, rtol=1e-10)
    assert_allclose(atoms @ found.coefficients, found.point, atol=1e-12 * scale)


def test_with_every_feature_it_reaches_the_logistic_fit():
    rng = np.random.default_rng(1)
    features = rng.standard_normal((200, 4)) * [1, 100, 0.01, 1]
    labels = rng.random(200) < expit(features[:, 0])

    def loss(z):
        return np.mean(np.logaddexp(0, z) - labels * z), (expit(z) - labels) / 200

    peer = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    run = chebyshev_greedy(loss, features, 6)
    assert_allclose(run.coefficients, peer.fit(features, labels).coef_[0], rtol=1e-5)
    assert_array_equal(run.selected[[0, 4, 5]], [0, -1, -1])


def test_coordinate_atoms_in_high_dimension():
    y = np.zeros(100_000)
    y[[70_000, 5, 99_999]] = 3, -2, 1
    run = chebyshev_greedy(power_loss(y, 2), len(y), 5)
    assert_array_equal(run.selected, [70_000, 5, 99_999, -1, -1])
    assert_allclose(run.values, [14, 5, 1, 0, 0, 0], atol=1e-14)


def test_excess_logistic_loss_is_the_cross_entropy_less_the_entropy():
    truth, z = np.random.default_rng(2).standard_normal((2, 9))
    labels, weights = np.repeat([1, 0], 9), expit(np.append(truth, -truth))
    losses = [log_loss(labels, np.tile(expit(x), 2), sample_weight=weights) for x in (z, truth)]
    loss = excess_logistic_loss(truth)
    assert loss(z)[0] == pytest.approx(losses[0] - losses[1])
    slopes = [(loss(z + h)[0] - loss(z - h)[0]) / 2e-6 for h in 1e-6 * np.eye(9)]
    assert_allclose(loss(z)[1], slopes, atol=1e-8)


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        (lambda x: x @ x, "must return a pair"),
        (lambda x: (1.0, x[:1]), r"must have shape \(3,\)"),
        (lambda x: (np.nan, x), "finite at 0"),
        (lambda x: (x.sum(), np.ones(3)), "falls without end"),
        (lambda x: (float((x - 1) @ (x - 1)), 1 - x), "must match"),
    ],
)
def test_a_bad_objective_is_named(objective, message):
    with pytest.raises(InputError, match=message):
        chebyshev_greedy(objective, 3, 2)
