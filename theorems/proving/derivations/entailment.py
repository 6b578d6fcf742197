"""Whether a statement is defined and true, given the hypotheses and the facts in use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from theorems.formulas import Node, tree

from ..logic import replaced
from .domains import requirements
from .facts import Use, linked_statements
from .handover import SERIES, ask_prover
from .knowledge import Level
from .language import (
    UNKNOWNS,
    Clause,
    clauses,
    conjuncts,
    contains,
    make,
    negation,
    plain,
)
from .rational import TooLarge
from .scope import Scope
from .solver import QUICK, THOROUGH, TRUE, Formula, Solver, connect, implies
from .terms import Terms
from .words import size

CONTRADICTION = "its premises contradict each other"
_PLAIN = {"name", "number", "neg", "+", "-", "*", "/", *UNKNOWNS, *tree.RELATIONS}


class Unproved(Exception):
    """`status` is "failed" or "undecided"."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.detail = status, detail


class Situation:
    """The premises of one comparison, translated."""

    def __init__(self, court: "Court", guards: Sequence[Node], goals: Sequence[Node]) -> None:
        scope = self.scope = court.scope
        conditioned = not all(map(scope.is_fixed, guards))
        self.terms = Terms(scope, court.solver, conditioned=conditioned)
        self.known = self.terms.known
        stated = [c for node in (*court.hypotheses, *guards) for c in clauses(node)]
        targets = linked_statements([*goals, *guards], court.uses, scope)
        for use in court.uses:
            stated += use.clauses(targets, scope)
        self.values = _equations(stated, goals, scope, conditioned=conditioned)
        self.premises: list[Node] = []
        rewritten = [
            (tuple(map(self.rewritten, conditions)), self.rewritten(body))
            for conditions, body in stated
        ]
        # A name that was replaced may still be the size of a matrix.
        sizes = {size for kind in scope.kinds.values() for size in kind.shape or ()}
        rewritten += [((), make("==", *pair)) for pair in self.values if pair[0].text in sizes]
        for conditions, body in sorted(dict.fromkeys(rewritten), key=self._urgency):
            self._assume(conditions, body)
        self._deepened = False

    def rewritten(self, node: Node) -> Node:
        return _rewritten(node, self.values)

    def formula(self, node: Node) -> Formula:
        return self.terms.formula(self.rewritten(node))

    def _urgency(self, clause: Clause) -> int:
        """Signs come first, since powers are split by them, and matrix equations before traces."""
        guards, body = clause
        if is_plain(body, self.scope) and all(is_plain(guard, self.scope) for guard in guards):
            return 1 if guards else 0
        if contains(body, "det") and body.op != "==" and body.args[0].op == "det":
            return 2
        return 3 if self.scope.shape(body.args[0]) else 5 if guards else 4

    def _assume(self, guards: tuple[Node, ...], body: Node) -> None:
        terms, known, open_ = self.terms, self.known, []
        for guard in (part for each in guards for part in conjuncts(each)):
            if guard.op == "kind":
                if not terms.matrices.has_kind(guard.args[0], guard.text.split()):
                    return
            elif not known.holds(terms.formula(guard)):
                if known.holds(terms.formula(negation(guard))):
                    return
                open_.append(guard)
        if not open_:
            # What is asserted is defined.
            for conditions, need in requirements(body, (), self.scope):
                if not conditions and need.op != "or" and (met := terms.formula(need)) != TRUE:
                    known.premises.append(met)
        if not open_ and body.op == "==" and self.scope.shape(body.args[0]):
            terms.matrices.assume_zero(terms.matrices.difference(*body.args))
            return
        condition = connect("and", *map(terms.formula, open_))
        known.premises.append(implies(condition, terms.formula(body)))
        self.premises.append(Node("or", (*map(negation, open_), body)) if open_ else body)

    def is_contradictory(self, level: Level = Level.SIGNS) -> bool:
        solver, everything = self.known.solver, self.known.everything(level)
        answer = solver.satisfiable(everything, QUICK)
        return solver.conflict(TRUE, everything) is not None if answer is None else not answer

    def establish(self, goal: Node) -> str:
        """The method that shows `goal`, or CONTRADICTION if it holds for want of any case."""
        about_series, goal = contains(goal, *SERIES), self.rewritten(goal)
        formula = self.terms.formula(goal)
        if self.known.holds(formula):
            return "algebra"
        if not self._deepened:
            self._deepened = True
            self.terms.powers.add_monotony(self.terms.gaps)
            self.terms.aggregates.relate_events()
            self.terms.aggregates.relate_means(self.terms.gaps)
        known, solver = self.known, self.known.solver
        support = known.support(formula, Level.TANGENTS, QUICK)
        if support is None:
            support = solver.conflict(connect("not", formula), known.everything(Level.TANGENTS))
        if support is None:
            support = known.support(formula, Level.TANGENTS, THOROUGH)
        if support is not None:
            return CONTRADICTION if solver.satisfiable(support, QUICK) is False else "algebra"
        if self.is_contradictory(Level.TANGENTS):
            return CONTRADICTION
        if goal.op == "==" and self.scope.shape(goal.args[0]):
            matrices = self.terms.matrices
            word = matrices.text(max(matrices.difference(*goal.args), key=size))
            status = "failed" if matrices.rules.complete else "undecided"
            raise Unproved(status, f"multiplied out, the sides differ in the term {word}")
        verdict, detail = ask_prover(goal, self.premises, self.terms, about_series)
        if verdict == "proved":
            return "the prover"
        if verdict == "contradictory":
            return CONTRADICTION
        raise Unproved("failed" if verdict == "refuted" else "undecided", detail)


def _rewritten(node: Node, values: list[tuple[Node, Node]]) -> Node:
    for old, new in values:
        node = replaced(node, old, new)
    return node


def _equations(
    stated: list[Clause], goals: Sequence[Node], scope: Scope, *, conditioned: bool
) -> list[tuple[Node, Node]]:
    """Names and integrals that a premise equates with something, and that can give way to it."""
    nodes = [*goals, *(node for guards, body in stated for node in (*guards, body))]
    averaged = any(contains(node, *tree.STATISTICS) for node in nodes)

    def gives_way(old: Node, new: Node) -> bool:
        if old.op not in ("name", "integral") or old in new.walk():
            return False
        if scope.shape(old) and (
            scope.kind(old.text).words or scope.shape(new) != scope.shape(old)
        ):
            return False
        if scope.is_integer(old) and not scope.is_integer(new):
            return False
        # Inside a mean, only an equation that always holds can be used.
        return not averaged or (scope.is_fixed(new) if scope.is_fixed(old) else not conditioned)

    values: list[tuple[Node, Node]] = []
    for guards, body in stated:
        if body.op == "==" and not guards:
            left, right = _rewritten(body, values).args
            values += [pair for pair in ((left, right), (right, left)) if gives_way(*pair)][:1]
    return values


def is_plain(node: Node, scope: Scope) -> bool:
    """Made of numbers, names and the four operations."""
    if node.op == "^":
        return node.args[1].op == "number" and is_plain(node.args[0], scope)
    allowed = node.op in _PLAIN or node.op == "and"
    return allowed and not scope.shape(node) and all(is_plain(arg, scope) for arg in node.args)


@dataclass
class Court:
    """Judges the statements of one step, and remembers by which methods."""

    scope: Scope
    solver: Solver
    hypotheses: Sequence[Node]
    uses: Sequence[Use]
    used_prover: bool = False

    def situation(self, guards: Sequence[Node], goals: Sequence[Node] = ()) -> Situation:
        return Situation(self, guards, goals)

    def require(
        self,
        statement: Node,
        given: Sequence[Node] = (),
        cases: Sequence[Node] = (),
        what: str = "",
        assumed: Sequence[Node] = (),
    ) -> None:
        """Raises Unproved unless `statement` is defined and true, and `given` can be met.

        The conditions must be defined too, apart from those `assumed`.
        """
        met = False
        try:
            self._require_defined([*given, *cases], len(given))
            for choice in product(*((case, negation(case)) for case in cases)):
                met |= self._require(statement, (*given, *assumed, *choice))
        except Unproved as failure:
            raise Unproved(failure.status, f"{what}{': ' * bool(what)}{failure.detail}") from None
        except TooLarge as limit:
            raise Unproved("undecided", f"{limit}, the limit") from None
        if not met:
            raise Unproved("failed", CONTRADICTION)

    def shows(self, statement: Node, given: Sequence[Node] = ()) -> bool:
        """A quick attempt, for a comparison that is known to be defined."""
        situation = self.situation(given, [statement])
        return situation.known.holds(situation.formula(statement))

    def _require_defined(self, conditions: list[Node], count: int) -> None:
        """Each, under the polynomial ones and the earlier ones among the first `count`."""
        needs = [list(requirements(condition, (), self.scope)) for condition in conditions]
        for i, its_needs in enumerate(needs):
            known = [c for j, c in enumerate(conditions[:count]) if j < i or not needs[j]]
            for guards, need in dict.fromkeys(its_needs):
                self._all(self.situation([*known, *guards], [need]), [need], is_need=True)

    def _require(self, statement: Node, given: tuple[Node, ...]) -> bool:
        """False if the premises are contradictory."""
        needs = list(dict.fromkeys(requirements(statement, (), self.scope)))
        tasks: dict[tuple[Node, ...], list[tuple[Node, bool]]] = {(): []}
        for parts, is_need in ((needs, True), (clauses(statement), False)):
            for guards, goal in parts:
                tasks.setdefault(guards, []).append((goal, is_need))
        situations = {
            guards: self.situation((*given, *guards), [statement, *(goal for goal, _ in goals)])
            for guards, goals in tasks.items()
        }
        if situations[()].is_contradictory():
            return False
        for guards, goals in tasks.items():
            for goal, _ in goals:
                situations[guards].formula(goal)  # so that the lemmas cover every goal's terms
        for is_need in (True, False):
            for guards, goals in tasks.items():
                chosen = (goal for goal, kind in goals if kind == is_need)
                if not self._all(situations[guards], chosen, is_need=is_need) and not guards:
                    return False
        return True

    def _all(self, situation: Situation, goals: Iterable[Node], *, is_need: bool) -> bool:
        for goal in goals:
            try:
                method = situation.establish(goal)
            except Unproved as failure:
                if not is_need:
                    raise
                need = plain(self.scope.folded(goal.args[0] if goal.op == "or" else goal))
                detail = f"it is defined only if {need}, and {failure.detail}"
                raise Unproved(failure.status, detail) from None
            if method == CONTRADICTION:
                return False
            self.used_prover |= method == "the prover"
        return True
