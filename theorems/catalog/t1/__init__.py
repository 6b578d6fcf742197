"""T1: the L_2 norm is discretized over a class at the rate of its entropy numbers."""

from theorems import Theorem

from . import beyond, exhibits, points, rates

THEOREM = Theorem(
    id="t1",
    title="T1: sampling discretization with absolute error",
    statement=(
        r"Let $er_m(W)$ be the infimum, over points $\xi^1, \dots, \xi^m$, of "
        r"$\sup_{f \in W} |\int f^2 d\mu - \frac{1}{m}\sum_j f(\xi^j)^2|$. Then "
        r"$$er_m(W) \le C(M, r, b)\, m^{-r} (\log(m+1))^b.$$ The same holds for the mean error "
        r"of independent points drawn from $\mu$, with "
        r"$C = M^2/(\log 2)^b + 13M/(1 - 2^{r - 1/2})$ whatever $\mu$ is. With $b = 0$, T1 "
        r"fails for every $r \ge 1/2$."
    ),
    hypotheses=[
        r"$\mu$ is a probability measure, and $W$ a class of continuous real functions with "
        r"$|f| \le M$.",
        r"In the uniform norm, $\varepsilon_n(W) \le n^{-r}(\log(n+1))^b$ for all $n \ge 1$.",
        r"$0 < r < 1/2$ and $b \ge 0$.",
    ],
    source="Temlyakov (2018, 2022), as stated in his “Some mathematical problems related to "
    "artificial intelligence” (2024). The constant and the counterexamples are derived here, "
    "without the papers, and no novelty is claimed for them.",
    claims=[
        rates.rate,
        points.attained,
        points.unbeaten,
        points.upper,
        points.lower,
        points.optimal,
        rates.entropy,
        rates.explicit,
        rates.random_rate,
        rates.random_points,
        beyond.waves_entropy,
        beyond.fejer,
        beyond.waves,
        beyond.above_half,
        beyond.signs,
        beyond.at_half,
    ],
    remarks=[
        r"The experiments use cascade classes: all sums $\sum_j u_j$, where $u_j$ is constant on "
        r"the dyadic cells of level $j$ and $|u_j| \le b_j = c\, 2^{-jr}(j+1)^b$. They are "
        r"continuous on the Cantor set. Write $R_j = \sum_{i \ge j} b_i$, so that a cascade has "
        r"$M = R_0$. The depth is infinite, since a shallow tree would fake a faster rate.",
        r"The roots of a cascade are the functions $f = \sqrt{1/4 + R_0 + g}$, for $g$ in the "
        r"cascade. They are no farther apart than the $g$, so they meet the hypothesis too, and "
        r"$f^2$ is linear in $g$. Hence any points err by exactly $\sum_j 2 b_j \tau_j$, where "
        r"$\tau_j$ is their total variation distance from $\mu$ on the cells of level $j$. For "
        r"Lebesgue measure, van der Corput's points make every $\tau_j$ least at once. With "
        r"$s_j$ the remainder of $m$ on division by $2^j$, "
        r"$$er_m = \sum_j 2 b_j \frac{s_j (2^j - s_j)}{2^j m}.$$ That has the order "
        r"$m^{-r} \log^b m$, so T1 is sharp. The rates are judged on the roots because a cascade "
        r"itself nears its rate only like $1 - m^{-r}$, too slowly to judge when $r$ is small.",
        r"In a cascade itself, two points that first part at level $j$ differ in $f^2$ by at most "
        r"$w_j = M^2 - (M - 2R_j)_+^2$. Matching $\mu$ with the points inside the smallest cells "
        r"possible bounds the error by $\sum_j \tau_j (w_j - w_{j+1})$. The member that is $M$ at "
        r"the points and as low as it may be elsewhere errs by the same sum, with the empty cells' "
        r"mass for $\tau_j$. For $2^k$ equally spaced points the sums agree, and no $2^k$ points "
        r"leave less empty. So $er_{2^k} = \sum_{j > k} 2^{k-j} w_j$.",
        r"The talk asks whether T1 holds for $r \ge 1/2$. For $r > 1/2$ take the waves: 1, and all "
        r"$1 \pm a_k \cos 2\pi kx$ and $1 \pm a_k \sin 2\pi kx$, with $a_k = (\log_2 4k)^{-r}$. "
        r"They have $\varepsilon_n \le n^{-r}$ and "
        r"$er_m \ge m^{-1/2}(\log_2 8m)^{-r}$. No power of a logarithm repairs that.",
        r"For $r = 1/2$ and each power of two $m \ge 128$, some class has $M \le 2$, "
        r"$\varepsilon_n \le n^{-1/2}$ and $er_m \ge \log_2(m/(2\log_2 3m))/(29\sqrt{m})$. The "
        r"proof is the derivation of t1.signs: its arithmetic is checked by machine, and its "
        r"probability is argued in words. Chaining loses no more than this one logarithm. The "
        r"class depends on $m$, which is enough to rule out a constant $C(M, r, b)$.",
    ],
    exhibits=[
        exhibits.best_points,
        exhibits.any_measure,
        exhibits.slow_slopes,
        exhibits.at_one_half,
    ],
)
