"""The bracket of the accuracy confidence function, against enumeration and simulation."""

from itertools import product

import mpmath
import numpy as np
import pytest
from scipy import stats

from numerics import InputError, minimax


@pytest.mark.parametrize("m", [1, 2, 7, 100, 5001])
@pytest.mark.parametrize("eta", [0.001, 0.1, 0.25])
def test_two_point_failure_is_half_the_overlap_of_the_two_laws(m, eta):
    laws = stats.binom.pmf(np.arange(m + 1), m, [[(1 + eta) / 2], [(1 - eta) / 2]])
    expected = np.log(laws.min(axis=0).sum() / 2)
    assert minimax.log_two_point_failure(m, eta) == pytest.approx(expected, rel=1e-10)


def test_two_point_failure_stays_a_lower_bound_past_underflow():
    m, p = 30_001, mpmath.mpf(3) / 8
    terms = (mpmath.binomial(m, k) * p**k * (1 - p) ** (m - k) for k in range(15_001, 15_200))
    exact = float(mpmath.log(mpmath.fsum(terms)))
    assert 1.04 * exact < minimax.log_two_point_failure(m, 0.25) < exact < -900


@pytest.mark.parametrize(("points", "height"), list(product([0.01, 1, 30, 3000], [0.01, 0.25])))
def test_one_cell_of_the_hypercube_is_below_skellams_law(points, height):
    m, cells = 10**6, 10**6 / points
    law = stats.skellam(*((m + 4000) / cells * (1 + s * height) / 2 for s in (1, -1)))
    error = law.cdf(-1) + law.pmf(0) / 2
    cells = round(cells)
    wrong = max(int(cells * error), 1)
    exact = stats.binom.sf(wrong - 1, cells, error)
    assert minimax.hypercube_failure(m, cells, height, wrong) <= exact


@pytest.mark.parametrize(("m", "cells", "height"), [(2000, 8, 0.07), (50_000, 64, 0.04)])
def test_hypercube_failure_is_just_below_the_simulated_vote(m, cells, height):
    sample = minimax.signed_sample(np.random.default_rng(0), m, np.full((20_000, cells), height))
    coins = np.random.default_rng(1).random(sample.means.shape) < 0.5
    wrong = np.where(sample.means == 0, coins, sample.means < 0).sum(axis=1)
    for k in (1, cells // 8, cells // 4):
        seen = (wrong >= k).mean()
        assert seen - 0.08 < minimax.hypercube_failure(m, cells, height, k) < seen + 0.01
    assert minimax.vertex_failure(m, cells, height) == pytest.approx((wrong > 0).mean(), abs=0.012)


def test_vertex_failure_by_enumeration():
    m, cells, height = 4, 3, 0.25
    vertices = height * np.array(list(product([-1, 1], repeat=cells)))
    one_point = np.hstack([1 + vertices, 1 - vertices]) / (2 * cells)
    laws = one_point[:, list(product(range(2 * cells), repeat=m))].prod(axis=-1)
    expected = 1 - laws.max(axis=0).sum() / 2**cells
    assert minimax.vertex_failure(m, cells, height) == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("m", [900, 200_001])
def test_vertex_failure_on_two_cells_is_a_binomial_mixture(m):
    height, counts = 1.5 / m**0.5, np.arange(m + 1)
    law = stats.binom(counts, (1 + height) / 2)
    right = (law.sf(counts // 2) + law.sf((counts - 1) // 2)) / 2  # a tie is settled by a coin
    expected = 1 - stats.binom.pmf(counts, m, 0.5) @ (right * right[::-1])
    assert minimax.vertex_failure(m, 2, height) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("target", [-0.25, -0.03, 0.11, 0.25])
def test_constant_net_failure_by_enumeration(target):
    m, eta, net = 301, 0.09, (np.arange(11) - 5) / 22
    ones = np.arange(m + 1)
    fits = net[np.abs((2 * ones / m - 1)[:, None] - net).argmin(axis=1)]
    expected = stats.binom.pmf(ones, m, (1 + target) / 2) @ (np.abs(fits - target) >= eta)
    assert minimax.constant_net_failure(m, eta, target, 11) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(("m", "cells"), [(8, 4), (64, 2), (400, 8), (3000, 1)])
@pytest.mark.parametrize("target", [0, 0.1, 0.25])
def test_chernoff_lines_bound_the_exact_moment(m, cells, target):
    # The exact E exp(slope * V): a Poisson series for each cell, conditioned on the total.
    intercepts, slopes = minimax.histogram_chernoff(m, cells)
    for intercept, slope in zip(intercepts[:25:6], slopes[:25:6], strict=True):
        series = np.zeros(m + 1)
        for count in range(m + 1) if cells > 1 else [m]:
            ones = np.arange(count + 1)
            error = np.clip((2 * ones - count) / max(count, 1), -0.25, 0.25) - target
            moment = stats.binom.pmf(ones, count, (1 + target) / 2) @ np.exp(
                slope / cells * error**2
            )
            series[count] = stats.poisson.pmf(count, m / cells) * moment
        total = np.polynomial.polynomial.polypow(series, cells)[m] / stats.poisson.pmf(m, m)
        assert np.log(total) <= intercept


@pytest.mark.parametrize("r", [0.25, 0.5, 1, 2])
@pytest.mark.parametrize("m", [1, 16, 1000, 2**16, 2**44])
def test_the_ends_are_ordered_and_agree_with_the_radius(r, m):
    low, high = minimax.log_accuracy_confidence(m, np.geomspace(1e-7, 0.25, 200), r)
    assert (low <= high).all()
    inner, outer = minimax.critical_radius(m, r, 0.125)
    assert outer / 4 < inner <= outer
    assert minimax.log_accuracy_confidence(m, inner, r)[0] >= np.log(0.125)
    assert minimax.log_accuracy_confidence(m, outer * (1 + 1e-9), r)[1] < np.log(0.125)


@pytest.mark.parametrize("r", [0.25, 1])
def test_simulated_histograms_lie_between_the_ends(r):
    m, rng = 2**14, np.random.default_rng(2)
    sample = minimax.cascade_sample(rng, m, r, "bumps", 400)
    level = minimax.critical_level(m, r)
    errors = [sample.error(minimax.ball_fit(sample, j)) for j in (level - 1, level)]
    inner, outer = minimax.critical_radius(m, r, 0.125)
    assert inner < min(np.quantile(e, 0.875) for e in errors) < outer


@pytest.mark.parametrize("target", ["centre", "vertex", "bumps", "halves"])
def test_targets_belong_to_the_class(target):
    r, sample = 0.5, minimax.cascade_sample(np.random.default_rng(3), 4096, 0.5, target, 3)
    noiseless = minimax.CellSample(sample.counts + 1, sample.target, sample.target)
    assert minimax.class_fit(noiseless, r) == pytest.approx(sample.target, abs=1e-14)


def test_a_vertex_has_the_norm_of_all_its_levels():
    sample = minimax.cascade_sample(np.random.default_rng(4), 4096, 0.25, "vertex", 2)
    b = (1 - 2**-0.25) * 2 ** (-0.25 * np.arange(400)) / 4
    assert sample.error(0 * sample.target) == pytest.approx(np.linalg.norm(b))


def least_cost(sample, functions):
    costs = sample.counts[:, None] * (np.array(functions) - sample.means[:, None]) ** 2
    return costs.sum(axis=-1).min(axis=-1)


def cost(sample, fitted):
    return (sample.counts * (fitted - sample.means) ** 2).sum(axis=-1)


@pytest.mark.parametrize("r", [0.5, 1])
def test_net_fit_by_enumeration(r):
    rng = np.random.default_rng(5)
    sample = minimax.signed_sample(rng, 60, rng.uniform(-0.25, 0.25, (50, 4)))
    spacing = 2 ** (-3 * r) / 4
    moves = [int(np.ceil((1 - 2**-r) * 2 ** (r * (3 - j)) - 1e-9)) for j in (0, 1, 1, 2, 2, 2, 2)]
    u = np.array(list(product(*(range(-k, k + 1) for k in moves))))
    net = spacing * (u[:, [0]] + u[:, [1, 1, 2, 2]] + u[:, 3:])
    expected = least_cost(sample, np.unique(np.clip(net, -0.25, 0.25), axis=0))
    assert cost(sample, minimax.net_fit(sample, r, 2)) == pytest.approx(expected)


def test_a_net_of_too_many_values_is_refused():
    sample = minimax.signed_sample(np.random.default_rng(5), 60, np.zeros((1, 16)))
    with pytest.raises(InputError, match="2\\^26 values"):
        minimax.net_fit(sample, 8, 4)


def partitions(start, width):
    yield [slice(start, start + width)]
    if width > 1:
        half = width // 2
        for left, right in product(partitions(start, half), partitions(start + half, half)):
            yield left + right


@pytest.mark.parametrize("terms", [1, 2, 3, 5, 8, 20])
def test_terms_fit_by_enumeration(terms):
    rng = np.random.default_rng(terms)
    sample = minimax.signed_sample(rng, 200, rng.uniform(-0.25, 0.25, (30, 8)))
    costs = []
    for cells in (p for p in partitions(0, 8) if len(p) <= terms):
        fitted = np.empty((30, 8))
        for cell in cells:
            mean = np.average(sample.means[:, cell], 1, sample.counts[:, cell], keepdims=True)
            fitted[:, cell] = np.clip(mean, -0.25, 0.25)
        costs.append(cost(sample, fitted))
    assert cost(sample, minimax.terms_fit(sample, terms)) == pytest.approx(np.min(costs, axis=0))


def test_spikes_win_with_a_tent_on_every_positive_point():
    errors = [minimax.spiked_error(np.random.default_rng(seed), 4096) for seed in range(5)]
    assert errors == pytest.approx([1 / (8 * np.sqrt(11))] * 5, rel=0.005)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, 0.1, 1), "m must be"),
        ((2**45, 0.1, 1), "2\\^44"),
        ((9, 0, 1), "eta"),
        ((9, 1, 0), "r "),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        minimax.log_accuracy_confidence(*arguments)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("log_two_point_failure", (10, 1.5), "eta must lie in"),
        ("hypercube_failure", (10, 4, 2, 1), "height must lie in"),
        ("vertex_failure", (10, 0, 0.1), "cells must lie in"),
        ("histogram_chernoff", (10, 0), "cells must lie in"),
        ("constant_net_failure", (10, 0.1, 2, 10), "target must lie in"),
    ],
)
def test_a_bound_refuses_arguments_outside_its_range(name, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(minimax, name)(*arguments)
