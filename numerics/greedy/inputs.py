"""The checks of input that the greedy algorithms share."""

from numbers import Integral, Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, finite_array, real_array

Choice = Literal["best", "worst"]
MAX_ENTRIES = 2**28  # in any one array that a call makes: 2 GiB


def check_size(entries: int, what: str) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"{what} must be at most {MAX_ENTRIES:,}, got {entries:,}")


def checked_steps(steps: int, tolerance: float = 0, *, name: str = "steps") -> int:
    if not isinstance(steps, Integral) or steps < 0:
        raise InputError(f"{name} must be an integer, at least 0, got {steps!r}")
    if not (isinstance(tolerance, Real) and tolerance >= 0):
        raise InputError(f"tolerance must be a number, at least 0, got {tolerance!r}")
    check_size(int(steps), name)
    return int(steps)


def checked_norm(norm: float) -> float:
    if not (isinstance(norm, Real) and 1 < norm < np.inf):
        raise InputError(f"norm must lie strictly between 1 and infinity, got {norm!r}")
    return float(norm)


def checked_weakness(weakness: ArrayLike, choose: Choice, steps: int) -> Array:
    """The share of the best score that the atom of each step is to have."""
    if choose not in ("best", "worst"):
        raise InputError(f"choose must be 'best' or 'worst', got {choose!r}")
    t = real_array(weakness, "weakness")
    if t.ndim > 1 or (t.ndim == 1 and len(t) < steps):
        raise InputError(
            f"weakness must be a number, or one for each of the {steps} steps, got shape {t.shape}"
        )
    outside = t[~((t >= 0) & (t <= 1))]
    if outside.size:
        raise InputError(f"weakness must lie between 0 and 1, got {outside[0]}")
    return np.ones(steps) if choose == "best" else np.full(steps, t[:steps] if t.ndim else t)


def checked_problem(dictionary: ArrayLike, targets: ArrayLike) -> tuple[Array, Array]:
    """Both as arrays of matching shapes. The dictionary's entries are left to be examined."""
    atoms = real_array(dictionary, "dictionary")
    if atoms.ndim != 2 or not atoms.size:
        raise InputError(
            f"dictionary must be a matrix with an atom in each column, got shape {atoms.shape}"
        )
    f = finite_array(targets, "targets", min_axes=1)
    if f.shape[-1] != len(atoms):
        raise InputError(
            f"the last axis of targets must have the atoms' length {len(atoms)}, "
            f"got shape {f.shape}"
        )
    return atoms, f
