"""What to work on: a problem, and the runs of its last layers, whose bounds multiply."""

from theorems.maxima.bracket import Bracket
from theorems.maxima.problem import Problem
from theorems.maxima.shortcuts import Known, best_shortcut
from theorems.maxima.tree import Tree
from theorems.maxima.witness_runs import WitnessRun
from theorems.provers.case_trees.engine import Goal

LONGEST_RUN = 6  # layers
RECOUNT_EFFORT = 1_000_000  # pieces times nodes, which takes some seconds to count
SIDE_DELAY = 2.0  # seconds that go to the question itself before any side work
SIDE_SHARE = 0.2
SIDE_LAG = 30.0  # seconds behind the question, at which side work gets an equal share


class Contradiction(RuntimeError):
    """A witness has more pieces than ``bound`` allows."""

    def __init__(self, bracket: Bracket) -> None:
        super().__init__(f"a witness of {bracket.lower} pieces, a bound of {bracket.upper}")
        self.bound = bracket.bound


class Agenda:
    """With a ``target`` the question is whether so many pieces can be had, else what the most is.

    Side work keeps the interval narrow in case time runs out: it settles the shortest run of last
    layers that is still open, and proves a bound a little below the present one.
    """

    def __init__(self, problem: Problem, target: int | None, seeds: range, known: Known) -> None:
        self.target, self._known = target, known
        self.top = Bracket.start(problem, seeds)
        self._tails = [Bracket.start(run, seeds[:1]) for run in problem.last_layers(LONGEST_RUN)]
        self.brackets = [*self._tails, self.top]
        self._bounds_seen: list[int] = []

    def answered(self, upper: int) -> bool:
        """Whether the best witness, or this bound, answers the question."""
        if self.target is None:
            return self.top.lower >= upper
        return self.top.lower >= self.target or upper < self.target

    def wanted(self, bracket: Bracket) -> int:
        """The pieces at which a witness search may stop."""
        if self.target and bracket is self.top:
            return self.target
        return min(bracket.upper, RECOUNT_EFFORT // len(bracket.problem.network.nodes))

    def refresh(self) -> None:
        """Draw the consequences of new witnesses and closed trees."""
        for bracket in self.brackets:
            for tree in bracket.trees:
                if not tree.open and tree.goal.pieces < bracket.upper:
                    bracket.tighten(
                        bracket.problem.theorem("at-most", tree.goal.pieces, tree.proof())
                    )
        if self._bounds_seen != [bracket.upper for bracket in self.brackets]:
            self._apply_shortcuts()
        for bracket in self.brackets:
            if bracket.lower > bracket.upper:
                raise Contradiction(bracket)
        active = self._active()
        for bracket in self.brackets:
            old = {tree.goal.pieces: tree for tree in bracket.trees}
            goals = self._goals(bracket) if bracket in active else []
            bracket.trees = [old.get(n) or Tree(Goal(bracket.problem.network, n)) for n in goals]

    def next_work(self, slots: int) -> tuple[Bracket, Tree | WitnessRun] | None:
        """The tree or witness run that is most overdue. Witness runs get half the slots at most."""
        annealing = sum(run.running for bracket in self.brackets for run in bracket.witness_runs)
        options: list[tuple[float, Bracket, Tree | WitnessRun]] = []
        for bracket in self._active():
            witness_runs = [
                h for h in bracket.witness_runs if h.ready() and annealing < max(1, slots // 2)
            ]
            trees = [tree for tree in bracket.trees if tree.waiting()]
            items: list[Tree | WitnessRun] = (
                [*trees, *witness_runs] if self.target else [*witness_runs, *trees]
            )
            for item in items:
                turn = item.turn()
                if bracket is not self.top or item in bracket.trees[1:]:
                    turn = min(turn / SIDE_SHARE + SIDE_DELAY, turn + SIDE_LAG)
                options.append((turn, bracket, item))
        return min(options, key=lambda option: option[0])[1:] if options else None

    def _active(self) -> list[Bracket]:
        if self.answered(self.top.upper):
            return []
        return [
            self.top,
            *[bracket for bracket in self._tails if bracket.lower < bracket.upper][:1],
        ]

    def _apply_shortcuts(self) -> None:
        known = dict(self._known)
        for bracket in self.brackets:
            bracket.tighten(best_shortcut(bracket.problem, known))
            if bracket.problem.architecture:
                known[bracket.problem.architecture] = bracket.bound
        self._bounds_seen = [bracket.upper for bracket in self.brackets]

    def _goals(self, bracket: Bracket) -> list[int]:
        """The bound that would settle a bracket and, for a maximum, an easier one."""
        if bracket is not self.top:
            return [bracket.lower]
        if self.target:
            return [self.target - 1]
        easier = [tree.goal.pieces for tree in bracket.trees[1:]]
        easier.append(bracket.upper - max(1, (bracket.upper - bracket.lower) // 3))
        return [bracket.lower, *[n for n in easier if bracket.lower < n < bracket.upper][:1]]
