"""Certificates on regions and distances that go just beyond what a rule's argument covers."""

import pytest
from forging import block, by, count, forms, graph

from checks.verifier import Invalid, certificate, verify
from graphs.architecture import Architecture
from theorems.language.families import Family
from theorems.language.terms import TRUE
from theorems.language.values import value
from theorems.provers.counting.ranges import Range
from theorems.provers.regions import lower
from theorems.provers.regions.folds import folded
from theorems.provers.regions.witness import recounted


def check(theorem):
    verify(certificate(theorem))


def distance(kind, target, error, on=("0", "1"), **more):
    return {"kind": kind, "target": target, "on": [*on], "error": error, **more}


def zero_within(neurons):
    state = {"start": {"t": "0 * x"}, "step": {"t": "0"}, "holds": "t == 0", "reals": ["x"]}
    layers = {"kind": "recurrence", "width": neurons, **state}
    lemma = by("recurrence", layers, invariant="t == 0", mixes={"t": "0"})
    claim = distance("approximates", "0", "0", layers=1, neurons=neurons)
    return by("unroll", claim, lemma=lemma, layers="1", output="t", within="0")


def test_a_budget_without_neurons_holds_no_network():
    check(zero_within(1))
    with pytest.raises(Invalid, match="a layer needs a neuron"):
        check(zero_within(0))


def far_on_the_right(left):
    target, one = f"x**2 if x >= 0 else {left}", "feedforward:1"
    claim = distance("cannot-approximate", target, "1/32", ("-1", "1"), architecture=one)
    stretch = {"each": "h**2 / 8", "points": ["a", "a + h/2", "a + h"], "part": ["0", "1"]}
    return by("stretches", claim, pieces=forms(one, 2), proof={"rule": "arithmetic"}, **stretch)


def test_a_target_needs_values_outside_the_part_too():
    check(far_on_the_right("0"))
    with pytest.raises(Invalid, match="not shown"):
        check(far_on_the_right("1/0"))


def through_an_inclusion(counted):
    inner, outer = "feedforward:1,inputs=2", "feedforward:2,inputs=2"
    includes = {"kind": "includes", "architecture": inner, "into": outer}
    case = {"lemma": forms(outer, 4), "through": by("specialise", includes, cases=[{}])}
    return by("specialise", count("at-most", graph(inner), 4, count=counted), cases=[case])


def test_an_inclusion_carries_no_activation_regions_of_a_graph():
    check(through_an_inclusion("linear"))
    with pytest.raises(Invalid, match="2 == 1"):
        check(through_an_inclusion("activation"))


def iterated(target, times):
    claim = distance("approximates", target, "0", iterate=times)
    relu = block("feedforward:1", [1, 0], [1, 0])
    claim["architecture"] = relu["architecture"]
    return by("distance", claim, network=relu["network"], proof={"rule": "arithmetic"})


@pytest.mark.parametrize(("target", "times"), [("x", "10**10"), ("x + x - x", "40")])
def test_a_target_too_long_to_write_out_is_refused_at_once(target, times):
    check(iterated(target, "2"))
    with pytest.raises(Invalid, match="too long"):
        check(iterated(target, times))


@pytest.mark.parametrize("text", ["feedforward:2,1,activation=abs", "residual:2,2", "densenet:2,2"])
def test_folds_keep_linear_regions_apart(text):
    """No cell is flat here, so the network that the rule describes meets its formula exactly."""
    architecture = Architecture.parse(f"{text},inputs=2")
    bound = next(lower.bounds(Range(Family.of(architecture), TRUE), linear=True))
    check(bound.theorem.json())
    assert recounted(folded(architecture, 10**4), True).regions == value(bound.pieces, {})
