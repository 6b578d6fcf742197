"""The operations of a formula on arrays, and on brackets of arrays.

Brackets carry what a measurement leaves open. They ignore rounding, which is judged elsewhere.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np


class Bracket(NamedTuple):
    """A quantity known only to lie in [low, high]; the ends are numbers or arrays.

    It supports a claim by its worse end and refutes it by its better end.
    """

    low: Any
    high: Any


def ends(value: Any) -> Bracket:
    return value if isinstance(value, Bracket) else Bracket(value, value)


def _special(name: str) -> Callable[..., Any]:
    def function(*args: Any) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(*args)

    return function


def _snapped(rounding: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Floor or ceiling that takes 0.29*100 for the 29 that it stands for."""
    return lambda x: rounding(np.where(abs(x - np.rint(x)) <= 1e-15 * abs(x), np.rint(x), x))


_RENAMED = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "^": "power"}
_RENAMED |= {"neg": "negative"}
_SAME = (
    "exp log log2 log10 sqrt abs sign sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
)
POINTWISE: dict[str, Callable[..., Any]] = {
    **{op: getattr(np, name) for op, name in _RENAMED.items()},
    **{name: getattr(np, name) for name in _SAME.split()},
    **{name: _special(name) for name in ("erf", "erfc", "gamma")},
    "loggamma": _special("gammaln"),
    "binomial": _special("binom"),
    "factorial": lambda x: _special("gamma")(x + 1),
    "floor": _snapped(np.floor),
    "ceil": _snapped(np.ceil),
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
}
_GAMMA_MINIMUM = 1.4616321449683623
_TURNS = {"abs": 0.0, "cosh": 0.0, "^": 0.0, "factorial": _GAMMA_MINIMUM - 1}
_TURNS |= {"gamma": _GAMMA_MINIMUM, "loggamma": _GAMMA_MINIMUM}
_FROM_ZERO = ("sqrt", "log", "log2", "log10")


def apply(op: str, *args: Any) -> Any:
    """The operation's value, or a bracket of its values if an argument is a bracket."""
    function = POINTWISE[op]
    if Bracket not in map(type, args):
        return function(*args)
    (low, high), *rest = map(ends, args)
    if op in ("min", "max"):
        return Bracket(*(function(*side) for side in zip(*map(ends, args), strict=True)))
    if op in _FROM_ZERO:
        low = np.where(high >= 0, np.maximum(low, 0), low)
    if op == "^":
        whole = (rest[0].low == rest[0].high) & (rest[0].low == np.rint(rest[0].low))
        low = np.where(~whole & (high >= 0), np.maximum(low, 0), low)
    # The extremes lie at the ends, or where the function turns.
    firsts = [low, high]
    if op in _TURNS:
        firsts.append(np.clip(_TURNS[op], low, high))
    if op in ("sin", "cos"):
        shift = np.pi / 2 * (op == "sin")
        turn = np.ceil((low - shift) / np.pi) * np.pi + shift
        firsts += [np.minimum(turn, high), np.minimum(turn + np.pi, high)]
    seconds = list(rest[0]) if rest else []
    if op == "binomial":
        seconds.append(np.clip(high / 2, *rest[0]))
    values = [function(x, y) for x in firsts for y in seconds] or [function(x) for x in firsts]
    if op == "*":
        values = [np.where(np.isnan(value), 0.0, value) for value in values]  # 0 times infinity
    least, most = reduce(np.fmin, values), reduce(np.fmax, values)
    pole: Any = False
    if op == "/":
        pole = (rest[0].low < 0) & (rest[0].high >= 0)
    elif op == "^":
        pole = (low < 0) & (high >= 0) & (rest[0].low < 0)
    elif op == "tan":
        pole = np.floor(low / np.pi + 0.5) != np.floor(high / np.pi + 0.5)
    elif op in ("gamma", "loggamma", "factorial"):
        pole = (low + (op == "factorial") <= 0) & (low < high)
    elif op in ("asin", "acos", "atanh", "acosh", "sin", "cos"):
        pole = np.isnan(values[0]) != np.isnan(values[1])
    undefined = reduce(np.logical_or, [np.isnan(end) for arg in args for end in ends(arg)])
    return Bracket(
        np.where(undefined, np.nan, np.where(pole, -np.inf, least)),
        np.where(undefined, np.nan, np.where(pole, np.inf, most)),
    )
