"""The rules for several inputs: what they show, and the forgeries that they refuse."""

import copy
from math import comb

import pytest
from certificates import accepts

import graphs
from graphs.architecture import Architecture
from graphs.convert import from_graph
from graphs.formats.nodelink import to_node_link
from theorems.language.families import Family
from theorems.language.terms import TRUE
from theorems.language.values import value
from theorems.provers.counting.ranges import Range
from theorems.provers.regions import lower
from theorems.provers.regions.folds import folded
from theorems.provers.regions.signs import bound_by_signs
from theorems.provers.regions.witness import exactly, recounted


def theorem(kind, architecture, pieces, proof, **more):
    statement = {"kind": kind, "architecture": architecture, "pieces": pieces, **more}
    return {"statement": statement, "proof": proof}


def concrete(architecture, **values):
    graph = graphs.build(architecture)
    zeros = dict.fromkeys(map(str, graphs.parameters(graph)), 0)
    return from_graph(graphs.substitute(graph, zeros | values))


def block(architecture, **values):
    return {"architecture": architecture, "network": to_node_link(concrete(architecture, **values))}


RELU = block("feedforward:1", w1_1_1=1, w2_1_1=1)
TWICE = block("feedforward:2", w1_1_1=1, w1_2_1=-1, w2_1_1=1, w2_1_2=1, b2_1=-1)["network"]
FOLD = theorem("crossings", "feedforward:2", 2, {"rule": "evaluate", "network": TWICE})
HARD = "feedforward:4,3,inputs=2,activation=hardtanh"
HARD_BLOCK = block("feedforward:1,activation=hardtanh", w1_1_1=1, w2_1_1=1)
BUMP = block(
    "feedforward:2,activation=hardtanh", w1_1_1=1, w1_2_1=1, b1_2=-3, w2_1_1=1, w2_1_2=-1, b2_1=-1
)
HARD_FOLD = theorem(
    "crossings", BUMP["architecture"], 2, {"rule": "evaluate", "network": BUMP["network"]}
)
SERRA = "sum(binomial(a, i) * binomial_sum(b, min(n, a - i)), i, 0, min(n, a))"
POTENTIAL = "3**_j + _j if _r >= 2 else 3**_j if _r >= 1 else 1"


def folds(architecture, pieces, count="linear", **changes):
    proof = {"rule": "folds", "axes": 2, "fold": FOLD, "block": RELU, "copies": 4} | changes
    proof = {key: part for key, part in proof.items() if part is not None}
    return theorem("attains", architecture, pieces, proof, count=count)


def ranks(architecture, pieces, **proof):
    return theorem("at-most", architecture, pieces, {"rule": "ranks", **proof})


def separation(member, outside="feedforward:8,inputs=2", most=37, domain="line"):
    within = [member["statement"]["architecture"]]
    statement = {"kind": "separation", "within": within, "outside": outside, "domain": domain}
    proof = {"rule": "separation", "members": [member], "bound": ranks(outside, most)}
    return {"statement": statement, "proof": proof}


SHOWN = [
    folds("feedforward:4,4,inputs=2", 44),
    folds("feedforward:4,2,inputs=2", 16, "activation", copies=2),
    folds(HARD, 19 * 4, "activation", fold=HARD_FOLD, block=HARD_BLOCK, copies=3),
    folds("feedforward:4,inputs=2", 4, block=None),
    ranks("feedforward:a,b,inputs=n", SERRA, termwise=True),
    ranks("feedforward:2,layers=k,inputs=2", "3**k + k", potential=POTENTIAL),
    ranks("linked:w,inputs=2", "(9*ceil(w/2)**2 - 3*ceil(w/2) + 2)/2"),
    separation(folds("feedforward:4,4,inputs=2", 44)),
]

FORGED = {
    "one region more": folds("feedforward:4,4,inputs=2", 45),
    "no room for two folds": folds("feedforward:3,4,inputs=2", 44),
    "no room for the copies": folds("feedforward:4,3,inputs=2", 44),
    "more axes than inputs": folds("feedforward:6,4,inputs=2", 120, axes=3),
    "flat cells that join": folds("feedforward:4,2,inputs=2", 16, copies=2),
    "a block with flat ends": folds(HARD, 19 * 4, fold=HARD_FOLD, block=HARD_BLOCK, copies=3),
    "flat pieces that join": folds("feedforward:2,1", 4, "activation", axes=1, copies=1),
    "a fold that need not turn": folds(
        "feedforward:4,4,inputs=2", 44, fold=theorem("attains", "feedforward:2", 2, FOLD["proof"])
    ),
    "half a copy": folds("feedforward:4,4,inputs=2", 28, copies="7/2"),
    "another activation": folds("feedforward:4,4,inputs=2,activation=abs", 44),
    "links between the copies": folds("linked:4,4,inputs=2", 44),
    "a layer more": folds("feedforward:4,1,4,inputs=2", 44),
    "a rank too low": ranks(
        "feedforward:a,b,inputs=n", SERRA.replace("a - i", "(a - i)//2"), termwise=True
    ),
    "a sum too short": ranks(
        "feedforward:a,b,inputs=n", SERRA.replace("i, 0", "i, 1"), termwise=True
    ),
    "plain sums for links": ranks("linked:a,b,inputs=n", SERRA, termwise=True),
    "plain sums for abs": ranks("feedforward:a,b,inputs=n,activation=abs", SERRA, termwise=True),
    "a skip keeps the rank": ranks("residual:1,w,inputs=2", "2*(w + 1)"),
    "a low potential": ranks("feedforward:2,layers=k,inputs=2", "3**k", potential="3**_j"),
    "a potential of zero": ranks("feedforward:2,layers=k,inputs=2", 1, potential=0),
    "patterns of maxout": ranks("feedforward:2,inputs=2,activation=maxout,rank=3", 100),
    "patterns separate nothing": separation(folds("feedforward:4,4,inputs=2", 44, "activation")),
    "a rival with other inputs": separation(SHOWN[0], "feedforward:4,inputs=3", 15),
    "a box": separation(SHOWN[0], domain="interval"),
}


@pytest.mark.parametrize("shown", SHOWN)
def test_true_theorems_are_accepted(shown):
    assert accepts(shown)


@pytest.mark.parametrize("name", FORGED)
def test_forgeries_are_refused(name):
    assert not accepts(FORGED[name])


@pytest.mark.parametrize(
    "text", ["feedforward:4,3", "linked:6", "linked:4,4", "feedforward:3,activation=hardtanh"]
)
def test_fact_folds(text):
    """A network that is built as the rule says has the regions that its formula gives."""
    architecture = Architecture.parse(f"{text},inputs=2")
    bound = next(lower.bounds(Range(Family.of(architecture), TRUE), linear=False))
    assert accepts(bound.theorem.json())
    assert recounted(folded(architecture, 10**4), False).regions >= value(bound.pieces, {})


def holds(condition, where):
    statement = {"kind": "arithmetic", "holds": condition, "where": where}
    return accepts({"statement": statement, "proof": {"rule": "arithmetic"}})


@pytest.mark.parametrize(("m", "n"), [(0, 0), (0, 2), (1, 3), (4, 2)])
def test_what_the_solver_is_told_of_binomials_is_consistent(m, n):
    """If a fact were false at these values, anything would follow there."""
    powers = " + ".join(f"({b})**({e})" for b in ("m + 1", "2", "m + 2") for e in "mn")
    sums = "binomial_sum(m, n) + binomial_sum(m + 1, n + 1) + binomial(m, n) + binomial_sum(m/2, 2)"

    def subsets(things, most):
        return sum(comb(things, j) for j in range(most + 1))

    total = subsets(m, n) + subsets(m + 1, n + 1) + comb(m, n) + subsets(m // 2, 2)
    total += sum(b**e for b in (m + 1, 2, m + 2) for e in (m, n))
    assert not holds(f"{sums} + {powers} != {total}", f"m == {m} and n == {n}")


def signs_proof():
    proof = bound_by_signs(Architecture.parse("feedforward:3,1,inputs=2").network(), 13, 60).proof
    return copy.deepcopy(proof.json())


def with_a_sign_turned(proof):
    summand = proof["identities"][0][1][0]
    summand[0] = f"-{summand[0]}".replace("--", "")


@pytest.mark.parametrize(
    "change",
    [
        with_a_sign_turned,
        lambda proof: proof["identities"].append(["", []]),
        lambda proof: proof["identities"].append(["", [[0, [], None]]]),
        lambda proof: proof["identities"].append(["", [[1, [], 0]]]),
        lambda proof: proof["identities"].append(["2", [[1, [], 0], [-1, [], 0]]]),
        lambda proof: proof["factors"].append([]),
        lambda proof: proof["factors"].append([[1, [0]], [-1, [0]]]),
        lambda proof: proof["variables"].append([-1, None]),
        lambda proof: proof["identities"].clear(),
    ],
)
def test_forged_identities_are_refused(change):
    bound = theorem("at-most", "feedforward:3,1,inputs=2", 13, signs_proof())
    assert accepts(bound)
    change(bound["proof"])
    assert not accepts(bound)


def test_identities_of_one_architecture_do_not_bound_another():
    assert not accepts(theorem("at-most", "linked:3,1,inputs=2", 13, signs_proof()))


def test_a_partition_tells_apart_regions_with_one_map():
    """relu(1 - |x1|) is zero on two half-planes, which a neuron that nothing reads cuts again."""
    text = "feedforward:3,1,inputs=2"
    ridge = concrete(text, w1_1_1=1, w1_2_1=-1, w1_3_2=1, w2_1_1=-1, w2_1_2=-1, b2_1=1, w3_1_1=1)
    proof = exactly(ridge, linear=True).json()

    def builds(regions, count, **changes):
        network = to_node_link(ridge)
        return theorem("builds", text, regions, proof | changes, network=network, count=count)

    def denied(shown):
        return shown | {"statement": {"kind": "not", "of": shown["statement"]}}

    for count, regions in (("linear", 4), ("activation", 8)):
        assert accepts(builds(regions, count))
        assert accepts(denied(builds(regions + 1, count)))
        assert not accepts(builds(regions + 1, count))
        assert not accepts(denied(builds(regions, count)))
    assert accepts(theorem("at-most", to_node_link(ridge), 4, proof, count="linear"))
    assert not accepts(theorem("at-most", to_node_link(ridge), 3, proof, count="linear"))
    assert not accepts(theorem("at-most", text, 4, proof, count="linear"))
    assert not accepts(builds(5, "linear", seams=proof["seams"][1:]))
    assert not accepts(denied(builds(8, "activation", points=proof["points"][1:], seams=[])))
    assert not accepts(builds(9, "activation", points=[*proof["points"], proof["points"][0]]))
    for a in range(8):
        for b in range(a):
            seams = [*proof["seams"], [a, b, ["1", "1"]]]
            assert not accepts(denied(builds(4, "linear", seams=seams)))
