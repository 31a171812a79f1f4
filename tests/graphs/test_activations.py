"""Each kind with each activation, against an evaluator that knows no lowering."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy

import graphs
from graphs import InputError, build, outputs_at, parameters, substitute
from graphs.architecture import KINDS, Architecture
from theorems import bound

NEURONS = {
    "activation=relu": lambda g: max(g(""), 0),
    "activation=leaky": lambda g: max(g(""), g("") / 100),
    "activation=leaky,slope=3": lambda g: max(g(""), 3 * g("")),
    "activation=leaky,slope=-0.5": lambda g: max(g(""), -g("") / 2),
    "activation=abs": lambda g: abs(g("")),
    "activation=hardtanh": lambda g: min(max(g(""), -1), 1),
    "activation=maxout": lambda g: max(g("_1"), g("_2")),
    "activation=maxout,rank=1": lambda g: g("_1"),
    "activation=maxout,rank=4": lambda g: max(g(f"_{r}") for r in (1, 2, 3, 4)),
}


def by_definition(kind, widths, neuron, value, point):
    def dot(stem, values, end=""):
        return sum(value[f"{stem}_{m}{end}"] * v for m, v in enumerate(values, 1))

    before = list(point)
    for i, width in enumerate(widths, 1):
        own = []
        for j in range(1, width + 1):

            def affine(end, at=f"{i}_{j}", before=before, own=own):
                total = value[f"b{at}{end}"] + dot(f"w{at}", before, end)
                if kind == "linked" and len(own) % 2:
                    return total - own[-1]
                return total + dot(f"u{at}", own, end) if kind == "dense" else total

            own.append(neuron(affine))
        if kind == "residual":
            before = [s + dot(f"v{i}_{d}", own) for d, s in enumerate(before, 1)]
        else:
            before = before + own if kind == "densenet" else own
    last = len(widths) + 1
    return value[f"b{last}_1"] + dot(f"w{last}_1", before)


def member(text, seed=0):
    graph, draw = build(text), random.Random(seed).randint
    value = {str(symbol): Fraction(draw(-9, 9), 4) for symbol in parameters(graph)}
    return substitute(graph, value), value


@pytest.mark.parametrize(("kind", "activation"), list(product(KINDS, NEURONS)))
def test_the_graph_computes_the_definition(kind, activation):
    text = f"{kind}:3,2,inputs=2,{activation}"
    net, value = member(text)
    for point in product([Fraction(-2), Fraction(1, 3), Fraction(3)], repeat=2):
        expected = by_definition(kind, (3, 2), NEURONS[activation], value, point)
        assert outputs_at(net, point) == [expected]
    architecture = Architecture.parse(text)
    assert Architecture.parse(str(architecture)) == architecture
    assert architecture._size() == (net.number_of_nodes(), net.number_of_edges())


def test_builders_take_the_options_as_keywords():
    built = graphs.densenet([2, 1], activation="Leaky", slope=0.2)
    parsed = build("densenet:2,1,activation=leaky,slope=1/5")
    assert list(built.edges(data=True)) == list(parsed.edges(data=True))
    nodes = "x g1_1_1 g1_1_2 g1_1_3 r1_1_2 r1_1_3 h1_1 y"
    assert " ".join(graphs.feedforward([1], activation="maxout", rank=3)) == nodes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("activation=tanh", "none of relu, leaky, abs, hardtanh, maxout"),
        ("slope=1/2", "slope applies to activation=leaky only"),
        ("activation=abs,rank=2", "rank applies to activation=maxout only"),
        ("activation=leaky,slope=a", "slope: 'a' is not a finite number"),
        ("activation=maxout,rank=0", "rank must be a whole number from 1 up"),
        ("activation=maxout,rank=100000", "the limit is 256"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        build(f"feedforward:2,{options}")


@pytest.mark.parametrize(("kind", "activation"), list(product(KINDS, NEURONS)))
def test_a_neuron_counts_once_in_sizes(kind, activation, tmp_path):
    graph = build(f"{kind}:3,2,{activation}")
    net, value = member(f"{kind}:3,2,{activation}")
    graphs.save(net, tmp_path / "net.json")
    plain = graphs.longest_path(build(f"{kind}:3,2"))
    for each in (graph, graphs.load(tmp_path / "net.json")):
        assert (graphs.layer_widths(each), graphs.longest_path(each)) == ([3, 2], plain)
    assert graphs.parameter_count(graph) == len(value)
    nonzero = substitute(graph, dict.fromkeys(value, 7))
    assert graphs.parameter_count(nonzero) == len(value)


def test_composed_neurons_are_still_recognised():
    inner, outer = (build(f"feedforward:2,activation={name}") for name in ("hardtanh", "maxout"))
    assert graphs.layer_widths(graphs.compose(outer, inner, independent=True)) == [2, 2]


def test_a_part_that_is_read_from_outside_is_no_activation():
    graph = build("feedforward:1,activation=hardtanh")
    graph.add_edge("r1_1_1", "y", weight=1)
    assert graphs.width(graph) == 2


@pytest.mark.parametrize(
    ("activation", "kinks"),
    [("leaky", 1), ("abs", 1), ("hardtanh", 2), ("maxout", 1), ("maxout,rank=5", 4)],
)
def test_bounds_are_the_closed_forms(activation, kinks):
    for kind in ("feedforward", "densenet", "residual"):
        assert bound(f"{kind}:3,layers=4,activation={activation}") == (3 * kinks + 1) ** 4


@pytest.mark.parametrize(("kind", "activation"), list(product(KINDS, NEURONS)))
def test_no_member_passes_the_bound(kind, activation):
    text = f"{kind}:2,{activation}"
    assert max(graphs.count_pieces(member(text, seed)[0]) for seed in range(8)) <= bound(text)


@pytest.mark.parametrize("activation", NEURONS)
def test_the_symbolic_piecewise_is_the_function(activation):
    x, text = sympy.Symbol("x", real=True), f"densenet:1,{activation}"
    (net, value), graph = member(text), build(text)
    formula = graphs.piecewise(graph, x).subs({p: value[p.name] for p in parameters(graph)})
    for point in range(-6, 7, 2):
        assert formula.subs(x, point) == outputs_at(net, [point])[0]


@pytest.mark.parametrize("kind", ["feedforward", "densenet"])
@pytest.mark.parametrize("activation", NEURONS)
def test_exports_compute_the_same(kind, activation, tmp_path):
    torch, runtime = pytest.importorskip("torch"), pytest.importorskip("onnxruntime")
    net, _ = member(f"{kind}:3,2,inputs=2,{activation}")
    module = graphs.to_torch(net, dtype=torch.float64)
    graphs.save(net, tmp_path / "net.onnx")
    session = runtime.InferenceSession(tmp_path / "net.onnx")
    entry = session.get_inputs()[0]
    for point in product([-2, 0.25, 3], repeat=2):
        expected = pytest.approx(float(outputs_at(net, point)[0]), rel=1e-5, abs=1e-5)
        assert module(torch.tensor(point, dtype=torch.float64)).item() == expected
        row = np.array([point], dtype="f8" if "double" in entry.type else "f4")
        assert session.run(None, {entry.name: row})[0].item() == expected
