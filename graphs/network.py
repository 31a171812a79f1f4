"""A network as plain data: what readers produce and engines consume, without networkx or sympy."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from gmpy2 import mpq

Kind = Literal["input", "relu", "linear", "output"]


class Free(NamedTuple):
    """A real parameter. Two places with one name share one value."""

    name: str


Value: TypeAlias = "mpq | Free"


class Node(NamedTuple):
    """``bias + sum(weights[i] * nodes[sources[i]])``, passed through ReLU if the kind says so."""

    id: Hashable
    kind: Kind
    layer: int
    bias: Value
    sources: tuple[int, ...]
    weights: tuple[Value, ...]


@dataclass(frozen=True)
class Network:
    """Nodes in topological order: each source is the index of an earlier node."""

    nodes: tuple[Node, ...]

    def indices(self, kind: Kind) -> list[int]:
        """Positions of the nodes of one kind. Inputs and outputs are numbered in this order."""
        return [index for index, node in enumerate(self.nodes) if node.kind == kind]

    def free_parameters(self) -> list[Free]:
        """The free parameters, each once, in order of appearance."""
        values = (value for node in self.nodes for value in (*node.weights, node.bias))
        return list(dict.fromkeys(value for value in values if isinstance(value, Free)))

    def parameter_groups(self) -> dict[str, list[Free]]:
        """The free ``weights`` and the free ``biases``. A shared parameter may be in both."""
        weights = (weight for node in self.nodes for weight in node.weights)
        groups = {"weights": weights, "biases": (node.bias for node in self.nodes)}
        return {
            group: list(dict.fromkeys(value for value in values if isinstance(value, Free)))
            for group, values in groups.items()
        }

    def rearranged(self, indices: Iterable[int]) -> Network:
        """The nodes at ``indices``, which must list every node's sources before the node."""
        position = {index: place for place, index in enumerate(indices)}
        if list(position) == list(range(len(self.nodes))):
            return self
        kept = (self.nodes[index] for index in position)
        moved = position.__getitem__
        return Network(tuple(n._replace(sources=tuple(map(moved, n.sources))) for n in kept))

    def sorted_by_layer(self) -> Network:
        """The inputs, the hidden nodes by layer, then the outputs. No edge may run backwards."""
        hidden = [i for i, node in enumerate(self.nodes) if node.kind in ("relu", "linear")]
        hidden.sort(key=lambda index: self.nodes[index].layer)
        return self.rearranged([*self.indices("input"), *hidden, *self.indices("output")])
