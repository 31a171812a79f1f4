"""Simulated annealing of the number of regions. These functions are written for numba.

A move changes one node. It keeps the node's value at a few vertices, so that most of the picture
stays, and goes either a random distance or just far enough to take the node's zeros over another
vertex, which is when regions appear and vanish.
"""

from typing import NamedTuple

import numpy as np

from theorems.provers.annealing.plan import Floats
from theorems.provers.regions.cells import Cells, Marks, count
from theorems.provers.regions.plan import Plan

LARGEST = 30.0  # of a node's parameters, taken together; the least is its reciprocal
MOST_HELD = 6  # vertices at which a move keeps a node's value


class Schedule(NamedTuple):
    """So many moves, with a temperature that falls from ``hot`` to ``cold``, or until ``goal``."""

    moves: int
    hot: float
    cold: float
    goal: int
    linear: bool


class Scratch(NamedTuple):
    trial: Floats
    best: Floats
    at_point: Floats  # the value of each row at one point
    basis: Floats  # orthonormal directions in one node's parameters


def walk(
    plan: Plan,
    values: Floats,
    schedule: Schedule,
    cells: Cells,
    marks: Marks,
    trial_marks: Marks,
    work: Scratch,
    rng: np.random.Generator,
) -> int:
    """Anneal ``values`` in place. The best go to ``work.best``, and their count is returned."""
    _assign(work.trial, values)
    best = now = 0
    for move in range(schedule.moves + 1):
        if move > 0:
            _assign(work.trial, values)
            row = plan.movable[int(rng.random() * len(plan.movable))]
            if not _move(plan, row, marks, work, rng):
                continue
        found = count(plan, work.trial, schedule.linear, cells, trial_marks)
        heat = schedule.hot + (schedule.cold - schedule.hot) * move / (schedule.moves + 1)
        if found >= now + heat * np.log(rng.random()) or move == 0:
            now = found
            _assign(values, work.trial)
            marks, trial_marks = trial_marks, marks
            if now > best or move == 0:
                best = now
                _assign(work.best, values)
            if best >= schedule.goal:
                break
    return best


def _assign(target: Floats, source: Floats) -> None:
    for place in range(len(source)):
        target[place] = source[place]


def _move(plan: Plan, row: int, marks: Marks, work: Scratch, rng: np.random.Generator) -> bool:
    """Change one row of ``work.trial``, and say whether its parameters are still moderate."""
    first, terms = plan.start[row], plan.start[row + 1] - plan.start[row]
    before = _size(plan, row, work.trial)
    choice = rng.random()
    if choice < 0.06:
        factor = -1.0 if choice < 0.03 else np.exp(rng.random() - 0.5)
        _scale(plan, row, work.trial, factor)
    else:
        held = int(rng.random() * min(terms, MOST_HELD + 1)) if marks.used[0] else 0
        for place in range(held):
            _sources_at(plan, row, marks.points[_pick(marks, row, rng)], work, place)
            _orthonormalise(work.basis, place, terms)
        for term in range(terms):
            is_free = plan.value[first + term] < plan.free
            work.basis[held, term] = 2 * rng.random() - 1 if is_free else 0.0
        _orthonormalise(work.basis, held, terms)
        step = before * np.exp(1 - 6 * rng.random())
        if choice < 0.3 and marks.used[0]:
            point = marks.points[int(rng.random() * marks.used[0])]
            height = _sources_at(plan, row, point, work, held + 1)
            slope = _dot(work.basis, held, held + 1, terms)
            step = -height / slope * (1.001 + rng.random() ** 2)
        for term in range(terms):
            if plan.value[first + term] < plan.free:
                work.trial[plan.value[first + term]] += step * work.basis[held, term]
    after = _size(plan, row, work.trial)
    return min(before, 1 / LARGEST) <= after <= max(before, LARGEST)


def _size(plan: Plan, row: int, values: Floats) -> float:
    squares = 1e-12
    for term in range(plan.start[row], plan.start[row + 1]):
        if plan.value[term] < plan.free:
            squares += values[plan.value[term]] ** 2
    return float(np.sqrt(squares))


def _scale(plan: Plan, row: int, values: Floats, factor: float) -> None:
    for term in range(plan.start[row], plan.start[row + 1]):
        if plan.value[term] < plan.free:
            values[plan.value[term]] *= factor


def _pick(marks: Marks, row: int, rng: np.random.Generator) -> int:
    """A vertex, most often one that this row made."""
    place = 0
    for _ in range(12):
        place = int(rng.random() * marks.used[0])
        if marks.rows[place] == row:
            break
    return place


def _sources_at(plan: Plan, row: int, point: Floats, work: Scratch, place: int) -> float:
    """A row's sum at a point. What its free parameters multiply there goes into the basis."""
    _assign(work.at_point, point)
    total = 0.0
    for each in range(len(point), row + 1):
        total = 0.0
        for term in range(plan.start[each], plan.start[each + 1]):
            total += work.trial[plan.value[term]] * work.at_point[plan.source[term]]
        work.at_point[each] = max(total, 0.0) if plan.relu[each] else total
    for term in range(plan.start[row], plan.start[row + 1]):
        factor = work.at_point[plan.source[term]] if plan.value[term] < plan.free else 0.0
        work.basis[place, term - plan.start[row]] = factor
    return total


def _dot(basis: Floats, one: int, other: int, terms: int) -> float:
    total = 0.0
    for term in range(terms):
        total += basis[one, term] * basis[other, term]
    return total


def _orthonormalise(basis: Floats, place: int, terms: int) -> None:
    """Make a direction orthogonal to those before it, and of length 1 unless nothing is left."""
    before = _dot(basis, place, place, terms)
    for earlier in range(place):
        overlap = _dot(basis, earlier, place, terms)
        for term in range(terms):
            basis[place, term] -= overlap * basis[earlier, term]
    after = _dot(basis, place, place, terms)
    factor = 1 / np.sqrt(after) if after > 1e-18 * before else 0.0
    for term in range(terms):
        basis[place, term] *= factor
