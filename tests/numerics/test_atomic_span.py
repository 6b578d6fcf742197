import numpy as np
import pytest

import numerics


@pytest.mark.parametrize("extra_rows", [0, 1])
def test_a_combination_of_coherent_atoms_has_a_finite_atomic_norm(extra_rows):
    rng = np.random.default_rng(0)
    for _ in range(400):
        atoms = rng.normal(size=(3, 1)) + 0.1 * rng.normal(size=(3, 4))
        atoms = np.vstack([atoms, np.zeros((extra_rows, 4))]) / np.linalg.norm(atoms, axis=0)
        weights = rng.normal(size=4)
        found = numerics.greedy.atomic_norm(atoms, atoms @ weights)
        assert found.value <= abs(weights).sum() * (1 + 1e-9)
