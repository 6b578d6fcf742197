"""Each rate comes from one fact of geometry and a recursion. Here a[k] is (error/B)^2."""

from typing import Any

from theorems import steps

EACH: dict[str, Any] = {"for_all": "k", "given": "k >= 0"}
ERROR = steps.Cite(
    "error >= 0 and error^2 == B^2*a[m]", "`a[k]` is the squared error after `k` steps, over `B^2`"
)
START = steps.Cite("0 <= a[0] <= 1", "the atomic norm is at least the norm")

ORTHOGONAL = [
    ERROR,
    START,
    steps.Cite("T == S[m] and S[0] == 0", "`S[k]` is the sum of the first `k` squared weaknesses"),
    steps.Cite("S[k+1] == S[k] + w[k] and 0 <= w[k] <= 1", "`w[k]` is the next of them", **EACH),
    steps.Cite(
        "0 <= a[k+1] <= a[k]*(1 - w[k]*a[k])",
        "the residual `r` is orthogonal to the approximant, so `norm(r)^2 == dot(r, f)` is at most "
        "`B` times the best score, and projecting removes at least the square of the score taken",
        **EACH,
    ),
    steps.Induction(
        "S[k] >= 0 and a[k] >= 0 and a[k]*(1 + S[k]) <= 1", "`1/a[k]` gains `w[k]`", on="k"
    ),
    steps.Follows("error^2*(1 + T) <= B^2 and T >= 0", "take `k == m`"),
    steps.Follows("error <= B/sqrt(1 + T)"),
]

RELAXED = [
    ERROR,
    steps.Cite(
        "a[k+1] <= (k/(k + 1))^2*a[k] + 4/(k + 1)^2",
        "the new residual is `(k*r + f - B*g)/(k + 1)`, where `dot(r, f - B*g) <= 0` by the choice "
        "of `g`, and `norm(f - B*g) <= 2*B`",
        **EACH,
    ),
    steps.Induction("k^2*a[k] <= 4*k", "`k^2*a[k]` gains at most 4", on="k"),
    steps.Follows("m*error^2 <= 4*B^2", "take `k == m`"),
    steps.Follows("error <= 2*B/sqrt(m)"),
]

PURE = [
    ERROR,
    START,
    steps.Cite(
        "a[k+1] == a[k] - c[k]^2 and a[k+1] >= 0 and c[k] >= 0",
        "Pythagoras, where `B*c[k]` is the size of the next coefficient",
        **EACH,
    ),
    steps.Cite(
        "b[0] == 1 and b[k+1] == b[k] + c[k] and a[k] <= b[k]*c[k]",
        "`B*b[k]` bounds the residual's atomic norm, and its squared norm is at most that times "
        "the best score",
        **EACH,
    ),
    steps.Induction("b[k] >= 1 and a[k] >= 0", "`b` only grows", on="k", name="signs"),
    steps.Induction("a[k]*b[k] <= 1", "the product never rises", on="k", name="product"),
    steps.Induction(
        "(k + 1)*a[k] <= b[k]^2", "`b[k]^2/a[k]` gains at least 1", on="k", name="ratio"
    ),
    steps.Follows(
        "(m + 1)*a[m]^3 <= 1",
        "`a^3 == (a*b)^2*(a/b^2)`",
        using=["signs: k = m", "product: k = m", "ratio: k = m"],
        name="cube",
    ),
    steps.Follows("error <= B*(m + 1)^(-1/6)"),
]
