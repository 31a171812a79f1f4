"""Rescaling neurons, which changes no piece, so that their weights stay near 1."""

from collections import Counter

import numpy as np
from networkx.utils import UnionFind

from graphs.network import Free, Network
from theorems.provers.annealing.plan import Floats, finite


class Scaling:
    """Nodes that a fixed weight joins scale together. A fixed bias or shared value pins a node."""

    def __init__(self, block: Network) -> None:
        position = {free: index for index, free in enumerate(block.free_parameters())}
        terms = [
            (source, target, value)
            for target, node in enumerate(block.nodes)
            for source, value in zip((*node.sources, 0), (*node.weights, node.bias), strict=True)
        ]
        uses = Counter(value for _, _, value in terms)
        groups = UnionFind(range(len(block.nodes)))
        for source, target, value in terms:
            if isinstance(value, Free) and uses[value] > 1:
                groups.union(0, source, target)
            elif not isinstance(value, Free) and value != 0:
                groups.union(source, target)
        members: dict[int, tuple[list[int], list[int]]] = {}
        for source, target, value in terms:
            if isinstance(value, Free) and groups[source] != groups[target]:
                members.setdefault(groups[target], ([], []))[0].append(position[value])
                members.setdefault(groups[source], ([], []))[1].append(position[value])
        members.pop(groups[0], None)
        self._groups = [(into, out) for into, out in members.values() if into]

    def normal(self, values: Floats) -> Floats:
        """The same function up to a positive factor, with the largest value into each group 1."""
        values = values.copy()
        for into, out in self._groups:
            largest = np.abs(values[into]).max()
            if 1e-100 < largest < 1e100:
                values[into] /= largest
                values[out] = finite(values[out] * largest)
        return values
