"""What the graph alone tells the prover: stages, symmetries and the affine form on a cell.

A cell is an interval of inputs on which no decided neuron switches. It is written as an integer,
with bit ``i`` set if node ``i`` is a ReLU that is on there.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from graphs.errors import InputError
from graphs.network import Free, Network, Node, Value
from theorems.provers.bounds import piece_bound
from theorems.provers.case_trees.orders import Integers, Wiring
from theorems.provers.case_trees.polynomials import (
    NOUGHT,
    UNIT,
    Polynomial,
    TooLarge,
    constant,
    dot,
    variable,
)

BIAS = -1  # a bias is an edge from this constant node
MAX_NEW_WEIGHTS = 12  # each choice of their signs is tried


class Form(NamedTuple):
    slope: Polynomial
    intercept: Polynomial


class View(NamedTuple):
    """A cell as the undecided neurons see it. Equal views on both sides of a kink hide it."""

    number: int
    live: bool  # not constant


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
        self.sloped, self.new_signs = cache(self._sloped), cache(self._new_signs)
        self.reads_freely = cache(self._reads_freely)
        self.is_bottleneck = cache(self._is_bottleneck)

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

    def _sloped(self, last: int, cell: int) -> int:
        """The ReLUs up to ``last`` that are not constant on a cell, as a set of bits."""
        return sum(1 << relu for relu in self.relus if relu <= last and self.form(relu, cell).slope)

    @cached_property
    def wiring(self) -> Wiring:
        """The graph as the arrays that the inner loops take."""
        cuts = [(node, *cut) for node in range(self.size) for cut in self._cuts(node)]
        exact = (i for i in range(self.size) if i not in self.stage or self.own_bias(i))
        return Wiring(
            start=np.cumsum([0, *map(len, self.edges)]),
            source=np.array([source for edges in self.edges for source in edges], np.int64),
            cuts=np.array(cuts, np.int64).reshape(-1, 3),
            exact=sum(1 << node for node in exact),
        )

    def _cuts(self, node: int) -> Iterator[tuple[int, int]]:
        """For a cut before each stage, as sets of bits: the nodes before it that lead to this one,
        and those together with the ones after it that do."""
        for position, *_ in self.stages:
            if inside := self.upstream[node] >> position << position:
                readers = [i for i in range(position, node) if inside >> i & 1] + [node]
                read = sum({1 << s for i in readers for s in self.edges[i] if s < position})
                yield read, read | inside

    def free_edges(self, nodes: range) -> dict[Value, list[int]]:
        """The numbers of the edges into some nodes that each free weight is on."""
        places: dict[Value, list[int]] = {}
        for node in nodes:
            for edge, weight in enumerate(self.edges[node].values(), self.wiring.start[node]):
                if isinstance(weight, Free):
                    places.setdefault(weight, []).append(edge)
        return places

    def fixed_signs(self) -> Integers:
        """One row, with a 1 for each edge whose weight is fixed and negative."""
        weights = (weight for edges in self.edges for weight in edges.values())
        return np.array([[not isinstance(w, Free) and w < 0 for w in weights]], np.int64)

    def _new_signs(self, last: int) -> Integers:
        """A row for each choice of negative weights, among those that are new at the next ReLU."""
        old = self.free_edges(range(last + 1))
        new = [w for w in self.free_edges(range(self.following[last] + 1)) if w not in old]
        if len(new) > MAX_NEW_WEIGHTS:
            raise TooLarge
        places = self.free_edges(range(self.size))
        rows = np.zeros((2 ** len(new), len(self.wiring.source)), np.int64)
        for row, choice in zip(rows, product((0, 1), repeat=len(new)), strict=True):
            for weight, negative in zip(new, choice, strict=True):
                row[places[weight]] = negative
        return rows

    def is_plain_layer(self, relu: int) -> bool:
        """Whether this stage is a whole layer of like ReLUs, which only the output reads."""
        stage, output = self.stage[relu], self.edges[-1]
        return (
            len(stage) > 1
            and stage == list(range(relu, self.size - 1)) == list(output)
            and self.private.issuperset(output.values())
            and self.reads_freely(relu)
            and all(self.twin(later) == later - 1 for later in stage[1:])
        )

    def _is_bottleneck(self, relu: int) -> bool:
        """Whether the later nodes read this ReLU alone, and the ReLUs have their own biases."""
        rest = (later for later in self.relus if later >= relu)
        return self.needed(relu + 1) == [relu] and all(map(self.own_bias, rest))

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

    def _reads_freely(self, relu: int) -> bool:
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
        nodes = [self.nodes[0]._replace(id=0)]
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
                Node(place, node.kind, node.layer - below, bias, (*edges,), (*edges.values(),))
            )
        return Network(tuple(nodes))
