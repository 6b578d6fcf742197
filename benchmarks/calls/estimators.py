"""A call of every public function of `numerics.estimators`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from numerics import estimators as e


def calls(size: int) -> dict[str, Callable[[], Any]]:
    rng = np.random.default_rng(0)
    n, p, count, d, N = [(40, 3, 10, 4, 20), (100_000, 30, 5000, 150, 10**6)][size]
    A, x = rng.normal(size=(n, p)), rng.normal(size=p) / p**0.5
    y = A @ x + rng.logistic(size=n)
    b, fortran, single = y > 0, np.asfortranarray(A), A.astype(np.float32)
    repeated, close = (np.column_stack([A, A[:, 0] + gap * y[::-1]]) for gap in (0, 1e-7))
    flagged = np.column_stack([A, b & (np.arange(n) % 5 == 0)])
    many, responses = rng.normal(size=(count, 30, 4)), rng.normal(size=(count, 30))
    deficient, discrete = many[..., [0, 1, 2, 2]], rng.integers(-1, 2, (count, 30, 4))
    labels = 2 * discrete.sum(axis=-1) > rng.logistic(size=(count, 30))
    X = rng.normal(size=(10 * d, d))
    X[:, 1:] += X[:, :-1] / 2
    S, path = X.T @ X / len(X), [(j, j + 1) for j in range(d - 1)]
    tame, Z = slice(2000), (A * np.sign(y)[:, None])[:2000]
    return {
        "least_squares": lambda: e.least_squares(A, y).unique,
        "least_squares, Fortran order": lambda: e.least_squares(fortran, y),
        "least_squares, a repeated column": lambda: e.least_squares(repeated, y),
        "least_squares, two close columns": lambda: e.least_squares(close, y),
        "least_squares, a batch": lambda: e.least_squares(many, responses),
        "least_squares, a batch of deficient rank": lambda: e.least_squares(deficient, responses),
        "logistic_mle": lambda: e.logistic_mle(A, b),
        "logistic_mle, float32": lambda: e.logistic_mle(single, b),
        "logistic_mle, a repeated column": lambda: e.logistic_mle(repeated, b),
        "logistic_mle, separated": lambda: e.logistic_mle(A, A @ x > 0),
        "logistic_mle, quasi-separated": lambda: e.logistic_mle(flagged, b),
        "logistic_mle, a batch": lambda: e.logistic_mle(many, responses > 0),
        "logistic_mle, a batch with ties": lambda: e.logistic_mle(discrete, labels),
        "logistic_loss": lambda: e.logistic_loss(A, b, x),
        "logistic_gradient": lambda: e.logistic_gradient(A, b, x),
        "logistic_information": lambda: e.logistic_information(A, x),
        "sigmoid": lambda: e.sigmoid(A),
        "classify": lambda: e.classify(A, x),
        "gaussian_log_density": lambda: e.gaussian_log_density(A, x, np.eye(p) + 1),
        "precision_loss": lambda: e.precision_loss(S, np.eye(d) + 1),
        "precision_mle": lambda: e.precision_mle(X),
        "precision_mle, a batch": lambda: e.precision_mle(many),
        "precision_mle, a singular batch": lambda: e.precision_mle(deficient),
        "precision_mle, on a path": lambda: e.precision_mle(X, edges=path),
        "recover_graph": lambda: e.recover_graph(X),
        "recover_graph, a batch": lambda: e.recover_graph(many),
        "miss_probability": lambda: e.miss_probability(n, p, 3 / n**0.5),
        "sparse_precision": lambda: e.sparse_precision(X, 0.1),
        "binomial_mle": lambda: e.binomial_mle(np.arange(N), N),
        "binomial_law": lambda: e.binomial_law(N, 0.3),
        "binomial_tail": lambda: e.binomial_tail(N, 0.3, N**-0.5),
        "rivals.gaussian_minimum": lambda: e.rivals.gaussian_minimum(A[tame], y[tame]),
        "rivals.neuron_minimum": lambda: e.rivals.neuron_minimum(A[tame], y[tame], np.tanh),
        "rivals.binomial_minimiser": lambda: e.rivals.binomial_minimiser(N // 3, N),
        "rivals.logistic_minimum": lambda: e.rivals.logistic_minimum(Z),
        "rivals.is_separable": lambda: e.rivals.is_separable(Z[:500]),
        "rivals.precision_minimum": lambda: e.rivals.precision_minimum(S[:15, :15]),
    }
