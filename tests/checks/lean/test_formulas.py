"""Formulas keep their values in Lean's sorts, and true side conditions are told from false."""

import random
from fractions import Fraction

import pytest

from checks.lean.arithmetic.search import search
from checks.lean.arithmetic.values import is_refuted, value
from checks.lean.expressions import TRUE
from checks.lean.formulas import Letters, has_value
from checks.verifier.formulas import values as verifier
from checks.verifier.formulas.text import Grammar

GRAMMAR = Grammar()
LETTERS = Letters({}).also({"k", "j", "x"}, GRAMMAR.condition("k >= 0"), reals={"x"})
SHAPES = ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "{} // {}", "{} % {}", "min({}, {})"]
SHAPES += ["ceil({} / {})", "abs({}) + relu({})", "{} if k < {} else j", "{}**(j - 1) + {}**k"]


def random_formula(dice, depth):
    if not depth:
        return dice.choice(["k", "j", "x", "2", "3"])
    parts = (f"({random_formula(dice, dice.randrange(depth))})" for _ in range(2))
    return dice.choice(SHAPES).format(*parts)


def test_formulas_keep_their_values_and_their_gaps():
    dice, compared = random.Random(0), 0
    for _ in range(600):
        term = GRAMMAR.term(random_formula(dice, 3))
        point = {"k": dice.randint(0, 3), "j": dice.randint(-3, 3), "x": dice.randint(-5, 5) / 2}
        point = {name: Fraction(number) for name, number in point.items()}
        try:
            wanted = verifier.value(term, point)
        except verifier.Undefined:
            with pytest.raises((AssertionError, verifier.Undefined)):
                assert verifier.holds(has_value(term), point)
            continue
        assert verifier.holds(has_value(term), point)
        there = {LETTERS.meanings[name]: number for name, number in point.items()}
        found = value(LETTERS.term(term, LETTERS.sort(term)), there)
        assert found in (wanted, None)  # a branch that is not taken may have no value
        compared += found is not None
    assert compared > 400


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        ("k + 1 <= 3 * k / 2", "k + 2 <= 3 * k / 2", "k >= 1 and k % 2 == 0"),
        ("(k + 1)**2 <= 4 * k**2", "(k + 1)**2 <= 3 * k**2", "k >= 1"),
        ("2**k + 2**k <= 3**(k + 1) - 3", "3**k <= 2**(k + 1)", "k >= 1"),
        ("relu(x) - relu(-x) == x", "relu(x) == x", "True"),
    ],
)
def test_side_conditions(true, false, given):
    true, false, given = (
        LETTERS.condition(GRAMMAR.condition(each)) for each in (true, false, given)
    )
    used, _ = search(true, (given,))
    assert used == [0] * (given != TRUE)
    assert not is_refuted(true, [given])
    assert is_refuted(false, [given])
