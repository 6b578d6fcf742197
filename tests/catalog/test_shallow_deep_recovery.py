import pytest

from theorems import check


@pytest.mark.parametrize(
    ("id", "bound", "verdict"),
    [
        ("deep.one_layer_floor", "1/(1 + sqrt(8)*s)^2", "supported"),
        ("deep.one_layer_floor", "1.001/(1 + sqrt(8)*s)^2", "refuted"),
        ("deep.square", "4^(-n)/4.001", "refuted"),
        ("deep.pieces", "2*s^n + s*n", "refuted"),
        ("shallow.rate", "0.7*B/sqrt(m + 1)", "refuted"),
        ("recovery.exact", "L", "supported"),
        ("recovery.exact", "L*h^2", "refuted"),
        ("shallow.rate", "B/(m + 1)", "refuted"),
        ("shallow.relu_rate", "C/sqrt(m)", "supported"),
        ("shallow.relu_rate", "C/m^2", "contradicted"),
    ],
)
def test_another_bound(id, bound, verdict):
    assert check(id, bound=bound, effort="quick", jobs=1).verdict == verdict
