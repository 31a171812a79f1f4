"""The graph of an architecture, with a name for each free parameter.

Neuron j of layer i has the bias b{i}_{j}, the weight w{i}_{j}_{m} from the m-th thing that the
layer reads, and in a dense layer u{i}_{j}_{m} from neuron m of its own. Block i adds neuron j to
coordinate d of a residual stream with the weight v{i}_{d}_{j}.
"""

from fractions import Fraction

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import Net, Node, Value
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.families import KINDS, MAX_NEURONS, Activation, Family, Graph, Networks

MAX_EDGES = 1_000_000
ZERO, ONE = Fraction(0), Fraction(1)

Edges = dict[int, Value]


class _Builder:
    def __init__(self) -> None:
        self.net: Net = []
        self.layer = self.size = 0

    def add(self, name: str, kind: str, edges: Edges, bias: Value = ZERO) -> int:
        self.size += len(edges)
        require(self.size <= MAX_EDGES, "too many edges")
        self.net.append(Node(name, kind, self.layer, bias, edges))
        return len(self.net) - 1

    def neuron(self, place: str, edges: Edges, activation: Activation) -> int:
        """A neuron in ReLU and linear nodes: g is what it reads, and h is its value."""
        if activation.name == "relu":
            return self.add(f"h{place}", "relu", edges, f"b{place}")
        if activation.name == "maxout":
            return self._maxout(place, edges, whole(activation.pieces))
        g = self.add(f"g{place}", "linear", edges, f"b{place}")
        if (slope := activation.slope) is not None:
            r = self.add(f"r{place}", "relu", {g: ONE})
            return self.add(f"h{place}", "linear", {g: min(slope, ONE), r: abs(1 - slope)})
        require(activation.name == "hardtanh", f"unknown activation {activation.name}")
        above = self.add(f"r{place}_1", "relu", {g: ONE}, ONE)
        beyond = self.add(f"r{place}_2", "relu", {g: ONE}, -ONE)
        return self.add(f"h{place}", "linear", {above: ONE, beyond: -ONE}, -ONE)

    def _maxout(self, place: str, edges: Edges, rank: int) -> int:
        """Each further map adds what it exceeds the largest so far by."""
        require(1 <= rank <= MAX_NEURONS, "the rank is out of range")
        maps = []
        for r in range(1, rank + 1):
            own: Edges = {s: f"{w}_{r}" if isinstance(w, str) else w for s, w in edges.items()}
            maps.append(self.add(f"g{place}_{r}", "linear", own, f"b{place}_{r}"))
        largest = maps[:1]
        for r, g in enumerate(maps[1:], 2):
            excess: Edges = {g: ONE, **dict.fromkeys(largest, -ONE)}
            largest.append(self.add(f"r{place}_{r}", "relu", excess))
        return self.add(f"h{place}", "linear", dict.fromkeys(largest, ONE))


def _free(stem: str, sources: list[int]) -> Edges:
    return {source: f"{stem}_{m}" for m, source in enumerate(sources, 1)}


def template(networks: Networks) -> Net:
    """The graph of one architecture. Its networks are this graph at all real parameters."""
    if isinstance(networks, Graph):
        return networks.net
    if not isinstance(networks, Family):
        raise Invalid("expected one architecture")
    kind, inputs, graph = KINDS[networks.kind], whole(networks.inputs), _Builder()
    require(1 <= inputs <= MAX_NEURONS, "the number of inputs is out of range")
    read = [graph.add("x" if inputs == 1 else f"x{d + 1}", "input", {}) for d in range(inputs)]
    for i, (width, chain) in enumerate(networks.layers(), 1):
        graph.layer = i
        neurons: list[int] = []
        for j in range(1, width + 1):
            edges = _free(f"w{i}_{j}", read)
            if kind.ties == "all":
                edges |= _free(f"u{i}_{j}", neurons)
            if kind.ties == "previous" and (j - 1) % chain:
                edges[neurons[-1]] = -ONE
            neurons.append(graph.neuron(f"{i}_{j}", edges, networks.activation))
        if kind.stream:
            sums = [_free(f"v{i}_{d}", neurons) | {old: ONE} for d, old in enumerate(read, 1)]
            names = [f"s{i}" if inputs == 1 else f"s{i}_{d + 1}" for d in range(inputs)]
            read = [graph.add(name, "linear", each) for name, each in zip(names, sums, strict=True)]
        else:
            read = read + neurons if kind.keeps else neurons
    graph.layer += 1
    graph.add("y", "output", _free(f"w{graph.layer}_1", read), f"b{graph.layer}_1")
    return graph.net
