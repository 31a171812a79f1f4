"""The vertices and the volume of a polyhedron that is given by inequalities, exactly."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import product
from math import inf
from operator import mul
from typing import NamedTuple

from gmpy2 import gcd, mpq

from graphs.limits import MAX_VERTEX_DIMENSIONS, check_limit
from graphs.partition.arrays import Array, set_bits
from graphs.partition.budget import Budget
from graphs.partition.domain import Domain
from graphs.partition.program import over_one_denominator
from graphs.rationals import ONE

Vector = list[int]
Point = list[mpq]


class _Ray(NamedTuple):
    vector: Vector
    tight: int  # a bit for each inequality that is zero on it


class Polytope:
    """The part of a domain where no form is negative: its points plus all sums of its rays.

    The double description method cuts the cone over it by one inequality at a time.
    """

    def __init__(self, forms: Sequence[Array], domain: Domain, budget: Budget) -> None:
        size = domain.dimension
        check_limit(size, MAX_VERTEX_DIMENSIONS, "dimensions for vertices and volumes")
        self._budget = budget
        self._lines = [[0] * axis + [1] + [0] * (size - axis) for axis in range(size + 1)]
        self._rays: list[_Ray] = []
        rows = [self._lines[-1], *map(list, forms), *domain.sides()]
        self._count = len(rows)
        for number, row in enumerate(rows):
            self._cut(list(over_one_denominator(row)[0]), 1 << number)

    @cached_property
    def points(self) -> list[Point]:
        """The vertices. If it holds a whole line, and so has none, a point of each least face."""
        return [[mpq(x, ray[-1]) for x in ray[:-1]] for ray, _ in self._rays if ray[-1]]

    @property
    def rays(self) -> list[Point]:
        """The directions in which it is unbounded, with largest entry 1. A line gives two."""
        vectors = [ray for ray, _ in self._rays if not ray[-1]]
        vectors += ([sign * x for x in line] for line in self._lines for sign in (1, -1))
        return [[mpq(x, max(map(abs, vector))) for x in vector[:-1]] for vector in vectors]

    def _cut(self, form: Vector, bit: int) -> None:
        for line in self._lines:
            if value := _dot(form, line):
                self._lines.remove(line)
                self._cut_line(form, bit, line if value > 0 else [-x for x in line])
                return
        valued = [(ray, _dot(form, ray.vector)) for ray in self._rays]
        above = [ray for ray, value in valued if value > 0]
        below = [ray for ray, value in valued if value < 0]
        on = [ray._replace(tight=ray.tight | bit) for ray, value in valued if value == 0]
        least = len(form) - len(self._lines) - 2  # the ends of an edge share this many planes
        for upper, lower in product(above, below):
            common = upper.tight & lower.tight
            if common.bit_count() >= least:
                self._budget.check()
                if len([ray for ray in self._rays if ray.tight & common == common]) == 2:
                    on.append(_Ray(_onto(form, lower.vector, upper.vector), common | bit))
        self._rays = above + on

    def _cut_line(self, form: Vector, bit: int, line: Vector) -> None:
        """Slide everything along the line onto the form's plane. Half of the line remains."""
        self._lines = [_onto(form, other, line) for other in self._lines]
        self._rays = [_Ray(_onto(form, ray, line), tight | bit) for ray, tight in self._rays]
        self._rays.append(_Ray(line, bit - 1))

    def volume(self) -> "mpq | float":
        """It must be full-dimensional. Each face is a union of pyramids with one vertex as apex.

        A face is measured by its shadow on the leading columns of an echelon basis of its
        directions. Those columns depend on the face alone, so the shadows of its pyramids add up.
        """
        if self.rays:
            return inf
        points = self.points
        planes = [
            sum(1 << at for at, ray in enumerate(self._rays) if ray.tight >> number & 1)
            for number in range(self._count)
        ]

        @cache
        def measure(face: int) -> tuple[mpq, dict[int, Point]]:
            """The shadow's volume, and the basis by its leading columns, where it has ones."""
            self._budget.check()
            apex, total, basis = set_bits(face)[0], mpq(0), {}
            for facet in _largest({face & plane for plane in planes} - {face, 0}):
                if not facet >> apex & 1:
                    base, directions = measure(facet)
                    foot = points[set_bits(facet)[0]]
                    rise = [a - b for a, b in zip(points[apex], foot, strict=True)]
                    for column, row in sorted(directions.items()):
                        rise = [a - rise[column] * b for a, b in zip(rise, row, strict=True)]
                    column = next(column for column, value in enumerate(rise) if value)
                    basis = {**directions, column: [value / rise[column] for value in rise]}
                    total += base * abs(rise[column]) / len(basis)
            return total if basis else ONE, basis

        return measure((1 << len(points)) - 1)[0]


def _largest(sets: set[int]) -> list[int]:
    return [one for one in sets if not any(one & other == one != other for other in sets)]


def _dot(form: Vector, vector: Vector) -> int:
    return sum(map(mul, form, vector))


def _onto(form: Vector, vector: Vector, along: Vector) -> Vector:
    """Move a vector along another, on which the form is positive, until the form is zero."""
    height, rate = _dot(form, vector), _dot(form, along)
    moved = [rate * x - height * y for x, y in zip(vector, along, strict=True)]
    divisor = gcd(*moved)
    return [x // divisor for x in moved]
