"""Closing a case by arithmetic: its strict inequalities in the parameters have no solution."""

from collections.abc import Iterator, Mapping
from math import prod

from checks.verifier.errors import require
from checks.verifier.kernel.checker import NoSolution
from checks.verifier.rules.pieces.case_tree.cases import Case
from checks.verifier.rules.pieces.case_tree.graph import (
    BIAS,
    ONE,
    Cell,
    Polynomial,
    Signs,
    scaled,
    total,
)
from checks.verifier.solving.solver import literal


def inequalities(case: Case, signs: Signs) -> Iterator[tuple[str, Polynomial]]:
    """Named polynomials that are positive at each generic network of the case with these signs.

    Just inside an end of a cell a form has the sign of its value there or, if that is the zero
    polynomial, of its slope inwards. Far out it has that of its slope outwards, or its intercept.
    """
    graph, padded = case.graph, [None, *case.cells, None]
    yield "1", ONE
    for relu in (relu for relu in graph.relus if relu <= case.last):
        for place, cell in enumerate(case.cells):
            slope, intercept = graph.form(relu, cell)
            for end, point, inwards in ("l", place, 1), ("r", place + 1, -1):
                left, right = padded[point : point + 2]
                if left is None or right is None:
                    leading = scaled(slope, -inwards) or intercept
                elif min(left ^ right) <= relu:
                    leading = graph.value_between(relu, left, right) or scaled(slope, inwards)
                else:
                    continue
                if leading or relu in cell:  # a form that is zero throughout is off
                    yield f"{relu}:{place}{end}", scaled(leading, 1 if relu in cell else -1)
    for node, edges in enumerate(graph.edges[: case.last + 1]):
        for source, weight in edges.items():
            if weight in signs:
                yield f"{source}>{node}", scaled(graph.polynomial(weight), signs[weight])


def normalised(case: Case, signs: Signs) -> tuple[dict[int, int], list[int]]:
    """Values that some parameters can be given, and others that can be made 1 or -1.

    Private biases absorb a shift of x, which can make the first one zero. Scaling a group of nodes
    by a positive number changes only the edges that enter or leave it, so these must be private.
    One such edge is then made 1 or -1, and from there on its two groups are scaled together.
    """
    graph, nodes = case.graph, range(case.last + 1)
    relus = [relu for relu in graph.relus if relu in nodes]
    fixed, units = {}, []
    if relus and graph.own_bias(*relus) and graph.form(relus[0], Cell()).slope:
        fixed[graph.number[graph.net[relus[0]].bias]] = 0
    edges = [(w, source, node) for node in nodes for source, w in graph.edges[node].items()]
    edges += [(graph.net[node].bias, BIAS, node) for node in nodes if graph.net[node].bias != 0]
    edges.sort(key=lambda edge: (edge[0] in graph.private, edge[0] not in signs))
    group = {node: node for node in (BIAS, *nodes)}
    for weight, source, target in edges:
        kept, merged = group[source], group[target]
        if kept != merged and graph.number.get(weight) not in fixed:
            group = {node: kept if old == merged else old for node, old in group.items()}
            if weight in graph.private and weight in signs:
                fixed[graph.number[weight]] = signs[weight]
            elif weight in graph.private:
                units.append(graph.number[weight])
    return fixed, units


def _put_in(polynomial: Polynomial, fixed: Mapping[int, int]) -> Polynomial:
    return total(
        (tuple(v for v in monomial if v not in fixed), c * prod(fixed.get(v, 1) for v in monomial))
        for monomial, c in polynomial
    )


class System:
    """The inequalities of a case that has worlds. A sign on which they all agree is assumed."""

    def __init__(self, case: Case) -> None:
        first, *others = (signs for signs, _ in case.worlds)
        agreed = {w: sign for w, sign in first.items() if all(o[w] == sign for o in others)}
        self.fixed, self.units = normalised(case, agreed)
        self.positive = dict(inequalities(case, agreed))

    def check_multipliers(self, multipliers: Mapping[str, int]) -> None:
        """Positive multiples of positive numbers cannot sum to zero."""
        require(multipliers and min(multipliers.values()) > 0, "multipliers must be positive")
        require(multipliers.keys() <= self.positive.keys(), "a multiplier has no inequality")
        terms = (term for name, k in multipliers.items() for term in scaled(self.positive[name], k))
        require(not _put_in(total(terms), self.fixed), "the multipliers do not cancel")

    def for_the_solver(self, ordering: int) -> NoSolution:
        facts = dict.fromkeys(_put_in(fact, self.fixed) for fact in self.positive.values())
        used = {v for fact in facts for monomial, _ in fact for v in monomial}
        lines = [f"(declare-const p{v} Real)" for v in sorted(used.union(self.units))]
        lines += [f"(assert (or (= p{v} 1.0) (= p{v} (- 1.0))))" for v in self.units]
        for fact in facts:
            terms = (f"(* {literal(c)} 1.0{''.join(f' p{v}' for v in m)})" for m, c in sorted(fact))
            lines.append(f"(assert (> (+ 0.0 0.0 {' '.join(terms)}) 0.0))")
        return NoSolution("\n".join(lines), "a case", {"variable_ordering_strategy": ordering})
