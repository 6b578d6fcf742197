"""All that is kept of a quantity's draws: a few moments for each step, which merge exactly."""

from typing import Any, NamedTuple

import numpy as np


class Tally(NamedTuple):
    """`m2`, `m3` and `m4` sum the powers of (draw - mean)/unit, so that none overflows."""

    size: int
    mean: Any
    m2: Any
    m3: Any
    m4: Any
    least: Any
    most: Any

    @property
    def unit(self) -> Any:
        return self.most - self.least

    @property
    def error(self) -> Any:
        """The standard error of the mean."""
        return self.unit * np.sqrt(self.m2) / max(self.size - 1, 1)

    def at(self, step: int) -> "Tally":
        return Tally(self.size, *(float(x[min(step, len(x) - 1)]) for x in self[1:]))


def of_draws(draws: Any) -> Tally:
    """`draws` has shape (draws, steps)."""
    least, most = draws.min(axis=0), draws.max(axis=0)
    mean = np.clip(draws.mean(axis=0), least, most)
    centred = draws - mean
    centred *= 1 / np.maximum(most - least, 1e-300)
    squares = centred * centred
    m3, m4 = np.vecdot(squares.T, centred.T), np.vecdot(squares.T, squares.T)
    return Tally(len(draws), mean, squares.sum(axis=0), m3, m4, least, most)


def of_events(events: Any) -> Tally:
    """The same for booleans, from their count alone."""
    n = len(events)
    hits = np.array([np.count_nonzero(events)]) if events.shape[1] == 1 else events.sum(axis=0)
    p = hits / n
    m2 = hits * (1 - p)
    return Tally(n, p, m2, m2 * (1 - 2 * p), m2 * (1 - 3 * p * (1 - p)), np.floor(p), np.ceil(p))


def merged(first: Tally, second: Tally) -> Tally:
    size = first.size + second.size
    least, most = np.minimum(first.least, second.least), np.maximum(first.most, second.most)
    unit = np.maximum(most - least, 1e-300)
    difference = second.mean - first.mean
    m2 = m3 = m4 = 0.0
    for part, shift in ((first, -second.size / size), (second, first.size / size)):
        r, d = part.unit / unit, shift * difference / unit
        a2, a3, a4 = part.m2 * r**2, part.m3 * r**3, part.m4 * r**4
        m2 += a2 + part.size * d**2
        m3 += a3 + 3 * d * a2 + part.size * d**3
        m4 += a4 + 4 * d * a3 + 6 * d**2 * a2 + part.size * d**4
    return Tally(size, first.mean + difference * (second.size / size), m2, m3, m4, least, most)
