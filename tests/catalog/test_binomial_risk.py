import pytest

from theorems import check
from theorems.catalog.binomial import risk


@pytest.mark.parametrize(
    ("bound", "verdict"),
    [
        ("(mu - mu^2)/N", "supported"),
        ("1.000001*mu*(1 - mu)/N", "refuted"),
        ("0.999999*mu*(1 - mu)/N", "refuted"),
        ("mu*(1 - mu)/min(N, 5000)", "refuted"),
    ],
)
def test_the_risk_is_an_equality(bound, verdict):
    assert check(risk, bound=bound, effort="quick", jobs=1).verdict == verdict
