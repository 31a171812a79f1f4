"""The rule ``signs``, against the meaning of its statements and against forgeries."""

import copy
import random
from fractions import Fraction
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import theorems
from checks.verifier import Invalid, certificate, verify
from checks.verifier.exact.network import output
from checks.verifier.kernel.side_conditions import meets
from checks.verifier.reading.statements import read_statement
from graphs import PiecewiseLinear, feedforward, parameters, substitute
from graphs.formats.files import read_architecture
from graphs.formats.nodelink import from_node_link, to_node_link
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.reading import read_given, read_on
from theorems.provers.conditions.tree import SignTree

NAMES = "abcde"
EXTRAS = [
    "True",
    "weights >= 0",
    "biases != 0",
    "a == -b or c > 0",
    "a * b <= c",
    "slopes >= 0",
    "abs(slopes) <= 1",
    "slopes != 0",
    "kinks > 0",
    "kinks <= -1 and f(0) >= 0",
    "f(0) == 0 and f(1) == 1",
    "f(-1) + f(1) < 2*f(0) and kinks >= 0",
    "f(-3) > f(1/2) and slopes >= 0",
    "slopes <= weights + 1",
    "not integer(f(1/2))",
]
INTERVALS = [[None, None], [None, None], ["0", None], [None, "1/2"], ["-1", "1"], ["-1/2", "2"]]


def random_graph(rng):
    """Up to three ReLUs, with links, skips, and shared and fixed weights."""
    unused = list(NAMES)

    def value():
        if unused and rng.random() < 0.6:
            return {"parameter": unused.pop(0)}
        return rng.choice([{"parameter": rng.choice(NAMES)}, "1", "-1", "2", "-1/2"])

    kinds = ["relu", *rng.choices(["relu", "relu", "linear"], k=rng.randint(1, 2)), "output"]
    nodes, edges = [{"id": 0, "kind": "input", "layer": 0}], []
    for at, kind in enumerate(kinds, 1):
        layer = nodes[-1]["layer"] + (at == 1 or kind == "output" or rng.random() < 0.4)
        nodes.append({"id": at, "kind": kind, "layer": layer, "bias": value()})
        sources = [s for s in range(at) if rng.random() < 0.8] or [at - 1]
        edges += [{"source": s, "target": at, "weight": value()} for s in sources]
    return random_graph(rng) if unused else {"nodes": nodes, "edges": edges}


def most_by_trying_all(statement):
    claim, most = read_statement(statement | {"pieces": 0}), 0
    template = claim.networks.net
    for numbers in product(map(Fraction, (-1, 0, 1)), repeat=len(NAMES)):
        values = dict(zip(NAMES, numbers, strict=True))
        net = [
            node._replace(
                bias=values.get(node.bias, node.bias),
                incoming={source: values.get(w, w) for source, w in node.incoming.items()},
            )
            for node in template
        ]
        if meets(claim.given, net, template, values, claim.on):
            most = max(most, output(net).on(claim.on).pieces())
    return most


def every_case(statement):
    """A tree with each case that has real solutions, closed or not: the best that a forger has."""
    network = from_node_link(statement["architecture"], free=True)
    constrained = Constrained(network, read_given(statement["given"]), read_on(statement["on"]))
    tree = SignTree(constrained, statement["pieces"], lambda _: None)
    tree._leaf = lambda _: {}
    for _ in tree.steps():
        pass
    return {"statement": statement, "proof": tree.proof()}


@pytest.mark.parametrize("seed", range(len(EXTRAS)))
def test_it_shows_the_true_maximum_and_nothing_less(seed):
    rng = random.Random(seed)
    finite = "weights in (-1, 0, 1) and biases in (-1, 0, 1)"
    statement = {"kind": "at-most", "architecture": random_graph(rng), "on": rng.choice(INTERVALS)}
    statement["given"] = f"{finite} and ({EXTRAS[seed % len(EXTRAS)]})"
    most = most_by_trying_all(statement)
    verify(certificate(every_case(statement | {"pieces": most})))
    if most:
        with pytest.raises(Invalid, match="has a solution"):
            verify(certificate(every_case(statement | {"pieces": most - 1})))


@pytest.fixture(scope="module")
def nonnegative():
    bound = theorems.search("feedforward:2,2", 5, given="weights >= 0", jobs=1).certificate
    assert bound["proof"]["rule"] == "signs"
    return bound


def test_it_takes_neither_genericity_nor_symmetry_on_trust(nonnegative):
    assert verify(nonnegative).facts == ["chords", "one-zero"]


@pytest.mark.parametrize(
    "change",
    [
        {"pieces": 3},
        {"given": "True"},
        {"given": "weights >= -1"},
        {"given": "biases >= 0"},
        {"given": "weights >= 0 or biases >= 0"},
        {"given": "not weights < 0 and wieghts == 0"},
        {"architecture": "feedforward:2,3"},
        {"architecture": "linked:2,2"},
        {"architecture": "feedforward:2,2,inputs=2"},
        {"architecture": "feedforward:2,2,activation=abs"},
        {"architecture": "feedforward:2,w"},
        {"kind": "attains"},
    ],
    ids=str,
)
def test_a_proof_does_not_serve_another_statement(nonnegative, change):
    with pytest.raises(Invalid):
        verify(nonnegative | {"statement": nonnegative["statement"] | change})


def test_a_missing_case_is_noticed(nonnegative):
    forged = copy.deepcopy(nonnegative)
    cases = forged["proof"]["cases"]
    while below := next(iter(cases.values())):
        cases = below
    cases.popitem()
    with pytest.raises(Invalid, match="has a solution"):
        verify(forged)


@pytest.mark.parametrize("cases", [None, [], {"": {}}, {"x": {}}, {"uu": {}}, {"u": {"u": {}}}])
def test_a_tree_of_the_wrong_shape_is_refused(cases):
    statement = {"kind": "at-most", "architecture": "feedforward:1", "pieces": 1}
    with pytest.raises(Invalid):
        verify(certificate({"statement": statement, "proof": {"rule": "signs", "cases": cases}}))


def test_whole_numbers_beyond_those_listed_still_count():
    statement = {"kind": "at-most", "architecture": "feedforward:1", "pieces": 0}
    proof = {"rule": "signs", "cases": {}, "whole": 3}

    def shows_empty(condition):
        verify(certificate({"statement": statement | {"given": condition}, "proof": proof}))

    shows_empty("integer(b1_1) and 2 < b1_1 < 3")
    for condition in ("integer(b1_1) and 2 < b1_1 < 4", "integer(b1_1) and b1_1 < -50"):
        with pytest.raises(Invalid, match="has a solution"):
            shows_empty(condition)


def test_a_function_is_ruled_out_only_where_the_condition_does_that():
    pair = feedforward([2])
    size = substitute(pair, dict(zip(parameters(pair), [1, 0, -1, 0, 1, 1, 0], strict=True)))
    denial = theorems.represent(size, "feedforward:2", given="weights >= 0").certificate
    assert denial["proof"]["rule"] == "signs"
    verify(denial)
    for change in ({"given": "weights >= -1"}, {"on": ["0", "1"]}, {"given": "kinks == 2"}):
        with pytest.raises(Invalid):
            verify(
                denial | {"statement": {"kind": "not", "of": denial["statement"]["of"] | change}}
            )


SMALL = st.integers(-6, 6)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dictionaries(SMALL, SMALL, min_size=2), st.sets(SMALL, min_size=3, max_size=3))
def test_fact_chords(corners, points):
    f = PiecewiseLinear.through(sorted(corners.items()), left_slope=1, right_slope=-2)
    a, b, c = sorted(points)
    first, second = ((f(right) - f(left)) / (right - left) for left, right in ((a, b), (b, c)))
    assert min(f.restrict(a, b).slopes) <= first <= max(f.restrict(a, b).slopes)
    kinks = [right - left for left, right in pairwise(f.restrict(a, c).slopes)]
    assert first == second or any(kink * (second - first) > 0 for kink in kinks)


def test_a_bound_carries_over_to_tied_weights_and_not_back():
    free = to_node_link(read_architecture("feedforward:2"))
    tied = copy.deepcopy(free)
    for node in tied["nodes"][1:3]:
        node["bias"] = "0"
    linked = to_node_link(read_architecture("linked:2"))

    def carry(theirs, pieces, proof, ours, **side):
        bound = {"kind": "at-most", "pieces": pieces, **side}
        lemma = {"statement": bound | {"architecture": theirs}, "proof": proof}
        proof = {"rule": "specialise", "cases": [{"lemma": lemma}]}
        verify(certificate({"statement": bound | {"architecture": ours}, "proof": proof}))

    forms = {"rule": "forms"}
    carry("feedforward:2", 3, forms, tied)
    carry(free, 3, forms, tied)
    unbiased = every_case(
        {"kind": "at-most", "architecture": tied, "pieces": 2, "given": "True", "on": [None, None]}
    )
    carry(tied, 2, unbiased["proof"], tied)
    for theirs, pieces, proof, ours in [
        (tied, 2, unbiased["proof"], free),
        (free, 3, forms, linked),
    ]:
        with pytest.raises(Invalid, match="tied or fixed"):
            carry(theirs, pieces, proof, ours)
    empty = {"rule": "signs", "cases": {}}  # a condition means another thing in another graph
    carry(free, 0, empty, free, given="biases > biases")
    with pytest.raises(Invalid, match="another architecture"):
        carry(free, 0, empty, tied, given="biases > biases")
