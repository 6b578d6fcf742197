"""The question put to the prover, checked and parsed."""

from collections.abc import Sequence
from dataclasses import dataclass

from theorems.errors import UsageError, nearest
from theorems.formulas import Node, parse_statement, plain_name, to_text, tree

MAX_VARIABLES = 24
MAX_CONDITIONS = 60


@dataclass(frozen=True)
class Problem:
    statement: Node
    given: tuple[Node, ...]
    integers: tuple[str, ...]
    names: tuple[str, ...]


def read_problem(
    statement: str | Node, given: str | Node | Sequence[str | Node], integers: str | Sequence[str]
) -> Problem:
    goal = _statement(statement)
    conditions = tuple(map(_statement, given if isinstance(given, list | tuple) else [given]))
    names = sorted(goal.names().union(*(condition.names() for condition in conditions)))
    if len(names) > MAX_VARIABLES:
        raise UsageError(f"there are {len(names)} variables; the limit is {MAX_VARIABLES}")
    if len(conditions) > MAX_CONDITIONS:
        raise UsageError(f"there are {len(conditions)} conditions; the limit is {MAX_CONDITIONS}")
    words = integers if isinstance(integers, str) else " ".join(map(str, integers))
    whole = sorted({plain_name(word) for word in words.replace(",", " ").split()})
    for name in whole:
        if name not in names:
            raise UsageError(f"the integer {name} occurs in no formula{nearest(name, names)}")
    return Problem(goal, conditions, tuple(whole), tuple(names))


def _statement(formula: object) -> Node:
    node = parse_statement(formula) if isinstance(formula, str) else formula
    if not isinstance(node, Node):
        raise UsageError(f"a statement or condition must be text, got {formula!r}")
    if not node.is_statement:
        raise UsageError(f"{to_text(node)!r} compares nothing; it needs <=, >= or ==")
    for part in node.walk():
        if part.op in tree.STATISTICS:
            raise UsageError(f"{to_text(part)} must be measured: state it as a claim, and check it")
    return node
