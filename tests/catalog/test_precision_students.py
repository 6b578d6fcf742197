import numpy as np

from theorems.catalog.precision.graph import students


def numbers(edges):
    return {(int(a[-1]), int(b[-1])) for a, b in edges}


def test_partial_correlation_finds_the_graph_and_plain_correlation_does_not():
    partial, plain, _ = students.function(np.random.default_rng(0))
    assert numbers(partial.edges) == {(1, 2), (2, 3), (2, 4), (3, 4), (4, 5)}
    assert not partial.dashed
    assert {(1, 3), (1, 4), (2, 5), (3, 5)} <= numbers(plain.dashed)
