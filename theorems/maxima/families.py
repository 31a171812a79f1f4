"""What the provers for whole families say of one large architecture, with no search."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from graphs.activations import RELU
from graphs.architecture import Architecture
from graphs.network import Network
from graphs.rationals import rational
from theorems.language.families import Family
from theorems.language.proofs import Part, Stack
from theorems.language.terms import TRUE
from theorems.language.values import value
from theorems.maxima.problem import Composed, Json, Problem, layers_of
from theorems.provers.counting import upper
from theorems.provers.counting.blocks import LARGEST_BLOCK, Block, best_block
from theorems.provers.counting.ranges import Range, graph_bound
from theorems.provers.counting.teeth import WRITTEN, Periodic, written_patterns
from theorems.provers.stacking import Neuron, layer, nested

DEEP = 8  # layers, from which blocks of two are sought too
LARGEST_PAIR, PAIR_SECONDS = 4, 1.0  # neurons in such a block, and the time to find it


def family_bounds(problem: Problem) -> Iterator[Json]:
    """The upper bounds that count forms, live stretches and curves."""
    assert problem.architecture
    for bound in upper.bounds(Range(Family.of(problem.architecture), TRUE)):
        yield problem.theorem("at-most", int(value(bound.pieces, {})), bound.theorem.proof.json())


def _neurons(network: Network) -> list[Neuron]:
    *hidden, output = network.nodes[1:]
    rows = zip(hidden, output.weights, strict=True)
    return [(rational(n.weights[0]), rational(n.bias), rational(weight)) for n, weight in rows]


def _with_teeth(pattern: Periodic, architecture: Architecture) -> Network:
    """One layer: the start, as many teeth as fit, and idle neurons."""
    (width,), (chain,) = architecture.widths, architecture.chains
    neurons, tooth = _neurons(pattern.start.network), _neurons(pattern.tooth.network)
    for place in range((width - len(neurons)) // len(tooth)):
        shift, scale = rational(pattern.shift) * place, rational(pattern.ratio) ** place
        neurons += [(slope, bias - slope * shift, weight * scale) for slope, bias, weight in tooth]
    neurons += [(0, 0, 0)] * (width - len(neurons))
    bias = rational(pattern.start.network.nodes[-1].bias)
    return layer(architecture.kind, neurons, bias, chain)


@cache
def _block(architecture: Architecture) -> Block | None:
    """The block that crosses zero most often: by a pattern, a record or a short search."""
    blocks, (width, *more) = [], architecture.widths
    is_written = (architecture.kind, architecture.chains[0]) in WRITTEN
    if is_written and not more and architecture.activation == RELU:
        for pattern in written_patterns(architecture.kind):
            if pattern.kind == "crossings" and pattern.proof.start.architecture.widths[0] <= width:
                blocks.append(Block.of(_with_teeth(pattern.proof, architecture), architecture))
    best = max((block.crossings for block in blocks), default=0)
    bound = graph_bound(architecture)
    if more and min(architecture.widths) > 1 and sum(architecture.widths) <= LARGEST_PAIR:
        blocks.append(best_block(architecture, bound, PAIR_SECONDS))
    elif not more and width <= LARGEST_BLOCK and best < bound and (width > 2 or not blocks):
        blocks.append(best_block(architecture))
    return max(blocks, key=lambda block: block.crossings, default=None)


def composed(problem: Problem) -> Composed | None:
    """The best composition of blocks of one or two layers. Their crossings multiply."""
    architecture = problem.architecture
    assert architecture
    longest = 2 if len(architecture.widths) >= DEEP else 1
    best: list[tuple[int, list[Block]]] = [(1, [])]
    for end in range(1, len(architecture.widths) + 1):
        options = [
            (best[start][0] * block.crossings, [*best[start][1], block])
            for start in reversed(range(max(end - longest, 0), end))
            if (block := _block(layers_of(architecture, slice(start, end))))
        ]
        if not options:
            return None
        best.append(max(options, key=lambda option: option[0]))
    pieces, blocks = best[-1]
    proof = Stack([Part(block.theorem) for block in blocks]).json()
    network = nested([block.network for block in blocks], architecture)
    return Composed(network, problem.theorem("attains", pieces, proof))
