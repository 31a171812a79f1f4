"""At which of two points a node is higher, found from the cells and the signs of the weights.

Point p is the left end of cell p. The first and the last point lie beyond the kinks of all ReLUs,
decided or not. Any points may be left out, and then nothing is known of them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from checks.verifier.rules.pieces.case_tree.graph import INPUT, Cell, Graph, Signs

Points = set[int]


class Order(NamedTuple):
    """For each point, those where a function is known to be no higher, and no lower."""

    below: dict[int, Points]
    above: dict[int, Points]

    @classmethod
    def unknown(cls, points: Iterable[int]) -> Order:
        return cls({p: {p} for p in points}, {p: {p} for p in points})

    def times(self, sign: int) -> Order:
        """The order of the function or of its negative. What is added to one is in the other."""
        return self if sign > 0 else Order(self.above, self.below)

    def extend(self, below: Mapping[int, Points]) -> bool:
        """Add comparisons, and all that follow from chains of them. Whether any was new."""
        new = {p: lower for p, lower in below.items() if not lower <= self.below[p]}
        for point, lower in new.items():
            lows = lower.union(*(self.below[q] for q in lower - self.below[point]))
            lows -= self.below[point]
            highs = self.above[point]
            for p in highs:
                self.below[p] |= lows
            for q in lows:
                self.above[q] |= highs
        return bool(new)


def below_in_sum(terms: Iterable[Order], points: Points) -> dict[int, Points]:
    """A sum is no higher at one point than at another if none of its terms is."""
    below = dict.fromkeys(points, points)
    for term in terms:
        below = {p: lower & term.below[p] for p, lower in below.items()}
    return below


class States:
    """What the cells say of one node, at the chosen points. Where it switches it is on and off."""

    def __init__(self, graph: Graph, node: int, cells: Sequence[Cell], points: Points) -> None:
        self.on, self.off = Points(), Points()
        groups: dict[tuple[int, int, Cell], Points] = {}
        for place, cell in enumerate(cells):
            if ends := points & {place, place + 1}:
                (self.on if graph.is_on(node, cell) else self.off).update(ends)
                for line in graph.lines(node, cell):
                    groups.setdefault(line, set()).update(ends)
        # Each line is a source, and points at which the node is one affine function of it.
        self.lines = [(source, line) for (source, *_), line in groups.items() if len(line) > 2]
        # With its own bias a ReLU is zero only where it switches.
        self.exact = node not in graph.stage or graph.own_bias(node)
        self.strictly_below: dict[int, Points] = {}
        if node == INPUT:
            self.strictly_below = {p: {q for q in points if q < p} for p in points}
        elif self.exact:
            negative = self.off - self.on
            self.strictly_below = {p: negative if p in self.off else self.off for p in self.on}
        self.rays = [
            (far, near)
            for far, near, cell in ((0, 1, cells[0]), (len(cells), len(cells) - 1, cells[-1]))
            if {far, near} <= points and node in graph.stage and graph.form(node, cell).slope
        ]


class Deduction:
    """The order of each node ``before`` and ``after`` its ReLU, for given signs of the weights."""

    def __init__(self, graph: Graph, states: list[States], points: Points, signs: Signs) -> None:
        self.states, self.points = states, points
        self.weights = [graph.weight_signs(node, signs) for node in range(len(states))]
        self.before = [Order.unknown(points) for _ in states]
        self.after = [self._through_relu(node) for node in range(len(states))]
        self.bends: list[dict[int, Points]] = []
        self.facts_learnt = 0

    def is_consistent(self) -> bool:
        """Apply the rules until nothing more follows, or a strict comparison is reversed."""
        for node, weights in enumerate(self.weights):
            self.bends.append({side: self._bends_of_sum(weights, side) for side in (1, -1)})
            self._use_states(node)
        nodes = list(range(1, len(self.states)))
        while True:
            known = self.facts_learnt
            for node in nodes:
                self._use_sum(node, self.weights[node], self.points)
                self._use_lines(node)
                self._use_bends(node)
                if self._is_reversed(node):
                    return False
            if self.facts_learnt == known:
                return not self._is_reversed(INPUT)
            nodes.reverse()

    def _learn(self, node: int, below: Mapping[int, Points], sign: int = 1) -> None:
        """Learn comparisons of a node, or of its negative."""
        if self.before[node].times(sign).extend(below):
            self.facts_learnt += 1
            self.after[node] = self._through_relu(node)

    def _through_relu(self, node: int) -> Order:
        """A ReLU keeps the order, and is least where it is off."""
        (below, above), off = self.before[node], self.states[node].off
        return Order(
            {p: lower | off for p, lower in below.items()},
            {p: self.points if p in off else higher for p, higher in above.items()},
        )

    def _is_reversed(self, node: int) -> bool:
        above, strict = self.before[node].above, self.states[node].strictly_below
        return any(not lower.isdisjoint(above[p]) for p, lower in strict.items())

    def _use_states(self, node: int) -> None:
        """It is no lower where it is on than where it is off. On a ray it moves away from zero."""
        states = self.states[node]
        self._learn(node, dict.fromkeys(states.on, states.off))
        self._learn(node, states.strictly_below)
        for far, near in states.rays:
            self._learn(node, {far: {near}}, 1 if far in states.on else -1)

    def _use_sum(self, node: int, weights: Mapping[int, int], points: Points) -> None:
        """Use that at some points the node is a sum of its sources, with weights of these signs.

        Each source is in turn a sum: of the node, and of the other terms taken away. What holds
        after its ReLU holds before it too, if the ReLU is positive at the lesser point.
        """
        terms = {source: self.after[source].times(sign) for source, sign in weights.items()}
        self._learn(node, below_in_sum(terms.values(), points))
        for source, sign in weights.items():
            if self.states[source].exact:
                others = [term.times(-sign) for other, term in terms.items() if other != source]
                below = below_in_sum([self.before[node].times(sign), *others], points)
                off = self.states[source].off
                self._learn(source, {p: lower - off for p, lower in below.items()})

    def _use_lines(self, node: int) -> None:
        """Where a node is affine in one source, a strict comparison gives the sign of its slope."""
        strict = self.states[node].strictly_below
        for source, line in self.states[node].lines:
            for sign in (1, -1):
                below = self.after[source].times(sign).below
                if any(line & strict[p] & below[p] for p in line & strict.keys()):
                    self._use_sum(node, {source: sign}, line)

    def _bends_of_sum(self, weights: Mapping[int, int], side: int) -> Points:
        """Where a sum is convex (side 1) or concave (side -1): wherever all of its terms are.

        Straight counts as both. A ReLU is straight where it is off, and convex where it switches.
        """
        bends = self.points
        for source, sign in weights.items():
            on, off = self.states[source].on, self.states[source].off
            gained = off if side * sign > 0 else off - on
            bends = bends & (self.bends[source][side * sign] - off | gained)
        return bends

    def _use_bends(self, node: int) -> None:
        """Either way, a rise goes on past a convex point, and a fall past a concave one."""
        for side, step in product((1, -1), repeat=2):
            below = self.before[node].times(side).below
            rises = (p for p in self.bends[node][side] if p - step in below[p])
            self._learn(node, {p + step: {p} for p in rises if p + step in self.points}, side)
