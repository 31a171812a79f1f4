"""Cuts the two searches into slices of time, and passes what each finds to the other."""

from collections.abc import Callable
from functools import partial
from typing import Any

from graphs.network import Network
from theorems.maxima.agenda import Agenda
from theorems.maxima.bracket import Bracket
from theorems.maxima.tree import Tree, work_through
from theorems.maxima.witness_runs import WitnessRun, anneal_for
from theorems.pool import Job
from theorems.provers.annealing.search import WitnessSearch
from theorems.provers.case_trees.engine import Step, Task

BRIEF_SLICE, ANNEALING_SLICE = 0.05, 0.5  # seconds
# A tree's slices grow with its age: each cut costs work, but an old tree is seldom dropped.
SHORTEST_SLICE, LONGEST_SLICE = 1.5, 10.0
EARLY_SLICE = 0.5  # at first, when the witness that a tree aims at is often not the best

Finish = Callable[[Any, float], None]  # Takes a job's result, and the seconds that it took.
Plan = tuple[Job, Finish]


class Planner:
    """While ``in_process``, no job waits for the compiler or runs long.

    While also ``brief``, slices are shorter still and the engines stay apart, so that a seed fixes
    the witness.
    """

    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.brief = self.in_process = False
        self._held: list[tuple[Bracket, Network]] = []

    def plan(self, slots: int, idle: int, seconds_left: float) -> Plan | None:
        """The next job, if there is one that is not yet running."""
        if not (chosen := self.agenda.next_work(slots)):
            return None
        bracket, item = chosen
        if isinstance(item, WitnessRun):
            return self._plan_annealing(bracket, item)
        # While workers would idle, short slices make subtrees for them.
        longest = SHORTEST_SLICE if len(item.waiting()) < idle else LONGEST_SLICE
        shortest = min(EARLY_SLICE, SHORTEST_SLICE) if self.in_process else SHORTEST_SLICE
        seconds = BRIEF_SLICE if self.brief else min(max(shortest, item.spent), longest)
        tasks, seconds = item.take(seconds, slots)
        item.spent += seconds
        patience = 0.0 if self.in_process else seconds_left
        job = partial(work_through, item.goal, tasks, min(seconds, seconds_left), patience)
        return job, partial(self._finish_subtrees, bracket, item, tasks, seconds)

    def end_brief(self) -> None:
        """Take the witnesses that were held back, and drop the finely cut trees."""
        self.brief = False
        for bracket, witness in self._held:
            bracket.adopt(bracket.values(witness))
        for bracket in self.agenda.brackets:
            bracket.trees = [tree for tree in bracket.trees if not tree.open]

    def _plan_annealing(self, bracket: Bracket, run: WitnessRun) -> Plan:
        finder = run.finder or (bracket.problem.network, self.agenda.wanted(bracket), run.seed)
        offers, run.offers = ([], run.offers) if self.brief else (run.offers, [])
        run.running = True
        seconds = EARLY_SLICE / 2 if self.in_process else ANNEALING_SLICE
        seconds = BRIEF_SLICE if self.brief else seconds
        job = partial(anneal_for, finder, offers, seconds, not self.in_process)
        return job, partial(self._finish_annealing, bracket, run)

    def _finish_annealing(
        self, bracket: Bracket, run: WitnessRun, finder: WitnessSearch, seconds: float
    ) -> None:
        run.finder, run.running = finder, False
        gained = bracket.raise_lower(finder.count, finder.network())
        run.stale = 0.0 if gained else run.stale + min(seconds, 2 * ANNEALING_SLICE)

    def _finish_subtrees(
        self,
        bracket: Bracket,
        tree: Tree,
        tasks: list[Task],
        promised: float,
        steps: dict[Task, Step],
        seconds: float,
    ) -> None:
        tree.running.difference_update(tasks)
        tree.spent += seconds - promised
        for task, step in steps.items():
            bracket.offer(step.prefixes)
            if step.network is None:
                tree.record(task, step, promised)
            elif self.brief:
                self._held.append((bracket, step.network))
                tree.running.update(tree.open)
            else:
                bracket.adopt(bracket.values(step.network))
