"""The Chebyshev projection, the atomic norm and the best m-term error."""

from itertools import combinations

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hadamard, null_space
from scipy.optimize import minimize

from numerics import InputError, wcga
from numerics.greedy import (
    atomic_norm,
    best_m_term,
    chebyshev_projection,
    hard_case,
    lp_norm,
    norming_functional,
)

NORMS = [1.02, 1.1, 1.25, 1.5, 2, 3, 8, 20, 50]


@pytest.mark.parametrize("norm", NORMS)
def test_distance_from_a_hyperplane(norm):
    """It is |y(f)| over the dual norm of the normal y."""
    rng = np.random.default_rng(0)
    atoms, targets = rng.standard_normal((45, 44)), rng.standard_normal((5, 45))
    y = null_space(atoms.T)[:, 0]
    expected = np.abs(targets @ y) / np.linalg.norm(y, norm / (norm - 1))
    found = chebyshev_projection(atoms, targets, norm=norm)
    assert_allclose(found.residual_norms, expected, rtol=1e-11)
    assert_allclose(
        lp_norm(targets - found.coefficients @ atoms.T, norm=norm), expected, rtol=1e-10
    )


@pytest.mark.parametrize("norm", NORMS)
def test_one_atom_against_high_precision(norm):
    atom, f = np.random.default_rng(1).standard_normal((2, 7))
    with mpmath.workdps(40):
        low, high = mpmath.mpf(-100), mpmath.mpf(100)
        for _ in range(80):
            c = (low + high) / 2
            misses = [x - c * g for x, g in zip(f, atom, strict=True)]
            pull = mpmath.fdot(atom, [mpmath.sign(r) * abs(r) ** (norm - 1) for r in misses])
            low, high = (c, high) if pull > 0 else (low, c)
        distance = mpmath.fsum(abs(r) ** norm for r in misses) ** (1 / mpmath.mpf(norm))
    found = chebyshev_projection(atom[:, None], f, norm=norm)
    assert found.coefficients[0] == pytest.approx(float(c), rel=1e-9)
    assert found.residual_norms == pytest.approx(float(distance), rel=1e-14)


@pytest.mark.parametrize("norm", [1.1, 1.5, 4, 20])
@pytest.mark.parametrize("count", [5, 40])  # the larger starts by conjugate gradients
def test_a_planted_residual_is_found(norm, count):
    """r is the best residual from any span on which its norming functional vanishes."""
    rng = np.random.default_rng(2)
    r = rng.standard_normal(200)
    atoms = null_space(norming_functional(r, norm=norm)[None]) @ rng.standard_normal((199, count))
    found = chebyshev_projection(atoms, r + atoms @ rng.standard_normal(count), norm=norm)
    assert found.residual_norms == pytest.approx(np.linalg.norm(r, norm), rel=1e-13)
    assert_allclose(found.residuals, r, atol=1e-3 if norm == 20 else 1e-7)


@pytest.mark.parametrize("norm", [1.1, 3, 20])
@pytest.mark.parametrize("seed", range(6))
def test_degenerate_dictionaries(norm, seed):
    """Ties and exact zeros, where the curve of the norming functional is vertical or flat."""
    rng = np.random.default_rng(seed)
    atoms = np.hstack([np.eye(16), hadamard(16), rng.integers(-1, 2, (16, 10))])
    f = atoms @ (rng.integers(-1, 2, 42) * (rng.random(42) < 0.2))
    run = wcga(atoms, f, 20, norm=norm, weakness=[1, 0.5, 0][seed % 3])
    assert np.all(np.diff(run.residual_norms) <= 1e-13 * run.residual_norms[0])
    assert_allclose(atoms @ run.coefficients, f, atol=1e-10)


def test_dependent_atoms_get_no_weight():
    found = chebyshev_projection([[1, 2, 0, 0], [0, 0, 0, 4], [0, 0, 0, 0]], [3, 2, 1], norm=1.5)
    assert_allclose(found.coefficients, [3, 0, 0, 0.5], atol=1e-12)


def test_norming_functional():
    assert_allclose(norming_functional([3e200, -4e200], norm=2), [0.6, -0.8])
    assert_allclose(
        norming_functional([1e-200, 0, -1e-200], norm=4), np.array([1, 0, -1]) / 8**0.25
    )
    with pytest.raises(InputError, match="must not be zero"):
        norming_functional([0, 0], norm=3)


@pytest.mark.parametrize("scale", [1, 1e-20, 1e20])
def test_atomic_norm_is_attained_at_a_basis(scale):
    rng = np.random.default_rng(3)
    atoms, f = rng.standard_normal((3, 7)) * np.geomspace(1e-4, 1e4, 7), rng.standard_normal(3)
    units = atoms / np.linalg.norm(atoms, 3, axis=0)
    least = min(np.abs(np.linalg.solve(units[:, j], f)).sum() for j in combinations(range(7), 3))
    found = atomic_norm(atoms, scale * f, norm=3)
    assert_allclose([found.value, found.lower], scale * least, rtol=1e-12)
    assert_allclose(atoms @ found.coefficients, scale * f)


def test_atomic_norm_outside_the_span_and_at_zero():
    atoms = [[1, 2, 0], [1, 2, 0]]
    assert atomic_norm(atoms, [1, 1]).value == pytest.approx(np.sqrt(2))
    assert atomic_norm(atoms, [1, 1 + 1e-9]).value == np.inf
    assert atomic_norm(atoms, [0, 0]).value == 0


@pytest.mark.parametrize("family", ["coordinates", "walsh", "decoys", "random", "coherent"])
@pytest.mark.parametrize("norm", [1.1, 2, 20])
@pytest.mark.parametrize("atoms", [1, 2, 11])
def test_hard_cases_meet_the_hypotheses(family, norm, atoms):
    case = hard_case(family, atoms, norm=norm, weakness=0.4, rng=np.random.default_rng(4))
    assert_allclose(np.linalg.norm(case.dictionary, norm, axis=0), 1)
    assert atomic_norm(case.dictionary, case.signal, norm=norm).value == pytest.approx(1)
    assert not (case.outside @ case.dictionary).any()


@pytest.mark.parametrize("norm", [1.5, 2, 4])
def test_best_terms_against_a_general_optimiser(norm):
    rng = np.random.default_rng(5)
    atoms, f = rng.standard_normal((5, 6)), rng.standard_normal(5)
    atoms[:, 1] = atoms[:, 0]
    errors = {
        j: minimize(lambda c, j=j: np.linalg.norm(f - atoms[:, j] @ c, norm), [0, 0]).fun
        for j in combinations(range(6), 2)
    }
    best = best_m_term(atoms, f, 2, norm=norm)
    assert_allclose([best.error, errors[tuple(best.support)]], min(errors.values()), rtol=1e-8)
    assert np.linalg.norm(f - atoms @ best.coefficients, norm) == pytest.approx(best.error)


def test_best_terms_beat_a_greedy_choice():
    atoms, f = np.array([[1, 0, 1], [0, 1, 1], [0, 0, 0.5]]), [1, 1, 0]
    assert wcga(atoms, f, 2).residual_norms[2] == pytest.approx(np.sqrt(0.2))
    assert_array_equal(best_m_term(atoms, f, 2).support, [0, 1])
    assert_allclose([best_m_term(atoms, f, m).error for m in (0, 2, 9)], [2**0.5, 0, 0], atol=1e-15)


def test_too_large_a_search_is_refused():
    with pytest.raises(InputError, match="too many ways to choose 20 of 100"):
        best_m_term(np.eye(100), np.ones(100), 20)


@pytest.mark.parametrize("norm", [2, 1.5])
def test_many_targets_share_one_span(norm):
    rng = np.random.default_rng(0)
    atoms, targets = rng.standard_normal((30, 6)), rng.standard_normal((7, 30))
    atoms[:, 2], targets[3] = atoms[:, 0] - atoms[:, 1], atoms[:, 4]
    found = chebyshev_projection(atoms, targets, norm=norm)
    assert np.allclose(found.residuals, targets - found.coefficients @ atoms.T, atol=1e-13)
    assert not found.coefficients[:, 2].any()
    # A residual is the least exactly when its norming functional vanishes on the span.
    residuals = np.delete(found.residuals, 3, axis=0)
    assert abs(np.sign(residuals) * abs(residuals) ** (norm - 1) @ atoms).max() < 1e-8
    assert found.residual_norms[3] < 1e-14
