"""From a list of steps to the status of the derivation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from theorems.claims.claim import Claim
from theorems.claims.steps import Cite, Define, Let, Step
from theorems.errors import UsageError
from theorems.formulas import Node, to_text, tree

from .entailment import Unproved
from .facts import Fact, Use
from .language import clauses, conjuncts, make, stem
from .ledger import Ledger
from .rational import TooLarge
from .scope import Scope
from .wording import kind_of, wording

MAX_STEPS = 100


def check_derivation(
    steps: Sequence[Step],
    *,
    conclusion: Node,
    hypotheses: Sequence[Node] = (),
    integers: Sequence[str] = (),
    where: Mapping[str, Node] | None = None,
    constants: Sequence[str] = (),
    grows: Sequence[str] = (),
    parameters: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Check that the steps lead from the hypotheses to the conclusion; the result is plain data.

    `parameters` are the names that are chosen rather than measured; by default, those of the
    hypotheses. A wrong step shows in the result, and only a malformed one raises UsageError.
    """
    if not isinstance(steps, list | tuple) or not all(isinstance(step, Step) for step in steps):
        raise UsageError("a derivation is a list of steps, such as steps.Follows(...)")
    if not 1 <= len(steps) <= MAX_STEPS:
        raise UsageError(f"a derivation has from 1 to {MAX_STEPS} steps, not {len(steps)}")
    abbreviations = dict(where or {})
    for _ in abbreviations:
        abbreviations = {n: node.substitute(abbreviations) for n, node in abbreviations.items()}
    whole = conclusion.substitute(abbreviations)
    assumed = set().union(*(node.substitute(abbreviations).names() for node in hypotheses))
    chosen = set(assumed if parameters is None else parameters) - set(constants)
    seen = assumed.union(whole.names(), chosen, *(node.names() for node in abbreviations.values()))
    scope = Scope(chosen, set(integers), chosen | set(constants) | _outside_means(whole), seen)
    scope.abbreviations = {name: scope.expand(node) for name, node in abbreviations.items()}
    ledger = Ledger(scope, hypotheses, constants, grows)
    entries, citations = [], []
    for number, step in enumerate(steps, 1):
        try:
            entries.append(_entry(step, ledger))
        except UsageError as error:
            raise UsageError(f"step {number} of the derivation: {error}") from None
        if isinstance(step, Cite) and ledger.latest:
            citations.append(ledger.latest)
    counts = Counter(entry["status"] for entry in entries)
    worked = any(
        entry["status"] in ("checked", "partial") and not isinstance(step, Let | Define)
        for step, entry in zip(steps, entries, strict=True)
    )
    goal = scope.expand(conclusion)
    wrong = [(n, entry) for n, entry in enumerate(entries, 1) if entry["status"] == "failed"]
    open_ = [(n, entry) for n, entry in enumerate(entries, 1) if entry["status"] == "undecided"]
    if wrong:
        status, reason = "broken", f"step {wrong[0][0]} fails: {wrong[0][1]['detail']}"
    elif not (ledger.latest and _states(ledger.latest, goal, ledger)):
        status = "broken"
        reason = f"the last step is not the claim, {to_text(conclusion)}, under its own hypotheses"
    elif open_:
        status, reason = "incomplete", f"step {open_[0][0]} is undecided: {open_[0][1]['detail']}"
    elif not worked or any(_states(fact, goal, ledger, anywhere=True) for fact in citations):
        status, reason = "cited", "the conclusion is merely cited"
    else:
        words = {"checked": "checked by machine", "partial": "checked in part", "cited": "cited"}
        tally = ", ".join(f"{counts[key]} {word}" for key, word in words.items() if counts[key])
        status, reason = "checked", f"the steps lead to the claim: {tally}"
    totals = {key: counts[key] for key in ("checked", "partial", "cited")}
    totals["failed"] = counts["failed"] + counts["undecided"]
    return {"status": status, "reason": reason, "counts": totals, "steps": entries}


def _outside_means(conclusion: Node) -> set[str]:
    """A claim about a mean or a probability has no random name outside it."""
    means = [part for part in conclusion.walk() if part.op in tree.STATISTICS]
    return set(conclusion.names()).difference(*(mean.names() for mean in means)) if means else set()


def _require_text(step: Step) -> None:
    """The fields that may hold several texts are looked at where they are read."""
    if not isinstance(step.tested_by, Claim | None):
        raise UsageError(f"tested_by takes a claim, got {step.tested_by!r}")
    texts = [getattr(step, field.name) for field in fields(step) if field.type == "str"]
    if isinstance(step, Let):
        if not isinstance(step.names, Mapping):
            raise UsageError('Let takes names with their kinds, as in {"A": "n x p"}')
        texts += [*step.names, *step.names.values()]
    for text in texts:
        if not isinstance(text, str):
            raise UsageError(f"expected a text, got {text!r}")


def _entry(step: Step, ledger: Ledger) -> dict[str, Any]:
    _require_text(step)
    try:
        status, detail = ledger.enter(step)
    except TooLarge as limit:
        status, detail = "cited" if isinstance(step, Cite) else "undecided", f"{limit}, the limit"
    fact = ledger.latest
    integers = {stem(name) for name in fact.integers} if fact else set()
    text, latex = wording(step, integers=integers, matrices=ledger.scope.has_matrices)
    kind = kind_of(
        step, fact.statement if fact else None, matrices=bool(fact and ledger.has_matrices(fact))
    )
    return {
        "kind": kind,
        "status": status,
        "text": text,
        "latex": latex,
        "reason": getattr(step, "reason", ""),
        "detail": detail,
        "tested_by": step.tested_by.id if step.tested_by else None,
    }


def _states(fact: Fact, goal: Node, ledger: Ledger, *, anywhere: bool = False) -> bool:
    """Whether `fact` is `goal` up to algebra, or with `anywhere` has it among its parts."""
    if fact.variables or fact.given:
        if not anywhere:
            return False
        values = {name: tree.name(stem(name)) for name in fact.variables}
        fact = Fact(fact.statement.substitute(values))
    stated, wanted = conjuncts(fact.statement), conjuncts(goal)
    if stated == wanted or (anywhere and set(wanted) <= set(stated)):
        return True
    if goal.op not in tree.RELATIONS or (len(stated) > 1 and not anywhere):
        return False
    if not goal.names() - ledger.scope.parameters <= fact.statement.names() and anywhere:
        return False
    try:
        terms = ledger.court([]).situation([]).terms
        gap = terms.value(goal.args[0]) - terms.value(goal.args[1])
        for guards, part in clauses(fact.statement):
            # If more than arithmetic turns a citation into the goal, the machine has done work.
            worked = anywhere and not _beyond_arithmetic(part) <= _beyond_arithmetic(goal)
            if not guards and not worked and not ledger.scope.shape(part.args[0]):
                other = terms.value(part.args[0]) - terms.value(part.args[1])
                if (part.op, other) in ((goal.op, gap), (tree.MIRRORED[goal.op], -gap)):
                    return anywhere or _is_defined(goal, ledger)
    except TooLarge:
        pass
    return False


def _is_defined(goal: Node, ledger: Ledger) -> bool:
    """Algebra turns z/z into 1, and so can lose a condition."""
    court = ledger.court([Use(fact) for fact in ledger.facts])
    try:
        court.require(make("and", *(make("==", side, side) for side in goal.args)))
    except Unproved:
        return False
    return True


def _beyond_arithmetic(node: Node) -> set[str]:
    return {part.op for part in node.walk() if part.args} - {*"+-*/^", "neg", *tree.RELATIONS}
