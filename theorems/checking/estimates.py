"""What a sample says about a formula: a rough estimate to steer by, and a test to judge by."""

import enum
import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from theorems.errors import UsageError
from theorems.formulas import Bracket, ends, evaluate, evaluate_precisely, to_text

from . import confidence
from .draws import Sample, Statistic
from .experiment import Experiment, Values
from .readings import pick
from .rounding import FLOOR, LARGE, RELATIVE, magnitudes
from .tallies import Tally
from .target import Comparison, Target

_RESOLVED = 30  # events; a probability that gives fewer cannot be told from twice itself
SUSPICIOUS = 3.0  # standard errors
LOOKS = 32  # at one case's draws, which double each time


class Reach(enum.IntEnum):
    SKIPPED = 0
    VACUOUS = 1
    BLIND = 2  # too small a probability for the draws, or draws that never vary
    TESTABLE = 3


class Estimate(NamedTuple):
    """Of the step and comparison most in danger."""

    reach: Reach
    comparison: int = 0
    step: int = 0
    z: float = -math.inf  # the violation, in standard errors
    worse_z: float = -math.inf  # the same by the worse end of any bracket
    hope: float = -math.inf  # the relative violation, if the estimate is one error too low
    nearness: float = -math.inf
    gap: float = -math.inf
    size: float = 0.0  # of the largest mean there
    peak: float = 0.0  # and at any step
    undefined: bool = False  # whether a side has no value, at some step
    faint: bool = False  # whether it is violated only at steps that have decayed to rounding


def _sides(comparison: Comparison, values: Values, evaluator: Any = evaluate) -> list[Bracket]:
    return [ends(evaluator(node, values)) for node in (comparison.small, comparison.large)]


def _tolerance(experiment: Experiment, values: Values, small: Any, large: Any) -> Any:
    size = np.maximum(abs(small), abs(large))
    tolerance = np.where(size < math.inf, RELATIVE * size, 0) + 1e-300
    if experiment.rounding is None or not experiment.rounding.names() <= values.keys():
        return tolerance
    return np.maximum(tolerance, ends(evaluate(experiment.rounding, values)).high)


def estimate(experiment: Experiment, target: Target, sample: Sample, budget: int) -> Estimate:
    """`budget` is the number of draws that a case could be given in the end."""
    if not sample.admitted.any():
        return Estimate(Reach.SKIPPED)
    centre, spread, span, unseen = ({**sample.fixed} for _ in range(4))
    statistics = [sample.statistics[key] for key in target.statistics if key not in sample.fixed]
    for key, node in target.drawn.items():
        if key not in sample.statistics:
            span[key] = Bracket(0.0, 1.0) if node.op == "P" else Bracket(-math.inf, math.inf)
            continue
        each = sample.statistics[key]
        low, high = each.low.mean, each.high.mean
        centre[key] = low if each.low is each.high else Bracket(low, high)
        # Where draws are few or alike their scatter says little, so allow for two at either end.
        room = (np.nan_to_num(x, posinf=0) for x in (low - each.span.low, each.span.high - high))
        below, above = (2 * x / (sample.size + 2) for x in room)
        spread[key] = Bracket(low - each.low.error - below, high + each.high.error + above)
        span[key] = Bracket(0.0, 1.0) if node.op == "P" else each.span
        # What could hide behind draws that never vary.
        share, still = min(_RESOLVED / budget, 0.5), each.low.m2 + each.high.m2 == 0
        ends_ = (
            x + np.where(still, share * (end - x), 0)
            for x, end in zip((low, high), each.span, strict=True)
        )
        unseen[key] = Bracket(*ends_)
    nearness = max((each.nearness for each in statistics), default=0.0)
    means = [centre[key] for key, node in target.statistics.items() if node.op == "E"]
    sizes = magnitudes(means)
    # Only a mean of plain draws carries their rounding along a trajectory.
    floor = FLOOR * sizes * (experiment.rounding is None and bool(statistics) and sizes.size > 1)
    estimates, has_gaps = [], False
    with np.errstate(all="ignore"):
        for index, comparison in enumerate(target.comparisons):
            small, large = _sides(comparison, centre)
            gap = small.low - large.high + np.zeros(sample.admitted.shape)
            if np.any(np.isnan(gap) & sample.admitted):
                small, large = _sides(comparison, centre, evaluate_precisely)
                gap = small.low - large.high + np.zeros(sample.admitted.shape)
            tolerance = _tolerance(experiment, centre, small.low, large.high)
            wide, loose, hidden = (_sides(comparison, values) for values in (spread, span, unseen))
            error = gap - (wide[0].low - wide[1].high)
            if (pair := comparison.paired and to_text(comparison.paired)) in sample.statistics:
                error = np.minimum(error, ends(centre[pair]).low - spread[pair].low)
            error = np.maximum(error, tolerance)
            worse = small.high - large.low if sample.bracketed else gap
            vacuous = loose[0].high <= loose[1].low
            if comparison.relation == "==":
                vacuous = vacuous & (loose[0].low >= loose[1].high)
            blind = (hidden[0].high - hidden[1].low > small.high - large.low) & ~(
                (hidden[0].high <= hidden[1].low) | (hidden[0].low > hidden[1].high)
            )
            blind = blind | np.isnan(gap)
            reach = np.where(vacuous, Reach.VACUOUS, np.where(blind, Reach.BLIND, Reach.TESTABLE))
            # A ratio of probabilities is undefined only until its events have shown up.
            hidden_gap = hidden[0].low - hidden[1].high
            lacking = (np.isnan(hidden[0].low) | np.isnan(hidden[1].high)) & np.isnan(gap)
            lacking = (lacking | (hidden_gap == math.inf)) & sample.admitted
            has_gaps |= bool(lacking.any())
            reach = (reach * (sample.admitted & ~lacking) + np.zeros(gap.shape, int))[0]
            origin = _origin(target, comparison)
            size = np.maximum(abs(small.high - origin), abs(large.low - origin)) + error
            scores = np.nan_to_num(
                [(gap - tolerance) / error, (worse - tolerance) / error, (worse + error) / size],
                nan=-1e300,
            )
            # Draws that never vary still show a violation, as at the fixed start of a trajectory.
            counts = (reach == max(reach.max(), Reach.VACUOUS)) | (
                (reach == Reach.BLIND) & (scores[0, 0] > SUSPICIOUS)
            )
            decayed = (gap[0] > 0) & (gap[0] <= floor)
            faint = counts & decayed & (scores[0, 0] > 6) & (scores[2, 0] > LARGE)
            z, worse_z, hope = np.where(counts & ~decayed, scores[:, 0], -math.inf)
            varied = np.where(reach == Reach.TESTABLE, z, -math.inf)
            step = int(
                np.argmax(
                    next((x for x, y in ((varied, 6), (z, 1), (worse_z, 1)) if x.max() > y), hope)
                )
            )
            if faint.any() and z[step] < SUSPICIOUS:
                step = int(np.argmax(faint))
            here = magnitudes(pick(Bracket(*map(np.atleast_2d, ends(x))), (0, step)) for x in means)
            found = z[step], worse_z[step], hope[step], nearness, gap[0, step], here[0], sizes[-1]
            estimates.append(
                Estimate(Reach(reach.max()), index, step, *found, False, bool(faint[step]))
            )
    if target.is_equality:  # one side of it that the draws cannot resolve leaves it unresolved
        lowest = min(each.reach for each in estimates)
        estimates = [each._replace(reach=lowest) for each in estimates]
    worst = max(
        estimates, key=lambda x: (x.z > SUSPICIOUS, x.faint, x.reach, max(x.worse_z, 1), x.hope)
    )
    return worst._replace(undefined=has_gaps)


def _origin(target: Target, comparison: Comparison) -> float:
    """A claim P(...) >= 1 - delta is about the distance from 1."""
    node = target.statistics.get(comparison.large.text)
    return float(
        node is not None
        and node.op == "P"
        and comparison.relation != "=="
        and not comparison.small.names() & target.statistics.keys()
        and comparison.small.op in ("-", "number")
    )


class Test(NamedTuple):
    """One step and comparison of a sample, with confidence limits."""

    small: Bracket  # the estimates of the two sides
    large: Bracket
    small_limits: Bracket
    large_limits: Bracket
    tolerance: float
    exact: bool  # whether a refutation would rest on exact limits alone
    resolved: bool  # whether the limits are narrow enough to show a gross violation
    heavy: bool
    still: bool  # some draws never vary, and nothing bounds them
    may_be_rounding: bool

    @property
    def refutes(self) -> bool:
        return bool(self.small_limits.low - self.large_limits.high > self.tolerance)

    @property
    def settles(self) -> bool:
        """Whether the limits show that the claim holds."""
        return bool(self.small_limits.high - self.large_limits.low <= self.tolerance)


def _limit(each: Statistic, tally: Tally, end: float, level: float, *, trusted: bool) -> float:
    """The lower limit of `tally`, whose draws never fall below `end`."""
    if each.counted:
        hits = round((tally.mean - end) * tally.size)
        return end + confidence.binomial_limit(hits, tally.size, level / LOOKS)
    if end > -math.inf:
        return confidence.betting_limit(tally, end, level)
    return confidence.large_sample_limit(tally, level / LOOKS) if trusted else -math.inf


def test(
    experiment: Experiment,
    target: Target,
    sample: Sample,
    where: Estimate,
    level: float,
    distrusted: Collection[tuple[str, int]] = (),
) -> Test:
    """A true claim is refuted, over all the looks, steps and sides, with chance `level` at most.

    `distrusted` names the tails (0 for low, 1 for high) in which rare, huge draws have shown up.
    """
    place, comparison = (0, where.step), target.comparisons[where.comparison]
    fixed = {
        name: pick(value, place)
        for name, value in sample.fixed.items()
        if name not in experiment.domains
    }
    fixed |= {name: sample.fixed[name] for name in experiment.domains}
    centre, limits, exact_limits = ({**fixed} for _ in range(3))
    pair = to_text(comparison.paired) if comparison.paired else ""
    keys = [key for key in (*target.statistics, pair) if key in sample.statistics]
    steps = max((len(sample.statistics[key].low.mean) for key in keys), default=1)
    level /= 2 * steps * max(len(keys), 1)
    heavy = still = False
    deviations = {}
    for key in keys:
        each = sample.statistics[key]
        low, high, span = (
            each.low.at(where.step),
            each.high.at(where.step),
            pick(Bracket(*map(np.atleast_2d, each.span)), place),
        )
        centre[key] = Bracket(low.mean, high.mean)
        tails = (low, span.low), (confidence.negated(high), -span.high)
        found = [
            _limit(each, *tail, level, trusted=(key, i) not in distrusted)
            for i, tail in enumerate(tails)
        ]
        limits[key] = Bracket(found[0], -found[1])
        sure = [
            x if end > -math.inf else -math.inf for x, (_, end) in zip(found, tails, strict=True)
        ]
        exact_limits[key] = Bracket(sure[0], -sure[1])
        if target.drawn[key].op == "P" and found[0] > 1:
            raise UsageError(f"{key} comes out above 1: each weight must be a likelihood ratio")
        unbounded = -math.inf in found and key != pair
        still |= unbounded and not low.m2 > 0
        rare = confidence.is_two_valued(low) and where.z < SUSPICIOUS
        heavy |= unbounded and low.m2 > 0 and low.size >= confidence.FEWEST and not rare
        if not each.counted:
            deviations[key] = low.error * math.sqrt(low.size)
    (small, large), wide, sure_sides = (
        [Bracket(*map(float, side)) for side in _sides(comparison, x, evaluate_precisely)]
        for x in (centre, limits, exact_limits)
    )
    refuting = sure_sides[0].low - sure_sides[1].high
    if pair in keys:
        # The difference's own limits are narrower wherever the means move together.
        below, above = (limits[pair][end] - centre[pair][end] for end in (0, 1))
        if below > wide[0].low - small.low + large.high - wide[1].high:
            wide = [Bracket(small.low + below, wide[0].high), Bracket(wide[1].low, large.high)]
            refuting = exact_limits[pair].low
        if above < wide[0].high - small.high + large.low - wide[1].low:
            wide = [Bracket(wide[0].low, small.high + above), Bracket(large.low, wide[1].high)]
    tolerance = float(_tolerance(experiment, centre, small.low, large.high))
    width = max(
        wide[0].high - small.high + large.low - wide[1].low,
        small.low - wide[0].low + wide[1].high - large.high,
    )
    origin = _origin(target, comparison)
    sizes = [abs(small.high - origin), abs(large.low - origin)]
    bounds = [
        x
        for x, side in zip(sizes, (comparison.small, comparison.large), strict=True)
        if not side.names() & set(keys)
    ]
    size = max(bounds or sizes)
    # Around zero the sides give no scale, and the scatter of the draws must.
    if len(keys) == 1 or pair in keys or 0 in (small.high, large.low):
        size = max(size, deviations.get(pair, max(deviations.values(), default=0)) / 2)
    at_zero = 0 in (small.low, large.high) and 0 < small.low - large.high < FLOOR
    faint_event = any(0 < sample.statistics[key].height < 1 for key in keys)
    return Test(
        small,
        large,
        wide[0],
        wide[1],
        tolerance,
        exact=math.isfinite(refuting),
        resolved=bool(width <= size) and (sample.size >= confidence.FEWEST or not keys),
        heavy=heavy,
        still=still,
        may_be_rounding=experiment.rounding is None and (at_zero or where.faint or faint_event),
    )


def disagree(parts: Sequence[Sample], step: int) -> bool:
    """Whether samples of one case differ by more than independent draws would, by far."""
    for key in parts[0].statistics:
        tallies = [part.statistics[key].low.at(step) for part in parts if key in part.statistics]
        sizes, means, errors = np.array([(x.size, x.mean, x.error) for x in tallies]).T
        # A rare draw moves a mean and its own error alike, so the larger error counts.
        errors = np.maximum(errors, (errors * np.sqrt(sizes)).mean() / np.sqrt(sizes))
        errors += RELATIVE * abs(means).max() + 1e-300
        scores = (means - np.average(means, weights=(errors.min() / errors) ** 2)) / errors
        if scores @ scores > 30 + 2 * len(tallies):
            return True
    return False


def outliers(target: Target, sample: Sample, step: int) -> set[tuple[str, int]]:
    """The tails of `sample` with one draw far beyond all the others."""
    found = set()
    for key in target.drawn.keys() & sample.statistics.keys():
        each = sample.statistics[key]
        if not each.counted:
            tails = each.low.at(step), confidence.negated(each.high.at(step))
            found |= {
                (key, i) for i, tally in enumerate(tails) if confidence.has_low_outlier(tally)
            }
    return found
