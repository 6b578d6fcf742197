"""A theorem gathers claims, with the words and pictures of its page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .claim import Claim
from .table import Datasets


@dataclass(frozen=True)
class Exhibit:
    """A function that returns a Figure, a Graph or a Listing, or a list of them.

    It may take `rng`, `effort` ("quick", "standard" or "deep") and `data`, a Table.
    """

    function: Callable[..., Any]
    data: Datasets | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


def exhibit(*, data: Datasets | None = None) -> Callable[[Callable[..., Any]], Exhibit]:
    return lambda function: Exhibit(function, data)


@dataclass(frozen=True)
class Erratum:
    """A statement of the source that is false as printed, or needs a condition."""

    printed: str
    why: str
    repair: str
    rejected: Claim | None = None  # the statement as printed, with expect="rejected"
    repaired: Claim | None = None


@dataclass(frozen=True, eq=False)
class Theorem:
    """Its texts are prose, with LaTeX between dollar signs. It puts its id before its claims'."""

    id: str
    title: str
    statement: str
    claims: Sequence[Claim]
    hypotheses: Sequence[str] = ()
    source: str = ""
    remarks: Sequence[str] = ()
    exhibits: Sequence[Exhibit] = ()
    errata: Sequence[Erratum] = ()

    def __post_init__(self) -> None:
        for claim in self.claims:
            if "." not in claim.id:
                claim.id = f"{self.id}.{claim.id.removesuffix('_')}"
