"""The neurons of a network, where some are written out as several ReLU and linear nodes.

They are recognised by their wiring, so a network keeps them when it is saved or composed.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from graphs.activations import RELU, Activation
from graphs.limits import MAX_RANK
from graphs.network import Free, Network, Node


class Folded(NamedTuple):
    """A network with one node for each neuron, of the kind ``relu`` whatever its activation.

    ``maps`` holds the affine maps of each node, with sources in this network. There is one, but
    for a maxout neuron, whose node has the first map's bias and the sources of all.
    """

    network: Network
    activations: dict[int, Activation]
    maps: list[tuple[Node, ...]]


def fold(network: Network) -> Folded:
    """Replace the nodes that spell out an activation by one, which has the id of the last."""
    spelt = dict(_spelt_out(network))
    folded = Folded(network, {}, [])
    nodes: list[Node] = []
    position: dict[int, int] = {}
    start = 0
    while start < len(network.nodes):
        activation = spelt.get(start, RELU)
        last = start + len(activation.parts) - 1
        maps = tuple(
            node._replace(sources=tuple(position[source] for source in node.sources))
            for node in network.nodes[start : start + activation.maps]
        )
        node = maps[0]
        if start in spelt:
            edges = {
                source: weight
                for each in reversed(maps)
                for source, weight in zip(each.sources, each.weights, strict=True)
            }
            name = network.nodes[last].id
            node = Node(name, "relu", node.layer, node.bias, tuple(edges), tuple(edges.values()))
        if node.kind == "relu":
            folded.activations[len(nodes)] = activation
        position[last] = len(nodes)
        nodes.append(node)
        folded.maps.append(maps)
        start = last + 1
    return folded._replace(network=Network(tuple(nodes)))


def _spelt_out(network: Network) -> Iterator[tuple[int, Activation]]:
    """The first position and the activation of each neuron that takes several nodes."""
    nodes = network.nodes
    if not (linear := network.indices("linear")):
        return
    readers = Counter(source for node in nodes for source in node.sources)
    free_from = 0
    for start in linear:
        if start < free_from:
            continue
        for activation in _candidates(nodes, start):
            if _spells(nodes, start, activation, readers):
                yield start, activation
                free_from = start + len(activation.parts)
                break


def _candidates(nodes: tuple[Node, ...], start: int) -> Iterator[Activation]:
    """Each activation, with the one value of its option that the nodes from here on could have."""
    ahead = nodes[start : start + MAX_RANK + 1]
    rank = next((place for place, node in enumerate(ahead) if node.kind != "linear"), 0)
    if rank == 1 and len(ahead) >= 3:
        yield Activation("abs")
        yield Activation("hardtanh")
        match ahead[2].weights:
            case (left, rise) if not isinstance(left, Free) and not isinstance(rise, Free):
                yield Activation("leaky", slope=left if left < 1 else left + rise)
    elif rank > 1:
        yield Activation("maxout", rank=rank)
    # With no ReLU, only its ids tell a neuron of rank 1 from two sums.
    if len(ahead) >= 2 and ahead[0].id == f"g{str(ahead[1].id)[1:]}_1":
        yield Activation("maxout", rank=1)


def _spells(
    nodes: tuple[Node, ...], start: int, activation: Activation, readers: Counter[int]
) -> bool:
    """Whether the activation's nodes stand from ``start`` on, and others read only the last."""
    parts = activation.parts
    if start + len(parts) > len(nodes):
        return False
    inside = Counter(source for part in parts for source in part.reads)
    for place, part in enumerate(parts):
        node = nodes[start + place]
        if node.kind != part.kind or node.layer != nodes[start].layer:
            return False
        if place < len(parts) - 1 and readers[start + place] != inside[place]:
            return False
        reads = {s - start: weight for s, weight in zip(node.sources, node.weights, strict=True)}
        if part.reads and (reads, node.bias) != (part.reads, part.bias):
            return False
    return True
