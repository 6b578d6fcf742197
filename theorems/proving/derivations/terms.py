"""Expanded nodes as rational functions of unknowns, and statements as formulas for z3."""

from functools import reduce

import flint

from theorems.formulas import Node, parse, tree

from .aggregates import Aggregates
from .knowledge import RANDOM, Knowledge, Level
from .language import UNKNOWNS, make
from .matrices import Matrices
from .powers import Powers
from .rational import UNIT, Ratio
from .scope import Scope
from .solver import Formula, Solver, connect, implies

MAX_STEPS_DOWN = 20
_REWRITTEN = {
    "log2": "log(u)/log(2)",
    "log10": "log(u)/log(10)",
    "sqrt": "u^(1/2)",
    "sinh": "(exp(u) - exp(-u))/2",
    "cosh": "(exp(u) + exp(-u))/2",
    "tan": "sin(u)/cos(u)",
    "tanh": "(exp(2*u) - 1)/(exp(2*u) + 1)",
    "atanh": "log((1 + u)/(1 - u))/2",
    "asinh": "log(u + sqrt(u^2 + 1))",
    "acosh": "log(u + sqrt(u^2 - 1))",
    "erfc": "1 - erf(u)",
    "ceil": "-floor(-u)",
    "abs": "max(u, -u)",
}
# What is known of y = f(u), or f(u, v).
_DESCRIBED = {
    "floor": "y <= u < y + 1",
    "sign": "u > 0 and y == 1 or u == 0 and y == 0 or u < 0 and y == -1",
    "erf": "-1 < y < 1 and (u > 0 and y > 0 or u == 0 and y == 0 or u < 0 and y < 0)",
    "sin": "y^2 + cos(u)^2 == 1",
    "cos": "y^2 <= 1",
    "atan": "-pi/2 < y < pi/2",
    "gamma": "u <= 0 or y > 0",
    "factorial": "u <= -1 or y > 0",
    "binomial": "v < 0 or v > u or y > 0",
}
_AT_ZERO = {"erf": 0, "sin": 0, "cos": 1, "atan": 0, "asin": 0, "factorial": 1, "sign": 0}


class Terms:
    """`conditioned` says that a premise holds only on an event, which E and P must not see."""

    def __init__(self, scope: Scope, solver: Solver, *, conditioned: bool) -> None:
        self.scope = scope
        self.known = Knowledge(solver)
        self.powers = Powers(self.known)
        self.aggregates = Aggregates(self, conditioned=conditioned)
        self.matrices = Matrices(self)
        self.gaps: list[Ratio] = []  # between the sides of each comparison
        self.origins: dict[Ratio, Node] = {}
        self._values: dict[Node, Ratio] = {}
        self._applications: dict[tuple[str, str, int], dict[Ratio, list[Ratio]]] = {}

    def formula(self, node: Node) -> Formula:
        if node.op in tree.CONNECTIVES:
            return connect(node.op, *map(self.formula, node.args))
        if self.scope.shape(node.args[0]):
            equal = self.matrices.equation(*node.args)
            return equal if node.op == "==" else connect("not", equal)
        gap = self.value(node.args[0]) - self.value(node.args[1])
        self.gaps.append(gap)
        return self.known.compare(gap, node.op)

    def value(self, node: Node) -> Ratio:
        if node not in self._values:
            try:
                value = self.powers.reduced(self._value(node))
            except ZeroDivisionError:
                value = self.opaque(node)  # undefined everywhere, so any value will do
            self._values[node] = value
            self.origins.setdefault(value, node)
        return self._values[node]

    def opaque(self, node: Node) -> Ratio:
        """An unknown for `node` as it is written."""
        indices = [name for name in node.names() if name[0] in "#%"]
        random = [] if self.scope.is_fixed(node) else [RANDOM]
        integer = self.scope.is_integer(node)
        return self.known.unknown(node, integer=integer, varies=indices + random)

    def at(self, text: str, **values: Ratio) -> Node:
        """The formula `text`, whose names stand for `values`."""
        nodes = {name: Node("value", text=value.key) for name, value in values.items()}
        self._values.update(zip(nodes.values(), values.values(), strict=True))
        return parse(text).substitute(nodes)

    def _value(self, node: Node) -> Ratio:
        op = node.op
        if op == "number":
            return Ratio.of(node.number)
        if op == "name":
            return self.opaque(node)
        if op == "e":
            return self.powers.exp(UNIT)
        if op == "pi":
            pi = self.known.unknown("pi")
            self.known.enclose(pi, flint.arb.pi())
            return pi
        if op == "derivative":
            return self.value(node.args[0])
        if op in (*tree.BINDERS, *tree.STATISTICS, "integral"):
            return self.aggregates.value(node)
        if op in ("tr", "det"):
            return self.matrices.number(node)
        if op in _REWRITTEN:
            return self.value(parse(_REWRITTEN[op]).substitute({"u": node.args[0]}))
        if op in UNKNOWNS:
            return self._application(node)
        if op == "^" and node.args[0].op == "abs" and self.value(node.args[1]) == Ratio.of(2):
            return self.value(node.args[0].args[0]) ** 2
        return self._operation(op, [self.value(arg) for arg in node.args])

    def _operation(self, op: str, args: list[Ratio]) -> Ratio:
        match op, args:
            case "neg", [a]:
                return -a
            case "+", [a, b]:
                return a + b
            case "-", [a, b]:
                return a - b
            case "*", [a, b]:
                return a * b
            case "/", [a, b]:
                return a / b
            case "^", [a, b]:
                return self.powers.power(a, b)
            case "exp", [a]:
                return self.powers.exp(a)
            case "log", [a]:
                return self.powers.log(a)
            case "max", _:
                return reduce(self._greater, args)
            case "min", _:
                return -reduce(self._greater, [-a for a in args])
            case "floor", [a] if self.known.is_integer(a):
                return a
            case "factorial", [a] if self._can_step_down(a):
                return a * self._operation(op, [a - UNIT])
            case _, [a] if not a and op in _AT_ZERO:
                return Ratio.of(_AT_ZERO[op])
        new = (op, *args) not in self.known.named
        y = self.known.unknown((op, *args), args, integer=op in ("floor", "sign"))
        if new and op in _DESCRIBED:
            described = self.formula(self.at(_DESCRIBED[op], y=y, u=args[0], v=args[-1]))
            self.known.note(y, implies(self.defined(*args), described))
        return y

    def _can_step_down(self, n: Ratio) -> bool:
        """Whether n is something plus a small whole number, and positive."""
        offset = dict(n.terms).get((), 0) if n.denominator == UNIT else 0
        return offset in range(1, MAX_STEPS_DOWN + 1) and self.known.holds(
            self.known.compare(n, ">")
        )

    def defined(self, *values: Ratio) -> Formula:
        return connect("and", *(self.known.defined(value) for value in values))

    def _greater(self, a: Ratio, b: Ratio) -> Ratio:
        known = self.known
        for first, second in ((a, b), (b, a)):
            if known.holds(known.compare(first, ">=", second)):
                return first
        y = known.unknown(("max", frozenset((a, b))), [a, b], sign=">=" if a == -b else "")
        described = self.at("y >= a and y >= b and (y == a or y == b)", y=y, a=a, b=b)
        known.note(y, implies(self.defined(a, b), self.formula(described)))
        return y

    def arguments(self, node: Node) -> tuple[object, list[Ratio], list[str]]:
        """Of a sequence or unknown function: a key, the numbers among them, and what varies."""
        shape = self.scope.shape
        numbers = [self.value(arg) for arg in node.args if not shape(arg)]
        keys = [self.matrices.key(arg) if shape(arg) else self.value(arg) for arg in node.args]
        varies = [] if self.scope.is_fixed(node) else [RANDOM]
        varies += [name for name in node.names() if name[0] in "#%"]
        return (node.op, node.text, *keys), numbers, varies

    def _application(self, node: Node) -> Ratio:
        key, args, varies = self.arguments(node)
        y = self.known.unknown(key, args, integer=self.scope.is_integer(node), varies=varies)
        others = self._applications.setdefault((node.op, node.text, len(args)), {})
        if len(args) == len(node.args) and y not in others:
            for other, theirs in others.items():
                gaps = [a - b for a, b in zip(args, theirs, strict=True)]
                if not any(gap.number for gap in gaps):
                    same = [self.known.compare(gap, "==") for gap in gaps]
                    same.append(self.defined(*args, *theirs))
                    lemma = implies(connect("and", *same), self.known.compare(y, "==", other))
                    self.known.note(y + other, lemma, level=Level.SIGNS)
            others[y] = args
        return y

    def shows(self, op: str, left: Node, right: Node) -> bool:
        return self.known.holds(self.formula(make(op, left, right)))
