"""How far a Lipschitz function on [0, 1] can be from the broken line through its samples."""

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, finite_array


def fill_distance(x: ArrayLike) -> Array:
    """The greatest distance from a point of [0, 1] to the nearest x. Leading axes are batches."""
    points = np.sort(_points(x))
    ends = np.maximum(points[..., 0], 1 - points[..., -1])
    distance: Array = np.maximum(ends, np.diff(points).max(axis=-1, initial=0) / 2)
    return distance


def worst_recovery_error(x: ArrayLike, y: ArrayLike, fitted: ArrayLike, lipschitz: float) -> float:
    """The supremum of |f(t) - g(t)| over t, and over all Lipschitz f with f(x_i) = y_i.

    g is the broken line through (x_i, fitted_i), level beyond the outer points. Such f fill the
    region between two envelopes, whose corners are where the distance from g is greatest.
    """
    points, values, line = _points(x), finite_array(y, "y"), finite_array(fitted, "fitted")
    if not points.shape == values.shape == line.shape == (points.size,):
        shapes = f"{points.shape}, {values.shape} and {line.shape}"
        raise InputError(f"x, y and fitted must be vectors of one length, got shapes {shapes}")
    if not 0 < lipschitz < np.inf:
        raise InputError(f"lipschitz must be positive and finite, got {lipschitz}")
    order = np.argsort(points)
    points, values, line = points[order], values[order], line[order]
    gaps, rises = np.diff(points), np.diff(values)
    excess = np.abs(rises) - lipschitz * gaps
    if excess.max(initial=0) > 1e-12 * (lipschitz + np.abs(values).max()):
        at = excess.argmax()
        raise InputError(
            f"no function with Lipschitz constant {lipschitz} fits: y changes by "
            f"{rises[at]:.6g} between x = {points[at]:.6g} and x = {points[at + 1]:.6g}"
        )
    outer = np.abs(values - line)[[0, -1]] + lipschitz * np.array([points[0], 1 - points[-1]])
    errors = [outer, np.abs(values - line)]
    for slope in (lipschitz, -lipschitz):
        run = (gaps + rises / slope) / 2
        corners = values[:-1] + slope * run
        errors.append(np.abs(corners - np.interp(points[:-1] + run, points, line)))
    return float(np.concatenate(errors).max())


def _points(x: ArrayLike) -> Array:
    points = finite_array(x, "x", min_axes=1)
    if not points.size:
        raise InputError("x must hold at least one point")
    if points.min() < 0 or points.max() > 1:
        raise InputError(f"x must lie in [0, 1], but reaches from {points.min()} to {points.max()}")
    return points
