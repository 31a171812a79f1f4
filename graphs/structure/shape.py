"""How large a network is: width, depth, longest path and number of parameters.

Linear nodes are sums, not neurons. They count towards neither width nor depth, and a path through
them is one edge. The nodes that spell out an activation are one neuron.
"""

from collections import Counter

from graphs.architecture import LINK
from graphs.convert import Graph, from_symbolic_graph
from graphs.network import Free, Network, Node, Value
from graphs.structure.layering import is_feedforward_but_for_links
from graphs.structure.neurons import fold


def layer_widths(graph: Graph) -> list[int]:
    """The number of neurons in each hidden layer.

    If every neuron has a ``layer``, those are the layers. Links inside a layer change nothing, as
    the paper lays down. Any other graph is layered by its definition 2: delete the fewest edges
    that leave a feedforward network with no isolated neuron.
    """
    network = fold(from_symbolic_graph(graph)[0]).network
    neurons = [network.nodes[index] for index in network.indices("relu")]
    layers = [neuron.layer for neuron in neurons]
    given = all(graph.nodes[neuron.id].get("layer") is not None for neuron in neurons)
    if not given and not is_feedforward_but_for_links(network):
        from graphs.structure.fewest_deletions import best_layers

        layers = best_layers(network) or layers
    return [count for _, count in sorted(Counter(layers).items())]


def width(graph: Graph) -> int:
    """The number of neurons in the widest hidden layer."""
    return max(layer_widths(graph), default=0)


def depth(graph: Graph) -> int:
    """The number of hidden layers plus one. Links inside a layer add nothing."""
    return len(layer_widths(graph)) + 1


def longest_path(graph: Graph) -> int:
    """The most neurons on a path to an output, plus one. Links inside a layer count."""
    network = fold(from_symbolic_graph(graph)[0]).network
    lengths: list[int] = []
    for node in network.nodes:
        before = max((lengths[source] for source in node.sources), default=0)
        lengths.append(before + (node.kind == "relu"))
    return max(lengths[index] for index in network.indices("output")) + 1


def parameter_count(graph: Graph) -> int:
    """The number of weights and biases, whether symbols or numbers. A shared symbol counts once.

    Wiring does not count: links, the inside of an activation, and the unit weight and zero bias
    of a residual stream.
    """
    network, meanings = from_symbolic_graph(graph)
    network, _, maps = fold(network)
    values = [
        value
        for node, own in zip(network.nodes, maps, strict=True)
        for affine in own
        for value in _adjustable(affine._replace(kind=node.kind), network)
    ]
    symbols = set().union(*(meaning.free_symbols for meaning in meanings.values()))
    numbers = [v for v in values if not isinstance(v, Free) or not meanings[v].free_symbols]
    return len(symbols) + len(numbers)


def _adjustable(node: Node, network: Network) -> list[Value]:
    if node.kind == "input":
        return []
    values = [] if node.kind == "linear" and node.bias == 0 else [node.bias]
    for index, weight in zip(node.sources, node.weights, strict=True):
        source = network.nodes[index]
        is_link = source.kind == node.kind == "relu" and source.layer == node.layer
        is_stream = node.kind == "linear" and source.kind != "relu"
        if not (is_link and weight == LINK) and not (is_stream and weight == 1):
            values.append(weight)
    return values
