"""Compiled kernels that find the atom of largest score |<direction, atom>|.

Reading the dictionary is the cost of a greedy step. So scores are first estimated from a
compact copy, with a guaranteed bound on their error, and only the few atoms that could
still win are scored in full precision. The choice never depends on the estimates.
"""

import numpy as np
from numpy.typing import NDArray

from numerics.arrays import Array, Indices

from .chebyshev import signed_power
from .integer_dot import integer_dot
from .loop import Mask
from .orthogonal import ROUNDING, allocating_kernel, dot, kernel

Singles = NDArray[np.float32]
Codes = NDArray[np.int8]
Shorts = NDArray[np.int16]
TILE = 64
GRAM_SCALE = 32000.0  # inner products between atoms are stored as multiples of its inverse


@allocating_kernel
def encode(
    columns: Array, p: float, units: Array, lengths: Array, codes: Codes, grains: Singles,
    losses: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Fill in atoms `start` to `stop`: column = length * unit, and unit = grain * code
    but for an error whose Euclidean norm is the loss. A length is NaN if an entry is not finite.
    """
    n = units.shape[1]
    powered = np.empty(n)
    for first in range(start, stop, TILE):
        last = min(first + TILE, stop)
        for top in range(0, n, 4):  # transposed in tiles that fit the cache
            for j in range(first, last):
                for i in range(top, min(top + 4, n)):
                    units[np.uint64(j), np.uint64(i)] = columns[np.uint64(i), np.uint64(j)]
        for j in range(first, last):
            unit, code = units[j], codes[j]
            # Magnitudes order as their bits do, and a maximum of integers is vectorised.
            most = np.int64(0)
            for i in range(n):
                most = max(most, np.float64(abs(unit[i])).view(np.int64))
            peak = max(float(np.int64(most).view(np.float64)), 1e-300)
            inverse = 1 / peak
            for i in range(n):
                unit[i] *= inverse
            total = dot(unit, unit) if p == 2 else signed_power(unit, p, powered)
            length = total ** (1 / p) if total != 0 else 1.0
            loss = 0.0
            for i in range(n):
                level = np.rint(127 * unit[i])
                code[i] = np.int32(level)
                loss += (127 * unit[i] - level) ** 2
                unit[i] /= length
            lengths[j], grains[j] = peak * length, 1 / (127 * length)
            losses[j] = np.sqrt(loss) / (127 * length)


@allocating_kernel
def estimate_from_codes(
    codes: Codes, grains: Singles, loss: float, reach: float, directions: Array, wanted: Mask,
    estimates: Singles, slack: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Integer inner products, with atoms whose Euclidean norms are at most `reach`."""
    n = directions.shape[1]
    levels = np.zeros(codes.shape[1], np.int16)
    size = min(32000.0, 2.0**30 / (128 * np.sqrt(n)))  # levels fit 16 bits, and their sums 32
    for t in range(len(wanted)):
        if not wanted[t]:
            continue
        direction = directions[t]
        length = np.sqrt(dot(direction, direction)) + 1e-300
        for i in range(n):
            levels[i] = np.int32(np.rint(direction[i] / length * size))
        for j in range(start, stop):
            estimates[t, j] = integer_dot(codes[j], levels) * (grains[j] * (length / size))
        slack[t] = length * (loss + (reach + loss) * (np.sqrt(n) / (2 * size) + 1e-6)) + 1e-37


@kernel
def _short(x: float) -> np.int16:
    return np.int16(np.rint(x))


@kernel
def _high(x: np.int16, y: np.int16) -> np.int16:
    """The upper half of the product, which is one instruction for sixteen pairs."""
    return np.int16(np.int32(np.int32(x) * np.int32(y)) >> 16)


@kernel
def estimate_from_gram(
    gram: Shorts, first_scores: Singles, sizes: Array, errors: Array, n: int, selected: Indices,
    weights: Array, k: int, wanted: Mask, estimates: Singles, slack: Array, sums: Shorts,
) -> int:  # fmt: skip
    """<f - sum of w_i g_i, g> = <f, g> - sum of w_i <g_i, g>, in 16-bit fixed point.

    Partial sums may wrap around, since the whole is at most the residual's norm, which fits.
    Rows in which the sum cancels too much stay `wanted`. Returns their number.
    """
    left = 0
    for t in range(len(wanted)):
        if not wanted[t]:
            continue
        w, chosen, scores, first = weights[t], selected[t], estimates[t], first_scores[t]
        spread, largest = sizes[t], 1.1 * errors[t]
        for j in range(k):
            spread, largest = spread + abs(w[j]), max(largest, 2.1 * abs(w[j]))
        grain = largest / 2**15
        slack[t] = 1.1 * (((n + 8) * 2.0**-24 + 0.5 / GRAM_SCALE) * spread + (k + 2) * grain)
        if not slack[t] <= 0.02 * errors[t]:
            left += 1
            continue
        wanted[t] = False
        inverse, factor = np.float32(1 / grain), 2**16 / (GRAM_SCALE * grain)
        middle = np.float32(k / 2)  # each term below is rounded down, by a half on average
        for i in range(len(sums)):
            sums[i] = np.int32(first[i] * inverse - middle)
        for j in range(0, k, 4):  # four rows at a time, the last repeated with weight 0
            jb, jc, jd = min(j + 1, k - 1), min(j + 2, k - 1), min(j + 3, k - 1)
            a, b, c, d = gram[chosen[j]], gram[chosen[jb]], gram[chosen[jc]], gram[chosen[jd]]
            wa, wb = _short(w[j] * factor), _short(w[jb] * factor * (jb > j))
            wc, wd = _short(w[jc] * factor * (jc > jb)), _short(w[jd] * factor * (jd > jc))
            for i in range(len(sums)):
                sums[i] -= _high(wa, a[i]) + _high(wb, b[i]) + _high(wc, c[i]) + _high(wd, d[i])
        for i in range(len(sums)):
            scores[i] = sums[i] * np.float32(grain)
    return left


@kernel
def pick(
    units: Array, directions: Array, estimates: Singles, slack: Array, errors: Array,
    weakness: float, live: Mask, selected: Indices, step: int, atoms: Array,
) -> None:  # fmt: skip
    """For each live row, the atom of least score among those with `weakness` times the best.

    Ties go to the first. A row whose best score is only rounding stops.
    """
    for t in range(len(live)):
        if not live[t]:
            continue
        direction, guesses = directions[t], estimates[t]
        most = np.int32(0)
        for j in range(len(guesses)):
            most = max(most, np.float32(abs(guesses[j])).view(np.int32))
        top = np.int32(most).view(np.float32)
        noise = ROUNDING * errors[t]
        choice, best, cut = -1, noise, np.float32(top - 2 * slack[t])
        first, last = np.int32(len(guesses)), np.int32(0)
        for j in range(len(guesses)):  # this loop is vectorised, and shortens the next
            near = abs(guesses[j]) >= cut
            first = min(first, np.int32(j if near else len(guesses)))
            last = max(last, np.int32(j if near else 0))
        for j in range(first, last + 1):
            if abs(guesses[j]) >= cut:
                score = abs(dot(units[j], direction))
                if score > best:
                    choice, best, cut = j, score, max(cut, np.float32(score - slack[t]))
        if choice < 0:
            live[t] = False
            continue
        if weakness < 1:
            # An atom that scores no more than rounding may be in the span already.
            needed = max(weakness * best, 4096 * noise)
            for j in range(len(guesses)):
                if needed - slack[t] <= abs(guesses[j]) <= best + slack[t]:
                    score = abs(dot(units[j], direction))
                    if needed <= score < best:
                        choice, best = j, score
        selected[t, step] = choice
        atom, unit = atoms[t], units[choice]
        for i in range(len(atom)):
            atom[i] = unit[i]
