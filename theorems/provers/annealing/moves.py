"""Random changes to one node's parameters. Plain Python that numba can also compile.

Good networks live in very thin regions of parameter space, so every move draws its size from
many scales, and most are stated by where the node's sum is zero, not by its weights.
"""

import math

from numpy.random import Generator

from theorems.provers.annealing.cells import FAR, affine_form, sign_at
from theorems.provers.annealing.plan import Floats, Plan


def below(rng: Generator, bound: int) -> int:
    return int(rng.random() * bound)


def signed(rng: Generator) -> float:
    return 2 * rng.random() - 1


def scale(rng: Generator, decades: float) -> float:
    return math.exp(-2.3 * decades * rng.random())


def size(plan: Plan, values: Floats, step: int) -> float:
    """The largest free parameter of a step."""
    largest = 1e-300
    for term in range(plan.start[step], plan.start[step + 1]):
        if plan.value[term] < plan.free:
            largest = max(largest, abs(values[plan.value[term]]))
    return largest


def multiply(plan: Plan, values: Floats, step: int, factor: float) -> None:
    for term in range(plan.start[step], plan.start[step + 1]):
        if plan.value[term] < plan.free:
            values[plan.value[term]] *= factor


def shake(plan: Plan, values: Floats, step: int, rng: Generator) -> None:
    """Add noise to some parameters, relative to each or to the largest."""
    amount = 3 * scale(rng, 4)
    floor = size(plan, values, step) if rng.random() < 0.3 else 0.0
    share = 1.0 if rng.random() < 0.5 else 0.5
    for term in range(plan.start[step], plan.start[step + 1]):
        index = plan.value[term]
        if index < plan.free and rng.random() < share:
            values[index] += amount * signed(rng) * (abs(values[index]) + floor)


def copy_sibling(plan: Plan, values: Floats, step: int, rng: Generator) -> None:
    """Become a multiple of the node before, so that the two cut the curve along parallel lines."""
    sibling = plan.sibling[step]
    factor = rng.random() if rng.random() < 0.5 else 2 * signed(rng)
    for term in range(plan.start[step], plan.start[step + 1]):
        if plan.value[term] < plan.free:
            values[plan.value[term]] *= 1e-3 * rng.random() * scale(rng, 8)
            for other in range(plan.start[sibling], plan.start[sibling + 1]):
                if plan.slot[other] == plan.slot[term]:
                    values[plan.value[term]] += factor * values[plan.value[other]]


def random_point(table: Floats, cells: int, rng: Generator) -> tuple[int, float]:
    """A cell and a point in it, often close to one of its ends."""
    cell = below(rng, cells)
    if cells == 1:
        return cell, signed(rng)
    part = rng.random() if rng.random() < 0.6 else scale(rng, 3)
    if cell == 0 or cell == cells - 1:
        span = table[cells - 2, 0] - table[0, 0] if cells > 2 else 1.0
        gap = span * part / (1.01 - part)
        return cell, table[0, 0] - gap if cell == 0 else table[cell - 1, 0] + gap
    part = part if rng.random() < 0.5 else 1 - part
    return cell, table[cell - 1, 0] + part * (table[cell, 0] - table[cell - 1, 0])


def random_zero(
    plan: Plan, values: Floats, step: int, table: Floats, cells: int, rng: Generator
) -> tuple[int, float]:
    """A point where the step's sum is zero now, or any point if there is none."""
    offset = below(rng, cells)
    for turn in range(cells):
        cell = (offset + turn) % cells
        form = affine_form(plan, values, step, table, cell)
        left = table[cell - 1, 0] if cell else -FAR
        if sign_at(form, left) * sign_at(form, table[cell, 0]) < 0:
            return cell, -form[1] / form[0]
    return random_point(table, cells, rng)


def pass_through(
    plan: Plan,
    values: Floats,
    step: int,
    table: Floats,
    point: tuple[int, float],
    basis: Floats,
    rank: int,
    share: float,
) -> int:
    """Bring the sum at a point a share of the way to zero, and keep it at the earlier points.

    The first ``rank`` rows of ``basis`` span those points (Gram-Schmidt). Returns the new rank.
    """
    first, terms = plan.start[step], plan.start[step + 1] - plan.start[step]
    cell, x = point
    residual = length = 0.0
    for k in range(terms):
        column = 2 * plan.slot[first + k] + 1
        feature = table[cell, column] * x + table[cell, column + 1]
        residual += feature * values[plan.value[first + k]]
        basis[rank, k] = feature if plan.value[first + k] < plan.free else 0.0
        length += basis[rank, k] * basis[rank, k]
    for row in range(rank):
        overlap = 0.0
        for k in range(terms):
            overlap += basis[rank, k] * basis[row, k]
        for k in range(terms):
            basis[rank, k] -= overlap * basis[row, k]
    rest = 0.0
    for k in range(terms):
        rest += basis[rank, k] * basis[rank, k]
    if not rest > 1e-20 * length:
        return rank
    rest = math.sqrt(rest)
    for k in range(terms):
        basis[rank, k] /= rest
        values[plan.value[first + k]] -= share * residual / rest * basis[rank, k]
    return rank + 1


def pivot(
    plan: Plan,
    values: Floats,
    step: int,
    table: Floats,
    cells: int,
    basis: Floats,
    points: int,
    kept: int,
    rng: Generator,
) -> None:
    """Make the sum zero at some points, the first few of which are zeros that it has now."""
    rank = 0
    for index in range(points):
        share = 1.0
        if index < kept:
            point = random_zero(plan, values, step, table, cells, rng)
        else:
            point = random_point(table, cells, rng)
            if index == kept == points - 1 and rng.random() < 0.6:
                share = signed(rng) * scale(rng, 3)
        rank = pass_through(plan, values, step, table, point, basis, rank, share)


def mutate(
    plan: Plan, values: Floats, step: int, table: Floats, cells: int, basis: Floats, rng: Generator
) -> None:
    """Make one random move of a step, given the table before it."""
    freedom, anchored = 0, False
    for term in range(plan.start[step], plan.start[step + 1]):
        freedom += int(plan.value[term] < plan.free)
        anchored |= plan.value[term] >= plan.free and values[plan.value[term]] != 0
    # Without a fixed term, one degree of freedom is only the scale.
    most = max(1, freedom if anchored else freedom - 1)
    before = size(plan, values, step)
    choice = rng.random()
    if choice < 0.2:
        shake(plan, values, step, rng)
    elif choice < 0.25:
        multiply(plan, values, step, -1.0 if rng.random() < 0.5 else math.exp(2 * signed(rng)))
    else:
        points = most if rng.random() < 0.6 else 1 + below(rng, most)
        kept = points - 1 if rng.random() < 0.6 else below(rng, points)
        if choice < 0.4 and plan.sibling[step] >= 0:
            copy_sibling(plan, values, step, rng)
        pivot(plan, values, step, table, cells, basis, points, kept, rng)
        if not anchored and freedom > 1:
            sign = -1.0 if kept == 0 and rng.random() < 0.5 else 1.0
            multiply(plan, values, step, sign * before / size(plan, values, step))
