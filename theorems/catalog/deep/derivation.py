"""Why the claims on deep networks hold."""

from theorems import steps

PARAMETERS = [
    steps.Cite(
        "c[1] == s*d + s", "`c[k]` counts the parameters of k layers; first come `A_1` and `b_1`"
    ),
    steps.Cite("c[k+1] == c[k] + s^2 + s", "each later layer", for_all="k", given="k >= 1"),
    steps.Induction("c[k] == s*d + (k - 1)*s^2 + k*s", "add the layers", on="k", start=1),
    steps.Cite("count == c[n] + s", "the output vector"),
    steps.Follows("count == s*d + (n - 1)*s^2 + (n + 1)*s"),
]

PIECES = [
    steps.Cite(
        "p[0] == 1 and count <= p[n]",
        "the switches of the first k layers cut the line into `p[k]` pieces",
    ),
    steps.Cite(
        "p[k+1] <= (s + 1)*p[k]",
        "on a piece, each of the s new units has an affine input, so it switches at most once",
        for_all="k",
        given="k >= 0",
    ),
    steps.Induction("p[k] <= (s + 1)^k", "multiply the layers", on="k"),
    steps.Follows("count <= (s + 1)^n", "take k = n"),
]

SQUARE = [
    steps.Define("chord(a, b, x) = (a + b)*x - a*b", "the line that meets the parabola at a and b"),
    steps.Follows(
        "chord(a, a + h, x) - h^2/4*(2*(x - a)/h) == chord(a, a + h/2, x) and "
        "chord(a, a + h, x) - h^2/4*(2*(a + h - x)/h) == chord(a + h/2, a + h, x)",
        "subtracting a tent of height `h^2/4` from a chord of length h leaves its two halves' "
        "chords",
        for_all="a, h, x",
        given="h > 0",
    ),
    steps.Argue(
        "The k-fold tent map has one tent on each cell of length `h = 2^(1 - k)`, and layer k "
        "subtracts `4^(-k) = h^2/4` times it. So the network is made of the chords of length "
        "`2^(-n)`."
    ),
    steps.Follows(
        "0 <= chord(a, a + h, x) - x^2 <= chord(a, a + h, a + h/2) - (a + h/2)^2",
        "a chord is furthest from the parabola at its middle",
        for_all="a, h, x",
        given="a <= x <= a + h",
        name="middle",
    ),
    steps.Cite(
        "error == abs(chord(c, c + w, z) - z^2) and c <= z <= c + w and w == 2^(-n)",
        "the supremum is reached at some point z, in the cell from c to c + w",
        name="worst",
    ),
    steps.Cite(
        "error >= chord(c, c + w, c + w/2) - (c + w/2)^2",
        "it is at least the error at the middle",
        name="least",
    ),
    steps.Follows("error == w^2/4", using=["middle: a = c, h = w, x = z", "worst", "least"]),
    steps.Follows("error == 4^(-n - 1)"),
]

ONE_LAYER = [
    steps.Cite(
        "h >= 1/(s + 1)",
        "s units make at most s + 1 pieces, so on some interval from a to a + h the network is a "
        "line `A*x + B`",
    ),
    steps.Define("gap(x) = x^2 - A*x - B"),
    steps.Cite(
        "error >= gap(a) and error >= gap(a + h) and error >= -gap(a + h/2)",
        "the supremum is at least the error at the ends and at the middle",
    ),
    steps.Follows("error >= h^2/8", "the second difference of the gap is `h^2/2`", name="three"),
    steps.Follows("error >= 1/(8*(s + 1)^2)"),
]

CONVEX_IN_OUTPUT = [
    steps.Let(
        {"Y": "N x s", "y": "vector N", "u": "vector s", "v": "vector s"},
        "the last layer at the N points, and the data, both over `sqrt(N)`; two output vectors",
    ),
    steps.Cite(
        "first == norm(Y*u - y)^2 and second == norm(Y*v - y)^2 and "
        "between == norm(Y*((1 - t)*u + t*v) - y)^2",
        "the network is linear in its output vector",
    ),
    steps.Follows(
        "between == (1 - t)*first + t*second - t*(1 - t)*norm(Y*(u - v))^2", "expand the squares"
    ),
    steps.Follows("between <= (1 - t)*first + t*second"),
]

LEAST_SQUARES = [
    steps.Let({"A": "m x p full-rank", "b": "vector m", "w": "vector p"}, "data, trained weights"),
    steps.Cite(
        "trained == norm(A*w - b)^2/m",
        "with the identity and no bias, the network's values are `A*w`",
    ),
    steps.Cite(
        "w == (A^T*A)^-1*A^T*b", "training ends where the gradient `2*A^T*(A*w - b)/m` is 0"
    ),
    steps.Let({"z": "vector p"}, "any other weights"),
    steps.Minimum("norm(A*z - b)^2", "the normal equations", over="z", at="(A^T*A)^-1*A^T*b"),
    steps.Cite("least == norm(A*(A^T*A)^-1*A^T*b - b)^2/m", "that minimum, per point"),
    steps.Follows("trained == least"),
]
