"""Each shortcut of a case tree is withheld from a graph that breaks its side condition."""

from fractions import Fraction
from itertools import pairwise, product
from random import Random

import pytest
from checks.verifier.cases import Size, Tree, suffix
from checks.verifier.cells import Graph
from checks.verifier.core import Checker
from checks.verifier.network import template
from checks.verifier.orders import Orders
from checks.verifier.patterns import Case, twin_of
from random_architectures import architecture, values_at

from checks.verifier import Invalid, Solver, certificate, verify
from graphs.formats.nodelink import to_node_link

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


def tree(shape, pieces):
    return Tree(Graph(template(shape)), Size(2 * pieces, False), {}, Checker({}, {}, Solver()))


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
    assert tree(shape, 3)._fewest([2], [True, True]) == fewest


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
    assert twin_of(Graph(template(shape)), [1, 2], 2) == twin


def test_a_suffix_is_free_wherever_it_reads_an_earlier_node():
    shape = drawn(PLAIN, (2, 0, {1: 1}), (2, 5, {2: "a"}), (2, "a", {2: -1}), out={3: "a", 4: 2})
    rest = suffix(Graph(template(shape)), 2)
    values = [(node.bias, *node.incoming.values()) for node in rest.net[1:]]
    kept = [[FREE if value in rest.private else value for value in row] for row in values]
    assert kept == [[FREE, FREE], [5, FREE], [FREE, -1], [0, FREE, 2]]


def test_a_leaf_assumes_no_sign_on_which_the_worlds_differ():
    checked = tree("feedforward:1", 1)
    rising, weight = Orders(checked.graph, (0, 2), 1), checked.graph.edges[1][0]
    worlds = [({weight: False}, []), ({weight: True}, [])]
    checked.check_leaf(Case(1, rising, worlds[:1]), {"nlsat": 1})
    with pytest.raises(Invalid, match="has a solution"):
        checked.check_leaf(Case(1, rising, worlds), {"nlsat": 1})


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
    with pytest.raises(Invalid, match="one input"):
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
        return tuple(sum(1 << r for r in graph.relus if row[r] > 0) for row in middles)

    for relu in graph.relus:
        for cell, (low, high) in zip(cells(), pairwise(sorted(points)), strict=True):
            slope, intercept = (Fraction(sum(c for _, c in p)) for p in graph.form(relu, cell))
            if slope and low < -intercept / slope < high:
                points.add(-intercept / slope)
    rows, n = [heights(net, x) for x in sorted(points)], len(points)
    known = Orders(graph, cells(), graph.relus[-1]).deduce({})
    return known and all(
        rows[p][node] >= rows[q][node]
        for (node, (no_less, _)), p, q in product(enumerate(known), range(n), range(n))
        if no_less >> p * n + q & 1
    )


@pytest.mark.parametrize("seed", range(8))
def test_orders_hold_where_kinks_coincide(seed):
    random = Random(seed)
    for _ in range(25):
        net = template(to_node_link(architecture(random, random.randint(3, 7))))
        fixed = [
            node._replace(
                bias=Fraction(random.choice([0, 0, 1, -1]) if at else 0),
                incoming={s: Fraction(random.choice([1, -1, 2, -2])) for s in node.incoming},
            )
            for at, node in enumerate(net)
        ]
        assert orders_hold(fixed)
