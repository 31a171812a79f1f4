"""Networks made from other networks: values filled in, one output kept, dead parts cut."""

from collections.abc import Mapping

from gmpy2 import mpq

from graphs.errors import InputError
from graphs.network import Free, Network, Node, Value


def assign(network: Network, values: Mapping[Free, mpq]) -> Network:
    """Give values to free parameters. Those without one stay free."""
    return renamed(network, values)


def by_names(network: Network, values: Mapping[str, mpq]) -> Network:
    """Give values to free parameters by their names. Those without one become 0."""
    return assign(network, {p: values.get(p.name, mpq(0)) for p in network.free_parameters()})


def renamed(network: Network, values: Mapping[Free, Value]) -> Network:
    """Put numbers or other parameters in place of some free parameters."""

    def filled(value: Value) -> Value:
        return values.get(value, value) if isinstance(value, Free) else value

    return Network(
        tuple(
            node._replace(bias=filled(node.bias), weights=tuple(map(filled, node.weights)))
            for node in network.nodes
        )
    )


def select_output(network: Network, k: int | None) -> Network:
    """Drop every output but number ``k``, counted from 0. With None there must be only one.

    All hidden neurons stay, also those that feed other outputs only.
    """
    outputs = network.indices("output")
    if k is None and len(outputs) > 1:
        raise InputError(
            f"the network has {len(outputs)} outputs: choose one of 0 to {len(outputs) - 1} "
            "with --output (in Python, output=)"
        )
    if k is not None and not 0 <= k < len(outputs):
        raise InputError(f"there is no output {k}: the network has outputs 0 to {len(outputs) - 1}")
    dropped = set(outputs) - {outputs[k or 0]}
    return network.rearranged(i for i in range(len(network.nodes)) if i not in dropped)


def without_unused(network: Network) -> Network:
    """The same function, without edges of weight 0 and hidden nodes that no output depends on."""
    nodes = [_without_zero_weights(node) for node in network.nodes]
    used = {*network.indices("input"), *network.indices("output")}
    for index in reversed(range(len(nodes))):
        if index in used:
            used.update(nodes[index].sources)
    return Network(tuple(nodes)).rearranged(sorted(used))


def require_concrete(network: Network) -> None:
    """Refuse a network that has free parameters."""
    for node in network.nodes:
        if Free in map(type, (node.bias, *node.weights)):
            names = [parameter.name for parameter in network.free_parameters()]
            listed = ", ".join(names[:4]) + (", ..." if len(names) > 4 else "")
            raise InputError(f"the network has free parameters ({listed}): give them values first")


def _without_zero_weights(node: Node) -> Node:
    if all(node.weights):
        return node
    edges = [edge for edge in zip(node.sources, node.weights, strict=True) if edge[1]]
    return node._replace(
        sources=tuple(source for source, _ in edges), weights=tuple(weight for _, weight in edges)
    )
