"""Well-scaled coordinates for a domain, and its first cells."""

from itertools import product
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.partition.arrays import WORD_TYPE, Array
from graphs.partition.budget import Budget
from graphs.partition.cells import Batch, Cells, mask_type
from graphs.partition.chart import Chart
from graphs.partition.domain import WHOLE_LINE, Domain
from graphs.partition.elimination import row_reduce
from graphs.partition.enclosures import Forms, as_planes, rounded_point
from graphs.partition.exact import ExactForms
from graphs.partition.program import Program
from graphs.rationals import ONE, ZERO, Interval


class Frame(NamedTuple):
    """A domain that meets the same regions as the given one.

    A cell needs vertices, so an axis that is a whole line is first cut at zero. Where possible
    that is a ReLU's own cut. Each of the ``extra_cuts`` others can split a region in two.
    """

    domain: Domain
    extra_cuts: int


def framed(program: Program, domain: Domain, most_dimensions: int, budget: Budget) -> Frame:
    """The whole space is left as it is if the ReLUs see more than ``most_dimensions`` of it."""
    domain = domain.without_flat_sides()
    if domain.bounds and all(ends == WHOLE_LINE for ends in domain.bounds):
        return _along_relus(program, domain, most_dimensions, budget)
    centres, units, bounds = [], [], []
    for ends in domain.bounds:
        centre, unit = _centre_and_unit(ends)
        low, high = (None if end is None else (end - centre) / unit for end in ends)
        centres.append(centre)
        units.append(unit)
        bounds.append((low, high))
    chart = domain.chart.rescaled(centres, units)
    return Frame(Domain(chart, tuple(bounds)), bounds.count(WHOLE_LINE))


def _centre_and_unit(ends: Interval) -> tuple[mpq, mpq]:
    """Magnify a short interval, and otherwise stay near zero, where kinks tend to be."""
    low, high = ends
    if low is not None and high is not None and high - low <= 2:
        return (low + high) / 2, (high - low) / 2
    if low is not None and low > 0:
        return low, ONE
    return high if high is not None and high < 0 else ZERO, ONE


def _along_relus(program: Program, domain: Domain, most: int, budget: Budget) -> Frame:
    """Take independent pre-activations as coordinates, and drop the directions that none sees.

    With every ReLU off, a pre-activation shows all that it reads from the inputs directly.
    """
    exact, size = ExactForms(program, domain.chart, budget), domain.dimension
    forms = (exact.relu(relu, 0) for relu in range(len(program.relus)))
    chosen = [pivot.source for pivot in row_reduce(forms, size, most + 1)]
    rank = len(chosen)
    if rank > most:
        return Frame(domain, size)
    # Solve form_i(y) = z_i for the pivot coordinates of y, with the others at zero.
    equations = []
    for row, relu in enumerate(chosen):
        *slopes, constant = exact.relu(relu, 0)
        unit = max(map(abs, slopes))
        equations.append([*slopes, *(unit * (row == k) for k in range(rank)), -constant])
    moves = np.full((rank + 1, size), ZERO, dtype=object)
    for pivot in row_reduce(equations, size):
        moves[:, pivot.column] = pivot.row[size:]
    matrix = np.array([domain.chart.inputs_at(move) for move in moves])
    matrix[:-1] -= domain.chart.origin
    extra = sum(_follows_a_relu(program, relu) for relu in chosen)
    return Frame(Domain(Chart.of_matrix(matrix), (WHOLE_LINE,) * rank), extra)


def _follows_a_relu(program: Program, relu: int) -> bool:
    nodes = program.network.nodes
    seen = set(nodes[program.relus[relu]].sources)
    pending = list(seen)
    while pending:
        node = nodes[pending.pop()]
        if node.kind == "relu":
            return True
        pending += set(node.sources) - seen
        seen.update(node.sources)
    return False


def first_cells(program: Program, domain: Domain) -> tuple[Batch, list[list[mpq]]]:
    """The domain as boxes, one for each orthant of its whole lines, and the forms of its planes."""
    size = domain.dimension
    walls: dict[tuple[mpq, ...], int] = {}
    vertices: dict[tuple[mpq, ...], int] = {}
    slots, corners = [], []
    halves = [[(ZERO, None), (None, ZERO)] if e == WHOLE_LINE else [e] for e in domain.bounds]
    for box in product(*halves):
        planes, own = _box(Domain(domain.chart, box))
        slots.append([walls.setdefault(tuple(form), len(walls)) for form in planes])
        corners += [(vertices.setdefault(point, len(vertices)), tight) for point, tight in own]
    count = len(slots)
    cells = Cells(
        np.full(count, len(corners) // count),
        np.zeros(count, dtype=np.intp),
        np.array(slots, dtype=np.int32),
        np.array([vertex for vertex, _ in corners]),
        np.array([tight for _, tight in corners], dtype=mask_type(len(slots[0]))),
    )
    rounded = Forms.rounded(np.array(list(walls), dtype=object).reshape(-1, size + 1).T)
    batch = Batch(
        step=-1,
        cells=cells,
        points=np.array([rounded_point(point) for point in vertices]),
        signs=np.zeros((2, program.words, len(vertices)), dtype=WORD_TYPE),
        planes=as_planes(rounded.values[0].T, rounded.errors[0]),
        labels=~np.arange(len(walls)),
        forms=Forms.rounded(domain.chart.matrix()),
        parent_patterns=np.zeros((1, program.words), dtype=WORD_TYPE),
    )
    return batch, [list(form) for form in walls]


def _box(box: Domain) -> tuple[list[Array], list[tuple[tuple[mpq, ...], int]]]:
    """The planes in the slots of a box with a finite end on each axis, and its corners."""
    sides = iter(np.array(box.sides(), dtype=object))
    horizon = np.array([ZERO] * box.dimension + [ONE], dtype=object)
    gauge, planes, rays = horizon.copy(), [horizon], []
    choices: list[list[tuple[mpq, int]]] = []  # for each axis its finite ends, with their slots
    for axis, ends in enumerate(box.bounds):
        choices.append([])
        for end in ends:
            if end is not None:
                planes.append(next(sides))
                choices[-1].append((end, 1 << len(planes)))
        if None in ends:
            gauge += planes[-1]
            rays.append((axis, planes[-1][axis], 1 << len(planes)))
    corners = [
        ((*(end for end, _ in choice), ONE), sum(bit for _, bit in choice))
        for choice in product(*choices)
    ]
    every_wall = (2 << len(planes)) - 2
    for axis, sign, bit in rays:
        ray = tuple(sign if other == axis else ZERO for other in range(box.dimension + 1))
        corners.append((ray, every_wall - bit))
    return [gauge, *planes], corners
