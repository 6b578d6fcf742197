"""Textbook bounds as a user would write them. Each is supported, and rejected when spoiled."""

import numpy as np
import pytest

from theorems import Weighted, check, claim

BOUNDS = []


def classic(formula, spoiled, **keywords):
    def register(function):
        BOUNDS.append((claim(formula, **keywords)(function), spoiled))

    return register


@classic("P(gap >= t) <= 2*exp(-2*n*t^2)", "2*exp(-3*n*t^2)", n=range(1, 10_000), t=(0.01, 0.5))
def hoeffding(rng, n, size):
    return abs(rng.binomial(n, 0.5, size) / n - 0.5)


@classic("P(x >= t) <= 1/t", "0.9/t", t=(1, 20))
def markov(rng, t, size):
    return t * (rng.random(size) < 1 / t)


@classic("P(|x| >= k) <= 1/k^2", "1/k^2.2", k=(1, 6))
def chebyshev(rng, k, size):
    return k * rng.choice([-1, 1], size) * (rng.random(size) < k**-2)


@classic("P(x >= t) <= 1/(1 + t^2)", "1/(1.3 + t^2)", t=(0.2, 5))
def cantelli(rng, t, size):
    return np.where(rng.random(size) < 1 / (1 + t**2), t, -1 / t)


@classic(
    "P(s >= t) <= exp(-t^2/(2*(n*p*(1 - p) + t/3)))",
    "exp(-t^2/(2*n*p*(1 - p)))",
    n=range(1, 1000),
    p=(0.001, 0.5),
    t=(0.5, 50),
)
def bernstein(rng, n, p, size):
    return rng.binomial(n, p, size) - n * p


@classic(
    "P(x >= (1 + d)*mu) <= (exp(d)/(1 + d)^(1 + d))^mu",
    "exp(-d^2*mu/2)",
    mu=(0.1, 100),
    d=(0.1, 20),
)
def chernoff(rng, mu, size):
    return rng.poisson(mu, size)


@classic("P(d > eps) <= 2*exp(-2*n*eps^2)", "exp(-2*n*eps^2)", n=range(1, 60), eps=(0.05, 0.6))
def dkw(rng, n, size):
    above = np.sort(rng.random((size, n))) - np.arange(n) / n
    return np.maximum(above, 1 / n - above).max(axis=1)


@classic("E(top) <= sqrt(2*log(n))", "sqrt(log(n))", n=range(1, 100))
def gaussian_maximum(rng, n, size):
    return rng.standard_normal((size, n)).max(axis=1)


@classic("E(norm) <= sqrt(n) + sqrt(p)", "sqrt(n + p)", n=range(1, 9), p=range(1, 9))
def gordon(rng, n, p, size):
    return np.linalg.norm(rng.standard_normal((size, n, p)), 2, axis=(1, 2))


@classic("P(sigma <= eps/sqrt(n)) <= eps", "eps^2", n=range(1, 6), eps=(0.01, 1))
def smallest_singular_value(rng, n, size):
    return np.linalg.svd(rng.standard_normal((size, n, n)), compute_uv=False)[:, -1]


@classic(
    "P(q >= k + 2*sqrt(k*x) + 2*x) <= exp(-x)",
    "P(q >= k + 2*sqrt(k*x)) <= exp(-x)",
    k=range(1, 1000),
    x=(0.1, 8),
)
def laurent_massart(rng, k, size):
    return rng.chisquare(k, size)


@classic("P(z >= t) <= exp(-t^2/2)/(t*sqrt(2*pi))", "exp(-t^2/2)/(3*t)", t=(0.5, 25))
def mills(rng, t, size):
    z = t + rng.standard_normal(size)
    return Weighted(z, np.exp(t**2 / 2 - t * z))


@classic("E(|s|) >= sqrt(n/2)", "sqrt(2*n/pi)", n=range(1, 1000))
def khintchine(rng, n, size):
    return 2 * rng.binomial(n, 0.5, size) - n


@classic("P(top >= a) <= exp(-a^2/(2*n))", "exp(-a^2/n)", n=range(1, 50), a=(0.5, 20))
def azuma(rng, n, size):
    return rng.choice([-1, 1], (size, n)).cumsum(axis=1).max(axis=1)


@classic("E(top^2) <= 4*n", "1.3*n", n=range(1, 50))
def doob(rng, n, size):
    return abs(rng.standard_normal((size, n)).cumsum(axis=1)).max(axis=1)


@classic("P(z > theta*p) >= (1 - theta)^2*p", "(1 + theta)*p", p=(0.05, 0.5), theta=(0, 0.9))
def paley_zygmund(rng, p, size):
    return rng.random(size) < p


@classic("E(days) == n*sum(1/k, k, 1, n)", "n*log(n)", n=range(1, 50))
def coupon_collector(rng, n, size):
    return rng.geometric(np.arange(1, n + 1) / n, (size, n)).sum(axis=1)


@classic("P(clash > 0) <= k*(k - 1)/(2*n)", "k*(k - 1)/(3*n)", k=range(2, 20), n=range(2, 400))
def birthday(rng, k, n, size):
    return (np.diff(np.sort(rng.integers(n, size=(size, k)))) == 0).any(axis=1)


@classic("E(mass) <= k/(e*n)", "k/(4*n)", k=range(2, 30), n=range(1, 60), within=(0, 1))
def missing_mass(rng, k, n, size):
    return (rng.multinomial(n, np.full(k, 1 / k), size) == 0).mean(axis=1)


@classic("E(loss) <= d - (d - 2)^2/(d - 2 + r^2)", "1.8", d=range(3, 30), r=(0, 10))
def james_stein(rng, d, r, size):
    mean = np.eye(d)[0] * r
    x = mean + rng.standard_normal((size, d))
    shrunk = x * np.maximum(1 - (d - 2) / (x**2).sum(axis=1, keepdims=True), 0)
    return ((shrunk - mean) ** 2).sum(axis=1)


@classic("kl >= 2*tv^2", "2.1*tv^2", p=(0.01, 0.99), q=(0.01, 0.99), rounding=1e-15)
def pinsker(p, q):
    return {"kl": p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q)), "tv": abs(p - q)}


@classic("shift <= norm", "0.95*norm", n=range(1, 12))
def weyl(rng, n):
    a, b = (x + x.T for x in rng.standard_normal((2, n, n)))
    shift = abs(np.linalg.eigvalsh(a + b) - np.linalg.eigvalsh(a)).max()
    return {"shift": shift, "norm": np.linalg.norm(b, 2)}


@classic("gap <= 1/(4*t)", "1/(4*t^2)", h=(1e-3, 1), along="t")
def gradient_descent(h):
    return h / 2 * (1 - h) ** (2 * np.arange(200))


@classic("E(error) <= C/sqrt(n)", "C/n^0.6", n=range(2, 2**16), constants="C", grows="n")
def sample_median(rng, n, size):
    return abs(rng.beta((n + 1) // 2, n // 2 + 1, size) - 0.5)


@pytest.mark.parametrize(("stated", "spoiled"), BOUNDS, ids=[stated.id for stated, _ in BOUNDS])
def test_supported_and_rejected_when_spoiled(stated, spoiled):
    effort = "standard" if stated.constants else "quick"
    result = check(stated, effort=effort, jobs=1)
    assert result.verdict == "supported", result.reason
    result = check(stated, effort=effort, jobs=1, bound=spoiled)
    assert result.verdict in ("refuted", "contradicted"), result.reason
