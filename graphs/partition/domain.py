"""The set of inputs to partition: a box in coordinates of its own, mapped into the inputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.errors import InputError
from graphs.limits import MAX_BOX_INPUTS, check_limit
from graphs.partition.chart import Chart
from graphs.partition.elimination import row_reduce
from graphs.rationals import ONE, ZERO, Interval

WHOLE_LINE: Interval = (None, None)


class Domain(NamedTuple):
    """The points of a chart whose coordinates are each in their interval."""

    chart: Chart
    bounds: tuple[Interval, ...]
    through: Sequence[Sequence[mpq]] | None = None  # the points that span it, if it is a plane

    @staticmethod
    def box(inputs: int, intervals: Sequence[Interval] | None = None) -> "Domain":
        """One interval for each input, or one for all of them. None is the whole space."""
        check_limit(inputs, MAX_BOX_INPUTS, "inputs for regions outside a plane")
        return Domain(Chart.identity(inputs), _one_each(intervals, inputs, "input"))

    @staticmethod
    def plane(
        inputs: int, points: Sequence[Sequence[mpq]], intervals: Sequence[Interval] | None = None
    ) -> "Domain":
        """The points P + s (Q - P) + t (R - P), with s and t in the intervals."""
        if len(points) != 3:
            raise InputError(f"a plane needs three points, not {len(points)}")
        for point in points:
            if len(point) != inputs:
                raise InputError(
                    f"a point has {len(point)} coordinates, but the network has {inputs} inputs"
                )
        p, q, r = np.array(points, dtype=object)
        if len(row_reduce([q - p, r - p], inputs)) < 2:
            raise InputError("the three points lie on one line, so they span no plane")
        sides = _one_each(intervals, 2, "coordinate of the plane")
        return Domain(Chart.of_matrix(np.array([q - p, r - p, p])), sides, points)

    @property
    def dimension(self) -> int:
        return len(self.bounds)

    @property
    def is_bounded(self) -> bool:
        return all(low is not None and high is not None for low, high in self.bounds)

    def free_axes(self) -> list[int]:
        """The coordinates whose interval is more than a point."""
        return [axis for axis, (low, high) in enumerate(self.bounds) if low is None or low != high]

    def without_flat_sides(self) -> "Domain":
        free = self.free_axes()
        origin = self.chart.inputs_at(self.with_flat_sides([ZERO] * len(free)))
        chart = self.chart.along(free)._replace(origin=origin)
        return Domain(chart, tuple(self.bounds[axis] for axis in free))

    def with_flat_sides(self, point: Sequence[mpq]) -> list[mpq]:
        """A point of `without_flat_sides`, in this domain's coordinates."""
        given = dict(zip(self.free_axes(), point, strict=True))
        return [given.get(axis, low) for axis, (low, _) in enumerate(self.bounds)]

    def sides(self) -> list[list[mpq]]:
        """A form for each finite end of an interval, positive inside."""
        return [
            [*[ZERO] * axis, sign, *[ZERO] * (self.dimension - axis - 1), -sign * end]
            for axis, ends in enumerate(self.bounds)
            for sign, end in zip((ONE, -ONE), ends, strict=True)
            if end is not None
        ]


def _one_each(intervals: Sequence[Interval] | None, count: int, what: str) -> tuple[Interval, ...]:
    sides = (WHOLE_LINE,) if intervals is None else tuple(intervals)
    if len(sides) not in (1, count):
        raise InputError(
            f"{len(sides)} intervals were given: give one for all, or one for each {what} ({count})"
        )
    for low, high in sides:
        if low is not None and high is not None and low > high:
            raise InputError(f"the interval {low}:{high} is empty")
    return sides if len(sides) == count else sides * count
