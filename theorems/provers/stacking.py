"""Small concrete networks, and their composition within one kind of architecture."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from gmpy2 import mpq

from graphs.architecture import Architecture, input_nodes
from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Network, Node
from graphs.rationals import ONE, ZERO, rational

Number = Fraction | int
Neuron = tuple[Number, Number, Number]  # slope, bias, and weight in the output

IDENTITY = Network((*input_nodes(1), Node("y", "output", 1, ZERO, (0,), (ONE,))))


def layer(kind: str, neurons: Sequence[Neuron], bias: Number = 0, chain: int = 1) -> Network:
    """One hidden layer on one input. In a residual block the weights add to the stream."""
    shape = Architecture(kind, (len(neurons),), (chain,)).network()
    numbers = [number for slope, offset, _ in neurons for number in (slope, offset)]
    numbers += [weight for *_, weight in neurons] + [1] * (kind == "residual") + [bias]
    return assign(shape, dict(zip(shape.free_parameters(), map(rational, numbers), strict=True)))


def rescaled(network: Network, factor: object = 1, shift: object = 0) -> Network:
    """The network of ``factor * f + shift``."""
    *hidden, last = network.nodes
    scale = rational(factor)
    weights = tuple(scale * weight for weight in last.weights)
    return Network(
        (*hidden, last._replace(weights=weights, bias=scale * last.bias + rational(shift)))
    )


def stacked(blocks: Sequence[Network], architecture: Architecture) -> Network:
    """The composition, first block innermost, with each read-out folded into the next layer."""
    nodes = [blocks[0].nodes[0]]
    reading: tuple[dict[int, mpq], mpq] = ({0: ONE}, ZERO)
    for block in blocks:
        forms = [reading]  # each node of the block, as an affine form in the nodes of the stack
        for node in block.nodes[1:]:
            weights: dict[int, mpq] = {}
            bias: mpq = node.bias
            for source, weight in zip(node.sources, node.weights, strict=True):
                terms, constant = forms[source]
                weights |= {place: weight * factor for place, factor in terms.items()}
                bias += weight * constant
            if node.kind == "output":
                reading = (weights, bias)
                continue
            # A residual stream keeps its weight 1 and bias 0, so its readers take the scale.
            is_stream = architecture.kind == "residual" and str(node.id).startswith("s")
            scale, offset = (weights[min(weights)], bias) if is_stream else (ONE, ZERO)
            forms.append(({len(nodes): scale}, offset))
            row = tuple(weight / scale for weight in weights.values())
            nodes.append(node._replace(bias=bias - offset, sources=tuple(weights), weights=row))
    nodes.append(Node("y", "output", 0, reading[1], tuple(reading[0]), tuple(reading[0].values())))
    named = zip(nodes, architecture.network().nodes, strict=True)
    return Network(tuple(node._replace(id=twin.id, layer=twin.layer) for node, twin in named))


def shifted(
    network: Network, architecture: Architecture, by: object, *, mirrored: bool = False
) -> Network:
    """The network of f(x - by), or of f(-x - by) if it is to be mirrored."""
    return stacked(
        [rescaled(IDENTITY, -1 if mirrored else 1, -rational(by)), network], architecture
    )


def _heights(function: PiecewiseLinear) -> list[mpq]:
    return [function(x) for x in function.breakpoints]


def at_best_level(network: Network) -> Network:
    """The network shifted up or down, so that its output crosses zero as often as it can."""
    function = output_function(network)
    heights = sorted(set(_heights(function))) or [ZERO]
    levels = [(a + b) / 2 for a, b in pairwise([heights[0] - 2, *heights, heights[-1] + 2])]
    return rescaled(network, 1, -max(levels, key=lambda level: len((function - level).zeros())))


def nested(blocks: Sequence[Network], architecture: Architecture) -> Network:
    """The stack in which each crossing of zero by one block repeats all that the later ones do."""
    scaled = []
    for block, after in pairwise(blocks):
        band = min((abs(y) for y in _heights(output_function(block)) if y), default=ONE)
        later = output_function(after)
        events = [*later.breakpoints, *(x for zero in later.zeros() for x in zero if x is not None)]
        reach = 2 * max(map(abs, events), default=ZERO) + 1
        scaled.append(rescaled(block, -(-reach // band)))
    return stacked([*scaled, blocks[-1]], architecture)


def with_generic_output(network: Network) -> Network:
    """The last layer mixed so that no kink cancels, where a source says only "an affine mix"."""
    *hidden, last = network.nodes
    mixes = (tuple(mpq(base) ** j for j in range(len(last.sources))) for base in (2, 3, 5, 7))
    networks = [Network((*hidden, last._replace(weights=mix))) for mix in mixes]
    return max(networks, key=lambda candidate: output_function(candidate).pieces)
