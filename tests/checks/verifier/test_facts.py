"""A property test for each trusted fact, by the engine in graphs."""

import re
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import comb, prod

import pytest
import sympy
from certificates import accepts
from forging import audited, by
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from places import ROOT
from random_networks import networks

from checks.verifier.exact.network import output
from checks.verifier.formulas.text import Grammar
from checks.verifier.formulas.values import holds, value
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.meaning import MEASURES, is_member
from checks.verifier.reading.networks import read_family, read_network
from checks.verifier.rules.analysis.oscillation import crossings
from checks.verifier.rules.pieces.forms import graph_bound
from checks.verifier.rules.pieces.iterate import corners_after, corners_of, is_turn
from graphs import PiecewiseLinear, regions
from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.convert import to_graph
from graphs.formats.layered import from_layered
from graphs.formats.nodelink import to_node_link
from graphs.functions.evaluate import evaluate, output_function
from graphs.rationals import rational
from theorems.provers.approximation.fitting import hinges
from theorems.provers.stacking import at_best_level, layer, nested, stacked, with_generic_output

small = st.integers(-4, 4)
tiny = st.integers(-2, 2)  # so that zeros, level pieces and shared breakpoints are common
functions = st.builds(
    lambda values, left, right: PiecewiseLinear.through(enumerate(values, -2), left, right),
    st.lists(tiny, min_size=1, max_size=5),
    tiny,
    tiny,
)
NEAR = Fraction(1, 10**9)


@st.composite
def members(draw, architecture):
    shape = architecture.network()
    return assign(shape, {free: rational(draw(small)) for free in shape.free_parameters()})


def polyline(net):
    return output(read_network(to_node_link(net)))


def test_every_fact_has_a_test_and_a_row_in_the_manual():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    tested = re.findall(r"def test_fact_(\w+)", tests)
    manual = (ROOT / "docs/trust.md").read_text()
    assert [f for f in Fact if not any(name.startswith(f.name.lower()) for name in tested)] == []
    assert [fact for fact in Fact if f"`{fact.label}`" not in manual] == []


@given(networks(inputs=1, outputs=1))
def test_fact_one_zero(net):
    assert output_function(net).pieces <= graph_bound(read_network(to_node_link(net)))


@given(st.sampled_from(["feedforward:1,1,1", "linked:2,2", "dense:2,2,2"]), st.data())
def test_fact_patterns(text, data):
    architecture = Architecture.parse(text)
    function = output_function(data.draw(members(architecture)))
    live = sum(slope != 0 for slope in function.slopes)
    assert live <= prod(2**width - 1 for width in architecture.widths)
    assert function.pieces <= 2 * live + 1


@given(st.integers(1, 3), st.integers(1, 5), st.data())
def test_fact_hyperplanes(inputs, width, data):
    net = data.draw(members(Architecture("feedforward", (width,), inputs=inputs)))
    assert len(regions(to_graph(net), jobs=1)) <= sum(comb(width, j) for j in range(inputs + 1))


@given(st.sampled_from(["feedforward", "linked", "dense", "residual"]), st.data())
def test_fact_composition(kind, data):
    one, two = Architecture(kind, (3,)), Architecture(kind, (3, 3))
    inner, outer = (at_best_level(data.draw(members(one))) for _ in range(2))
    crossings = polyline(inner).sign_changes()
    assume(crossings and polyline(outer).sign_changes())
    f, g = output_function(inner), output_function(outer)
    assert output_function(stacked([inner, outer], two)) == g.compose(f)
    both = nested([inner, outer], two)
    assert is_member(read_network(to_node_link(both)), read_family(str(two))[0])
    for measure in (MEASURES["crossings"], MEASURES["sloped"]):
        assert measure(polyline(both)) >= crossings * measure(polyline(outer))
    assert output_function(both).pieces <= f.pieces * g.pieces


@given(st.lists(small, min_size=4, max_size=4), st.integers(0, 6))
def test_fact_periodicity(numbers, teeth):
    slope, bias, early, late = numbers
    tooth = [(1, 0, early), (1, -1, late), (1, -2, -2 * slope - early - late)]

    def function(count):
        moved = [(1, b - 3 * j, (-1) ** j * c) for j in range(count) for _, b, c in tooth]
        return polyline(layer("feedforward", [(1, 1, slope), *moved], bias))

    assume(function(2).shifted(Fraction(-6)).lines[-1] == function(0).lines[-1])
    for name in ("pieces", "sloped", "crossings"):
        a, b, c = (MEASURES[name](function(2 + teeth + step)) for step in (0, 2, 4))
        assert c - b == b - a


@given(members(Architecture("linked", (4,))), members(Architecture("feedforward", (3,))))
def test_fact_corners(start, block):
    f, g = output_function(start), output_function(block)
    assume(f.breakpoints)
    ends, tally = (f.breakpoints[0] - 1, f.breakpoints[-1] + 1), corners_of(polyline(start))
    for _ in range(2):
        images = (corners_after(corner, polyline(block)) for corner in tally.elements())
        tally, f = sum(images, Counter()), g.compose(f)
    directions = [(slope > 0, slope < 0) for slope in f.restrict(*ends).slopes]
    assert sum(map(is_turn, tally.elements())) <= sum(a != b for a, b in pairwise(directions))


@given(st.lists(st.tuples(small, small), min_size=1, max_size=4))
def test_fact_genericity_no_kinks_need_cancel(lines):
    before, changes = PiecewiseLinear.affine(0, 0), 0
    for slope, bias in lines:
        pre = PiecewiseLinear.affine(slope, bias) - before
        signs = [pre(Fraction(x, 4)) > 0 for x in range(-40, 41) if pre(Fraction(x, 4))]
        before, changes = pre.relu(), changes + sum(a != b for a, b in pairwise(signs))
    moved = [(a, b + Fraction(1, 10007 + 997 * j * j), 1) for j, (a, b) in enumerate(lines)]
    chain = with_generic_output(layer("linked", moved, chain=len(lines)))
    assert output_function(chain).pieces >= changes + 1


@given(members(Architecture("feedforward", (3,))))
def test_fact_substitution_passes_a_value_on(net):
    function = output_function(net).restrict(-9, 9)
    lowest = Fraction(str(function.image()[0]))
    padded = stacked(
        [net, layer("feedforward", [(1, -lowest, 1)], lowest)], Architecture("feedforward", (3, 1))
    )
    assert output_function(padded).restrict(-9, 9) == function
    cuts = [function.restrict(-9, x).pieces for x in (*function.breakpoints, 9)]
    assert cuts == list(range(1, function.pieces + 1))


def function_of(layers, output, first_chain=1):
    """Rows are weights and then a bias."""

    def part(rows):
        rows = [list(map(str, row)) for row in rows]
        return {"weights": [row[:-1] for row in rows], "biases": [row[-1] for row in rows]}

    data = [part(rows) for rows in layers]
    data[0]["chain"] = first_chain
    last = {"weights": list(map(str, output[:-1])), "bias": str(output[-1])}
    return output_function(from_layered({"layers": data, "output": last}))


def numbers(rows, values):
    point = {name: Fraction(number) for name, number in values.items()}
    return [[value(Grammar().term(entry), point) for entry in row] for row in rows]


def rows(count, length):
    return st.lists(
        st.lists(small, min_size=length, max_size=length), min_size=count, max_size=count
    )


@given(rows(3, 2), rows(2, 4), rows(1, 3))
def test_fact_substitution(first, second, output):
    """With the mixes taken into the second layer, the relinked network has the same function."""
    values = {f"{name}{j + 1}": first[j][at] for j in range(3) for at, name in enumerate("ab")}
    cases = audited("links.theorem-10.one-pair")["proof"]["cases"]
    point = {name: Fraction(number) for name, number in values.items()}
    case = next(case for case in cases if holds(Grammar().condition(case["when"]), point))
    mixes = [*numbers(case["mixes"], values), [0, 0, 0, 1]]
    absorbed = [
        [sum(w * mix[at] for w, mix in zip(row, mixes, strict=True)) for at in range(4)]
        for row in second
    ]
    linked = function_of([numbers(case["layer"], values), absorbed], output[0], first_chain=2)
    assert linked == function_of([first, second], output[0])


@given(functions)
def test_fact_knots(function):
    slopes, first = function.slopes, function.intercepts[0]
    rebuilt = PiecewiseLinear.affine(slopes[0], first)
    for knot, (before, after) in zip(function.breakpoints, pairwise(slopes), strict=True):
        rebuilt += PiecewiseLinear.affine(1, -knot).relu() * (after - before)
    assert rebuilt == function
    assert min(function.slopes[0], (function * -1).slopes[0]) <= 0
    assert None not in function.restrict(-9, 9).image()


def slopes(f, x):
    return (f(x) - f(x - NEAR)) / NEAR, (f(x + NEAR) - f(x)) / NEAR


@given(functions, functions, tiny)
def test_fact_slopes(f, g, c):
    composed, mixed = f.compose(g), f * c + g
    for x in {0, *f.breakpoints, *g.breakpoints, *composed.breakpoints}:
        (left, right), (below, above) = slopes(g, x), slopes(f, g(x))
        assert (left != right) == (x in g.breakpoints)
        assert slopes(mixed, x) == (c * slopes(f, x)[0] + left, c * slopes(f, x)[1] + right)
        chained = left * (below if left > 0 else above), right * (above if right > 0 else below)
        assert slopes(composed, x) == chained


@given(st.lists(tiny, min_size=1, max_size=5), st.lists(tiny, min_size=2, max_size=4), functions)
def test_fact_integrals(coefficients, ends, f):
    x, ends = sympy.Symbol("x"), sorted(ends)
    antiderivative = sympy.Poly(coefficients[::-1], x).integrate()
    terms = list(enumerate(coefficients, 1))
    total = sum(Fraction(c * (b**k - a**k), k) for a, b in pairwise(ends) for k, c in terms)
    assert total == antiderivative.eval(ends[-1]) - antiderivative.eval(ends[0])
    f = f.restrict(-3, 3)
    cells = [f.restrict(Fraction(j, 3), Fraction(j + 2, 3)) for j in range(-9, 9, 2)]
    assert f.relu().l1_distance(0) <= f.l1_distance(0) == sum(g.l1_distance(0) for g in cells)
    assert sum(g.pieces == 1 for g in cells) >= len(cells) - f.pieces + 1


@given(functions, functions, tiny, tiny)
def test_fact_oscillation(f, g, slope, bias):
    f, line = f.restrict(-3, 3), PiecewiseLinear.affine(Fraction(slope, 2), Fraction(bias, 3))
    band, steepest = (Fraction(-1), Fraction(1)), max(map(abs, f.slopes))
    crossed = crossings(polyline(hinges(f)), (Fraction(-3), Fraction(3)), band)
    assert f.sup_distance(g) >= 1 or g.restrict(-3, 3).pieces >= crossed
    assert f.l1_distance(line) * steepest >= crossed // 2 * Fraction(2**2, 4)
    assert f.l2_distance_squared(line) * steepest >= crossed // 2 * Fraction(2**3, 12)
    tooth = PiecewiseLinear.through([(-1, 0), (0, 1), (1, 0)])
    assert tooth.l1_distance(line) >= Fraction(2, 4)
    assert tooth.l2_distance_squared(line) >= Fraction(2, 12)


@given(st.lists(st.integers(1, 3), min_size=1, max_size=3), st.data())
def test_fact_powers_the_means_bound_a_budget(widths, data):
    """The bound that the verifier gives a budget holds of a network within it."""
    pieces = output_function(data.draw(members(Architecture("feedforward", tuple(widths))))).pieces
    budget = {"kind": "budget", "layers": len(widths), "neurons": sum(widths)}
    mean = Fraction(sum(widths), len(widths)) + 1
    assert accepts(by("forms", budget | {"pieces": str(mean ** len(widths))}))
    assert pieces <= prod(width + 1 for width in widths)
    assert not accepts(by("forms", budget | {"pieces": prod(w + 1 for w in widths) - 1}))


def proves(goal, given_):
    return accepts(by("arithmetic", {"kind": "arithmetic", "holds": goal, "where": given_}))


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


@settings(max_examples=30)
@given(terms, st.sampled_from(["<=", "<", "==", "!="]), terms)
def test_fact_powers(left, relation, right):
    goal = f"{left} {relation} {right}"
    points = [{"k": Fraction(k), "w": Fraction(w)} for k in range(1, 12) for w in range(1, 7)]
    assert all(holds(Grammar().condition(goal), point) for point in points) or not proves(
        goal, "k >= 1 and w >= 1"
    )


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
def test_induction_starts_where_the_condition_does(goal, true_for, false_for):
    assert proves(goal, true_for)
    assert not proves(goal, false_for)


def test_a_goal_must_have_a_value():
    assert proves("k / k == 1", "k >= 1")
    assert not proves("0 * (1 / k) == 0", "k >= 0")
    assert not proves("0 * (k - 2) ** (1 / 2) == 0", "k >= 1")


@given(functions, functions)
def test_lemma_5_holds_of_real_functions(g1, g2):
    f1, w = g1.relu(), len({*g1.breakpoints, *g2.breakpoints})
    new = set((g2 - f1).relu().breakpoints) - {*g2.breakpoints, *f1.breakpoints}
    zeros = (g2 - f1).zeros()
    exactly = len(zeros) == 2 * w + 2 and all(low == high is not None for low, high in zeros)
    assert len(new) <= 2 * w + 2 and (len(new) == 2 * w + 2) == exactly


@given(members(Architecture.parse("feedforward:4,inputs=2")), small, small)
def test_fact_bends(network, a, b):
    """Two parallel lines cross the first neuron's hyperplane, and bend there alike."""
    first = network.nodes[2]
    (p, q), near = first.weights, rational(NEAR)
    assume(p or q)
    jumps = set()
    for along in (a + rational("1/101"), b + rational("1/103")):
        x, y = ((-first.bias * s + along * t) / (p * p + q * q) for s, t in ((p, -q), (q, p)))
        heights = (evaluate(network, [x + n * near * p, y + n * near * q])[0] for n in (-1, 0, 1))
        jumps.add(sum(w * height for w, height in zip((1, -2, 1), heights, strict=True)))
    assert len(jumps) == 1
