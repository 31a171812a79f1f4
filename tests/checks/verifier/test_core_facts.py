"""A property test for each trusted fact of the core rules, by the engine in graphs."""

import re
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import prod

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from places import ROOT
from random_networks import networks

from checks.verifier import Invalid, Solver, blocks, network
from checks.verifier.arithmetic import prove
from checks.verifier.bounds import graph_bound
from checks.verifier.core import Checker
from checks.verifier.formula import evaluate
from checks.verifier.rules import FACTS
from graphs import PiecewiseLinear
from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.formats.nodelink import to_node_link
from graphs.functions.evaluate import output_function
from graphs.rationals import rational
from theorems.provers.bounds import piece_bound
from theorems.provers.counting.blocks import Block
from theorems.provers.stacking import layer, nested, stacked, with_generic_output
from theorems.sources.links import layers

small = st.integers(-4, 4)


@st.composite
def members(draw, architecture):
    shape = architecture.network()
    return assign(shape, {free: rational(draw(small)) for free in shape.free_parameters()})


def polyline(net):
    return network.output(network.read_network(to_node_link(net)))


def test_every_fact_has_a_test_and_a_row_in_the_manual():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    tested = {name.replace("_", "-") for name in re.findall(r"def test_fact_(\w+)", tests)}
    manual = (ROOT / "docs/trust.md").read_text()
    assert [fact for fact in FACTS if not any(name.startswith(fact) for name in tested)] == []
    assert [fact for fact in FACTS if f"`{fact}`" not in manual] == []


@given(networks(inputs=1, outputs=1))
def test_the_verifier_and_the_engine_count_alike(net):
    assert list(polyline(net).breaks) == list(output_function(net).breakpoints)


@pytest.mark.parametrize(
    "text", ["linked:5,3,chain=3/2", "dense:3,2", "residual:2,1", "feedforward:2,3"]
)
def test_the_verifier_builds_the_same_architectures(text):
    ours = Architecture.parse(text).network()
    shapes = [network.template(text), network.template(to_node_link(ours))]
    fixed = [
        [
            (n.id, n.kind, {at: isinstance(w, str) or w for at, w in n.incoming.items()})
            for n in shape
        ]
        for shape in shapes
    ]
    assert fixed[0] == fixed[1]
    assert graph_bound(shapes[0]) == piece_bound(ours)


@given(networks(inputs=1, outputs=1))
def test_fact_one_zero(net):
    assert output_function(net).pieces <= graph_bound(network.read_network(to_node_link(net)))


@given(st.sampled_from(["feedforward:1,1,1", "linked:2,2", "dense:2,2,2"]), st.data())
def test_fact_patterns(text, data):
    architecture = Architecture.parse(text)
    function = output_function(data.draw(members(architecture)))
    live = sum(slope != 0 for slope in function.slopes)
    assert live <= prod(2**width - 1 for width in architecture.widths)
    assert function.pieces <= 2 * live + 1


@given(st.sampled_from(["feedforward", "linked", "dense", "residual"]), st.data())
def test_fact_composition(kind, data):
    one, two = Architecture(kind, (3,)), Architecture(kind, (3, 3))
    inner, outer = (Block.of(data.draw(members(one)), one) for _ in range(2))
    assume(inner.crossings and outer.crossings)
    f, g = output_function(inner.network), output_function(outer.network)
    assert output_function(stacked([inner.network, outer.network], two)) == g.compose(f)
    both = nested([inner.network, outer.network], two)
    network.member(str(two), to_node_link(both))
    for measure in (blocks.MEASURES["crossings"], blocks.MEASURES["sloped"]):
        assert measure(polyline(both)) >= inner.crossings * measure(polyline(outer.network))
    assert output_function(both).pieces <= f.pieces * g.pieces


@given(st.lists(small, min_size=4, max_size=4), st.integers(0, 6))
def test_fact_periodicity(numbers, teeth):
    slope, bias, early, late = numbers
    tooth = [(1, 0, early), (1, -1, late), (1, -2, -2 * slope - early - late)]

    def function(count):
        moved = [(1, b - 3 * j, (-1) ** j * c) for j in range(count) for _, b, c in tooth]
        return polyline(layer("feedforward", [(1, 1, slope), *moved], bias))

    assume(function(2).shifted(Fraction(-6)).lines[-1] == function(0).lines[-1])
    for name in ("attains", "sloped", "crossings"):
        a, b, c = (blocks.MEASURES[name](function(2 + teeth + step)) for step in (0, 2, 4))
        assert c - b == b - a


@given(members(Architecture("linked", (4,))), members(Architecture("feedforward", (3,))))
def test_fact_corners(start, block):
    f, g = output_function(start), output_function(block)
    assume(f.breakpoints)
    points = [f.breakpoints[0] - 1, *f.breakpoints, f.breakpoints[-1] + 1]
    values = [Fraction(str(f(x))) for x in points]
    tally = Counter(zip(values, values[1:], values[2:], strict=False))
    for _ in range(2):
        tally, f = blocks._corners_after(tally, polyline(block)), g.compose(f)
    slopes = f.restrict(points[0], points[-1]).slopes
    assert blocks._turns(tally) <= sum(
        (a > 0, a < 0) != (b > 0, b < 0) for a, b in pairwise(slopes)
    )


@given(st.lists(st.tuples(small, small), min_size=1, max_size=4))
def test_fact_perturbation(lines):
    before, changes = PiecewiseLinear.affine(0, 0), 0
    for slope, bias in lines:
        pre = PiecewiseLinear.affine(slope, bias) - before
        signs = [pre(Fraction(x, 4)) > 0 for x in range(-40, 41) if pre(Fraction(x, 4))]
        before, changes = pre.relu(), changes + sum(a != b for a, b in pairwise(signs))
    moved = [(a, b + Fraction(1, 10007 + 997 * j * j), 1) for j, (a, b) in enumerate(lines)]
    chain = with_generic_output(layer("linked", moved, chain=len(lines)))
    assert output_function(chain).pieces >= changes + 1


@given(members(Architecture("feedforward", (3,))))
def test_fact_intervals(net):
    function = output_function(net).restrict(-9, 9)
    lowest = Fraction(str(function.image()[0]))
    padded = stacked(
        [net, layer("feedforward", [(1, -lowest, 1)], lowest)], Architecture("feedforward", (3, 1))
    )
    assert output_function(padded).restrict(-9, 9) == function
    cuts = [function.restrict(-9, x).pieces for x in (*function.breakpoints, 9)]
    assert cuts == list(range(1, function.pieces + 1))


def proves(goal, given_):
    try:
        prove(Checker({}, {}, Solver()), goal, given_)
    except Invalid:
        return False
    return True


terms = st.recursive(
    st.sampled_from(["k", "w", "1", "2", "3", "2 ** k", "3 ** k", "w ** k", "4 ** (k - 1)"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*"]), inner)
        | st.builds(
            "({} {} {})".format, inner, st.sampled_from(["/", "//", "%"]), st.sampled_from("23w")
        )
    ),
    max_leaves=3,
)


@settings(max_examples=60)
@given(terms, st.sampled_from(["<=", "<", "==", "!="]), terms)
def test_fact_powers(left, relation, right):
    goal = f"{left} {relation} {right}"
    holds = all(evaluate(goal, {"k": k, "w": w}) for k in range(1, 12) for w in range(1, 7))
    assert holds or not proves(goal, "k >= 1 and w >= 1")


@pytest.mark.parametrize(
    ("goal", "true_for", "false_for"),
    [
        ("2 ** k >= k ** 2", "k >= 4", "k >= 3"),
        ("2 ** k >= 2 * k + 2", "k >= 3", "k >= 2"),
        ("2 ** k <= k ** 3 + 1", "1 <= k <= 9", "1 <= k <= 10"),
        ("2 ** k <= 1000 * k ** 3", "1 <= k <= 23", "k >= 1"),
        ("2 ** k >= k ** 2", "k >= 4", "k >= 4 or k == -1"),
        ("2 ** k >= 2 * k + 2", "k >= 3", "k == 2 or k >= 50"),
    ],
)
def test_fact_induction(goal, true_for, false_for):
    assert proves(goal, true_for)
    assert not proves(goal, false_for)


def test_a_goal_must_have_a_value():
    assert proves("k / k == 1", "k >= 1")
    assert not proves("0 * (1 / k) == 0", "k >= 0")
    assert not proves("0 * (k - 2) ** (1 / 2) == 0", "k >= 1")


def test_the_sawtooth_is_measured_exactly():
    laps = blocks.MEASURES["sawtooth"]
    assert laps(polyline(layers.pairs(layers.linked_sawtooth(6), -1))) == 9
    assert laps(polyline(layer("feedforward", layers.plain_sawtooth(4), 0))) == 0
    assert laps(polyline(layer("feedforward", [(1, 1, 1), (2, -3, -1), (1, -2, 2)], -1))) == 1
