"""What the graph alone tells the prover: stages, symmetries and the affine form on a cell.

A cell is an interval of inputs on which no decided neuron switches. It is written as an integer,
with bit ``i`` set if node ``i`` is a ReLU that is on there.
"""

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from graphs.errors import InputError
from graphs.network import Free, Network, Node, Value
from theorems.provers.bounds import piece_bound
from theorems.provers.case_trees.polynomials import (
    NOUGHT,
    UNIT,
    Polynomial,
    constant,
    dot,
    variable,
)

BIAS = -1  # a bias is an edge from this constant node


class Form(NamedTuple):
    slope: Polynomial
    intercept: Polynomial


class View(NamedTuple):
    """A cell as the undecided neurons see it. Equal views on both sides of a kink hide it."""

    number: int
    live: bool  # not constant


class Cut(NamedTuple):
    """A node as a function of the nodes before ``position``. The rest are sets of bits."""

    position: int
    feeding: int  # the ReLUs before the cut that it reads
    steady: int  # the other nodes before the cut that it reads
    watched: int  # the ReLUs that decide which affine function it is


class Shape:
    """A network with one input and one output, prepared for case analysis."""

    def __init__(self, network: Network) -> None:
        if network.indices("input") != [0] or len(network.indices("output")) != 1:
            raise InputError("pieces are counted for one input and one output")
        self.network, self.nodes, self.size = network, network.nodes, len(network.nodes)
        self.parameters = network.free_parameters()
        self.number = {free: place for place, free in enumerate(self.parameters)}
        self.edges = [
            {s: w for s, w in sorted(zip(n.sources, n.weights, strict=True)) if w != 0}
            for n in self.nodes
        ]
        uses = Counter(value for node in self.nodes for value in (node.bias, *node.weights))
        self.private = {value for value in self.parameters if uses[value] == 1}
        self.relus = network.indices("relu")
        self.relu_bits = sum(1 << relu for relu in self.relus)
        self.following = dict(zip([0, *self.relus], [*self.relus, self.size], strict=True))
        self.stages = [list(run) for _, run in groupby(self.relus, lambda i: self.nodes[i].layer)]
        self.stage = {relu: stage for stage in self.stages for relu in stage}
        self.upstream: list[int] = []  # a bit for each node on which a node depends
        for edges in self.edges:
            self.upstream.append(0)
            for source in edges:
                self.upstream[-1] |= self.upstream[source] | 1 << source
        self._last_use = {s: node for node, edges in enumerate(self.edges) for s in edges}
        self._last_use[network.indices("output")[0]] = self.size
        self._forms: dict[tuple[int, int], Form] = {(0, 0): Form(UNIT, NOUGHT)}
        self._views: dict[tuple[int, int], View] = {}
        self._distinct: dict[tuple[Form, ...], View] = {}
        self._twins: dict[int, int | None] = {}
        self._zeros: dict[tuple[int, int], int] = {}
        self._cuts: dict[int, list[Cut]] = {}

    def needed(self, position: int) -> list[int]:
        """The nodes before a position that are read from it on. The output counts as read."""
        return [node for node in range(position) if self._last_use.get(node, 0) >= position]

    def is_on(self, node: int, cell: int) -> bool:
        return bool((cell | ~self.relu_bits) >> node & 1)

    def own_bias(self, node: int) -> bool:
        """Whether a bias of its own keeps a generic ReLU from vanishing at earlier kinks."""
        return self.nodes[node].bias in self.private

    def polynomial(self, value: Value) -> Polynomial:
        return variable(self.number[value]) if isinstance(value, Free) else constant(value)

    def form(self, node: int, cell: int) -> Form:
        """A node's pre-activation on a cell."""
        key = node, cell & self.upstream[node]
        if key not in self._forms:
            terms = [
                (self.polynomial(weight), self.form(source, cell))
                for source, weight in self.edges[node].items()
                if self.is_on(source, cell)
            ]
            bias = self.polynomial(self.nodes[node].bias), UNIT
            self._forms[key] = Form(
                dot(*((weight, form.slope) for weight, form in terms)),
                dot(bias, *((weight, form.intercept) for weight, form in terms)),
            )
        return self._forms[key]

    def view(self, position: int, cell: int) -> View:
        """How a cell looks to the nodes from a position on."""
        if (position, cell) not in self._views:
            forms = tuple(
                self.form(node, cell) if self.is_on(node, cell) else Form(NOUGHT, NOUGHT)
                for node in self.needed(position)
            )
            fresh = View(len(self._distinct), any(form.slope for form in forms))
            self._views[position, cell] = self._distinct.setdefault(forms, fresh)
        return self._views[position, cell]

    def cuts(self, node: int) -> list[Cut]:
        """A cut before each stage that has a node on which this one depends."""
        if node not in self._cuts:
            self._cuts[node] = []
            for position in (stage[0] for stage in self.stages):
                inside = self.upstream[node] >> position << position
                readers = [i for i in range(position, node) if inside >> i & 1] + [node]
                read = sum({1 << s for i in readers for s in self.edges[i] if s < position})
                feeding, watched = read & self.relu_bits, (read | inside) & self.relu_bits
                if inside:
                    self._cuts[node].append(Cut(position, feeding, read ^ feeding, watched))
        return self._cuts[node]

    def later_forms(self, relu: int) -> int:
        """How many affine forms the ReLUs after this one in its stage take, all told."""
        return self.forms_up_to(self.stage[relu][-1]) - self.forms_up_to(relu)

    def own_forms(self, relu: int) -> int:
        """How many affine forms a ReLU takes on one piece of the stages before its own."""
        earlier = [other for other in self.stage[relu] if other < relu]
        return self.forms_up_to(relu) - (self.forms_up_to(earlier[-1]) if earlier else 0)

    def forms_up_to(self, relu: int) -> int:
        """How many affine forms the ReLUs of a stage take, up to and with this one."""
        return self._count_forms(self.stage[relu][0], relu)

    def steady_forms(self, relu: int) -> int:
        """How many affine forms the rest of a stage takes where its first ReLU does not switch."""
        return self._count_forms(relu + 1, self.stage[relu][-1])

    def _count_forms(self, first: int, last: int) -> int:
        if (first, last) not in self._zeros:
            before = (node._replace(kind="linear", layer=0) for node in self.nodes[:first])
            inside = (node._replace(layer=1) for node in self.nodes[first : last + 1])
            self._zeros[first, last] = piece_bound(Network((*before, *inside))) - 1
        return self._zeros[first, last]

    def reads_freely(self, relu: int) -> bool:
        """Whether a ReLU can be any affine function of all that its stage reads."""
        weights = (self.edges[relu].get(source) for source in self.needed(relu))
        return all(map(self.own_bias, self.stage[relu])) and self.private.issuperset(weights)

    def twin(self, relu: int) -> int | None:
        """The ReLU of the block just before, if the two blocks can change places."""
        if relu not in self._twins:
            earlier = (other for other in reversed(self.stage[relu]) if other < relu)
            self._twins[relu] = next((o for o in earlier if self._swaps(o, relu)), None)
        return self._twins[relu]

    def _swaps(self, first: int, second: int) -> bool:
        length = second - first
        image = {BIAS: BIAS} | {node: node for node in range(self.size)}
        for node in range(first, second):
            image[node], image[node + length] = node + length, node
        if second + length > self.size:
            return False

        def wiring(node: int) -> dict[int, object]:
            edges = {BIAS: self.nodes[node].bias, **self.edges[node]}
            return {s: "own" if w in self.private else w for s, w in edges.items()}

        return all(
            self.nodes[node].kind == self.nodes[image[node]].kind
            and {image[s]: w for s, w in wiring(node).items()} == wiring(image[node])
            for node in range(self.size)
        )

    def mirrors(self, relu: int) -> bool:
        """Whether x -> -x may be used to keep this ReLU from facing left."""
        return (
            relu == self.relus[0]
            and all(edges[0] in self.private for edges in self.edges if 0 in edges)
            and all(self.twin(other) != relu for other in self.stage[relu])
        )

    def suffix(self, position: int) -> Network:
        """The nodes from a position on, as they act on one cell: a network with one input.

        All earlier nodes are affine in x there. No parameter is shared, which only adds networks.
        """
        nodes = [self.nodes[0]]
        below = self.nodes[position].layer - 1
        for place, node in enumerate(self.nodes[position:], 1):
            old = self.edges[place + position - 1]
            edges: dict[int, Value] = {}
            early = any(source < position for source in old)
            if early:
                edges[0] = Free(f"w{place}_0")
            for source, weight in old.items():
                if (new := source - position + 1) > 0:
                    edges[new] = Free(f"w{place}_{new}") if isinstance(weight, Free) else weight
            bias = Free(f"b{place}") if early or isinstance(node.bias, Free) else node.bias
            nodes.append(
                Node(node.id, node.kind, node.layer - below, bias, (*edges,), (*edges.values(),))
            )
        return Network(tuple(nodes))
