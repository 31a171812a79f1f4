"""At which of two points a node is higher, found from the cells and the signs of the weights.

Point p is the left end of cell p. The first and the last point lie beyond the kinks of all ReLUs,
decided or not. Any points may be left out, and then nothing is known of them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import combinations, product
from operator import and_

from checks.verifier.rules.pieces.case_tree.comparisons import Grid, Order, Points
from checks.verifier.rules.pieces.case_tree.graph import INPUT, Cell, Graph, Signs


def of_sum(terms: Iterable[Order], among: Order) -> Order:
    """A sum is no lower at one point than at another if none of its terms is."""
    return reduce(and_, terms, among)


class States:
    """What the cells say of one node, at the chosen points. Where it switches it is on and off."""

    def __init__(self, graph: Graph, node: int, cells: Sequence[Cell], grid: Grid) -> None:
        on, off = self.on, self.off = Points(), Points()
        groups: dict[tuple[int, int, Cell], Points] = {}
        for place, cell in enumerate(cells):
            if ends := grid.points & {place, place + 1}:
                (on if graph.is_on(node, cell) else off).update(ends)
                for line in graph.lines(node, cell):
                    groups.setdefault(line, set()).update(ends)
        # Each line is a source, and pairs on which the node is one affine function of it.
        self.lines = [(key[0], grid.between(at, at)) for key, at in groups.items() if len(at) > 2]
        # After its ReLU, it is least where it is off.
        self.clipped = grid.between(grid.points, off)
        # With its own bias a ReLU is zero only where it switches. What holds after it then holds
        # before it too, if it is positive at the lesser point.
        self.strict = self.passed_back = Order()
        if node not in graph.stage or graph.own_bias(node):
            self.strict = grid.between(on - off, off) | grid.between(on, off - on)
            self.passed_back = grid.between(grid.points, grid.points - off)
        if node == INPUT:
            self.strict = grid.each(combinations(sorted(grid.points, reverse=True), 2))
        # It is no lower where it is on than where it is off. On a ray it moves away from zero.
        self.known = grid.same | self.strict | grid.between(on, off)
        for far, near, cell in ((0, 1, cells[0]), (len(cells), len(cells) - 1, cells[-1])):
            if node in graph.stage and graph.form(node, cell).slope:
                self.known |= grid.each([(far, near)]).times(1 if node in cell else -1)
        self.known = grid.chained(self.known)


class Deduction:
    """The order of each node ``before`` its ReLU, for given signs of the weights."""

    def __init__(self, graph: Graph, states: list[States], grid: Grid, signs: Signs) -> None:
        self.states, self.grid = states, grid
        self.weights = [graph.weight_signs(node, signs) for node in range(len(states))]
        self.before = [each.known for each in states]
        self.bends: list[dict[int, Points]] = []
        for weights in self.weights:
            self.bends.append({side: self._bends_of_sum(weights, side) for side in (1, -1)})
        self.onward = [self._steps_that_go_on(bends) for bends in self.bends]

    def after(self, node: int) -> Order:
        """A ReLU keeps the order."""
        return self.before[node] | self.states[node].clipped

    def is_consistent(self) -> bool:
        """Apply the rules until nothing more follows, or a strict comparison is reversed."""
        nodes, chained = list(range(1, len(self.states))), self.before.copy()
        while True:
            known = self.before.copy()
            for node in nodes:
                self._use_sum(node, self.weights[node], self.grid.all)
                self._use_lines(node)
                self._use_bends(node)
                if self.before[node] != chained[node]:
                    self.before[node] = chained[node] = self.grid.chained(self.before[node])
                if self._is_reversed(node):
                    return False
            if self.before == known:
                return not self._is_reversed(INPUT)
            nodes.reverse()

    def _is_reversed(self, node: int) -> bool:
        return bool(self.before[node].times(-1) & self.states[node].strict)

    def _use_sum(self, node: int, weights: Mapping[int, int], among: Order) -> None:
        """Use that on some pairs the node is a sum of its sources, with weights of these signs.

        Each source is in turn a sum: of the node, and of the other terms taken away.
        """
        terms = {source: self.after(source).times(sign) for source, sign in weights.items()}
        self.before[node] |= of_sum(terms.values(), among)
        for source, sign in weights.items():
            others = [term.times(-1) for other, term in terms.items() if other != source]
            of_term = of_sum([self.before[node], *others], among)
            self.before[source] |= of_term.times(sign) & self.states[source].passed_back

    def _use_lines(self, node: int) -> None:
        """Where a node is affine in one source, a strict comparison gives the sign of its slope."""
        for source, line in self.states[node].lines:
            if strict := line & self.states[node].strict:
                for sign in (1, -1):
                    if strict & self.after(source).times(sign):
                        self._use_sum(node, {source: sign}, line)

    def _bends_of_sum(self, weights: Mapping[int, int], side: int) -> Points:
        """Where a sum is convex (side 1) or concave (side -1): wherever all of its terms are.

        Straight counts as both. A ReLU is straight where it is off, and convex where it switches.
        """
        bends = self.grid.points
        for source, sign in weights.items():
            on, off = self.states[source].on, self.states[source].off
            gained = off if side * sign > 0 else off - on
            bends = bends & (self.bends[source][side * sign] - off | gained)
        return bends

    def _steps_that_go_on(self, bends: Mapping[int, Points]) -> dict[int, Order]:
        """Either way, a rise goes on past a convex point, and a fall past a concave one."""
        steps = {1: Order(), -1: Order()}
        for side, step in product((1, -1), repeat=2):
            rises = ((p, p - step) for p in bends[side] if p + step in self.grid.points)
            steps[step] |= self.grid.each(rises).times(side)
        return steps

    def _use_bends(self, node: int) -> None:
        for step, steps in self.onward[node].items():
            self.before[node] |= self.grid.moved(self.before[node] & steps, step)
