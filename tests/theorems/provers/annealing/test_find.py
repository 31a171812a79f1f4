import pickle
from itertools import pairwise

import numpy as np
import pytest
from finding import find_crossings, find_witness
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import fraction, naive_outputs, networks

from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.errors import InputError
from graphs.functions.evaluate import output_function
from graphs.network import Free, Network, Node
from theorems.provers.annealing import annealer, walk
from theorems.provers.annealing.blocks import as_block, cut, cut_positions
from theorems.provers.annealing.exact import composed, count_crossings, recounted
from theorems.provers.annealing.scaling import Scaling
from theorems.provers.annealing.search import WitnessSearch

PATIENCE = 300  # Never reached: the course of a search does not depend on the clock.


def network_of(text):
    return Architecture.parse(text).network()


def samples(network):
    """The naive evaluator's points at each claimed breakpoint and beyond both ends."""
    xs = [fraction(x) for x in output_function(network).breakpoints]
    return [(x, naive_outputs(network, [x])[0]) for x in (xs[0] - 10**30, *xs, xs[-1] + 10**30)]


def naive_pieces(network):
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(samples(network))]
    return 1 + sum(a != b for a, b in pairwise(slopes))


def values_in(template, network):
    """The parameters that turn the template into the network. Fails if there are none."""
    values = {}
    for ours, theirs in zip(template.nodes, network.nodes, strict=True):
        values |= dict(zip((*ours.weights, ours.bias), (*theirs.weights, theirs.bias), strict=True))
    values = {free: value for free, value in values.items() if isinstance(free, Free)}
    assert assign(template, values) == network
    return values


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("feedforward:2,2", 7),
        ("feedforward:2,layers=4", 45),
        ("feedforward:2,layers=5", 115),
        ("feedforward:3,layers=4", 4**4),
        ("linked:2,layers=4", 100),
        ("linked:4,layers=3", 259),
        ("linked:3,3,chain=3", 43),
        ("dense:4", 2**4),
        ("residual:1,layers=6", 2**6),
        ("feedforward:2,layers=40", 50),
        ("residual:1,layers=40", 50),
    ],
)
def test_known_witnesses_are_found(text, pieces):
    template = network_of(text)
    witness = find_witness(template, pieces, seconds=PATIENCE)
    assert values_in(template, witness)
    assert naive_pieces(witness) >= pieces


@pytest.mark.parametrize(("text", "crossings"), [("feedforward:2,2", 6), ("linked:2,2,2", 27)])
def test_crossings_are_found(text, crossings):
    block = find_crossings(network_of(text), crossings, seconds=PATIENCE)
    assert sum(a[1] * b[1] < 0 for a, b in pairwise(samples(block))) >= crossings


def test_what_cannot_exist_is_not_found():
    assert find_witness(network_of("feedforward:2,2"), 8, seconds=0.3) is None
    assert find_witness(network_of("feedforward:3"), 5, seconds=PATIENCE) is None


def test_a_seed_decides_the_witness():
    template = network_of("linked:2,2")
    first, again, other = (find_witness(template, 12, seconds=PATIENCE, seed=s) for s in (1, 1, 2))
    assert first == again != other


def test_a_hunt_goes_on_alike_in_another_process():
    finder = WitnessSearch(network_of("feedforward:2,2,2"), "pieces", 21, 0)
    for _ in range(4):
        finder.step()
    twin = pickle.loads(pickle.dumps(finder))
    for _ in range(30):
        finder.step()
        twin.step()
    assert twin.network() == finder.network()


def test_the_compiled_loop_agrees_with_the_interpreted_one(monkeypatch):
    drafts = []
    for loop in (walk.walk, annealer.compiled_walk()):
        monkeypatch.setattr(annealer.Engine, "loop", lambda _self, _effort, loop=loop: loop)
        block, engine = as_block(network_of("linked:2,2"))[0], annealer.Engine(3)
        start = engine.rng.normal(size=len(block.free_parameters()))
        aim = walk.Aim(1.0, 0.5, 0.03, 0.3)
        drafts.append(annealer.Annealer(block, engine).run(start, range(5), 200, aim, 12))
    assert drafts[0][1:3] == drafts[1][1:3]
    assert drafts[0].values == pytest.approx(drafts[1].values)


def test_shared_and_fixed_weights_are_kept():
    w, zero = Free("w"), mpq(0)
    template = Network(
        (
            Node("x", "input", 0, zero, (), ()),
            Node("a", "relu", 1, Free("a"), (0,), (w,)),
            Node("unused", "relu", 1, Free("u"), (0,), (w,)),
            Node("b", "relu", 2, mpq(1), (0, 1), (w, Free("v"))),
            Node("y", "output", 3, zero, (1, 3), (mpq(1, 3), w)),
        )
    )
    witness = find_witness(template, 4, seconds=PATIENCE)
    assert len(values_in(template, witness)) == 4
    assert naive_pieces(witness) == 4


def test_several_inputs_are_refused():
    with pytest.raises(InputError, match="one input"):
        find_witness(network_of("feedforward:2,inputs=2"), 3, seconds=1)


def freed(network, rng):
    """A template that the network belongs to: some values free, equal ones often shared."""

    def value(number, place):
        return [number, Free(str(number)), Free(place), Free(place)][rng.randrange(4)]

    nodes = [
        node._replace(
            bias=value(node.bias, f"{node.id}"),
            weights=tuple(value(w, f"{node.id}.{k}") for k, w in enumerate(node.weights)),
        )
        for node in network.nodes[1:]
    ]
    return Network((network.nodes[0], *nodes))


@settings(max_examples=60)
@given(networks(max_hidden=5), st.randoms(use_true_random=False))
def test_any_graph_gets_as_many_pieces_as_one_of_its_members(network, rng):
    template, pieces = freed(network, rng), output_function(network).pieces
    witness = find_witness(template, pieces, seconds=20)
    values_in(template, witness)
    assert output_function(witness).pieces >= pieces


@given(networks())
def test_floats_count_as_rationals_do(network):
    block = as_block(network)[0]
    aim = walk.Aim(1.0, 0.0, 0.0, 0.0)
    draft = annealer.Annealer(block, annealer.Engine(0)).run(np.empty(0), (), 0, aim, 30)
    assert draft.pieces == output_function(network).pieces


@given(networks(), st.randoms(use_true_random=False))
def test_rescaling_keeps_the_breakpoints(network, rng):
    block = as_block(freed(network, rng))[0]
    values = np.array([rng.choice([-4.0, -1.0, -0.5, 0.25, 2.0]) for _ in block.free_parameters()])
    before, after = (
        recounted(block, [*map(mpq, v)]).function for v in (values, Scaling(block).normal(values))
    )
    assert before.breakpoints == after.breakpoints


def test_composition_multiplies_crossings():
    block = as_block(network_of("linked:2,2,3"))[0]
    at = cut(block, cut_positions(block)[0])
    head, tail = (
        recounted(side, [*values_in(side, find_crossings(side, n, seconds=PATIENCE)).values()])
        for side, n in ((at.head, 3), (at.tail, 12))
    )
    assert count_crossings(composed(block, at, head, tail).function) >= 36


def test_a_residual_stream_is_not_cut_into_free_halves():
    block = as_block(network_of("residual:1,1"))[0]
    assert cut(block, cut_positions(block)[0]).tail is None
