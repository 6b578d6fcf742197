"""Least squares attains the rate: simulations on three kinds of class, and on a net."""

from __future__ import annotations

import numpy as np

import numerics
from numerics.arrays import Array
from theorems import ByEffort, claim

from .derivations import BALANCE
from .setting import ORDERS

RATE = "E(error) <= C*m^(-r/(1 + 2*r))"
FASTER = {"an exponent larger by 0.1": "C*m^(-r/(1 + 2*r) - 0.1)"}
PARAMETRIC = {"the parametric rate": "C/sqrt(m)"}
SIZES = ByEffort(range(2**8, 2**17 + 1), range(2**8, 2**18 + 1), range(2**8, 2**20 + 1))
# A Lipschitz fit visits every point, where the others need only each cell's count and mean.
FEWER = ByEffort(range(2**5, 2**13 + 1), range(2**5, 2**14 + 1), range(2**5, 2**16 + 1))


@claim(
    RATE,
    m=SIZES,
    r=ORDERS,
    constants="C",
    grows="m",
    within=(0, 0.5),
    work=0.5,
    derivation=BALANCE,
    near_misses=FASTER | PARAMETRIC | {"a logarithm faster": "C*m^(-r/(1 + 2*r))/log(m)"},
)
def rate(rng: np.random.Generator, m: int, r: float, size: int) -> Array:
    """Least squares has an error of order `m^(-r/(1 + 2*r))`.

    The hypothesis space is all the members of the class that are constant on cells three levels
    below the critical one, and the fit is exact. The target changes with `m` so as to stay hard: it
    has bumps with random signs, as tall as the class allows, on cells just too small to resolve.
    This is one family of targets. The upper end of the critical interval covers them all, for
    least squares over step functions. An exponent that is off by 0.05 shows on this range, and one
    off by 0.02 may not.
    """
    return numerics.minimax.class_errors(rng, m, r, size)


@claim(
    RATE,
    # Below 2^7 the bound on the size binds, and the constant's early rise would mask a later one.
    m=range(2**7, 2**15 + 1),
    where="r = 1",
    constants="C",
    grows="m",
    within=(0, 0.5),
    work=0.25,
    near_misses=PARAMETRIC,
)
def lipschitz_rate(rng: np.random.Generator, m: int) -> float:
    """Least squares over all the Lipschitz functions has an error of order `m^(-1/3)`.

    The slope is at most 1, and the size at most 1/4. The target is 0, around which the fit has most
    room to stray. This class has `r = 1`.
    """
    return numerics.minimax.lipschitz_error(rng, m, lipschitz=1.0)


@claim(
    RATE,
    m=range(2**12, 2**24 + 1),
    r=2,
    given="r >= 2",
    constants="C",
    grows="m",
    within=(0, 0.5),
    work=0.25,
    near_misses=FASTER,
)
def sobolev_rate(rng: np.random.Generator, m: int, r: float, size: int) -> Array:
    """Least squares over a whole Sobolev ellipsoid has an error of order `m^(-2/5)`.

    The semi-axes fall as `k^(-r)`, the measure is uniform on 32 points, and the target is 0. The 32
    sines are more than these samples resolve, provided that `r >= 2`.
    """
    return numerics.minimax.sobolev_errors(rng, m, r, size)


@claim(
    RATE,
    m=FEWER,
    where="r = 1",
    constants="C",
    grows="m",
    within=(0, 0.5),
    work=0.25,
    expect="rejected",
)
def whole_class_as_printed(rng: np.random.Generator, m: int) -> float:
    """As printed: least squares over the class itself has the right rate, even if it has spikes.

    To the Lipschitz class add, for each `k`, the constant `h = 1/(8*sqrt(log2(k + 1)))` with `k`
    tents of height `h` and width `2^(-63 - k)` standing on it. The class stays compact in the
    uniform norm, and its entropy keeps its order. The target is 0. The exact minimiser puts a tent
    on every point with `y = 1`, so its error falls only as `1/sqrt(log(m))`.
    """
    return numerics.minimax.spiked_error(rng, m)


@claim(
    RATE,
    m=range(2**10, 2**22 + 1),
    r=1,
    constants="C",
    grows="m",
    within=(0, 0.5),
    work=0.25,
    near_misses=FASTER,
)
def net_rate(rng: np.random.Generator, m: int, r: float, size: int) -> Array:
    """Least squares over a net of the class with spikes has the right rate.

    The target is 0 again. The Lipschitz class lies within the cascade class of order 1, and the
    spikes are negligible in the mean square. So a net of the cascade class serves, with step
    functions on the critical cells whose values lie on a grid.
    """
    return numerics.minimax.net_errors(rng, m, r, size)
