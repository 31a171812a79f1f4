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
from theorems.provers.case_trees.leaves import Decision, decide, repeated
from theorems.provers.case_trees.orders import Integers
from theorems.provers.case_trees.outlook import Outlook, horizon_of
from theorems.provers.case_trees.patterns import BARRED, Query
from theorems.provers.case_trees.polynomials import TooLarge
from theorems.provers.case_trees.shape import Shape

Tree: TypeAlias = dict[str, Any]

QUICK_SECONDS = 1.0  # for one exact decision, unless its case is a task of its own
BRIEF_SECONDS = 0.2  # for one that would only lower a limit on crossings
GRACE_SECONDS = 0.25  # past the deadline, to finish a list of patterns and so keep the work on it
NEAR_ROOT = 6  # cases on the path, up to which a lower limit saves more than such a decision costs
FIRST_DECISION = 100  # patterns below a case, at which it pays to ask whether it is empty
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

    def _start_stage(self, case: Case, name: str) -> Tree | str | None:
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
        if self._is_decisive(relu) and harmless > 0:
            return name
        tree.pop("points", None)
        fewest = self.counter.fewest_switches(relu, live, crossings)
        below = self._split(case, crossings, fewest, name, None, hinted=not tree)
        return _with_points(case, tree | (below or {}))

    def _is_decisive(self, relu: int) -> bool:
        """Whether crossings settle the case, since each ReLU of a plain last layer repeats them."""
        return self.shape.stage[relu] is self.shape.stages[-1] and self.shape.is_plain_layer(relu)

    def _limit_crossings(self, case: Case, most: int, harmless: int) -> Tree:
        """Show that the stage's first ReLU switches fewer than ``most`` times, if it does."""
        gains = case.allowed(case.switch_gains())
        gains[0, :, [LETTERS.index("+"), LETTERS.index("d")]] = BARRED  # or else take its negative
        above: dict[str, tuple[Case, Tree | None]] = {}
        limit = most
        while limit > harmless:
            if (leaves := self._refute(case, case.query(gains, limit - 1, most=limit))) is None:
                break
            above, limit = above | leaves, limit - 1
        if limit == most:
            return {}
        if limit <= harmless and not above:
            return {"crossings": limit} | self._hint(case, case.query(gains, limit))
        nodes = {pattern: leaf or _refutation(below) for pattern, (below, leaf) in above.items()}
        nodes = {pattern: node for pattern, node in nodes.items() if node}
        return {"crossings": limit} | ({"above": nodes} if nodes else {})

    def _refute(self, case: Case, query: Query) -> dict[str, tuple[Case, Tree | None]] | None:
        """The case of each answer to a query, with a leaf if it needs one. None if one is open."""
        is_decisive = self._is_decisive(case.relu)
        is_near_root = len(self._path) <= NEAR_ROOT and self.counter.rate(case.relu) is None
        leaves: dict[str, tuple[Case, Tree | None]] = {}
        for child in case.children(query):
            if time.monotonic() > self.deadline + GRACE_SECONDS:
                raise OutOfTime
            self._count(case, 1)
            below, leaf = case.below(child), None
            if not below.is_refuted:
                if not (is_decisive or is_near_root):
                    return None
                self._test_path(stuck=is_decisive)
                patience = QUICK_SECONDS if len(self._path) > 1 else float("inf")
                decision = self._decide(below, patience if is_decisive else BRIEF_SECONDS)
                if decision.leaf is None:
                    if is_decisive:
                        self.stuck(
                            decision.values and repeated(self.shape, case.relu, decision.values)
                        )
                    return None
                leaf = _with_points(below, decision.leaf)
            leaves[child.pattern] = below, leaf
        return leaves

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
        if not case.loops.compile():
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
            if time.monotonic() > self.deadline + GRACE_SECONDS:
                raise OutOfTime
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
