"""From a graph to a PyTorch module that can be trained."""

import logging
from itertools import groupby

import torch
from gmpy2 import mpq
from torch import nn

from graphs.architecture import LINK
from graphs.assign import require_concrete
from graphs.convert import Graph, from_graph
from graphs.errors import InputError, shown
from graphs.formats.torch_io.modules import IntraLinked
from graphs.limits import MAX_EDGES, check_limit
from graphs.network import Network
from graphs.rationals import ZERO


def to_torch(graph: Graph, *, dtype: torch.dtype | None = None) -> nn.Sequential:
    """A feedforward or intra-linked network as ``IntraLinked`` layers and a last ``nn.Linear``.

    ``dtype`` defaults to PyTorch's. A message says how many weights it could not hold exactly.
    """
    network = from_graph(graph)
    require_concrete(network)
    nodes = network.nodes
    hidden = [index for index, node in enumerate(nodes) if node.kind in ("relu", "linear")]
    hidden.sort(key=lambda index: nodes[index].layer)
    groups = [list(group) for _, group in groupby(hidden, lambda index: nodes[index].layer)]
    module, before, rounded = nn.Sequential(), network.indices("input"), 0
    for members in [*groups, network.indices("output")]:
        check_limit(len(before) * len(members), MAX_EDGES, "matrix entries")
        chain = _chain(network, members, before)
        if nodes[members[0]].kind == "output":
            layer = nn.Linear(len(before), len(members), dtype=dtype)
        else:
            layer = IntraLinked(len(before), len(members), dtype=dtype, chain=chain)
        rounded += _fill(layer, network, members, before)
        module.append(layer)
        before = members
    if rounded:
        logging.getLogger("graphs").warning(
            "note: %d weight(s) were rounded to %s, so the module is a slightly different network.",
            rounded,
            layer.weight.dtype,
        )
    return module


def _chain(network: Network, members: list[int], before: list[int]) -> int:
    """The chain length of a layer, which must read nothing but its links and the layer before."""
    nodes, earlier = [network.nodes[index] for index in members], set(before)
    others = [
        [edge for edge in zip(node.sources, node.weights, strict=True) if edge[0] not in earlier]
        for node in nodes
    ]
    chain = next((j for j in range(1, len(nodes)) if not others[j]), len(nodes))
    for j, node in enumerate(nodes):
        if node.kind == "linear" or others[j] != ([(members[j - 1], LINK)] if j % chain else []):
            raise InputError(
                f"node {shown(node.id)} does not fit a feedforward or intra-linked layer; "
                "save other networks as .onnx"
            )
    return chain


def _fill(layer: nn.Linear, network: Network, members: list[int], before: list[int]) -> int:
    """Copy the weights in, and return how many of them were rounded."""
    rows: list[list[mpq]] = []
    for node in (network.nodes[index] for index in members):
        weights = dict(zip(node.sources, node.weights, strict=True))
        rows.append([*(weights.get(source, ZERO) for source in before), node.bias])
    if any(abs(value) > torch.finfo(layer.weight.dtype).max for row in rows for value in row):
        raise InputError(f"a weight is too large for {layer.weight.dtype}")
    stored = layer.weight.new_tensor([list(map(float, row)) for row in rows])
    layer.load_state_dict({"weight": stored[:, :-1], "bias": stored[:, -1]})
    pairs = zip(stored.flatten().tolist(), (value for row in rows for value in row), strict=True)
    return sum(kept != value for kept, value in pairs)
