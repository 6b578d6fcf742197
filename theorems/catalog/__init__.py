"""The theorems that come with the toolkit. Each module here has one, as `THEOREM`."""

from importlib import import_module

from theorems import Theorem

IDS = (
    *("wcga", "schmidt", "greedy", "convex", "recovery", "pursuit", "shallow", "deep"),
    *("regression", "entropy", "kt", "t1", "dkpt"),
    *("probability", "ols", "binomial", "logistic", "precision", "erm"),
)


def theorem(id: str) -> Theorem:
    found: Theorem = import_module(f"{__name__}.{id}").THEOREM
    return found
