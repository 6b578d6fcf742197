"""Run with: theorems report sgd.py -o report"""

import numpy as np

from theorems import claim


@claim(
    "E(distance^2) <= (kappa^2*R^2 + t*sigma^2/mu^2)/(t + kappa)^2",
    mu=(0.1, 1),
    L=(1, 10),
    R=(0.1, 10),
    sigma=(0.1, 10),
    bend=(0, 1),
    where="kappa = L/mu",
    along="t",
    near_misses={
        "less noise": "(kappa^2*R^2 + 0.8*t*sigma^2/mu^2)/(t + kappa)^2",
        "linear convergence": "R^2*exp(-t/kappa) + t*sigma^2/mu^2/(t + kappa)^2",
    },
    work=0.1,
)
def sgd(rng, mu, L, R, sigma, bend, size):
    """SGD with steps `1/(L + mu*t)` converges like `1/t`.

    The objective `mu*x^2/2 + bend*(L - mu)*log(cosh(x))` has curvature between `mu` and `L`.
    The start is `R` from its minimum, and the gradients carry noise of variance `sigma^2`.
    """
    x = np.full(size, R)
    path = [x]
    for t in range(1, 129):
        gradient = mu * x + bend * (L - mu) * np.tanh(x) + sigma * rng.standard_normal(size)
        x = x - gradient / (L + mu * t)
        path.append(x)
    return abs(np.stack(path, axis=-1))
