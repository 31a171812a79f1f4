"""The least and the greatest value of each output on a domain."""

from fractions import Fraction
from math import inf
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.partition import interior
from graphs.partition.arrays import Array
from graphs.partition.atlas import Atlas
from graphs.partition.enclosures import TINY, as_planes, highest, slack
from graphs.partition.reduced import Reduced
from graphs.partition.region import Row, fraction, fractions
from graphs.partition.simplex import maximum

_FLOATS_AT_ONCE = 2**19


class OutputRange(NamedTuple):
    """The ends of an output's range, and points that give them. An infinite end has no point."""

    low: Fraction | float
    high: Fraction | float
    low_at: Row | None
    high_at: Row | None


def output_ranges(atlas: Atlas) -> list[OutputRange]:
    """Floats bound each region's values. Those that might hold an end are solved exactly."""
    count = len(atlas.program.outputs)
    if atlas.solid.is_bounded:
        with np.errstate(all="ignore"):
            bounds = _upper_bounds(atlas)
    else:
        bounds = np.full((len(atlas), 2 * count), inf)
    found = []
    for output in range(count):
        high, high_at = _greatest(atlas, output, 1, bounds[:, output])
        negated, low_at = _greatest(atlas, output, -1, bounds[:, count + output])
        found.append(OutputRange(-negated, high, low_at, high_at))
    return found


def _greatest(
    atlas: Atlas, output: int, sign: int, bounds: Array
) -> tuple[Fraction | float, Row | None]:
    best: tuple[mpq, list[mpq]] | None = None
    for region in (-bounds).argsort().tolist():
        if best is not None and float(bounds[region]) <= best[0]:
            break
        atlas.budget.check()
        numerators, denominator = atlas.exact.outputs(atlas.pattern(region))
        form = numerators[:, output] * mpq(sign, denominator)
        if best is not None and not form[:-1].any() and form[-1] <= best[0]:
            continue
        found = maximum(form, atlas.inequalities(region), atlas.solid.bounds, atlas.budget)
        if found is None:
            return inf, None
        if best is None or found[0] > best[0]:
            best = found
    assert best is not None
    return fraction(best[0]), fractions(atlas.domain.with_flat_sides(best[1]))


def _upper_bounds(atlas: Atlas) -> Array:
    """[region, objective] for the outputs, and then for their negatives.

    A bound is improved only until it is below the best value that has been seen.
    """
    reduced = Reduced(atlas.program, atlas.solid, atlas.budget)
    count, size = 2 * len(atlas.program.outputs), atlas.solid.dimension + 2
    bounds, best = np.empty((len(atlas), count)), np.full(count, -inf)
    parts = len(atlas) * count * size * (atlas.walls.shape[1] + 2) // _FLOATS_AT_ONCE + 1
    for start in range(min(parts, len(atlas))):
        part = slice(start, None, parts)
        values, errors = reduced.outputs(atlas.patterns[part])
        values = np.concatenate([values, -values], axis=2).transpose(0, 2, 1).copy()
        lowest = values[:, :, -1] - np.abs(values[:, :, :-1]).sum(axis=2)
        best = np.fmax(best, lowest.max(axis=0))
        values[:, :, -1] -= best
        norms = np.abs(values).sum(axis=2)
        objectives = as_planes(values.reshape(-1, size - 1), np.tile(errors, 2).ravel())
        walls = np.pad(atlas.walls[part], ((0, 0), (0, 1)), constant_values=-1)
        planes = reduced.planes(atlas.patterns[part], walls).repeat(count, axis=0)
        proved, reached = (
            norms * excess.reshape(-1, count) for excess in _maxima(objectives, planes, atlas)
        )
        bounds[part] = best + proved + slack(2) * (np.abs(best) + np.abs(proved)) + TINY
        best = np.fmax(best, best + np.fmax.reduce(reached, axis=0))
    return np.where(np.isfinite(bounds), bounds, inf)


def _maxima(objectives: Array, planes: Array, atlas: Atlas) -> tuple[Array, Array]:
    """An upper bound on each objective where its planes are positive, and about a value there."""
    points, multipliers = interior.maximise(objectives[:, :-1], planes[:, :, :-1], atlas.budget)
    rows = np.concatenate([objectives[:, None], planes], axis=1)
    values = np.einsum("ifc,ic->if", rows[:, :, :-2], points) + rows[:, :, -2]
    reached = np.where(values[:, 1:].min(axis=1) > -1e-12, values[:, 0], np.nan)
    return highest(rows, np.column_stack([np.ones(len(rows)), multipliers])), reached
