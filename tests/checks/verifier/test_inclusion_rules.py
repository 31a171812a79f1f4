"""The rules sweep, link-pairs and unlink: their facts, false neighbours and forgeries."""

import copy
from fractions import Fraction

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from checks.verifier import Invalid, certificate, verify
from checks.verifier.formula import evaluate
from graphs.formats.layered import from_layered
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from theorems.provers.representation import gadgets
from theorems.sources.links import function_spaces as claims

small = st.integers(-4, 4)


@st.composite
def functions(draw):
    points = sorted(draw(st.sets(st.integers(-9, 9), min_size=1, max_size=6)))
    return PiecewiseLinear.through([(x, draw(small)) for x in points], draw(small), draw(small))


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
    return [[evaluate(str(entry), values) for entry in row] for row in rows]


@given(functions(), st.integers(0, 2))
def test_fact_knots(function, spare):
    """The knots exist, and the certificate's weights at them make a network with the function."""
    function *= -1 if function.slopes[0] > 0 else 1
    knots = sorted([*function.breakpoints, *[mpq(1, 2)] * spare])

    def slope_after(p):
        return (function(p + mpq(1, 4)) - function(p)) * 4

    low = min(map(function, knots), default=0)
    falling = [p + (low - function(p)) / slope_after(p) for p in knots if slope_after(p) < 0]
    z = max([0, *knots, *falling])
    assert all(function(p) + slope_after(p) * (z - p) <= low for p in knots if slope_after(p) < 0)

    proof, knots = gadgets.sweep(2), [*knots, z]
    here = {"p": knots[0], "y": function(knots[0]), "s": function.slopes[0], "low": low, "z": z}
    layers = []
    for stage, q in zip(["first", *["next"] * len(knots)], knots, strict=False):
        here |= {"q": q, "t": slope_after(here["p"])}
        exact = {name: Fraction(str(value)) for name, value in here.items()}
        layers.append(numbers(proof[stage], exact))
        here |= {name: evaluate(rule[stage], exact) for name, rule in proof["memory"].items()}
        if stage == "next":
            here |= {"p": q, "y": function(q), "s": here["t"]}
    exact = {name: Fraction(str(value)) for name, value in here.items()}
    assert len(layers) == function.pieces + spare
    assert function_of(layers, numbers([proof["output"]], exact)[0]) == function


def rows(count, length):
    return st.lists(
        st.lists(small, min_size=length, max_size=length), min_size=count, max_size=count
    )


@given(rows(3, 2), rows(2, 4), rows(1, 3))
def test_fact_substitution(first, second, output):
    """With the mixes taken into the second layer, the relinked network has the same function."""
    values = {f"{name}{j + 1}": first[j][at] for j in range(3) for at, name in enumerate("ab")}
    case = next(case for case in gadgets.link_pairs(3)["cases"] if evaluate(case["when"], values))
    mixes = [*numbers(case["mixes"], values), [0, 0, 0, 1]]
    absorbed = [
        [sum(w * mix[at] for w, mix in zip(row, mixes, strict=True)) for at in range(4)]
        for row in second
    ]
    linked = function_of([numbers(case["layer"], values), absorbed], output[0], first_chain=2)
    assert linked == function_of([first, second], output[0])


def theorem_of(claim):
    return copy.deepcopy(next(claim.evidence({}))[0].theorem)


PROVED = [claim for claim in claims.CLAIMS if claim is not claims.THEOREM_10_EVERY_PAIR]


@pytest.mark.parametrize("claim", PROVED, ids=lambda claim: claim.id)
def test_the_claim_is_proved(claim):
    assert verify(certificate(theorem_of(claim))).statement == claim.statement()


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        (claims.LEMMA_11_LINE, {"pieces": "3**n + 1"}),
        (claims.LEMMA_11_LINE, {"pieces": "n + 1"}),
        (claims.LEMMA_11_LINE, {"domain": "plane"}),
        (claims.LEMMA_11_INTERVAL, {"architecture": "feedforward:1,layers=n"}),
        (claims.LEMMA_11_INTERVAL, {"architecture": "feedforward:1,2,...,layers=n"}),
        (claims.LEMMA_11_INTERVAL, {"architecture": "feedforward:2,layers=n,inputs=2"}),
        (claims.LEMMA_11_INTERVAL, {"architecture": "feedforward:2"}),
        (claims.LEMMA_11_INTERVAL, {"architecture": "linked:2,layers=n"}),
        (claims.LEMMA_9, {"when": "a1 * a2 != 0"}),
        (claims.LEMMA_9, {"when": "True"}),
        (claims.LEMMA_9, {"when": "a1 * a2 > 0 and x > 0"}),
        (claims.LEMMA_9, {"into": "linked:1"}),
        (claims.LEMMA_9, {"architecture": "feedforward:4", "into": "linked:4"}),
        (claims.LEMMA_9, {"architecture": "linked:2", "into": "feedforward:2"}),
        (claims.LEMMA_9, {"architecture": "feedforward:2,inputs=2", "into": "linked:2,inputs=2"}),
        (claims.THEOREM_10_ONE_PAIR, {"where": "w >= 2"}),
        (claims.THEOREM_10_ONE_PAIR, {"pairs": 2}),
        (claims.THEOREM_10_ONE_PAIR, {"into": "linked:w,v_i,...,layers=k"}),
        (claims.THEOREM_10_ONE_PAIR, {"into": "linked:w,v_i,...,layers=k,chain=3/1"}),
        (claims.THEOREM_10_ONE_PAIR, {"into": "linked:w,1,...,layers=k,chain=2/1"}),
        (claims.THEOREM_10_MOST_PAIRS, {"pairs": "w // 2"}),
        (claims.APPENDIX_E, {"repeat": 1}),
        (claims.APPENDIX_E, {"when": [1]}),
        (claims.APPENDIX_E, {"architecture": "linked:w_i,layers=k,chain=3,inputs=n"}),
        (claims.APPENDIX_E, {"architecture": "linked:w_i,layers=2*k+1,inputs=n"}),
        (claims.APPENDIX_E, {"architecture": "dense:w_i,layers=k,inputs=n"}),
        (claims.APPENDIX_E, {"into": "feedforward:1,layers=k,inputs=n"}),
    ],
)
def test_a_neighbouring_statement_is_refused(claim, change):
    theorem = theorem_of(claim)
    theorem["statement"] |= change
    with pytest.raises(Invalid):
        verify(certificate(theorem))


def test_the_proof_for_most_pairs_does_not_show_every_pair():
    proof = theorem_of(claims.THEOREM_10_MOST_PAIRS)["proof"]
    with pytest.raises(Invalid, match="not shown"):
        verify(certificate({"statement": claims.THEOREM_10_EVERY_PAIR.statement(), "proof": proof}))


@pytest.mark.parametrize(
    ("claim", "path", "value"),
    [
        (claims.LEMMA_11_LINE, ["invariant"], "False"),
        (claims.LEMMA_11_LINE, ["invariant"], "True"),
        (claims.LEMMA_11_LINE, ["output"], [0, 0, "F"]),
        (claims.LEMMA_11_LINE, ["output", 0], 0),
        (claims.LEMMA_11_LINE, ["first", 0], [0, "relu(x - p)"]),
        (claims.LEMMA_11_LINE, ["next", 0, 2], "q - p"),
        (claims.LEMMA_11_LINE, ["next", 1, 0], "t"),
        (claims.LEMMA_11_LINE, ["memory", "m", "next"], "m"),
        (claims.LEMMA_11_LINE, ["memory", "m0", "first"], "F"),
        (claims.LEMMA_11_LINE, ["memory", "F"], {"first": 0, "next": 0}),
        (claims.LEMMA_9, ["cases"], []),
        (claims.LEMMA_9, ["cases"], gadgets.link_pairs(2)["cases"][:1]),
        (claims.LEMMA_9, ["cases", 0, "when"], "True"),
        (claims.LEMMA_9, ["cases", 0, "mixes", 1], [0, 0, "relu(a2*x + b2)"]),
        (claims.LEMMA_9, ["cases", 0, "mixes"], [[1, 0, 0]]),
        (claims.LEMMA_9, ["cases", 0, "layer", 1, 1], "b2"),
        (claims.THEOREM_10_ONE_PAIR, ["cases"], gadgets.link_pairs(3)["cases"][:6]),
        (claims.THEOREM_10_ONE_PAIR, ["neurons"], 2),
        (claims.APPENDIX_E, ["cases"], gadgets.unlink(1, 2)["cases"]),
        (claims.APPENDIX_E, ["cases", 1, "layers", 1, 1, 0], 1),
        (claims.APPENDIX_E, ["cases", 0, "mixes", 0], [0, "relu(g1)"]),
    ],
)
def test_a_forged_proof_is_refused(claim, path, value):
    theorem = theorem_of(claim)
    holder = theorem["proof"]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    with pytest.raises(Invalid):
        verify(certificate(theorem))
