"""One attempt at an upper bound: which subtrees are closed, and which to work on next."""

from __future__ import annotations

import heapq
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from theorems.maxima.problem import Json
from theorems.provers.case_trees.engine import ROOT, Goal, Step, Task, assemble, work

HOPELESS = 1e9  # seconds; reached only by a subtree that the prover hands straight back
LARGEST_BATCH = 500  # subtrees


class Subtree(NamedTuple):
    """An open subtree: its share of the whole, and the longest time in which it did not yield."""

    share: float
    resisted: float = 0.0


@dataclass(eq=False)
class Tree:
    goal: Goal
    closed: dict[Task, Json] = field(default_factory=dict)
    open: dict[Task, Subtree] = field(default_factory=lambda: {ROOT: Subtree(1.0)})
    running: set[Task] = field(default_factory=set)
    spent: float = 0.0  # seconds, with those promised to running tasks

    def share_closed(self) -> float:
        return max(0.0, 1 - sum(subtree.share for subtree in self.open.values()))

    def turn(self) -> float:
        """When it is next due."""
        return self.spent

    def waiting(self) -> list[Task]:
        idle = (task for task in self.open if task not in self.running)
        return [task for task in idle if self.open[task].resisted < HOPELESS]

    def take(self, seconds: float, slots: int) -> tuple[list[Task], float]:
        """One worker's part of the subtrees that resisted least, and the time for each."""
        waiting = self.waiting()
        tasks = heapq.nsmallest(
            min(LARGEST_BATCH, 1 + len(waiting) // (2 * slots)),
            waiting,
            key=lambda task: (self.open[task].resisted, -self.open[task].share),
        )
        self.running.update(tasks)
        return tasks, max(seconds, 2 * self.open[tasks[0]].resisted)

    def record(self, task: Task, step: Step, seconds: float) -> None:
        share, resisted = self.open.pop(task)
        if step.proof is None:
            self.open[task] = Subtree(share, max(seconds, resisted))
        else:
            self.closed[task] = step.proof
            self.open.update({part: Subtree(share * size) for part, size in step.tasks.items()})

    def proof(self) -> Json:
        """The whole proof, once nothing is open."""
        return assemble(self.goal, self.closed)


def work_through(goal: Goal, tasks: list[Task], seconds: float, left: float) -> dict[Task, Step]:
    """Give each task so long, and begin no more once that time is up or a witness is found."""
    deadline, steps = time.monotonic() + seconds, {}
    for task in tasks:
        steps[task] = work(goal, task, seconds, left)
        if steps[task].network or time.monotonic() >= deadline:
            break
    return steps
