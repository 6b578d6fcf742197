"""The greedy algorithms on a matrix, against their definitions and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import orthogonal_mp

from numerics import InputError, wcga
from numerics.greedy import (
    chebyshev_projection,
    norming_functional,
    orthogonal_greedy,
    pure_greedy,
    pure_greedy_trap,
    pursue,
    relaxed_greedy,
    unit_atoms,
)

NORMS = [1.1, 1.5, 2, 4, 20]


def gaussian(n, atoms, count=(), seed=0):
    rng = np.random.default_rng(seed)
    return unit_atoms(rng.standard_normal((n, atoms)), norm=2), rng.standard_normal((*count, n))


@pytest.mark.parametrize("count", [1, 200])  # many targets take the route through the Gram matrix
def test_matches_scikit_learn(count):
    atoms, targets = gaussian(50, 131, (count,))
    expected = orthogonal_mp(atoms, targets.T, n_nonzero_coefs=21).T.reshape(count, -1)
    run = orthogonal_greedy(atoms, targets, 21)
    assert_allclose(run.coefficients, expected, atol=1e-12)
    assert_allclose(run.residual_norms[:, -1], np.linalg.norm(targets - expected @ atoms.T, axis=1))


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("weakness", [1, 0.6])
@pytest.mark.parametrize("spread", [1, 1e-2, 1e-5])
def test_screening_never_changes_the_choice(count, weakness, spread):
    """Near ties, coherent atoms and residuals far smaller than the target are its hard cases."""
    rng = np.random.default_rng(1)
    atoms = rng.standard_normal((37, 1)) + spread * rng.standard_normal((37, 30))
    atoms = unit_atoms(np.hstack([atoms, atoms + 1e-3 * spread * rng.random((37, 30))]), norm=2)
    targets = rng.standard_normal((count, 60)) * 0.4 ** np.arange(60) @ atoms.T
    run = wcga(atoms, targets, 8, weakness=weakness)
    for f, selected in zip(targets, run.selected, strict=True):
        for m, j in enumerate(selected):
            basis = np.linalg.qr(atoms[:, selected[:m]]).Q
            residual = f - basis @ (f @ basis)
            scores = np.abs((residual - basis @ (residual @ basis)) @ atoms)
            worst = scores[scores >= weakness * scores.max()].min()
            assert scores[j] == pytest.approx(worst, rel=1e-6, abs=0)


@pytest.mark.parametrize("norm", [1.5, 3, 7.3])
@pytest.mark.parametrize("choose", ["best", "worst"])
def test_each_step_follows_the_definition(norm, choose):
    atoms, f = gaussian(20, 50)
    atoms *= np.geomspace(1e-3, 1e3, 50)
    weakness = np.linspace(0.9, 0.3, 8)
    run = wcga(atoms, f, 8, norm=norm, weakness=weakness, choose=choose)
    residual = f
    for m, j in enumerate(run.selected):
        scores = np.abs(norming_functional(residual, norm=norm) @ unit_atoms(atoms, norm=norm))
        admissible = scores[scores >= weakness[m] * scores.max()]
        assert scores[j] == (admissible.max() if choose == "best" else admissible.min())
        residual = chebyshev_projection(atoms[:, run.selected[: m + 1]], f, norm=norm).residuals
        assert run.residual_norms[m + 1] == pytest.approx(np.linalg.norm(residual, norm), rel=1e-12)
    assert_allclose(f - atoms @ run.coefficients, residual, atol=1e-7)


@pytest.mark.parametrize("scale", [1e-12, 1e-300, 1e300])
@pytest.mark.parametrize("norm", NORMS)
def test_a_target_of_any_size_is_run_to_the_end(scale, norm):
    run = wcga(np.eye(3), scale * np.array([12, 4, 3]), 3, norm=norm)
    assert_array_equal(run.selected, [0, 1, 2])
    expected = [np.linalg.norm([12, 4, 3], norm), np.linalg.norm([4, 3], norm), 3, 0]
    assert_allclose(run.residual_norms / scale, expected, rtol=1e-13)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_atoms_are_scored_at_norm_one(scale):
    run = wcga(scale * np.array([[1, 30], [0, 40]]), [5, 1], 1)
    assert_array_equal(run.selected, [0])
    assert_allclose(run.coefficients * scale, [5, 0])
    assert run.residual_norms[1] == pytest.approx(1)


def test_tolerance_is_on_the_norm():
    run = wcga(np.eye(3), [0.12, 0.04, 0.03], 3, tolerance=0.04)
    assert_array_equal(run.selected, [0, 1, -1])
    assert_allclose(run.residual_norms, [0.13, 0.05, 0.03, 0.03])


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("weakness", [1, 0])
def test_repeated_dependent_and_zero_atoms(norm, weakness):
    atoms = np.array([[1, 0, 0], [0, 1, 0], [0.6, 0.8, 0], [1, 0, 0], [0, 0, 0]]).T
    run = wcga(atoms, [2, 1, 2], 4, norm=norm, weakness=weakness)
    assert_array_equal(run.selected >= 0, [True, True, False, False])
    assert_allclose(atoms @ run.coefficients, [2, 1, 0], atol=1e-7)
    assert_allclose(run.residual_norms[2:], 2)


@pytest.mark.parametrize("norm", NORMS)
def test_stops_at_the_rank(norm):
    atoms, f = gaussian(12, 4)
    run = wcga(atoms @ np.random.default_rng(1).standard_normal((4, 30)), f, 100, norm=norm)
    assert np.count_nonzero(run.selected >= 0) == 4
    distance = chebyshev_projection(atoms, f, norm=norm).residual_norms
    assert run.residual_norms[-1] == pytest.approx(distance, rel=1e-11)


def test_nearly_parallel_atoms_are_told_apart():
    run = wcga([[1, 1], [0, 1e-9]], [2, 1e-9], 2)
    assert_allclose(run.coefficients, [1, 1], rtol=1e-6)


@pytest.mark.parametrize("norm", [2, 3])
def test_nothing_to_do(norm):
    assert_array_equal(wcga(np.eye(2), [0, 0], 2, norm=norm).residual_norms, [0, 0, 0])
    assert_array_equal(wcga(np.zeros((2, 2)), [1, 0], 2, norm=norm).selected, [-1, -1])
    assert_array_equal(wcga(np.eye(2), [1, 0], 0, norm=norm).residual_norms, [1])
    assert wcga(np.eye(2), np.zeros((0, 2)), 3, norm=norm).residual_norms.shape == (0, 4)


@pytest.mark.parametrize("norm", [2, 1.5])
def test_a_batch_may_have_several_axes(norm):
    atoms, targets = gaussian(16, 40, (3, 5))
    run = wcga(atoms, targets, 6, norm=norm)
    assert run.selected.shape == (3, 5, 6)
    assert_array_equal(
        run.coefficients[1, 2], wcga(atoms, targets[1, 2], 6, norm=norm).coefficients
    )


def test_a_weak_choice_does_not_end_the_run_while_a_good_atom_is_left():
    """The least scores belong to atoms that rounding cannot tell from the span."""
    for seed in range(100):
        rng = np.random.default_rng(seed)
        atoms = np.exp(-300 * (np.linspace(0, 1, 8)[:, None] - rng.random(150)) ** 2)
        f = rng.standard_normal(8)
        run = wcga(atoms, f, 8, weakness=0)
        assert run.residual_norms[-1] < 1e-6 * run.residual_norms[0]


@pytest.mark.parametrize("count", [1, 9])
def test_pure_and_relaxed_follow_their_definitions(count):
    atoms, targets = gaussian(40, 15, (count,))
    pure, relaxed = pure_greedy(atoms, targets, 30), relaxed_greedy(atoms, targets, 30, radius=3)
    f = targets[-1]
    residual, average = f, 0 * f
    for m in range(1, 31):
        g = atoms[:, np.abs(residual @ atoms).argmax()]
        residual = residual - (residual @ g) * g
        g = atoms[:, np.abs((f - average) @ atoms).argmax()]
        average = average + (3 * np.sign((f - average) @ g) * g - average) / m
    assert_allclose(atoms @ pure.coefficients[-1], f - residual, atol=1e-13)
    assert_allclose(atoms @ relaxed.coefficients[-1], average, atol=1e-13)
    assert relaxed.residual_norms[-1, -1] == pytest.approx(np.linalg.norm(f - average))


def test_a_radius_that_would_overflow_is_refused():
    with pytest.raises(InputError, match="radius must be at most"):
        relaxed_greedy(np.eye(2), [1e-200, 0], 2)


def test_the_trap_slows_the_pure_algorithm_to_the_exponent_one_fifth():
    case = pure_greedy_trap(128)
    assert_allclose(np.linalg.norm(case.dictionary, axis=0), 1)
    assert_allclose(case.dictionary[:, :2].mean(axis=1), case.signal)
    run = pure_greedy(case.dictionary, case.signal, 128)
    assert_array_equal(run.selected, np.arange(2, 130))
    assert np.log2(run.residual_norms[64] / run.residual_norms[128]) == pytest.approx(0.2, abs=1e-3)


@pytest.mark.parametrize(
    ("update", "algorithm"),
    [("pure", pure_greedy), ("relaxed", relaxed_greedy), ("orthogonal", orthogonal_greedy)],
)
def test_an_oracle_gives_the_run_of_its_matrix(update, algorithm):
    atoms, f = gaussian(12, 30)

    def oracle(residual):
        j = np.abs(residual.ravel() @ atoms).argmax()
        return j, 7 * atoms[:, j].reshape(3, 4)

    found, run = pursue(f.reshape(3, 4), oracle, 6, update=update), algorithm(atoms, f, 6)
    assert_array_equal(found.labels, run.selected)
    assert_allclose(found.residual_norms, run.residual_norms)
    assert_allclose(7 * atoms[:, found.labels] @ found.coefficients + found.residual.ravel(), f)
    assert pursue(f, lambda residual: None, 3, update=update).labels == ()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"norm": 1}, "strictly between 1 and infinity, got 1"),
        ({"norm": np.inf}, "strictly between"),
        ({"steps": -1}, "steps must be an integer"),
        ({"steps": 1.5}, "steps must be an integer"),
        ({"steps": 10**12}, "steps must be at most"),
        ({"tolerance": np.nan}, "tolerance"),
        ({"weakness": 1.5}, "between 0 and 1, got 1.5"),
        ({"weakness": [1]}, "each of the 2 steps"),
        ({"choose": "any"}, "'best' or 'worst'"),
        ({"targets": [1, 2, 3]}, "length 2"),
        ({"targets": [1, np.nan]}, "entry 2"),
        ({"dictionary": [[2, 1], [np.nan, 3]]}, "row 2, column 1"),
        ({"dictionary": [[2, 1], [np.inf, 3]], "norm": 3}, "row 2, column 1"),
        ({"dictionary": [1, 2]}, "must be a matrix"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        wcga(**{"dictionary": np.eye(2), "targets": [1, 2], "steps": 2, **change})
