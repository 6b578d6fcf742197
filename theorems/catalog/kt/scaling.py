"""How large the supremum of the defect is, and how far KT's threshold lies above it."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Any

import numpy as np

from numerics import classes, discretization
from theorems import Bracket, ByEffort, Exact, Figure, Listing, Series, claim, exhibit

from .tail import problem, tube

M = 2


def full(r: float) -> discretization.CoinProblem:
    """y = +-1, and a cascade that reaches +-1."""
    return discretization.CoinProblem(classes.Cascade.within(1, r), M)


@claim(
    "E(defect) <= 2*M*(sum((1 - 2^(-r))*2^(-j*r)*sqrt(2^(j + 1)/m), j, 0, k) + 2*2^(-(k + 1)*r))",
    m=ByEffort([64], [64, 512], [64, 512, 4096]),
    r=ByEffort([0.5], [0.5, 0.35], [0.5, 0.35, 0.25]),
    M=M,
    where="k = floor(log2(m))",
    within=(0, M**2),
    work=0.002,
    plot="m",
    near_misses={"no chain": "M^2/sqrt(m)"},
)
def mean(rng: np.random.Generator, m: int, r: float) -> Bracket:
    """The mean of the supremum, level by level, on samples.

    kt.tail applies McDiarmid's inequality about a bound of this kind. Each sample's supremum over
    a cascade is bracketed by dynamic programming.
    """
    x, y, _ = full(r).sample(rng, m)
    lower, upper = full(r).defect(x, y, steps=128)
    return Bracket(lower, min(upper, M**2))


@claim(
    "E(defect) <= C*m^(-r)",
    m=range(1, 2**50 + 1),
    r=[0.25, 0.2, 0.3],
    given="1/20 <= r < 1/2",
    constants="C",
    grows="m",
    near_misses={"a faster rate": "C*m^(-r - 0.05)", "a logarithm less": "C*m^(-r)/log(m + 1)"},
)
def scaling(m: int, r: float) -> Exact:
    """On a class with entropy `n^(-r)`, the supremum falls like `m^(-r)`.

    Its mean is bracketed without sampling: below by the member that is highest at the sample, and
    above as in kt.mean. Near `r = 0` and `r = 1/2` the constant settles too slowly to be judged.
    """
    return Exact(Bracket(*full(r).mean_defect(m)))


@claim(
    "E(defect) >= eta/C",
    m=range(1, 2**50 + 1),
    r=[0.25, 0.2, 0.3],
    constants="C",
    grows="m",
    near_misses={"a logarithm more": "eta*log(m + 1)/C"},
)
def threshold(m: int, r: float) -> dict[str, Any]:
    """The least `eta` that KT admits has the order of the supremum itself.

    So on these cascades the condition on `m` can be weakened only in its constant.
    """
    return {"defect": Exact(Bracket(*full(r).mean_defect(m))), "eta": full(r).least_eta(m)}


@exhibit()
def against_the_threshold(rng: np.random.Generator, effort: str) -> Figure:
    posed, m = full(0.25), [2**k for k in range(2, 45, 2)]
    low, high = np.transpose([posed.mean_defect(size) for size in m])
    drawn = m[: {"quick": 6, "standard": 8, "deep": 10}[effort]]
    below, above = np.transpose(
        [posed.defect(*posed.sample(rng, n)[:2], steps=1024) for n in drawn]
    )
    return Figure(
        "The supremum of the defect, and where KT starts",
        "For the cascade with `r = 1/4` the two fall at the same rate, a constant factor apart. "
        "No defect exceeds `M^2 = 4`.",
        "sample size `m`",
        "largest defect",
        [
            Series("least `eta` that KT admits", m, [posed.least_eta(n) for n in m], "dashed"),
            Series("mean of the supremum", m, np.sqrt(low * high), "line", low, high),
            Series("supremum on one sample", drawn, below, "points", below, above),
        ],
    )


def needed(r: float, eta: float) -> list[str | float]:
    """Where the tail falls to 9 exp(-480/128), which is what KT promises at its threshold."""
    posed, sizes = full(r), [round(2 ** (k / 8)) for k in range(640)]
    J, S = posed.chain(eta)
    promised = math.log(9) - 480 / 128
    first, surely = (
        sizes[bisect_left(sizes, True, key=lambda m: posed.log_tail(m, eta)[end] <= promised)]
        for end in (0, 1)
    )
    unit_low, unit_high = (np.array(S) * M / eta) ** 2
    return [
        r,
        eta,
        f"{J.lower:.0f} to {J.upper:.0f}",
        f"{S.lower:.3g} to {S.upper:.3g}",
        f"{480 * unit_low:.1e} to {480 * unit_high:.1e}",
        f"{first:.2g} to {surely:.2g}",
        f"{first / unit_high:.2g} to {surely / unit_low:.2g}",
    ]


@exhibit()
def how_far_480_is() -> Listing:
    return Listing(
        "How far 480 is from what is needed",
        "At its threshold KT promises a tail of about 0.21. The last column is the constant that "
        "could replace 480 for this class and still keep that promise. Here `M = 2`.",
        ["`r`", "`eta`", "`J`", "`S`", "`m` that KT asks", "`m` needed", "constant needed"],
        [needed(r, eta) for r in (0.5, 0.35, 0.25) for eta in (1.0, 0.1)],
    )


@exhibit()
def room_in_the_exponent() -> Figure:
    m, z = 10**8, np.geomspace(14, 300, 25)
    etas = np.sqrt(z / m)
    low, high = np.transpose(
        [problem("cascade_quarter", eta / 2, 1).log_tail(m, eta) for eta in etas]
    )
    constants = [problem("constants", eta / 2, 1).log_tail(m, eta).lower for eta in etas]
    tubes = [math.log(tube(eta / 2, 1, eta).tail(m, eta)) for eta in etas]
    return Figure(
        "How much room the first term leaves",
        "Each curve is the largest `c` for which the tail is at most `4*exp(-c*z)`, at `m = 10^8` "
        "and a spread of 4. KT promises 1/8. The tube sinks below 1; one function stays above 2.",
        "`z = m*eta^2/M^4`",
        "exponent `c`",
        [
            Series("constants, exact", z, (math.log(4) - np.array(constants)) / z, "marked"),
            Series("tube, exact", z, (math.log(4) - np.array(tubes)) / z, "marked"),
            Series(
                "cascade, bracketed",
                z,
                (math.log(4) - (low + high) / 2) / z,
                "line",
                (math.log(4) - high) / z,
                (math.log(4) - low) / z,
            ),
            Series("`c = 1`", z, np.ones_like(z), "dotted"),
            Series("KT's first term", z, np.full_like(z, 1 / 8), "dashed"),
        ],
        y_scale="linear",
    )


@exhibit()
def true_exponent() -> Figure:
    posed, eta, m = full(0.5), 0.5, np.array([2**k for k in range(12, 37)])
    S = posed.chain(eta)[1].upper
    high, low = -np.transpose([posed.log_tail(size, eta) for size in m])
    promised = -np.logaddexp(
        math.log(4) - m * eta**2 / (8 * M**4), math.log(9) - m * eta**2 / (128 * M**2 * S**2)
    )
    applies = m * eta**2 >= 480 * M**2 * S**2
    return Figure(
        "The tail's exponent",
        "For the cascade with `r = 1/2`, at `eta = 1/2` and `M = 2`, the exponent is that of the "
        "worst single function, `2*m*eta^2/M^4`. KT's is linear in `m` too, and starts later.",
        "sample size `m`",
        "minus the logarithm of the tail",
        [
            Series("true", m, np.sqrt(low * high), "line", low, high),
            Series("promised by KT", m[applies], promised[applies], "dashed"),
        ],
    )
