"""The exact engine, sympy's output and a naive evaluator, on random networks."""

import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import sympy
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import naive_outputs, networks

from graphs import build, compose, outputs_at, parameters, piecewise, substitute
from graphs.assign import assign
from graphs.combine import difference
from graphs.convert import to_graph, to_sympy
from graphs.formats.files import read_architecture
from graphs.functions.equality import differing_input
from graphs.functions.evaluate import evaluate, output_function, restricted_functions
from graphs.network import Free, Network

x = sympy.Symbol("x", real=True)
GRID = [mpq(step, 2) for step in range(-8, 9)]


def probes(function):
    """The breakpoints, points between them and beyond them, and a grid."""
    marks = sorted([mpq(-(10**6)), *function.breakpoints, *GRID, mpq(10**6)])
    return [*marks, *((a + b) / 2 for a, b in pairwise(marks))]


def assert_matches_naive(network):
    function = output_function(network)
    for point in probes(function):
        assert [function(point)] == naive_outputs(network, [point]) == evaluate(network, [point])
    step = mpq(1, 10**40)
    for kink in function.breakpoints:
        left, middle, right = (naive_outputs(network, [kink + k * step])[0] for k in (-1, 0, 1))
        assert left + right != 2 * middle


@settings(max_examples=150)
@given(networks())
def test_engine_matches_naive_evaluation(network):
    assert_matches_naive(network)


@pytest.mark.parametrize("text", ["feedforward:7,7,6", "linked:6,8,chain=3", "dense:6,6"])
def test_wide_layers_match_naive_evaluation(text):
    chance, free = random.Random(text), read_architecture(text)
    values = {p: mpq(chance.randint(-4, 4), chance.randint(1, 3)) for p in free.free_parameters()}
    assert output_function(assign(free, values)).pieces > 6
    assert_matches_naive(assign(free, values))


@given(networks())
def test_sympy_matches_naive_evaluation(network):
    function, expression = output_function(network), piecewise(to_graph(network), x)
    assert (len(expression.args) if expression.is_Piecewise else 1) == function.pieces
    for point in probes(function)[::5]:
        assert expression.subs(x, to_sympy(point)) == naive_outputs(network, [point])[0]
    fast = sympy.lambdify(x, expression, "numpy")(np.array(GRID, dtype=float))
    assert np.allclose(fast, [float(function(point)) for point in GRID])


@given(networks(max_hidden=4), st.randoms(use_true_random=False))
def test_free_cases_match_naive_evaluation(network, chance):
    def freed(value):
        return Free(chance.choice("ab")) if chance.random() < 0.3 else value

    nodes = [n._replace(weights=tuple(map(freed, n.weights))) for n in network.nodes]
    free = Network(tuple(n if n.kind == "input" else n._replace(bias=freed(n.bias)) for n in nodes))
    expression = piecewise(to_graph(free), x)
    for a, b, point in [(0, 0, 0), *(chance.choices(range(-2, 3), k=3) for _ in range(6))]:
        values = {Free("a"): mpq(a), Free("b"): mpq(b)}
        filled = expression.xreplace({to_sympy(p): to_sympy(v) for p, v in values.items()})
        assert filled.subs(x, point) == naive_outputs(assign(free, values), [point])[0]


@given(networks(inputs=3))
def test_segment_matches_naive_evaluation(network):
    start, end = [-3, 2, 0], [4, -1, 1]
    (function,) = restricted_functions(network, None, start, end, None)
    for t in [*function.breakpoints, *(mpq(step, 7) for step in range(8))]:
        point = [a + t * (b - a) for a, b in zip(start, end, strict=True)]
        assert [function(t)] == naive_outputs(network, point)


@given(networks(inputs=2, max_hidden=4), networks(outputs=2, max_hidden=4))
def test_composition_feeds_one_network_into_the_other(outer, inner):
    graph = compose(to_graph(outer), to_graph(inner))
    for point in (-3, Fraction(1, 3), 2):
        assert outputs_at(graph, [point]) == naive_outputs(outer, naive_outputs(inner, [point]))


@given(networks(inputs=2, outputs=2), networks(inputs=2, outputs=2))
def test_difference_subtracts(first, second):
    for point in ([0, 0], [-2, 1], [3, 5], [-1, -4]):
        pairs = zip(naive_outputs(first, point), naive_outputs(second, point), strict=True)
        assert naive_outputs(difference(first, second), point) == [a - b for a, b in pairs]


@given(networks(max_hidden=3), networks(max_hidden=3))
def test_equality_matches_the_canonical_form(first, second):
    point = differing_input(first, second)
    assert (point is None) == (output_function(first) == output_function(second))
    assert point is None or naive_outputs(first, point) != naive_outputs(second, point)


@pytest.mark.parametrize("text", ["linked:2,inputs=2", "residual:1,1,inputs=2"])
def test_cases_with_several_inputs(text):
    graph, chance, inputs = build(text), random.Random(1), sympy.symbols("p q", real=True)
    expression = piecewise(graph, inputs)
    for _ in range(10):
        values = {symbol: sympy.Integer(chance.randint(-2, 2)) for symbol in parameters(graph)}
        point = [sympy.Integer(chance.randint(-2, 2)) for _ in inputs]
        filled = expression.xreplace(values | dict(zip(inputs, point, strict=True)))
        assert [filled] == outputs_at(substitute(graph, values), point)


@given(networks(inputs=3, outputs=2))
def test_a_rescaled_and_reordered_copy_cancels(network):
    scales = [mpq(i + 2) if node.kind == "relu" else 1 for i, node in enumerate(network.nodes)]
    copy = tuple(
        node._replace(
            bias=node.bias * scale,
            sources=node.sources[::-1],
            weights=tuple(
                w * scale / scales[s] for s, w in zip(node.sources, node.weights, strict=True)
            )[::-1],
        )
        for node, scale in zip(network.nodes, scales, strict=True)
    )
    assert not difference(network, Network(copy)).indices("relu")
