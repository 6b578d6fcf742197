"""T1 for r < 1/2: the best points, and random points from any measure."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from numerics import classes, discretization
from theorems import Bracket, ByEffort, Exact, claim, steps

RATE = "m^(-r)*log(m + 1)^b"
EXPLICIT = f"M^2/sqrt(m) + 13*M*{RATE}/(1 - 2^(r - 1/2))"
WRONG_RATES = {
    "a faster rate": "C*m^(-r - 0.05)*log(m + 1)^b",
    "a logarithm less": "C*m^(-r)*log(m + 1)^(b - 1)",
}


def admissible(r: float, b: float) -> classes.Cascade:
    return classes.Cascade.with_entropy(r, b)


def roots_bound(W: classes.Cascade) -> float:
    """M for the roots of a cascade: the class of all sqrt(1/4 + R_0 + g), for g in it."""
    return math.sqrt(1 / 4 + 2 * W.bound)


def measures() -> dict[str, discretization.Digits | discretization.Power]:
    return {
        "uniform": discretization.Digits(0.5),
        "singular": discretization.Digits(0.25),
        "unbounded density": discretization.Power(0.3),
        "vanishing density": discretization.Power(4),
    }


@claim(
    f"eps <= {RATE.replace('m', 'n')}",
    n=range(1, 2**40 + 1),
    r=(0.02, 0.49),
    b=[0, 0.5, 1, 2],
    work=0.1,
    plot="n",
    near_misses={"a faster rate": "n^(-r - 0.05)*log(n + 1)^b", "halved": "n^(-r)*log(n + 1)^b/2"},
)
def entropy(n: int, r: float, b: float) -> Bracket:
    """The cascades of these experiments satisfy the hypothesis, and so do their roots."""
    return Bracket(*admissible(r, b).entropy(n))


CHAINING = [
    steps.Argue(
        "Draw the points from the measure. For `0 <= j <= J`, where `2^J <= m < 2^(J + 1)`, "
        "take a net of `2^(2^j)` centres clipped to size `M`. Its radius is at most "
        "`2^(-j*r)*log(m + 1)^b`."
    ),
    steps.Cite("M > 0", "the bound on the class"),
    steps.Define("L = log(m + 1)^b"),
    steps.Define("q = 2^(r - 1/2)"),
    steps.Follows("L > 0 and 0 < q < 1", "this is where `r < 1/2` is needed", name="ratio"),
    steps.Cite(
        "E(error) <= M^2/sqrt(m) + links + last",
        "go from `f` to the finest net, and link by link to the two coarsest centres, whose "
        "squares lie between 0 and `M^2`",
        name="chain",
    ),
    steps.Cite(
        "last <= 4*M*L*(m/2)^(-r)",
        "squares move by at most `2*M` times the radius, in the integral and in the mean",
        name="last",
    ),
    steps.Cite(
        "links <= 2*M*L*(1 + 2^r)*sqrt(3*log(2))*m^(-r)/(1 - q)",
        "the largest of `N = 2^(2^j)` centred means of terms at most `a` in size has a mean "
        "of at most `a*sqrt(2*log(2*N)/m)`; here `a = 2*M*L*(1 + 2^r)*2^(-j*r)`, and from "
        "level `J` downwards these bounds shrink by the factor `q`",
        name="links",
    ),
    steps.Follows("2^r <= 1.42 and sqrt(3*log(2)) <= 1.445", using="ratio", name="sizes"),
    steps.Follows("last <= 6*M*L*m^(-r)/(1 - q)", using=["last", "sizes", "ratio"], name="six"),
    steps.Follows("links <= 7*M*L*m^(-r)/(1 - q)", using=["links", "sizes", "ratio"], name="seven"),
    steps.Follows(f"E(error) <= {EXPLICIT}", using=["chain", "six", "seven", "ratio"]),
]
ABSORBING = [
    steps.Let({"M": "constant"}, "the bound on the class"),
    steps.Cite(f"M > 0 and E(error) <= {EXPLICIT}", "for random points: derived under t1.explicit"),
    steps.Follows("1/sqrt(m) <= m^(-r)", "`r < 1/2`"),
    steps.Follows("log(2)^b <= log(m + 1)^b"),
    steps.Define("C = M^2/log(2)^b + 13*M/(1 - 2^(r - 1/2))"),
    steps.Follows(f"E(error) <= C*{RATE}"),
]


@claim(
    f"er <= C*{RATE}",
    m=range(2, 2**60 + 1),
    r=[0.25, 0.1, 0.2, 0.35, 0.49],
    b=[0, 1],
    given="r < 1/2",
    constants="C",
    grows="m",
    near_misses=WRONG_RATES,
    derivation=[
        *ABSORBING,
        steps.Cite("er <= E(error)", "some points are no worse than the mean"),
        steps.Follows(f"er <= C*{RATE}"),
    ],
)
def rate(m: int, r: float, b: float) -> dict[str, Any]:
    """The error of the best `m` points falls at the rate of the entropy numbers.

    The class is the roots of a cascade, and the measure is Lebesgue's. There `er`, the infimum over
    all points of the supremum over the class, is known exactly for every `m`, so no points are laid
    down here. The claims t1.attained and t1.unbeaten test that value on actual points.
    """
    W = admissible(r, b)
    return {"er": Bracket(*discretization.optimal_error(W, m, squared=False)), "M": roots_bound(W)}


@claim(
    f"E(error) <= {EXPLICIT}",
    m=range(2**16, 2**62 + 1),
    r=(0.1, 0.49),
    b=[0, 0.5, 1],
    p=[0.5, 0.4, 0.1],
    given=f"{EXPLICIT} < M^2",
    work=0.2,
    plot="m",
    near_misses={
        "the rate of one function": "M^2/sqrt(m) + 13*M*log(m + 1)^b/(sqrt(m)*(1 - 2^(r - 1/2)))",
        "no constant": f"M*{RATE}",
    },
    derivation=CHAINING,
)
def explicit(m: int, r: float, b: float, p: float) -> dict[str, Any]:
    """The randomised T1, with a constant that serves every class and every measure.

    Only sizes at which it beats the trivial bound `M^2` count. They are too large to sample, so
    the mean is bracketed from the law of the cells' counts. The points' binary digits are 1 with
    probability `p`, and the class is a cascade.
    """
    W = admissible(r, b)
    mean = discretization.mean_error(W, m, discretization.Digits(p))
    return {"error": Exact(Bracket(*mean)), "M": W.bound}


@claim(
    f"E(error) <= C*{RATE}",
    m=range(2, 2**60 + 1),
    r=[0.25, 0.1, 0.2, 0.3],
    b=[0, 1],
    p=[0.5, 0.3],
    given="r < 1/2",
    constants="C",
    grows="m",
    near_misses=WRONG_RATES,
    derivation=ABSORBING,
)
def random_rate(m: int, r: float, b: float, p: float) -> Exact:
    """Independent points reach the same rate, for Lebesgue measure and for a singular one.

    The class is the roots, and the mean is bracketed from the law of the cells' counts. The points'
    binary digits are 1 with probability `p`. The constant's rises shrink by `2^(r - 1/2)` a
    doubling, too slowly to judge when `r` is near 1/2; t1.explicit needs no such judgement.
    """
    mean = discretization.mean_error(admissible(r, b), m, discretization.Digits(p), squared=False)
    return Exact(Bracket(*mean))


@claim(
    "E(error) <= 2*(sum(c*2^(-j*r)*(j + 1)^b*sqrt(2^j/m), j, 0, k - 1) + 2*R)",
    m=ByEffort([256], [256, 4096], [256, 4096, 65536]),
    r=ByEffort([0.35], [0.35, 0.49], [0.2, 0.35, 0.49]),
    b=ByEffort([0], [0, 0.5], [0, 0.5]),
    mu=["uniform", "singular", "unbounded density", "vanishing density"],
    where="k = ceil(log2(4*m))",
    within={"error": (0, 1)},
    work=0.002,
    plot="m",
    near_misses={"the rate of one function": "1/sqrt(m)"},
)
def random_points(rng: np.random.Generator, m: int, r: float, b: float, mu: str) -> dict[str, Any]:
    """On samples of practical size, the cascade with `M = 1` has a far better bound.

    Level `j` moves a square by at most twice its amplitude `c*2^(-j*r)*(j + 1)^b`, on `2^j` cells,
    whatever the measure. `R` is the sum of the amplitudes from level `k`.
    """
    W, measure = classes.Cascade.within(1, r, b), measures()[mu]
    error = discretization.transport_error(W, measure.sample(rng, m), measure)
    return {"error": Bracket(*error), "c": W.scale, "R": W.tails[(4 * m - 1).bit_length()]}
