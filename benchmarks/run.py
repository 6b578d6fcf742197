"""Times every comparison beside its peer, checks that the answers agree, and prints a table.

python benchmarks/run.py [greedy schmidt estimators lipschitz engine commands prover]
"""

import importlib
import runpy
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import Comparison

COMPARED = ("greedy", "schmidt", "estimators", "lipschitz", "engine")
SCRIPTS = ("commands", "prover")  # these print tables of their own
SECONDS = 2.0  # of repeats, for each call


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """The median of warm runs, and the answer."""
    time.sleep(0.3)  # the other side's idle threads spin for a while, and would take a core
    answer, times = call(), []
    while len(times) < 200 and (sum(times) < SECONDS or (len(times) < 3 and times[0] < 5)):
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


def row(comparison: Comparison) -> bool:
    ours, our_answer = timed(comparison.ours)
    theirs, their_answer = timed(comparison.theirs)
    theirs /= comparison.share
    agrees, accuracy = comparison.agreement(our_answer, their_answer)
    ratio = theirs / ours
    cells = (
        comparison.job,
        comparison.peer,
        f"{1000 * ours:,.4g}",
        f"{1000 * theirs:,.1f}",
        f"{ratio:,.{2 if ratio < 2 else 1 if ratio < 30 else 0}f}"
        + " (short)" * (ratio < comparison.target),
        f"{comparison.target:g}",
        accuracy + " (DISAGREES)" * (not agrees),
        f"{peak_mebibytes(comparison.ours):.1f}",
    )
    print(f"| {' | '.join(cells)} |", flush=True)
    return agrees


def main(names: list[str]) -> int:
    if unknown := set(names) - {*COMPARED, *SCRIPTS}:
        sys.exit(
            f"there is no benchmark {min(unknown)}; choose among {', '.join(COMPARED + SCRIPTS)}"
        )
    agreed = []
    if compared := [name for name in names if name in COMPARED]:
        print("| job | peer | ours, ms | peer, ms | ratio | target | accuracy | our peak, MiB |")
        print("|---|---|--:|--:|--:|--:|---|--:|")
        for name in compared:
            agreed += map(row, importlib.import_module(name).comparisons())
    for name in (name for name in names if name in SCRIPTS):
        print(flush=True)
        sys.argv[1:] = []
        runpy.run_path(str(Path(__file__).with_name(f"{name}.py")), run_name="__main__")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [*COMPARED, *SCRIPTS]))
