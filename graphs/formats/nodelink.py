"""Node-link JSON, as ``networkx.node_link_data(graph, edges="edges")`` writes it."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from graphs.assemble import GivenEdge, GivenNode, assemble, edge_name
from graphs.assign import require_concrete
from graphs.errors import InputError, located, shown
from graphs.formats.fields import as_list, as_object, check_version
from graphs.limits import MAX_NESTING, check_limit, check_size
from graphs.network import Free, Network, Value
from graphs.rationals import rational

FORMAT = "depthsep-network"
VERSION = 1


def to_node_link(network: Network, *, named: bool = False) -> dict[str, Any]:
    """The network as JSON data.

    A free parameter is left out. One that two places share, or with ``named`` every one, is
    written as ``{"parameter": NAME}``.
    """
    values = (value for node in network.nodes for value in (node.bias, *node.weights))
    uses = Counter(value for value in values if isinstance(value, Free))

    def field(key: str, value: Value) -> dict[str, object]:
        if not isinstance(value, Free):
            return {key: str(value)}
        return {key: {"parameter": value.name}} if named or uses[value] > 1 else {}

    ids = [_written_id(node.id) for node in network.nodes]
    if len(set(map(repr, ids))) < len(ids):
        raise InputError("two node ids have the same text, so they cannot be written")
    nodes, edges = [], []
    for name, node in zip(ids, network.nodes, strict=True):
        bias = {} if node.kind == "input" else field("bias", node.bias)
        nodes.append({"id": name, "kind": node.kind, "layer": node.layer, **bias})
        for source, weight in zip(node.sources, node.weights, strict=True):
            edges.append({"source": ids[source], "target": name, **field("weight", weight)})
    header = {"format": FORMAT, "version": VERSION}
    return {"directed": True, "multigraph": False, "graph": header, "nodes": nodes, "edges": edges}


def from_node_link(data: object, *, free: bool | None = False) -> Network:
    """Read JSON data. With ``free``, absent weights and biases are free parameters.

    With False the network must be concrete, and an absent bias is 0. None means True if a weight
    is absent.
    """
    document = as_object(data, "a network")
    header = document.get("graph")
    if isinstance(header, dict) and header.get("format", FORMAT) == FORMAT:
        check_version(header, VERSION)
    if document.get("directed") is False:
        raise InputError("the graph is undirected: write it from a networkx.DiGraph")
    nodes = as_list(document.get("nodes"), '"nodes"')
    # Before version 3.6, networkx calls the edges "links" unless it is told otherwise.
    edges = as_list(document.get("edges", document.get("links")), '"edges"')
    check_size(len(nodes), len(edges))
    network = assemble(
        [_node(node, place) for place, node in enumerate(nodes)],
        [_edge(edge, place) for place, edge in enumerate(edges)],
        free,
    )
    if free is False:
        require_concrete(network)
    return network


def _node(entry: object, place: int) -> GivenNode:
    with located(f"nodes[{place}]"):
        fields = as_object(entry, "a node")
        name = _read_id(fields.get("id"), "id")
    with located(f"node {shown(name)}: bias"):
        return GivenNode(name, fields.get("kind"), fields.get("layer"), _value(fields, "bias"))


def _edge(entry: object, place: int) -> GivenEdge:
    source = target = None
    try:  # located() costs too much to enter once an edge
        fields = as_object(entry, "an edge")
        source = _read_id(fields.get("source"), "source")
        target = _read_id(fields.get("target"), "target")
        return GivenEdge(source, target, _value(fields, "weight"))
    except InputError as error:
        where = f"edges[{place}]" if target is None else f"{edge_name(source, target)}: weight"
        raise InputError(f"{where}: {error}") from None


def _value(fields: dict[str, Any], key: str) -> "Value | None":
    if key not in fields:
        # Other attributes are the user's own, but a misspelt one must not pass for an absent one.
        for other in fields:
            if other == key[0] or sorted(other[: len(key)]) == sorted(key):
                raise InputError(f"it is absent, but there is a key {shown(other)}: write {key}")
        return None
    value = fields[key]
    if isinstance(value, dict) and isinstance(value.get("parameter"), str):
        return Free(value["parameter"])
    return rational(value)


def _read_id(value: object, key: str, depth: int = 0) -> Hashable:
    if type(value) in (str, int):
        return value
    if isinstance(value, list | tuple):
        check_limit(depth + 1, MAX_NESTING, "levels of nesting in an id")
        return tuple(_read_id(part, key, depth + 1) for part in value)
    if value is None:
        raise InputError(f'"{key}" is missing')
    raise InputError(f'"{key}" must be a string, a number or a list, not {shown(value)}')


def _written_id(name: Hashable) -> object:
    if isinstance(name, tuple):
        return [_written_id(part) for part in name]
    return name if type(name) is int else str(name)
