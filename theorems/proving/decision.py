"""From a statement to a verdict. Attempts to refute and to prove take turns, with rising effort."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from flint import arb, ctx, fmpq

from theorems.errors import UsageError
from theorems.formulas import Node, parse, to_text, tree

from .arguments import Argument, write_up
from .budget import DEFAULT_BUDGET, allowance, fresh_account
from .hunting import Hunt
from .logic import positive_form
from .methods.equalities import solution
from .normal.display import to_node
from .problem import Problem, read_problem
from .records import Piece, Proof, ProofStep, Verdict, listing, sentence
from .statements import Prover
from .values import Point, Undefined, Unsure, value
from .witnesses import Judge, as_node

_BITS = 128
_FUELS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13)

T = TypeVar("T")


def prove(
    statement: str | Node,
    *,
    given: str | Sequence[str | Node] = (),
    integers: str | Sequence[str] = (),
    budget: int = DEFAULT_BUDGET,
) -> Proof:
    """Decide whether the statement holds for all real values that meet the conditions.

    The verdict is "proved" only if the statement is also defined at all those values. The budget
    counts work, not time.
    """
    problem = read_problem(statement, given, integers)
    if isinstance(budget, bool) or not isinstance(budget, int) or budget < 1:
        raise UsageError(f"budget must be a whole number of at least 1, got {budget!r}")
    with fresh_account(), ctx.workprec(_BITS):
        return _Decision(problem, budget).reach()


class _Decision:
    def __init__(self, typed: Problem, budget: int) -> None:
        self.typed, self.budget = typed, budget
        self.prover = Prover(typed.names)
        self.full = typed.spelled_out()
        self.definitions = self.full.definitions()
        self.problem = self.full.defined_by(self.definitions)

    def within(self, share: float, task: Callable[[], T]) -> T | None:
        with allowance(share * self.budget):
            return task()
        return None

    def reach(self) -> Proof:
        solved = self.within(0.03, self.solved_equations) or self.definitions
        hunt = Hunt(self.prover, self.full.defined_by(solved))
        witness = self.within(0.1, hunt.glance)
        found = None
        if witness is None:
            if hunt.judge.example is None and (
                void := self.within(0.15, partial(self.contradiction, hunt))
            ):
                reason = (
                    "no values meet the conditions, so the statement says nothing; correct them"
                )
                return self.verdict("inconclusive", reason, steps=write_up([void]))
            found = self.within(0.15, partial(self.deepen, self.problem, _FUELS[:3]))
        if witness is None and not found:
            self.within(0.05, hunt.survey)
            witness = self.within(0.1, partial(hunt.pursue, 300, 2))
        if witness is None and not found:
            found = self.within(0.7, partial(self.deepen, self.problem, _FUELS))
        if witness is None and not found:
            found = self.within(0.2, self.harder_algebra)
        if witness is None and not found:
            witness = self.within(0.25, partial(hunt.pursue, 1500, 12))
        if witness is not None:
            simple = self.within(0.1, partial(hunt.judge.simplified, witness))
            return self.refuted(hunt.problem, simple or witness, solved)
        return self.unrefuted(found, hunt)

    def solved_equations(self) -> dict[str, Node]:
        """Definitions for the hunt, from equalities that must first be solved."""
        found = dict(self.definitions)
        for _ in self.full.given:
            domains = self.prover.domains(self.full.defined_by(found))
            solved = solution(self.prover.search, domains[0]) if len(domains) == 1 else None
            if (
                not solved
                or solved[0].node.op != "name"
                or solved[0].node.text in self.full.integers
            ):
                break
            new = {solved[0].node.text: to_node(solved[1])}
            if not new[solved[0].node.text].names() <= set(self.full.names) - {*found, *new}:
                break
            found = {name: formula.substitute(new) for name, formula in found.items()} | new
        return found

    def deepen(self, problem: Problem, fuels: Sequence[int]) -> Argument | None:
        return next(filter(None, (self.prover.settle(problem, fuel) for fuel in fuels)), None)

    def harder_algebra(self) -> Argument | None:
        if self.prover.by_algebra(self.problem, 15) is False:
            return Argument(self.problem.statement, (), "by real algebra (z3)")
        return None

    def contradiction(self, hunt: Hunt) -> Argument | None:
        """A proof that some condition fails wherever the others hold."""
        given = self.problem.given
        absurd = replace(self.problem, statement=parse("0 > 1"))
        if isinstance(model := self.prover.by_algebra(absurd), dict):
            hunt.near(model)
        denials = [absurd] + [
            Problem(positive_form(c, True), given[:i] + given[i + 1 :], absurd.integers)
            for i, c in enumerate(given)
        ][::-1]
        for fuel in _FUELS[:5]:
            for denial in denials:
                if hunt.judge.example is not None:
                    return None
                if found := self.prover.settle(denial, fuel):
                    return found
            hunt.pursue(40, 0)
        return None

    def refuted(self, problem: Problem, point: Point, solved: dict[str, Node]) -> Proof:
        values = dict.fromkeys(self.typed.names, fmpq(1)) | dict(point)
        shown: dict[str, Node] = {name: as_node(x) for name, x in values.items()}
        for name, formula in solved.items():
            x = _value(formula, values)
            shown[name] = as_node(x) if isinstance(x, fmpq) else formula
        witness = {name: _digits(node) for name, node in shown.items() if _is_rational(node)}
        step = sentence("{}{}", _place(shown), _failure(self.prover, problem, point))
        return self.verdict("refuted", step.text, witness, (sentence("It fails: {}.", step),))

    def unrefuted(self, found: Argument | None, hunt: Hunt) -> Proof:
        checked, trouble = self.definedness()
        steps = write_up([*checked, *self.notes(found)] if found else [])
        if trouble:
            status = "holds wherever it is defined" if found else "is neither proved nor refuted"
            return self.verdict("inconclusive", f"{trouble}; the statement {status}", steps=steps)
        if found:
            reason = "it is defined and true for all values that meet the conditions"
            if hunt.judge.example is None:
                reason += ", but no such values were found: check that some exist"
            return self.verdict("proved", reason, steps=steps)
        done = self.within(0.05, partial(self.prover.partial_results, self.problem)) or []
        reason = (
            f"both sides are defined, and none of {hunt.count:,} points that meet the conditions"
        )
        reason += " is a counterexample" + "; the steps show what was proved" * bool(done)
        reason += f"; no proof was found within a budget of {self.budget:,}: raise it, or split the statement"
        return self.verdict("inconclusive", reason, steps=write_up(done))

    def notes(self, found: Argument) -> list[Argument]:
        notes = [
            Argument(
                parse("0 <= t <= 1").substitute({"t": theta.node}),
                (),
                "where {} is defined by Stirling's formula {}",
                [theta, parse(_STIRLING).substitute({"x": to_node(x), "t": theta.node})],
            )
            for x, theta in self.prover.cases.remainders.items()
        ]
        if self.definitions:
            names = listing([tree.name(name) for name in self.definitions])
            found = Argument(self.typed.statement, (), "on substituting for {}", [names], [found])
        return [*notes, found]

    def definedness(self) -> tuple[list[Argument], str]:
        """The proofs that are worth showing, and what is wrong if some part may be undefined."""
        checked = []
        for part, need in self.full.requirements():
            reduced = need.defined_by(self.definitions)
            if not reduced.statement.names() and self.within(
                0.02, partial(_is_true, self.prover, reduced)
            ):
                continue
            if found := self.within(0.15, partial(self.deepen, reduced, _FUELS[:6])):
                checked += [
                    Argument(need.statement, (), "so {} is defined", [part], [found])
                ] * bool(found.using and found.using[0].using)
                continue
            hunt = Hunt(self.prover, reduced)
            point = self.within(0.05, hunt.glance)
            if point is None:
                self.within(0.02, hunt.survey)
                point = self.within(0.05, partial(hunt.pursue, 300, 2))
            remedy = f"add a condition that gives {to_text(need.statement)}"
            if point is None:
                return checked, f"{to_text(part)} could not be shown to be defined: {remedy}"
            point = self.within(0.02, partial(hunt.judge.simplified, point)) or point
            place = _place({name: as_node(x) for name, x in point.items()}).text
            return checked, f"{place}{to_text(part)} is undefined" + f": {remedy}" * bool(point)
        return checked, ""

    def verdict(
        self,
        verdict: Verdict,
        reason: str,
        witness: dict[str, str] | None = None,
        steps: tuple[ProofStep, ...] = (),
    ) -> Proof:
        typed = self.typed
        return Proof(typed.statement, typed.given, typed.integers, verdict, reason, witness, steps)


_STIRLING = "loggamma(x) == (x - 1/2)*log(x) - x + log(2*pi)/2 + 1/(12*x) - t/(360*x^3)"


def _is_true(prover: Prover, problem: Problem) -> bool:
    return Judge(prover, Problem(problem.statement, (problem.statement,), ())).unmet({}) is None


def _is_rational(node: Node) -> bool:
    return all(part.op in ("number", "/", "neg") for part in node.walk())


def _digits(node: Node) -> str:
    return str(value(node, {}))


def _value(node: Node, point: Point) -> object:
    with suppress(Undefined, Unsure):
        return value(node, point)
    return None


def _place(values: dict[str, Node]) -> ProofStep:
    pairs: list[Piece] = [
        sentence("{} = {}", tree.name(name), values[name]) for name in sorted(values)
    ]
    return sentence("at {}, ", listing(pairs)) if pairs else sentence("")


def _failure(prover: Prover, problem: Problem, point: Point) -> str:
    """The values of the sides of a comparison that fails."""
    for node in problem.statement.walk():
        if node.op in tree.RELATIONS and Judge(prover, replace(problem, statement=node)).breaks(
            point
        ):
            with ctx.workprec(6000):
                left, right = (value(side, point) for side in node.args)
                if arb(left - right).contains(0):
                    return f"both sides equal {_decimal(left)}"
                gap = _decimal(abs(left - right))
                return f"the left side is {_decimal(left)} and the right side {_decimal(right)}, a gap of {gap}"
    return "the statement is false"


def _decimal(x: object) -> str:
    if isinstance(x, fmpq) and x.height_bits() < 20:
        return str(x)
    return str(arb(x).mid().str(6, radius=False))
