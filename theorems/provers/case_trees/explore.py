"""Branch and bound below one case, for one slice of time.

Counting and the order rules do nearly all the work. The exact decision of a case is asked for only
where they are stuck or slow, and then from the top down, so that one leaf closes the most.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import mpq

from graphs.network import Free
from theorems.provers.case_trees.cases import (
    Case,
    Moves,
    OutOfTime,
    Splitter,
    canonical_letters,
    crossing_gain,
    piece_gain,
    possible_letters,
    runs,
)
from theorems.provers.case_trees.leaves import Decision, decide
from theorems.provers.case_trees.polynomials import TooLarge
from theorems.provers.case_trees.shape import Shape

Tree: TypeAlias = dict[str, Any]

QUICK_SECONDS = 1.0  # for one exact decision, unless its case is a task of its own
MANY = 24  # patterns at which it pays to ask first whether their case is empty


class Size(NamedTuple):
    """A bound on twice the pieces, less one for each constant end piece if it is ``trimmed``."""

    halves: int
    trimmed: bool

    def __str__(self) -> str:
        return f"{self.halves}{'t' * self.trimmed}"

    @classmethod
    def parse(cls, text: str) -> "Size":
        return cls(int(text.removesuffix("t")), text.endswith("t"))


@dataclass
class _Visit:
    case: Case
    decision: Decision | None = None


class _Empty(Exception):
    """A case on the current path has no network in it."""

    def __init__(self, visit: _Visit, leaf: Tree) -> None:
        self.visit, self.leaf = visit, leaf


class Explorer:
    """``factors`` has, for each stage, the size of what the later stages make of one piece."""

    def __init__(self, shape: Shape, bound: Size, factors: Sequence[Size], deadline: float) -> None:
        self.shape, self.bound, self.deadline = shape, bound, deadline
        self.factors = {stage[0]: size for stage, size in zip(shape.stages, factors, strict=True)}
        self.wholes = {
            stage[0]: size for stage, size in zip(shape.stages[1:], factors, strict=False)
        }
        self.effort = 0  # patterns examined
        self._path: list[_Visit] = []

    def stuck(self, values: dict[Free, mpq] | None) -> None:
        """Called at an open case past the bound, with parameters in it if any were found."""

    def progress(self) -> None:
        """Called before each case is explored."""

    def deepest_model(self) -> dict[Free, mpq]:
        """Parameters of as many first neurons of the current case as are known."""
        models = (visit.decision.values for visit in reversed(self._path) if visit.decision)
        return next(filter(None, models), {})

    def explore(self, case: Case, crossings: int, name: str) -> Tree | str:
        """The tree below a case. A part that is still to do is left as its name.

        ``crossings`` bounds the sign changes of any form of the stage under way.
        """
        self.progress()
        visit = _Visit(case, None if case.last else Decision())
        self._path.append(visit)
        try:
            if self.shape.following[case.last] == self.shape.size:
                return self._finish(case, name)
            return self._split(case, crossings, name)
        except _Empty as empty:
            if empty.visit is not visit:
                raise
            return empty.leaf
        except (OutOfTime, TooLarge):
            return name
        finally:
            self._path.pop()

    def _decide(self, case: Case, seconds: float = QUICK_SECONDS) -> Decision:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return decide(self.shape, case, min(seconds, left))

    def _test(self, visits: list[_Visit]) -> None:
        for visit in visits:
            if visit.decision is None:
                visit.decision = self._decide(visit.case)
                if visit.decision.leaf:
                    raise _Empty(visit, visit.decision.leaf)

    def _finish(self, case: Case, name: str) -> Tree | str:
        live = runs(self.shape, case)
        if 2 * len(live) - self.bound.trimmed * (2 - live[0] - live[-1]) <= self.bound.halves:
            return {}
        self._test(self._path[:-1])
        decision = self._decide(case, QUICK_SECONDS if len(self._path) > 1 else float("inf"))
        if decision.leaf is None:
            self.stuck(decision.values)
        return decision.leaf or name

    def _room(self, live: list[bool], trimmed: bool) -> int:
        """The halves that the bound leaves for the live pieces."""
        ends = (2 - live[0] - live[-1]) * (trimmed or self.bound.trimmed)
        return self.bound.halves - (trimmed > self.bound.trimmed) - 2 * live.count(False) + ends

    def _fewest_crossings(self, relu: int, live: list[bool]) -> int:
        """How often a stage's first ReLU must switch: a piece where it does not is worth less."""
        whole, later = self.wholes.get(relu), self.factors[relu]
        steady = later.halves * (self.shape.steady_forms(relu) + 1)
        if whole is None or whole.halves <= steady or not self.shape.own_bias(relu):
            return 0
        spare = self._room(live, whole.trimmed or later.trimmed) - steady * sum(live)
        return spare // (whole.halves - steady) + 1

    def _split(self, case: Case, crossings: int, name: str) -> Tree:
        shape, splitter = self.shape, Splitter(self.shape, case, self.deadline)
        relu, stage, tree = splitter.relu, shape.stage[splitter.relu], Tree()
        factor, trimmed = self.factors[stage[0]]
        fewest = 0
        if relu == stage[0]:
            live = runs(shape, case)
            crossings, fewest = sum(live), self._fewest_crossings(relu, live)
            spare = self._room(live, trimmed) // factor - crossings
            enough = max(spare // shape.forms_up_to(stage[-1]), fewest - 1)
            if len(stage) > 1 and shape.reads_freely(relu) and crossings > max(enough, 1):
                tree = self._limit_crossings(splitter, crossings, max(enough, 1))
                crossings = tree.get("crossings", crossings)
            if crossings <= enough:
                return tree
        gain = piece_gain(shape, case, factor, trimmed or self.bound.trimmed)
        room = self.bound.halves - (trimmed > self.bound.trimmed)
        room -= shape.later_forms(relu) * crossings * factor
        moves = splitter.moves(gain, canonical_letters(shape, case))
        found = splitter.candidates(moves, room, fewest, shape.own_forms(relu) * crossings)
        if len(found) >= MANY:
            self._test(self._path)
        self.effort += len(found)
        cases: Tree = {}
        for pattern in sorted(found, key=lambda pattern: -found[pattern].score):
            below = f"{name}/{crossings}:{pattern}"
            try:
                if child := splitter.child(pattern, found[pattern].choices):
                    cases[pattern] = self.explore(child, crossings, below)
            except (OutOfTime, TooLarge):
                cases[pattern] = below
        return tree | {"cases": cases} if cases else tree

    def _limit_crossings(self, splitter: Splitter, most: int, enough: int) -> Tree:
        """Show that the stage's first ReLU switches fewer than ``most`` times, if it does."""
        letters = possible_letters(self.shape, splitter.case)
        letters[0] = letters[0].replace("+", "").replace("d", "")  # or else take its negative
        moves = splitter.moves(crossing_gain, letters)
        above: Tree = {}
        limit = most
        while limit > enough and (leaves := self._refute(splitter, moves, limit)) is not None:
            above |= leaves
            limit -= 1
        if limit == most:
            return {}
        return {"crossings": limit} | ({"above": above} if above else {})

    def _refute(self, splitter: Splitter, moves: Moves, crossings: int) -> Tree | None:
        """Leaves for the patterns with just so many crossings, or None if one cannot be closed."""
        leaves: Tree = {}
        for pattern, (_, choices) in splitter.candidates(
            moves, crossings - 1, 0, crossings
        ).items():
            self.effort += 1
            if child := splitter.child(pattern, choices):
                self._test(self._path)
                leaves[pattern] = self._decide(child).leaf
                if leaves[pattern] is None:
                    return None
        return leaves
