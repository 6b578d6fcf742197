"""The chunk of a rate: the smallest constant that makes a formula hold at one size.

Several constants move as one: each is K or 1/K, whichever loosens the bound as K grows. The
formula holds for some constants exactly if it holds for some K.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from theorems.errors import UsageError
from theorems.formulas import Bracket, Node, ends, evaluate

from .draws import stream
from .events import per_draw
from .experiment import Case, Experiment, Values
from .measuring import Measurement, measure
from .readings import formula_values, undefined
from .target import Target

BATCHES = 8  # each gives its own constant, and their scatter gives the error
_RANGE = 230.0  # of log K, on either side of 0
_FEWEST_EVENTS = 3  # that a batch must be able to show


@dataclass(frozen=True)
class Needed:
    """Arrays of shape (batches, steps); NaN where the conditions exclude a step."""

    low: Any  # by the better end of any bracket
    high: Any
    powers: tuple[int, ...]  # of K, for each constant
    unresolved: Any  # (steps,): where the batches are too small for the probability
    values: Values  # the parameters, the steps, and the mean of all that was measured


def needed(
    experiment: Experiment, case: Case, name: tuple[Any, ...], size: int, targets: Sequence[int]
) -> list[Needed]:
    """From `BATCHES` batches of `size` draws, or from one call if nothing is random."""
    parameters = experiment.parameters(case)
    rng = stream(experiment, parameters, name) if experiment.is_random else None
    batches, size = (BATCHES, size) if rng else (1, 1)
    measurement = measure(experiment, parameters, rng, batches * size)
    if len(measurement.exact) >= max(len(experiment.targets[0].statistics), 1):
        batches = size = 1
    return [solve(experiment, experiment.targets[i], measurement, batches, size) for i in targets]


def _batched(value: Any, batches: int, size: int) -> Any:
    if isinstance(value, Bracket):
        return Bracket(*(_batched(end, batches, size) for end in value))
    if np.ndim(value) != 2:
        return value
    return value.reshape(batches, size, -1) if len(value) == batches * size else value[None, :1]


def _mean(value: Any, axis: Any = 1) -> Any:
    if isinstance(value, Bracket):
        return Bracket(_mean(value.low, axis), _mean(value.high, axis))
    return value.mean(axis=axis, keepdims=True) if np.ndim(value) == 3 else value


def solve(
    experiment: Experiment, target: Target, measurement: Measurement, batches: int, size: int
) -> Needed:
    constants = [name for name in experiment.constants if name in target.node.names()]
    flat = formula_values(measurement, target, experiment.targets[0])
    values = {
        **flat,
        **{
            x: _batched(y, batches, size)
            for x, y in flat.items()
            if x not in measurement.parameters
        },
    }
    admitted = _batched(np.atleast_2d(measurement.admitted), batches, size)
    measurement = replace(
        measurement, weight=_batched(measurement.weight, batches, size), admitted=admitted
    )
    pending = {key: node for key, node in target.statistics.items() if key not in values}
    if pending and not experiment.is_random:
        raise UsageError(
            f"{min(pending)} needs draws or its value: take rng, or return Exact(value)"
        )
    bracketed = any(isinstance(value, Bracket) for value in values.values())

    def statistic(node: Node, scope: Values) -> Any:
        low, high = per_draw(experiment, node, measurement, scope)
        return _mean(Bracket(low, high) if bracketed else low)

    counted = [key for key, node in pending.items() if node.op == "P"]
    for key in [key for key, node in pending.items() if not node.names() & set(constants)]:
        values[key] = statistic(pending.pop(key), values)
    shape = batches, 1, np.size(measurement.steps)
    floor = 0.0 if experiment.rounding is None else ends(evaluate(experiment.rounding, values)).high

    def gaps(log: Any, powers: Sequence[int], end: int, extra: Values | None = None) -> Any:
        """The largest violation. `end` is 0 for the better end of a bracket, 1 for the worse."""
        scope = values | {x: np.exp(y * log) for x, y in zip(constants, powers, strict=True)}
        scope |= extra or {key: statistic(node, scope) for key, node in pending.items()}
        largest = np.full(shape, -np.inf)
        for comparison in target.comparisons:
            small = ends(evaluate(comparison.small, scope))[end]
            large = ends(evaluate(comparison.large, scope))[1 - end]
            largest = np.maximum(largest, np.where(small == large, 0, small - large) - floor)
        return np.where(admitted, largest, -np.inf)

    def holds(log: Any, powers: Sequence[int], end: int, extra: Values | None = None) -> Any:
        return (gaps(log, powers, end, extra) <= 0).all(axis=1, keepdims=True)

    def loosens(powers: Sequence[int]) -> int:
        counts = (
            int(holds(log, powers, 0).sum() + holds(log, powers, 1).sum())
            for log in (_RANGE, -_RANGE)
        )
        return next(counts) - next(counts)

    def smallest(powers: Sequence[int], end: int) -> Any:
        # Most formulas are linear in K. Guess as if this one were, and bisect if that is wrong.
        if not pending:
            tight, loose = gaps(-np.inf, powers, end), gaps(_RANGE, powers, end)
            guess = np.where(tight > 0, tight / (tight - loose) * np.exp(_RANGE), 0)
            guess = guess.max(axis=1, keepdims=True)
            above, below = (holds(np.log(guess) + shift, powers, end) for shift in (1e-11, -1e-11))
            if np.all(above & (~below | (guess == 0)) & (guess < np.exp(_RANGE))):
                return guess
        return _bisect(lambda log: holds(log, powers, end), shape, 48 if batches == 1 else 24)

    with np.errstate(all="ignore"):
        if np.isnan(gaps(0.0, [1] * len(constants), 0)).any():
            raise undefined(target, measurement.parameters)
        powers = max(itertools.product((1, -1), repeat=len(constants)), key=loosens)
        low = smallest(powers, 0)
        high = smallest(powers, 1) if bracketed else low
        unresolved = np.zeros(shape, bool)
        if counted and measurement.weight is None:
            # No constant can be read off where a few events more or less would decide the claim.
            share, log = _FEWEST_EVENTS / size, np.log(np.clip(low.mean(axis=0), 1e-100, 1e100))
            few = [dict.fromkeys(counted, p) for p in (0.0, share, 1 - share, 1.0)]
            outcomes = [holds(log, powers, 0, each) for each in few]
            unresolved = ~(outcomes[1] | outcomes[2]) | ((low == 0).all(axis=0) & (not pending))
    excluded = np.where(admitted.any(axis=1), 0.0, np.nan)
    means = {x: y if x in measurement.parameters else _mean(y, (0, 1)) for x, y in values.items()}
    return Needed(
        low[:, 0] + excluded,
        high[:, 0] + excluded,
        tuple(powers),
        unresolved[:, 0].any(axis=0),
        means,
    )


def _bisect(holds: Callable[[Any], Any], shape: tuple[int, ...], rounds: int) -> Any:
    below, above = np.full(shape, -_RANGE), np.full(shape, _RANGE)
    always, never = holds(below), ~holds(above)
    if never.all() and any(holds(np.full(shape, log)).all() for log in np.arange(-10.0, 10.5, 0.5)):
        raise UsageError("the formula must loosen as each free constant grows, or as it shrinks")
    for _ in range(0 if (always | never).all() else rounds):
        middle = (below + above) / 2
        passed = holds(middle)
        below, above = np.where(passed, below, middle), np.where(passed, middle, above)
    return np.where(always, 0.0, np.where(never, np.inf, np.exp(above)))
