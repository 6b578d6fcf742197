from fractions import Fraction
from math import comb

import pytest
from numpy.testing import assert_allclose

from numerics import InputError
from numerics.estimators import binomial_law, binomial_mle, binomial_tail


def exact_law(N, mu):
    mu = Fraction(mu)
    return [comb(N, m) * mu**m * (1 - mu) ** (N - m) for m in range(N + 1)]


@pytest.mark.parametrize("N", [1, 4, 60])
@pytest.mark.parametrize("mu", [0, 1e-4, 0.25, 0.3, 0.5, 1 - 1e-4, 1])
def test_law_and_tail_against_rational_arithmetic(N, mu):
    law = exact_law(N, mu)
    assert_allclose(binomial_law(N, mu), [float(chance) for chance in law], rtol=1e-13)
    for t in [0, 0.1, 0.25, 0.5, 0.9, 1, 2]:
        far = [abs(Fraction(m, N) - Fraction(mu)) >= Fraction(t) for m in range(N + 1)]
        tail = sum(chance for chance, counts in zip(law, far, strict=True) if counts)
        assert_allclose(binomial_tail(N, mu, t), float(tail), rtol=1e-12)


def test_the_estimate_reaches_both_ends():
    assert binomial_mle([0, 3, 12], 12).tolist() == [0, 0.25, 1]


@pytest.mark.parametrize(("m", "N"), [(0, 0), (5, 4), (-1, 4), (1.5, 4)])
def test_impossible_counts(m, N):
    with pytest.raises(InputError, match="need whole"):
        binomial_mle(m, N)


@pytest.mark.parametrize(("N", "mu"), [(10**9, 0.5), (3, 1.5), (3, float("nan"))])
def test_impossible_laws(N, mu):
    with pytest.raises(InputError, match="need a whole"):
        binomial_law(N, mu)
