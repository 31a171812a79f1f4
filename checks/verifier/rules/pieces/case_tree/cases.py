"""Cases, and every pattern that the next ReLU can have in one.

A pattern has a letter for each cell: ``-`` off, ``+`` on, ``u`` off then on, ``d`` on then off.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from typing import NamedTuple

from checks.verifier.errors import require
from checks.verifier.rules.pieces.case_tree.comparisons import Grid, Order, Points
from checks.verifier.rules.pieces.case_tree.graph import INPUT, Cell, Graph, Signs
from checks.verifier.rules.pieces.case_tree.orders import Deduction, States, of_sum

PARTS = {"-": (False,), "+": (True,), "u": (False, True), "d": (True, False)}  # whether it is on
MAX_NEW_WEIGHTS = 12


class Move(NamedTuple):
    """A letter for a cell, the ReLU's state just before the cell, and what the letter scores."""

    was_on: bool
    letter: str
    score: int


def possible_letters(
    graph: Graph, relu: int, before: Cell | None, cell: Cell
) -> Iterator[tuple[bool, str]]:
    """Each state just before a cell, with each letter that can follow it.

    A constant form does not switch. A ReLU switches at the end of a cell only if it is zero there.
    """
    may_jump = before is not None and not (
        graph.own_bias(relu) or graph.value_between(relu, before, cell)
    )
    for was_on, letter in product((False, True), "-+ud" if graph.form(relu, cell).slope else "-+"):
        if may_jump or PARTS[letter][0] == was_on:
            yield was_on, letter


@dataclass
class Case:
    """The networks in which the ReLUs up to ``last`` make these cells, from left to right.

    Each has its weights' signs among the ``choices``. Orders are sought at the ``chosen`` points.
    """

    graph: Graph
    last: int
    cells: Sequence[Cell]
    choices: Sequence[Signs]
    chosen: Sequence[int] | None = None

    @classmethod
    def root(cls, graph: Graph) -> Case:
        return cls(graph, INPUT, [Cell()], [{}])

    @property
    def relu(self) -> int:
        """The next ReLU, or the end of the graph."""
        return self.graph.next_relu[self.last]

    def stretches(self) -> list[bool]:
        """For each stretch that the undecided nodes see, whether it is live."""
        views = (self.graph.view(self.relu, cell) for cell in self.cells)
        return [view.live for view, _ in groupby(views)]

    def neighbours(self) -> list[tuple[Cell | None, Cell]]:
        """Each cell, after the one to its left."""
        return list(zip([None, *self.cells], self.cells, strict=False))

    @cached_property
    def grid(self) -> Grid:
        every = set(range(len(self.cells) + 1))
        return Grid(every if self.chosen is None else every.intersection(self.chosen))

    @cached_property
    def worlds(self) -> list[tuple[Signs, Deduction]]:
        """The choices of signs that the order rules do not refute. With none, the case is empty."""
        graph, grid = self.graph, self.grid
        states = [States(graph, node, self.cells, grid) for node in range(self.last + 1)]
        worlds = [(signs, Deduction(graph, states, grid, signs)) for signs in self.choices]
        return [(signs, deduction) for signs, deduction in worlds if deduction.is_consistent()]

    def _next_orders(self) -> Iterator[tuple[Signs, Order]]:
        """Each choice of signs for the weights up to the next ReLU, with the order that it gets."""
        nodes = range(self.last + 1, self.relu + 1)
        weights = {w for node in nodes for w in self.graph.edges[node].values()}
        for old, deduction in self.worlds:
            new = sorted(w for w in weights - old.keys() if isinstance(w, str))
            require(len(new) <= MAX_NEW_WEIGHTS, "a ReLU has too many weights for a case split")
            orders = {node: deduction.after(node) for node in range(self.last + 1)}
            for choice in product((1, -1), repeat=len(new)):
                signs = dict([*old.items(), *zip(new, choice, strict=True)])
                for node in nodes:
                    sources = self.graph.weight_signs(node, signs).items()
                    terms = [orders[source].times(sign) for source, sign in sources]
                    orders[node] = of_sum(terms, self.grid.all)
                yield signs, orders[self.relu]

    def split(
        self, moves: Sequence[Sequence[Move]], limit: int, switches: range
    ) -> Iterator[tuple[str, Case]]:
        """Each pattern that scores above a limit, switches so often, and that some world allows."""
        best = _best_scores(moves)
        if max(best[0].values()) <= limit:
            return
        strict = self.graph.own_bias(self.relu)

        def extend(
            pattern: str, score: int, on: Points, off: Points, orders: list[tuple[Signs, Order]]
        ) -> Iterator[tuple[str, Case]]:
            place, count = len(pattern), pattern.count("u") + pattern.count("d")
            if not switches.start - (len(moves) - place) <= count < switches.stop or not orders:
                return
            if place == len(moves):
                yield pattern, self._child(pattern, [signs for signs, _ in orders])
                return
            point = place + 1
            for was_on, letter, gain in moves[place]:
                ends_on = PARTS[letter][-1]
                if was_on != (place in on) or score + gain + best[point][ends_on] <= limit:
                    continue
                # With its own bias it is positive or negative at each old point, and never zero.
                left = orders
                if strict:
                    wrong = [(p, point) for p in off] if ends_on else [(point, p) for p in on]
                    ruled_out = self.grid.each(wrong)
                    left = [(signs, order) for signs, order in orders if not order & ruled_out]
                states = (on | {point}, off) if ends_on else (on, off | {point})
                yield from extend(pattern + letter, score + gain, *states, left)

        orders = list(self._next_orders())
        yield from extend("", 0, set(), {0}, orders)
        yield from extend("", 0, {0}, set(), orders)

    def _child(self, pattern: str, choices: list[Signs]) -> Case:
        cells = [
            cell | {self.relu} if on else cell
            for cell, letter in zip(self.cells, pattern, strict=True)
            for on in PARTS[letter]
        ]
        return Case(self.graph, self.relu, cells, choices)


def _best_scores(moves: Sequence[Sequence[Move]]) -> list[dict[bool, int]]:
    """The most that the cells from each one on can score, by the ReLU's state just before it."""
    best = [{False: 0, True: 0}]
    for options in reversed(moves):
        here = {False: 0, True: 0}
        for was_on, letter, score in options:
            here[was_on] = max(here[was_on], score + best[-1][PARTS[letter][-1]])
        best.append(here)
    return best[::-1]
