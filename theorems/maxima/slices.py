"""Cuts the two searches into slices of time, and passes what each finds to the other."""

from collections.abc import Callable
from functools import partial
from typing import Any

from graphs.network import Network
from theorems.maxima.hunter import Hunter, hunt_for
from theorems.maxima.ladder import Ladder
from theorems.maxima.level import Level
from theorems.maxima.tree import Tree, work_through
from theorems.pool import Job
from theorems.provers.annealing.hunt import Hunt
from theorems.provers.case_trees.engine import Step, Task

BRIEF_SLICE, HUNT_SLICE = 0.05, 0.5  # seconds
# A tree's slices grow with its age: each cut costs work, but an old tree is seldom dropped.
SHORTEST_SLICE, LONGEST_SLICE = 1.5, 10.0

Finish = Callable[[Any, float], None]  # Takes a job's result, and the seconds that it took.
Plan = tuple[Job, Finish]


class Slicer:
    """While ``brief``, slices are short and the engines stay apart, so a seed fixes the witness."""

    def __init__(self, ladder: Ladder) -> None:
        self.ladder = ladder
        self.brief = False
        self._held: list[tuple[Level, Network]] = []

    def plan(self, slots: int, idle: int, seconds_left: float) -> Plan | None:
        """The next job, if there is one that is not yet running."""
        if not (chosen := self.ladder.next_work(slots)):
            return None
        level, item = chosen
        if isinstance(item, Hunter):
            return self._plan_hunt(level, item)
        # While workers would idle, short slices make subtrees for them.
        longest = SHORTEST_SLICE if len(item.waiting()) < idle else LONGEST_SLICE
        seconds = BRIEF_SLICE if self.brief else min(max(SHORTEST_SLICE, item.spent), longest)
        tasks, seconds = item.take(seconds, slots)
        item.spent += seconds
        job = partial(work_through, item.goal, tasks, min(seconds, seconds_left))
        return job, partial(self._finish_subtrees, level, item, tasks, seconds)

    def end_brief(self) -> None:
        """Take the witnesses that were held back, and drop the finely cut trees."""
        self.brief = False
        for level, witness in self._held:
            level.adopt(level.values(witness))
        for level in self.ladder.levels:
            level.trees = [tree for tree in level.trees if not tree.open]

    def _plan_hunt(self, level: Level, hunter: Hunter) -> Plan:
        hunt = hunter.hunt or (level.problem.network, self.ladder.wanted(level), hunter.seed)
        offers, hunter.offers = ([], hunter.offers) if self.brief else (hunter.offers, [])
        hunter.running = True
        job = partial(hunt_for, hunt, offers, BRIEF_SLICE if self.brief else HUNT_SLICE, self.brief)
        return job, partial(self._finish_hunt, level, hunter)

    def _finish_hunt(self, level: Level, hunter: Hunter, hunt: Hunt, seconds: float) -> None:
        hunter.hunt, hunter.running = hunt, False
        gained = level.raise_lower(hunt.count, hunt.network())
        hunter.stale = 0.0 if gained else hunter.stale + min(seconds, 2 * HUNT_SLICE)

    def _finish_subtrees(
        self,
        level: Level,
        tree: Tree,
        tasks: list[Task],
        promised: float,
        steps: dict[Task, Step],
        seconds: float,
    ) -> None:
        tree.running.difference_update(tasks)
        tree.spent += seconds - promised
        for task, step in steps.items():
            level.offer(step.prefixes)
            if step.network is None:
                tree.record(task, step, promised)
            elif self.brief:
                self._held.append((level, step.network))
                tree.running.update(tree.open)
            else:
                level.adopt(level.values(step.network))
