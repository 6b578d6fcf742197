"""What the three estimators that run on a table share: default data, and the design matrix."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from hypothesis import strategies as st

import numerics
from theorems import Table, UsageError

if TYPE_CHECKING:
    from numerics.arrays import Array

MAX_COLUMNS = 1000


def shipped(name: str, columns: int, response: str | None = None) -> Callable[[], Table]:
    """The first columns of a table in scikit-learn. Of several classes, the first is set apart."""

    def load() -> Table:
        from sklearn import datasets

        options = {"scaled": False} if name == "diabetes" else {}
        source = getattr(datasets, f"load_{name}")(**options)
        names, values = tuple(map(str, source.feature_names[:columns])), source.data[:, :columns]
        if response is not None:
            target = source.target == 0 if "target_names" in source else source.target
            names, values = (*names, response), np.column_stack([values, target])
        return Table(name.replace("_", " "), names, values, response)

    return load


def check_width(data: Table) -> None:
    if len(data.columns) > MAX_COLUMNS:
        raise UsageError(f"{data.name} has {len(data.columns)} columns; the limit is {MAX_COLUMNS}")


@dataclass(frozen=True)
class Design:
    A: Array
    names: tuple[str, ...]
    intercept: str  # a sentence on how it was treated

    @property
    def units(self) -> Array:
        """The largest entry of each column, or 1 for a column of zeros."""
        return np.where(self.A.any(axis=0), np.abs(self.A).max(axis=0), 1.0)

    def standard_errors(self, weights: Array | float = 1.0) -> Array:
        """The roots of the diagonal of the inverse of A' diag(weights) A."""
        rows = self.A / self.units * np.sqrt(np.reshape(weights, (-1, 1)))
        inverse = numerics.estimators.precision_mle(rows, centre=False).precision / len(rows)
        return np.asarray(np.sqrt(np.diag(inverse)) / self.units)


def design(data: Table) -> Design:
    """The predictors, after a column of ones unless the table has a constant column of its own."""
    check_width(data)
    A, names = data.predictors, data.predictor_names
    constant = np.flatnonzero((np.ptp(A, axis=0) == 0) & (A[0] != 0))
    if len(constant) and len(A) > 1:
        note = f"The constant column {names[constant[0]]} serves as the intercept; none was added."
        return Design(A, names, note)
    note = "An intercept was added; the columns were neither centred nor scaled."
    return Design(np.column_stack([np.ones(len(A)), A]), ("(intercept)", *names), note)


def integer_tables(rows: tuple[int, int], columns: tuple[int, int]) -> st.SearchStrategy[Array]:
    """Tables of small integers, in which ties, zeros and dependent columns are common."""

    def of_shape(shape: tuple[int, int]) -> st.SearchStrategy[Array]:
        size = shape[0] * shape[1]
        entries = st.binary(min_size=size, max_size=size)  # far quicker to draw than a list
        return entries.map(lambda raw: (np.array(list(raw)).reshape(shape) + 4.0) % 9 - 4)

    return st.tuples(st.integers(*rows), st.integers(*columns)).flatmap(of_shape)
