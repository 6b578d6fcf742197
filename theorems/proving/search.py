"""The search for a proof that an expression is not negative.

Samples discard false subgoals and rank the moves. Fuel limits how deep a line of attack goes, and
a move that ranks lower gets less of it.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf

from flint import fmpq

from .arguments import Argument, Goal, Move
from .budget import Exhausted, Stuck, charge
from .domain import Domain, at_least
from .methods import (
    angles,
    bisection,
    boxes,
    conditions,
    contradictions,
    derivatives,
    equalities,
    factors,
    known_bounds,
    logarithms,
    relaxation,
    splitting,
    substitution,
)
from .methods.rewriting import Rewriting
from .normal.algebra import Atom, Expr
from .normal.functions import Signs

_ON_THE_CORE = (
    angles.moves,
    bisection.moves,
    conditions.moves,
    boxes.moves,
    contradictions.moves,
    logarithms.moves,
    splitting.moves,
    substitution.moves,
    known_bounds.moves,
)


class Search:
    def __init__(self) -> None:
        self._proved: dict[Goal, Argument] = {}
        self._tried: dict[Goal, float] = {}  # the most fuel that did not suffice
        self._moves: dict[Goal, list[Move]] = {}
        self.tails: set[Goal] = set()  # cut off by bisection, and not to be cut again
        self.suspects: list[dict[Atom, fmpq]] = []  # points where a subgoal was found to fail

    def holds(self, goal: Goal, fuel: int = 0) -> Argument | None:
        before = self._tried.get(goal, -1)
        if goal in self._proved or before >= fuel:
            return self._proved.get(goal)
        charge(1)
        self._tried[goal] = fuel
        try:
            with suppress(Stuck):
                if found := self._attack(goal, fuel, is_new=before < 0):
                    self._proved[goal] = found
        except Exhausted:
            self._tried[goal] = before
            raise
        return self._proved.get(goal)

    def all_hold(self, goals: list[Goal], fuel: int) -> list[Argument] | None:
        if any(goal.domain.doubts(goal.f) for goal in goals):
            return None
        found = []
        for goal in goals:
            if not (argument := self.holds(goal, fuel)):
                return None
            found.append(argument)
        return found

    def sign(self, f: Expr, domain: Domain, strict: bool = True, fuel: int = 0) -> int:
        """1 or -1 if f is shown to have that sign, strictly or not; else 0."""
        if side := domain.bounds(f).sign:
            return side
        return next((s for s in (1, -1) if self.holds(Goal(f * s, domain, strict), fuel)), 0)

    def signs(self, domain: Domain) -> Signs:
        return lambda f: self.sign(f, domain)

    def proved_about(self, f: Expr) -> list[Argument]:
        """The first proofs found for f or -f, on any domain."""
        goals = (goal for goal in self._proved if goal.f in (f, -f) and goal.domain.samples)
        return [self._proved[goal] for goal in goals][:3]

    def _attack(self, goal: Goal, fuel: int, is_new: bool) -> Argument | None:
        f, domain, strict = goal
        if domain.is_empty:
            return Argument(at_least(f, strict), domain.facts, "as no such values exist")
        if domain.shows(at_least(f, strict)):
            return goal.because("by bounding each term" if f.variables else "by evaluation")
        if rewritten := equalities.eliminate(self, goal):
            return rewritten.settle(self, fuel)
        if domain.doubts(f):
            self._tried[goal] = inf
            return None
        core = factors.core(self, goal)
        if is_new:
            with suppress(Stuck):
                if found := self._directly(goal, core):
                    return found
        if not fuel:
            return None
        if forced := logarithms.forced(self, core) or derivatives.forced(self, goal):
            return forced.attempt(fuel - 1)
        if goal not in self._moves:
            self._moves[goal] = sorted(
                self._all_moves(goal, core), key=lambda move: move.difficulty
            )
        for rank, move in enumerate(self._moves[goal]):
            if rank.bit_length() > fuel:
                break
            with suppress(Stuck):
                if found := move.attempt(max(fuel - 1 - rank.bit_length(), 0)):
                    return found
        return None

    def _directly(self, goal: Goal, core: Rewriting) -> Argument | None:
        if core.goal.f != goal.f:
            return core.settle(self, 0)
        return bisection.constant(goal) or logarithms.directly(self, goal) or relaxation.solve(goal)

    def _all_moves(self, goal: Goal, core: Rewriting) -> Iterator[Move]:
        with suppress(Stuck):
            yield from derivatives.moves(self, goal, core)
        method: Callable[[Search, Goal], Iterator[Move]]
        for method in (factors.moves, *_ON_THE_CORE):
            with suppress(Stuck):
                yield from map(core.carry, method(self, core.goal))
