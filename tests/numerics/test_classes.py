"""Function classes against brute force, linear programmes and closed forms."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog, lsq_linear, minimize
from scipy.spatial.distance import cdist, pdist

from numerics import InputError
from numerics.classes import Box, Cascade, Ellipsoid, FiniteSet, Lipschitz
from numerics.classes.programmes import chain_maxima, tree_maximum

CLASSES = [
    Cascade(0.25),
    Cascade(1.5, 1, depth=4),
    Lipschitz(2.0, 0.5),
    Lipschitz(2.0),
    Ellipsoid.sobolev(1, 7),
    Box([1.0, 0.2, 0.5]),
    FiniteSet(np.random.default_rng(0).normal(size=(30, 4))),
]
EVERY = pytest.mark.parametrize("W", CLASSES, ids=lambda W: type(W).__name__)


def inside(value, ends, slack=1e-9):
    return ends.lower - slack <= value <= ends.upper + slack


def cascade_members(W, choices):
    """Every member whose u_j/b_j are among `choices`, from the definition, on the finest cells."""
    finest = np.arange(2**W.depth)
    design = [
        W.scale * 2 ** (-j * W.r) * (j + 1) ** W.b * (finest >> (W.depth - j) == cell)
        for j in range(W.depth + 1)
        for cell in range(2**j)
    ]
    return np.array(list(itertools.product(choices, repeat=len(design)))) @ design


def zigzags(steps, slopes=(-1, 1)):
    rises = np.array(list(itertools.product(slopes, repeat=steps))) / steps
    return np.pad(rises.cumsum(axis=1), ((0, 0), (1, 0)))


def radius(members, centres):
    return cdist(members, centres, "chebyshev").min(axis=1).max()


@pytest.mark.parametrize("seed", range(6))
def test_cascade_supremum_against_enumeration(seed):
    rng = np.random.default_rng(seed)
    W = Cascade(
        1.0, depth=2
    )  # with u_j on this lattice, the enumeration is within 1/4 of the class
    x, a, l = rng.random(9), rng.normal(size=9), rng.normal(size=9) * (seed % 2)
    values = cascade_members(W, np.linspace(-1, 1, 5))[:, (4 * x).astype(int)]
    sums = values**2 @ a + values @ l
    nodes = np.array(
        [[1, x_ < 0.5, x_ >= 0.5, *((4 * x_ // 1) == np.arange(4))] for x_ in x], float
    )
    start = np.array(list(itertools.product(np.linspace(-1, 1, 5), repeat=7)))[sums.argmax()]
    scaled = nodes * [1, 0.5, 0.5, 0.25, 0.25, 0.25, 0.25]
    polished = minimize(
        lambda u: -(a * (scaled @ u) + l) @ (scaled @ u), start, bounds=[(-1, 1)] * 7
    )
    ends = W.supremum(x, a, l, steps=2**14)
    assert inside(-polished.fun, ends, 1e-7)
    assert ends.upper - ends.lower < 0.02
    assert inside(-polished.fun, W.supremum(x, a, l, steps=7), 1e-7)


@pytest.mark.parametrize("W", [Cascade(0.2), Cascade(0.4, 1.0), Cascade(2.0, depth=3)], ids=str)
def test_cascade_linear_supremum_is_the_sum_over_cells(W):
    rng = np.random.default_rng(1)
    x, l = np.append(rng.random(40), [0.0, 0.5, 0.5]), rng.normal(size=43)
    exact = sum(
        b * np.abs(np.bincount(np.unique(np.floor(x * 2**j), return_inverse=True)[1], l)).sum()
        for j, b in enumerate(W.lumped(52))
    )
    ends = W.supremum(x, 0.0, l, steps=2**15)
    assert inside(exact, ends)
    assert ends.upper < 1.01 * ends.lower


@pytest.mark.parametrize("bound", [None, 0.25])
@pytest.mark.parametrize("seed", range(4))
def test_lipschitz_supremum_against_enumeration(seed, bound):
    rng = np.random.default_rng(seed)
    x, a, l = np.arange(5) / 4, rng.normal(size=5), rng.normal(size=5) / 4
    members = zigzags(4, np.linspace(-1, 1, 9))
    if bound:
        members = (members + np.linspace(-bound, bound, 9)[:, None, None]).reshape(-1, 5)
        members = members[np.abs(members).max(axis=1) <= bound]
    best = (members**2 @ a + members @ l).max()
    order = rng.permutation(5)
    ends = Lipschitz(1.0, bound).supremum(x[order], a[order], l[order])
    assert ends.lower - 0.01 <= best <= ends.upper < ends.lower + 0.03


def test_lipschitz_errors_do_not_add_up_over_gaps_finer_than_the_grid():
    rng = np.random.default_rng(2)
    x, l = np.sort(rng.random(5000)), np.abs(rng.normal(size=5000)) - 0.5
    exact = 3 * np.diff(x, prepend=0) @ np.abs(np.cumsum(l[::-1])[::-1])
    ends = Lipschitz(3.0).supremum(x, 0.0, l, steps=512)
    assert inside(exact, ends)
    assert ends.upper < 1.03 * ends.lower


@pytest.mark.parametrize(
    ("shift", "slope"), [(0, 1), (0, 0), (-3, 1), (-3, 0.01), (-3, 0), (0, 1e-14)]
)
def test_ellipsoid_supremum_against_local_searches(shift, slope):
    rng = np.random.default_rng(3)
    W = Ellipsoid([1.0, 0.7, 0.2])
    x, a, l = rng.random(8), rng.normal(size=8) + shift, slope * rng.normal(size=8)
    axes = W.basis(x) * W.semi_axes
    ball = {"type": "ineq", "fun": lambda c: 1 - c @ c}
    best = max(
        -minimize(lambda c: -(a * (axes @ c) + l) @ (axes @ c), c, constraints=ball, tol=1e-10).fun
        for c in rng.normal(size=(8, 3)) / 2
    )
    assert W.supremum(x, a, l) == pytest.approx((best, best), abs=1e-6)


def test_box_and_finite_suprema_against_enumeration():
    rng = np.random.default_rng(4)
    x, a, l = rng.random(12), rng.normal(size=12) - 1, rng.normal(size=12)
    sides = [1.0, 0.2, 0.5]
    members = np.array(list(itertools.product(np.linspace(-1, 1, 41), repeat=3))) * sides
    values = members[:, (3 * x).astype(int)]
    best = (values**2 @ a + values @ l).max()
    assert FiniteSet(members).supremum(x, a, l) == pytest.approx((best, best))
    assert 0 <= Box(sides).supremum(x, a, l).lower - best < 0.005


@EVERY
def test_no_member_beats_the_supremum_or_the_fit(W):
    rng = np.random.default_rng(5)
    x, a, y = rng.random(10), rng.normal(size=10), rng.normal(size=10)
    members = np.array([W.member(rng, x) for _ in range(60)])
    assert np.abs(members).max() <= (W.bound or W.lipschitz) + 1e-12
    assert (members**2 @ a + members @ y).max() <= W.supremum(x, a, y).upper + 1e-12
    # Least squares is itself a supremum, so two separate algorithms must agree.
    fitted = W.fit(x, y)
    assert inside(y @ y - np.sum((fitted - y) ** 2), W.supremum(x, -1.0, 2 * y), 1e-7)


@pytest.mark.parametrize("n", range(10))
@pytest.mark.parametrize("W", [Cascade(0.3, depth=2), Cascade(2.0, 1.0, depth=2)], ids=str)
def test_cascade_net_covers_and_the_lower_end_is_below_it(W, n):
    net = W.net(n, np.arange(4) / 4)
    assert len(net) <= 2**n
    assert radius(cascade_members(W, [-1, 0, 1]), net) == pytest.approx(W.entropy(n).upper)
    assert W.entropy(n, norm=2).lower <= W.entropy(n).lower < W.entropy(n).upper + 1e-12


def test_cascade_holds_the_cube_behind_its_lower_ends():
    W = Cascade(0.3, 1.0, depth=2)
    members, R = cascade_members(W, [-1, 0, 1]), W.tails[2]
    corners = R * np.array(list(itertools.product([-1, 1], repeat=4)))
    assert radius(corners, members) < 1e-12
    assert W.entropy(3).lower >= pdist(corners, "chebyshev").min() / 2
    assert W.width(3) == W.width(2) == (R, R)
    assert np.abs(members[:, ::2] - members[:, 1::2]).max() / 2 == pytest.approx(R)


def test_cascade_tails_are_the_infinite_sums():
    q = 2**-0.01
    assert Cascade(0.01).tails[200] == pytest.approx(q**200 / (1 - q), rel=1e-12)
    assert Cascade(0.01, 1.0).bound == pytest.approx(1 / (1 - q) ** 2, rel=1e-12)
    assert Cascade.within(0.25, 0.3, 2.0).bound == pytest.approx(0.25)


@pytest.mark.parametrize("n", range(9))
@pytest.mark.parametrize("bound", [None, 0.2, 3.0])
def test_lipschitz_net_covers(bound, n):
    W, members = Lipschitz(1.0, bound), zigzags(8)
    if bound:
        starts = np.linspace(-bound, bound, 9)[:, None, None]
        members = np.clip(members + starts, -bound, bound).reshape(-1, 9)
    net = W.net(n, np.arange(9) / 8)
    assert len(net) <= 2**n
    assert radius(members, net) <= W.entropy(n).upper + 1e-12
    assert W.entropy(n).lower <= radius(members, net) + 1 / 8


@pytest.mark.parametrize("n", range(9))
@pytest.mark.parametrize("sides", [[1.0, 1.0], [1.0, 0.37, 0.5], [3e-200, 1e-200]])
def test_box_entropy_against_every_way_to_cut_it(sides, n):
    cuts = np.indices([2**n if len(sides) == 2 else 16] * len(sides)).reshape(len(sides), -1).T + 1
    best = (sides / cuts[cuts.prod(axis=1) <= 2**n]).max(axis=1).min()
    assert Box(sides).entropy(n) == pytest.approx((best, best), rel=1e-12, abs=0)
    net = Box(sides).net(n, (np.arange(len(sides)) + 0.5) / len(sides))
    members = np.array(list(itertools.product(np.linspace(-1, 1, 9), repeat=len(sides)))) * sides
    assert len(net) <= 2**n
    assert radius(members, net) == pytest.approx(best, rel=1e-12, abs=0)


@pytest.mark.parametrize("n", range(4))
def test_finite_entropy_against_every_partition(n):
    values = np.random.default_rng(n).normal(size=(6, 3))
    distances = cdist(values, values, "chebyshev")
    labels = np.array(list(itertools.product(range(min(2**n, 6)), repeat=6)))
    # In the uniform norm a part's radius is half its diameter.
    exact = (distances * (labels[:, :, None] == labels[:, None])).max(axis=(1, 2)).min() / 2
    assert inside(exact, FiniteSet(values).entropy(n))
    net = FiniteSet(values).net(n, [0.1, 0.5, 0.9])
    assert radius(values, net) == FiniteSet(values).entropy(n).upper


@pytest.mark.parametrize("n", range(7))
def test_ellipse_entropy_against_a_fine_finite_set(n):
    grid = np.array(list(itertools.product(np.linspace(-1, 1, 81), repeat=2)))
    points = grid[np.hypot(*grid.T) <= 1] * [1.0, 0.3]
    fine, ends = FiniteSet(points * 2**0.5, norm=2).entropy(n), Ellipsoid([0.3, 1.0]).entropy(n)
    assert ends.lower <= fine.upper + 0.03
    assert fine.lower <= ends.upper <= 20**0.5 * ends.lower


@pytest.mark.parametrize("n", [0, 1, 2, 5, 10])
@pytest.mark.parametrize(
    "axes", [[1.0], [0.3, 1.0], [1.0] * 5, np.arange(1.0, 16) ** -1.5, [1.0, 1e-200]], ids=len
)
def test_ellipsoid_net_covers(axes, n):
    W, rng, x = Ellipsoid(axes), np.random.default_rng(7), np.arange(32) / 32
    members = np.array([W.member(rng, x) * shrink for shrink in [1, 1, 0.8, 0.3] * 100])
    net = W.net(n, x)
    assert len(net) <= 2**n
    found = cdist(members, net).min(axis=1).max() / 32**0.5
    assert found <= W.net_radius(n) + 1e-12
    assert W.entropy(n).lower <= W.net_radius(n) <= 9 * W.entropy(n).lower


def test_anchored_lipschitz_fit_against_bounded_slopes():
    rng = np.random.default_rng(8)
    x, y = np.append(rng.random(12), [0.0, 0.5, 0.5]), rng.normal(size=15) + 1
    nodes = np.unique(x)
    climbs = np.clip(x[:, None] - nodes[:-1], 0, np.diff(nodes))
    slopes = lsq_linear(climbs, y, bounds=(-3, 3), method="bvls").x
    assert Lipschitz(3.0).fit(x, y) == pytest.approx(climbs @ slopes, abs=1e-9)


def test_ellipsoid_basis_is_orthonormal_and_its_bound_is_attained():
    W = Ellipsoid.sobolev(0.8, 8, bound=0.25)
    basis = W.basis(np.arange(32) / 32)
    assert basis.T @ basis / 32 == pytest.approx(np.eye(8), abs=1e-12)
    assert np.linalg.norm(basis * W.semi_axes, axis=1).max() == pytest.approx(0.25)


def test_widths_against_a_search_over_lines():
    angles = np.linspace(0, np.pi, 2001)
    normals = np.array([np.cos(angles), np.sin(angles)])
    corners = np.array([[1.0, 0.3], [1.0, -0.3]])
    uniform = (np.abs(corners @ normals).max(axis=0) / np.abs(normals).sum(axis=0)).min()
    assert Box([0.3, 1.0]).width(1).upper == pytest.approx(uniform)
    euclidean = np.linalg.norm(normals.T * [1.0, 0.3], axis=1).min()
    assert Ellipsoid([0.3, 1.0]).width(1).upper == pytest.approx(euclidean)
    values = np.random.default_rng(6).normal(size=(9, 2))
    assert inside(
        np.abs(values @ normals).max(axis=0).min() / 2**0.5, FiniteSet(values, 2).width(1)
    )
    assert Box([1.0]).width(1) == Ellipsoid([1.0]).width(5) == FiniteSet(values).width(2) == (0, 0)


def test_lipschitz_width_is_the_distance_to_step_functions():
    x = np.arange(6) / 5
    steps = np.array([(x > 0.3) & (x < 0.7), x > 0.7], float).T
    # Each step's left end is shared with the step before it, so it appears twice.
    rows = np.vstack([steps, [[1, 0], [0, 1]]])
    ones = np.ones((len(rows), 1))
    limits = np.block([[rows, -ones], [-rows, -ones]])
    worst = max(
        linprog([0, 0, 1], limits, np.append(f, -f), bounds=(None, None)).fun
        for f in zigzags(5)[:, [0, 1, 2, 3, 4, 5, 1, 3]]
    )
    assert Lipschitz().width(2).upper == pytest.approx(worst)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Cascade(0.0), "r must be positive"),
        (lambda: Cascade(0.3, -1), r"b in \[0, 8\]"),
        (lambda: Cascade(0.3).entropy(2.5), "n must be an integer"),
        (lambda: Cascade(0.3).net(40, [0.5]), "from 0 to 20, got 40"),
        (lambda: Cascade(0.3).supremum([0.5, 1.5], 1.0), r"\[0, 1\], got 1.5"),
        (lambda: Cascade(0.3).supremum([], 1.0), "got none"),
        (lambda: Lipschitz().supremum([0.1, 0.2], [1, np.nan]), "nan at entry 2"),
        (lambda: Ellipsoid([1.0]).net(21, [0.5]), "from 0 to 20, got 21"),
        (lambda: Box([1, 0]), "each of half_sides must be positive"),
        (lambda: Box([1]).supremum([0.1, 0.2], [1, 2, 3]), r"\(2,\) and \(3,\)"),
        (lambda: FiniteSet([1, 2]), "one function a row"),
        (lambda: Ellipsoid([[1.0]]), "list of numbers"),
    ],
)
def test_bad_input_names_the_condition(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("seed", range(8))
def test_programmes_with_wide_windows_against_every_triple(seed):
    rng, size = np.random.default_rng(seed), 70
    grid, index = np.linspace(-1, 1, size), np.indices((size,) * 3)
    for _ in range(5):
        a, l, reach = rng.normal(size=3), rng.normal(size=3), rng.integers(size, size=3)
        sums = sum((a[k] * grid[i] + l[k]) * grid[i] for k, i in enumerate(index))
        chain = (abs(index[0] - index[1]) <= reach[1]) & (abs(index[1] - index[2]) <= reach[2])
        best = np.where(chain, sums, -np.inf).max(axis=(1, 2))
        expected = [best[max(t - reach[0], 0) : t + reach[0] + 1].max() for t in range(size)]
        np.testing.assert_allclose(chain_maxima(a, l, reach, grid), expected, atol=1e-14)
        tree = chain & (abs(index[0] - index[2]) <= reach[1:].max())
        found = tree_maximum(a, l, np.append(reach[1:], size), grid, 3)
        assert found == pytest.approx(sums[tree].max(), abs=1e-14)


def test_a_long_basis_against_sines_and_cosines():
    x, W = np.random.default_rng(0).random(200), Ellipsoid.sobolev(1, 2001)
    angles = 2 * np.pi * np.outer(x, np.arange(1, 1001))
    np.testing.assert_allclose(W.basis(x)[:, 1::2], 2**0.5 * np.cos(angles), atol=4e-12, rtol=0)
    np.testing.assert_allclose(W.basis(x)[:, 2::2], 2**0.5 * np.sin(angles), atol=4e-12, rtol=0)
    c = np.random.default_rng(1).standard_normal(2001)
    member = W.member(np.random.default_rng(1), x)
    np.testing.assert_allclose(member, W.basis(x) @ (W.semi_axes * c) / np.linalg.norm(c))


@pytest.mark.parametrize(("norm", "metric"), [(np.inf, "chebyshev"), (2, "euclidean")])
@pytest.mark.parametrize("shape", [(900, 100), (9000, 9)])
def test_a_large_finite_set_against_all_distances(shape, norm, metric):
    rng = np.random.default_rng(0)
    values, size = rng.normal(size=shape), shape[1]
    W = FiniteSet(values, norm)
    radius = cdist(values, W.net(4, (np.arange(size) + 0.5) / size), metric).min(axis=1).max()
    assert W.entropy(4).upper == pytest.approx(radius / size ** (1 / norm))
    x, y = rng.random(150) ** 3, rng.normal(size=150)
    members = values[:, (x * size).astype(int)]
    np.testing.assert_array_equal(W.fit(x, y), members[cdist(members, [y]).argmin()])
