"""Each shortcut of a case tree is withheld from a graph that breaks its side condition."""

from fractions import Fraction
from itertools import pairwise, permutations
from random import Random

import pytest
from case_walks import graph_of
from random_architectures import architecture, values_at

from checks.verifier import Invalid, Solver, certificate, verify
from checks.verifier.rules.pieces.case_tree.cases import Case
from checks.verifier.rules.pieces.case_tree.counting import Counting, Size
from checks.verifier.rules.pieces.case_tree.graph import Graph
from checks.verifier.rules.pieces.case_tree.leaves import System
from checks.verifier.rules.pieces.case_tree.symmetry import Symmetry

FREE = None


def drawn(*relus, out):
    """Node-link data from (layer, bias, weights by source) for each ReLU. Text is a shared name."""

    def field(key, value):
        given = {"parameter": value} if isinstance(value, str) else value
        return {} if value is FREE else {key: given}

    rows = [("input", 0, 0, {}), *(("relu", *relu) for relu in relus), ("output", 9, 0, out)]
    return {
        "nodes": [
            {"id": at, "kind": kind, "layer": layer, **field("bias", bias)}
            for at, (kind, layer, bias, _) in enumerate(rows)
        ],
        "edges": [
            {"source": source, "target": at, **field("weight", weight)}
            for at, (*_, weights) in enumerate(rows)
            for source, weight in weights.items()
        ],
    }


def check(shape, pieces, **proof):
    statement = {"kind": "at-most", "architecture": shape, "pieces": pieces}
    verify(certificate({"statement": statement, "proof": {"rule": "case-tree", **proof}}))


def counting(shape, pieces):
    return Counting(graph_of(shape), Size(2 * pieces, False), {})


PLAIN = (1, FREE, {0: FREE})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((1, FREE, {}), PLAIN),  # the first is constant, and the second is not
        ((1, FREE, {0: "a"}), (1, FREE, {0: "a"})),
        ((1, 0, {0: FREE}), PLAIN),
        (PLAIN, (1, 0, {0: FREE})),
    ],
)
def test_crossings_need_a_first_relu_that_can_stand_for_its_stage(first, second):
    out = {1: FREE, 2: FREE}
    check(drawn(PLAIN, PLAIN, out=out), 3, tree={"crossings": 1})
    with pytest.raises(Invalid, match="not free"):
        check(drawn(first, second, out=out), 3, tree={"crossings": 1})


@pytest.mark.parametrize(("bias", "fewest"), [(FREE, 2), (0, 0)])
def test_switches_are_demanded_only_of_a_relu_with_its_own_bias(bias, fewest):
    shape = drawn(PLAIN, (2, bias, {0: FREE, 1: FREE}), out={2: FREE})
    assert counting(shape, 3).fewest_switches(2, [True, True], 2) == fewest


@pytest.mark.parametrize(
    ("weights", "out", "twin"),
    [
        ((FREE, FREE), (FREE, FREE), 1),
        (("a", "a"), (2, 2), 1),
        (("a", "b"), ("b", "b"), None),
        (("a", FREE), (FREE, "a"), None),
        ((FREE, FREE), (1, -1), None),
    ],
)
def test_twins_agree_in_their_fixed_and_shared_weights(weights, out, twin):
    shape = drawn(*((1, FREE, {0: w}) for w in weights), out=dict(enumerate(out, 1)))
    assert Symmetry(graph_of(shape)).twin(2) == twin


def test_a_suffix_is_free_wherever_it_reads_an_earlier_node():
    shape = drawn(PLAIN, (2, 0, {1: 1}), (2, 5, {2: "a"}), (2, "a", {2: -1}), out={3: "a", 4: 2})
    rest = graph_of(shape).suffix(2)
    values = [(node.bias, *node.incoming.values()) for node in rest.net[1:]]
    kept = [[FREE if value in rest.private else value for value in row] for row in values]
    assert kept == [[FREE, FREE], [5, FREE], [FREE, -1], [0, FREE, 2]]


def test_a_leaf_assumes_no_sign_on_which_the_worlds_differ():
    graph = graph_of("feedforward:1")
    rising, weight = Case(graph, 1, [frozenset(), frozenset({1})], []), graph.edges[1][0]
    for signs, answer in ([-1], "unsat"), ([-1, 1], "sat"):
        rising.worlds = [({weight: sign}, None) for sign in signs]
        assert Solver().ask(System(rising).for_the_solver(1).script) == answer


SECOND, THIRD = (2, FREE, {1: FREE, 2: FREE}), (3, FREE, {3: FREE})


@pytest.mark.parametrize(
    ("second", "third", "out", "has_rate"),
    [
        (SECOND, THIRD, {4: FREE}, True),
        (SECOND, (3, 0, {3: FREE}), {4: FREE}, False),  # it may switch where stretches meet
        (SECOND, (3, FREE, {1: FREE, 3: FREE}), {4: FREE}, False),
        (SECOND, THIRD, {0: FREE, 4: FREE}, False),
    ],
)
def test_crossings_have_a_rate_only_where_the_rest_reads_one_relu(second, third, out, has_rate):
    shape = drawn(PLAIN, PLAIN, second, third, out=out)
    assert (counting(shape, 9).per_crossing(3) is not None) == has_rate


@pytest.mark.parametrize(
    ("shape", "node", "message"),
    [
        ("feedforward:2,2,2", {"horizon": 1}, "not free"),
        ("feedforward:2,2,2", {"horizon": 4}, "not free"),
        ("feedforward:2,2,2", {"horizon": 3}, "no rate"),
        ("feedforward:2,2,2", {"horizon": 99}, "not free"),
        ("feedforward:2,2", {"horizon": 6, "prices": [-1]}, "negative"),
        ("feedforward:2,2", {"horizon": 6, "prices": [0.5]}, "prices"),
        ("feedforward:4,4,4", {"horizon": 14}, "too far"),
        ("feedforward:1,1,activation=abs", {"horizon": 8}, "own biases"),
        (drawn(PLAIN, PLAIN, (2, FREE, {1: 1, 2: FREE}), out={3: 1}), {"horizon": 3}, "not free"),
        ("feedforward:2,2", {"points": ["0"]}, "points"),
        ("feedforward:2,2", {"closed": True}, "closed"),
    ],
)
def test_a_walk_or_a_hint_that_does_not_fit_is_refused(shape, node, message):
    with pytest.raises(Invalid, match=message):
        check(shape, 2, tree=node)


@pytest.mark.parametrize("key", ["pieces", "halves"])
@pytest.mark.parametrize("size", [0, -2, 4.5, 8.0, "8", [4], None, True, float("nan")])
def test_the_size_of_a_suffix_is_a_whole_number_that_is_proved(key, size):
    check("feedforward:1,1", 9, suffixes={"2": {key: 4, "tree": {}}}, tree={})
    with pytest.raises(Invalid):
        check("feedforward:1,1", 9, suffixes={"2": {key: size, "tree": {}}}, tree={})


@pytest.mark.parametrize("start", ["0", "1", "2", "4", "5", "-2", "3.0", "x"])
def test_a_suffix_starts_at_a_later_stage(start):
    with pytest.raises(Invalid):
        check("feedforward:2,2", 99, suffixes={start: {"pieces": 9, "tree": {}}}, tree={})


def test_several_inputs_are_refused():
    with pytest.raises(Invalid, match="inputs"):
        check("feedforward:2,inputs=2", 3, tree={})


def heights(net, x):
    """Each node's value after any ReLU."""
    values = zip(net, values_at(net, x), strict=True)
    return [max(value, 0) if node.kind == "relu" else value for node, value in values]


def orders_hold(net):
    """Whether the deduced orders are true of a network with no free parameter."""
    graph, points = Graph(net), {Fraction(-(10**6)), Fraction(10**6)}

    def cells():
        middles = (heights(net, (a + b) / 2) for a, b in pairwise(sorted(points)))
        return [frozenset(r for r in graph.relus if row[r] > 0) for row in middles]

    for relu in graph.relus:
        for cell, (low, high) in zip(cells(), pairwise(sorted(points)), strict=True):
            slope, intercept = (Fraction(sum(c for _, c in p)) for p in graph.form(relu, cell))
            if slope and low < -intercept / slope < high:
                points.add(-intercept / slope)
    rows = [heights(net, x) for x in sorted(points)]
    ((_, deduction),) = Case(graph, graph.relus[-1], cells(), [{}]).worlds
    pairs = list(permutations(range(len(rows)), 2))
    return not any(
        deduction.after(node)
        & deduction.grid.each((p, q) for p, q in pairs if rows[p][node] < rows[q][node])
        for node in range(graph.relus[-1] + 1)
    )


@pytest.mark.parametrize("seed", range(8))
def test_orders_hold_where_kinks_coincide(seed):
    random = Random(seed)
    for _ in range(25):
        net = graph_of(architecture(random, random.randint(3, 7))).net
        fixed = [
            node._replace(
                bias=Fraction(random.choice([0, 0, 1, -1]) if at else 0),
                incoming={s: Fraction(random.choice([1, -1, 2, -2])) for s in node.incoming},
            )
            for at, node in enumerate(net)
        ]
        assert orders_hold(fixed)
