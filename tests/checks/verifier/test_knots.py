"""The rule knots: its certificates really build the networks, and their forgeries are refused."""

from collections import defaultdict
from fractions import Fraction
from functools import cache

import pytest
from certificates import accepts
from hypothesis import given, settings
from hypothesis import strategies as st

from graphs import PiecewiseLinear
from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.rationals import rational
from theorems import Universal
from theorems.language.values import value
from theorems.provers.inclusions.including import universal_arguments

LOW_END, HIGH_END = Fraction(-10), Fraction(10)
FULL = [  # architectures with just room for so many pieces, on the line or not
    ("feedforward:4", 4, True),
    ("feedforward:4", 4, False),
    ("feedforward:3,2,4", 6, True),
    ("feedforward:3,2,4", 7, False),
    ("densenet:2,1,2", 6, True),
    ("feedforward:3,activation=leaky,slope=3", 3, True),
    ("feedforward:4,3,4,activation=abs", 7, False),
    ("feedforward:3,4,activation=hardtanh", 5, False),
]


@cache
def theorem_of(architecture, pieces, line):
    stated = Universal("it", architecture, pieces, line=line).statement()
    (case,) = next(universal_arguments(stated)).proof.cases
    return case.lemma


@st.composite
def functions(draw, most_pieces):
    small = st.integers(-4, 4)
    points = sorted(draw(st.sets(st.integers(-9, 9), min_size=1, max_size=most_pieces - 1)))
    function = PiecewiseLinear.through([(x, draw(small)) for x in points], draw(small), draw(small))
    return function * (-1 if function.slopes[0] > 0 else 1)


def exact(number):
    return Fraction(str(number))


def mixed(row, forms, letters):
    """An affine map of forms. A form maps neurons, "x" and 1 to their coefficients."""
    result = defaultdict(Fraction)
    for weight, form in zip(row, [*forms, {1: 1}], strict=True):
        for key, coefficient in form.items():
            result[key] += exact(value(weight, letters)) * coefficient
    return result


def knots_of(function, count, spare):
    """The letters low and z, and so many knots: the function's own, the spare one, and repeats."""
    own = [*map(exact, function.breakpoints)] or [Fraction(0)]
    own = ([LOW_END] if spare == "a" else []) + own
    own = own[: count - (spare == "z")] if not function.breakpoints else own
    knots = own + own[-1:] * (count - len(own) - (spare == "z"))
    low = min(exact(function(p)) for p in knots)
    slopes = {p: slope_after(function, p) for p in knots}
    z = max([HIGH_END, *(p + (low - exact(function(p))) / t for p, t in slopes.items() if t < 0)])
    return low, z, knots + ([z] if spare == "z" else [])


def slope_after(function, point):
    return exact(function(point + Fraction(1, 4)) - function(point)) * 4


def built(architecture, proof, function):
    """The network that the moves make, with every neuron of the architecture in use."""
    openers = [proof.first] + [proof.down] * (len(architecture.widths) - 1)
    moves = [
        (layer, move)
        for layer, (width, opener) in enumerate(zip(architecture.widths, openers, strict=True), 1)
        for move in [opener] + [proof.across] * (width - len(opener.neurons))
    ]
    low, z, knots = knots_of(function, len(moves), proof.spare)
    letters = {"a": LOW_END, "z": z, "low": low, "s": exact(function.slopes[0])}
    keeps, sums = architecture.kind == "densenet", {}
    values = read = [{"x": 1}]
    for (layer, move), knot in zip(moves, knots, strict=True):
        if move is proof.first:
            letters |= {"p": knot, "y": exact(function(knot))}
        letters |= {"q": knot, "t": slope_after(function, letters["p"])}
        read = read if move is proof.across else values
        new = []
        for row in move.neurons:
            place = layer, 1 + sum(at == layer for at, _ in sums)
            sums[place] = mixed(row, read * ((len(row) - 1) // len(read)), letters)
            new.append({place: 1})
        kept = values if keeps or move is proof.across else []
        values = [mixed(row, new + kept, letters) for row in move.values]
        letters |= {name: exact(value(each, letters)) for name, each in move.memory.items()}
        if move is not proof.first:
            letters |= {"p": knot, "y": exact(function(knot)), "s": letters["t"]}
    letters["t"] = slope_after(function, letters["p"])
    sums[len(openers) + 1, 1] = mixed(proof.output, values, letters)
    parameters = {}
    for (layer, j), form in sums.items():
        before = ["x"] * (keeps or layer == 1)
        before += [at for at in sums if at[0] == layer - 1 or (keeps and at[0] < layer)]
        assert {key for key in form if form[key]} <= {*before, 1}
        parameters[f"b{layer}_{j}"] = form[1]
        parameters |= {f"w{layer}_{j}_{m}": form[key] for m, key in enumerate(before, 1)}
    template = architecture.network()
    return assign(template, {p: rational(parameters[p.name]) for p in template.free_parameters()})


@pytest.mark.parametrize(("architecture", "pieces", "line"), FULL)
@settings(max_examples=8)
@given(data=st.data())
def test_fact_knots(architecture, pieces, line, data):
    """The weights of an accepted certificate, at a function's knots, give that function."""
    theorem, function = theorem_of(architecture, pieces, line), data.draw(functions(pieces))
    network = built(theorem.statement.architecture.at({}), theorem.proof, function)
    on = (None, None) if line else (rational(LOW_END), rational(HIGH_END))
    assert output_function(network, on) == function.restrict(*on)


@pytest.mark.parametrize(("architecture", "pieces", "line"), FULL)
def test_there_is_no_room_for_one_more_piece(architecture, pieces, line):
    theorem = theorem_of(architecture, pieces, line).json()
    assert accepts(theorem)
    theorem["statement"]["pieces"] = pieces + 1
    assert not accepts(theorem)


@pytest.mark.parametrize(
    ("proved", "change"),
    [
        (FULL[0], {"architecture": "feedforward:1,3"}),
        (FULL[0], {"architecture": "feedforward:4,1"}),
        (FULL[0], {"architecture": "feedforward:4,activation=abs"}),
        (FULL[0], {"architecture": "feedforward:4,activation=hardtanh"}),
        (FULL[0], {"architecture": "feedforward:1", "pieces": 1}),
        (FULL[1], {"domain": "line", "pieces": 2, "architecture": "feedforward:2"}),
        (FULL[2], {"architecture": "feedforward:3,1,9"}),
        (FULL[2], {"architecture": "feedforward:1,9,9"}),
        (FULL[2], {"architecture": "linked:3,2,4"}),
        (FULL[3], {"domain": "line", "pieces": 2}),
        (FULL[4], {"architecture": "feedforward:2,1,2"}),
        (FULL[4], {"architecture": "residual:2,1,2"}),
        (FULL[5], {"architecture": "feedforward:3,activation=leaky,slope=1"}),
        (FULL[6], {"architecture": "feedforward:2,2,9,activation=abs", "pieces": 5}),
        (FULL[7], {"domain": "line", "pieces": 1}),
    ],
)
def test_the_proof_shows_no_neighbour(proved, change):
    theorem = theorem_of(*proved).json()
    theorem["statement"] |= change
    assert not accepts(theorem)


@pytest.mark.parametrize(
    ("path", "forged"),
    [
        (["invariant"], "False"),
        (["invariant"], "True"),
        (["invariant"], "h1 == relu(x - q)"),
        (["spare"], "none"),
        (["spare"], "a"),
        (["spare"], "twice"),
        (["output"], [0, 0, "F"]),
        (["output", 0], 0),
        (["down"], None),
        (["across"], None),
        (["first", "neurons", 0], [0, "relu(x - p)"]),
        (["first", "memory", "m0"], "F"),
        (["first", "memory", "F"], 0),
        (["first", "values"], [[1, 0, 0]]),
        (["down", "neurons", 0, 2], "q - p"),
        (["down", "memory", "m"], "m"),
        (["down", "values", 1], [0, 0, 0, 1, 0]),  # an old value, which is gone
        (["across", "neurons"], [[1, 0, "m1 - q"], [1, 0, 0]]),
        (["across", "neurons", 0], [1, 0, "p - q"]),  # as if it read its own layer
        (["across", "memory"], {}),
    ],
)
def test_a_forged_proof_is_refused(path, forged):
    theorem = theorem_of(*FULL[2]).json()
    holder = theorem["proof"]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = forged
    assert not accepts(theorem)
