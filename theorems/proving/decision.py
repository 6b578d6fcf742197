"""From a statement to a verdict."""

from collections.abc import Sequence

from theorems.formulas import Node

from .algebraic import Translation
from .budget import DEFAULT_BUDGET, Budget
from .logic import guarded, positive_form, requirements
from .problem import read_problem
from .records import Proof, sentence
from .solver import Solver


def prove(
    statement: str | Node,
    *,
    given: str | Sequence[str | Node] = (),
    integers: str | Sequence[str] = (),
    budget: int = DEFAULT_BUDGET,
) -> Proof:
    """Decide whether the statement holds for all real values that meet the conditions."""
    p = read_problem(statement, given, integers)
    head = (p.statement, p.given, p.integers)
    conditions = [guarded(positive_form(c), p.integers) for c in p.given]
    solver = Solver(Budget(budget))
    if Translation(conditions, p.integers).solve(solver, 1000) is False:
        return Proof(*head, "inconclusive", "no values meet the conditions")
    goals = [*(need for _, need in requirements(p.statement, p.integers)), p.statement]
    if all(n.op not in ("sum", "prod") for n in p.statement.walk()) and all(
        Translation([*conditions, Node("not", (goal,))], p.integers).solve(solver, 1000) is False
        for goal in goals
    ):
        step = sentence("{}, by real algebra (z3).", p.statement)
        return Proof(*head, "proved", "by real algebra", None, (step,))
    return Proof(*head, "inconclusive", "real algebra does not settle it")
