"""The class on which DKPT is tested, and the check that it meets the hypothesis."""

import numerics
from theorems import Bracket, claim

ORDERS = [1.0, 0.5, 0.25, 2.0]
SCALE = "u = (16/m)^(r/(1 + 2*r))/4"


def entropy_bracket(n: int, r: float) -> Bracket:
    return Bracket(*numerics.minimax.cascade_class(r).entropy(n, norm=2))


@claim(
    "entropy >= (2*n)^(-r)/17",
    n=range(1, 2**40 + 1),
    r=ORDERS,
    plot="n",
    work=0.2,
    near_misses={"a slower decay": "(2*n)^(-0.75*r)/17"},
)
def entropy_below(n: int, r: float) -> Bracket:
    """The hypothesis: the entropy numbers of the class are no smaller than the order `n^(-r)`.

    The class holds a cube of dimension between `n` and `2*n`, whose volume `2^n` balls must cover.
    """
    return entropy_bracket(n, r)


@claim(
    "entropy <= C*n^(-r)",
    n=range(2**8, 2**20 + 1),
    r=ORDERS,
    constants="C",
    grows="n",
    near_misses={"a faster decay": "C*n^(-r - 0.1)"},
)
def entropy_above(n: int, r: float) -> Bracket:
    """The hypothesis: the entropy numbers of the class are no larger than the order `n^(-r)`.

    The upper end of their bracket is the radius of an explicit net.
    """
    return entropy_bracket(n, r)
