"""Formulas and several inputs in represent and equal, held against Python's own arithmetic."""

import json
from fractions import Fraction
from itertools import product
from random import Random

import pytest
import sympy

from checks.audit.verdicts import judge
from checks.verifier import verify
from graphs import InputError, feedforward, outputs_at, parameters, substitute
from graphs.architecture import Architecture
from graphs.convert import to_graph
from theorems import CannotRepresent, Represents, equal, represent

NAMES = {"relu": lambda x: max(x, 0), "abs": abs, "max": max, "min": min, "__builtins__": {}}


def by_python(formula, point):
    inputs = {f"x{axis}": x for axis, x in enumerate(point, 1)}
    return eval(formula, NAMES | inputs | {"x": point[0]})


def checked(formula, architecture, **options):
    """The answer, once its certificate is verified and its network is held against samples."""
    answer, chance = represent(formula, architecture, timeout=300, **options), Random(1)
    verify(json.loads(json.dumps(answer.certificate)))
    assert answer.certificate["version"] == 2
    if answer.network and "on" not in options:
        inputs = [kind for _, kind in answer.network.nodes(data="kind")].count("input")
        for _ in range(12):
            point = [Fraction(chance.randint(-40, 40), 7) for _ in range(inputs)]
            assert outputs_at(answer.network, point) == [by_python(formula, point)]
    return answer


def width_of(answer):
    return int(answer.certificate["statement"]["architecture"].split(":")[1].split(",")[0])


@pytest.mark.parametrize(
    ("formula", "family", "least"),
    [
        ("x1 + 2*x2", "feedforward:w,inputs=2", 2),
        ("max(x1, x2)", "feedforward:w,inputs=2", 3),
        ("relu(x1) + relu(x2) - x2", "feedforward:w,inputs=2", 2),
        ("relu(x1) + abs(x2 - 1)", "feedforward:w,inputs=2", 3),
        ("abs(x1) + abs(x2)", "feedforward:w,inputs=2", 4),
        ("abs(x1) + abs(x2) + abs(x1 + x2)", "feedforward:w,inputs=2", 3),
        ("max(abs(x1), abs(x2))", "feedforward:w,inputs=2", 4),
        ("max(0, x1, x2) + min(0, x1, x2)", "feedforward:w,inputs=2", None),
        ("max(0, x1, x2) - min(0, x1, x2)", "feedforward:w,inputs=2", 3),
        ("max(0, x1, x2)", "feedforward:w,inputs=2", None),
        ("min(x1, x2, x3, x4)", "residual:w,inputs=4", None),
        ("relu(min(x1 - 1000, x2 - 1000, 2001 - x1 - x2))", "feedforward:w,inputs=2", None),
        ("abs(x1) + abs(x2)", "residual:w,inputs=2", 2),
        ("abs(x1) + abs(x2) + x3", "densenet:w,inputs=3", 2),
        ("max(x1, x2) + abs(x1)", "feedforward:w,inputs=2,activation=maxout", 2),
        ("abs(x1) - 2*abs(x2 + 1)", "feedforward:w,inputs=2,activation=abs", 2),
        ("relu(x1)", "feedforward:w,inputs=2,activation=abs", None),
        ("relu(x)", "feedforward:w,activation=leaky", 2),
        ("max(x, 3*x)", "feedforward:w,activation=leaky,slope=3", 1),
    ],
)
def test_the_least_width_of_one_layer(formula, family, least):
    answer = checked(formula, family)
    assert (width_of(answer) if answer.network else None) == least
    if least != 1:
        narrower = family.replace(":w", f":{least - 1 if least else 30}")
        assert checked(formula, narrower).result == "impossible"


@pytest.mark.parametrize("seed", range(15))
def test_the_least_width_is_that_of_trying_every_way_to_face(seed):
    chance = Random(seed)
    normals = chance.sample([(1, 0), (0, 1), (1, 1), (1, -1), (1, 2)], 3)
    hinges = [(chance.choice([-1, 1, 2]), a, b) for a, b in normals]
    p, q = chance.randint(-2, 2), chance.randint(-2, 2)
    formula = " + ".join(f"{c}*relu({a}*x1 + {b}*x2 - 1)" for c, a, b in hinges)
    spare = 2
    for turned in product((0, 1), repeat=3):
        u = p + sum(t * c * a for t, (c, a, _) in zip(turned, hinges, strict=True))
        v = q + sum(t * c * b for t, (c, _, b) in zip(turned, hinges, strict=True))
        across = any(u * b == v * a for a, b in normals)
        spare = min(spare, 0 if u == v == 0 else 1 if across else 2)
    answer = checked(f"{formula} + {p}*x1 + {q}*x2", "feedforward:w,inputs=2")
    assert width_of(answer) == 3 + spare


@pytest.mark.parametrize(
    ("formula", "architecture", "result"),
    [
        ("max(0, x1, x2)", "feedforward:3,2,inputs=2", "found"),
        ("max(0, x1, x2)", "feedforward:2,2,1,1,inputs=2", "found"),
        ("max(0, x1, x2)", "linked:2,inputs=2", "found"),
        ("max(0, x1, x2)", "feedforward:1,1,inputs=2", "impossible"),
        ("min(x1 + 1, 2*x2, x3 - x1, 4)", "feedforward:6,3,inputs=3", "found"),
        ("max(x1, x2, x3, x4)", "densenet:2,1,inputs=4", "found"),
        ("max(x1, x2, x3)", "feedforward:10,6,inputs=3,activation=leaky", "found"),
        ("min(x1, x2, x3, 1)", "feedforward:2,1,inputs=3,activation=maxout", "found"),
        ("max(0, x1, x2, x3)", "residual:4,4,4,inputs=3", "found"),
        ("abs(abs(x1) - abs(x2))", "feedforward:4,2,inputs=2", "found"),
        ("abs(x1) + abs(x2) + abs(x1 - x2)", "feedforward:2,1,inputs=2", "impossible"),
        ("max(x1, x2, x3, x4, x5)", "feedforward:20,12,inputs=5", "found"),
    ],
)
def test_deeper_architectures(formula, architecture, result):
    assert checked(formula, architecture).result == result


@pytest.mark.parametrize("kind", ["feedforward", "linked", "residual"])
def test_a_network_of_several_inputs_fits_its_own_architecture(kind):
    graph, chance = to_graph(Architecture.parse(f"{kind}:3,3,inputs=2").network()), Random(2)
    graph = substitute(graph, {name: chance.randint(-5, 5) for name in parameters(graph)})
    answer = represent(graph, f"{kind}:4,4,inputs=2")
    assert verify(answer.certificate) and equal(answer.network, graph)


def test_one_input_keeps_its_interval_and_side_condition():
    assert checked("abs(x)", "feedforward:1").result == "impossible"
    assert checked("abs(x)", "feedforward:1", on=(1, 2)).result == "found"
    assert checked("abs(x)", "feedforward:2", given="weights >= 0").result == "impossible"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (CannotRepresent("a", "max(0, x1, x2)", "feedforward:w,inputs=2"), "proved"),
        (CannotRepresent("a", "max(x1, x2)", "feedforward:w,inputs=2"), "refuted"),
        (CannotRepresent("a", "max(x1, x2)", "feedforward:n,inputs=2", where="n < 3"), "proved"),
        (CannotRepresent("a", "max(x1, x2)", "feedforward:n,inputs=2", where="n < 4"), "refuted"),
        (CannotRepresent("a", "max(0, x1, x2)", "feedforward:w,w,inputs=2"), "refuted"),
        (CannotRepresent("a", "abs(x)", "feedforward:1,1"), "proved"),
        (CannotRepresent("a", "abs(x)", "feedforward:2"), "refuted"),
        (Represents("a", "max(0, x1, x2)", "feedforward:w,inputs=2", where="w > 9"), "refuted"),
        (Represents("a", "max(x1, x2)", "feedforward:w,inputs=2", where="w >= 3"), "proved"),
        (Represents("a", "max(x1, x2)", "feedforward:w,inputs=2", where="w >= 2"), "refuted"),
        (Represents("a", "max(0, x1, x2)", "feedforward:w+2,v,inputs=2"), "proved"),
        (Represents("a", "x", "feedforward:w", on=(0, 1)), "proved"),
    ],
)
def test_verdicts_with_letters(claim, verdict):
    assert judge(claim, {}).statement == verdict


@pytest.mark.parametrize(
    ("first", "second", "more", "status"),
    [
        ("min(x1, x2)", "-max(-x1, -x2)", [], 0),
        ("max(0, x1, x2) - min(0, x1, x2)", "(abs(x1) + abs(x2) + abs(x1 - x2)) / 2", [], 0),
        ("max(x1, x2, x3)", "max(x1, x2)", [], 1),
        ("max(x1, x2)", "x1", ["--on", "1:2,-inf:1"], 0),
        ("max(x1, x2)", "x1", ["--on", "1:2,0:3/2"], 1),
        ("abs(x)", "x", ["--on", "2:2"], 0),
        ("ReLU(0.5*X)", "(x + Abs(x)) / 4", [], 0),
    ],
)
def test_equal_writes_a_certificate(depthsep, tmp_path, first, second, more, status):
    run = depthsep("equal", first, second, *more, "--out", tmp_path, "--json")
    assert (run.status, len(run.json["certificates"])) == (status, 1)
    if status:
        point = [*map(Fraction, run.json["input"])]
        assert by_python(first, point) != by_python(second, point)
    assert depthsep("verify", tmp_path).status == 0


def test_the_command_certifies_both_sides_of_the_least_width(depthsep, tmp_path):
    run = depthsep("represent", "-abs(x2)", "--in", "feedforward:w,inputs=3", "--out", tmp_path)
    assert (run.status, "least width 2" in run.out) == (0, True)
    assert len(depthsep("verify", tmp_path, "--json").json["valid"]) == 2


def test_equal_takes_graphs_and_sympy():
    graph = feedforward([1], inputs=2)
    graph = substitute(graph, dict.fromkeys(parameters(graph), 1))
    x1, x2 = sympy.symbols("x1 x2")
    assert equal(graph, sympy.Max(x1 + x2 + 2, 1))
    assert not equal(graph, "x1 + x2 + 2") and equal(graph, "x1 + x2 + 2", on=[(0, 1), (-1, 5)])


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("x1 * x2", {}, "not piecewise linear"),
        ("sqrt(2) * x1", {}, "not piecewise linear"),
        ("max(x, x2)", {}, "write x1, x2"),
        ("max(x0, x1)", {}, "the inputs are"),
        ("x3", {}, "inputs=3"),
        ("x999999", {}, "too many inputs"),
        ("nets/missing", {}, "no such file"),
        ("__import__('os')", {}, "is not a number"),
        ("x1", {"on": (0, 1)}, "one input"),
        ("x1", {"given": "weights >= 0"}, "one input"),
    ],
)
def test_what_cannot_be_honoured_is_refused(formula, options, message):
    with pytest.raises(InputError, match=message):
        represent(formula, "feedforward:2,inputs=2", **options)
