"""Exact rational functions of numbered unknowns, in lowest terms."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import flint

MAX_UNKNOWNS = 160
MAX_TERMS = 3000
_RING = flint.fmpq_mpoly_ctx.get(("x", MAX_UNKNOWNS), "degrevlex")

Polynomial = Any
Monomial = tuple[tuple[int, int], ...]  # (unknown, power)


class TooLarge(Exception):
    """The step is past a limit of size, and so stays undecided."""


class Ratio:
    """A quotient of coprime polynomials, whose denominator is monic."""

    def __init__(self, top: Polynomial, bottom: Polynomial | None = None) -> None:
        if bottom is None:
            bottom = _RING.constant(1)
        elif not bottom.is_one():
            common = top.gcd(bottom)
            common *= bottom.leading_coefficient() / common.leading_coefficient()
            top, bottom = top / common, bottom / common
        if len(top) + len(bottom) > MAX_TERMS:
            raise TooLarge(f"multiplied out, it has over {MAX_TERMS:,} terms")
        self.top, self.bottom = top, bottom

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, value: int | Fraction) -> Ratio:
        return cls(_RING.constant(flint.fmpq(value.numerator, value.denominator)))

    @classmethod
    @lru_cache(maxsize=MAX_UNKNOWNS)
    def unknown(cls, index: int) -> Ratio:
        if index >= MAX_UNKNOWNS:
            raise TooLarge(f"it involves over {MAX_UNKNOWNS} different quantities")
        return cls(_RING.gen(index))

    @classmethod
    @lru_cache(maxsize=8192)
    def monomial(cls, powers: Monomial) -> Ratio:
        product = _RING.constant(1)
        for index, power in powers:
            product *= _RING.gen(index) ** power
        return cls(product)

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        if not other:
            raise ZeroDivisionError
        return Ratio(self.top * other.bottom, self.bottom * other.top)

    def __pow__(self, power: int) -> Ratio:
        result = UNIT
        for _ in range(abs(power)):  # one at a time, so that the limit of size can act
            result *= self
        return result if power >= 0 else UNIT / result

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.key

    @cached_property
    def key(self) -> str:
        return str(self.top) if self.bottom.is_one() else f"({self.top})/({self.bottom})"

    @cached_property
    def number(self) -> Fraction | None:
        """The value, if it is constant."""
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return Fraction(self.key)

    @cached_property
    def numerator(self) -> Ratio:
        return self if self.bottom.is_one() else Ratio(self.top)

    @cached_property
    def denominator(self) -> Ratio:
        return UNIT if self.bottom.is_one() else Ratio(self.bottom)

    @cached_property
    def terms(self) -> tuple[tuple[Monomial, Fraction], ...]:
        """Of the numerator, the leading one first."""
        return _terms(self.numerator)

    @cached_property
    def unknowns(self) -> frozenset[int]:
        both = self.terms + self.denominator.terms
        return frozenset(index for powers, _ in both for index, _ in powers)

    def factors(self) -> tuple[Fraction, list[tuple[Ratio, int]]]:
        """A constant, and irreducible polynomials with their powers, negative or positive."""
        return _factors(self)


@lru_cache(maxsize=8192)
def _factors(value: Ratio) -> tuple[Fraction, list[tuple[Ratio, int]]]:
    (above, tops), (below, bottoms) = value.top.factor(), value.bottom.factor()
    factors = [(Ratio(f), int(n)) for f, n in tops] + [(Ratio(f), -int(n)) for f, n in bottoms]
    return Fraction(str(above / below)), factors


@lru_cache(maxsize=8192)
def _terms(polynomial: Ratio) -> tuple[tuple[Monomial, Fraction], ...]:
    degrees = polynomial.top.degrees()
    present = [index for index, degree in enumerate(degrees) if degree > 0]
    return tuple(
        (tuple((i, int(powers[i])) for i in present if powers[i]), Fraction(str(coefficient)))
        for powers, coefficient in polynomial.top.terms()
    )


NIL, UNIT = Ratio.of(0), Ratio.of(1)


class Span:
    """Rational functions that are independent over the rational numbers."""

    def __init__(self) -> None:
        self.size = 0
        self._denominator = UNIT
        self._rows: list[tuple[Ratio, dict[int, Fraction]]] = []

    def coordinates(self, value: Ratio) -> dict[int, Fraction]:
        """`value` in terms of the members, by their numbers. It joins them if it is independent."""
        extra = (value * self._denominator).denominator
        self._denominator *= extra
        self._rows = [(row * extra, weights) for row, weights in self._rows]
        pivots = {row.terms[0][0]: (row, weights) for row, weights in self._rows}
        rest, found = value * self._denominator, dict[int, Fraction]()
        while rest and rest.terms[0][0] in pivots:
            row, weights = pivots[rest.terms[0][0]]
            multiple = rest.terms[0][1] / row.terms[0][1]
            rest -= Ratio.of(multiple) * row
            for member, weight in weights.items():
                found[member] = found.get(member, 0) + multiple * weight
        if not rest:
            return {member: weight for member, weight in found.items() if weight}
        self.size += 1
        new = {self.size - 1: Fraction(1)}
        self._rows.append((rest, {member: -weight for member, weight in found.items()} | new))
        return new
