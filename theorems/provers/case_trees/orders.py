"""Reasoning about which of two points has the larger value at a node, with no arithmetic.

The points are the ends of the cells, with a far point for each infinity. A relation on n points is
one integer, with bit ``p * n + q`` for the pair (p, q), so that a rule acts on all pairs at once.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from graphs.network import Free, Value
from theorems.provers.case_trees.shape import Shape

Signs: TypeAlias = Mapping[Value, bool]  # whether each free weight is positive
Order: TypeAlias = tuple[int, int]  # the pairs known to have value(p) >= value(q), and <=
Term: TypeAlias = tuple[int, bool]  # a source, and whether its coefficient is positive


class Line(NamedTuple):
    """Pairs of points between which a node is one affine function of one earlier node."""

    source: int
    pairs: int


class Facts(NamedTuple):
    """What the cells say of one node. Each field is an order."""

    known: Order
    strict: Order  # > and <
    clipped: Order  # holds of the ReLU's output whatever its input
    passed: Order  # holds of its input if it holds of its output
    bends: Order = (0, 0)  # see `Curve._bends`: holds of its output whatever its input
    keeps: int = -1  # the steps at which its output bends as its input does


class Curve:
    """The cells of a case, for the nodes before ``position``."""

    def __init__(self, shape: Shape, cells: Sequence[int], position: int) -> None:
        self.shape, self.cells, self.position = shape, cells, position
        n = self.points = len(cells) + 1
        self.row = (1 << n) - 1
        self.every = (1 << n * n) - 1
        self.column = self.every // self.row
        self.same = sum(1 << p * (n + 1) for p in range(n))
        self._ends = [(3 << p, (1 << n | 1) << p * n) for p in range(n - 1)]
        falls = self.same << 1 & (1 << (n - 2) * (n + 1)) - 1  # (p - 1, p) for each inner point p
        self._steps = falls, falls << n - 1
        self.facts = [self._facts(node) for node in range(position)]
        self.lines = [self._lines(node) for node in range(position)]

    def _facts(self, node: int) -> Facts:
        n, same, every = self.points, self.same, self.every
        if node == 0:
            above = sum(((1 << p) - 1) << p * n for p in range(n))
            below = every ^ above ^ same
            return Facts((above | same, below | same), (above, below), (0, 0), (every, every))
        if self.shape.nodes[node].kind != "relu":
            return self._nothing()
        on = on_rows = off = off_rows = 0
        for cell, (ends, rows) in zip(self.cells, self._ends, strict=True):
            if cell >> node & 1:
                on, on_rows = on | ends, on_rows | rows
            else:
                off, off_rows = off | ends, off_rows | rows
        known = [on_rows * off | same, off_rows * on | same]
        for end, far, near in ((0, 0, 1), (-1, n - 1, n - 2)):
            if self.shape.form(node, self.cells[end]).slope:  # so it runs off to infinity
                is_on = self.cells[end] >> node & 1
                known[not is_on] |= 1 << far * n + near
                known[is_on] |= 1 << near * n + far
        clipped = self.column * off, off_rows * self.row
        near_on, near_off = (self._steps_to(rows) for rows in (on_rows, off_rows))
        bends = near_off & (~near_on | self._steps[1]), near_off & (~near_on | self._steps[0])
        if not self.shape.own_bias(node):
            return Facts((known[0], known[1]), (0, 0), clipped, (0, 0), bends, ~near_off)
        zeros = (on_rows & off_rows) * (on & off)
        strict = on_rows * off & ~zeros, off_rows * on & ~zeros
        passed = every ^ clipped[0], every ^ clipped[1]
        return Facts((known[0], known[1]), strict, clipped, passed, bends, ~near_off)

    def _steps_to(self, rows: int) -> int:
        """The pairs (p, p - 1) and (p - 1, p) for the inner points p among the rows."""
        down = rows * self.row & self._steps[1]
        return down | down >> self.points - 1

    def _bends(self, sums: list[list[Term]]) -> list[Order]:
        """For each node and side, the steps to a point that carry over to the step after it.

        A convex kink carries a rise over, and a concave one a fall. A ReLU's own kink is convex.
        """
        inner = self._steps[0] | self._steps[1]
        inputs: list[Order] = []
        outputs: list[Order] = []
        for terms, fact in zip(sums, self.facts, strict=True):
            first = second = inner
            for source, positive in terms:
                first &= outputs[source][not positive]
                second &= outputs[source][positive]
            inputs.append((first, second))
            outputs.append(
                (first & fact.keeps | fact.bends[0], second & fact.keeps | fact.bends[1])
            )
        return inputs

    def _nothing(self) -> Facts:
        return Facts((self.same, self.same), (0, 0), (0, 0), (self.every, self.every))

    def _lines(self, node: int) -> list[Line]:
        lines = []
        for cut, feeding, steady, watched in self.shape.cuts(node):
            groups: dict[int, tuple[int, int]] = {}
            for cell, (ends, rows) in zip(self.cells, self._ends, strict=True):
                active = cell & feeding | steady
                if active and not active & active - 1:
                    old = groups.get(key := cell & watched | steady, (0, 0))
                    groups[key] = old[0] | ends, old[1] | rows
            for key, (ends, rows) in groups.items():
                if ends.bit_count() > 2:
                    lines.append(Line((key & (1 << cut) - 1).bit_length() - 1, rows * ends))
        return lines

    def _transitive(self, relation: int) -> int:
        n, row, column = self.points, self.row, self.column
        for p in range(n):
            relation |= (relation >> p & column) * (relation >> p * n & row)
        return relation

    def terms(self, node: int, signs: Signs) -> list[Term]:
        edges = self.shape.edges[node].items()
        return [(s, signs[w] if isinstance(w, Free) else w > 0) for s, w in edges]

    def deduce(self, signs: Signs) -> list[Order] | None:
        """The order of each node's output, or None if the cells and the signs contradict."""
        facts = self.facts
        orders = [list(fact.known) for fact in facts]
        closed = [0] * self.position
        closed[0] = orders[0][0]
        sums = [self.terms(node, signs) for node in range(self.position)]
        bends, step = self._bends(sums), self.points + 1
        sweep = list(range(1, self.position))
        while True:
            before = closed.copy()
            for node in sweep:
                own = orders[node]
                self._balance(orders, own, sums[node], self.every)
                for source, pairs in self.lines[node]:
                    if rising := pairs & facts[node].strict[0]:
                        for side in (0, 1):
                            if rising & (orders[source][side] | facts[source].clipped[side]):
                                self._balance(orders, own, [(source, not side)], pairs)
                for side, (onward, back) in enumerate((bends[node], bends[node][::-1])):
                    own[side] |= (own[side] & onward) << step | own[side] >> step & back
                if own[0] != closed[node]:
                    closed[node] = own[0] = self._transitive(own[0])
                    if own[0] & facts[node].strict[1]:
                        return None
                    own[1] = self._transitive(own[1])
            if orders[0][0] != closed[0]:
                return None
            if closed == before and all(o[0] == c for o, c in zip(orders, closed, strict=True)):
                return [
                    (order[0] | fact.clipped[0], order[1] | fact.clipped[1])
                    for order, fact in zip(orders, facts, strict=True)
                ]
            sweep.reverse()

    def _balance(
        self, orders: list[list[int]], own: list[int], terms: list[Term], pairs: int
    ) -> None:
        """A sum falls if all terms do. If it rises and all terms but one fall, that one rises."""
        facts = self.facts
        for side in (0, 1):
            falling, all_but = pairs, list[int]()
            for source, positive in terms:
                way = side ^ positive
                falls = orders[source][way] | facts[source].clipped[way]
                all_but = [rest & falls for rest in all_but]
                all_but.append(falling)
                falling &= falls
            own[1 - side] |= falling
            for (source, positive), rest in zip(terms, all_but, strict=True):
                way = side ^ positive ^ 1
                orders[source][way] |= rest & own[side] & facts[source].passed[way]

    def foresee(self, outputs: list[Order], relu: int, signs: Signs) -> Order:
        """The order of the next ReLU's pre-activation, from the order of the nodes before it."""
        outputs = outputs.copy()
        for node in range(len(outputs), relu + 1):
            above = below = self.every
            for source, positive in self.terms(node, signs):
                above &= outputs[source][not positive]
                below &= outputs[source][positive]
            outputs.append((above, below))
        return outputs[relu]
