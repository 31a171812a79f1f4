"""Functions of the same inputs as mixes of shared ReLUs, with no regard for an architecture."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from gmpy2 import mpq

from graphs.architecture import input_nodes
from graphs.assign import require_concrete
from graphs.network import Kind, Network, Node
from graphs.rationals import ONE, ZERO, rational

CONSTANT = -1  # the variable that is always 1. The inputs count from 0, and the hinges follow.

Mix: TypeAlias = Mapping[int, mpq]  # the factor of each variable, unless it is 0


def mixed(terms: Iterable[tuple[mpq | int, Mix]]) -> Mix:
    """A weighted sum."""
    total: defaultdict[int, mpq] = defaultdict(mpq)
    for weight, mix in terms:
        for variable, factor in mix.items():
            total[variable] += weight * factor
    return {variable: total[variable] for variable in sorted(total) if total[variable]}


def constant(number: mpq) -> Mix:
    return {CONSTANT: number} if number else {}


def is_constant(mix: Mix) -> bool:
    return mix.keys() <= {CONSTANT}


class Circuit:
    """Each hinge is the ReLU of its entry in ``sums``. No entry is a multiple of another."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.sums: dict[int, Mix] = {}
        self._depths: dict[int, int] = {}
        self._by_direction: dict[frozenset[tuple[int, mpq]], int] = {}

    def relu(self, mix: Mix) -> Mix:
        """relu(c g) is |c| relu(g) + min(c, 0) g, so a known hinge serves for all its multiples."""
        if is_constant(mix):
            return constant(max(mix.get(CONSTANT, ZERO), ZERO))
        last = max(mix)
        direction = frozenset(mixed([(1 / mix[last], mix)]).items())
        hinge = self._by_direction.setdefault(direction, self.inputs + len(self.sums))
        known = self.sums.setdefault(hinge, mix)
        self._depths[hinge] = self.depth(mix) + 1
        factor = mix[last] / known[last]
        return mixed([(abs(factor), {hinge: ONE}), (min(factor, ZERO), known)])

    def larger(self, one: Mix, other: Mix) -> Mix:
        """The maximum, as the simpler of the two plus what the other exceeds it by."""
        base, rival = sorted((one, other), key=lambda mix: len(mix.keys() - {CONSTANT}))
        return mixed([(1, base), (1, self.relu(mixed([(1, rival), (-1, base)])))])

    def add(self, network: Network) -> Mix:
        """The function of a concrete network with one output."""
        require_concrete(network)
        mixes: dict[int, Mix] = {at: {n: ONE} for n, at in enumerate(network.indices("input"))}
        for index, node in enumerate(network.nodes):
            if node.kind != "input":
                edges = zip(
                    map(rational, node.weights), map(mixes.__getitem__, node.sources), strict=True
                )
                total = mixed([(1, constant(rational(node.bias))), *edges])
                mixes[index] = self.relu(total) if node.kind == "relu" else total
        return mixes[network.indices("output")[0]]

    def depth(self, mix: Mix) -> int:
        """The most ReLUs on a path from the inputs."""
        return max((self._depths.get(variable, 0) for variable in mix), default=0)

    def hinges(self, mix: Mix) -> list[int]:
        """Those that the mix depends on, layer by layer."""
        used = set(mix)
        for hinge in reversed(self.sums):
            if hinge in used:
                used.update(self.sums[hinge])
        return sorted(used & self.sums.keys(), key=lambda hinge: (self._depths[hinge], hinge))

    def network(self, mix: Mix) -> Network:
        """A network with that output. Its edges may skip layers."""
        nodes, hinges = input_nodes(self.inputs), self.hinges(mix)
        position = {variable: at for at, variable in enumerate([*range(self.inputs), *hinges])}

        def node(name: str, kind: Kind, total: Mix) -> Node:
            edges = {position[variable]: w for variable, w in total.items() if variable != CONSTANT}
            layer, bias = self.depth(total) + 1, total.get(CONSTANT, ZERO)
            return Node(name, kind, layer, bias, tuple(edges), tuple(edges.values()))

        nodes += [node(f"h{n}", "relu", self.sums[hinge]) for n, hinge in enumerate(hinges, 1)]
        return Network((*nodes, node("y", "output", mix)))
