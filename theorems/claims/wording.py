"""Numbers and cases, as a sentence gives them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .result import plain


def number(value: float, digits: int = 4) -> str:
    text = f"{value + 0.0:.{digits}g}"
    mantissa, _, exponent = text.partition("e")
    if exponent and 0 < int(exponent) < 6:
        return f"{float(text):.0f}"
    return f"{mantissa}e{int(exponent)}" if exponent else text


def apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers, with as many digits as it takes to tell them apart, rounding aside."""
    digits = next((d for d in range(3, 11) if number(first, d) != number(second, d)), 3)
    return number(first, digits + 1), number(second, digits + 1)


def value_text(value: Any) -> str:
    value = plain(value)
    if isinstance(value, float):
        return number(value, 6)
    if not isinstance(value, list):
        return str(value)
    text = f"[{', '.join(map(value_text, value[:30]))}]"
    shape = " x ".join(map(str, np.array(value, dtype=object).shape))
    return text if len(text) <= 60 else f"an array of {shape}"


def case_text(case: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in case.items())


def at(case: Mapping[str, Any]) -> str:
    """The start of a sentence about one case; empty for a claim without parameters."""
    return f"at {case_text(case)}: " if case else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
