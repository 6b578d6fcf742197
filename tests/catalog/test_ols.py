import pytest

from theorems import check
from theorems.catalog.ols.laws import risk


@pytest.mark.parametrize(
    ("bound", "verdict"),
    [
        ("sigma^2*(n - (n - p))", "supported"),
        ("p*sigma^2*n/(n - 1)", "refuted"),
        ("(p - 1)*sigma^2", "refuted"),
        ("p*sigma", "refuted"),
    ],
)
def test_the_risk_is_an_equality(bound, verdict):
    assert check(risk, bound=bound, effort="quick", jobs=1).verdict == verdict
