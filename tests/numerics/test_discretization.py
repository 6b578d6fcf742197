"""Closed-form brackets against dynamic programmes, enumeration, simulation and exact integers."""

import itertools
import math

import mpmath
import numpy as np
import pytest

from numerics import InputError
from numerics import discretization as d
from numerics.classes import Box, Cascade
from numerics.discretization.coins import log_coin_tail, log_heads
from numerics.discretization.measures import occupied
from numerics.discretization.transport import mean_masses

MEASURES = [d.Digits(), d.Digits(0.2), d.Power(0.3), d.Power(4.0)]


def overlap(one, other):
    return one.lower <= other.upper + 1e-12 and other.lower <= one.upper + 1e-12


@pytest.mark.parametrize("measure", MEASURES, ids=str)
def test_samples_follow_the_masses(measure):
    points = measure.sample(np.random.default_rng(0), 40_000)
    shares = np.bincount((8 * points).astype(int), minlength=8) / len(points)
    assert shares == pytest.approx(measure.mass(3, np.arange(8)), abs=0.01)


@pytest.mark.parametrize("measure", MEASURES, ids=str)
@pytest.mark.parametrize("noise", [0.0, 1.0])
def test_defect_against_enumeration(measure, noise):
    rng = np.random.default_rng(1)
    x, y = measure.sample(rng, 5), noise * (rng.normal(size=5) + 0.3)
    u = np.array(list(itertools.product(np.linspace(-1, 1, 61), repeat=3)))
    f = u[:, :1] + 2**-0.5 * u[:, 1:]
    expected = ((f - 0.3 * noise) ** 2 + noise) @ measure.mass(1, np.arange(2))
    worst = np.abs(expected - ((f[:, (2 * x).astype(int)] - y) ** 2).mean(axis=1)).max()
    ends = d.defect(Cascade(0.5, depth=1), x, y, mean=0.3 * noise, variance=noise, measure=measure)
    assert ends.lower - 1e-3 <= worst <= ends.upper < ends.lower + 0.03


@pytest.mark.parametrize("measure", MEASURES, ids=str)
def test_few_atoms_do_as_well_as_every_cell(measure):
    W, points = Cascade.within(1.0, 0.3, depth=14), measure.sample(np.random.default_rng(2), 6)
    every = np.append(np.arange(2**14) / 2**14, points)
    weights = np.append(measure.mass(14, np.arange(2**14)), np.full(6, -1 / 6))
    ends = np.max([W.supremum(every, sign * weights) for sign in (1, -1)], axis=0)
    assert d.defect(W, points, 0.0, measure=measure) == pytest.approx(ends, abs=0.005)


@pytest.mark.parametrize("measure", MEASURES, ids=str)
@pytest.mark.parametrize("W", [Cascade(0.1), Cascade(0.45, 1.0)], ids=str)
@pytest.mark.parametrize("m", [1, 7, 300])
def test_transport_against_the_programme(W, measure, m):
    points = measure.sample(np.random.default_rng(m), m)
    programme = d.defect(W, points, 0.0, measure=measure)
    assert programme.upper - programme.lower < 0.025 * W.bound**2
    assert overlap(d.transport_error(W, points, measure), programme)
    assert overlap(d.discretization_error(W, points, measure), programme)


@pytest.mark.parametrize("m", [1, 2, 5, 11, 64, 100])
def test_optimal_error_is_attained_by_balanced_points(m):
    W = Cascade(0.4)
    ends = d.optimal_error(W, m)
    assert ends == pytest.approx(d.transport_error(W, d.balanced_points(m)), rel=2e-3)
    assert overlap(ends, d.defect(W, d.balanced_points(m), 0.0, steps=2**13))
    assert (ends.upper == pytest.approx(ends.lower)) == (m & (m - 1) == 0)


@pytest.mark.parametrize("m", [2, 3])
def test_optimal_error_against_every_design(m):
    W = Cascade(0.8, depth=3)
    designs = itertools.combinations_with_replacement(np.arange(8) / 8, m)
    best = min(d.defect(W, design, 0.0).lower for design in designs)
    assert d.optimal_error(W, m).lower - 0.01 <= best <= d.optimal_error(W, m).upper


def integration_error(W, points, measure):
    """By the dynamic programme, with an atom for every cell of a shallow cascade."""
    cells = np.arange(2**W.depth)
    weights = np.append(measure.mass(W.depth, cells), np.full(len(points), -1 / len(points)))
    return W.supremum(np.append(cells / len(cells), points), 0.0, weights, steps=2**13)


@pytest.mark.parametrize("measure", MEASURES, ids=str)
def test_unsquared_error_against_the_programme(measure):
    W, points = Cascade(0.3, 1.0, depth=7), measure.sample(np.random.default_rng(6), 20)
    ends = d.transport_error(W, points, measure, squared=False)
    assert ends.upper == pytest.approx(ends.lower)
    assert overlap(ends, integration_error(W, points, measure))


@pytest.mark.parametrize("m", [1, 2, 3])
def test_unsquared_optimal_error_against_every_design(m):
    W = Cascade(0.4, depth=3)
    designs = itertools.combinations_with_replacement(np.arange(8) / 8, m)
    best = min(integration_error(W, design, d.Digits()).lower for design in designs)
    assert d.optimal_error(W, m, squared=False) == pytest.approx((best, best), abs=0.003)


@pytest.mark.parametrize("squared", [True, False])
@pytest.mark.parametrize("p", [0.5, 0.2])
def test_mean_error_against_simulation(p, squared):
    rng, W, measure = np.random.default_rng(3), Cascade(0.3), d.Digits(p)
    samples = [measure.sample(rng, 50) for _ in range(150)]
    draws = [d.transport_error(W, points, measure, squared=squared) for points in samples]
    lower, upper = np.mean(draws, axis=0)
    ends = d.mean_error(W, 50, measure, squared=squared)
    assert (0.98 if squared else 0.6) * lower <= ends.lower <= 1.02 * lower
    assert 0.98 * upper <= ends.upper <= 1.15 * upper


@pytest.mark.parametrize("m", [1, 2, 7, 40, 900])
@pytest.mark.parametrize("level", [0.0, 0.01, 0.25, 0.5, 1.0, 1.1])
def test_coin_tail_against_exact_integers(m, level):
    ways = sum(math.comb(m, k) for k in range(m + 1) if abs(2 * k - m) >= m * level)
    assert d.coin_tail(m, level) == pytest.approx(ways / 2**m, rel=1e-11, abs=0)


@pytest.mark.parametrize(("m", "heads"), [(2, 1), (9, 8), (5000, 4500), (2**60, 2**59 + 2**33)])
def test_log_heads_is_just_below_the_truth(m, heads):
    with mpmath.workdps(50):
        exact = float(mpmath.log(mpmath.binomial(m, heads)) - m * mpmath.log(2))
    assert exact - 1 < log_heads(m, heads) <= exact + 1e-12


def test_log_tail_survives_underflow():
    exact = math.log(2 * sum(math.comb(5000, k) for k in range(4375, 5001))) - 5000 * math.log(2)
    assert exact - 2 < log_coin_tail(5000, 0.75) <= exact < -1000


def test_chain_of_an_interval_by_hand():
    problem = d.CoinProblem(Cascade(1.0, depth=0), 2.0)  # eps_n = 2^-n
    J, S = problem.chain(16 * 0.1)
    assert J == (2, 2)
    assert S.lower == S.upper == pytest.approx(1 + 2**1.5 / 4)
    assert problem.chain(8.0) == ((0, 0), (0, 0))


@pytest.mark.parametrize("m", [10**6, 10**9, 10**12])
def test_least_eta_is_where_the_condition_starts(m):
    problem = d.CoinProblem(Cascade.within(1.0, 0.3), 2.0)
    for factor, holds in ((1.001, True), (0.999, False)):
        eta = factor * problem.least_eta(m)
        assert (m * eta**2 >= 480 * 4 * problem.chain(eta)[1].upper ** 2) == holds


@pytest.mark.parametrize("W", [Cascade.within(0.1, 0.3), Cascade.within(1, 1, depth=0)], ids=str)
def test_tail_and_mean_against_importance_sampling(W):
    rng, problem, m, eta = np.random.default_rng(4), d.CoinProblem(W, 2.0), 100, 1.01
    draws = [problem.sample(rng, m, tilt=eta / 2) for _ in range(400)]
    hits = [weight * (np.array(problem.defect(x, y, steps=256)) >= eta) for x, y, weight in draws]
    lower, upper = np.log(np.mean(hits, axis=0))
    ends = problem.log_tail(np.int64(m), eta)
    assert ends.lower - 0.5 <= upper and lower <= ends.upper + 0.5 < -2
    plain = np.mean([problem.defect(*problem.sample(rng, m)[:2]) for _ in range(60)])
    assert problem.mean_defect(m).lower <= plain <= problem.mean_defect(m).upper


def test_the_lower_end_of_a_tail_counts_the_empty_cells():
    rng, problem = np.random.default_rng(7), d.CoinProblem(Cascade.within(0.3, 0.2), 2.0)
    defects = np.array(
        [problem.defect(*problem.sample(rng, 40)[:2], steps=256) for _ in range(300)]
    )
    lower = math.exp(problem.log_tail(40, 0.9).lower)
    assert 5 * d.coin_tail(40, 0.45) < lower <= np.mean(defects[:, 0] >= 0.9)


@pytest.mark.parametrize("far", range(6))
def test_tube_defect_against_a_box_about_every_constant(far):
    """Five points have a cell each, of no mass, and a sixth cell holds the measure."""
    problem, x = d.TubeProblem(0.04, 0.08, 2.0), np.arange(6) / 6 + 0.01
    y, law = 0.24 - np.where(np.arange(5) < far, 2.0, 0.25), 0.24 - np.array([2.0, 2.0, 0.25])
    weights, worst = np.append(np.full(5, -1 / 5), 1), 0
    for c, sign in itertools.product(np.linspace(0.08, 0.16, 9), (1, -1)):
        linear = 2 * weights * (c - np.append(y, law.mean()))
        constant = np.mean((c - law) ** 2) - np.mean((c - y) ** 2)
        rest = Box([0.08] * 6).supremum(x, sign * weights, sign * linear).upper
        worst = max(worst, sign * constant + rest)
    assert problem.defect(far / 5) == pytest.approx(worst)


@pytest.mark.parametrize("eta", [0.01, 0.501, 1.003, 1.9, 4.0])
def test_tube_tail_against_exact_integers(eta):
    problem, m = d.TubeProblem(0.04, 0.08, 2.0), 90
    ways = sum(math.comb(m, k) * 2**k for k in range(m + 1) if problem.defect(k / m) >= eta)
    assert problem.tail(m, eta) == pytest.approx(ways / 3**m, rel=1e-10, abs=0)


def test_wave_error_against_the_functions_themselves():
    points, grid, r = np.random.default_rng(5).random(9), np.arange(256) / 256, 0.8
    errors = [
        np.mean((1 + sign * math.log2(4 * k) ** -r * wave(2 * np.pi * k * x)) ** 2)
        for k, sign, wave in itertools.product(range(1, 19), (1, -1), (np.cos, np.sin))
        for x in (grid, points)
    ]
    assert d.wave_error(points, r) == pytest.approx(np.abs(np.diff(errors)[::2]).max())


@pytest.mark.parametrize("m", [4, 12, 100])
def test_gauss_points_nearly_attain_the_fejer_bound(m):
    points = d.gauss_points(m)
    assert d.resonance(points) == pytest.approx((m + 1) / m**2)
    assert d.wave_error(points, 1.0) >= d.fejer_lower_bound(m, 1.0) >= m**-0.5 / math.log2(8 * m)


def test_sign_class_against_exact_binomial_tails():
    m, exact = 512, 0.0
    ways = list(itertools.accumulate(math.comb(m, k) for k in range(m + 1)))
    for k in (32, 64, 128, 256, 512):
        tails = next(i for i in range(m) if 2**k * ways[i] / 2 ** (m + 1) > m * math.log(8))
        exact += (m - 2 * tails) / (5 * math.sqrt(k) * m)
    assert 0.95 * exact < d.sign_class_error(m).lower <= exact < d.sign_class_error(m).upper


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: d.Digits(1.0), "strictly between 0 and 1, got 1.0"),
        (lambda: d.optimal_error(Cascade(0.3), 0), "m must be an integer"),
        (lambda: d.mean_error(Cascade(0.3), 5, d.Power(2.0)), "Digits"),
        (lambda: d.transport_error(Cascade(0.3), [0.1, np.inf]), "inf at entry 2"),
        (lambda: d.transport_error(Cascade(0.3), [[0.1, 0.2]]), "x must be a list"),
        (lambda: d.CoinProblem(Cascade(0.3), 1.0), "bounded by M/2 = 0.5"),
        (lambda: d.TubeProblem(0.1, 0.1, 1.0), "at most M/16 = 0.0625"),
        (lambda: d.gauss_points(8), "must be prime"),
        (lambda: d.gauss_points(3), "must be prime"),
        (lambda: d.balanced_points(10**12), "from 1 to"),
    ],
)
def test_bad_input_names_the_condition(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("m", [1, 700, 9000])
def test_occupied_cells_against_a_count_on_each_level(m):
    x, measure = np.round(np.random.default_rng(0).random(m), 4) % 1, d.Digits(0.3)
    parts = [some[1:] for some in occupied(x, measure)]
    level, cell, share, mass = map(np.concatenate, zip(*parts, strict=True))
    for j in (0, 1, 11, 12, 13, 52):
        seen, counts = np.unique((x * 2**j).astype(int), return_counts=True)
        ones = np.array([int(c).bit_count() for c in seen])
        np.testing.assert_array_equal(cell[level == j], seen)
        np.testing.assert_array_equal(share[level == j], counts / m)
        np.testing.assert_allclose(mass[level == j], 0.3**ones * 0.7 ** (j - ones), rtol=1e-13)


@pytest.mark.parametrize("p", [0.5, 0.2])
def test_mean_empty_mass_against_every_cell(p):
    masses = np.ones(1)
    for empty in mean_masses(50, d.Digits(p))[0][:14]:
        assert empty == pytest.approx(masses @ (1 - masses) ** 50, abs=1e-14)
        masses = np.kron(masses, [1 - p, p])
