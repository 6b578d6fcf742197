"""Dynamic programmes that maximise sum a_i f_i^2 + l_i f_i over values f_i on a grid.

The a_i have any signs, so the problem is not concave and a local search would not bound it.
"""

import numpy as np

from numerics.arrays import Array, Indices, compiled


@compiled()
def _widen(values: Array, spare: Array, width: int) -> None:
    """Replace values[t] by the maximum of values[t : t + width + 1].

    Doubling the window takes more passes than a queue, but each pass is vectorised.
    """
    size, done = len(values), 0
    width = min(width, size - 1)
    while done < width:
        step = min(done + 1, width - done)
        ahead = values[step:]
        for t in range(size - step):
            spare[t] = values[t] if values[t] > ahead[t] else ahead[t]
        for t in range(size - step):
            values[t] = spare[t]
        done += step


@compiled()
def tree_maximum(a: Array, l: Array, reach: Indices, grid: Array, height: int) -> float:
    """The maximum when f_i and f_k, i < k, differ by at most max(reach[i:k]) steps of the grid.

    A subtree's table gives, for each t, its best sum with all values in a window that starts
    at t. `reach` ends with an entry that exceeds the rest, and has `height` distinct values.
    """
    size = len(grid)
    stack, widths = np.empty((height + 1, size)), np.empty(height + 1, np.int64)
    spare, top = np.empty(size), 0
    for i in range(len(a)):
        table, width = stack[top], 0
        for t in range(size):
            table[t] = (a[i] * grid[t] + l[i]) * grid[t]
        while top > 0 and widths[top - 1] <= reach[i]:
            top -= 1
            _widen(table, spare, widths[top] - width)
            sibling = stack[top]
            for t in range(size):
                sibling[t] += table[t]
            table, width = sibling, widths[top]
        _widen(table, spare, reach[i] - width)
        widths[top] = reach[i]
        top += 1
    return float(stack[0, 0])


@compiled()
def chain_maxima(a: Array, l: Array, reach: Indices, grid: Array) -> Array:
    """For each value of f_-1, the maximum when f_i is within reach[i] steps of f_(i - 1)."""
    size = len(grid)
    table, mirror, spare = np.zeros(size), np.empty(size), np.empty(size)
    for i in range(len(a) - 1, -1, -1):
        for t in range(size):
            mirror[size - 1 - t] = table[t] + (a[i] * grid[t] + l[i]) * grid[t]
        _widen(mirror, spare, reach[i])
        for t in range(size):
            table[t] = mirror[size - 1 - t]
        _widen(table, spare, reach[i])
    return table
