"""Greedy approximation from a dictionary that is given by a search, not by a list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, binary_scale, finite_array

from .inputs import checked_steps
from .loop import Mask, greedy_loop
from .updates import Update, check_update, euclidean_update

Label = TypeVar("Label")


@dataclass(frozen=True)
class Pursuit(Generic[Label]):
    """target = residual + the sum of coefficients[k] times the atom that labels[k] came with."""

    residual_norms: Array  # (steps + 1,); the last repeats after an early stop
    labels: tuple[Label, ...]
    coefficients: Array
    residual: Array


def pursue(
    target: ArrayLike,
    oracle: Callable[[Array], tuple[Label, Array] | None],
    steps: int,
    *,
    update: Update = "pure",
    tolerance: float = 0,
    radius: float = 1,
) -> Pursuit[Label]:
    """Approximate `target`, an array of any shape, in the Euclidean norm of all its entries.

    `oracle(residual)` returns a label of its choosing and an atom of the target's shape and of
    any scale, or None to stop. The relaxed update averages atoms scaled to the norm `radius`.
    """
    steps = checked_steps(steps, tolerance)
    f = finite_array(target, "target")
    check_update(update, radius, steps, f.size)
    scale = float(binary_scale(f.ravel()))
    approximation = euclidean_update(update, f.reshape(1, -1) / scale, steps, radius / scale)
    labels: list[Label] = []
    lengths: list[float] = []

    def residual() -> Array:
        return approximation.directions.reshape(f.shape) * scale

    def select(step: int, live: Mask) -> Array:
        choice = oracle(residual())
        if choice is None or not np.any(choice[1]):
            live[0] = False
            return np.zeros((1, f.size))
        atom = finite_array(choice[1], "the oracle's atom")
        if atom.shape != f.shape:
            raise InputError(f"an atom must have the target's shape {f.shape}, got {atom.shape}")
        peak = np.abs(atom).max()
        labels.append(choice[0])
        lengths.append(float(peak * np.linalg.norm(atom / peak)))
        return atom.reshape(1, -1) / lengths[-1]

    errors, (taken,) = greedy_loop(select, approximation, steps, tolerance / scale)
    coefficients = approximation.weights()[0, :taken] * scale / np.array(lengths[:taken])
    return Pursuit(errors[0] * scale, tuple(labels[:taken]), coefficients, residual())
