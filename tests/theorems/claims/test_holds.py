"""Holds, tried both ways."""

import pytest

from checks.audit.verdicts import judge
from graphs import InputError
from theorems import Holds


@pytest.mark.parametrize(
    "parts",
    [
        ("2^k >= k^2", "k >= 4"),
        ("x*y <= ((x + y)/2)**2", "True", "x, y"),
        ("k*k >= k",),
        ("x >= 1", "x == y**2 + 1"),
        ("0.1 + 0.2 = 0.3",),
    ],
)
def test_proved(parts):
    assert judge(Holds("claim", *parts), {}).statement == "proved"


@pytest.mark.parametrize(
    ("parts", "verdict", "values"),
    [
        (("2**k >= k**2", "k >= 0"), "refuted", {"k": "3"}),
        (("2**k < 100*k", "k >= 1"), "refuted", {"k": "10"}),
        (("k*k < 10**12", "k >= 5000"), "refuted", {"k": "1000000"}),
        (("k*k >= k", "True", ["k"]), "refuted", {"k": "1/2"}),
        (("k >= 0",), "refuted", {"k": "-1"}),
        (("m + n < 300", "m > 100, n > 100"), "refuted", {"m": "101", "n": "199"}),
        (("x*y != 42", "x > 1 and y > x", "x y"), "refuted", {"x": "6", "y": "7"}),
        (("1013*x != 1000", "True", "x"), "refuted", {"x": "1000/1013"}),
        (("1 + 1 == 3",), "refuted", {}),
        (("1/(k - 3) < 5", "k >= 1"), "ill-posed", {"k": "3"}),
    ],
)
def test_the_smallest_failure_is_found(parts, verdict, values):
    found = judge(Holds("claim", *parts), {})
    assert (found.statement, found.certificate["proof"]["values"]) == (verdict, values)


def test_a_failure_in_a_narrow_range_of_reals_is_found():
    assert judge(Holds("claim", "x*x >= x", "x > 0.999", "x"), {}).statement == "refuted"


def test_a_condition_that_nothing_meets_is_pointed_out():
    assert "No values" in judge(Holds("claim", "k > 9", "k > 2 and k < 1"), {}).words


def test_words_say_what_the_letters_range_over():
    words = Holds("claim", "x**2 + k >= 0", "k >= 0", "x").words()
    assert "all whole $k$ and all real $x$" in words


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (("k + 1",), "not a condition"),
        (("k > 1", "k >"), "cannot be read"),
        (("x > 1", "True", "y"), "in no formula"),
        (("print(k) > 1",), "is not a number"),
        (("prod(k) > 1",), "prod"),
        (("k > 1", "K >= 3"), "names K"),
    ],
)
def test_bad_input_names_the_claim(parts, message):
    with pytest.raises(InputError, match=f"claim mine.*{message}"):
        Holds("mine", *parts)
