"""From nodes and edges in any order to a checked Network."""

from collections.abc import Hashable, Iterable, Sequence
from heapq import heappop, heappush
from typing import NamedTuple, get_args

from graphs.errors import InputError, shown
from graphs.limits import check_size
from graphs.network import Free, Kind, Network, Node, Value
from graphs.rationals import ZERO, whole
from graphs.structure.layering import inferred_layers

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}


class GivenNode(NamedTuple):
    """A node as the user gave it. None stands for an absent attribute."""

    id: Hashable
    kind: object
    layer: object
    bias: "Value | None"


class GivenEdge(NamedTuple):
    """An edge as the user gave it. None stands for an absent weight."""

    source: Hashable
    target: Hashable
    weight: "Value | None"


def assemble(nodes: Sequence[GivenNode], edges: Sequence[GivenEdge], free: bool | None) -> Network:
    """Check a drawn network and sort it by layer. Inputs and outputs keep their order.

    With ``free``, absent weights and biases are free parameters. Without, an absent bias is 0 and
    an absent weight is an error. None means free if any weight is absent.
    """
    check_size(len(nodes), len(edges))
    if free is None:
        free = any(edge.weight is None for edge in edges)
    kinds = [_kind(node) for node in nodes]
    for needed in ("input", "output"):
        if needed not in kinds:
            raise InputError(f"no node has the kind {needed}")
    taken = _names([*(node.bias for node in nodes), *(edge.weight for edge in edges)])
    incoming = _incoming(nodes, kinds, edges, free, taken)
    order = _sorted(nodes, kinds, incoming)
    position = {index: place for place, index in enumerate(order)}
    built = []
    for index in order:
        node, kind = nodes[index], kinds[index]
        if kind == "input" and node.bias:
            raise InputError(f"node {shown(node.id)}: an input has no bias")
        absent = _fresh(f"b_{index}", taken) if free and kind != "input" else ZERO
        bias = absent if node.bias is None else node.bias
        sources = tuple(map(position.__getitem__, incoming[index]))
        built.append(Node(node.id, kind, 0, bias, sources, tuple(incoming[index].values())))
    layers = _layers(built, [nodes[index].layer for index in order])
    layered = (node._replace(layer=layer) for node, layer in zip(built, layers, strict=True))
    return Network(tuple(layered)).sorted_by_layer()


def edge_name(source: Hashable, target: Hashable) -> str:
    """How a message points at an edge."""
    return f"edge {shown(source)} -> {shown(target)}"


def _kind(node: GivenNode) -> Kind:
    kind = _KINDS.get(node.kind.strip().lower()) if isinstance(node.kind, str) else None
    if kind is None:
        found = "it has no kind" if node.kind is None else f"its kind is {shown(node.kind)}"
        raise InputError(f"node {shown(node.id)}: {found}; the kinds are {', '.join(_KINDS)}")
    return kind


def _names(values: Iterable["Value | None"]) -> set[str]:
    return {value.name for value in values if isinstance(value, Free)}


def _fresh(name: str, taken: set[str]) -> Free:
    while name in taken:
        name += "_"
    return Free(name)


def _incoming(
    nodes: Sequence[GivenNode],
    kinds: list[Kind],
    edges: Sequence[GivenEdge],
    free: bool,
    taken: set[str],
) -> list[dict[int, Value]]:
    """For each node, the weight from each of its sources."""
    index: dict[Hashable, int] = {}
    for place, node in enumerate(nodes):
        if index.setdefault(node.id, place) != place:
            raise InputError(f"the node id {shown(node.id)} is used twice")
    incoming: list[dict[int, Value]] = [{} for _ in nodes]
    for source, target, weight in edges:
        start, end = index.get(source), index.get(target)
        if start is None or end is None:
            problem = f"there is no node {shown(source if start is None else target)}"
        elif kinds[end] == "input":
            problem = "an edge cannot end at an input"
        elif kinds[start] == "output":
            problem = "an edge cannot start at an output; use a node of the kind linear"
        elif start in incoming[end]:
            problem = "it is listed twice"
        elif weight is None and not free:
            problem = "it has no weight, which only an architecture may leave out"
        else:
            incoming[end][start] = _fresh(f"w_{end}_{start}", taken) if weight is None else weight
            continue
        raise InputError(f"{edge_name(source, target)}: {problem}")
    return incoming


def _sorted(
    nodes: Sequence[GivenNode], kinds: list[Kind], incoming: list[dict[int, Value]]
) -> list[int]:
    """A topological order, as near to the given one as can be, from the inputs to the outputs."""
    rank = {"input": 0, "relu": 1, "linear": 1, "output": 2}
    targets: list[list[int]] = [[] for _ in nodes]
    for target, sources in enumerate(incoming):
        for source in sources:
            targets[source].append(target)
    waiting = [len(sources) for sources in incoming]
    ready = sorted((rank[kind], index) for index, kind in enumerate(kinds) if not waiting[index])
    order = []
    while ready:
        order.append(heappop(ready)[1])
        for target in targets[order[-1]]:
            waiting[target] -= 1
            if not waiting[target]:
                heappush(ready, (rank[kinds[target]], target))
    if len(order) < len(nodes):
        cycle = [shown(nodes[index].id) for index in _cycle(incoming, waiting)]
        steps = cycle if len(cycle) <= 8 else [*cycle[:6], "...", cycle[-1]]
        raise InputError(f"the edges form a cycle: {' -> '.join(steps)}")
    return order


def _cycle(incoming: list[dict[int, Value]], waiting: list[int]) -> list[int]:
    """Walk back among the nodes that could not be sorted until one repeats."""
    step = next(index for index, count in enumerate(waiting) if count)
    seen: dict[int, int] = {}
    while step not in seen:
        seen[step] = len(seen)
        step = next(source for source in incoming[step] if waiting[source])
    return [step, *reversed(list(seen)[seen[step] :])]


def _layers(nodes: list[Node], given: list[object]) -> list[int]:
    """The given layers, checked, if every hidden node has one. Else layers found from the edges."""
    layers = []
    for node, layer in zip(nodes, given, strict=True):
        if layer is None and node.kind in ("relu", "linear"):
            return inferred_layers(nodes)
        if layer is None:
            layers.append(0 if node.kind == "input" else -1)
        else:
            layers.append(whole(layer, f"node {shown(node.id)}: layer", least=0))
    last = max(layer for node, layer in zip(nodes, layers, strict=True) if node.kind != "output")
    layers = [last + 1 if layer < 0 else layer for layer in layers]
    for node, layer in zip(nodes, layers, strict=True):
        for source in node.sources:
            if layers[source] > layer:
                raise InputError(
                    f"{edge_name(nodes[source].id, node.id)}: it runs from layer {layers[source]} "
                    f"back to layer {layer}; correct the layers or leave them out"
                )
    return layers
