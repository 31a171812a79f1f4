"""From a graph to a PyTorch module that can be trained."""

import logging
from collections.abc import Callable
from itertools import groupby

import torch
from gmpy2 import mpq
from torch import nn

from graphs.activations import RELU, Activation
from graphs.architecture import LINK
from graphs.assign import require_concrete
from graphs.convert import Graph, from_graph
from graphs.errors import InputError, shown
from graphs.formats.torch_io.modules import Appending, IntraLinked, Maxout, TwoSlopes
from graphs.limits import MAX_EDGES, check_limit
from graphs.network import Network, Node
from graphs.rationals import ZERO
from graphs.structure.neurons import fold


def _leaky(slope: float) -> nn.Module:
    return nn.LeakyReLU(slope) if slope <= 1 else TwoSlopes(slope)


_ACTIVATIONS: dict[str, Callable[[Activation], nn.Module]] = {
    "leaky": lambda leaky: _leaky(float(leaky.slope or 0)),
    "abs": lambda _: TwoSlopes(-1.0),
    "hardtanh": lambda _: nn.Hardtanh(),
    "maxout": lambda maxout: Maxout(maxout.maps),
}


def to_torch(graph: Graph, *, dtype: torch.dtype | None = None) -> nn.Sequential:
    """A feedforward, intra-linked or DenseNet network as layers, with a last ``nn.Linear``.

    A layer of ReLUs is ``IntraLinked``, and any other is ``nn.Linear`` and its activation.
    ``dtype`` defaults to PyTorch's. A message says how many weights it could not hold exactly.
    """
    network = from_graph(graph)
    require_concrete(network)
    network, activations, maps = fold(network)
    nodes = network.nodes
    hidden = [index for index, node in enumerate(nodes) if node.kind in ("relu", "linear")]
    hidden.sort(key=lambda index: nodes[index].layer)
    groups = [list(group) for _, group in groupby(hidden, lambda index: nodes[index].layer)]
    module, before, rounded = nn.Sequential(), network.indices("input"), 0
    appends = _is_densenet(network, groups)
    for members in [*groups, network.indices("output")]:
        rows = [affine for index in members for affine in maps[index]]
        check_limit(len(before) * len(rows), MAX_EDGES, "matrix entries")
        chain = _chain(network, members, before)
        used = {activations.get(index) for index in members}
        if used == {RELU}:
            layer: nn.Linear = IntraLinked(len(before), len(rows), dtype=dtype, chain=chain)
        elif len(used) == 1 and chain == 1:
            layer = nn.Linear(len(before), len(rows), dtype=dtype)
        else:
            raise _misfit(nodes[members[-1]])
        rounded += _fill(layer, rows, before)
        after = [_ACTIVATIONS[each.name](each) for each in used if each and each != RELU]
        if appends and members in groups:
            module.append(Appending(layer, *after))
            before = before + members
        else:
            module.extend([layer, *after])
            before = members
    if rounded:
        logging.getLogger("graphs").warning(
            "note: %d weight(s) were rounded to %s, so the module is a slightly different network.",
            rounded,
            layer.weight.dtype,
        )
    return module


def _is_densenet(network: Network, groups: list[list[int]]) -> bool:
    """Whether there are hidden layers, and each output reads every node before it."""
    earlier = len(network.nodes) - len(outputs := network.indices("output"))
    return bool(groups) and all(len(network.nodes[at].sources) == earlier for at in outputs)


def _misfit(node: Node) -> InputError:
    return InputError(
        f"node {shown(node.id)} does not fit a feedforward, intra-linked or DenseNet layer; "
        "save other networks as .onnx"
    )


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
            raise _misfit(node)
    return chain


def _fill(layer: nn.Linear, maps: list[Node], before: list[int]) -> int:
    """Copy the weights in, and return how many of them were rounded."""
    rows: list[list[mpq]] = []
    for node in maps:
        weights = dict(zip(node.sources, node.weights, strict=True))
        rows.append([*(weights.get(source, ZERO) for source in before), node.bias])
    if any(abs(value) > torch.finfo(layer.weight.dtype).max for row in rows for value in row):
        raise InputError(f"a weight is too large for {layer.weight.dtype}")
    stored = layer.weight.new_tensor([list(map(float, row)) for row in rows])
    layer.load_state_dict({"weight": stored[:, :-1], "bias": stored[:, -1]})
    pairs = zip(stored.flatten().tolist(), (value for row in rows for value in row), strict=True)
    return sum(kept != value for kept, value in pairs)
