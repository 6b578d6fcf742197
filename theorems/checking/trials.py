"""The chunks of a claim that must always hold: try cases, settle a witness, describe a case."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from theorems.claims.measurements import Exact
from theorems.claims.result import plain
from theorems.errors import UsageError
from theorems.formulas import Bracket, ends, evaluate, plain_name
from theorems.running import seeds

from .experiment import Case, Experiment, Values
from .measuring import Measurement, measure
from .readings import LARGE, Reading, Status, formula_values, pick, read, where
from .space import Shrinker, Space

DRAWS_IN_A_CASE = 64  # of a function that takes `size`
_LARGEST_SHOWN = 2000  # entries of an array beside the closest approach; a witness is whole

# A case and the number of its random stream. The stream does not depend on the case, so a small
# change of the parameters is a small change of what is measured, which a search can follow.
Trial = tuple[Case, int]


class Plateau(NamedTuple):
    """Sizes at which a violation may be a quantity that has decayed to rounding level."""

    peak: float  # the largest magnitude in the whole range; 0 where no plateau is suspected

    def holds(self, reading: Reading) -> bool:
        if not self.peak or not 0 < reading.gap < min(1e-12 * self.peak, 1e-9):
            return False
        share = reading.size / self.peak
        return share == 0 or 1e-18 < share < 1e-12 or 1e-36 < share < 1e-24  # or its square


def run(experiment: Experiment, parameters: Values, repeat: int) -> Measurement:
    rng = seeds.stream(experiment.seed, experiment.id, repeat) if experiment.is_random else None
    many = experiment.is_random and "size" in experiment.takes
    return measure(experiment, parameters, rng, DRAWS_IN_A_CASE if many else 1)


def try_cases(
    experiment: Experiment, trials: Sequence[Trial], targets: Sequence[int]
) -> list[list[Reading]]:
    measurements = (run(experiment, experiment.parameters(case), k) for case, k in trials)
    return [[read(experiment, experiment.targets[i], x) for i in targets] for x in measurements]


class Witness(NamedTuple):
    trial: Trial
    reading: Reading
    shown: Values


def settle(
    experiment: Experiment, trial: Trial, index: int, peak: float, repeats: int, limit: int
) -> Witness:
    """The simplest violation to be reached from `trial`; its reading says if rounding explains it.

    At most `limit` simpler cases are tried, each on a few of the first `repeats` streams.
    """
    space, target = Space(experiment), experiment.targets[index]

    def reading_of(case: Case, repeat: int, nearby: float = 0.0) -> Reading:
        measurement = run(experiment, experiment.parameters(case), repeat)
        return read(experiment, target, measurement, nearby)

    def among_neighbours(case: Case, repeat: int) -> Reading:
        around = [] if experiment.rounding else space.around(case)
        nearby = max((reading_of(other, repeat).magnitude for other in around), default=0.0)
        return reading_of(case, repeat, nearby)

    first = among_neighbours(*trial)
    if first.status < Status.VIOLATED and reading_of(*trial).status < Status.VIOLATED:
        raise UsageError("the function gives different values for one case: draw from rng alone")
    best = trial, first
    shrinker = Shrinker(space, trial[0], limit if first.status == Status.VIOLATED else 0)
    for case in shrinker:
        others = range(min(3, repeats) if experiment.is_random else 0)
        for repeat in dict.fromkeys([best[0][1], *others]):
            found = reading_of(case, repeat)
            if found.status < Status.VIOLATED or found.excess < min(first.excess / 2, LARGE):
                continue
            if experiment.rounding is None:
                found = among_neighbours(case, repeat)
            if found.status == Status.VIOLATED and not Plateau(peak).holds(found):
                best, shrinker.best = ((case, repeat), found), case
                break
    (case, repeat), reading = best
    measurement = run(experiment, experiment.parameters(case), repeat)
    return Witness(*best, shown(experiment, measurement, reading.place, math.inf))


def shown(experiment: Experiment, measurement: Measurement, place: Any, limit: float) -> Values:
    """A case for the reader: parameters, step, definitions and all that was measured."""
    case = dict(where(experiment, measurement, place))
    measured = {name: pick(value, place) for name, value in measurement.measured.items()}
    for key, value in measurement.output.items():
        name, value = plain_name(str(key)), value.value if isinstance(value, Exact) else value
        if name in measured or name in case:
            continue
        if "size" in experiment.takes and np.shape(value)[:1] == (DRAWS_IN_A_CASE,):
            value = value[place[0]]
        if not isinstance(value, np.ndarray) or value.size <= limit:
            measured[name] = value
    return dict(plain({**case, **experiment.defined({**measured, **case}), **measured}))


def describe(experiment: Experiment, trial: Trial, place: tuple[int, int]) -> Values:
    measurement = run(experiment, experiment.parameters(trial[0]), trial[1])
    return shown(experiment, measurement, place, _LARGEST_SHOWN)


@dataclasses.dataclass(frozen=True)
class Trace:
    """The sides of each formula along one case's steps: `sides[target][comparison][side]`."""

    steps: Any
    sides: Sequence[Sequence[Sequence[Bracket]]]


def trace(experiment: Experiment, trials: Sequence[Trial]) -> list[Trace]:
    """For figures. Of many draws it takes the worst, and an excluded step is NaN."""
    traces = []
    for case, repeat in trials:
        measurement = run(experiment, experiment.parameters(case), repeat)
        draw = read(experiment, experiment.targets[0], measurement).place[0]
        blank = np.where(
            measurement.admitted, np.zeros(np.shape(measurement.steps) or (1, 1)), np.nan
        )

        def row(value: Any, blank: Any = blank, draw: int = draw) -> Bracket:
            both = (end + blank for end in ends(value))
            return Bracket(*(end[min(draw, len(end) - 1)] for end in both))

        sides = []
        for target in experiment.targets:
            values = formula_values(measurement, target, experiment.targets[0])
            pairs = (comparison.sides for comparison in target.comparisons)
            sides.append([(row(evaluate(a, values)), row(evaluate(b, values))) for a, b in pairs])
        traces.append(Trace(measurement.steps, sides))
    return traces
