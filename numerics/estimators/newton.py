"""Compiled Newton's method for the logistic loss, which also tells when a minimiser exists.

Write z_i = b_i a_i, m_i = <z_i, x>, q_i = 1/(1 + exp(m_i)). The Newton step d satisfies
sum_i q_i (1 - (1 - q_i) <z_i, d>) z_i = 0. If it moves no margin by as much as 1, this is a
vanishing combination of the z_i with positive weights, so no direction separates them and the
minimiser exists. If instead every margin is positive, x itself separates them.
"""

import math

import numpy as np

from numerics.arrays import Array, Indices, compiled
from numerics.estimators.gram import REORDER, Integers, add_gram, factor, solve

# FAILED: no convergence. STATIONARY: converged, without proof that a minimiser exists.
FAILED, STATIONARY, EXISTS, SEPARATED = range(4)
PROOF_UP_TO = 1e9  # the condition of the Hessian below which rounding cannot fake the proof


@compiled(fastmath={"contract"}, error_model="numpy")
def weigh(margins: Array, q: Array, roots: Array) -> None:
    """Fill in q = 1/(1 + exp(m)) and sqrt(q(1 - q)), without overflow.

    The exponential is written out because the compiler cannot vectorise a call to the C library.
    """
    for i in range(len(margins)):
        t = -0.5 * min(abs(margins[i]), 640.0)
        k = np.floor(t * 1.4426950408889634 + 0.5)
        r = (t - k * 0.6931471803691238) - k * 1.9082149292705877e-10  # log 2, in two parts
        # exp(t) = top / bottom, by the Padé approximant of degree 6, which errs by 2e-19.
        square = r * r
        even = 665280 + square * (75600 + square * (840 + square))
        odd = r * (332640 + square * (10080 + square * 42))
        power = np.int64((np.int32(k) + 1023) << 52).view(np.float64)
        top, bottom = (even + odd) * (power if t > -320.0 else 0.0), even - odd
        share = 1 / (top * top + bottom * bottom)
        q[i] = (top * top if margins[i] > 0 else bottom * bottom) * share
        roots[i] = top * bottom * share


@compiled(fastmath=REORDER)
def block_loss(margins: Array, q: Array, rows: int) -> float:
    """The sum of log(1 + exp(-m)) over at most 1000 rows, with one logarithm."""
    product, linear = 1.0, 0.0
    for i in range(rows):
        product *= 0.5 + abs(q[i] - 0.5)  # the larger of q and 1 - q
        linear += abs(margins[i]) - margins[i]
    return linear / 2 - math.log(product)


@compiled(fastmath=REORDER)
def _derivatives(
    Z: Array, n: int, margins: Array, descent: Array, hessian: Array, work: Array, ints: Integers
) -> float:
    """Fill in minus the gradient and the Hessian, and return the loss."""
    blocks, p, length = Z.shape
    q, roots, weighted = work[p], work[p + 1], work[:p]
    descent.fill(0.0)
    hessian.fill(0.0)
    loss = 0.0
    for k in range(blocks):
        weigh(margins[k], q, roots)
        loss += block_loss(margins[k], q, min(length, n - k * length))
        for j in range(p):
            total = 0.0
            for i in range(length):
                total += Z[k, j, i] * q[i]
            for i in range(length):
                weighted[j, i] = Z[k, j, i] * roots[i]
            descent[j] += total
        add_gram(weighted, hessian, ints)
    return loss


@compiled(fastmath=REORDER)
def _move(
    Z: Array, step: Array, tolerance: float, x: Array, margins: Array, change: Array
) -> tuple[int, int, int]:
    """Add `step` to x. Counts the margins that moved at all, that moved far, and are positive."""
    blocks, p, length = Z.shape
    moved = far = positive = 0
    for j in range(p):
        x[j] += step[j]
    for k in range(blocks):
        change.fill(0.0)
        for j in range(p):
            coefficient = step[j]
            for i in range(length):
                change[i] += Z[k, j, i] * coefficient
        for i in range(length):
            margins[k, i] = margin = margins[k, i] + change[i]
            moved += abs(change[i]) > tolerance * (1 + abs(margin))
            far += abs(change[i]) > 0.5
            positive += margin > 0
    return moved, far, positive


@compiled()
def _separates(A: Array, signs: Array, x: Array) -> bool:
    """Whether every margin is positive by much more than rounding."""
    for i in range(len(A)):
        margin = size = 0.0
        for j in range(len(x)):
            margin += A[i, j] * x[j]
            size += abs(A[i, j] * x[j])
        if not signs[i] * margin > 1e-12 * size:
            return False
    return True


@compiled(error_model="numpy")
def newton_each(
    A: Array,
    which: Indices,
    signs: Array,
    length: int,
    iterations: int,
    worst_condition: float,
    precision: float,
    x: Array,
    losses: Array,
    status: Indices,
) -> None:
    """Minimise the loss from 0 for each signs[k], on the design A[which[k]]."""
    n, p = A.shape[1:]
    blocks = (n + length - 1) // length
    Z, margins = np.zeros((blocks, p, length)), np.empty((blocks, length))
    hessian, work, small = np.empty((p, p)), np.empty((p + 2, length)), np.empty((2, p))
    step, descent, integers = np.empty(p), np.empty(p), np.empty(3, np.int32)
    for member in range(len(signs)):
        design, estimate = A[which[member]], x[member]
        for k in range(blocks):
            rows, labels = design[k * length : (k + 1) * length], signs[member, k * length :]
            for i in range(len(rows)):
                for j in range(p):
                    Z[k, j, i] = rows[i, j] * labels[i]
        estimate.fill(0.0)
        margins.fill(0.0)
        status[member], best, far = FAILED, np.inf, 0
        for _ in range(iterations):
            loss = _derivatives(Z, n, margins, descent, hessian, work, integers)
            # A step that moves no margin far is sure to descend. Any other is halved until it does.
            if far and not loss <= best + 1e-13 * n:
                for j in range(p):
                    step[j] /= 2
                    descent[j] = -step[j]
                _move(Z, descent, 1.0, estimate, margins, work[p])
                continue
            condition = factor(hessian, p, small, integers)
            if not condition < worst_condition:
                break
            best, losses[member] = loss, loss - solve(hessian, descent) / 2
            for j in range(p):
                step[j] = descent[j]
            # The error after a step is the square of the step, until rounding sets a floor.
            tolerance = max(precision, 1e-16 * condition)
            moved, far, positive = _move(Z, step, tolerance, estimate, margins, work[p])
            if positive == n and _separates(design, signs[member], estimate):
                status[member] = SEPARATED
                break
            if moved == 0:
                status[member] = EXISTS if far == 0 and condition < PROOF_UP_TO else STATIONARY
                break
