"""How many pieces the networks of a case can end with. All counting is in halves of a piece."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from theorems.provers.case_trees.cases import Case
from theorems.provers.case_trees.patterns import Query
from theorems.provers.case_trees.shape import Shape


class Size(NamedTuple):
    """A bound on twice the pieces, less one for each constant end piece if it is ``trimmed``."""

    halves: int
    trimmed: bool

    def __str__(self) -> str:
        return f"{self.halves}{'t' * self.trimmed}"

    @classmethod
    def parse(cls, text: str) -> Size:
        return cls(int(text.removesuffix("t")), text.endswith("t"))


class Counter:
    """``factors`` has, for each stage, the size of what the later stages make of one piece."""

    def __init__(self, shape: Shape, bound: Size, factors: Sequence[Size]) -> None:
        self.shape, self.bound = shape, bound
        stages = zip(shape.stages, factors, strict=True)
        self.factors = {relu: size for stage, size in stages for relu in stage}
        later_starts = [stage[0] for stage in shape.stages[1:]]
        self.wholes = dict(zip(later_starts, factors, strict=False))
        self._cell_gains = cache(self._gains_of_cell)

    def limit(self, trimmed: bool) -> int:
        return self.bound.halves - (1 if trimmed and not self.bound.trimmed else 0)

    def credit(self, trimmed: bool) -> int:
        """What a constant piece at an end of the line counts for less."""
        return 1 if trimmed or self.bound.trimmed else 0

    def room(self, live: list[bool], trimmed: bool) -> int:
        """The halves that the bound leaves for the live pieces."""
        constant_ends = [live[0], live[-1]].count(False)
        return self.limit(trimmed) - 2 * live.count(False) + constant_ends * self.credit(trimmed)

    def rate(self, relu: int) -> Size | None:
        """What a crossing adds at the last stage, or at a ReLU that is all that the rest reads."""
        shape, stage = self.shape, self.shape.stage[relu]
        if stage is shape.stages[-1]:
            return Size(2 * shape.forms_up_to(stage[-1]), False)
        if relu in self.wholes and shape.is_bottleneck(relu):
            return Size(self.wholes[relu].halves - 2, self.wholes[relu].trimmed)
        return None

    def fewest_switches(self, relu: int, live: list[bool], crossings: int) -> int:
        """How often a stage's first ReLU must switch. Its own kink is a part of any rate."""
        if not self.shape.own_bias(relu):
            return 0
        fewest = self._fewest_by_forms(relu, live)
        if (rate := self.rate(relu)) and rate.halves >= (own := 1 if rate.trimmed else 2):
            spare = self.room(live, rate.trimmed) - 2 * sum(live) - (rate.halves - own) * crossings
            fewest = max(fewest, spare // own + 1)
        return fewest

    def _fewest_by_forms(self, relu: int, live: list[bool]) -> int:
        """A piece where the ReLU does not switch is worth less."""
        whole, later = self.wholes.get(relu), self.factors[relu]
        steady = later.halves * (self.shape.steady_forms(relu) + 1)
        if whole is None or whole.halves <= steady or not self.shape.own_bias(relu):
            return 0
        spare = self.room(live, whole.trimmed or later.trimmed) - steady * sum(live)
        return spare // (whole.halves - steady) + 1

    def harmless_crossings(self, relu: int, live: list[bool]) -> int:
        """The most crossings at the start of a stage with which counting closes the case."""
        later, forms = self.factors[relu], self.shape.forms_up_to(self.shape.stage[relu][-1])
        spare = self.room(live, later.trimmed) // later.halves - sum(live)
        options = [spare // forms, self._fewest_by_forms(relu, live) - 1]
        if rate := self.rate(relu):
            spare = self.room(live, rate.trimmed) - 2 * sum(live)
            if rate.halves:
                options.append(spare // rate.halves)
            elif spare >= 0:
                options.append(sum(live))
        return max(options)

    def open_patterns(self, case: Case, crossings: int, fewest: int) -> Query:
        """Asks for the patterns that counting does not close."""
        shape, relu, cells = self.shape, case.relu, case.cells
        later, last = self.factors[relu], len(cells) - 1
        rows = [
            self._cell_gains(relu, cells[place - 1] if place else None, cell, place == last)
            for place, cell in enumerate(cells)
        ]
        gains = case.canonical(np.array(rows).reshape(-1, 2, 4))
        room = self.limit(later.trimmed) - shape.later_forms(relu) * crossings * later.halves
        return case.query(gains, room, fewest, shape.own_forms(relu) * crossings)

    def _gains_of_cell(self, relu: int, before: int | None, cell: int, is_last: bool) -> list[int]:
        """The worth of the pieces that begin in a cell, by the state before it and its letter."""
        shape, later = self.shape, self.factors[relu]
        position, gains = shape.following[relu], []
        for was_on, left, right in product((0, 1), repeat=3):
            first, second = (shape.view(position, cell | on << relu) for on in (left, right))
            begun = [second] if left != right else []
            if before is None or shape.view(position, before | was_on << relu) != first:
                begun.append(first)
            ends = [first] * (before is None) + [second] * is_last
            worth = sum(later.halves if view.live else 2 for view in begun)
            gains.append(worth - sum(self.credit(later.trimmed) for view in ends if not view.live))
        return gains
