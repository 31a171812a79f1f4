"""What to work on: a problem, and the runs of its last layers, whose bounds multiply."""

from itertools import product

from graphs.functions.evaluate import output_function
from theorems.maxima.bracket import Bracket
from theorems.maxima.problem import Problem, pieces_of
from theorems.maxima.shortcuts import Known, best_shortcut
from theorems.maxima.tree import Tree
from theorems.maxima.witness_runs import WitnessRun
from theorems.provers.case_trees.engine import Goal

LONGEST_RUN = 6  # layers
RECOUNT_EFFORT = 1_000_000  # pieces times nodes, which takes some seconds to count
LARGE_BOUND = 200  # pieces, from which the provers for families are asked first
QUICK_RECOUNT = 100_000  # pieces times nodes
WITHIN_REACH = 8  # neurons, up to which a tree mostly closes before a product would help
SHORT_RUN, MOST_SHORT_RUNS = 6, 8  # neurons in a run that is settled at once, and such runs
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
    layers that is still open, and proves a bound a little below the present one. In a large
    architecture, the short runs of layers come before all else.
    """

    def __init__(self, problem: Problem, target: int | None, seeds: range, known: Known) -> None:
        self.target, self._known = target, known
        self.top = Bracket.start(problem, seeds)
        self._tails = [Bracket.start(run, seeds[:1]) for run in problem.last_layers(LONGEST_RUN)]
        self.saved = [*self._tails, self.top]  # those that a checkpoint holds
        self._short: list[Bracket] = []
        if problem.architecture and self.top.upper >= LARGE_BOUND:
            self._ask_the_families()
        if problem.architecture and sum(problem.architecture.widths) > WITHIN_REACH:
            runs = problem.short_runs(SHORT_RUN)[:MOST_SHORT_RUNS]
            self._short = [Bracket.start(run, seeds[:1]) for run in runs]
        self.brackets = [*self._short, *self.saved]
        self._bounds_seen: list[int] = []

    def _ask_the_families(self) -> None:
        """Take their bounds. A composed witness is counted if it is small, and else if needed."""
        from theorems.maxima.families import composed, family_bounds

        top, nodes = self.top, len(self.top.problem.network.nodes)
        for bound in family_bounds(top.problem):
            top.tighten(bound)
        if self.answered(top.upper) or not (witness := composed(top.problem)):
            return
        if pieces_of(witness.theorem) * nodes <= QUICK_RECOUNT:
            top.raise_lower(output_function(witness.network).pieces, witness.network)
        elif self.target is None or self.target * nodes > QUICK_RECOUNT:
            top.take_composed(witness)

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
        for short, tail in product(self._short, self._tails):
            if short.problem.architecture == tail.problem.architecture:
                tail.raise_lower(short.lower, short.witness)
        for bracket in self.brackets:
            for tree in bracket.trees:
                if not tree.open and tree.goal.pieces < bracket.upper:
                    bound = bracket.problem.theorem("at-most", tree.goal.pieces, tree.proof())
                    bracket.tighten(bound)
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
        may_anneal = annealing < max(1, slots // 2)
        options: list[tuple[float, Bracket, Tree | WitnessRun]] = []
        for bracket in self._active():
            runs = [run for run in bracket.witness_runs if run.ready() and may_anneal]
            trees = [tree for tree in bracket.trees if tree.waiting()]
            items: list[Tree | WitnessRun] = [*trees, *runs] if self.target else [*runs, *trees]
            options += [(self._turn(bracket, item), bracket, item) for item in items]
        return min(options, key=lambda option: option[0])[1:] if options else None

    def _turn(self, bracket: Bracket, item: Tree | WitnessRun) -> float:
        """When a piece of work is next due, in seconds of work on the question itself."""
        turn = item.turn()
        if bracket in self._short:
            return turn / SIDE_SHARE
        if bracket is self.top and item not in bracket.trees[1:]:
            return turn
        return min(turn / SIDE_SHARE + SIDE_DELAY, turn + SIDE_LAG)

    def _active(self) -> list[Bracket]:
        if self.answered(self.top.upper):
            return []
        short = [bracket for bracket in self._short if bracket.lower < bracket.upper]
        tails = [bracket for bracket in self._tails if bracket.lower < bracket.upper]
        return [*short[:1], self.top, *tails[:1]]

    def _apply_shortcuts(self) -> None:
        known = dict(self._known)
        for bracket in self.brackets:
            bracket.tighten(best_shortcut(bracket.problem, known))
            if named := bracket.problem.architecture:
                known[named] = bracket.bound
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
