"""The proof search against sampled networks, the witness search and the textbook encoding."""

import runpy
from random import Random

import pytest
from case_walks import graph_of
from gmpy2 import mpq
from places import ROOT
from random_architectures import architecture, at_most, generic_value

from checks.verifier import Invalid, verify
from checks.verifier.rules.pieces.case_tree import cases as checker
from graphs.assign import assign
from graphs.functions.evaluate import output_function
from theorems.provers.case_trees.cases import Case
from theorems.provers.case_trees.engine import prove_at_most
from theorems.provers.case_trees.loops import Loops
from theorems.provers.case_trees.shape import Shape

textbook = runpy.run_path(ROOT / "benchmarks" / "textbook.py")["textbook"]


def maximum(network):
    """Raise the bound to each counterexample's count, until it is proved."""
    pieces = 1
    while (outcome := prove_at_most(network, pieces, 120)).network:
        found = output_function(outcome.network).pieces
        assert found > pieces
        pieces = found
    verify(at_most(network, pieces, outcome.proof))
    with pytest.raises(Invalid):
        verify(at_most(network, pieces - 1, outcome.proof))
    return pieces


@pytest.mark.parametrize("seed", range(60))
def test_no_sampled_network_exceeds_a_proved_bound(seed):
    random = Random(seed)
    network = architecture(random, 2 + seed % 3)
    most = maximum(network)
    for attempt in range(100):
        draw = generic_value if attempt % 2 else lambda random: mpq(random.randint(-2, 2))
        values = {free: draw(random) for free in network.free_parameters()}
        assert output_function(assign(network, values)).pieces <= most


def test_the_textbook_encoding_agrees_wherever_it_answers():
    answers = []
    for seed in range(20):
        network = architecture(Random(seed), 1 + seed % 2)
        most = maximum(network)
        reached, exceeded = (textbook(network, pieces, 0.3) for pieces in (most, most + 1))
        assert reached != "unsat"
        assert exceeded != "sat"
        answers += [reached, exceeded]
    assert {"sat", "unsat"} <= set(answers)


@pytest.mark.parametrize("seed", range(24))
def test_the_prover_and_the_checker_list_the_same_cases(seed, monkeypatch):
    """They share no code. Odd seeds run the prover's loops as plain Python."""
    random, loops = Random(seed), Loops(may_compile=True)
    loops.compile()
    if seed % 2:
        monkeypatch.setattr(Loops, "form_of", lambda _self, loop, _effort=0: loop)
    network = architecture(random, 3)
    ours, theirs = Case.root(Shape(network), loops), checker.Case.root(graph_of(network))
    while ours.relu < ours.shape.size:
        listed = ours.children(ours.query(ours.allowed(ours.switch_gains()), -1))
        moves = [
            [
                checker.Move(*move, 0)
                for move in checker.possible_letters(theirs.graph, theirs.relu, *pair)
            ]
            for pair in theirs.neighbours()
        ]
        checked = dict(theirs.split(moves, -1, range(99)))
        cases = {child.pattern: ours.below(child) for child in listed}
        assert cases.keys() == checked.keys()
        some = random.sample(sorted(cases), min(len(cases), 6))
        assert [cases[p].is_refuted for p in some] == [not checked[p].worlds for p in some]
        pattern = next(p for p in [*some, *cases] if not cases[p].is_refuted)
        ours, theirs = cases[pattern], checked[pattern]
