"""Counts the regions of a network in floats, by cutting a huge simplex with one ReLU after another.

A point x is kept as a positive multiple of (1, x), so far points are as accurate as near ones. A
cell is a list of vertices, each with a bit for each facet that it lies on. The count only guides
a search. These functions are written for numba.
"""

from typing import NamedTuple

import numpy as np

from theorems.provers.annealing.plan import Floats, Integers
from theorems.provers.regions.plan import Plan

FAR = 1e4  # the size of the simplex
THIN = 1e-8  # A ReLU that cuts off less than this, relative to its terms, does not cut.
FACET_BITS = 62


class Cells(NamedTuple):
    """Room for the cells on the way from the simplex to the present one."""

    vertices: Floats
    facets: Integers
    heights: Floats
    forms: Floats  # each row of the plan as an affine form on the present cell
    pending: Integers  # cells put aside: the ReLU that is off there, and the range of vertices
    keys: Integers  # for linear regions: a digest of each finished cell's map and each vertex
    cell_of_key: Integers
    table: Integers  # a hash table of the keys
    parent: Integers  # the union-find forest of the finished cells


class Marks(NamedTuple):
    """The vertices that the cuts made, and the row that made each. ``used[0]`` are filled."""

    points: Floats
    rows: Integers
    used: Integers


def count(plan: Plan, values: Floats, linear: bool, cells: Cells, marks: Marks) -> int:
    """The activation or linear regions, or as many as were found before the room ran out."""
    first, last = 0, _start_simplex(plan.dimension, cells)
    row = plan.dimension
    found = joined = waiting = keys = 0
    marks.used[0] = 0
    while True:
        row += 1
        if row < len(plan.relu):
            thin = THIN * _mix(plan, values, row, cells.forms)
            if plan.relu[row] == 0:
                continue
            lowest, highest = _measure(cells, row, first, last)
            if highest <= thin:
                _switch_off(cells.forms, row)
            elif lowest < -thin:
                middle, end = _cut(cells, marks, row, first, last)
                if end < 0:
                    break
                cells.pending[waiting, 0] = row
                cells.pending[waiting, 1] = last
                cells.pending[waiting, 2] = middle
                waiting += 1
                first, last = middle, end
            continue
        if linear:
            if keys + last - first > len(cells.keys):
                break
            keys = _note_keys(plan, cells, first, last, found, keys)
        found += 1
        if waiting == 0 or found == len(cells.parent):
            break
        waiting -= 1
        row = cells.pending[waiting, 0]
        first, last = cells.pending[waiting, 1], cells.pending[waiting, 2]
        _switch_off(cells.forms, row)
    if linear:
        joined = _join(cells, keys)
    return found - joined


def _start_simplex(dimension: int, cells: Cells) -> int:
    for vertex in range(dimension + 1):
        cells.facets[vertex] = (1 << (dimension + 1)) - 1 - (1 << vertex)
        for axis in range(dimension + 1):
            cells.forms[vertex, axis] = 1.0 if axis == vertex else 0.0
            cells.vertices[vertex, axis] = 1.0 if axis == vertex else -1 / (dimension + 1)
        cells.vertices[vertex, 0] = 1 / FAR
    return dimension + 1


def _mix(plan: Plan, values: Floats, row: int, forms: Floats) -> float:
    """Set a row's form to its weighted sum, and return the size of the terms."""
    size = 0.0
    for axis in range(forms.shape[1]):
        total = 0.0
        for term in range(plan.start[row], plan.start[row + 1]):
            part = values[plan.value[term]] * forms[plan.source[term], axis]
            total += part
            size += abs(part)
        forms[row, axis] = total
    return size


def _switch_off(forms: Floats, row: int) -> None:
    for axis in range(forms.shape[1]):
        forms[row, axis] = 0.0


def _measure(cells: Cells, row: int, first: int, last: int) -> tuple[float, float]:
    """Note a form's height at each vertex of a cell, and return the least and the greatest."""
    lowest, highest = np.inf, -np.inf
    for vertex in range(first, last):
        height = 0.0
        for axis in range(cells.forms.shape[1]):
            height += cells.forms[row, axis] * cells.vertices[vertex, axis]
        cells.heights[vertex] = height
        lowest, highest = min(lowest, height), max(highest, height)
    return lowest, highest


def _cut(cells: Cells, marks: Marks, row: int, first: int, last: int) -> tuple[int, int]:
    """Append the part of a cell where the ReLU is off, then the part where it is on.

    Returns where each ends, or -1 if there is no room. Every vertex lies on as many facets as
    there are dimensions, so two are the ends of an edge just when one facet of each is not shared.
    """
    taken = 0
    for vertex in range(first, last):
        taken |= cells.facets[vertex]
    new_facet = ~taken & (taken + 1)
    if new_facet >> FACET_BITS:
        return -1, -1
    end = last
    for above in range(first, last):
        if cells.heights[above] <= 0:
            continue
        for below in range(first, last):
            apart = cells.facets[above] & ~cells.facets[below]
            if cells.heights[below] > 0 or apart & (apart - 1):
                continue
            if 2 * end + 2 - first > len(cells.facets):
                return -1, -1
            _cross(cells, above, below, end)
            cells.facets[end] = cells.facets[above] & cells.facets[below] | new_facet
            _mark(marks, cells.vertices, end, row)
            end += 1
    crossings = end
    for vertex in range(first, last):
        if cells.heights[vertex] <= 0:
            end = _copy(cells, vertex, end)
    middle = end
    for vertex in range(first, crossings):
        if vertex >= last or cells.heights[vertex] > 0:
            end = _copy(cells, vertex, end)
    return middle, end


def _cross(cells: Cells, above: int, below: int, target: int) -> None:
    """The point of an edge at which the height is zero."""
    vertices, size = cells.vertices, 0.0
    for axis in range(vertices.shape[1]):
        vertices[target, axis] = (
            cells.heights[above] * vertices[below, axis]
            - cells.heights[below] * vertices[above, axis]
        )
        size += abs(vertices[target, axis])
    for axis in range(vertices.shape[1]):
        vertices[target, axis] /= size


def _copy(cells: Cells, vertex: int, target: int) -> int:
    cells.facets[target] = cells.facets[vertex]
    for axis in range(cells.vertices.shape[1]):
        cells.vertices[target, axis] = cells.vertices[vertex, axis]
    return target + 1


def _mark(marks: Marks, vertices: Floats, vertex: int, row: int) -> None:
    place = marks.used[0]
    if place < len(marks.rows):
        marks.rows[place] = row
        for axis in range(vertices.shape[1]):
            marks.points[place, axis] = vertices[vertex, axis]
        marks.used[0] += 1


def _note_keys(plan: Plan, cells: Cells, first: int, last: int, cell: int, keys: int) -> int:
    """Two cells have a key in common if they have one affine map and a common vertex."""
    digest = 0.0
    for row in range(len(plan.output)):
        if plan.output[row]:
            for axis in range(cells.forms.shape[1]):
                digest += cells.forms[row, axis] / (row + axis + np.e)
    cells.parent[cell] = cell
    for vertex in range(first, last):
        key = digest / (1 + abs(digest))
        for axis in range(cells.vertices.shape[1]):
            key += cells.vertices[vertex, axis] / (axis + np.pi)
        cells.keys[keys], cells.cell_of_key[keys] = int(key * 1e10), cell
        keys += 1
    return keys


def _join(cells: Cells, keys: int) -> int:
    """Join the cells that have a key in common, and return by how many they became fewer."""
    size, joined = 2 * keys + 1, 0
    for slot in range(size):
        cells.table[slot] = -1
    for place in range(keys):
        slot = cells.keys[place] % size
        while cells.table[slot] >= 0 and cells.keys[cells.table[slot]] != cells.keys[place]:
            slot = (slot + 1) % size
        if cells.table[slot] >= 0:
            one = _root(cells.parent, cells.cell_of_key[place])
            other = _root(cells.parent, cells.cell_of_key[cells.table[slot]])
            if one != other:
                cells.parent[max(one, other)] = min(one, other)
                joined += 1
        cells.table[slot] = place
    return joined


def _root(parent: Integers, cell: int) -> int:
    while parent[cell] != cell:
        cell = parent[cell]
    return cell
