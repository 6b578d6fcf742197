"""Wrong exponents in the rate of least squares are caught, and weaker true bounds are not."""

import pytest

from theorems import check
from theorems.catalog.dkpt.rates import rate


@pytest.mark.parametrize(
    ("bound", "verdict"),
    [
        ("C*m^(-r/(1 + 2*r) - 0.1)", "contradicted"),
        ("C*m^(-r)", "contradicted"),
        ("C*m^(-r/(1 + 2*r))*log(m)", "supported"),
        ("C*m^(-r/(2 + 2*r))", "supported"),
    ],
)
def test_a_replaced_bound_gets_the_right_verdict(bound, verdict):
    assert check(rate, bound=bound, effort="quick").verdict == verdict
