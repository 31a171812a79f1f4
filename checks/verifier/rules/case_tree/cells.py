"""Case trees, part 1: the affine form of each node on a cell, and the inequalities of a case.

A cell is an interval on which no decided ReLU switches: an integer, with a bit for each ReLU that
is on. A case is a tuple of cells from left to right. Point p is the left end of cell p.

Only generic parameters are considered, at which no polynomial vanishes unless it is zero. That
loses nothing: a kink survives a small change, so the most pieces are reached on an open set.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import groupby
from math import prod
from typing import Any, TypeAlias

from checks.verifier.errors import require
from checks.verifier.exact.network import Net, Value
from checks.verifier.solving.solver import Solver, literal

Json: TypeAlias = Any
Term = tuple[tuple[int, ...], Fraction | int]  # parameters by number, and a coefficient
Poly = frozenset[Term]
Cells = tuple[int, ...]
Signs = Mapping[Value, bool]  # whether each free weight is positive
ONE: Poly = frozenset({((), 1)})
BIAS = -1  # a bias is an edge from this node, whose value is 1


def total(terms: Iterable[Term]) -> Poly:
    sums: dict[tuple[int, ...], Fraction | int] = {}
    for monomial, coefficient in terms:
        sums[monomial] = sums.get(monomial, 0) + coefficient
    return frozenset(term for term in sums.items() if term[1])


def times(left: Poly, right: Poly, scale: Fraction | int = 1) -> list[Term]:
    return [(tuple(sorted(m + n)), scale * c * d) for m, c in left for n, d in right]


class Graph:
    """An architecture. A parameter is ``private`` if it has one place: it can change alone."""

    def __init__(self, net: Net) -> None:
        require(net[0].kind == "input", "the input must be the first node")
        self.net, self.relus = net, [at for at, node in enumerate(net) if node.kind == "relu"]
        self.edges = [{s: w for s, w in sorted(node.incoming.items()) if w != 0} for node in net]
        uses = Counter(v for n in net for v in (*n.incoming.values(), n.bias) if isinstance(v, str))
        self.number: dict[Value, int] = {name: number for number, name in enumerate(uses)}
        self.private: set[Value] = {name for name in uses if uses[name] == 1}
        self.stages = [list(run) for _, run in groupby(self.relus, lambda at: net[at].layer)]
        self.form, self.look, self.cuts = cache(self._form), cache(self._look), cache(self._cuts)

    def on(self, node: int, cell: int) -> bool:
        return self.net[node].kind != "relu" or bool(cell >> node & 1)

    def own_bias(self, node: int) -> bool:
        """Such a generic ReLU is zero only where it switches, and that is at no earlier point."""
        return self.net[node].bias in self.private

    def needed(self, position: int) -> list[int]:
        """The nodes before a position that the rest of the network reads, or the output."""
        read = {source for edges in self.edges[position:] for source in edges}
        return [at for at in range(position) if at in read or self.net[at].kind == "output"]

    def poly(self, value: Value) -> Poly:
        if isinstance(value, str):
            return total([((self.number[value],), 1)])
        return total([((), value.numerator if value.denominator == 1 else value)])

    def _form(self, node: int, cell: int) -> tuple[Poly, Poly]:
        """The slope and intercept of a node before any ReLU is applied to it."""
        slope, intercept = [*ONE] if node == 0 else [], [*self.poly(self.net[node].bias)]
        for source, weight in self.edges[node].items():
            if self.on(source, cell):
                a, b = self.form(source, cell % (1 << source))
                slope += times(self.poly(weight), a)
                intercept += times(self.poly(weight), b)
        return total(slope), total(intercept)

    def _look(self, position: int, cell: int) -> tuple[bool, tuple[tuple[Poly, Poly], ...]]:
        """Whether what later nodes read varies on a cell, and its forms. They see nothing else."""
        off: tuple[Poly, Poly] = frozenset(), frozenset()
        forms = [self.form(n, cell) if self.on(n, cell) else off for n in self.needed(position)]
        return any(slope for slope, _ in forms), tuple(forms)

    def _cuts(self, node: int) -> list[tuple[int, int, int]]:
        """For a cut before each stage, as bits: the nodes after it that lead to this node, the
        nodes before it that they read, and those among the latter that are always on."""
        cuts, reached = [], set(self.edges[node])
        for at in range(node - 1, 0, -1):
            if at in reached:
                reached.update(self.edges[at])
            if any(stage[0] == at for stage in self.stages):
                between = sum(1 << s for s in reached if s >= at)
                across = [1 << s for s in reached if s < at]
                steady = sum(1 << s for s in reached if s < at and self.on(s, 0))
                cuts.append((between, sum(across), steady))
        return cuts

    def value(self, node: int, cells: Cells, point: int) -> Poly:
        """A positive multiple of the node's form at a finite point, the zero of an earlier one."""
        root, cell = maker(cells, point), cells[point]
        (a, b), (c, d), sign = self.form(node, cell), self.form(root, cell), cell >> root & 1 or -1
        return total(times(b, c, sign) + times(a, d, -sign))


def maker(cells: Cells, point: int) -> int:
    """The first ReLU that switches at a point. Its form has a simple zero there."""
    change = cells[point - 1] ^ cells[point]
    return (change & -change).bit_length() - 1


def inequalities(graph: Graph, cells: Cells, last: int, signs: Signs) -> Iterator[tuple[str, Poly]]:
    """Named polynomials that are positive at each generic network of the case.

    Just inside an end of a cell a form has the sign of its value there or, if that is the zero
    polynomial, of its slope. Far out it has the sign of its slope or, failing that, its intercept.
    """
    yield "1", ONE
    for relu in (relu for relu in graph.relus if relu <= last):
        for place, cell in enumerate(cells):
            slope, intercept = graph.form(relu, cell)
            for end, point, inward in (("l", place, 1), ("r", place + 1, -1)):
                if point in (0, len(cells)):
                    leading = total(times(slope, ONE, -inward)) or intercept
                elif maker(cells, point) <= relu:
                    leading = graph.value(relu, cells, point) or total(times(slope, ONE, inward))
                else:
                    continue
                if leading or graph.on(relu, cell):  # a form that is zero throughout is off
                    yield f"{relu}:{place}{end}", total(times(leading, ONE, cell >> relu & 1 or -1))
    for node, edges in enumerate(graph.edges[: last + 1]):
        for source, weight in edges.items():
            if weight in signs:
                yield f"{source}>{node}", total(times(graph.poly(weight), ONE, signs[weight] or -1))


def normalise(graph: Graph, last: int, signs: Signs) -> tuple[dict[int, int], list[int]]:
    """Values that some parameters can be given, and others that can be 1 or -1, in any case.

    Private biases absorb a shift of x, which can make the first one zero. Scaling a group of nodes
    by a positive number changes only the edges that enter or leave it, so these must be private.
    One such edge is then made 1 or -1, and from there on its two groups are scaled together.
    """
    relus = [relu for relu in graph.relus if relu <= last]
    fixed, units = {}, []
    if relus and all(map(graph.own_bias, relus)) and graph.form(relus[0], 0)[0]:
        fixed[graph.number[graph.net[relus[0]].bias]] = 0
    edges = [(w, s, node) for node in range(last + 1) for s, w in graph.edges[node].items()]
    edges += [(n.bias, BIAS, at) for at, n in enumerate(graph.net[: last + 1]) if n.bias != 0]
    group = {node: node for node in range(BIAS, last + 1)}
    for weight, s, t in sorted(edges, key=lambda e: (e[0] in graph.private, e[0] not in signs)):
        if group[s] != group[t] and graph.number.get(weight) not in fixed:
            group = {node: group[s] if old == group[t] else old for node, old in group.items()}
            if weight in graph.private and weight in signs:
                fixed[graph.number[weight]] = signs[weight] or -1
            elif weight in graph.private:
                units.append(graph.number[weight])
    return fixed, units


def check_empty(
    graph: Graph, cells: Cells, last: int, signs: Signs, leaf: Json, solver: Solver
) -> None:
    """No parameters meet the inequalities: positive multiples sum to zero, or a solver says so."""
    fixed, units = normalise(graph, last, signs)
    facts = {
        name: total(
            (tuple(v for v in m if v not in fixed), c * prod(fixed.get(v, 1) for v in m))
            for m, c in poly
        )
        for name, poly in inequalities(graph, cells, last, signs)
    }
    if "multipliers" in leaf:
        chosen = leaf["multipliers"].items()
        require(chosen and all(type(k) is int and k > 0 for _, k in chosen), "bad multipliers")
        rest = total(term for name, k in chosen for term in times(facts[name], ONE, k))
        require(not rest, "the multipliers do not cancel")
        solver.leaves["multipliers"] += 1
        return
    used = {v for poly in facts.values() for monomial, _ in poly for v in monomial}
    lines = [f"(declare-const p{v} Real)" for v in sorted(used.union(units))]
    lines += [f"(assert (or (= p{v} 1.0) (= p{v} (- 1.0))))" for v in units]
    for poly in dict.fromkeys(facts.values()):
        terms = (f"(* {literal(c)} 1.0{''.join(f' p{v}' for v in m)})" for m, c in sorted(poly))
        lines.append(f"(assert (> (+ 0.0 0.0 {' '.join(terms)}) 0.0))")
    require(leaf["nlsat"] in range(6) and type(leaf["nlsat"]) is int, "unknown variable ordering")
    solver.close("\n".join(lines), "a case", {"variable_ordering_strategy": leaf["nlsat"]})
