"""Proofs are found, verify, and are refused once they are tampered with."""

import copy
import json
import pickle
from functools import cache

import pytest
from gmpy2 import mpq
from random_architectures import at_most

from checks.verifier import Invalid, Solver, certificate, verify
from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.errors import InputError
from graphs.functions.evaluate import output_function
from graphs.network import Free, Network, Node
from theorems import search
from theorems.provers.case_trees import suffixes
from theorems.provers.case_trees.engine import ROOT, Goal, assemble, prove_at_most, work
from theorems.provers.case_trees.loops import Loops
from theorems.provers.case_trees.table import case_table
from theorems.records.store import stored

MAXIMA = {
    "feedforward:2,2": 7,
    "feedforward:2,2,2": 19,
    "feedforward:2,3,2": 25,
    "feedforward:3,2,1,1": 21,
    "feedforward:1,1,1,1": 3,
    "linked:2,2": 12,
    "linked:2,2,2": 34,
    "linked:2,2,2,2": 100,
    "linked:4,4": 43,
    "linked:3,3,chain=3": 43,
    "linked:3,3,1": 31,
    "linked:3,1,1,2": 18,
    "dense:2,2": 13,
    "residual:1,layers=3": 8,
}


def network(text):
    return Architecture.parse(text).network()


@cache
def _proof(text):
    return prove_at_most(network(text), MAXIMA[text], 300).proof


def proof(text):
    return copy.deepcopy(_proof(text))


def nodes(tree):
    yield tree
    for below in (*tree.get("cases", {}).values(), *tree.get("above", {}).values()):
        yield from nodes(below)


def refused(shape, pieces, forged, match=None):
    with pytest.raises(Invalid, match=match):
        verify(at_most(shape, pieces, forged))


@pytest.mark.parametrize("text", MAXIMA)
def test_the_maximum_is_proved_and_one_less_is_not(text):
    verify(json.loads(json.dumps(at_most(text, MAXIMA[text], proof(text)))))
    refused(text, MAXIMA[text] - 1, proof(text))


@pytest.mark.parametrize("text", MAXIMA)
def test_the_maximum_has_a_witness(text):
    if witness := stored("attains").get(Architecture.parse(text)):
        shown = verify(certificate(witness)).statement
    else:
        shown = verify(search(text, MAXIMA[text], timeout=300).certificate).statement
    named = str(Architecture.parse(text))
    assert shown == {"kind": "attains", "architecture": named, "pieces": MAXIMA[text]}


@pytest.mark.parametrize("text", ["feedforward:2,2", "feedforward:2,2,2", "linked:2,2"])
def test_a_false_bound_gives_a_network_past_it(text):
    outcome = prove_at_most(network(text), MAXIMA[text] - 1, 300)
    assert outcome.proof is None
    assert output_function(outcome.network).pieces == MAXIMA[text]


def test_walks_close_what_counting_and_orders_leave():
    forged = proof("linked:3,3,1")
    walking = [node for node in nodes(forged["tree"]) if "horizon" in node]
    assert walking
    for node in walking:
        del node["horizon"]
    refused("linked:3,3,1", 31, forged, "is missing")


def test_hints_make_a_tree_quicker_to_check_and_show_nothing_themselves():
    Loops(may_compile=True).compile()
    plain = prove_at_most(network("feedforward:2,3,2"), 25, 300).proof
    assert [node.pop("points") for node in nodes(plain["tree"]) if "points" in node]
    verify(at_most("feedforward:2,3,2", 25, plain))
    refused("feedforward:2,2", 6, {"rule": "case-tree", "tree": {"points": []}})


@pytest.mark.parametrize("remembered", [None, "2t", "999t", "no size"])
def test_a_remembered_size_is_only_a_hint(tmp_path, monkeypatch, remembered):
    def attempts():
        suffixes.shape_of.cache_clear()
        tried.clear()
        verify(at_most(text, 16, prove_at_most(network(text), 16, 300).proof))
        return len(tried)

    text, tried, prove = "linked:1,2,2,1", [], suffixes._prove
    monkeypatch.setenv("DEPTHSEP_SUFFIXES", str(tmp_path))
    monkeypatch.setattr(suffixes, "_prove", lambda *given: tried.append(given) or prove(*given))
    first = attempts()
    (kept,) = tmp_path.iterdir()
    if remembered:
        kept.write_text(remembered)
    assert attempts() >= first if remembered else attempts() < first


def test_two_layers_of_two_need_no_solver():
    solver = Solver()
    verify(at_most("feedforward:2,2", 7, proof("feedforward:2,2")), solver)
    assert not solver.obligations


@pytest.mark.parametrize("text", ["feedforward:2,2", "feedforward:2,2,2", "linked:4,4"])
def test_each_dropped_case_is_missed(text):
    forged = proof(text)
    splits = [node["cases"] for node in nodes(forged["tree"]) if "cases" in node]
    assert splits
    for cases in splits:
        for pattern in list(cases):
            below = cases.pop(pattern)
            refused(text, MAXIMA[text], forged, "is missing")
            cases[pattern] = below
    refused(text, MAXIMA[text], forged | {"tree": {}}, "is missing")
    refused(text, MAXIMA[text], forged | {"tree": {"cases": {}}}, "is missing")


@pytest.mark.parametrize("other", ["linked:2,2", "feedforward:3,2", "feedforward:2,3", "dense:2,2"])
def test_a_tree_is_no_proof_for_a_larger_architecture(other):
    refused(other, 7, proof("feedforward:2,2"))


@pytest.mark.parametrize("crossings", [1, 0, -1, 1.5, True, "2", None])
def test_a_false_limit_on_crossings_is_refused(crossings):
    forged = proof("feedforward:2,2")
    next(node for node in nodes(forged["tree"]) if "crossings" in node)["crossings"] = crossings
    refused("feedforward:2,2", 7, forged)


@pytest.mark.parametrize("text", ["feedforward:2,2,2", "linked:2,2,2", "feedforward:3,2,1,1"])
def test_a_lemma_that_claims_less_is_refused(text):
    for start, lemma in proof(text)["suffixes"].items():
        key = "halves" if "halves" in lemma else "pieces"
        forged = proof(text)
        forged["suffixes"][start][key] -= 1
        refused(text, MAXIMA[text], forged)
        forged["suffixes"]["2"] = forged["suffixes"].pop(start)
        refused(text, MAXIMA[text], forged)


def test_bad_multipliers_are_refused():
    text, forged = "feedforward:2,3,2", proof("feedforward:2,3,2")
    leaf = next(node for node in nodes(forged["tree"]) if "multipliers" in node)
    good = leaf["multipliers"]
    first = next(iter(good))
    for bad in (
        {},
        dict.fromkeys(good, 0),
        {name: -k for name, k in good.items()},
        good | {first: good[first] + 1},
        good | {first: float(good[first])},
        good | {"no such fact": 1},
    ):
        leaf["multipliers"] = bad
        refused(text, MAXIMA[text], forged)


@pytest.mark.parametrize("leaf", [{"nlsat": 1}, {"nlsat": "1"}, {"multipliers": {"1": 1}}])
def test_a_case_with_networks_in_it_is_not_closed_by_a_leaf(leaf):
    forged = proof("feedforward:2,2")
    forged["tree"]["cases"]["u"]["cases"]["+d"] = leaf
    refused("feedforward:2,2", 7, forged)
    refused("feedforward:2,2", 1, {"rule": "case-tree", "tree": leaf})


def test_shortcuts_are_refused_where_the_graph_does_not_allow_them():
    fixed = assign(network("feedforward:2,2"), {Free("w2_1_1"): mpq(1)})
    refused(fixed, 7, proof("feedforward:2,2"), "not free")
    biased = assign(network("linked:2,2"), {Free("b2_1"): mpq(0), Free("b2_2"): mpq(0)})
    lemma = {"3": {"halves": 8, "tree": {}}}
    refused(biased, 99, {"rule": "case-tree", "suffixes": lemma, "tree": {}}, "cannot merge")


def sum_of_relus(rows, out):
    hidden = [Node(at, "relu", 1, b, (0,), (w,)) for at, (w, b) in enumerate(rows, 1)]
    last = Node("y", "output", 2, mpq(0), tuple(range(1, len(rows) + 1)), tuple(out))
    return Network((Node("x", "input", 0, mpq(0), (), ()), *hidden, last))


A, B, C, D = map(Free, "abcd")


@pytest.mark.parametrize(
    ("rows", "out", "most"),
    [
        ([(A, mpq(0)), (B, mpq(0))], [C, D], 2),  # both kinks are at 0
        ([(A, B), (A, B)], [mpq(1), mpq(-1)], 1),  # tied neurons cancel
        ([(A, B), (A, C)], [mpq(1), mpq(-1)], 3),
        ([(mpq(1), A), (mpq(2), mpq(0))], [mpq(0), B], 2),  # the first is not read
        ([(mpq(1), mpq(-1)), (mpq(-2), mpq(2))], [mpq(2), mpq(-1)], 1),  # no parameters at all
    ],
)
def test_fixed_and_shared_weights_are_honoured(rows, out, most):
    graph = sum_of_relus(rows, out)
    verify(at_most(graph, most, prove_at_most(graph, most, 60).proof))
    assert output_function(prove_at_most(graph, most - 1, 60).network).pieces == most


def test_short_slices_of_work_assemble_into_a_proof():
    goal = pickle.loads(pickle.dumps(Goal(network("feedforward:2,3,2"), 25)))
    proofs, waiting, closed = {}, [(ROOT, 1.0, 0.01)], 0.0
    while waiting:
        task, share, seconds = waiting.pop()
        step = work(goal, task, seconds)
        if step.proof is None:
            waiting.append((task, share, 2 * seconds))
            continue
        if step.tasks:
            with pytest.raises(ValueError, match="still open"):
                assemble(goal, {**proofs, task: step.proof})
        proofs[task] = json.loads(json.dumps(step.proof))
        closed += share * (1 - sum(step.tasks.values()))
        waiting += [(below, share * part, 0.01) for below, part in step.tasks.items()]
    assert len(proofs) > 1
    assert closed == pytest.approx(1)
    verify(at_most("feedforward:2,3,2", 25, assemble(goal, proofs)))


@pytest.mark.parametrize(
    ("text", "pieces"),
    [("feedforward:2,layers=6", 271), ("feedforward:40,40", 100), ("dense:200", 9)],
)
def test_what_is_out_of_reach_stays_open(text, pieces):
    assert prove_at_most(network(text), pieces, 0.3) == (None, None)


def test_several_inputs_are_bad_input():
    with pytest.raises(InputError, match="one input"):
        prove_at_most(network("feedforward:2,inputs=2"), 3, 1)


def test_the_table_has_a_row_for_each_way_that_two_neurons_face():
    table = case_table(network("feedforward:2,2"), proof("feedforward:2,2"))
    facings = {tuple(kink.split()[-1] for kink in row[0].split(",")): row for row in table.rows}
    assert set(facings) == {(a, b) for a in ("on", "off") for b in ("on", "off")}
    assert [row[2] for row in facings.values()].count("3") == 1
    assert facings["on", "off"][1:4] == ("3", "3", "2")
    assert all(row[4].endswith("= 7$") for row in table.rows)
    assert case_table(network("feedforward:2,2,2"), proof("feedforward:2,2,2")) is None
