"""Dictionaries so symmetric that the error of the WCGA has a closed form at every step.

No run of a few hundred steps can tell a slightly wrong exponent from a generous constant.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

import numpy as np

import numerics.greedy as greedy
from numerics.arrays import Array
from theorems import claim

STEPS = np.append(np.arange(256.0), 2.0 ** np.arange(8, 71))
LARGEST_MOMENT = 2000
DECOYS = "the signal e_0, and for each step k the atom t_k e_0 + (1 - t_k^s)^(1/s) e_k"
COORDINATES = "ceil(m s/(s - 1)) coordinate vectors, whose mean is the signal"
SIGNS = "2m independent random signs in L_s, whose mean is the signal"


@cache
def _log_partitions(n: int) -> Array:
    """The logarithm of the number of ways to split 2n things into 1, ..., n blocks of even size."""
    logs = np.zeros(1)
    for _ in range(n - 1):
        j = np.arange(1.0, len(logs) + 1)
        same, more = logs + 2 * np.log(j), logs + np.log(2 * j + 1)
        logs = np.logaddexp(np.append(same, -np.inf), np.append(-np.inf, more))
    return logs


@lru_cache(maxsize=8192)
def _norm_of_signs(k: float, s: float) -> float:
    """The L_s norm of a sum of k independent signs, for even s, by expanding its s-th power."""
    with np.errstate(divide="ignore"):
        choices = np.log(np.maximum(k - np.arange(s // 2), 0)).cumsum()
    return float(np.exp(np.logaddexp.reduce(choices + _log_partitions(int(s) // 2)) / s))


def slowest(s: float, m: Array, weakness: Array) -> tuple[str, Array, Array]:
    """A dictionary in words, the error after m steps, and the norm of its signal.

    The signal has atomic norm 1. `m` rises from 0, and weakness[j] serves from m[j] to m[j + 1].
    """
    if weakness.max() < 0.9:
        # The one functional that vanishes on the decoys taken gives the distance, by duality.
        dual = s / (s - 1)
        gains = np.diff(m) * (weakness / (1 - weakness**s) ** (1 / s)) ** dual
        return DECOYS, np.append(1, 1 + gains.cumsum()) ** (-1 / dual), np.ones(len(m))
    # All the atoms left tie, and the best approximant removes just the terms of those taken.
    if s > 2 and s % 2 == 0 and s <= LARGEST_MOMENT:
        atoms = np.maximum(2 * m, 1)
        left, whole = ([_norm_of_signs(k, s) for k in ks.tolist()] for ks in (atoms - m, atoms))
        return SIGNS, left / atoms, whole / atoms
    atoms = np.maximum(np.ceil(m * s / (s - 1)), 1)
    return COORDINATES, (atoms - m) ** (1 / s) / atoms, atoms ** (1 / s - 1)


def long_run(
    s: float, B: float, eps: float, along: float, t: float, decay: float, p: float
) -> dict[str, Any]:
    """The errors and T at `STEPS`. The noise has the norm `along * eps` along the signal."""
    weakness = t / STEPS[1:] ** decay
    dictionary, errors, length = slowest(s, STEPS, weakness)
    inside = (B + along * eps / length) * errors
    outside = np.full(len(STEPS), eps * (1 - along**s) ** (1 / s))
    return {
        "error": greedy.lp_norm(np.column_stack([inside, outside]), norm=s),
        "T": np.append(0, np.cumsum(np.diff(STEPS) * weakness**p)),
        "m": STEPS,
        "dictionary": dictionary,
    }


@claim(
    "error == closed_form",
    s=[2, 1.5, 4, 1.1, 3, 20],
    t=(0.05, 1),
    decay=[0, 0.25],
    m=range(1, 5),
    near_misses={"one part in a million more": "1.000001*closed_form"},
    plot="t",
    work=0.1,
)
def closed_forms(s: float, t: float, decay: float, m: int) -> dict[str, float]:
    """On the symmetric dictionaries, the algorithm leaves the error that the long runs assume.

    They are decoys if the weakness is below 0.9. Otherwise the signal is the mean of independent
    random signs if `s` is even and above 2, or else of coordinate vectors.
    """
    weakness = t / np.arange(1.0, m + 1) ** decay
    kind, errors, _ = slowest(s, np.arange(m + 1.0), weakness)
    if kind == DECOYS:
        atoms = np.diag(np.append(1, (1 - weakness**s) ** (1 / s)))
        atoms[0, 1:] = weakness
    elif kind == SIGNS:
        atoms = greedy.unit_atoms((-1.0) ** (np.arange(4**m)[:, None] >> np.arange(2 * m)), norm=s)
    else:
        atoms = np.eye(int(np.ceil(m * s / (s - 1))))
    signal = atoms[:, 0] if kind == DECOYS else atoms.mean(axis=1)
    # A decoy is only just admissible, and rounding must not exclude it.
    run = greedy.wcga(atoms, signal, m, norm=s, weakness=weakness * (1 - 1e-4), choose="worst")
    return {"error": run.residual_norms[m], "closed_form": errors[m]}
