"""Cutting a network between two layers into smaller networks, and joining their parameters.

A block is a network in a standard form: the input first, the output last, no unused node, and
parameters named by their order. Equal structures give equal blocks, so they are searched once.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from graphs.errors import InputError
from graphs.network import Free, Network, Node, Value
from graphs.rationals import ZERO


class Cut(NamedTuple):
    """The nodes before ``position``, those of them that later nodes read, and the two sides.

    The head ends in a free read-out of the live nodes. The tail has one input in their place,
    and is None unless the weights that cross the cut are free to follow any such read-out.
    """

    position: int
    live: tuple[int, ...]
    head: Network
    tail: Network | None


def used_nodes(network: Network) -> list[int]:
    """The input, then every node that the output depends on."""
    inputs, outputs = network.indices("input"), network.indices("output")
    if len(inputs) != 1 or len(outputs) != 1:
        raise InputError(
            "pieces are counted for one input and one output, "
            f"but this network has {len(inputs)} and {len(outputs)}"
        )
    used = set(outputs)
    for index in range(outputs[0], -1, -1):
        if index in used:
            used.update(network.nodes[index].sources)
    return inputs + sorted(used.difference(inputs))


def as_block(network: Network) -> tuple[Network, list[Free]]:
    """The network's block, and the network's own names for the block's parameters."""
    order = used_nodes(network)
    position = {old: new for new, old in enumerate(order)}
    nodes = [network.nodes[old] for old in order]
    nodes = [node._replace(sources=tuple(position[s] for s in node.sources)) for node in nodes]
    return _standard(nodes), Network(tuple(nodes)).free_parameters()


def cut_positions(block: Network) -> list[int]:
    """Where each layer of ReLUs after the first begins."""
    positions, highest = [], -1
    for index, node in enumerate(block.nodes):
        if node.kind == "relu" and node.layer > highest:
            positions.append(index)
            highest = node.layer
    return positions[1:]


def cut(block: Network, position: int) -> Cut:
    """The two sides of a block."""
    before, after = block.nodes[:position], block.nodes[position:]
    live = tuple(sorted({s for node in after for s in node.sources if s < position}))
    weights = tuple(Free(f"out{source}") for source in live)
    layer = 1 + max(node.layer for node in before)
    head = _standard([*before, Node("y", "output", layer, Free("out"), live, weights)])
    return Cut(position, live, head, _tail(block, position) if _is_free(block, position) else None)


def join(block: Network, at: Cut, head: Sequence[mpq], tail: Sequence[mpq]) -> list[mpq]:
    """The block's parameters with which it computes the tail of the head's output."""
    assert at.tail is not None
    *hidden, offset = head
    values = dict(zip(block.free_parameters(), hidden[: -len(at.live)], strict=False))
    read_out = dict(zip(at.live, hidden[-len(at.live) :], strict=True))
    own = dict(zip(at.tail.free_parameters(), tail, strict=True))
    for node, twin in zip(block.nodes[at.position :], at.tail.nodes[1:], strict=True):
        twin_weights = dict(zip(twin.sources, twin.weights, strict=True))
        gain = own[twin_weights[0]] if 0 in twin_weights else ZERO
        for source, weight in zip(node.sources, node.weights, strict=True):
            if source < at.position:
                values[weight] = gain * read_out[source]
            elif isinstance(weight, Free):
                values[weight] = own[twin_weights[source - at.position + 1]]
        if isinstance(node.bias, Free):
            values[node.bias] = own[twin.bias] + gain * offset
    return [values[free] for free in block.free_parameters()]


def _is_free(block: Network, position: int) -> bool:
    """Whether the sides share no parameter, and each crossing weight and its bias is its own."""
    before = set(_terms(block.nodes[:position]))
    crossing: list[Value] = []
    inside: list[Value] = []
    for node in block.nodes[position:]:
        reads = [source < position for source in node.sources]
        for crosses, value in zip([*reads, any(reads)], (*node.weights, node.bias), strict=True):
            (crossing if crosses else inside).append(value)
    live = {s for node in block.nodes[position:] for s in node.sources if s < position}
    return (
        all(isinstance(value, Free) for value in crossing)
        and len(set(crossing).difference(inside)) == len(crossing)
        and not any(isinstance(value, Free) and value in before for value in crossing + inside)
        and all(
            live.issubset(node.sources) or live.isdisjoint(node.sources)
            for node in block.nodes[position:]
        )
    )


def _tail(block: Network, position: int) -> Network:
    nodes = [block.nodes[0]]
    for node in block.nodes[position:]:
        edges = {
            max(0, source - position + 1): weight
            for source, weight in zip(node.sources, node.weights, strict=True)
        }
        nodes.append(node._replace(sources=tuple(edges), weights=tuple(edges.values())))
    return _standard(nodes)


def _terms(nodes: Iterable[Node]) -> list[Value]:
    return [value for node in nodes for value in (*node.weights, node.bias)]


def _standard(nodes: Sequence[Node]) -> Network:
    parameters = Network(tuple(nodes)).free_parameters()
    names = {free: Free(f"p{index}") for index, free in enumerate(parameters)}
    layers = {layer: rank for rank, layer in enumerate(sorted({node.layer for node in nodes}))}
    return Network(
        tuple(
            Node(
                index,
                node.kind,
                layers[node.layer],
                names.get(node.bias, node.bias),
                node.sources,
                tuple(names.get(weight, weight) for weight in node.weights),
            )
            for index, node in enumerate(nodes)
        )
    )
