"""The Chebyshev greedy algorithm for a smooth convex function."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from numerics.arrays import Array, Indices, InputError, finite_array, real_array

from .inputs import Choice, check_size, checked_norm, checked_steps, checked_weakness
from .kernels import ROUNDING
from .loop import Mask, greedy_loop
from .norms import lp_norm
from .orthogonal import Orthogonal

Objective = Callable[[Array], tuple[float, Array]]


@dataclass(frozen=True)
class ConvexRun:
    values: Array  # (steps + 1,): E after each step, from E(0); the last repeats after a stop
    point: Array
    coefficients: Array  # one for each atom
    selected: Indices  # (steps,), with -1 after an early stop


class _Minimiser:
    """The least value of E on the span of the atoms taken. It is a batch of one."""

    def __init__(self, objective: Objective, dimension: int, steps: int) -> None:
        self._objective, self.point = objective, np.zeros(dimension)
        self._span = Orthogonal(np.zeros((1, dimension)), steps)
        self._coordinates, self.conditions = np.zeros((1, steps)), self._span.conditions
        value, gradient = self._evaluate(self.point)
        if not np.isfinite(value):
            raise InputError(f"the objective must be finite at 0, got {value}")
        self.errors = np.array([value])
        self._rounding = 1e-6 * abs(value) + 1e-10  # generous: a value may come from cancellation
        self.directions = finite_array(gradient, "the gradient at 0")[None].copy()

    def _evaluate(self, point: Array) -> tuple[float, Array]:
        answer = self._objective(point.copy())
        if not (isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) == 0):
            raise InputError("the objective must return a pair: its value and its gradient")
        gradient = real_array(answer[1], "the gradient")
        if gradient.shape != point.shape:
            raise InputError(f"the gradient must have shape {point.shape}, got {gradient.shape}")
        return float(answer[0]), gradient

    def _line_length(self, direction: Array) -> float:
        """Within a factor of 2, how far E goes on falling along `direction`.

        The solver's first step has length 1, so it needs this as its unit.
        """

        def falling(length: float) -> bool:
            with np.errstate(all="ignore"):  # a probe may go far beyond the minimum
                value, gradient = self._evaluate(self.point + length * direction)
                slope = float(gradient @ direction)
            rise = value - self.errors[0]
            if slope < 0 and rise > self._rounding + 1e-6 * abs(value):
                raise InputError(
                    "the objective must be convex and its gradient must match it, but it rose by "
                    f"{rise:.3g} along a line at whose end its slope is {slope:.3g}"
                )
            return bool(slope < 0 and np.isfinite(value))

        length = float(np.abs(self._coordinates).max()) or 1.0
        while falling(2 * length):
            length *= 2
            if length > 1e150:
                raise InputError("the objective must have a minimum, but it falls without end")
        while length > 1e-150 and not falling(length):
            length /= 2
        return length

    def add(self, atoms: Array, step: int, live: Mask) -> None:
        self._span.add(atoms, step, live)
        if not live[0]:
            return
        basis, start = self._span.basis[0, : step + 1], self._coordinates[0, : step + 1]
        slopes = basis @ self.directions[0]
        steepness = float(lp_norm(slopes, norm=2))
        unit = self._line_length(-(slopes / steepness) @ basis)

        touched = np.flatnonzero(basis.any(axis=0))  # few, if the atoms are sparse
        part = basis[:, touched]

        def restricted(move: Array) -> tuple[float, Array]:
            self.point[touched] = (start + unit * move) @ part
            value, gradient = self._evaluate(self.point)
            return (value - self.errors[0]) / unit / steepness, part @ gradient[touched] / steepness

        options = {"ftol": 1e-14, "gtol": 1e-9, "maxcor": 20, "maxiter": 2000}
        best = minimize(restricted, 0 * start, jac=True, method="L-BFGS-B", options=options)
        start += unit * best.x
        self.point[touched] = start @ part
        self.errors[0], gradient = self._evaluate(self.point)
        self.directions[0] = finite_array(gradient, f"the gradient after step {step + 1}")

    def weights(self) -> Array:
        return self._span.weights(self._coordinates)


def chebyshev_greedy(
    objective: Objective,
    dictionary: ArrayLike | int,
    steps: int,
    *,
    norm: float = 2,
    weakness: ArrayLike = 1,
    choose: Choice = "worst",
) -> ConvexRun:
    """Minimise a smooth convex E over combinations of few atoms, starting from 0.

    `objective(x)` returns E(x) and its gradient. Each step takes an atom g, scaled to norm 1 in
    l_norm, with |<E'(x), g>| at least `weakness` times the largest, and minimises E on the span
    of all the atoms taken. An integer `dictionary` stands for the coordinate vectors of that
    dimension.
    """
    steps, norm = checked_steps(steps), checked_norm(norm)
    shares = checked_weakness(weakness, choose, steps)
    if isinstance(dictionary, Integral) and int(dictionary) > 0:
        dimension, columns = int(dictionary), None
        check_size(dimension, "the dimension")
        lengths = np.ones(dimension)
    else:
        columns = finite_array(dictionary, "dictionary")
        if columns.ndim != 2 or not columns.size:
            raise InputError(
                f"dictionary must be a matrix or a positive integer, got shape {columns.shape}"
            )
        dimension, lengths = len(columns), lp_norm(columns.T, norm=norm)
        lengths[lengths == 0] = 1
    useful = min(steps, dimension, len(lengths))
    check_size(useful * dimension, "steps times the dimension")
    minimiser = _Minimiser(objective, dimension, useful)
    selected, noise = np.full((1, steps), -1), ROUNDING * np.abs(minimiser.directions).max()

    def select(step: int, live: Mask) -> Array:
        gradient = minimiser.directions[0]
        scores = np.abs(gradient if columns is None else gradient @ columns) / lengths
        # What the solver left of the gradient along the atoms taken is no reason to take another.
        floor = max(noise, 2 * scores[selected[0, :step]].max(initial=0))
        scores[selected[0, :step]] = 0
        live[0] = scores.max() > noise
        needed = max(shares[step] * scores.max(), min(scores.max(), floor))
        j = selected[0, step] = np.argmin(np.where(scores >= needed, scores, np.inf))
        atom = np.eye(1, dimension, j) if columns is None else columns[None, :, j]
        return np.asarray(atom / lengths[j])

    values, (taken,) = greedy_loop(select, minimiser, useful, -np.inf)
    selected[0, taken:] = -1
    chosen, coefficients = selected[0, :taken], np.zeros(len(lengths))
    coefficients[chosen] = minimiser.weights()[0, :taken] / lengths[chosen]
    padded = np.pad(values[0], (0, steps - useful), mode="edge")
    return ConvexRun(padded, minimiser.point, coefficients, selected[0])
