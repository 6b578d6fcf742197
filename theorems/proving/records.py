"""What the prover hands back, and how it prints."""

import html
from dataclasses import asdict, dataclass
from typing import Any, Literal

from theorems.formulas import Node, to_latex, to_text

Verdict = Literal["proved", "refuted", "inconclusive"]

NOTHING_MEETS = "no values meet the conditions, so the statement says nothing; correct them"
PERHAPS_VACUOUS = (
    "it follows from the conditions, but no values that meet them were found, so it may say nothing"
)

_ESCAPES = {sign: "\\" + sign for sign in "&%$#_{}"}
_ESCAPES |= {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": "$<$", ">": "$>$"}


@dataclass(frozen=True)
class ProofStep:
    """One sentence of a proof, as plain text and as text-mode LaTeX."""

    text: str
    latex: str


Piece = Node | ProofStep | str


def sentence(template: str, *pieces: Piece) -> ProofStep:
    """Fill each {} of the template with a formula, a phrase or plain words."""
    filled = [_phrase(piece) for piece in pieces]
    return ProofStep(
        template.format(*(piece.text for piece in filled)),
        template.format(*(piece.latex for piece in filled)),
    )


def listing(pieces: list[Piece]) -> ProofStep:
    return sentence(", ".join(["{}"] * len(pieces)), *pieces)


def _phrase(piece: Piece) -> ProofStep:
    if isinstance(piece, Node):
        return ProofStep(to_text(piece), f"${to_latex(piece)}$")
    if isinstance(piece, str):
        return ProofStep(piece, piece.translate(str.maketrans(_ESCAPES)))
    return piece


@dataclass(frozen=True)
class Proof:
    """A verdict on a statement. The steps are numbered from 1 and cite each other by number."""

    statement: Node
    given: tuple[Node, ...]
    integers: tuple[str, ...]
    verdict: Verdict
    reason: str
    witness: dict[str, str] | None = None
    steps: tuple[ProofStep, ...] = ()

    def _heading(self) -> ProofStep:
        conditions: list[Piece] = [*self.given]
        conditions += [sentence("integer {}", Node("name", text=n)) for n in self.integers]
        if not conditions:
            return sentence("{}", self.statement)
        return sentence("{}, given {}", self.statement, listing(conditions))

    def to_json(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`."""
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "witness": self.witness,
            "statement": to_text(self.statement),
            "given": [to_text(condition) for condition in self.given],
            "integers": list(self.integers),
            "steps": [asdict(step) for step in self.steps],
        }

    def to_latex(self) -> str:
        """A fragment to paste into a document that loads amsmath and amssymb."""
        lines = [rf"\noindent\textbf{{{self.verdict.title()}:}} {self._heading().latex}.", ""]
        if self.verdict == "inconclusive" or not self.steps:
            lines.append(_phrase(self.reason).latex)
        if self.steps:
            items = [rf"\item[({i})] {step.latex}" for i, step in enumerate(self.steps, 1)]
            lines += [r"\begin{enumerate}", *items, r"\end{enumerate}"]
        return "\n".join(lines)

    def __str__(self) -> str:
        lines = [f"{self.verdict}  {self._heading().text}", f"  {self.reason}"]
        if self.verdict != "refuted":
            lines += [f"  ({i}) {step.text}" for i, step in enumerate(self.steps, 1)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """Notebooks typeset the mathematics between dollar signs."""
        heading = f"<p><strong>{self.verdict}</strong> {html.escape(self._heading().latex)}</p>"
        if self.verdict == "refuted":  # its one step is the reason, typeset
            return heading + "".join(f"<p>{html.escape(step.latex)}</p>" for step in self.steps)
        items = "".join(f"<li>{html.escape(step.latex)}</li>" for step in self.steps)
        return f"{heading}<p>{html.escape(self.reason)}</p><ol>{items}</ol>"
