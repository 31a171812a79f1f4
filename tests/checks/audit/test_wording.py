"""Formulas stay readable in a terminal, however they are nested."""

import pytest

from checks.audit.wording import plain
from theorems.language.reading import formula
from theorems.language.values import latex


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("log2(7) + 5", "(log(7))/(log(2)) + 5"),
        ("log2(w)", "log_2(w)"),
        ("sqrt(2**(k/2) + 1)/3", "(sqrt(2^(k/2) + 1))/3"),
        ("floor(w/2)**2/3", "(floor(w/2)^2)/3"),
        ("abs(w - 3) % 2", "|w - 3| mod 2"),
        ("min(w, 3) if w > 2 else ceil(w/3)", "(min(3, w), for w > 2; ceil(w/3), otherwise)"),
    ],
)
def test_a_formula_as_plain_text(written, shown):
    assert plain(f"${latex(formula(written))}$") == shown
