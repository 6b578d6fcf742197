"""z3, under a resource limit, on problems written in SMT-LIB."""

from collections.abc import Collection, Iterable
from typing import Any

from flint import fmpq

from .budget import charge, remembered

_STEPS_PER_UNIT = 150  # of z3's resource count
# z3 leaves some arithmetic on algebraic numbers uncounted, and only a clock can stop that.
_BACKSTOP_MS = 4000


def literal(number: fmpq) -> str:
    text = f"{abs(number.p)}.0" if number.q == 1 else f"(/ {abs(number.p)}.0 {number.q}.0)"
    return f"(- {text})" if number < 0 else text


@remembered
def _context() -> Any:
    """One for each proof, so that no answer depends on earlier proofs."""
    import z3

    return z3.Context()


def solve(
    count: int,
    assertions: Iterable[str],
    units: int,
    whole: Collection[int] = (),
    model: bool = False,
) -> dict[int, fmpq] | bool:
    """False if no v0, v1, ... meet the assertions; else True, or on request values that nearly do."""
    import z3

    charge(25)
    lines = [f"(declare-const v{i} Real)" for i in range(count)]
    lines += [f"(declare-const n{i} Int) (assert (= v{i} (to_real n{i})))" for i in whole]
    lines += [f"(assert {assertion})" for assertion in assertions]
    # The default tactics switch strategy by the clock, and would not repeat.
    solver = z3.Tactic("smt" if whole else "qfnra-nlsat", _context()).solver()
    solver.set(rlimit=units * _STEPS_PER_UNIT, timeout=_BACKSTOP_MS, ctrl_c=False)
    solver.from_string("\n".join(lines))
    answer = solver.check()
    if answer == z3.unknown:
        charge(_BACKSTOP_MS * 20 if solver.reason_unknown() == "timeout" else units)
    if answer != z3.sat or not model:
        return bool(answer != z3.unsat)
    values = {}
    for i in range(count):
        x = solver.model().eval(z3.Real(f"v{i}", _context()), model_completion=True)
        x = x.approx(40) if z3.is_algebraic_value(x) else x
        if z3.is_rational_value(x):
            values[i] = fmpq(x.as_string())
    return values
