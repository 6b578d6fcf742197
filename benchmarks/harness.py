"""What a benchmark is: our call and a peer's on the same job, and how their answers compare."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Comparison:
    job: str
    peer: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    # From our answer and the peer's: whether ours is at least as good, and a few words on accuracy.
    agreement: Callable[[Any, Any], tuple[bool, str]]
    target: float = 2.0  # the peer's time over ours
    # A slow peer may run on this share of a batch; its time is scaled up.
    share: float = 1.0
