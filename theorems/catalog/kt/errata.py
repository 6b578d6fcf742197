"""Two points at which the slide's statement of KT needs more care."""

from __future__ import annotations

from typing import Any

from theorems import Bracket, Erratum, claim, steps

from .tail import chain, exact_tail, problem

DIVERGENT = ["cascade_half", "cascade_quarter"]
SHRINKING: dict[str, Any] = {
    "n": range(2, 2**12 + 1),
    "W": DIVERGENT,
    "accuracy": [0.5, 2.0],
    "M": 2,
    "where": "eta = accuracy/n",
    "given": "J_min >= 1",
}
NO_LEVELS: dict[str, Any] = {
    "W": DIVERGENT,
    "m": range(2000, 10**8 + 1),
    "z": (3, 100),
    "M": (0.1, 10),
    "where": ["eta = M^2*sqrt(z/m)", "radius = eta/(8*M)"],
    "given": "J_max == 0",
    "rounding": "0",
    "work": 0.1,
    "plot": "z",
}


def shrunk(W: str, n: int, eta: float, M: float) -> dict[str, Any]:
    """At m = 2^90 no prefactor matters, and the hypothesis on m holds by far."""
    posed, m = problem(W, M / (2 * n), M), 2**90
    lower, upper = posed.log_tail(m, eta)
    first = Bracket(*posed.W.entropy(1))
    return {"rate": Bracket(-upper / m, -lower / m), "eps1": first, **chain(posed, eta)}


@claim("rate >= (eta/S)^2/C", **SHRINKING, constants="C", grows="n", expect="rejected")
def printed_exponent(W: str, n: int, eta: float, M: float) -> dict[str, Any]:
    """As printed, the tail's exponent per sample is at least `(eta/S)^2` times a function of `M`.

    Here `rate` is the limit of minus the tail's logarithm over `m`, read at `m = 2^90`. The class
    and `eta` shrink by the factor `n` towards one function, and `M` stays put.
    """
    return shrunk(W, n, eta, M)


@claim(
    "rate >= min(1/(128*M^2), eps1^2/(2*M^4))*(eta/S)^2",
    **SHRINKING,
    work=0.1,
    plot="n",
    near_misses={"as printed": "(eta/S)^2/(128*M^2)"},
    derivation=[
        steps.Cite(
            "rate >= min(eta^2/(8*M^4), eta^2/(128*M^2*S^2))",
            "the two terms of kt.tail, as `m` grows",
        ),
        steps.Cite("S >= 2*eps1 and eps1 > 0", "the first term of S, since `J >= 1`"),
        steps.Follows("rate >= min(1/(128*M^2), eps1^2/(2*M^4))*(eta/S)^2"),
    ],
)
def repaired_exponent(W: str, n: int, eta: float, M: float) -> dict[str, Any]:
    """The exponent holds once its factor may depend on the first entropy number `eps1`."""
    return shrunk(W, n, eta, M)


@claim("P(defect >= eta) <= 0", **NO_LEVELS, expect="rejected")
def every_eta(W: str, radius: float, M: float, m: int, eta: float) -> dict[str, Any]:
    """As printed, `J = 0` makes `S = 0`: every `m` qualifies, and the bound is 0."""
    return exact_tail(W, radius, M, m, eta)


@claim(
    "P(defect >= eta) <= 4*exp(-m*eta^2/(2*M^4))",
    **NO_LEVELS,
    near_misses={"beyond Hoeffding": "4*exp(-2.1*m*eta^2/M^4)"},
)
def no_levels(W: str, radius: float, M: float, m: int, eta: float) -> dict[str, Any]:
    """When `J = 0` there is no chain, and the two centres get `eta/2`."""
    return exact_tail(W, radius, M, m, eta)


ERRATA = [
    Erratum(
        printed=r"The exponent is $c(M)\, m (\eta/S_J)^2$, with $c$ depending on $M$ alone.",
        why=r"Shrink $W$ and $\eta$ by a factor $n$ towards one function whose loss varies. Then "
        r"$\eta/S_J$ stays put, while that function's exponent per sample falls like $n^{-2}$. No "
        r"finite $m$ shows it, since the prefactor is free. The paper may well say more than the "
        r"slide.",
        repair=r"Let $c$ depend on $W$: $C = 13$ and "
        r"$c = \min(1/(128M^2), \varepsilon_1^2/(2M^4))$.",
        rejected=printed_exponent,
        repaired=repaired_exponent,
    ),
    Erratum(
        printed=r"The bound holds for every $\eta > 0$.",
        why=r"If $\eta \ge 8M\varepsilon_1$, then $J = 0$ and $S_J = 0$, and the bound says that "
        r"the defect never reaches $\eta$. The slide may mean $j$ to start from 1, and then "
        r"nothing is amiss here.",
        repair=r"Assume $J \ge 1$. For $J = 0$ the tail is at most $4\exp(-m\eta^2/(2M^4))$.",
        rejected=every_eta,
        repaired=no_levels,
    ),
]
