"""Run with: theorems report johnson_lindenstrauss.py -o report"""

import numpy as np

from theorems import claim


@claim(
    "P(distortion >= eps) <= n*(n - 1)*exp(-k*(eps^2/4 - eps^3/6))",
    n=range(2, 9),
    k=range(1, 129),
    eps=(0.1, 0.99),
    near_misses={
        "no union bound": "2*exp(-k*(eps^2/4 - eps^3/6))",
        "twice the exponent": "n*(n - 1)*exp(-k*eps^2/2)",
    },
    work=0.25,
    plot="k",
)
def johnson_lindenstrauss(rng, n, k, size):
    """A Gaussian map into `k` dimensions nearly keeps the distances between `n` points.

    The distortion is the largest relative change of a squared distance. The points are the
    corners of a simplex, and the bound is that of Dasgupta and Gupta (2003).
    """
    # The map sends the i-th unit vector to its i-th column.
    images = rng.standard_normal((size, n, k)) / np.sqrt(k)
    gram = images @ images.transpose(0, 2, 1)
    i, j = np.triu_indices(n, 1)
    squared_distances = gram[:, i, i] + gram[:, j, j] - 2 * gram[:, i, j]
    return abs(squared_distances / 2 - 1).max(axis=1)
