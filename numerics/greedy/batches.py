"""Running a batch of targets on one dictionary: by which route, and on how many threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from numerics.arrays import Array, Indices, binary_scale
from numerics.blas import one_thread

from .chebyshev import Chebyshev
from .dictionary import LARGE, THREADS, Dictionary
from .gram import gram_of
from .kernels import ROUNDING, kernel
from .lookahead import pays_to_guess
from .loop import Approximation, greedy_loop
from .orthogonal import Orthogonal
from .runs import orthogonal_runs
from .selection import Search
from .updates import Update, euclidean_update

BLOCK = 2**20  # numbers in the state of the targets that advance together, so that it stays cached
WORK = 2**26  # entries scanned; less than this does not repay the start of a thread
LARGEST_GRAM = 8192


@kernel
def _record(
    chosen: Indices, weights: Array, scales: Array, lengths: Array, coefficients: Array
) -> None:
    for t in range(len(chosen)):
        for step in range(chosen.shape[1]):
            j = chosen[t, step]
            if j >= 0:
                coefficients[t, j] += weights[t, step] * (scales[t] / lengths[j])


def _gram_pays(n: int, size: int, count: int, steps: int) -> bool:
    """Whether the inner products between atoms save more than they cost, in rough clock cycles."""
    scans, projections = steps * n * size / 16, steps**2 * n / 2
    instead = n * size / 6 + steps**2 * size / 25
    cost = size**2 * (n / 12 + 6) + 10**6
    return size <= LARGEST_GRAM and count * (scans + projections - instead) > cost


def _step_by_step(
    atoms: Dictionary, approximation: Approximation, weakness: Array, tolerance: Array
) -> tuple[Array, Indices, Array]:
    search, steps = Search(atoms, approximation, weakness), len(weakness)
    enough = np.maximum(tolerance, ROUNDING * approximation.errors)
    errors, taken = greedy_loop(search, approximation, steps, enough)
    chosen = np.where(np.arange(steps) < taken[:, None], search.selected, -1)
    return errors, chosen, approximation.weights()


def run_batch(
    matrix: Array, targets: Array, steps: int, update: Update, weakness: Array, tolerance: float,
    norm: float, radius: float,
) -> tuple[Array, Array, Indices]:  # fmt: skip
    """The fields of a `GreedyRun`. `weakness` has a number for each step that can be taken."""
    (n, size), count, useful = matrix.shape, len(targets), len(weakness)
    norms, coefficients = np.empty((count, steps + 1)), np.zeros((count, size))
    selected, searches = np.full((count, steps), -1), count * useful

    strict = bool(weakness.min(initial=1) == 1)
    few = 4 * searches < size and strict  # so few atoms are scored in full
    # Threads share out the targets if they can, and otherwise each scan of a large dictionary.
    parallel = count > 1 and not few and searches * (matrix.size + 2**16) > WORK
    split = THREADS > 1 and matrix.size >= LARGE and (count == 1 or few)
    ahead = strict and matrix.size >= LARGE and count <= 2 and pays_to_guess(n, size, useful)
    whole_runs = update == "orthogonal" and norm == 2 and (ahead or not split)
    shared = whole_runs and count > 1 and not few and _gram_pays(n, size, count, useful)

    def advance(rows: slice) -> None:
        scale = binary_scale(targets[rows])
        f = np.divide(targets[rows], scale[:, None], order="C")
        with np.errstate(over="ignore"):  # beside a tiny target, infinity serves as well
            radii, enough = radius / scale, tolerance / scale
        if whole_runs:
            errors, chosen, weights = orthogonal_runs(atoms, gram, f, weakness, enough, ahead=ahead)
        else:
            approximation = (
                euclidean_update(update, f, useful, radii)
                if norm == 2
                else Chebyshev(f, Orthogonal(f, useful), norm)
            )
            errors, chosen, weights = _step_by_step(atoms, approximation, weakness, enough)
        norms[rows, : useful + 1] = errors * scale[:, None]
        norms[rows, useful + 1 :] = norms[rows, useful, None]
        selected[rows, :useful] = chosen
        _record(chosen, weights, scale, atoms.lengths, coefficients[rows])

    state = size + n + useful * (n if update == "orthogonal" and not whole_runs else 1)
    height = max(1, min(BLOCK // state, -(-count // 8) if parallel else count))
    # Idle BLAS threads spin, and would take the cores from ours. Nor do they pay on our products.
    serial = parallel or shared or (norm != 2 and n * useful**2 > 2**17)
    with one_thread(serial), ThreadPoolExecutor(THREADS) as pool:
        each = pool.map if parallel else map
        atoms = Dictionary(matrix, norm, pool)
        if not few:
            atoms.copy_all()
        if parallel:
            atoms.threads = 1  # those of the pool are all taken
        gram = gram_of(atoms.units.rows, each) if shared else None
        list(each(advance, [slice(top, top + height) for top in range(0, count, height)]))
    return norms, coefficients, selected
