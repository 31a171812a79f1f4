"""What to work on: a problem, and the runs of its last layers, whose bounds multiply."""

from theorems.maxima.hunter import Hunter
from theorems.maxima.level import Level
from theorems.maxima.problem import Problem
from theorems.maxima.shortcuts import Known, best_shortcut
from theorems.maxima.tree import Tree
from theorems.provers.case_trees.engine import Goal

LONGEST_RUN = 6  # layers
RECOUNT_EFFORT = 1_000_000  # pieces times nodes, which takes some seconds to count
SIDE_DELAY = 2.0  # seconds that go to the question itself before any side work
SIDE_SHARE = 0.2
SIDE_LAG = 30.0  # seconds behind the question, at which side work gets an equal share


class Contradiction(RuntimeError):
    """A witness has more pieces than ``bound`` allows."""

    def __init__(self, level: Level) -> None:
        super().__init__(f"a witness of {level.lower} pieces, a bound of {level.upper}")
        self.bound = level.bound


class Ladder:
    """With a ``target`` the question is whether so many pieces can be had, else what the most is.

    Side work keeps the interval narrow in case time runs out: it settles the shortest run of last
    layers that is still open, and proves a bound a little below the present one.
    """

    def __init__(self, problem: Problem, target: int | None, seeds: range, known: Known) -> None:
        self.target, self._known = target, known
        self.top = Level.start(problem, seeds)
        self._runs = [Level.start(run, seeds[:1]) for run in problem.last_layers(LONGEST_RUN)]
        self.levels = [*self._runs, self.top]
        self._bounds_seen: list[int] = []

    def answered(self, upper: int) -> bool:
        """Whether the best witness, or this bound, answers the question."""
        if self.target is None:
            return self.top.lower >= upper
        return self.top.lower >= self.target or upper < self.target

    def wanted(self, level: Level) -> int:
        """The pieces at which a hunt may stop."""
        if self.target and level is self.top:
            return self.target
        return min(level.upper, RECOUNT_EFFORT // len(level.problem.network.nodes))

    def refresh(self) -> None:
        """Draw the consequences of new witnesses and closed trees."""
        for level in self.levels:
            for tree in level.trees:
                if not tree.open and tree.goal.pieces < level.upper:
                    level.tighten(level.problem.theorem("at-most", tree.goal.pieces, tree.proof()))
        if self._bounds_seen != [level.upper for level in self.levels]:
            self._apply_shortcuts()
        for level in self.levels:
            if level.lower > level.upper:
                raise Contradiction(level)
        active = self._active()
        for level in self.levels:
            old = {tree.goal.pieces: tree for tree in level.trees}
            goals = self._goals(level) if level in active else []
            level.trees = [old.get(n) or Tree(Goal(level.problem.network, n)) for n in goals]

    def next_work(self, slots: int) -> tuple[Level, Tree | Hunter] | None:
        """The tree or hunter that is most overdue. Hunters get half the slots at most."""
        hunting = sum(hunter.running for level in self.levels for hunter in level.hunters)
        options: list[tuple[float, Level, Tree | Hunter]] = []
        for level in self._active():
            hunters = [h for h in level.hunters if h.ready() and hunting < max(1, slots // 2)]
            trees = [tree for tree in level.trees if tree.waiting()]
            items: list[Tree | Hunter] = [*trees, *hunters] if self.target else [*hunters, *trees]
            for item in items:
                turn = item.turn()
                if level is not self.top or item in level.trees[1:]:
                    turn = min(turn / SIDE_SHARE + SIDE_DELAY, turn + SIDE_LAG)
                options.append((turn, level, item))
        return min(options, key=lambda option: option[0])[1:] if options else None

    def _active(self) -> list[Level]:
        if self.answered(self.top.upper):
            return []
        return [self.top, *[level for level in self._runs if level.lower < level.upper][:1]]

    def _apply_shortcuts(self) -> None:
        known = dict(self._known)
        for level in self.levels:
            level.tighten(best_shortcut(level.problem, known))
            if level.problem.architecture:
                known[level.problem.architecture] = level.bound
        self._bounds_seen = [level.upper for level in self.levels]

    def _goals(self, level: Level) -> list[int]:
        """The bound that would settle a level and, for a maximum, an easier one."""
        if level is not self.top:
            return [level.lower]
        if self.target:
            return [self.target - 1]
        easier = [tree.goal.pieces for tree in level.trees[1:]]
        easier.append(level.upper - max(1, (level.upper - level.lower) // 3))
        return [level.lower, *[n for n in easier if level.lower < n < level.upper][:1]]
