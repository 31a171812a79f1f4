"""Float evaluation on the cells of the line. Plain Python that numba can also compile.

A table has a row for each cell, left to right: the cell's right end, then the slope and the
intercept of each slot. Floats only guide the search, and whatever is too close to call counts
against the candidate.
"""

import math

from theorems.provers.annealing.plan import Floats, Plan

FAR = 1e9  # Stands for infinity.
NOISE = 1e-12  # A sum this small beside its terms is taken for zero.


def affine_form(
    plan: Plan, values: Floats, step: int, table: Floats, cell: int
) -> tuple[float, float, float, float]:
    """The slope and intercept of a step's sum on a cell, and the rounding noise in each."""
    slope = intercept = slope_size = intercept_size = 0.0
    for term in range(plan.start[step], plan.start[step + 1]):
        weight = values[plan.value[term]]
        a = weight * table[cell, 2 * plan.slot[term] + 1]
        b = weight * table[cell, 2 * plan.slot[term] + 2]
        slope += a
        intercept += b
        slope_size += abs(a)
        intercept_size += abs(b)
    return slope, intercept, NOISE * slope_size, NOISE * intercept_size


def sign_at(form: tuple[float, float, float, float], x: float) -> int:
    value = form[0] * x + form[1]
    noise = form[2] * abs(x) + form[3]
    return int(value > noise) - int(value < -noise)


def advance(plan: Plan, values: Floats, step: int, old: Floats, cells: int, new: Floats) -> int:
    """Apply one step to a table. Returns the number of new cells, or 0 if they do not fit."""
    column = 2 * plan.target[step] + 1
    count = 0
    left = -FAR
    for cell in range(cells):
        if count + 2 > new.shape[0]:
            return 0
        right = old[cell, 0]
        form = affine_form(plan, values, step, old, cell)
        first = last = 1
        if plan.relu[step]:
            first, last = sign_at(form, left), sign_at(form, right)
        parts = 2 if first * last < 0 else 1
        for part in range(parts):
            for index in range(old.shape[1]):
                new[count, index] = old[cell, index]
            on = first + last > 0 if parts == 1 else (first if part == 0 else last) > 0
            new[count, column] = form[0] if on else 0.0
            new[count, column + 1] = form[1] if on else 0.0
            count += 1
        if parts == 2:
            new[count - 2, 0] = -form[1] / form[0]
        left = right
    return count


def tally(plan: Plan, values: Floats, table: Floats, cells: int) -> tuple[int, int, float]:
    """The output's pieces and crossings of zero, and a soft minimum of the gaps between them."""
    step = len(plan.target) - 1
    pieces, crossings, side = 1, 0, 0
    crowding, reach = 1.0, 1.0
    slope = noise = 0.0
    left = -FAR
    for cell in range(cells):
        right = table[cell, 0]
        form = affine_form(plan, values, step, table, cell)
        if cell == 0:
            side = sign_at(form, left)
        elif abs(form[0] - slope) > 100 * (form[2] + noise):
            pieces += 1
            reach = max(reach, abs(left))
        crowding += 1 / max(right - left, 1e-300)
        sign = sign_at(form, right)
        if sign * side < 0 and form[0] != 0:
            crossings += 1
            zero = -form[1] / form[0]
            crowding += 1 / max(min(zero - left, right - zero), 1e-300)
            reach = max(reach, abs(zero))
        side = sign or side
        slope, noise, left = form[0], form[2], right
    return pieces, crossings, -math.log(crowding * reach)
