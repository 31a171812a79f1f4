"""Forgeries that were found by reading the rules. Each has an honest neighbour that is accepted."""

import json
from itertools import product

import pytest
from forging import RELU, by, count, denial, forms, graph

from checks.verifier import FORMAT, VERSION, Invalid, verify
from checks.verifier.kernel.wiring import template
from checks.verifier.reading.networks import read_family


def check(theorem):
    return verify(json.loads(json.dumps({"format": FORMAT, "version": VERSION, **theorem})))


def refused(theorem, reason):
    with pytest.raises(Invalid, match=reason):
        check(theorem)


def wired(architecture, parameter=lambda name: {"parameter": name}, without=()):
    """The verifier's own graph of an architecture as node-link data, less some edges."""
    net = template(read_family(architecture)[0])

    def value(each):
        return parameter(each) if isinstance(each, str) else str(each)

    nodes = [{"id": n.id, "kind": n.kind, "layer": n.layer, "bias": value(n.bias)} for n in net]
    edges = [
        {"source": net[source].id, "target": node.id, "weight": value(weight)}
        for node in net
        for source, weight in node.incoming.items()
        if (net[source].id, node.id) not in without
    ]
    return {"nodes": nodes, "edges": edges}


def ones(architecture):
    return wired(architecture, lambda name: int(name.startswith("w")))


@pytest.mark.parametrize(
    ("holds", "j"),
    [
        ("binomial(m + 1, j) > binomial(m, j)", "j == 0"),
        ("j >= 1 or binomial(m + 1, j) > binomial(m, j)", "j >= 0"),
        ("j >= 1 and binomial_sum(j - 1, j - 1) + binomial_sum(j, 0) > 0 or j < 0", "j >= 0"),
    ],
)
def test_a_binomial_without_a_value_behind_a_guard_hides_no_case(holds, j):
    claim = {"kind": "arithmetic", "holds": holds, "where": f"m >= 0 and {j}"}
    refused(by("arithmetic", claim), "not shown")
    claim["holds"] = "binomial_sum(m + 1, j + 1) >= 2 * binomial_sum(m, j)"
    check(by("arithmetic", claim))


def test_a_relu_with_a_fixed_bias_may_switch_where_an_unread_one_does():
    kinds = {"x": "input", "a": "relu", "b": "relu", "y": "output"}
    nodes = [
        {"id": name, "kind": kind, "layer": layer, "bias": 0}
        for layer, (name, kind) in enumerate(kinds.items())
    ]
    edges = [{"source": s, "target": t, "weight": 1} for s, t in ("xa", "xb", "by")]
    one_relu, leaf = {"nodes": nodes, "edges": edges}, {"nlsat": 0}
    second = {"cases": {"".join(pattern): leaf for pattern in product("-+ud", repeat=2)}}
    tree = {"cases": {"u": second, "d": leaf, "+": leaf, "-": leaf}}
    refused(by("case-tree", count("at-most", one_relu, 1), tree=tree), "has a solution")
    check(by("case-tree", count("at-most", one_relu, 2), tree=tree))


def test_a_layer_that_differs_from_itself_is_refused():
    three, cases = graph("feedforward:3"), {"u": {}, "d": {}, "=": {}}
    check(by("signs", count("at-most", three, 4), cases=cases))
    for node in three["nodes"]:
        node["layer"] = float("nan")
    refused(by("signs", count("at-most", three, 3), cases=cases), "a layer is a whole number")


def not_included(inner, into, pairs, drawn, probes):
    claim = {"kind": "includes", "architecture": inner, "into": into, "pairs": pairs}
    lacks = denial({"kind": "computes", "architecture": drawn, "network": ones(inner)})
    return by("conflict", denial(claim), lemma=by("probes", lacks, probes=probes))


def test_unlinking_pairs_does_not_cut_an_activation_apart():
    into = "linked:2,activation=abs"
    inside = [(f"{a}1_{j}", f"{b}1_{j}") for j in (1, 2) for a, b in ("gr", "gh", "rh")]
    cut = wired(into, without=[*inside, ("h1_1", "g1_2")])
    refused(not_included("feedforward:1,activation=abs", into, 0, cut, [[0, 1]]), "pairs needs")


def test_a_number_of_pairs_is_not_counted_from_the_end():
    unlinked = wired("linked:2", without=[("h1_1", "h1_2")])
    probes = [[x, side] for x in (0, 1, 2) for side in (-1, 1)]
    for pairs in (0, -1):
        theorem = not_included("feedforward:3", "linked:2", pairs, unlinked, probes)
        for node in theorem["proof"]["lemma"]["statement"]["of"]["network"]["nodes"][1:4]:
            node["bias"] = 1 - int(node["id"][-1])
        if pairs < 0:
            refused(theorem, "cannot be negative")
        else:
            check(theorem)


def test_a_line_is_no_sawtooth_of_no_laps():
    linear = "feedforward:1,activation=leaky,slope=1"
    refused(by("evaluate", count("sawtooth", linear, 0), network=ones(linear)), "do not show")
    check(by("evaluate", count("attains", linear, 0), network=ones(linear)))


def test_a_letter_is_not_named_like_a_parameter():
    drawn = graph("feedforward:1")
    drawn["edges"][0]["weight"] = {"parameter": "a"}
    cases = [{"lemma": by("evaluate", count("attains", drawn, 2), network=RELU["network"])}]
    check(by("specialise", count("attains", drawn, 2, where="k == 0"), cases=cases))
    refused(by("specialise", count("attains", drawn, 2, where="a == 0"), cases=cases), "both")


def test_a_letter_is_not_named_like_a_word_of_the_side_condition():
    cases = [{"lemma": forms("feedforward:1", 2)}]
    claim = count("at-most", "feedforward:1", 2, given="weights > 0", where="weights < 0")
    refused(by("specialise", claim, cases=cases), "both")


def test_a_size_of_zero_under_a_false_condition_is_no_fault():
    inner = "feedforward:1,activation=maxout,rank=0"
    claim = {"kind": "includes", "architecture": inner, "into": "feedforward:1", "where": "False"}
    cases = [{"layers": [[[1]]], "mixes": [[1, 0]]}]
    refused(by("substitution", claim, cases=cases), "wrong shape")


def test_a_statement_that_cannot_be_printed_is_refused():
    refused(forms("feedforward:1,activation=leaky,slope=10**5000", 2), "digits")
    assert "slope 100" in check(forms("feedforward:1,activation=leaky,slope=10**2", 2)).sentence()


def test_an_inclusion_carries_only_the_linear_regions_of_a_graph():
    plane = "feedforward:2,inputs=2"
    inclusion = {"kind": "includes", "architecture": plane, "into": plane}
    cases = [{"lemma": forms(plane, 4), "through": by("specialise", inclusion, cases=[{}])}]
    check(by("specialise", count("at-most", wired(plane), 4, count="linear"), cases=cases))
    refused(by("specialise", count("at-most", wired(plane), 4), cases=cases), "not shown")


def test_the_test_of_a_count_has_a_value_at_each_point():
    def tally(test):
        claim = {"kind": "tally", "functions": [["f"]], "holds": "c >= f_roots/2"}
        return by("tally", claim | {"counts": {"c": test}}, pointwise=[{"c": 2, "f_roots": -1}])

    check(tally("f*(1/2) == 0"))
    refused(tally("f*(1/f) == 0"), "not shown")
