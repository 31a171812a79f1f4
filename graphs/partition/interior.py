"""Many small linear programs at once, in floats. The answers are guesses, for others to check.

This is the primal-dual interior-point method on the cube [-1, 1]^n. Its number of steps hardly
grows with n, and a problem is left as soon as the sign of its maximum is plain.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from graphs.partition.arrays import Array
from graphs.partition.budget import Budget

_MOST_STEPS = 30
_CENTRING = 0.1  # each step aims at this share of the present gap
_STEP = 0.99  # of the way to the boundary
_PLAIN = 1e-9  # a value this far from zero is likely to pass its error bound
_LEAST_GAP = 1e-13
_MANY = 100  # from this many systems, one elimination for all is quicker than LAPACK for each
_LEAST_FIRST_SLACK = 0.1


class Guess(NamedTuple):
    points: Array  # [problem, coordinate] in the cube
    multipliers: Array  # [problem, form] not negative


def find_points(forms: Array, near: Array, budget: Budget) -> Guess:
    """Seek a point where all forms [problem, form, coefficient] are positive, from one ``near``.

    Failing that, seek multipliers whose sum of the forms is negative on the cube. The least of the
    forms is one more coordinate, which is raised.
    """
    start = np.ones((len(forms), forms.shape[2]))
    start[:, :-1] = np.where(np.isnan(near), 0, near / 2)
    start[:, -1] = _applied(forms, start).min(axis=1).clip(-0.9, 0.9)
    slopes = forms.copy()
    slopes[:, :, -1] = -1
    objectives = np.zeros((len(forms), forms.shape[2] + 1))
    objectives[:, -2] = 1
    found = _solve(objectives, slopes, forms[:, :, -1], start, budget, has_margin=True)
    return found._replace(points=found.points[:, :-1])


def maximise(objectives: Array, forms: Array, budget: Budget) -> Guess:
    """Raise each objective where no form is negative, unless the multipliers show it negative."""
    start = np.zeros_like(objectives[:, :-1])
    return _solve(objectives, forms[:, :, :-1], forms[:, :, -1], start, budget, has_margin=False)


def _solve(
    objectives: Array,
    slopes: Array,
    constants: Array,
    points: Array,
    budget: Budget,
    *,
    has_margin: bool,
) -> Guess:
    """Slacks and duals have an entry for each form, each upper side and each lower side."""
    problems, count, size = slopes.shape
    found = Guess(np.zeros((problems, size)), np.zeros((problems, count)))
    own, upper, lower = slice(count), slice(count, count + size), slice(count + size, None)
    problem, values = np.arange(problems), _applied(slopes, points) + constants
    slacks = np.concatenate([np.maximum(values, _LEAST_FIRST_SLACK), 1 - points, 1 + points], 1)
    duals = 1 / slacks
    duals[:, own] *= 2 / duals[:, own].sum(axis=1, keepdims=True)
    duals[:, count:] /= 10 * count * size
    for _ in range(_MOST_STEPS):
        budget.check()
        inverses = 1 / slacks
        gaps = np.einsum("ij,ij->i", slacks, duals)[:, None]
        weights, aims = duals * inverses, gaps * (_CENTRING / slacks.shape[1]) * inverses
        residuals = values - slacks[:, own]
        pulls = _combined(aims[:, own] - weights[:, own] * residuals, slopes)
        pulls += objectives[:, :-1] + aims[:, lower] - aims[:, upper]
        moves = _newton(slopes, weights[:, own], weights[:, upper] + weights[:, lower], pulls)
        changes = np.concatenate([_applied(slopes, moves) + residuals, -moves, moves], axis=1)
        dual_changes = aims - duals - weights * changes
        slacks += changes * _step_lengths(changes * inverses)
        duals += dual_changes * _step_lengths(dual_changes / duals)
        points = slacks[:, lower] - 1
        values = _applied(slopes, points) + constants
        gradients = _combined(duals[:, own], slopes)
        bounds = np.einsum("ij,ij->i", duals[:, own], constants)
        if has_margin:
            bounds += np.einsum("ij->i", np.abs(gradients[:, :-1]))
            goes_on = values.min(axis=1) + points[:, -1] < _PLAIN
        else:
            bounds += np.einsum("ij->i", np.abs(gradients + objectives[:, :-1])) + objectives[:, -1]
            goes_on = np.ones(len(problem), dtype=bool)
        goes_on &= (bounds > -_PLAIN) & (gaps[:, 0] > _LEAST_GAP)
        found.points[problem], found.multipliers[problem] = points, duals[:, own]
        if len(rest := goes_on.nonzero()[0]) < len(problem):
            if not len(rest):
                break
            state = problem, objectives, slopes, constants, values, slacks, duals
            problem, objectives, slopes, constants, values, slacks, duals = (
                part.take(rest, axis=0) for part in state
            )
    return Guess(found.points.clip(-1, 1), np.maximum(found.multipliers, 0))


def _applied(slopes: Array, points: Array) -> Array:
    values: Array = np.einsum("ifc,ic->if", slopes, points)
    return values


def _combined(multipliers: Array, slopes: Array) -> Array:
    sums: Array = np.einsum("if,ifc->ic", multipliers, slopes)
    return sums


def _newton(slopes: Array, weights: Array, diagonal: Array, pulls: Array) -> Array:
    """Solve ``(A' W A + E) x = pulls``, by a system of the smaller of the two sizes of A."""
    transposes = slopes.transpose(0, 2, 1)
    if slopes.shape[2] <= slopes.shape[1]:
        return _solved(transposes @ (slopes * weights[:, :, None]), diagonal, pulls)
    scaled = slopes / diagonal[:, None]
    inner = _solved(scaled @ transposes, 1 / weights, _applied(scaled, pulls))
    moves: Array = pulls / diagonal - _combined(inner, scaled)
    return moves


def _solved(matrices: Array, diagonal: Array, sides: Array) -> Array:
    """Solve positive definite systems, once ``diagonal`` is added. They need no pivoting."""
    own = np.einsum("ijj->ij", matrices)
    own += diagonal + own * 1e-14  # so that rounding leaves them definite
    if len(matrices) < _MANY:
        with suppress(np.linalg.LinAlgError):
            return np.linalg.solve(matrices, sides[:, :, None])[:, :, 0]
    size = sides.shape[1]
    rows = np.empty((size, size + 1, len(sides)))
    rows[:, :-1], rows[:, -1] = matrices.T, sides.T
    for at in range(size):
        row = rows[at, at:]
        row -= np.einsum("ki,kci->ci", rows[:at, at] * rows[at, :at], rows[:at, at:])
        rows[at + 1 :, at] = 1 / row[0]  # the space below the diagonal holds the pivots' inverses
    solution = rows[:, -1]
    for at in reversed(range(size)):
        solution[at] -= np.einsum("ci,ci->i", rows[at, at + 1 : -1], solution[at + 1 :])
        solution[at] /= rows[at, at]
    return solution.T


def _step_lengths(relative_changes: Array) -> Array:
    lengths: Array = _STEP / np.maximum(-relative_changes.min(axis=1, keepdims=True), _STEP)
    return lengths
