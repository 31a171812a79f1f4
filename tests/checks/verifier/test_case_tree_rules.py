"""The facts that case trees rest on, tried on concrete networks whose cells are known exactly."""

from fractions import Fraction
from math import prod
from random import Random

import pytest
from case_walks import FAR, concrete, generic, graph_of, images, path, patterns, sampled
from random_architectures import architecture

from checks.verifier import Solver
from checks.verifier.exact.network import output
from checks.verifier.rules.pieces.case_tree.cases import PARTS
from checks.verifier.rules.pieces.case_tree.leaves import System, inequalities
from checks.verifier.rules.pieces.case_tree.symmetry import Symmetry


def sample(seed, neurons):
    random = Random(seed)
    graph = graph_of(architecture(random, neurons))
    return graph, sampled(random, graph)


@pytest.mark.parametrize("seed", range(60))
def test_fact_genericity_a_nudge_loses_no_piece(seed):
    random = Random(seed)
    graph = graph_of(architecture(random, 2 + seed % 6))
    tied = {name: Fraction(random.randint(-2, 2)) for name in graph.number}
    nudged = {name: value + generic(random) / FAR for name, value in tied.items()}
    before, after = (output(concrete(graph, values)) for values in (tied, nudged))
    assert len(after.lines) >= len(before.lines)
    for kink in before.breaks:
        assert any(abs(kink - moved) < Fraction(1, 10**30) for moved in after.breaks)


@pytest.mark.parametrize("seed", range(120))
def test_fact_order_and_the_inequalities_hold_of_a_generic_network(seed):
    graph, values = sample(seed, 2 + seed % 6)
    *_, case = path(graph, values)
    numbers = [values[name] for name in graph.number]
    for _, polynomial in inequalities(case, case.choices[0]):
        assert sum(c * prod(numbers[v] for v in monomial) for monomial, c in polynomial) > 0


@pytest.mark.parametrize("seed", range(30))
def test_normalising_leaves_a_network_in_its_case(seed):
    graph, values = sample(seed, 2 + seed % 2)
    *_, case = path(graph, values)
    if seed % 4 == 0:
        case.worlds = [({}, None)]
    leaf = System(case).for_the_solver(1)
    assert Solver().ask(leaf.script, leaf.hints) == "sat"


def is_kept(graph, net):
    cells, symmetry = [frozenset()], Symmetry(graph)
    for relu, pattern in zip(graph.relus, patterns(graph, net), strict=True):
        kept = symmetry.kept_letters(relu, cells)
        if any(letter not in allowed for letter, allowed in zip(pattern, kept, strict=True)):
            return False
        parts = zip(cells, pattern, strict=True)
        cells = [cell | {relu} if on else cell for cell, k in parts for on in PARTS[k]]
    return True


@pytest.mark.parametrize("seed", range(60))
def test_fact_symmetry_leaves_one_image_of_each_network(seed):
    graph, values = sample(seed, 2 + seed % 4)
    net = concrete(graph, values)
    kept = next(image for image in images(graph, net) if is_kept(graph, image))
    assert len(output(kept).lines) == len(output(net).lines)
