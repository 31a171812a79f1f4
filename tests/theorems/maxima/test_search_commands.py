import json
import time
from pathlib import Path

import networkx as nx
import pytest
import sympy

from checks.verifier import Invalid, verify
from graphs import count_pieces, feedforward, save
from graphs.formats.nodelink import from_node_link
from graphs.functions.evaluate import output_function
from theorems.language.proofs import Theorem, Witness
from theorems.language.statements import Count
from theorems.maxima import families, planner, tree
from theorems.maxima.answers import maximum, search
from theorems.maxima.families import composed
from theorems.maxima.problem import Problem, certificate, pieces_of


def pieces_in(answer):
    return output_function(from_node_link(answer["network"])).pieces


@pytest.mark.parametrize(
    ("text", "most"),
    [
        ("feedforward:2,2", 7),
        ("linked:2,2", 12),
        ("feedforward:1,layers=4", 3),
        ("dense:3", 8),
        ("dense:2,2", 13),
        ("residual:1,layers=3", 8),
    ],
)
def test_max_is_attained_and_certified(depthsep, tmp_path, text, most):
    run = depthsep("max", text, "--out", tmp_path, "--json")
    assert (run.status, run.json["lower"], run.json["upper"]) == (0, most, most)
    assert pieces_in(run.json) == most
    shown = [verify(json.loads(path.read_text())).statement for path in sorted(tmp_path.iterdir())]
    assert [(s["kind"], s["pieces"]) for s in shown] == [("at-most", most), ("attains", most)]


def test_search_finds_seven_and_rules_out_eight(depthsep, tmp_path):
    found = depthsep("search", "feedforward:2,2", "--pieces", 7, "--json")
    assert (found.status, found.json["result"], pieces_in(found.json)) == (0, "found", 7)
    none = depthsep("search", "feedforward:2,2", "--pieces", 8, "--json", "--out", tmp_path)
    assert (none.status, none.json["result"], "network" in none.json) == (1, "impossible", False)
    [path] = none.json["certificates"]
    assert verify(json.loads(Path(path).read_text())).statement["pieces"] == 7


def test_the_printed_equations_are_the_witness(depthsep):
    x = sympy.Symbol("x")
    values = {"x": x, "relu": lambda value: sympy.Max(value, 0)}
    for line in depthsep("search", "linked:2", "--pieces", 4).out.splitlines()[1:]:
        name, formula = line.split(" = ")
        values[name.strip()] = sympy.sympify(formula, values)
    witness = depthsep("search", "linked:2", "--pieces", 4, "--json").json["network"]
    function = output_function(from_node_link(witness))
    assert all(str(values["y"].subs(x, n)) == str(function(n)) for n in range(-5, 6))


def test_a_bound_from_the_graph_answers_at_once(depthsep):
    run = depthsep("search", "linked:8,layers=9", "--pieces", 13**9 + 1, "--json")
    assert (run.status, run.json["upper"]) == (1, 13**9)


@pytest.mark.parametrize(
    ("text", "most"),
    [
        ("feedforward:5,layers=10", 6**10),
        ("linked:6,8,6,6,6", 10**4 * 13),
        ("feedforward:40,40", 41**2),
    ],
)
def test_max_knows_what_the_families_prove(depthsep, tmp_path, monkeypatch, text, most):
    monkeypatch.setattr(planner.Planner, "plan", lambda *_: pytest.fail("it searched"))
    run = depthsep("max", text, "--out", tmp_path, "--json")
    assert (run.status, run.json["lower"], run.json["upper"]) == (0, most, most)
    shown = [verify(json.loads(path.read_text())).statement for path in sorted(tmp_path.iterdir())]
    assert [(s["kind"], s["pieces"]) for s in shown] == [("at-most", most), ("attains", most)]


@pytest.mark.parametrize(
    "text", ["linked:6,7", "dense:2,2,2", "densenet:1,2,1", "residual:2,2", "feedforward:9,2,1"]
)
def test_a_composed_witness_has_the_pieces_that_its_blocks_promise(text):
    problem = Problem.read(text)
    network, theorem = composed(problem)
    assert verify(certificate(theorem))
    assert verify(certificate(problem.attains(pieces_of(theorem), network)))


def test_a_composed_witness_is_verified_and_survives_a_checkpoint(depthsep, tmp_path, monkeypatch):
    arguments = "max", "linked:4,layers=8", "--timeout", 0.1, "--out", tmp_path, "--json"
    assert [depthsep(*arguments).json["lower"] for _ in range(2)] == [6**8] * 2
    monkeypatch.setattr(families.Block, "theorem", property(one_crossing_more))
    assert depthsep(*arguments).status == 4


def one_crossing_more(block):
    stated = Count.of("crossings", block.architecture, block.crossings + 1)
    return Theorem(stated, Witness(block.network))


def test_a_short_run_gives_the_best_cheap_bound(depthsep):
    for text, upper in ("feedforward:2,layers=5", 123), ("linked:2,layers=6", 892):
        assert depthsep("max", text, "--timeout", 0.01, "--json").json["upper"] <= upper


def test_time_running_out_is_no_verdict(depthsep, tmp_path):
    started = time.monotonic()
    run = depthsep("max", "linked:4,layers=4", "--timeout", 1, "--out", tmp_path, "--json")
    assert time.monotonic() - started < 30
    assert run.status == 3
    assert run.json["lower"] <= pieces_in(run.json) < run.json["upper"]
    assert len(list(tmp_path.glob("*.checkpoint"))) == 1
    assert depthsep("verify", tmp_path).status == 0
    run = depthsep("search", "linked:4,layers=4", "--pieces", 2000, "--timeout", 0.2, "--json")
    assert (run.status, run.json["result"]) == (3, "unknown")


def test_a_proof_that_the_verifier_refuses_is_a_fault(depthsep, monkeypatch):
    monkeypatch.setattr(tree, "assemble", lambda *_: {"rule": "case-tree", "tree": {}})
    run = depthsep("search", "feedforward:2,2", "--pieces", 8, "--json")
    assert (run.status, run.out) == (4, "")
    with pytest.raises(Invalid):
        search("feedforward:2,2", 8, verify=verify)


def test_a_drawn_graph_with_a_fixed_weight(depthsep, tmp_path):
    graph = feedforward([2, 2])
    graph.edges["h1_2", "h2_1"]["weight"] = graph.edges["h1_2", "h2_2"]["weight"] = 0
    save(graph, tmp_path / "own.json")
    run = depthsep("max", tmp_path / "own.json", "--json")
    assert (run.status, run.json["lower"]) == (0, maximum("feedforward:1,2").upper)


def test_the_functions_take_and_give_graphs():
    found = search(feedforward([2, 2]), 7)
    assert isinstance(found.network, nx.DiGraph)
    assert count_pieces(found.network) == verify(found.certificate).statement["pieces"] == 7
    best = maximum(feedforward([2, 2]), verify=verify)
    assert (best.lower, best.upper, count_pieces(best.network)) == (7, 7, 7)
    assert [verify(c).statement["kind"] for c in best.certificates] == ["attains", "at-most"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["max", "feedforward:w"], "a number is needed"),
        (["max", "feedforward:2,layers=1000"], "too many neurons for a search"),
        (["max", "dense:400"], "too many edges for a search"),
        (["max", "feedforward:2", "--timeout", "nan"], "timeout"),
        (["max", "feedforward:2", "--jobs", 0], "jobs"),
        (["max", "feedforward:2", "--jobs", 10**6], "too many jobs"),
        (["max", "feedforward:2", "--seed", -1], "seed"),
        (["search", "feedforward:2", "--pieces", 0], "--pieces"),
        (["max", "feedforward:2", "--out", __file__], "exists"),
    ],
)
def test_bad_input_is_named(depthsep, arguments, cause):
    run = depthsep(*arguments)
    assert (run.status, run.out) == (2, "")
    assert cause in run.err
