"""The precision matrix, and the graph that its zeros draw."""

from theorems import Erratum, Theorem

from . import estimate, graph, laws, table

THEOREM = Theorem(
    id="precision",
    title="The precision estimate is the inverse sample covariance, and reveals the graph",
    statement=(
        r"Among positive definite matrices,"
        r" $$\mathrm{Tr}(\hat\Sigma\Theta) - \log\det\Theta$$"
        r" is least at $\hat\Theta = \hat\Sigma^{-1}$. For Gaussian data this is the"
        r" maximum-likelihood estimate, its mean is $\Theta n/(n - p - 1)$, and the zeros of"
        r" $\Theta$ are the pairs that are independent given the rest. For any law with a fourth"
        r" moment its error falls as $1/\sqrt{n}$."
    ),
    hypotheses=[
        r"The $n$ observations of $p$ variables are independent, with covariance $\Theta^{-1}$.",
        r"$\hat\Sigma$ is positive definite. On a given graph, or with a penalty, less will do.",
        r"The mean needs $n \ge p + 2$. Centring, $c = 1$ below, costs one observation.",
    ],
    source="Cevher, “Mathematics of Data”, lecture 2 (2019). The laws and the tests are classical.",
    claims=[
        estimate.inverse,
        estimate.printed_likelihood,
        estimate.likelihood,
        estimate.always_exists,
        estimate.existence,
        laws.bias,
        laws.law,
        laws.rate,
        graph.plain_correlation,
        graph.false_edges,
        graph.recovery,
        graph.given_graph,
        graph.penalised,
        table.fit,
    ],
    exhibits=[graph.students, table.matrix],
    errata=[
        Erratum(
            printed=r"Minus the Gaussian log-likelihood begins with $-\frac{np}{2}\log 2\pi$.",
            why="The sign is a slip. It does not move the minimiser.",
            repair=r"$+\frac{np}{2}\log 2\pi$",
            rejected=estimate.printed_likelihood,
            repaired=estimate.likelihood,
        ),
        Erratum(
            printed="The estimator is a minimiser over the positive definite matrices.",
            why=r"If $\hat\Sigma$ is singular, the objective has no lower bound.",
            repair=r"Assume that $\hat\Sigma$ is positive definite.",
            rejected=estimate.always_exists,
            repaired=estimate.existence,
        ),
        Erratum(
            printed="To find who collaborated, check whose marks are correlated.",
            why=(
                "The ends of a chain are correlated with no edge between them. The slides offer"
                " this only as a first approach."
            ),
            repair="Test partial correlations, for Gaussian data.",
            rejected=graph.plain_correlation,
            repaired=graph.false_edges,
        ),
    ],
)
