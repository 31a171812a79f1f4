"""The formula and family parsers."""

from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.verifier import Invalid
from checks.verifier.formulas import values as trusted
from checks.verifier.formulas.terms import Letter
from checks.verifier.formulas.text import Grammar
from checks.verifier.reading.networks import read_family
from graphs import InputError
from graphs.architecture import Architecture
from theorems.language.families import Family
from theorems.language.reading import condition, formula
from theorems.language.terms import call, letters_named, term
from theorems.language.values import UndefinedError, from_sympy, to_sympy, value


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
    assert str((condition if "=" in plain else formula)(typed)) == plain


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
        ("k # + 1", "no meaning"),
        ("log2(0)", "no value"),
        ("min(k)", "two or more"),
        ("sum(k, 1, 2, 3)", "sum.FORMULA"),
        ("sum(j, j, 1, 10**9)", "terms"),
    ],
)
def test_bad_formulas_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        formula(text)


def test_a_formula_is_never_run(tmp_path):
    with pytest.raises(InputError):
        formula(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


TOKENS = [*"kw129+-*/%()<>=,. ^:", "**", "//", " if ", " else ", " and ", "min(", "prod(", "w_i"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS), max_size=10).map("".join))
def test_any_text_is_read_as_the_verifier_reads_it_or_refused(text):
    with suppress(InputError):
        read, values = formula(text), {"k": 3, "w": 2}
        assert formula(str(read)) == read
        checked, ours = Grammar(repeats=Letter("k")).term(str(read)), value(read, values)
        if ours.is_Rational and not any(word in text for word in ("/", "prod", "w_i")):
            with suppress(Invalid):
                point = {name: Fraction(number) for name, number in values.items()}
                assert trusted.value(checked, point) == Fraction(ours.p, ours.q)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"kw12,=/ ", "layers=", "chain=", "all", "..."]), max_size=8))
def test_any_family_is_read_as_the_verifier_reads_it_or_refused(parts):
    with suppress(InputError):
        family = Family.parse("linked:" + "".join(parts))
        theirs, _ = read_family(str(family))
        assert len(theirs.runs) == len(family.head) + bool(family.tail)


def test_family_members():
    family = Family.parse(" Linked: w, 2*w, ..., Layers=k, chain=ALL")
    assert str(family.at({"w": 2, "k": 3})) == "linked:2,4,4,chain=4"
    assert Family.parse("feedforward:w_i,layers=k").at({"k": 2, "w_i": [3, 1]}).widths == (3, 1)


@pytest.mark.parametrize(
    ("text", "values", "member"),
    [
        ("densenet:w,layers=2", {"w": 3}, "densenet:3,3"),
        ("feedforward:max(w, 2),1", {"w": 1}, "feedforward:2,1"),
        ("feedforward:w,Activation=MAXOUT,rank=r", {"w": 1, "r": 3}, None),
        ("residual:w,activation=leaky,slope=0.2", {"w": 2}, None),
        ("linked:4,w,chain=2/3", {"w": 5}, "linked:4,5,chain=2/3"),
    ],
)
def test_options_reach_the_members(text, values, member):
    family = Family.parse(text)
    member = member or text.replace(":w", f":{values['w']}").replace("=r", "=3")
    assert family.at(values) == Architecture.parse(member)
    assert Family.parse(str(family)) == family
    assert str(Family.of(family.at(values))) == str(family.at(values))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("feedforward:w,rank=r", "maxout only"),
        ("feedforward:w,activation=tanh", "none of relu"),
        ("feedforward:w,activation=leaky,slope=s", "slope"),
        ("densenet:w,chain=2", "linked only"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Family.parse(text)


def test_operators_build_what_text_spells():
    w, k = letters_named("w k")
    assert (w + 1) ** (k - 1) * call("min", w, k, 3) == formula("(w + 1)^(k - 1) * min(w, k, 3)")
    assert (w >= 2) & ~(k % 2).equals(0) == condition("w >= 2 and not k % 2 == 0")
    assert value(formula(str(term(-2) ** k)), {"k": 2}) == 4
    assert value(from_sympy(to_sympy(abs(w - 7) / (3 * k))), {"w": 2, "k": 2}) == Fraction(5, 6)
    with pytest.raises(TypeError, match="no truth value"):
        _ = 1 < w < 3


def test_a_sum_binds_its_letter():
    squares = formula("sum(j**2, j, 1, n) + j")
    assert squares.letters() == {"j", "n"}
    assert value(squares.at({"j": 100}), {"n": 4}) == 130
    assert value(squares, {"n": 0, "j": 5}) == 5
    with pytest.raises(UndefinedError):
        value(squares, {"n": Fraction(1, 2), "j": 0})


def test_log2_is_exact():
    assert value(formula("ceil(log2(n))"), {"n": 2**60 + 1}) == 61
    assert value(formula("log2(n)"), {"n": Fraction(1, 8)}) == -3
