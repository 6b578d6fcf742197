"""The space, the hypotheses and the experiment that the claims about the WCGA share."""

from __future__ import annotations

from typing import Any

import numpy as np

import numerics.greedy as greedy
from numerics.arrays import Array
from theorems import ByEffort, UsageError

# The space is l_s. The letter p is taken: it is the exponent conjugate to q.
SPACES = [2, 1.5, 3, 1.1, 1.25, 1.75, 4, 8, 20]
SMOOTHNESS = ["q = min(s, 2)", "gamma = max(1/s, (s - 1)/2)"]
CONSTANTS = [*SMOOTHNESS, "p = q/(q - 1)", "K = (2*gamma*q)^(p - 1)"]
FAMILIES = ["extremal", "random"]
ROUGHEST_RUN = 20  # for a larger s, the projection may fail in double precision

RUNS: dict[str, Any] = {
    "family": FAMILIES,
    "atoms": ByEffort(range(1, 33), range(1, 33), range(1, 513)),
    "s": ByEffort([2, 1.25, 8], [2, 1.5, 4, 1.1, 20], SPACES),
    "B": (0.01, 1000),
    "eps": [0, 0.1, 10],
    "noise": ["outside", "aligned", "random"],
    "t": (0.05, 1),
    "decay": ByEffort([0, 0.25], [0, 0.25, 1]),
    "rounding": "1e-13*(B + eps)",
}
# A long, noiseless run must be a likely draw, since no nearby case hints at it.
CASES: dict[str, Any] = {
    **RUNS,
    "family": [*FAMILIES, "symmetric"],
    "s": ByEffort([2, 1.25, 8, 2000], [2, 1.5, 4, 1.1, 20, 2000], [*SPACES, 2000]),
}


def hard_case(
    rng: np.random.Generator, family: str, atoms: int, s: float, weakness: Array
) -> greedy.HardCase:
    """The slowest dictionary that we know for this space and weakness, or a random one."""
    if family not in FAMILIES:
        raise UsageError(f"family must be extremal or random, got {family!r}")
    if family == "random":
        kind = "coherent" if rng.random() < 0.5 else "random"
    elif weakness.min() < 0.9:
        kind = "decoys"
    else:
        kind = "coordinates" if s <= 2 else "walsh"
    return greedy.hard_case(kind, atoms, norm=s, weakness=weakness, rng=rng)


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
    cheap = s == 2 or (s < 2 and family == "extremal" and (t, decay, eps) == (1, 0, 0))
    weakness = t / np.arange(1.0, 1 + (atoms if cheap else min(atoms, 32))) ** decay
    case = hard_case(rng, family, atoms, s, weakness)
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
