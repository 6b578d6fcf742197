"""The check of a claim with a free constant: climb ladders of sizes, and judge each."""

import math
from collections.abc import Sequence

import numpy as np

from theorems.claims.result import Tightness, plain
from theorems.claims.wording import counted
from theorems.errors import UsageError
from theorems.running.chunks import Chunk, Work, together

from . import rungs
from .findings import NO_CASE, Finding, Outcome
from .ladders import Ladder, figures
from .needed import BATCHES, needed
from .plan import Plan
from .routes import Route, routes

_LARGEST_BATCH = 2**14


class Climb:
    """One route, and the latest ladder that it gave for each formula."""

    def __init__(self, plan: Plan, route: Route) -> None:
        self.plan, self.route = plan, route
        self.ladders: dict[int, Ladder] = {}
        self.draws = 0

    def measure(self, targets: tuple[int, ...], factor: int) -> Work[None]:
        """With `factor` times the budget; each factor has draws of its own."""
        experiment = self.plan.experiment
        counts = any(node.op == "P" for node in experiment.targets[0].statistics.values())
        total = self.plan.budget("draws per size") * factor * (4 if counts else 1)
        largest = BATCHES * _LARGEST_BATCH // (32 if experiment.along else 1)
        parts = range(math.ceil(total / largest) if experiment.is_random else 1)
        size = math.ceil(total / BATCHES / len(parts))
        values = yield [
            Chunk(needed, (case, ("rate", factor, part), size, targets))
            for rung in self.route.rungs
            for case in rung
            for part in parts
        ]
        self.draws += sum(size * BATCHES for value in values if len(value[0].low) > 1)
        for column, index in enumerate(targets):
            each = (value[column] for value in values)
            found = [[[next(each) for _ in parts] for _ in rung] for rung in self.route.rungs]
            target = experiment.targets[index]
            self.ladders[index] = rungs.ladder(experiment, target, self.route, found)

    def settle(self, index: int) -> Work[None]:
        """Climb again with fresh draws: to confirm a contradiction, or to get below the noise."""
        for factor in (2, 8) if self.draws else ():
            verdict, found = self.ladders[index].verdict
            doubtful = found.noisy or (found.kind == "short" and self.ladders[index].left_out)
            if verdict == "supported" or (verdict == "inconclusive" and not doubtful):
                return
            yield from self.measure((index,), factor)
            if verdict == self.ladders[index].verdict[0] == "contradicted":
                return


def check(plan: Plan) -> Work[Outcome]:
    experiment = plan.experiment
    if not plan.grows:
        raise UsageError('a free constant needs a parameter that grows, as in grows="n"')
    for target in experiment.targets:
        if target.is_equality:
            raise UsageError("== cannot take a free constant; write rate/C <= q <= C*rate")
        if not target.node.names() & set(experiment.constants):
            raise UsageError(f"the near miss {target.text} lacks the free constant")
    climbs = [Climb(plan, route) for route in routes(plan)]
    if not climbs:
        return Outcome([Finding("inconclusive", NO_CASE)])
    everyone = tuple(range(len(experiment.targets)))
    yield from together(climb.measure(everyone, 1) for climb in climbs)
    shown = yield from _decide(climbs, 0)
    outcome = rate_outcome(shown, [climb.ladders[0] for climb in climbs])
    if shown.verdict[0] != "contradicted":
        misses = yield from together(_decide(climbs, index) for index in everyone[1:])
        outcome.findings += map(finding, misses)
    outcome.cases = sum(len(rung) for climb in climbs for rung in climb.route.rungs)
    outcome.draws = sum(climb.draws for climb in climbs)
    return outcome


def _decide(climbs: Sequence[Climb], index: int) -> Work[Ladder]:
    """The ladder that gives the verdict. A short one does only if its axis has no other."""

    def weight(ladder: Ladder) -> tuple[int, float]:
        verdict, found = ladder.verdict
        if verdict == "contradicted":
            return 3, np.nan_to_num(found.rise)
        if found.kind == "short":
            others = (climb.ladders[index] for climb in climbs if climb.route.axis == ladder.axis)
            return 2 * all(x.verdict[1].kind == "short" for x in others), len(ladder.sizes)
        if verdict == "inconclusive":
            return 2, 1000 + np.nan_to_num(found.rise)
        return 1, ladder.so_far

    first, *others = sorted(climbs, key=lambda climb: weight(climb.ladders[index]), reverse=True)
    yield from first.settle(index)
    if first.ladders[index].verdict[0] == "contradicted":
        return first.ladders[index]
    yield from together(climb.settle(index) for climb in others)
    return max((climb.ladders[index] for climb in climbs), key=weight)


def finding(ladder: Ladder) -> Finding:
    verdict = ladder.verdict[0]
    if verdict != "contradicted":
        return Finding(verdict, ladder.reason())
    size = float(ladder.sizes[np.argmax(ladder.needed.low[: ladder.kept])])
    place = {**ladder.fixed, ladder.axis: int(size) if size.is_integer() else size}
    witness = plain(place | ladder.summary()["constants"])
    return Finding(verdict, ladder.reason(), witness, ladder.fixed)


def rate_outcome(shown: Ladder, ladders: Sequence[Ladder]) -> Outcome:
    summary = shown.summary()
    outcome = Outcome([finding(shown)], notes=shown.notes(), rate=summary)
    outcome.figures = figures(shown, ladders)
    if len(shown.sizes):
        first, *_ = summary["constants"].values()
        outcome.tightness = Tightness("constant", float(first), plain(shown.fixed))
    if len(ladders) > 1:
        short = sum(ladder.verdict[1].kind == "short" for ladder in ladders)
        left = f"; {short} had too short a range, or too few draws, to be judged" if short else ""
        tried = counted(len(ladders), "setting")
        outcome.notes.append(f"{tried} of the parameters were tried{left}")
    return outcome
