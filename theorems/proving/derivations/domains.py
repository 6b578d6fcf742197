"""The conditions under which an expanded statement is defined."""

from collections.abc import Iterator

from theorems.formulas import Node, parse, tree

from .language import ZERO, Clause, make, negation
from .scope import Scope

_DOMAINS = {
    **dict.fromkeys(("log", "log2", "log10", "gamma", "loggamma"), "u > 0"),
    **dict.fromkeys(("asin", "acos"), "-1 <= u <= 1"),
    "sqrt": "u >= 0",
    "acosh": "u >= 1",
    "atanh": "-1 < u < 1",
    "tan": "cos(u) != 0",
    "factorial": "u > -1",
    "/": "v != 0",
    "binomial": "u > -1",
}


def requirements(node: Node, guards: tuple[Node, ...], scope: Scope) -> Iterator[Clause]:
    """Inner ones first. In `a or b`, the second is read only where the first fails."""
    op, args = node.op, node.args
    if op == "integral":
        return  # it is a number only through the step that evaluates it, or on trust
    if op in ("and", "or"):
        for arg in args:
            yield from requirements(arg, guards, scope)
            if op == "or":
                guards = (*guards, negation(arg))
        return
    if op in tree.BINDERS:
        term, index, first, last = args
        k = tree.name(f"{index.text}{len(guards)}")
        inside = (*guards, make("<=", first, k), make("<=", k, last))
        yield from requirements(term.substitute({index.text: k}), inside, scope)
        args = (first, last)
    for arg in args:
        yield from requirements(arg, guards, scope)
    if op == "inverse":
        yield guards, make("!=", make("det", args[0]), ZERO)
    elif op == "^":
        base, exponent = args
        if not scope.is_integer(exponent):
            yield guards, parse("u > 0 or u >= 0 and v > 0").substitute({"u": base, "v": exponent})
        elif exponent.op != "number":
            yield guards, make("or", make("!=", base, ZERO), make(">=", exponent, ZERO))
    elif op in _DOMAINS and not (op == "/" and args[1].op == "number" and args[1].number):
        yield guards, parse(_DOMAINS[op]).substitute({"u": args[0], "v": args[-1]})
