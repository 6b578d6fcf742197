"""What a benchmark is: our call and a peer's on the same job, and how their answers compare."""

import statistics
import time
import tracemalloc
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


def timed(call: Callable[[], Any], seconds: float = 2, rest: float = 0.3) -> tuple[float, Any]:
    """The median of warm runs that fill these `seconds`, and the answer."""
    time.sleep(rest)  # the other side's idle threads spin for a while, and would take a core
    answer, times = call(), []
    while len(times) < 200 and (
        sum(times) < seconds or (len(times) < 3 and times[0] < 2.5 * seconds)
    ):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times), answer


def peak_mebibytes(call: Callable[[], Any]) -> float:
    """Of what numpy, numba and Python allocate; a peer's own C heap is not seen."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20
