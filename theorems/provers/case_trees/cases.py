"""A case, and its split by the pattern of the next ReLU.

A pattern has a letter for each cell: ``+`` on, ``-`` off, ``u`` off then on, ``d`` on then off.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from graphs.network import Value
from theorems.provers.case_trees import patterns
from theorems.provers.case_trees.inequalities import value_at
from theorems.provers.case_trees.loops import Loops
from theorems.provers.case_trees.orders import MAX_POINTS, Curve, Integers, find_worlds
from theorems.provers.case_trees.patterns import BARRED, CUT_SHORT, Query
from theorems.provers.case_trees.polynomials import TooLarge
from theorems.provers.case_trees.shape import Shape

LETTERS = "-ud+"  # by twice the state at a cell's left end, plus that at its right
PARTS = {"-": (0,), "u": (0, 1), "d": (1, 0), "+": (1,)}
MAX_PATTERNS = 2**18
COMPILED_STEPS, INTERPRETED_STEPS = 2 * 10**7, 5000  # of one listing
FEW_POINTS = 8  # with no more, leaving some out saves the verifier little

_SPELLING = np.frombuffer(LETTERS.encode(), np.uint8)
# What each letter adds to the switches, by the state just before its cell.
_SWITCHES = np.array([[0, 1, 1, 0]] * 2)
_JUMPS = np.array([[False, False, True, True], [True, True, False, False]])


class OutOfTime(Exception):
    """The time slice has ended."""


class Child(NamedTuple):
    pattern: str
    gain: int
    choices: Integers


@dataclass
class Case:
    """The cells of the ReLUs up to ``last``, from left to right.

    Each row of ``choices`` says for each edge so far whether its weight is negative.
    """

    shape: Shape
    loops: Loops
    last: int
    cells: tuple[int, ...]
    choices: Integers

    @classmethod
    def root(cls, shape: Shape, loops: Loops) -> Case:
        return cls(shape, loops, 0, (0,), shape.fixed_signs())

    @property
    def relu(self) -> int:
        """The next ReLU, or the number of nodes."""
        return self.shape.following[self.last]

    def stretches(self) -> list[bool]:
        """For each piece that the undecided ReLUs see, whether it is live: not constant."""
        relu = self.relu
        return [view.live for view, _ in groupby(self.shape.view(relu, c) for c in self.cells)]

    @cached_property
    def points(self) -> Integers:
        """The points that are compared. Of too many, the last ReLU's zeros are left out first."""
        count = len(self.cells) + 1
        if count <= MAX_POINTS:
            return np.arange(count)
        is_new = [False, *(a ^ b == 1 << self.last for a, b in pairwise(self.cells)), False]
        return np.sort(np.argsort(is_new, kind="stable")[:MAX_POINTS])

    @cached_property
    def _curve(self) -> Curve:
        shape, cells = self.shape, self.cells
        left, right = (shape.sloped(self.last, cell) for cell in (cells[0], cells[-1]))
        return Curve(np.array(cells) | ~shape.relu_bits, self.last, left, right)

    @cached_property
    def _worlds(self) -> tuple[Integers, Integers]:
        effort = len(self.choices) * self.last * len(self.points) ** 2
        find = self.loops.form_of(find_worlds, effort)
        return find(self.shape.wiring, self._curve, self.points, self.choices)

    @property
    def is_refuted(self) -> bool:
        """Whether the order rules refute each choice of signs."""
        return len(self._worlds[0]) == 0

    def agreed_signs(self) -> dict[Value, bool]:
        """Whether each free weight is positive, where all worlds agree."""
        worlds, free = self._worlds[0], self.shape.free_edges(range(self.last + 1))
        agree = worlds.min(axis=0) == worlds.max(axis=0)
        return {weight: not worlds[0, at[0]] for weight, at in free.items() if agree[at[0]]}

    def allowed(self, gains: Integers) -> Integers:
        """The gains, with the letters barred that the next ReLU's forms rule out."""
        shape, relu, cells = self.shape, self.relu, self.cells
        barred = np.tile(_JUMPS, (len(cells), 1, 1))
        for place in () if shape.own_bias(relu) else range(1, len(cells)):
            barred[place] &= bool(value_at(shape, cells, relu, place))
        barred[[not shape.sloped(relu, cell) >> relu & 1 for cell in cells], :, 1:3] = True
        return np.where(barred, BARRED, gains)

    def canonical(self, gains: Integers) -> Integers:
        """As `allowed`, once the mirror and the swaps of like neurons are removed too."""
        gains = self.allowed(gains)
        if self.shape.mirrors(self.relu):
            gains[0, :, LETTERS.index("d")] = BARRED
        if (twin := self.shape.twin(self.relu)) is not None:
            _, lead = next(groupby(cell >> twin & 1 for cell in self.cells))
            gains[: len(list(lead)), :, 1:3] = BARRED
        return gains

    def switch_gains(self) -> Integers:
        return np.tile(_SWITCHES, (len(self.cells), 1, 1))

    def query(self, gains: Integers, bound: int, fewest: int = 0, most: int = 2**30) -> Query:
        choices = self.shape.new_signs(self.last)
        return Query(self.relu, choices, gains, bound, fewest, most)

    def may_gain(self, query: Query) -> bool:
        """Whether counting alone leaves any pattern."""
        return bool(self.loops.form_of(patterns.best_gains)(query.gains)[0].max() > query.bound)

    def children(self, query: Query) -> list[Child]:
        """The answers to a query that the order rules allow, the greatest gain first."""
        if not self.may_gain(query):
            return []
        rows, size = self._listed(query), len(self.cells)
        choices = self._worlds[0][rows[:, size + 1]] | query.choices[rows[:, size + 2]]
        text = _SPELLING[rows[:, :size]].tobytes().decode()
        places: dict[str, list[int]] = {}
        for row in np.argsort(-rows[:, size], kind="stable").tolist():
            places.setdefault(text[row * size : (row + 1) * size], []).append(row)
        return [Child(word, int(rows[at[0], size]), choices[at]) for word, at in places.items()]

    def _listed(self, query: Query) -> Integers:
        room, effort = 256, 4 * len(self._worlds[0]) * len(query.choices) * len(self.cells)
        while room <= MAX_PATTERNS:
            rows = np.empty((room, len(self.cells) + 3), np.int64)
            listing = self.loops.form_of(patterns.list_patterns, effort)
            steps = COMPILED_STEPS if self.loops.are_compiled else INTERPRETED_STEPS
            count = listing(self.shape.wiring, *self._worlds, self.points, query, rows, steps)
            if count != CUT_SHORT:
                return rows[:count]
            if not self.loops.compile():
                raise OutOfTime
            room *= 32
        raise TooLarge

    def below(self, child: Child) -> Case:
        relu = self.relu
        parts = zip(self.cells, child.pattern, strict=True)
        cells = tuple(cell | on << relu for cell, letter in parts for on in PARTS[letter])
        return Case(self.shape, self.loops, relu, cells, child.choices)

    def with_pattern(self, pattern: str) -> Case | None:
        """The case of one pattern, unless the order rules bar it."""
        gains = np.full((len(self.cells), 2, 4), BARRED)
        gains[range(len(self.cells)), :, [LETTERS.index(letter) for letter in pattern]] = 0
        children = self.children(self.query(self.allowed(gains), -1))
        return self.below(children[0]) if children else None

    def needed_points(self, query: Query | None) -> list[int] | None:
        """Few points that leave the query no answer or, with none, refute the case."""
        if len(self.points) <= FEW_POINTS or not self.loops.are_compiled:
            return None
        if query is None:
            no_signs = np.zeros_like(self.choices[:1])
            query = Query(0, no_signs, np.zeros((len(self.cells), 2, 4), np.int64), -1, 0, 0)
        search = self.loops.form_of(patterns.needed_points)
        arguments = self.shape.wiring, self._curve, self.points, self.choices, query
        points: list[int] = search(*arguments, 100 * len(self.cells)).tolist()
        return points
