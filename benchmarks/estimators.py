"""Least squares and logistic regression against numpy, statsmodels and scikit-learn."""

from collections.abc import Iterator

import numpy as np
from harness import Comparison
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from statsmodels.api import Logit

from numerics import least_squares, logistic_mle


def _verdict(ours: float, theirs: float, floor: float) -> tuple[bool, str]:
    return bool(ours <= max(theirs, floor)), f"error {ours:.0e}, peer's {theirs:.0e}"


def _least_squares(count: int, n: int, p: int) -> Comparison:
    rng = np.random.default_rng(0)
    A = rng.normal(size=(count, n, p))
    b = A.sum(axis=-1) + rng.normal(size=(count, n))

    def stacked_qr():
        Q, R = np.linalg.qr(A)
        return np.linalg.solve(R, Q.mT @ b[..., None])[..., 0]

    def error(x):
        """The correction that a residual in extended precision asks for, on the first fits."""
        wide = A[:50].astype(np.longdouble)
        gradient = wide.mT @ (b[:50, :, None] - wide @ x[:50, :, None])
        return np.abs(np.linalg.solve(A[:50].mT @ A[:50], gradient.astype(float))).max()

    return Comparison(
        job=f"least squares, {count:,} fit{'s' * (count > 1)}, n = {n:,}, p = {p}",
        peer="stacked numpy QR",
        ours=lambda: least_squares(A, b).coefficients,
        theirs=stacked_qr,
        agreement=lambda ours, theirs: _verdict(error(ours), error(theirs), 1e-14),
        target=4,
    )


def _labelled(count: int, n: int, p: int, correlation: float = 0) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    A = rng.normal(size=(count, n, p))
    if correlation:
        lags = np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
        A = A @ np.linalg.cholesky(correlation**lags).T
    return A, (A @ rng.normal(size=p) / p**0.5 > rng.logistic(size=(count, n))).astype(float)


def _newton_error(A: np.ndarray, b: np.ndarray, x: np.ndarray) -> float:
    """The length of one more Newton step: the distance to the exact estimate."""
    chance = expit(A @ x)
    return np.abs(np.linalg.solve(A.T * (chance * (1 - chance)) @ A, A.T @ (b - chance))).max()


def _many_logistic(count: int, n: int, p: int, share: float) -> Comparison:
    A, b = _labelled(count, n, p)
    members = range(round(count * share))

    def error(x):
        return max(_newton_error(A[k], b[k], x[k]) for k in members)

    return Comparison(
        job=f"logistic MLE, {count:,} fits, n = {n:,}, p = {p}",
        peer="statsmodels",
        ours=lambda: logistic_mle(A, b).coefficients,
        theirs=lambda: [Logit(b[k], A[k]).fit(disp=False).params for k in members],
        agreement=lambda ours, theirs: _verdict(error(ours), error(theirs), 1e-14),
        target=100,
        share=share,
    )


def _tall_logistic(n: int, p: int, *, sort: bool = False, correlation: float = 0) -> Comparison:
    (A,), (b,) = _labelled(1, n, p, correlation)
    if sort:
        A, b = A[np.argsort(b)], np.sort(b)
    solver = (
        "newton-cholesky" if correlation else "lbfgs"
    )  # the fastest of its solvers, in each case
    # Asked for the ten digits that we deliver; L-BFGS stops short of them by itself.
    peer = LogisticRegression(C=np.inf, fit_intercept=False, solver=solver, tol=1e-10)
    return Comparison(
        job=f"logistic MLE, n = {n:,}, p = {p}, rows {'sorted by label' if sort else 'as drawn'}"
        + (", correlated columns" if correlation else ""),
        peer=f"scikit-learn, {solver}",
        ours=lambda: logistic_mle(A, b).coefficients,
        theirs=lambda: peer.fit(A, b).coef_[0],
        agreement=lambda ours, theirs: _verdict(
            _newton_error(A, b, ours), _newton_error(A, b, theirs), 1e-10
        ),
        target=4,
    )


def comparisons() -> Iterator[Comparison]:
    yield _least_squares(10_000, 100, 8)
    yield _least_squares(100_000, 12, 3)
    yield _least_squares(100, 1000, 40)
    yield _least_squares(1, 200_000, 50)
    yield _least_squares(1, 3000, 500)
    yield _many_logistic(5000, 200, 5, share=0.05)
    yield _many_logistic(20_000, 60, 2, share=0.01)
    yield _many_logistic(200, 2000, 20, share=0.25)
    yield _tall_logistic(200_000, 50)
    yield _tall_logistic(200_000, 50, sort=True)
    yield _tall_logistic(200_000, 50, correlation=0.8)
    yield _tall_logistic(1_000_000, 5)
    yield _tall_logistic(20_000, 200)
    yield _tall_logistic(20_000, 200, correlation=0.8)
    yield _tall_logistic(20_000, 500)
