"""One formula to be judged: the claim's own, or a near miss."""

from collections.abc import Mapping
from dataclasses import dataclass

from theorems.errors import UsageError
from theorems.formulas import Node, parse, to_text, tree


@dataclass(frozen=True)
class Comparison:
    """`small <= large`, where each E(...) or P(...) has become a name: its own text."""

    small: Node
    large: Node
    relation: str  # as typed
    flipped: bool  # whether `small` was typed on the right

    @property
    def sides(self) -> tuple[Node, Node]:
        """Left and right, as typed."""
        return (self.large, self.small) if self.flipped else (self.small, self.large)


@dataclass(frozen=True)
class Target:
    label: str
    text: str
    typed: Node
    node: Node  # with the definitions of `where` put in
    comparisons: tuple[Comparison, ...]  # all must hold; an equality gives two
    statistics: Mapping[str, Node]

    @property
    def is_equality(self) -> bool:
        return self.node.op == "=="

    def side_texts(self, comparison: int) -> tuple[str, str]:
        """The sides of a comparison, as typed."""
        links = [link for link in _links(self.typed) for _ in range(1 + (link.op == "=="))]
        left, right = links[comparison].args
        return to_text(left), to_text(right)


def _links(node: Node) -> list[Node]:
    return [link for arg in node.args for link in _links(arg)] if node.op == "and" else [node]


def target(text: str, definitions: Mapping[str, Node], label: str = "") -> Target:
    typed = parse(text)
    node = typed.substitute(definitions)
    statistics: dict[str, Node] = {}

    def named(part: Node) -> Node:
        inner = (x for arg in part.args for x in arg.walk() if x.op in tree.STATISTICS)
        if part.op in (*tree.STATISTICS, *tree.BINDERS) and next(inner, None):
            raise UsageError(f"E and P cannot stand inside {part.op}(...), in {text!r}")
        if part.op in tree.STATISTICS:
            statistics[to_text(part)] = part
            return tree.name(to_text(part))
        return Node(part.op, tuple(map(named, part.args)), part.text)

    comparisons = []
    for link in _links(node):
        if link.op not in ("<=", "<", ">=", ">", "=="):
            raise UsageError(f"a claim compares two sides with <=, >= or ==, unlike {text!r}")
        left, right = map(named, link.args)
        if link.op not in (">=", ">"):
            comparisons.append(Comparison(left, right, link.op, flipped=False))
        if link.op not in ("<=", "<"):
            comparisons.append(Comparison(right, left, link.op, flipped=True))
    return Target(label, text, typed, node, tuple(comparisons), statistics)


def with_bound(formula: str, bound: str) -> str:
    """`formula` with another right side; `bound` may also be a whole formula."""
    if parse(bound).is_statement:
        return bound
    node = parse(formula)
    if node.op not in tree.RELATIONS:
        raise UsageError(f"{formula!r} has several right sides, so give a whole formula")
    return f"{to_text(node.args[0])} {node.op} {bound.strip()}"
