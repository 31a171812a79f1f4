from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy

import graphs
from graphs import (
    InputError,
    as_function,
    build,
    compose,
    count_pieces,
    dense,
    depth,
    feedforward,
    intra_linked,
    layer_widths,
    load,
    longest_path,
    outputs_at,
    parameter_count,
    parameters,
    piecewise,
    residual,
    save,
    substitute,
    where_different,
    width,
)
from graphs.architecture import Architecture

x, a, b = sympy.symbols("x a b", real=True)


def drawn(edges, **biases):
    """A graph from (source, target, weight). Ids that start with x and y are its ends."""
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(edges)
    for name, data in graph.nodes(data=True):
        data["kind"] = {"x": "input", "y": "output"}.get(str(name)[0], "relu")
    nx.set_node_attributes(graph, biases, "bias")
    return graph


def sum_of_relus(slope, biases, weights):
    names = [f"h{place}" for place in range(len(biases))]
    edges = [("x", name, slope) for name in names]
    edges += [(name, "y", weight) for name, weight in zip(names, weights, strict=True)]
    return drawn(edges, **dict(zip(names, biases, strict=True)))


def test_every_public_name_loads():
    assert all(callable(getattr(graphs, name)) for name in graphs.__all__)


def test_builders_return_plain_graphs_of_sympy_values():
    graph = intra_linked([2, 2])
    assert type(graph) is nx.DiGraph
    assert list(graph) == ["x", "h1_1", "h1_2", "h2_1", "h2_2", "y"]
    assert [layer for _, layer in graph.nodes(data="layer")] == [0, 1, 1, 2, 2, 3]
    assert graph.edges["h1_1", "h1_2"]["weight"] is sympy.S.NegativeOne
    assert len(parameters(graph)) == 13


@pytest.mark.parametrize(
    ("chain", "links"),
    [(2, "12 34 12"), (3, "12 23 45 12 23"), ("all", "12 23 34 45 12 23"), ([1, "all"], "12 23")],
)
def test_chains(chain, links):
    edges = intra_linked([5, 3], chain).edges(data="weight")
    assert " ".join(s[-1] + t[-1] for s, t, weight in edges if weight == -1) == links


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (" FeedForward : 2 , 2 ", "feedforward:2,2"),
        ("linked:4,layers=2,Chain=ALL", "linked:4,4,chain=4"),
        ("linked:4,3,chain=2/3,inputs=2", "linked:4,3,chain=2/3,inputs=2"),
        ("linked:1,2,chain=9", "linked:1,2"),
        ("linked:2,chain=1", "linked:2,chain=1"),
        ("residual:1,1,1", "residual:1,layers=3"),
    ],
)
def test_architecture_strings(text, canonical):
    assert str(Architecture.parse(text)) == canonical
    assert Architecture.parse(canonical) == Architecture.parse(text)


@pytest.mark.parametrize(
    ("graph", "widths", "path", "count"),
    [
        (feedforward([8], inputs=22), [8], 2, 22 * 8 + 8 + 8 + 1),
        (intra_linked([4, 2]), [4, 2], 5, 21),
        (intra_linked([8, 8, 8], "all"), [8, 8, 8], 25, 169),
        (dense([5]), [5], 6, 16 + 10),
        (residual([2, 2, 2]), [2, 2, 2], 4, 20),
        (residual([1, 1], inputs=2), [1, 1], 3, 13),
    ],
)
def test_shape_is_the_same_with_numbers_and_without_layers(graph, widths, path, count):
    concrete = substitute(graph, dict.fromkeys(parameters(graph), 2))
    for _, data in concrete.nodes(data=True):
        del data["layer"]
    for version in (graph, concrete):
        assert layer_widths(version) == widths
        assert (width(version), depth(version)) == (max(widths), len(widths) + 1)
        assert (longest_path(version), parameter_count(version)) == (path, count)


@pytest.mark.parametrize(
    ("edges", "widths"),
    [
        ("xa ab bc cy xb by", [1, 1, 1]),
        ("xa xb ac ad bc bd cy dy xc xy", [2, 2]),
        ("xa xb ab ac bc cd ce dy ey cy", [2, 1, 2]),
        ("xa ab by xc cy", [2, 1]),  # no deletion works, so the longest paths decide
        ("xy", []),
    ],
)
def test_definition_2_deletes_the_fewest_edges(edges, widths):
    assert layer_widths(drawn((*edge, 1) for edge in edges.split())) == widths


def test_a_drawn_graph_with_any_ids_and_numbers(tmp_path):
    edges = [((1, 2), "y", sympy.Float(0.5)), (frozenset("h"), "y", np.float32(0.25))]
    edges += [("x", (1, 2), "0.1"), ("x", frozenset("h"), Fraction(-1, 3)), ("x", "y", np.int64(2))]
    graph = drawn(edges, y=0.1)
    expected = [Fraction(1, 4) - 6 + Fraction(0.1)]
    save(graph, tmp_path / "net.json")
    assert outputs_at(graph, [-3]) == outputs_at(load(tmp_path / "net.json"), [-3]) == expected
    assert count_pieces(graph) == 2
    assert count_pieces(graph, on=(0, float("inf"))) == 1


def test_outputs_keep_their_order_and_must_be_chosen():
    graph = drawn([("h", "y0", 1), ("x", "y1", 3), ("x", "h", 1), ("h", "y2", -1)])
    assert outputs_at(graph, [2]) == [2, 6, -2]
    assert [count_pieces(graph, output=k) for k in range(3)] == [2, 1, 2]
    assert count_pieces(graph) == 2
    with pytest.raises(InputError, match="3 outputs"):
        as_function(graph)


def test_shared_symbols_stay_shared(tmp_path):
    save(sum_of_relus(a, [b, b], [1, -1]), tmp_path / "tied.json")
    graph = load(tmp_path / "tied.json")
    assert parameters(graph) == [a, b]
    assert count_pieces(substitute(graph, {a: 2, "b": "1/3"})) == 1


def test_substitution_copies_and_takes_formulas():
    graph = sum_of_relus(a, [b, -b], [1, 2 * a])
    graph.nodes["h0"]["colour"] = "red"
    half = substitute(graph, {a: b + 1})
    assert (parameters(graph), parameters(half)) == ([a, b], [b])
    assert outputs_at(substitute(half, {b: 1}), [1]) == [3 + 4 * 1]
    assert half.nodes["h0"]["colour"] == "red"


def test_composition_shares_symbols_unless_told_not_to():
    block = intra_linked([2])
    assert len(parameters(compose(block, block))) == 7
    twice = compose(block, block, independent=True)
    assert len(parameters(compose(twice, twice, independent=True))) == 28
    assert (width(twice), depth(twice)) == (2, 3)


def test_composition_keeps_the_order_of_outputs_in_different_layers():
    outer = drawn([("x", "h", 1), ("h", "y0", 1), ("x", "y1", -1)])
    nx.set_node_attributes(outer, {"x": 0, "h": 1, "y0": 2, "y1": 1}, "layer")
    assert outputs_at(compose(outer, drawn([("x", "y", 2)])), [1]) == [2, -2]


def test_where_different():
    identity = drawn([("x", "p", 1), ("x", "n", -1), ("p", "y", 1), ("n", "y", -1)])
    assert where_different(identity, drawn([("x", "y", 1)])) is None
    assert where_different(identity, drawn([("x", "p", 1), ("p", "y", 1)]))[0] < 0


def test_piecewise_works_with_calculus():
    expression = piecewise(sum_of_relus(1, range(-30, 0), [1] * 30), x)
    assert len(expression.args) == 31
    assert expression.diff(x).subs(x, sympy.Rational(21, 2)) == 10
    area = sum(sympy.Rational(side**2, 2) for side in range(10, 40))
    assert sympy.integrate(expression, (x, 0, 40)) == area
    assert sympy.latex(expression).startswith(r"\begin{cases}")


def test_empty_cases_are_pruned():
    weights = sympy.symbols("c:30", real=True)
    expression = piecewise(sum_of_relus(1, range(-1, -31, -1), weights), x)
    assert len(expression.args) == 31
    assert sympy.integrate(expression, (x, 0, 3)) == 2 * weights[0] + weights[1] / 2
    assert len(piecewise(sum_of_relus(a, [b - k for k in range(6)], [1] * 6), x).args) == 7
    assert len(piecewise(feedforward([3]), x).args) == 8


def test_free_cases_work_with_calculus():
    expression = piecewise(sum_of_relus(a, [b, -1], [1, 3]), x)
    assert expression.diff(a).subs({a: 2, b: 0, x: 1}) == 4
    assert sympy.lambdify([x, a, b], expression)(np.array([-1, 1]), 2, 0).tolist() == [0, 5]
    area = sympy.integrate(expression, (x, 0, 1))
    assert area.subs({a: 2, b: 0}).doit() == 1 + sympy.Rational(3, 4)


def test_pruning_uses_the_signs_of_symbols():
    for gap, cases in ((sympy.Symbol("p", positive=True), 3), (a, 4)):
        assert len(piecewise(sum_of_relus(1, [0, gap], [1, 2]), x).args) == cases


def test_an_unknown_case_stays(monkeypatch):
    monkeypatch.setattr("graphs.functions.cases.SOLVER_STEPS", 1)
    expression = piecewise(sum_of_relus(a, [b, b - 1], [1, 2]), x)
    assert len(expression.args) == 4
    assert expression.subs({a: 1, b: 0, x: 3}) == 7


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: feedforward([]), "at least one hidden layer"),
        (lambda: feedforward(3), "must be a list"),
        (lambda: feedforward([2, 0]), "from 1 up"),
        (lambda: intra_linked([2, 2], [2]), "1 chain lengths for 2 layers"),
        (lambda: build("residual:1,layers=k"), "as in a family"),
        (lambda: build("dense:3,chain=2"), "linked only"),
        (lambda: build("linked:3,3,chain=2,3"), "chain=2/3"),
        (lambda: build("resnet:3"), "the kinds are"),
        (lambda: count_pieces(feedforward([2])), "free parameters"),
        (lambda: count_pieces(drawn([("x", "y", sympy.sqrt(2))])), "sqrt.2. is neither"),
        (lambda: count_pieces(drawn([("x", "y", float("nan"))])), "'x' -> 'y'.*not a finite"),
        (lambda: count_pieces(drawn([("x", "y", sympy.oo)])), "not a rational"),
        (lambda: count_pieces(nx.Graph()), "DiGraph"),
        (lambda: as_function(drawn([("x1", "y", 1), ("x2", "y", 1)])), "2 inputs"),
        (lambda: substitute(feedforward([2]), {"w": 1}), "'w' is not a parameter"),
        (lambda: piecewise(drawn([("x", "y", x)]), x), "both an input and a parameter"),
        (lambda: piecewise(feedforward([30]), x), "too many activation cases"),
        (lambda: parameters(drawn([("x", "y", a)], y=sympy.Symbol("a"))), "both named a"),
        (lambda: compose(feedforward([2], inputs=2), feedforward([2])), "as many as"),
    ],
)
def test_misuse_is_refused(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()
