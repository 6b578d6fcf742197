"""The space, the hypotheses and the experiment that the claims about the WCGA share."""

from __future__ import annotations

from typing import Any

import numpy as np

import numerics.greedy as greedy
from numerics.arrays import Array
from theorems import ByEffort

# The space is l_s. The letter p is taken: it is the exponent conjugate to q.
SPACES = [2, 1.5, 3, 1.1, 1.25, 1.75, 4, 8, 20]
SMOOTHNESS = ["q = min(s, 2)", "gamma = max(1/s, (s - 1)/2)"]
CONSTANTS = [*SMOOTHNESS, "p = q/(q - 1)", "K = (2*gamma*q)^(p - 1)"]
FAMILIES = ["coordinates", "decoys", "walsh", "random", "coherent"]

CASES: dict[str, Any] = {
    "family": FAMILIES,
    "atoms": ByEffort(range(1, 257), range(1, 513), range(1, 1025)),
    "s": SPACES,
    "B": (0.01, 100),
    "eps": (0, 100),
    "noise": ["outside", "aligned", "random"],
    "t": (0, 1),
    "decay": [0, 0.25, 0.5, 1],
}


def hard_run(
    rng: np.random.Generator,
    family: str,
    atoms: int,
    s: float,
    B: float,
    eps: float,
    noise: str,
    t: float,
    decay: float,
) -> tuple[Array, Array, dict[str, Array]]:
    """The errors of the WCGA with the worst admissible atoms, its weakness, and its input.

    The target is a signal of atomic norm B plus noise of norm eps, and t_k = t/k^decay.
    """
    # Long runs are kept for the cases in which a projection costs little.
    cheap = s == 2 or (family == "coordinates" and noise != "random")
    weakness = t / np.arange(1.0, 1 + (atoms if cheap else min(atoms, 32))) ** decay
    case = greedy.hard_case(family, atoms, norm=s, weakness=weakness, rng=rng)
    error = {
        "outside": case.outside,
        "aligned": case.signal,
        "random": rng.standard_normal(len(case.signal)),
    }[noise]
    target = B * case.signal + eps * error / greedy.lp_norm(error, norm=s)
    run = greedy.wcga(
        case.dictionary, target, len(weakness), norm=s, weakness=weakness, choose="worst"
    )
    return run.residual_norms, weakness, {"dictionary": case.dictionary, "target": target}


def running_sum(weakness: Array, p: float) -> Array:
    """T = t_1^p + ... + t_m^p, for m from 0."""
    return np.append(0, np.cumsum(weakness**p))
