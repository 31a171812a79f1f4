"""Layers for a network that was drawn without them."""

from collections.abc import Sequence

from graphs.network import Network, Node


def inferred_layers(nodes: Sequence[Node]) -> list[int]:
    """The better of two layerings: one reads extra edges as skips, the other as intra-layer links.

    Better means that fewer neurons are cut off, and then that more edges join neighbouring layers.
    """
    candidates = [_layering(nodes, links=False), _layering(nodes, links=True)]
    return max(candidates, key=lambda layers: _merit(nodes, layers))


def neuron_edges(network: Network) -> list[tuple[int, int]]:
    """The edges in the order of their targets, with linear nodes seen through.

    A stream that passes a residual block is a shortcut, and is left out.
    """
    nodes = network.nodes
    feeders: list[set[int]] = []
    edges = []
    for target, node in enumerate(nodes):
        direct = [source for source in node.sources if nodes[source].kind == "relu"]
        followed = direct if direct and node.kind == "linear" else node.sources
        sources = set().union(*(feeders[source] for source in followed))
        feeders.append(sources if node.kind == "linear" else {target})
        if node.kind != "linear":
            edges += [(source, target) for source in sorted(sources)]
    return edges


def is_feedforward_but_for_links(network: Network) -> bool:
    """Whether deleting the edges inside layers leaves a feedforward network, none isolated."""
    layers = [node.layer for node in network.nodes]
    across = [(s, t) for s, t in neuron_edges(network) if layers[s] != layers[t]]
    joined = {source for source, _ in across} & {target for _, target in across}
    adjacent = all(layers[source] + 1 == layers[target] for source, target in across)
    return adjacent and joined.issuperset(network.indices("relu"))


def _layering(nodes: Sequence[Node], links: bool) -> list[int]:
    layers: list[int] = []
    for node in nodes:
        before = [layers[source] for source in node.sources] or [0]
        if node.kind == "relu":
            layers.append(max(min(before) + 1, max(before)) if links else max(before) + 1)
        else:
            layers.append(max(before))
    last = max(layers) + 1
    return [last if n.kind == "output" else layer for n, layer in zip(nodes, layers, strict=True)]


def _merit(nodes: Sequence[Node], layers: list[int]) -> tuple[int, int]:
    kept = [
        (source, target)
        for target, node in enumerate(nodes)
        for source in node.sources
        if node.kind == "linear" or layers[source] + 1 == layers[target]
    ]
    joined = {source for source, _ in kept} & {target for _, target in kept}
    return len(joined), len(kept)
