"""Every public function: its first call in a new process, then a small and a large input, warm.

python benchmarks/functions.py [greedy bilinear ... interface]
"""

import importlib
import inspect
import multiprocessing
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import peak_mebibytes, timed

GROUPS = sorted(path.stem for path in Path(__file__).with_name("calls").glob("*.py"))


def calls(group: str, size: int) -> dict[str, Callable[[], Any]]:
    return importlib.import_module(f"calls.{group}").calls(size)


def first_call(group: str, name: str) -> float:
    """With the imports that it needs, and with compiled kernels cached."""
    start = time.perf_counter()
    calls(group, 0)[name]()
    return time.perf_counter() - start


def require_all(group: str, names: list[str]) -> None:
    package = importlib.import_module("theorems" if group == "interface" else f"numerics.{group}")
    public = {name for name in package.__all__ if inspect.isfunction(getattr(package, name))}
    if missing := public - {name.partition(",")[0] for name in names}:
        sys.exit(f"calls/{group}.py has no call of {', '.join(sorted(missing))}")


def main(groups: list[str]) -> None:
    print(
        "| function | first call, ms | small, ms | large, ms | peak, MiB |\n|---|--:|--:|--:|--:|"
    )
    for group in groups:
        small, large = calls(group, 0), calls(group, 1)
        require_all(group, list(small))
        for name in small:
            times = [timed(call, 0.1, rest=0)[0] for call in (small[name], large[name])]
            with multiprocessing.get_context("spawn").Pool(1) as fresh:
                first = fresh.apply(first_call, (group, name))
            cells = " | ".join(f"{1000 * x:,.{2 if x < 0.01 else 0}f}" for x in (first, *times))
            print(f"| {group}: {name} | {cells} | {peak_mebibytes(large[name]):.0f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or GROUPS)
