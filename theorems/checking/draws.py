"""The chunks of a claim about a mean or a probability: draw, and keep only tallies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from theorems.claims.result import plain
from theorems.claims.wording import at
from theorems.errors import UsageError
from theorems.formulas import Bracket, Node, ends, evaluate, tree
from theorems.running import seeds

from . import tallies
from .events import per_draw, radius_form
from .experiment import Case, Experiment, Values
from .measuring import Measurement, measure
from .readings import formula_values, ranges
from .rounding import floor_at_zero, magnitudes
from .tallies import Tally

_BLOCK = 2**15  # draws at a time, so that the arrays stay in the processor's cache
_ENTRIES = 2**19  # of trajectories at a time
Request = tuple[Case, tuple[Any, ...], int]  # the case, the name of a stream, and how many draws


@dataclass(frozen=True)
class Statistic:
    """The draws behind one E or P."""

    low: Tally
    high: Tally
    span: Bracket  # that no draw can leave
    counted: bool  # whether the draws are 0 or 1
    nearness: float  # of an event that never happened, from -2 to 0
    height: float  # of what the event compares with 0, in units of rounding; else infinite


@dataclass(frozen=True)
class Sample:
    size: int
    fixed: Values  # the parameters, the steps, exact values, and what stands outside E and P
    statistics: dict[str, Statistic]
    admitted: Any
    bracketed: bool
    unmoved: bool  # whether the function drew nothing from rng


def combined(first: Sample, second: Sample) -> Sample:
    """Two samples of one case as one. It has the statistics that both have."""
    _require_constant(first.fixed, second.fixed)
    statistics = {}
    for key, old in first.statistics.items():
        if new := second.statistics.get(key):
            low = tallies.merged(old.low, new.low)
            one_ended = old.low is old.high and new.low is new.high
            high = low if one_ended else tallies.merged(old.high, new.high)
            statistics[key] = replace(old, low=low, high=high, height=max(old.height, new.height))
    return replace(first, size=first.size + second.size, statistics=statistics)


def _require_constant(first: Values, second: Values) -> None:
    for name, value in first.items():
        is_array = isinstance(value, np.ndarray) and value.ndim == 2
        if name in second and (is_array or isinstance(value, Bracket)):
            for old, new in zip(ends(value), ends(second[name]), strict=True):
                same = np.shape(old)[1:] == np.shape(new)[1:] and (
                    np.array_equal(old, new) or np.allclose(old, new, 1e-9, 0, equal_nan=True)
                )
                if not same:
                    raise UsageError(
                        f"{name} varies from draw to draw, so it belongs inside E or P"
                    )


def stream(
    experiment: Experiment, parameters: Values, name: tuple[Any, ...]
) -> np.random.Generator:
    """Keyed by the values, so that --set brings the same draws back."""
    return seeds.stream(experiment.seed, experiment.id, name, plain(parameters))


def draw(
    experiment: Experiment, requests: Sequence[Request], targets: Sequence[int]
) -> list[Sample]:
    samples = []
    for case, name, count in requests:
        parameters = experiment.parameters(case)
        rng = stream(experiment, parameters, name)
        parts: list[Sample] = []
        block = 64 if experiment.along else _BLOCK
        while count > 0:
            measurement = measure(experiment, parameters, rng, min(block, count))
            parts.append(_sample(experiment, measurement, targets, min(block, count), not parts))
            count -= block
            if not parts[0].statistics:  # all is exact
                break
            block = min(max(_ENTRIES // np.size(measurement.steps), 1), _BLOCK)
        samples.append(reduce(combined, parts))
    return samples


def fixed_values(
    experiment: Experiment, measurement: Measurement, targets: Sequence[int]
) -> Values:
    """The values that do not vary with the draw, as numbers or as arrays of shape (1, steps)."""
    fixed = {**measurement.parameters}
    outside: list[Node] = list(experiment.late_conditions)
    for target in (experiment.targets[index] for index in targets):
        values = formula_values(experiment, measurement, target)
        outside += [side for comparison in target.comparisons for side in comparison.sides]
        names = set().union(*(node.names() for node in outside))
        for name in sorted(names & values.keys() - fixed.keys()):
            value = values[name]
            first = (
                Bracket(*(end[:1] for end in value)) if isinstance(value, Bracket) else value[:1]
            )
            _require_constant({name: first}, {name: value})
            fixed[name] = first
    if experiment.along:
        fixed[experiment.along] = measurement.steps
    return fixed


def _sample(
    experiment: Experiment, measurement: Measurement, targets: Sequence[int], size: int, first: bool
) -> Sample:
    fixed = fixed_values(experiment, measurement, targets)
    shape = size, np.size(measurement.steps)
    admitted = np.atleast_2d(measurement.admitted)[:1]
    statistics: dict[str, Statistic] = {}
    for target in (experiment.targets[index] for index in targets):
        for key, node in target.drawn.items():
            if key in statistics or node.names() & measurement.exact:
                continue
            low, high = per_draw(experiment, node, measurement, measurement.values)
            counted = node.op == "P" and measurement.weight is None
            tally = tallies.of_events if counted else tallies.of_draws
            with np.errstate(all="ignore"):
                tallied = [
                    tally(np.broadcast_to(x, shape)) for x in [low, high][: 1 + (low is not high)]
                ]
            if not counted and np.any(
                ~np.isfinite([tallied[0].least, tallied[-1].most]) & admitted
            ):
                raise UsageError(f"{at(measurement.parameters)}a draw of {key} is infinite")
            span, nearness = Bracket(0.0, 1.0), 0.0
            if first and node.op == "E":
                span = ranges(experiment, {key: node}, measurement.values, measurement.booleans)[
                    key
                ]
            if measurement.weight is not None:  # a weight can be of any size
                span = Bracket(
                    np.where(span.low < 0, -np.inf, 0), np.where(span.high > 0, np.inf, 0)
                )
            if first and node.op == "P" and not tallied[0].m2.any():
                nearness = _nearness(node.args[0], measurement)
            height = _height(experiment, node, measurement) if node.op == "P" else np.inf
            if counted and np.array_equal(tallied[0].mean, tallied[-1].mean):
                del tallied[1:]
            statistics[key] = Statistic(tallied[0], tallied[-1], span, counted, nearness, height)
    bracketed = any(isinstance(value, Bracket) for value in measurement.measured.values())
    return Sample(size, fixed, statistics, admitted, bracketed, measurement.unmoved)


def _height(experiment: Experiment, statistic: Node, measurement: Measurement) -> float:
    links = (node for node in statistic.walk() if node.op in tree.RELATIONS)
    parameters = measurement.parameters
    against_zero = (
        link
        for link in links
        if any(x.names() <= parameters.keys() and evaluate(x, parameters) == 0 for x in link.args)
    )
    floor, measured = floor_at_zero(experiment, parameters), measurement.measured
    sizes = (
        magnitudes(measured[x] for x in link.names() & measured.keys()) for link in against_zero
    )
    return float(min((size[-1] / floor for size in sizes), default=np.inf))


def _nearness(event: Node, measurement: Measurement) -> float:
    """How close the draws came to changing the event, as a guide where none did."""
    if not event.args[0].is_statement:
        left, right = (ends(evaluate(side, measurement.values)).high for side in event.args)
        with np.errstate(all="ignore"):
            distance = abs(left - right) / np.maximum(abs(left), abs(right))
        return -float(np.min(distance, initial=2, where=measurement.admitted & (distance >= 0)))
    return max(_nearness(part, measurement) for part in event.args)


def quantiles(experiment: Experiment, requests: Sequence[Request]) -> list[Any]:
    """For P(q > radius) <= delta: the quantile of q and the radius, as rows of steps; or None."""
    form = radius_form(experiment, 0)
    assert form
    quantity, radius, chance, upward = form
    found: list[Any] = []
    for case, name, count in requests:
        parameters = experiment.parameters(case)
        measurement = measure(experiment, parameters, stream(experiment, parameters, name), count)
        values = measurement.values
        level = np.unique(evaluate(chance, values))
        sides = [np.atleast_2d(ends(evaluate(x, values))[upward]) for x in (quantity, radius)]
        varies = np.ptp(sides[1], axis=0).any() or level.size > 1 or measurement.exact
        if varies or measurement.weight is not None or not 3 / count <= level[0] <= 1:
            found.append(None)
            continue
        share = 1 - level[0] if upward else level[0]
        quantile = np.quantile(sides[0], share, axis=0, method="inverted_cdf")
        blank = np.where(measurement.admitted, np.zeros((1, np.size(measurement.steps))), np.nan)[0]
        found.append(np.array([quantile + blank, sides[1][0] + blank]))
    return found
