"""Branch and bound below one case, for one slice of time.

Counting, walks and the order rules do nearly all the work. The exact decision of a case is asked
for only where they are stuck or have taken as long as it would, and then from the top down, so
that one leaf closes the most.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import mpq

from graphs.network import Free
from theorems.provers.case_trees.cases import LETTERS, Case, OutOfTime
from theorems.provers.case_trees.counting import Counter, Size
from theorems.provers.case_trees.leaves import Decision, decide
from theorems.provers.case_trees.orders import Integers
from theorems.provers.case_trees.outlook import Outlook, horizon_of
from theorems.provers.case_trees.patterns import BARRED, Query
from theorems.provers.case_trees.polynomials import TooLarge
from theorems.provers.case_trees.shape import Shape

Tree: TypeAlias = dict[str, Any]

QUICK_SECONDS = 1.0  # for one exact decision, unless its case is a task of its own
FIRST_DECISION = 60  # patterns below a case, at which it pays to ask whether it is empty
PATTERN_SECONDS = 0.001  # that a decision may take, for each pattern below its case


class Ahead(NamedTuple):
    """An outlook, and the worlds that it has left so far."""

    outlook: Outlook
    worlds: Integers


@dataclass
class _Visit:
    """A case on the current path. It was entered at ``effort``, and z3 has had ``seconds``."""

    case: Case
    effort: int
    decision: Decision = Decision()  # noqa: RUF009
    seconds: float = 0.0


class _Empty(Exception):
    """A case on the current path has no network in it."""

    def __init__(self, visit: _Visit, leaf: Tree) -> None:
        self.visit, self.leaf = visit, leaf


def _with_points(case: Case, tree: Tree) -> Tree:
    """Say which points were compared, where the case has too many."""
    if "points" in tree or len(case.points) > len(case.cells):
        return tree
    return tree | {"points": case.points.tolist()}


def _refutation(case: Case) -> Tree | None:
    """The node of a case that the order rules refute. A small one needs none."""
    points = case.needed_points(None)
    return None if points is None else {"points": points}


class Explorer:
    """Builds the tree for one bound. ``factors`` are as for `Counter`."""

    def __init__(self, shape: Shape, bound: Size, factors: Sequence[Size], deadline: float) -> None:
        self.shape, self.bound, self.deadline = shape, bound, deadline
        self.counter = Counter(shape, bound, factors)
        self.effort = 0  # patterns examined
        self._effort_from: dict[int, int] = defaultdict(int)  # in and after each stage
        self._horizon = cache(lambda first: horizon_of(self.counter, shape.stage[first]))
        self._path: list[_Visit] = []

    def stuck(self, values: dict[Free, mpq] | None) -> None:
        """Called at an open case past the bound, with parameters in it if any were found."""

    def progress(self) -> None:
        """Called before each case is explored."""

    def deepest_model(self) -> dict[Free, mpq]:
        """Parameters of as many first neurons of the current case as are known."""
        return next(filter(None, (visit.decision.values for visit in reversed(self._path))), {})

    def explore(
        self, case: Case, crossings: int, name: str, ahead: Ahead | None = None
    ) -> Tree | str | None:
        """The tree below a case, or None if the verifier needs none.

        A part that is still to do is left as its name. ``crossings`` bounds the sign changes of
        any form of the stage under way.
        """
        self.progress()
        visit = _Visit(case, self.effort, seconds=0.0 if case.last else float("inf"))
        self._path.append(visit)
        try:
            if time.monotonic() > self.deadline:
                return name
            if case.relu == self.shape.size:
                return self._finish(case, name)
            if case.relu == self.shape.stage[case.relu][0]:
                return self._start_stage(case, name)
            return self._split(case, crossings, 0, name, ahead)
        except _Empty as empty:
            if empty.visit is not visit:
                raise
            return _with_points(case, empty.leaf)
        except (OutOfTime, TooLarge):
            return name
        finally:
            self._path.pop()

    def _decide(self, case: Case, seconds: float) -> Decision:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return decide(case, min(seconds, left))

    def _test_path(self, stuck: bool) -> None:
        """Decide the cases on the path that have earned more time than they have had."""
        for visit in self._path:
            below = self.effort - visit.effort
            earned = below * PATTERN_SECONDS if below >= FIRST_DECISION else 0.0
            earned = max(earned, QUICK_SECONDS) if stuck else earned
            if visit.decision.values is None and earned > 3 * visit.seconds:
                visit.decision, visit.seconds = self._decide(visit.case, earned), earned
                if visit.decision.leaf:
                    raise _Empty(visit, visit.decision.leaf)

    def _finish(self, case: Case, name: str) -> Tree | str | None:
        live = case.stretches()
        if 2 * sum(live) <= self.counter.room(live, False):
            return None
        if case.is_refuted:
            return _refutation(case)
        self._test_path(stuck=True)
        decision = self._path[-1].decision
        if decision.values is None and (len(self._path) == 1 or not case.last):
            decision = self._decide(case, float("inf"))
        if decision.leaf:
            return _with_points(case, decision.leaf)
        self.stuck(decision.values)
        return name

    def _start_stage(self, case: Case, name: str) -> Tree | None:
        relu, live = case.relu, case.stretches()
        harmless = self.counter.harmless_crossings(relu, live)
        if sum(live) <= harmless:
            return {}
        if case.is_refuted:
            return _refutation(case)
        tree: Tree = {}
        is_worth_it = len(self.shape.stage[relu]) > 1 or self.counter.rate(relu)
        if is_worth_it and self.shape.reads_freely(relu):
            tree = self._limit_crossings(case, sum(live), max(harmless, 1))
        crossings = tree.get("crossings", sum(live))
        if crossings <= harmless:
            return _with_points(case, tree)
        hinted = not tree
        tree.pop("points", None)
        fewest = self.counter.fewest_switches(relu, live)
        below = self._split(case, crossings, fewest, name, None, hinted)
        return _with_points(case, tree | (below or {}))

    def _limit_crossings(self, case: Case, most: int, harmless: int) -> Tree:
        """Show that the stage's first ReLU switches fewer than ``most`` times, if it does."""
        gains = case.allowed(case.switch_gains())
        gains[0, :, [LETTERS.index("+"), LETTERS.index("d")]] = BARRED  # or else take its negative
        above: Tree = {}
        limit, is_listed = most, False
        while limit > harmless:
            query = case.query(gains, limit - 1, most=limit)
            if (leaves := self._refute(case, query)) is None:
                break
            above |= {pattern: leaf for pattern, leaf in leaves.items() if leaf}
            limit, is_listed = limit - 1, is_listed or bool(leaves)
        if limit == most:
            return {}
        if limit <= harmless and not is_listed:
            return {"crossings": limit} | self._hint(case, case.query(gains, limit))
        return {"crossings": limit} | ({"above": above} if above else {})

    def _refute(self, case: Case, query: Query) -> dict[str, Tree | None] | None:
        """A leaf for each answer to a query, or None if one of them cannot be closed."""
        cases = {child.pattern: case.below(child) for child in case.children(query)}
        self._count(case, len(cases))
        leaves: dict[str, Tree | None] = {}
        for pattern, below in cases.items():
            if not below.is_refuted:
                is_decisive = self.counter.rate(case.relu) is not None
                self._test_path(stuck=is_decisive)
                seconds = QUICK_SECONDS if is_decisive else FIRST_DECISION * PATTERN_SECONDS
                if (leaf := self._decide(below, seconds).leaf) is None:
                    return None
                leaves[pattern] = _with_points(below, leaf)
        return {pattern: leaves.get(pattern) or _refutation(c) for pattern, c in cases.items()}

    def _hint(self, case: Case, query: Query) -> Tree:
        """The points that the verifier needs, to see that a query has no answer."""
        points = case.needed_points(query) if case.may_gain(query) else None
        return {} if points is None else {"points": points}

    def _count(self, case: Case, patterns: int) -> None:
        self.effort += patterns
        for first, *_ in self.shape.stages:
            self._effort_from[first] += patterns if first <= case.relu else 0

    def _new_outlook(self, case: Case, crossings: int, patterns: int) -> Outlook | None:
        """A lookahead from this case on, once the stage has cost more than one would."""
        first = self.shape.stage[case.relu][0]
        horizon = self._horizon(first)
        if horizon is None or self._effort_from[first] + patterns < horizon.cost:
            return None
        if not (case.loops.are_compiled or case.loops.may_compile):
            return None
        return Outlook(self.counter, first, horizon, crossings)

    def _split(
        self,
        case: Case,
        crossings: int,
        fewest: int,
        name: str,
        ahead: Ahead | None,
        hinted: bool = True,
    ) -> Tree | None:
        query = self.counter.open_patterns(case, crossings, fewest)
        if not case.may_gain(query):
            return {}
        if case.is_refuted:
            return _refutation(case)
        if not (children := case.children(query)):
            return _with_points(case, self._hint(case, query) if hinted else {})
        outlook = None if ahead else self._new_outlook(case, crossings, len(children))
        if outlook:
            self._effort_from[outlook.first] += outlook.horizon.cost
            ahead = Ahead(outlook, outlook.start(case))
        open_cases = []
        for child in children if ahead is None or len(ahead.worlds) else ():
            below = case.below(child)
            left = ahead and Ahead(ahead.outlook, ahead.outlook.narrowed(below, ahead.worlds))
            if left is None or len(left.worlds):
                open_cases.append((child.pattern, partial(self.explore, below, ahead=left)))
        self._count(case, len(open_cases))
        self._test_path(stuck=False)
        cases = {p: explore(crossings, f"{name}/{crossings}:{p}") for p, explore in open_cases}
        cases = {pattern: tree for pattern, tree in cases.items() if tree is not None}
        tree = (outlook.written() if outlook else {}) | ({"cases": cases} if cases else {})
        return _with_points(case, tree)
