"""The parts of the provers of counts, against networks that are counted exactly."""

from fractions import Fraction

import pytest
from certificates import accepts
from hypothesis import given
from hypothesis import strategies as st

from graphs import PiecewiseLinear
from graphs.architecture import Architecture
from graphs.functions.evaluate import output_function
from theorems import AtMost
from theorems.language.families import Family
from theorems.language.reading import formula
from theorems.language.terms import TRUE, Letter
from theorems.language.values import value
from theorems.provers.counting import upper
from theorems.provers.counting.goals import layer_ratio
from theorems.provers.counting.layers import Offer
from theorems.provers.counting.ranges import Range
from theorems.provers.counting.teeth import found_patterns, measured, written_patterns
from theorems.records.store import stored

GROUPS = ["residual:1", "feedforward:1,activation=abs"]


def patterns_of(group):
    if group in ("feedforward", "linked"):
        return [each for each in written_patterns(group) if each.kind != "sawtooth"]
    return found_patterns(Architecture.parse(group), "crossings")


@pytest.mark.parametrize("group", ["feedforward", "linked", *GROUPS])
def test_a_pattern_counts_as_it_says_with_many_teeth(group):
    assert patterns_of(group)
    for kind, proof, first, gain in patterns_of(group):
        function, tooth = output_function(proof.start.network), output_function(proof.tooth.network)
        for teeth in range(12):
            assert measured(function, kind) == first + teeth * gain
            moved = tooth.compose(PiecewiseLinear.affine(1, -teeth * proof.shift))
            function += moved * proof.ratio**teeth


@pytest.mark.parametrize("factor", [0, -1, 2, Fraction(1, 2)])
def test_teeth_in_another_ratio_are_refused(factor):
    pattern = patterns_of("residual:1")[0]
    theorem = Offer.of(pattern, Family.parse("residual:w")).lemma.cited({}).json()
    assert accepts(theorem)
    theorem["proof"]["ratio"] = str(pattern.proof.ratio * factor)
    assert not accepts(theorem)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9), st.integers(-2, 2), st.integers(-2, 2))
def test_one_relu_makes_at_most_half_as_many_pieces_again(heights, left, right):
    function = PiecewiseLinear.through(list(enumerate(heights)), left, right)
    assert function.relu().pieces <= function.pieces * 3 // 2 + 1


def test_the_bound_by_live_stretches_is_below_no_stored_witness():
    compared = 0
    for architecture, theorem in stored("attains").items():
        if sharp := upper.by_live_stretches(Range(Family.of(architecture), TRUE)):
            assert value(sharp.pieces, {}) >= theorem["statement"]["pieces"], architecture
            compared += 1
    assert compared > 50


@pytest.mark.parametrize("architecture", ["feedforward:3,1", "linked:2,1", "feedforward:2,2,1,2"])
def test_the_verifier_grants_no_more_than_that_bound(architecture):
    theorem = upper.by_live_stretches(Range(Family.parse(architecture), TRUE)).theorem.json()
    assert accepts(theorem)
    theorem["statement"]["pieces"] -= 1
    assert not accepts(theorem)


@pytest.mark.parametrize(
    ("family", "pieces", "ratio"),
    [
        ("feedforward:w_i,layers=k", "prod(w_i + 1)", "1"),
        ("feedforward:w,w_i,...,layers=k", "2**(k - 1) * (w + 1) * prod(w_i)", "2"),
        ("feedforward:w_i,layers=k", "prod(w_i) / 3**k + 5", "1"),
        ("feedforward:w_i,layers=k", "k * 7**k * prod(w_i) + 1", "7"),
        ("feedforward:w_i,layers=2*k", "9**k * prod(w_i)", "3"),
        ("feedforward:w,layers=k", "(2*w)**k", "1"),
    ],
)
def test_the_ratio_is_read_off_the_formula(family, pieces, ratio):
    assert layer_ratio(AtMost("it", family, pieces).scope, formula(pieces)) == formula(ratio)


def test_a_range_at_a_formula_keeps_its_sizes_positive():
    scope = AtMost("it", "feedforward:w,layers=k", "w", "k <= 5").scope
    odd = scope.at({"k": 2 * Letter("k") + 1, "w": 3})
    assert [member.architecture.widths for member in odd.members] == [(3,), (3,) * 3, (3,) * 5]
