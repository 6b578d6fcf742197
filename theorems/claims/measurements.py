"""What a measuring function may return in place of a number, besides a `Bracket`."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Weighted:
    """Draws from another law, each with its likelihood ratio: importance sampling.

    `value` is whatever the function would return otherwise, a dict included.
    """

    value: Any
    weight: Any


@dataclass(frozen=True)
class Exact:
    """The value of the formula's `P(...)` or `E(...)` itself, or a `Bracket` of it."""

    value: Any
