"""Hands the prover what algebra did not settle, with sequences, sums and means as variables."""

from theorems import proving
from theorems.errors import UsageError
from theorems.formulas import Node, tree

from ..records import NOTHING_MEETS, PERHAPS_VACUOUS
from .language import UNKNOWNS, ZERO, contains, joined, make, plain
from .rational import Ratio
from .terms import Terms

SERIES = (*tree.BINDERS, "integral")
_FOREIGN = ("name", *UNKNOWNS, *SERIES, *tree.STATISTICS, "tr", "det")
_BUDGET = 120_000  # for each call: a step that needs more is better split


class _Variables:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.labels: dict[str, str] = {}
        self.integers: list[str] = []
        self.bounds: list[Node] = []
        self.series: set[str] = set()  # the variables that stand for sums, products and integrals

    def node(self, node: Node) -> Node:
        if node.op == "derivative":
            return self.node(node.args[0])
        if node.op not in _FOREIGN:
            return Node(node.op, tuple(map(self.node, node.args)), node.text * (not node.args))
        value = self.terms.value(node)
        top, bottom = map(self._polynomial, (value.numerator, value.denominator))
        return top if value.denominator.number else make("/", top, bottom)

    def _polynomial(self, polynomial: Ratio) -> Node:
        products = []
        for powers, coefficient in polynomial.terms:
            factors = [self._unknown(index) for index, power in powers for _ in range(power)]
            scale = [tree.number(coefficient)] * (coefficient != 1 or not factors)
            products.append(joined("*", scale + factors))
        return joined("+", products or [ZERO])

    def _unknown(self, index: int) -> Node:
        origin = self.terms.origins.get(Ratio.unknown(index))
        if origin and origin.op in ("^", "exp", "log", "sqrt", "pi", "e"):
            return self.node(origin)
        unknown, name = self.terms.known.unknowns[index], tree.name(f"u{index}")
        if name.text not in self.labels:
            self.labels[name.text] = plain(origin) if origin and origin.op != "value" else ""
            self.integers += [name.text] * unknown.integer
            if not origin or contains(origin, *SERIES):
                self.series.add(name.text)
            if unknown.sign:
                self.bounds.append(make(unknown.sign, name, ZERO))
            if origin and origin.op == "P":
                self.bounds.append(make("<=", name, tree.number(1)))
        return name


def ask_prover(
    goal: Node, premises: list[Node], terms: Terms, about_series: bool
) -> tuple[str, str]:
    """The verdict, or "contradictory", and what to tell the author if it is not "proved"."""
    variables = _Variables(terms)
    if _has_matrix_equation(goal, terms):
        return "inconclusive", "algebra does not settle it"
    statement = variables.node(goal)
    given = [variables.node(p) for p in premises if not _has_matrix_equation(p, terms)]
    given = list(dict.fromkeys(given + variables.bounds))
    near = statement.names()
    linked = set(near)
    while more := [g.names() for g in given if g.names() & linked and g.names() - linked]:
        linked.update(*more)
    for names in [near, linked] if near != linked else [near]:
        try:
            proof = proving.prove(
                statement,
                given=[g for g in given if g.names() <= names],
                integers=[name for name in variables.integers if name in names],
                budget=_BUDGET,
            )
        except UsageError as limit:
            return "inconclusive", f"it is too large for the prover: {limit}"
        if proof.verdict == "proved" or proof.reason == PERHAPS_VACUOUS:
            return "proved", ""
    if proof.verdict == "refuted" and about_series and variables.series & near:
        return (
            "inconclusive",
            "too little is known of its sums or integrals: see Induction, Termwise and Integral",
        )
    if proof.verdict == "refuted":
        witness = proof.witness or {}
        labelled = [(variables.labels[name], x) for name, x in witness.items() if name in near]
        point = ", ".join(f"{label} = {x}" for label, x in labelled if label)
        return (
            "refuted",
            f"its premises allow {point}, where that fails" if point else "it is false",
        )
    if proof.reason == NOTHING_MEETS:
        return "contradictory", ""
    return "inconclusive", "neither algebra nor the prover settles that"


def _has_matrix_equation(node: Node, terms: Terms) -> bool:
    if node.op in tree.CONNECTIVES:
        return any(_has_matrix_equation(arg, terms) for arg in node.args)
    return terms.scope.shape(node.args[0]) is not None
