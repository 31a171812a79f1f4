"""The key ``last`` of the rule substitution: two linked pairs for a sum of four plain neurons."""

from fractions import Fraction

import pytest
from certificates import accepts, certificate_of
from hypothesis import given, settings
from hypothesis import strategies as st

from graphs.functions.evaluate import output_function
from theorems.language.values import holds, value
from theorems.provers.inclusions.last_pairs import sums_of_four
from theorems.provers.stacking import layer

CASES = [*sums_of_four()]
NAME = "links.theorem-10.one-layer"
small = st.integers(-3, 3)
three_facing_one = st.tuples(*[st.tuples(st.just(a), small, small) for a in (1, 2, 3, -1)])


@settings(max_examples=40)
@given(st.lists(st.tuples(small, small, small), min_size=4, max_size=4) | three_facing_one)
def test_any_plain_layer_of_four_is_a_linked_one(neurons):
    """The rule's normal form loses nothing, and the case for it gives an equal network."""
    hinges = sorted(
        (Fraction(-b, a), c * abs(a), a // abs(a)) if a else (0, 0, 1) for a, b, c in neurons
    )
    constant = sum(c * max(b, 0) for a, b, c in neurons if not a)
    values = {
        f"{stem}{j}": number
        for j, hinge in enumerate(hinges, 1)
        for stem, number in zip("tce", hinge, strict=True)
    }
    case = next(case for case in CASES if holds(case.when, values))
    rows = [
        [Fraction(str(value(x, values))) for x in row] for row in (*case.layers[0], *case.mixes)
    ]
    *sums, (*weights, bias) = rows
    linked = [(*row, weight) for row, weight in zip(sums, weights, strict=True)]
    assert output_function(layer("linked", linked, bias + constant, chain=2)) == output_function(
        layer("feedforward", neurons)
    )


@pytest.mark.parametrize(
    "change",
    [
        {"architecture": "feedforward:w,3", "into": "linked:w,3,chain=2/1"},
        {"architecture": "feedforward:w,inputs=2", "into": "linked:w,inputs=2"},
        {"architecture": "residual:w"},
        {"into": "linked:w-1"},
        {"into": "linked:w,chain=4"},
        {"into": "feedforward:w"},
        {"pairs": "w // 2 + 1"},
    ],
)
def test_it_shows_no_other_inclusion(change):
    forged = certificate_of(NAME)
    assert change.keys() - {"pairs"} <= forged["statement"].keys()
    forged["statement"] |= change
    assert not accepts(forged)


@pytest.mark.parametrize(
    "damage",
    [
        lambda cases: cases.pop(2),
        lambda cases: cases[0].update(when="True"),
        lambda cases: cases[0].update(when="x > 0 or x <= 0"),
        lambda cases: cases[0]["mixes"][0].__setitem__(-1, "1"),
        lambda cases: cases[0]["mixes"][0].__setitem__(-1, "x - x"),
        lambda cases: cases[0]["layers"][0].pop(),
        lambda cases: cases[1]["layers"][0].extend([["0", "0"]] * 2),
    ],
)
def test_damaged_cases_are_refused(damage):
    forged = certificate_of(NAME)
    damage(forged["proof"]["last"])
    assert not accepts(forged)
