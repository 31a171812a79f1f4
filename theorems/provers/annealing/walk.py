"""The annealing loop. Plain Python that numba can also compile."""

import math
from typing import NamedTuple

from numpy.random import Generator

from theorems.provers.annealing.cells import advance, tally
from theorems.provers.annealing.moves import below, mutate
from theorems.provers.annealing.plan import Floats, Integers, Plan


class Aim(NamedTuple):
    """What a piece, a crossing and a wider margin are worth, and how readily a loss is taken."""

    piece: float
    crossing: float
    margin: float
    temperature: float


class Scratch(NamedTuple):
    """Working memory. Each step has two tables: the accepted one (``side``) and a trial."""

    tables: Floats
    cells: Integers
    side: Integers
    basis: Floats
    trial: Floats
    best: Floats


def evaluate(plan: Plan, values: Floats, first: int, work: Scratch) -> tuple[int, int, float]:
    """Fill the trial tables after step ``first``, and tally the output."""
    side = work.side[first]
    last = len(plan.target) - 1
    for step in range(first, last):
        other = 1 - work.side[step + 1]
        old, new = work.tables[step, side], work.tables[step + 1, other]
        work.cells[step + 1, other] = advance(plan, values, step, old, work.cells[step, side], new)
        side = other
    return tally(plan, values, work.tables[last, side], work.cells[last, side])


def copy(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]


def walk(
    plan: Plan, values: Floats, menu: Integers, moves: int, aim: Aim, work: Scratch, rng: Generator
) -> tuple[int, int, float]:
    """Anneal by moving steps drawn from the menu. Returns the tally of ``work.best``."""
    score = record = -math.inf
    best = (0, 0, 0.0)
    for move in range(moves + 1):
        copy(values, work.trial)
        first = 0
        if move:
            step = menu[below(rng, len(menu))]
            side = work.side[step]
            table, cells = work.tables[step, side], work.cells[step, side]
            mutate(plan, work.trial, step, table, max(cells, 1), work.basis, rng)
            first = plan.restart[step]
        counts = evaluate(plan, work.trial, first, work)
        new = aim.piece * counts[0] + aim.crossing * counts[1] + aim.margin * counts[2]
        if not move or new >= score + aim.temperature * math.log(1 - rng.random()):
            score = new
            copy(work.trial, values)
            for later in range(first + 1, len(plan.target)):
                work.side[later] = 1 - work.side[later]
            if not move or new + 1e-3 * counts[2] > record:
                record, best = new + 1e-3 * counts[2], counts
                copy(values, work.best)
    return best
