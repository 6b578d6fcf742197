"""What a search hands back, before it is dressed as a Result."""

from dataclasses import dataclass, field
from typing import Any

from theorems.claims.figures import Figure
from theorems.claims.result import Tightness, Verdict
from theorems.formulas import to_text

from .experiment import Values
from .plan import Plan

VACUOUS = "the bound is vacuous in every case, so nothing could fail: change the ranges"
ROUNDING = "that may be rounding: say how large rounding can be, as in rounding=1e-12"
WIDE_BRACKET = "that is the bracket's worse end, so narrow the bracket"


def no_case(plan: Plan) -> str:
    conditions = " and ".join(map(to_text, plan.given))
    return f"no case meets the conditions ({conditions}): change the ranges, or use where"


@dataclass(frozen=True)
class Finding:
    """The verdict on one formula."""

    verdict: Verdict
    reason: str
    witness: Values | None = None
    parameters: Values | None = None  # that bring the witness back
    repeat: int = 0  # which of the case's random streams does


@dataclass
class Outcome:
    findings: list[Finding]  # of the claim, then of its near misses unless it failed
    tightness: Tightness | None = None
    notes: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    cases: int = 0
    draws: int = 0
    rate: dict[str, Any] | None = None
    proof: dict[str, Any] | None = None
