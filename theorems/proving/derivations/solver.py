"""Statements about polynomials, and z3's answer on whether they can hold together."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import z3

from .rational import Ratio

QUICK, THOROUGH = 20_000, 300_000  # z3's units of work: not a clock, so answers repeat
_BACKSTOP_MS = 4000  # z3 leaves some arithmetic on algebraic numbers uncounted


class Formula(NamedTuple):
    text: str  # in SMT-LIB
    unknowns: frozenset[int] = frozenset()


TRUE, FALSE = Formula("true"), Formula("false")


def connect(op: str, *parts: Formula) -> Formula:
    if op == "not" and parts[0] in (TRUE, FALSE):
        return FALSE if parts[0] == TRUE else TRUE
    if op in ("and", "or"):
        neutral, absorbing = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
        parts = tuple(part for part in parts if part != neutral)
        if absorbing in parts or len(parts) < 2:
            return absorbing if absorbing in parts else parts[0] if parts else neutral
    unknowns = frozenset[int]().union(*(part.unknowns for part in parts))
    return Formula(f"({op} {' '.join(part.text for part in parts)})", unknowns)


def implies(condition: Formula, *results: Formula) -> Formula:
    return connect("or", connect("not", condition), connect("and", *results))


def versus_zero(polynomial: Ratio, op: str) -> Formula:
    if op == "!=":
        return connect("not", versus_zero(polynomial, "=="))
    products = [
        f"(* {_number(coefficient)} {' '.join(f'x{i}' for i, n in powers for _ in range(n))})"
        for powers, coefficient in polynomial.terms
    ]
    return Formula(f"({op.replace('==', '=')} (+ 0.0 {' '.join(products)}) 0.0)", polynomial.unknowns)


def _number(value: Fraction) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return size if value >= 0 else f"(- {size})"


class Solver:
    """One for each derivation, so that its answers depend on nothing checked before."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._answers: dict[tuple[str, int], bool | None] = {}

    def satisfiable(self, formulas: Iterable[Formula], work: int) -> bool | None:
        """None if z3 cannot tell."""
        whole = connect("and", *dict.fromkeys(formulas))
        if whole in (TRUE, FALSE):
            return whole == TRUE
        if (whole.text, work) not in self._answers:
            self._answers[whole.text, work] = self._solve(whole, work)
        return self._answers[whole.text, work]

    def _solve(self, whole: Formula, work: int) -> bool | None:
        declared = "".join(f"(declare-const x{i} Real)" for i in sorted(whole.unknowns))
        problem = z3.parse_smt2_string(f"{declared}(assert {whole.text})", ctx=self._context)
        # Cells settle few unknowns of any degree; linearisation settles many of low degree.
        for tactic in ("qfnra-nlsat", "smt"):
            solver = z3.Tactic(tactic, self._context).solver()
            solver.set(rlimit=work, timeout=_BACKSTOP_MS, ctrl_c=False)
            solver.add(problem)
            answer = solver.check()
            if answer != z3.unknown:
                return bool(answer == z3.sat)
        return None
