"""The proof search against sampled networks, the witness search and the textbook encoding."""

import runpy
from random import Random

import pytest
from gmpy2 import mpq
from places import ROOT
from random_architectures import architecture, at_most, generic_value

from checks.verifier import Invalid, verify
from graphs.assign import assign
from graphs.functions.evaluate import output_function
from theorems.provers.case_trees.engine import prove_at_most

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
