import numpy as np
import pytest

from theorems import Table, check, check_all
from theorems.catalog import pursuit

X = np.random.default_rng(0).standard_normal((24, 2))


def table(x, y, response="y"):
    names = (*(f"x{k}" for k in range(x.shape[1])), "y")
    return Table("table", names, np.column_stack([x, y]), response)


@pytest.mark.parametrize(
    "data",
    [
        table(X, X @ [1, 2]),
        table(X[:, :1], np.full(24, 5)),
        table(np.sign(X), 1e-120 * X.prod(axis=1)),
    ],
    ids=["an exact fit", "a constant response", "two levels and a tiny response"],
)
def test_descent_on_awkward_tables(data):
    assert [result.verdict for result in check_all("pursuit", data=data, jobs=1)] == ["supported"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (table(X, X[:, 0], response=None), "--response"),
        (table(X[:5], X[:5, 0]), "8 to 20,000 rows"),
        (table(X, np.zeros(24)), "is 0 throughout"),
    ],
)
def test_unusable_tables(data, message):
    result = check("pursuit.data_descent", data=data, jobs=1)
    assert result.verdict == "error"
    assert message in result.reason


def test_the_listing_for_rock_is_the_documented_one(reference):
    rock = np.loadtxt(reference / "rock.csv", delimiter=",", skiprows=1)
    listing = pursuit.two_terms.function(table(rock[:, :3], np.log(rock[:, 3])))[0]
    assert "chooses 3 parameters" in listing.point
    assert listing.rows[2] == pytest.approx((3, 18.3, 28.4), abs=0.05)
