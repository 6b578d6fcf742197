"""Tables of measurements: a user's file, or the data that a claim runs on by default."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from theorems.errors import UsageError, nearest


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[str, ...]
    values: NDArray[np.float64]  # (rows, columns), all finite
    response: str | None = None

    def __post_init__(self) -> None:
        if self.response is not None:
            self.column(self.response)

    def column(self, name: str) -> NDArray[np.float64]:
        if name not in self.columns:
            raise UsageError(f"{self.name} has no column {name!r}{nearest(name, self.columns)}")
        return self.values[:, self.columns.index(name)]

    @property
    def target(self) -> NDArray[np.float64]:
        """The response column."""
        if self.response is None:
            columns = ", ".join(self.columns[:12])
            raise UsageError(f"choose the response column with --response, among {columns}")
        return self.column(self.response)

    @property
    def predictor_names(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name != self.response)

    @property
    def predictors(self) -> NDArray[np.float64]:
        """Every column but the response."""
        return self.values[:, [name != self.response for name in self.columns]]


class Datasets:
    """A parameter whose values are tables, each made by a function. `--data` replaces them."""

    def __init__(self, **loaders: Callable[[], Table]) -> None:
        self.loaders = loaders
