"""An architecture, and the affine form of each of its nodes on a cell.

A cell is an interval on which no decided ReLU switches, given as the set of those that are on.
Only generic parameters are considered, at which no polynomial vanishes unless it is zero. That
loses nothing: a kink survives a small change, so the most pieces are reached on an open set.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from itertools import groupby
from typing import NamedTuple

from checks.verifier.errors import require
from checks.verifier.exact.network import Net, Value, inputs
from checks.verifier.rules.pieces.forms import graph_bound

Cell = frozenset[int]
Signs = Mapping[Value, int]  # 1 or -1, for some of the free weights
Term = tuple[tuple[int, ...], Fraction | int]  # a product of numbered parameters, and its factor
Polynomial = frozenset[Term]

ZERO: Polynomial = frozenset()
ONE: Polynomial = frozenset({((), 1)})
INPUT = 0
BIAS = -1  # a bias is an edge from this node, whose value is 1


def total(terms: Iterable[Term]) -> Polynomial:
    sums: dict[tuple[int, ...], Fraction | int] = {}
    for monomial, factor in terms:
        sums[monomial] = sums.get(monomial, 0) + factor
    return frozenset((monomial, factor) for monomial, factor in sums.items() if factor)


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    return total((tuple(sorted(m + n)), a * b) for m, a in left for n, b in right)


def scaled(polynomial: Polynomial, by: int) -> Polynomial:
    return total((monomial, by * factor) for monomial, factor in polynomial)


class Form(NamedTuple):
    slope: Polynomial
    intercept: Polynomial


class View(NamedTuple):
    """All that the later nodes read on a cell. It is ``live`` unless that is constant.

    A stretch is a run of cells with one view.
    """

    live: bool
    forms: tuple[Form, ...]


class Graph:
    """A parameter is ``private`` if it has one place. A stage is a run of ReLUs of one layer.

    Nodes are numbered in order. ``end`` is the number after the last.
    """

    def __init__(self, net: Net) -> None:
        require(inputs(net) == 1 and net[INPUT].kind == "input", "one input must come first")
        self.net, self.end = net, len(net)
        self.edges = [{s: w for s, w in sorted(node.incoming.items()) if w != 0} for node in net]
        self.relus = [at for at, node in enumerate(net) if node.kind == "relu"]
        self.next_relu = dict(zip([INPUT, *self.relus], [*self.relus, self.end], strict=True))
        self.stages = [list(run) for _, run in groupby(self.relus, lambda at: net[at].layer)]
        self.stage = {relu: stage for stage in self.stages for relu in stage}
        uses = Counter(v for n in net for v in (*n.incoming.values(), n.bias) if isinstance(v, str))
        self.number: dict[Value, int] = {name: number for number, name in enumerate(uses)}
        self.private: set[Value] = {name for name in uses if uses[name] == 1}
        self.form, self.view = cache(self._form), cache(self._view)
        self.read_from, self.forms = cache(self._read_from), cache(self._forms)
        self.lines = cache(self._lines)

    def is_on(self, node: int, cell: Cell) -> bool:
        """Whether a node passes its value on."""
        return node in cell or node not in self.stage

    def own_bias(self, *relus: int) -> bool:
        """Such ReLUs are zero at no earlier kink, since their biases do not move those."""
        return all(self.net[relu].bias in self.private for relu in relus)

    def reads_freely(self, relu: int) -> bool:
        """Whether a stage's first ReLU can be any affine function of all that is read from there.

        Each switch in the stage is then a sign change of such a function.
        """
        weights = (self.edges[relu].get(source) for source in self.read_from(relu))
        return self.private.issuperset(weights) and self.own_bias(*self.stage[relu])

    def weight_signs(self, node: int, signs: Signs) -> dict[int, int]:
        """The sign of the weight from each source, where it is fixed or among the ``signs``."""
        edges = self.edges[node].items()
        fixed = {s: 1 if w > 0 else -1 for s, w in edges if not isinstance(w, str)}
        return fixed | {s: signs[w] for s, w in edges if isinstance(w, str) and w in signs}

    def polynomial(self, value: Value) -> Polynomial:
        if isinstance(value, str):
            return total([((self.number[value],), 1)])
        return total([((), value.numerator if value.denominator == 1 else value)])

    def value_between(self, node: int, left: Cell, right: Cell) -> Polynomial:
        """A positive multiple of a node's value where two cells meet.

        The point is -d/c, where c x + d is the first ReLU that switches. It is on where it rises.
        """
        maker = min(left ^ right)
        (a, b), (c, d) = self.form(node, right), self.form(maker, right)
        return scaled(total([*times(b, c), *scaled(times(a, d), -1)]), 1 if maker in right else -1)

    def suffix(self, start: int) -> Graph:
        """The nodes from ``start`` on, as a network that can do all that they do on one stretch.

        There each earlier node is affine in x, so it acts as a weight from x and a bias. No
        parameter is shared, which only adds networks. The node ``start`` gets the number 1.
        """
        net = self.net[:1]
        for node, edges in zip(self.net[start:], self.edges[start:], strict=True):
            at, reads_earlier = len(net), any(source < start for source in edges)
            incoming: dict[int, Value] = {INPUT: f"x to {at}"} if reads_earlier else {}
            for source, weight in edges.items():
                if source >= start:
                    new = f"{source} to {at}" if isinstance(weight, str) else weight
                    incoming[source - start + 1] = new
            bias = f"bias of {at}" if reads_earlier or isinstance(node.bias, str) else node.bias
            net.append(node._replace(bias=bias, incoming=incoming))
        return Graph(net)

    def _read_from(self, position: int) -> list[int]:
        """The nodes before a position that are read from there on. The output counts as read."""
        read = {source for edges in self.edges[position:] for source in edges}
        return [at for at in range(position) if at in read or self.net[at].kind == "output"]

    def _form(self, node: int, cell: Cell) -> Form:
        """A node's value on a cell, before its own ReLU."""
        slope = [*ONE] if node == INPUT else []
        intercept = [*self.polynomial(self.net[node].bias)]
        for source, weight in self.edges[node].items():
            if self.is_on(source, cell):
                form = self.form(source, cell.intersection(range(source)))
                slope += times(self.polynomial(weight), form.slope)
                intercept += times(self.polynomial(weight), form.intercept)
        return Form(total(slope), total(intercept))

    def _view(self, position: int, cell: Cell) -> View:
        off, read = Form(ZERO, ZERO), self.read_from(position)
        forms = tuple(self.form(node, cell) if self.is_on(node, cell) else off for node in read)
        return View(any(form.slope for form in forms), forms)

    def _lines(self, node: int, cell: Cell) -> list[tuple[int, int, Cell]]:
        """Each (source, cut, ReLUs that are on) by which a node is affine in one earlier value.

        Cut the graph before a stage. If only one of the nodes that are read across the cut is on,
        the ReLUs that are on between the cut and the node fix an affine function of that one.
        """
        lines, reached = [], set(self.edges[node])
        for cut in reversed(range(1, node)):
            if cut in reached:
                reached.update(self.edges[cut])
            sources = [at for at in reached if at < cut and self.is_on(at, cell)]
            starts_stage = any(stage[0] == cut for stage in self.stages)
            if starts_stage and len(sources) == 1 and max(reached) >= cut:
                lines.append((sources[0], cut, cell & reached))
        return lines

    def _forms(self, first: int, last: int) -> int:
        """How many affine forms the ReLUs in a range take, where all nodes before it are affine."""
        before = [node._replace(kind="linear", layer=0) for node in self.net[:first]]
        inside = [node._replace(layer=1) for node in self.net[first : last + 1]]
        return graph_bound(before + inside) - 1
