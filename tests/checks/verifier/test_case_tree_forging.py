"""Real networks walk down a case tree whose bound is one too low. Their branch must stay open.

At each case on the way the forger uses all that the checker lets it: true lemmas on the suffixes,
the least limit on crossings, and walks to every horizon at several prices.
"""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import accumulate
from random import Random

import pytest
from case_walks import concrete, generic, graph_of, images, patterns, sampled
from random_architectures import architecture

from checks.verifier import Invalid
from checks.verifier.exact.network import output, parameters_of
from checks.verifier.reading.networks import read_network
from checks.verifier.rules.pieces.case_tree import counting, orders, walks
from checks.verifier.rules.pieces.case_tree.counting import Size
from checks.verifier.rules.pieces.case_tree.rule import Node, TreeCheck
from graphs.architecture import Architecture
from theorems.provers.case_trees import suffixes
from theorems.provers.case_trees.cases import Case
from theorems.provers.case_trees.loops import Loops
from theorems.records.store import stored

EXTREME = [
    *(f"feedforward:{widths}" for widths in ("2,2,2", "3,1,2", "2,2,1,1", "1,3,2", "3,3,1")),
    *(f"linked:{widths}" for widths in ("2,2,2", "3,3,1", "4,1,1", "2,1,2", "2,3")),
    "dense:2,2",
    "residual:1,layers=4",
]
LOWERED = [
    *(f"feedforward:2,1,activation={name}" for name in ("leaky", "abs", "hardtanh", "maxout")),
    "feedforward:1,1,activation=maxout,rank=3",
    "linked:2,1,activation=leaky",
    "residual:1,1,activation=abs",
    "densenet:1,1,1",
    "densenet:2,1",
]
SHORT_WALK = 4  # nodes


class Forger(TreeCheck):
    """Follows the branches of some networks only, and says the most that it may at each case."""

    def __init__(self, graph, bound, lemmas, nets, random):
        super().__init__(graph, bound, lemmas)
        self.branches = {
            branch for net in nets for branch in accumulate((p,) for p in patterns(graph, net))
        }
        self.random, self.branch = random, ()

    def check(self, case, _node, known, name):
        above = self.branch
        if name and (*above, name) not in self.branches:
            return
        self.branch = (*above, name) if name else ()
        yield from super().check(case, self.strongest(case), known, name)
        self.branch = above

    def strongest(self, case):
        if case.relu == self.graph.end:
            return Node()
        first, crossings, horizons = self.graph.stage[case.relu][0], None, [None]
        with suppress(Invalid):
            for limit in reversed(range(sum(case.stretches()) if case.relu == first else 0)):
                assert not list(self.check_crossings(case, limit, {}))
                crossings = limit
        for horizon in range(first + 1, min(first + SHORT_WALK, self.graph.end) + 1):
            with suppress(Invalid):
                self.lookahead(first, horizon)
                horizons.append(horizon)
        prices = tuple(self.random.sample(range(8), 3))
        horizon = self.random.choice(horizons[1:] or horizons)
        return Node(crossings=crossings, horizon=horizon, prices=prices)


@cache
def lemmas_of(network):
    root = Case.root(suffixes.shape_of(network), Loops(False))
    _, lemmas = suffixes.find_factors(root, suffixes.Size(0, False), float("inf"))
    return {start: Size(*lemma.size) for start, lemma in lemmas.items()}


def stays_open(network, values, random):
    """Whether the network's branch is open, against both a plain and a trimmed bound."""
    graph = graph_of(network)
    net = concrete(graph, values)
    lines, nets = output(net).lines, images(graph, net)
    constant_ends = [lines[0][0], lines[-1][0]].count(0)
    for bound in Size(2 * len(lines) - 2, False), Size(2 * len(lines) - constant_ends - 1, True):
        try:
            list(Forger(graph, bound, lemmas_of(network), nets, random).check_root(Node()))
        except Invalid as error:
            assert "not closed" in str(error)
        else:
            return False
    return True


def record_stays_open(text):
    """The same for the network with the most pieces, moved a little so that it is generic."""
    named, random = Architecture.parse(text), Random(text)
    witness = read_network(stored_witnesses()[named]["proof"]["network"])
    values = parameters_of(witness, graph_of(named.network()).net)
    nudged = {name: v + generic(random) / Fraction(10**40) for name, v in values.items()}
    return stays_open(named.network(), nudged, random)


@cache
def stored_witnesses():
    return stored("attains")


@pytest.mark.parametrize("text", EXTREME)
def test_a_network_with_the_most_pieces_stays_open(text):
    assert record_stays_open(text)


@pytest.mark.parametrize("seed", range(18))
def test_a_network_with_fixed_and_shared_weights_stays_open(seed):
    random = Random(seed)
    network = architecture(random, 3 + seed % 2)
    assert stays_open(network, sampled(random, graph_of(network)), random)


@pytest.mark.parametrize("text", LOWERED)
def test_a_network_with_another_activation_or_skips_stays_open(text):
    network, random = Architecture.parse(text).network(), Random(text)
    graph = graph_of(network)
    drawn = [sampled(random, graph) for _ in range(30)]
    drawn.sort(key=lambda values: -len(output(concrete(graph, values)).lines))
    assert all(stays_open(network, values, random) for values in drawn[:3])


def lesser_rate(per_crossing):
    def rate(self, relu):
        found = per_crossing(self, relu)
        return found and found._replace(halves=found.halves - 1)

    return rate


@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (counting.Counting, "per_crossing", lesser_rate),
        (counting.Counting, "end_credit", lambda _: lambda _self, _trimmed: 2),
        (counting.Counting, "fewest_switches", lambda old: lambda *given: old(*given) + 1),
        (walks.Walks, "_turns", lambda old: lambda *given: [w - {-1} for w in old(*given)]),
        (orders.Deduction, "_bends_of_sum", lambda _: lambda self, *_given: self.grid.points),
    ],
)
def test_the_forgery_finds_a_rule_that_says_too_much(monkeypatch, owner, name, broken):
    monkeypatch.setattr(owner, name, broken(getattr(owner, name)))
    assert not all(map(record_stays_open, EXTREME))
