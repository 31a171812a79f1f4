"""Case trees, part 2: which of two points has the larger value at a node, found without arithmetic.

The points are the ends of the cells, with a point beyond every kink for each infinity. A relation
on n points is an integer with bit ``p * n + q`` for the pair (p, q). Relations come in twos:
index 0 says value(p) >= value(q), and index 1 says value(p) <= value(q).
"""

from itertools import product

from checks.verifier.exact.network import Value

from .cells import Cells, Graph, Signs

Two = list[int]


def rises(weight: Value, signs: Signs) -> bool:
    return signs[weight] if isinstance(weight, str) else weight > 0


class Orders:
    """What the cells say of the nodes up to ``last``. Values are taken before the ReLU."""

    def __init__(self, graph: Graph, cells: Cells, last: int) -> None:
        n = self.n = len(cells) + 1
        self.graph, self.cells, self.every = graph, cells, (1 << n * n) - 1
        self.row = (1 << n) - 1
        self.column, same = self.every // self.row, sum(1 << p * (n + 1) for p in range(n))
        later = sum(((1 << p) - 1) << p * n for p in range(n))
        self.strict = [[later, self.every ^ later ^ same]]  # > and <
        self.known = [[side | same for side in self.strict[0]]]
        self.clipped = [[0, 0]]  # true after the ReLU, because the lesser point is off
        self.passed = [[self.every] * 2]  # true before the ReLU if after: the lesser point is on
        self.touched = [(0, 0)]  # the pairs whose first point ends a cell that is on, and off
        self.lines = [self._lines(node) for node in range(last + 1)]
        for node in range(1, last + 1):
            relu, sharp = graph.net[node].kind == "relu", graph.own_bias(node)
            (off, off_rows), (on, on_rows) = (
                self._ends([p for p, cell in enumerate(cells) if relu and cell >> node & 1 == bit])
                for bit in (0, 1)
            )
            apart, zeros = [on_rows * off, off_rows * on], (on_rows & off_rows) * (on & off)
            self.touched.append((on_rows * self.row, off_rows * self.row))
            self.known.append([side | same for side in apart])
            self.strict.append([side & ~zeros if sharp else 0 for side in apart])
            self.clipped.append([self.column * off, off_rows * self.row])
            self.passed.append(
                [self.every ^ c if sharp or not relu else 0 for c in self.clipped[-1]]
            )
            for cell, far, near in ((cells[0], 0, 1), (cells[-1], n - 1, n - 2)):
                if relu and graph.form(node, cell)[0]:  # on a ray, it moves away from zero
                    self.known[node][not graph.on(node, cell)] |= 1 << far * n + near
                    self.known[node][graph.on(node, cell)] |= 1 << near * n + far

    def _ends(self, places: list[int]) -> tuple[int, int]:
        """The ends of some cells, as a row and as a column. Their product is a set of pairs."""
        row = column = 0
        for place in places:
            row, column = row | 3 << place, column | (1 << self.n | 1) << place * self.n
        return row, column

    def _lines(self, node: int) -> list[tuple[int, int]]:
        """Sources, each with pairs of points on which the node is one affine function of it.

        Cut the graph before some layer. Take cells on which the same ReLUs between the cut and the
        node are on, and only one of the nodes that they read across the cut is.
        """
        lines = []
        for between, across, steady in self.graph.cuts(node):
            groups: dict[int, list[int]] = {}
            for place, cell in enumerate(self.cells):
                if (cell & across | steady).bit_count() == 1:
                    groups.setdefault(cell & (between | across) | steady, []).append(place)
            for key, places in groups.items():
                if len(places) > 1:
                    row, column = self._ends(places)
                    lines.append(((key & across).bit_length() - 1, row * column))
        return lines

    def _add(self, known: list[Two], node: int, terms: dict[int, bool], pairs: int) -> None:
        """Use that on some pairs the node is a sum, whose terms rise or fall with their sources.

        If no term rises from q to p, the sum does not. If the sum does not fall and all terms but
        one do not rise, that one does not fall.
        """
        for side in (0, 1):
            falls = {s: known[s][side ^ up] | self.clipped[s][side ^ up] for s, up in terms.items()}
            all_fall = pairs
            for source, up in terms.items():
                all_fall &= falls[source]
                forced = pairs & known[node][side] & self.passed[source][side ^ up ^ 1]
                for other in terms.keys() - {source}:
                    forced &= falls[other]
                known[source][side ^ up ^ 1] |= forced
            known[node][1 - side] |= all_fall

    def _bends(self, signs: Signs) -> list[Two]:
        """For each node, the steps to a point from its left neighbour that hold for the next step.

        A rise goes on past a convex kink, and a fall past a concave one. A ReLU is convex where it
        switches, and straight where it is off. A sum is convex where all of its terms are.
        """
        n = self.n
        fall = sum(1 << (p - 1) * n + p for p in range(1, n - 1))
        rise = fall << n - 1
        before: list[Two] = []
        after: list[Two] = []
        for node, (on, off) in enumerate(self.touched):
            before.append([fall | rise] * 2)
            for (source, weight), side in product(self.graph.edges[node].items(), (0, 1)):
                before[node][side] &= after[source][side ^ (not rises(weight, signs))]
            on, off = (rows & rise | (rows & rise) >> n - 1 for rows in (on, off))
            after.append(
                [
                    b & ~off | off & (~on | c)
                    for b, c in zip(before[node], (rise, fall), strict=True)
                ]
            )
        return before

    def _chained(self, relation: int) -> int:
        for p in range(self.n):
            relation |= (relation >> p & self.column) * (relation >> p * self.n & self.row)
        return relation

    def deduce(self, signs: Signs) -> list[Two] | None:
        """The order of each node after its ReLU, or None if the signs contradict the cells."""
        known, before = [two.copy() for two in self.known], [[0, 0]] * len(self.known)
        bends, step = self._bends(signs), self.n + 1
        while known != before:
            earlier, before = before, [two.copy() for two in known]
            for node in range(1, len(known)):
                terms = {s: rises(w, signs) for s, w in self.graph.edges[node].items()}
                self._add(known, node, terms, self.every)
                for source, pairs in self.lines[node]:
                    for side in (0, 1):  # one strict rise of the node tells the sign of its slope
                        moves = known[source][side] | self.clipped[source][side]
                        if pairs & self.strict[node][0] & moves:
                            self._add(known, node, {source: not side}, pairs)
                for side, now in enumerate(known[node]):  # read backwards, a rise is a fall
                    onward, back = bends[node][side], bends[node][1 - side]
                    known[node][side] |= (now & onward) << step | now >> step & back
                if known[node] != earlier[node]:
                    known[node] = [self._chained(side) for side in known[node]]
            if any(k[0] & strict[1] for k, strict in zip(known, self.strict, strict=True)):
                return None
        return [[k[0] | c[0], k[1] | c[1]] for k, c in zip(known, self.clipped, strict=True)]

    def foresee(self, outputs: list[Two], relu: int, signs: Signs) -> Two:
        """The order of the next ReLU's value: a sum does not fall where none of its terms does."""
        outputs = outputs.copy()
        for edges in self.graph.edges[len(outputs) : relu + 1]:
            outputs.append([self.every, self.every])
            for source, weight in edges.items():
                for side in (0, 1):
                    outputs[-1][side] &= outputs[source][side ^ (not rises(weight, signs))]
        return outputs[relu]
