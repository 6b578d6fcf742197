"""The ridge function r(w.x) closest to given values, with r a polynomial or a cubic spline."""

from dataclasses import dataclass, replace

import numpy as np

from numerics.arrays import Array

CANDIDATES = 24  # random directions that are screened
POLISHED = 3  # of all the candidates, how many start a descent
RANK_CUTOFF = 1e-10


@dataclass(frozen=True)
class Ridge:
    """r(z) at z = direction . x. Outside the range of the data, r follows its tangent."""

    direction: Array
    degree: int
    knots: Array
    coefficients: Array
    reach: tuple[float, float]

    def __call__(self, x: Array) -> Array:
        z = x @ self.direction
        inside = np.clip(z, *self.reach)
        basis, slopes = _basis(inside, self.degree, self.knots)
        return basis @ self.coefficients + (z - inside) * (slopes @ self.coefficients)

    def times(self, factor: float, *, plus: float = 0) -> "Ridge":
        coefficients = self.coefficients * factor
        coefficients[0] += plus
        return replace(self, coefficients=coefficients)


def best_ridge(
    x: Array,
    y: Array,
    mass: Array,
    freedom: int,
    rng: np.random.Generator,
    *,
    start: Ridge | None = None,
) -> Ridge:
    """Search the directions, for x of mean 0 and covariance I, and y != 0.

    r has `freedom` parameters beside its constant: it is a polynomial of that degree up to 3,
    and beyond that a cubic spline with knots at quantiles. Given a `start`, the search descends
    from it alone, and ends no worse.
    """
    mean = float(mass @ y)  # an offset would drown the gains that steer the search
    scale = np.abs(y - mean).max() or 1.0
    problem = _Problem(x, (y - mean) / scale, np.sqrt(mass), freedom)
    if start is not None:
        return problem.descend(start)[1].times(scale, plus=mean)
    # The best directions for a line and, for Gaussian x, for a parabola; then the axes, and chance.
    centred = mass * problem.y
    curved = np.linalg.eigh((x.T * centred) @ x).eigenvectors.T
    random = rng.standard_normal((CANDIDATES, x.shape[1]))
    candidates = np.vstack([centred @ x, curved, np.eye(x.shape[1]), random])
    screened = sorted((problem.fit(w) for w in candidates if w @ w > 0), key=lambda fit: fit[0])
    polished = (problem.descend(ridge) for _, ridge in screened[:POLISHED])
    return min(polished, key=lambda fit: fit[0])[1].times(scale, plus=mean)


@dataclass(frozen=True)
class _Problem:
    x: Array
    y: Array
    root: Array  # of the weights
    freedom: int

    def fit(self, w: Array, knots: Array | None = None) -> tuple[float, Ridge]:
        """The least squared error along w, and the ridge function that has it."""
        return self._solve(w, knots)[:2]

    def descend(self, ridge: Ridge) -> tuple[float, Ridge]:
        """Turn the direction. The knots stay put, so the error is smooth and never rises."""
        from scipy.optimize import minimize

        def objective(w: Array) -> tuple[float, Array]:
            error, _, gradient = self._solve(w, ridge.knots)
            return error, gradient

        options = {"maxiter": 200, "ftol": 1e-15, "gtol": 1e-12}
        found = minimize(objective, ridge.direction, jac=True, method="L-BFGS-B", options=options)
        return self.fit(found.x, ridge.knots)

    def _solve(self, w: Array, knots: Array | None) -> tuple[float, Ridge, Array]:
        length = np.linalg.norm(w)
        direction = w / length
        z = self.x @ direction
        degree = min(self.freedom, 3)
        if knots is None:
            knots = np.quantile(z, np.linspace(0, 1, self.freedom - degree + 2)[1:-1])
        basis, slopes = _basis(z, degree, knots)
        weighted = basis * self.root[:, None]
        coefficients = np.linalg.lstsq(weighted, self.y * self.root, rcond=RANK_CUTOFF)[0]
        residual = self.y * self.root - weighted @ coefficients
        # The coefficients are optimal, so their own movement adds nothing to the gradient.
        gradient = -2 * (residual * self.root * (slopes @ coefficients)) @ self.x
        gradient -= direction * (direction @ gradient)
        ridge = Ridge(direction, degree, knots, coefficients.astype(float), (z.min(), z.max()))
        return float(residual @ residual), ridge, gradient / length


def _basis(z: Array, degree: int, knots: Array) -> tuple[Array, Array]:
    """Powers and truncated cubes, and their derivatives."""
    powers = np.vander(z, degree + 1, increasing=True)
    # Each cube faces the nearer end of the data, which keeps the columns far from dependent.
    side = np.where(knots < 0, -1.0, 1.0)
    past = np.maximum((z[:, None] - knots) * side, 0)
    squares = past * past
    slopes = [np.zeros((len(z), 1)), powers[:, :-1] * np.arange(1, degree + 1), 3 * side * squares]
    return np.hstack([powers, squares * past]), np.hstack(slopes)
