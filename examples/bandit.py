"""Run with: theorems report bandit.py -o report"""

import numpy as np

from theorems import claim


@claim(
    "E(regret) <= 8*log(t)/gap + (1 + pi^2/3)*gap",
    gap=(0.1, 1),
    t=range(2, 501),
    along="t",
    within=(0, "gap*t"),
    near_misses={
        "no logarithm": "1/gap + (1 + pi^2/3)*gap",
        "no price for a small gap": "log(t) + (1 + pi^2/3)*gap",
    },
    work=0.05,
)
def ucb(rng, gap, size):
    """The regret of UCB1 grows like `log(t)`.

    Two Bernoulli arms have means `(1 + gap)/2` and `(1 - gap)/2`. The bound is that of Auer,
    Cesa-Bianchi and Fischer (2002).
    """
    means = np.array([[1 + gap], [1 - gap]]) / 2
    pulls = np.ones((2, size))
    wins = 1.0 * (rng.random((2, size)) < means)
    regret = [gap * pulls[1]]
    for t in range(2, 500):
        index = wins / pulls + np.sqrt(2 * np.log(t) / pulls)
        chosen = np.stack([index[0] >= index[1], index[0] < index[1]])
        pulls += chosen
        wins += chosen & (rng.random(size) < means)
        regret.append(gap * pulls[1])
    return np.stack(regret, axis=-1)
