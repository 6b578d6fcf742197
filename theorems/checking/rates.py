"""The check of a claim with a free constant: climb ladders of sizes, and judge each."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from theorems.claims.domains import Choices, Integers, Reals
from theorems.claims.result import Tightness, plain
from theorems.claims.wording import counted
from theorems.errors import UsageError
from theorems.formulas import Bracket, Node, ends, evaluate, to_text
from theorems.running import seeds
from theorems.running.chunks import Chunk, Work, together

from . import plots
from .experiment import Case, Experiment, Values
from .findings import NO_CASE, Finding, Outcome
from .ladders import Ladder, figures
from .needed import BATCHES, Needed, needed
from .plan import Plan
from .space import Space, moved
from .target import Target

_RUNGS = 40  # a longer ladder has wider steps
_SETTINGS = {"quick": 5, "standard": 8, "deep": 24}  # of the other parameters
_LARGEST_BATCH = 2**14


@dataclass
class Route:
    """The cases of one ladder. A rung has two, of either parity, where nothing is random."""

    axis: str
    rungs: list[list[Case]]
    fixed: Values
    ladders: dict[int, Ladder] = field(default_factory=dict)  # by target
    draws: int = 0


def check(plan: Plan) -> Work[Outcome]:
    experiment = plan.experiment
    if not plan.grows:
        raise UsageError('a free constant needs a parameter that grows, as in grows="n"')
    for target in experiment.targets:
        if target.is_equality:
            raise UsageError("== cannot take a free constant; write rate/C <= q <= C*rate")
        if not target.node.names() & set(experiment.constants):
            raise UsageError(f"the near miss {target.text} lacks the free constant")
    routes = _routes(plan)
    if not routes:
        return Outcome([Finding("inconclusive", NO_CASE)])
    everyone = tuple(range(len(experiment.targets)))
    yield from together(_climb(plan, route, everyone, 1) for route in routes)
    findings = []
    for index in everyone:
        yield from _settle(plan, routes, index)
        ladders = [route.ladders[index] for route in routes]
        shown = _deciding(ladders)
        findings.append(finding(shown))
        if index == 0:
            outcome = rate_outcome(shown, ladders)
            if shown.verdict[0] == "contradicted":
                break
    outcome.findings = findings
    outcome.cases = sum(len(rung) for route in routes for rung in route.rungs)
    outcome.draws = sum(route.draws for route in routes)
    return outcome


def finding(ladder: Ladder) -> Finding:
    verdict = ladder.verdict[0]
    if verdict != "contradicted":
        return Finding(verdict, ladder.reason())
    sizes = ladder.sizes[: ladder.kept]
    size = float(sizes[np.argmax(ladder.needed.low[: ladder.kept])])
    place = {**ladder.fixed, ladder.axis: int(size) if size.is_integer() else size}
    return Finding(
        verdict, ladder.reason(), plain(place | ladder.summary()["constants"]), ladder.fixed
    )


def rate_outcome(shown: Ladder, ladders: Sequence[Ladder]) -> Outcome:
    outcome = Outcome([finding(shown)], notes=shown.notes(), rate=shown.summary())
    outcome.figures = figures(shown, ladders)
    constants = list(shown.summary()["constants"].values())
    if len(shown.sizes):
        outcome.tightness = Tightness("constant", float(constants[0]), plain(shown.fixed))
    if len(ladders) > 1:
        short = sum(ladder.verdict[1].kind == "short" for ladder in ladders)
        left = f"; {short} had too short a range, or too few draws, to be judged" if short else ""
        outcome.notes.append(
            f"{counted(len(ladders), 'setting')} of the parameters were tried{left}"
        )
    return outcome


def _deciding(ladders: Sequence[Ladder]) -> Ladder:
    """The ladder that gives the verdict. A short one does only if its axis has no other."""
    judged = {ladder.axis for ladder in ladders if ladder.verdict[1].kind != "short"}

    def weight(ladder: Ladder) -> tuple[int, float]:
        verdict, found = ladder.verdict
        if verdict == "contradicted":
            return 3, ladder.batch + min(np.nan_to_num(found.rise), 0.9)
        if found.kind == "short":
            return 0 if ladder.axis in judged else 2, len(ladder.sizes)
        return (2, math.inf) if verdict == "inconclusive" else (1, ladder.so_far)

    return max(ladders, key=weight)


def _settle(plan: Plan, routes: Sequence[Route], index: int) -> Work[None]:
    """Climb again with fresh draws: to confirm a contradiction, or to get below the noise."""
    if not any(route.draws for route in routes):
        return

    def urgency(route: Route) -> tuple[bool, float]:
        verdict, found = route.ladders[index].verdict
        return verdict != "contradicted", -np.nan_to_num(found.rise)

    def again(route: Route) -> Work[bool]:
        for factor in (2, 8):
            ladder = route.ladders[index]
            verdict, found = ladder.verdict
            doubtful = found.noisy or (found.kind == "short" and ladder.left_out)
            if verdict == "supported" or (verdict == "inconclusive" and not doubtful):
                break
            yield from _climb(plan, route, (index,), factor)
            if verdict == route.ladders[index].verdict[0] == "contradicted":
                break
        return route.ladders[index].verdict[0] == "contradicted"

    first, *others = sorted(routes, key=urgency)
    if not (yield from again(first)):
        yield from together(map(again, others))


def _sizes(name: str, domain: Reals | Choices) -> list[Any]:
    """Coordinates from the smallest size to the largest, each about twice the last."""
    if isinstance(domain, Choices):
        if not domain.numeric:
            raise UsageError(f"{name} grows, so its values must be numbers")
        return [i for i in domain.grid(min(domain.size, 10 * _RUNGS)) if domain.values[i] > 0]
    if domain.high <= 0:
        raise UsageError(f"{name} grows, so it must reach positive values")
    low = (
        domain.low
        if domain.low > 0
        else min(1, domain.high / 2**10)
        if not isinstance(domain, Integers)
        else 1
    )
    span = math.log2(domain.high / low)
    halvings = np.arange(0, span + 1, max(1, math.ceil(span / _RUNGS)))
    sizes = {domain.nearest(max(domain.high / 2**k, low)) for k in halvings.tolist()}
    return sorted(size for size in sizes if size > 0)


def _routes(plan: Plan) -> list[Route]:
    experiment, space = plan.experiment, Space(plan.experiment)
    names, rng = list(experiment.domains), seeds.stream(plan.settings.seed, plan.claim.id, "rates")
    growing = {x: _sizes(x, experiment.domains[x]) for x in plan.grows if x != experiment.along}
    count = _SETTINGS[plan.settings.effort]
    count = max([count, *(min(x.size, 12) for x in space.domains if isinstance(x, Choices))])
    # Along each growing parameter alone, and along all of them at once.
    directions = [[name] for name in plan.grows] + [list(growing)] * (len(growing) > 1)
    routes = []
    for direction in directions:
        moving = [names.index(name) for name in direction if name in growing]
        candidates = _settings(space, moving, rng, count)
        found: list[Route] = []
        for case in candidates:
            rungs = [[case]]
            if moving:
                length = max(len(growing[names[i]]) for i in moving)
                rungs = [
                    _rung(
                        experiment,
                        case,
                        {
                            i: growing[names[i]][max(k - length, -len(growing[names[i]]))]
                            for i in moving
                        },
                    )
                    for k in range(length)
                ]
            rungs = [kept for rung in rungs if (kept := list(filter(space.admits, rung)))]
            fixed = {x: y for x, y in experiment.parameters(case).items() if x not in direction}
            if rungs:
                axis = max(direction, key=lambda x: len(growing.get(x, ())))
                found.append(Route(axis, rungs, fixed))
        longest = max((len(route.rungs) for route in found), default=0)
        routes += sorted(found, key=lambda route: len(route.rungs) < min(longest, 9))[:count]
    return routes


def _settings(
    space: Space, moving: Sequence[int], rng: np.random.Generator, count: int
) -> list[Case]:
    """Values of the parameters that stay fixed: all, or ends and samples that cover each choice."""
    options = [[0] if i in moving else None for i in range(len(space.domains))]
    sizes = [1 if i in moving else domain.size for i, domain in enumerate(space.domains)]
    if math.prod(sizes) <= 2 * count:
        axes = [
            x or (d.values if isinstance(d, Integers) else range(int(d.size)))
            for x, d in zip(options, space.domains, strict=True)
        ]
        cases = list(itertools.product(*axes))
        if len(cases) <= count:
            return cases
    columns = []
    for option, domain in zip(options, space.domains, strict=True):
        head = option or list(
            range(min(domain.size, 12)) if isinstance(domain, Choices) else domain.ends
        )
        values = head + [0 if option else domain.sample(rng) for _ in range(8 * count)]
        columns.append([values[i] for i in (*rng.permutation(count), *range(count, 8 * count))])
    return list(dict.fromkeys(zip(*columns, strict=True)))


def _rung(experiment: Experiment, case: Case, changes: dict[int, Any]) -> list[Case]:
    twin = case
    for index, value in changes.items():
        domain = list(experiment.domains.values())[index]
        below = (
            domain.nearest(value - domain.step)
            if isinstance(domain, Integers) and value > 16
            else value
        )
        case, twin = moved(case, index, value), moved(twin, index, below)
    # Parity matters to counts and grids, but a second case would double the cost of a costly claim.
    return [case] if experiment.is_random or twin == case else [case, twin]


def _climb(plan: Plan, route: Route, targets: tuple[int, ...], factor: int) -> Work[None]:
    experiment = plan.experiment
    counts = any(node.op == "P" for node in experiment.targets[0].statistics.values())
    total = plan.budget("draws per size") * factor * (4 if counts else 1)
    size = math.ceil(total / BATCHES)
    largest = _LARGEST_BATCH // (32 if experiment.along else 1)
    parts = math.ceil(size / largest) if experiment.is_random else 1
    size, name = math.ceil(size / parts), ("rate", factor)
    cases = [case for rung in route.rungs for case in rung]
    chunks = [
        Chunk(needed, (x, (*name, part), size, targets)) for x in cases for part in range(parts)
    ]
    values = iter((yield chunks))
    rungs = [[[next(values) for _ in range(parts)] for _ in rung] for rung in route.rungs]
    if len(rungs[0][0][0][0].low) > 1:
        route.draws += len(chunks) * BATCHES * size
    for column, index in enumerate(targets):
        found = [[[part[column] for part in each] for each in rung] for rung in rungs]
        route.ladders[index] = ladder(
            experiment, experiment.targets[index], route.axis, route.fixed, found, size
        )


def _summary(parts: Sequence[Needed]) -> Any:
    """Rows over the steps: K by each end, then the standard error of each."""
    both = np.array(
        [np.concatenate([x.low for x in parts]), np.concatenate([x.high for x in parts])]
    )
    with np.errstate(all="ignore"):
        errors = both.std(axis=1) / math.sqrt(max(both.shape[1] - 1, 1))
        means = both.mean(axis=1)
    return np.concatenate([means, np.where(errors > 1e-6 * means, errors, 0)])


def _plotted(experiment: Experiment, target: Target) -> tuple[Node, Node, tuple[str, str], bool]:
    """The measurement, the bound, their texts, and whether the first is a quantile."""
    constants = set(experiment.constants)
    for node in target.statistics.values():
        event = node.args[0]
        if node.names() & constants and event.is_statement and not event.args[0].is_statement:
            quantity, radius = sorted(event.args, key=lambda side: bool(side.names() & constants))
            return radius, radius, (to_text(quantity), to_text(radius)), True
    first = plots.measured_side(experiment, target.comparisons[0])
    sides, texts = target.comparisons[0].sides, target.side_texts(0)
    return sides[first], sides[1 - first], (texts[first], texts[1 - first]), False


def ladder(
    experiment: Experiment,
    target: Target,
    axis: str,
    fixed: Values,
    rungs: Sequence[Sequence[Sequence[Needed]]],
    batch: int,
) -> Ladder:
    """`rungs[rung][case][part]`; along a trajectory there is one rung, with a step for each size."""
    points = []  # of: the size, the summary, the values there, and whether it is unresolved
    for rung in rungs:
        options = [(_summary(parts), parts[0]) for parts in rung]
        for summary, first in options:
            summary[:, np.isnan(summary[0])] = -1.0
        summary, first = max(options, key=lambda option: option[0][1].max())
        groups: list[Any] = [np.arange(summary.shape[1])]
        if axis == experiment.along:
            steps = np.ravel(first.values[axis])
            bins = np.floor(np.log2(steps.max() / steps[steps > 0]) + 1e-9)
            groups = [np.flatnonzero(steps > 0)[bins == k] for k in np.unique(bins)[::-1]]
        for group in groups:
            group = group[summary[0, group] >= 0]
            if group.size:
                # Of noisy steps the last stands for its doubling, since a maximum would favour many.
                noisy = summary[2, group].any() and axis == experiment.along
                step = group[-1] if noisy else group[np.argmax(summary[1, group])]
                values = {
                    x: y if x in experiment.domains else _at(y, step)
                    for x, y in first.values.items()
                }
                size = _at(first.values[axis], group[-1])
                points.append((size, summary[:, step], values, first.unresolved[step]))
    kept = [point for point in points if not point[3]]
    rows = np.array([point[1] for point in kept]).reshape(-1, 4).T
    names = [name for name in experiment.constants if name in target.node.names()]
    signs = [
        x.powers
        for rung in rungs
        for parts in rung
        for x in parts
        if ((x.high > 0) & (x.high < np.inf)).any()
    ]
    constants = dict(zip(names, max(signs or [(1,) * len(names)], key=signs.count), strict=True))
    quantity, bound, labels, is_quantile = _plotted(experiment, target)
    largest = rows[1][np.isfinite(rows[1])].max(initial=0)

    def side(node: Node, values: Values, constant: float) -> Bracket:
        scope = {**values, **{x: max(constant, 1e-300) ** y for x, y in constants.items()}}
        return ends(evaluate(node, scope) if node.names() <= scope.keys() else math.nan)

    measured = [side(quantity, x[2], x[1][1] if is_quantile else largest) for x in kept]
    return Ladder(
        axis,
        fixed,
        np.array([point[0] for point in kept], dtype=float),
        Bracket(rows[0], rows[1]),
        Bracket(rows[2], rows[3]),
        Bracket(*np.array(measured, dtype=float).reshape(-1, 2).T),
        np.array([side(bound, point[2], largest).high for point in kept], dtype=float),
        labels,
        constants,
        None if experiment.rounding is None else 0.0,
        batch=batch,
        left_out=len(points) - len(kept),
    )


def _at(value: Any, step: int) -> Any:
    if isinstance(value, Bracket):
        return Bracket(_at(value.low, step), _at(value.high, step))
    flat = np.ravel(value)
    return float(flat[min(step, flat.size - 1)])
