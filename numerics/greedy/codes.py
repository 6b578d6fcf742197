"""Estimates of the scores from a copy of the dictionary in 8 bits, an eighth as much to read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numerics.arrays import Array

from .kernels import allocating_kernel, dot, inner_kernel, signed_power
from .panel import WIDTH, panel_products

Singles = NDArray[np.float32]


class Columns(NamedTuple):
    """Entry i of atom j is `entries[i * down + j * across]`. One kernel serves either order."""

    entries: Array
    n: int
    down: int
    across: int


class Codes(NamedTuple):
    """Each atom of norm 1 is its grain times its code, but for an error of norm at most `loss`."""

    panels: NDArray[np.int8]
    grains: Singles
    loss: float
    reach: float  # the largest Euclidean norm that an atom can have


@inner_kernel
def copy_tile(columns: Columns, first: int, tile: Array) -> None:
    """Copy the atoms from `first` on into the columns of `tile`, reading memory in order."""
    entries, n, down, across = columns
    width = tile.shape[1]
    if across == 1:
        for i in range(n):
            row = entries[i * down + first :]
            for j in range(width):
                tile[i, j] = row[j]
        return
    for left in range(0, width, 8):
        for i in range(n):
            for j in range(left, min(left + 8, width)):
                tile[i, np.uint64(j)] = entries[np.uint64(i * down + (first + j) * across)]


@allocating_kernel
def encode(
    columns: Columns, p: float, panels: NDArray[np.int8], grains: Singles, lengths: Array,
    losses: Array, room: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Fill in panels `start` to `stop`. A non-finite atom gets a length of NaN."""
    n, pairs = columns.n, panels.shape[1]
    work = np.empty((5, WIDTH))
    peaks, factors, totals, misses, powered = work[0], work[1], work[2], work[3], work[4]
    for panel in range(start, stop):
        first = panel * WIDTH
        width = min(WIDTH, len(lengths) - first)
        tile = room[: 2 * pairs * width].reshape(2 * pairs, width)
        for j in range(width):
            peaks[j], totals[j], misses[j], tile[-1, j] = 1e-300, 0.0, 0.0, 0.0
        copy_tile(columns, first, tile)
        for i in range(pairs):
            for j in range(width):
                peaks[j] = max(peaks[j], abs(tile[2 * i, j]), abs(tile[2 * i + 1, j]))
        for j in range(width):
            factors[j] = 1 / peaks[j]
        for i in range(pairs):
            upper, lower, code = tile[2 * i], tile[2 * i + 1], panels[panel, i]
            for j in range(width):
                x, y = upper[j] * factors[j], lower[j] * factors[j]
                a, b = np.rint(127 * x), np.rint(127 * y)
                code[2 * j], code[2 * j + 1] = np.int32(a), np.int32(b)
                misses[j] += (127 * x - a) ** 2 + (127 * y - b) ** 2
                totals[j] += x * x + y * y
        if p != 2:
            for j in range(width):
                totals[j] = 0.0
            for i in range(n):
                row = tile[i]
                for j in range(width):
                    row[j] *= factors[j]
                signed_power(row, p, powered)
                for j in range(width):
                    totals[j] += row[j] * powered[j]
        for j in range(width):
            length = np.sqrt(totals[j]) if p == 2 else totals[j] ** (1 / p)
            lengths[first + j] = peaks[j] * length if length != 0 else 1.0
            grains[first + j] = grain = peaks[j] / lengths[first + j] / 127
            losses[first + j] = np.sqrt(misses[j]) * grain


@inner_kernel
def estimate_from_codes(
    codes: Codes, direction: Array, levels: NDArray[np.int16], sums: NDArray[np.int32],
    estimates: Singles, start: int, stop: int, backward: bool,
) -> float:  # fmt: skip
    """Estimate the scores in panels `start` to `stop`, and return a bound on the error.

    Going `backward` every other time begins with what is still in the cache.
    """
    n = len(direction)
    size = min(32000.0, 2.0**30 / (128 * np.sqrt(n)))  # levels fit 16 bits, and their sums 32
    length: float = np.sqrt(dot(direction, direction)) + 1e-300
    factor, unit = size / length, np.float32(length / size)
    for i in range(n):
        levels[i] = np.int32(np.rint(direction[i] * factor))
    for count in range(start, stop):
        panel = start + stop - 1 - count if backward else count
        panel_products(codes.panels[panel], levels, sums)
        grains, scores = codes.grains[panel * WIDTH :], estimates[panel * WIDTH :]
        for j in range(len(sums)):
            scores[j] = np.float32(sums[j]) * grains[j] * unit
    rounding: float = np.sqrt(n) / (2 * size) + 1e-6
    return length * (codes.loss + (codes.reach + codes.loss) * rounding) + 1e-37
