"""The steps of a derivation: plain records that hold text. See docs/derivations.md."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .claim import Claim

__all__ = [
    *("Argue", "Cite", "Define", "Follows", "Induction", "Integral", "Let", "Maximum"),
    *("Minimum", "Step", "Termwise"),
]

Texts = str | Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Step:
    """What all steps share. Later steps refer to `name`; `tested_by` tests the step on numbers."""

    name: str = ""
    tested_by: Claim | None = None


@dataclass(frozen=True)
class Let(Step):
    """New names and what they stand for, as in `{"A": "n x p full-rank", "J": "integer"}`."""

    names: Mapping[str, str]
    reason: str = ""


@dataclass(frozen=True)
class Define(Step):
    """An abbreviation, `K = ...`, `s[k] = ...` or `L(x) = ...`, or the claim's free constant."""

    definition: str
    reason: str = ""


@dataclass(frozen=True)
class Argue(Step):
    """An argument in words. It counts as cited, and gives later steps no formula to use."""

    words: str
    reason: str = ""


@dataclass(frozen=True)
class Assertion(Step):
    """`statement` holds for all values of the names in `for_all` that meet `given`."""

    statement: str
    reason: str = ""
    _: KW_ONLY
    for_all: Texts = ()
    integers: Texts = ()
    given: Texts = ()


@dataclass(frozen=True)
class Cite(Assertion):
    """A statement taken on trust, from the source that `reason` names."""


@dataclass(frozen=True, kw_only=True)
class Follows(Assertion):
    """A statement that the machine derives from the hypotheses and earlier steps.

    `using` names those steps (default: all), with values for their `for_all` names where needed,
    as in "smooth: u = 1/2". `cases` are conditions to split on. `only` restricts the check to
    some values, as in `["n = 2", "n = 3"]`, and the step then counts as partly checked.
    """

    using: Texts | None = None
    cases: Texts = ()
    only: Texts = ()


@dataclass(frozen=True, kw_only=True)
class Induction(Follows):
    """`statement` holds for every integer `on` from `start`, by induction."""

    on: str
    start: int | str = 0


@dataclass(frozen=True, kw_only=True)
class Termwise(Follows):
    """Two sums, or two means, compare as their terms do."""


@dataclass(frozen=True, kw_only=True)
class Integral(Follows):
    """A statement about `integral(f, x, a, b)`, whose `antiderivative` is then verified."""

    antiderivative: str


@dataclass(frozen=True)
class Minimum(Step):
    """`objective` is least, among the values of `over` that meet `domain`, at the point `at`."""

    objective: str
    reason: str = ""
    _: KW_ONLY
    over: str
    at: str
    domain: Texts = ()
    for_all: Texts = ()
    given: Texts = ()
    using: Texts | None = None


@dataclass(frozen=True)
class Maximum(Minimum):
    """As `Minimum`, for the greatest value."""
