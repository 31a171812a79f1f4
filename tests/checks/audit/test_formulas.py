"""The formula and family parsers."""

from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.verifier.family import read_family
from checks.verifier.formula import evaluate, number
from graphs import InputError
from theorems.language.families import Family
from theorems.language.formulas import normalise, value


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("2^k + 0.5", "2 ** k + 1 / 2"),
        ("k ≥ 1, w = 2", "k >= 1 and w == 2"),
        ("  sqrt(7)\t* k\r\n", "7 ** (1 / 2) * k"),
        ("3\N{MULTIPLICATION SIGN}k \N{MINUS SIGN} 5", "3 * k - 5"),
    ],
)
def test_usual_spellings_mean_the_same(typed, plain):
    assert normalise(typed) == plain


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9**9**9", "bits"),
        ("1e999999999", "power of ten"),
        ("2k", "product with"),
        ("(" * 500 + "1" + ")" * 500, "cannot be read"),
        ("-" * 200 + "1", "nesting"),
        ("k+" * 5000 + "1", "characters"),
        ("k.real", "not a number"),
        ("[k for k in (1, 2)]", "not a number"),
        ("1/0", "no value"),
        ("", "cannot be read"),
    ],
)
def test_bad_formulas_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        normalise(text)


def test_a_formula_is_never_run(tmp_path):
    with pytest.raises(InputError):
        normalise(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


TOKENS = [*"kw129+-*/%()<>=,. ^:", "**", "//", " if ", " else ", " and ", "min(", "prod(", "w_i"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS), max_size=10).map("".join))
def test_any_text_is_read_as_the_verifier_reads_it_or_refused(text):
    with suppress(InputError):
        formula, values = normalise(text, condition=False), {"k": 3, "w": 2}
        checked, ours = number(formula), value(formula, values)
        if (
            ours.is_Rational
            and "/" not in formula
            and "prod" not in formula
            and "w_i" not in formula
        ):
            with suppress(KeyError):
                assert evaluate(checked, values) == Fraction(ours.p, ours.q) or ours.free_symbols


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"kw12,=/ ", "layers=", "chain=", "all", "..."]), max_size=8))
def test_any_family_is_read_as_the_verifier_reads_it_or_refused(parts):
    with suppress(InputError):
        family = Family.parse("linked:" + "".join(parts))
        theirs = read_family(str(family))
        assert (len(theirs.head), bool(theirs.tail)) == (len(family.head), bool(family.tail))


def test_family_members():
    family = Family.parse(" Linked: w, 2*w, ..., Layers=k, chain=ALL")
    assert str(family.at({"w": 2, "k": 3})) == "linked:2,4,4,chain=4"
    assert Family.parse("feedforward:w_i,layers=k").at({"k": 2, "w_i": [3, 1]}).widths == (3, 1)
