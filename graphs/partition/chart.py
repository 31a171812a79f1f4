"""An affine map from a domain's coordinates to a network's inputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.partition.arrays import Array, ranges, run_indices, run_starts
from graphs.rationals import ONE, ZERO


class Chart(NamedTuple):
    """The origin, plus a direction for each coordinate. Only non-zero rates are stored."""

    origin: Array  # [input] rationals
    sizes: Array  # [coordinate] how many inputs it moves, at least one
    moved: Array  # [entry] the input
    rates: Array  # [entry] rationals

    @staticmethod
    def identity(inputs: int) -> "Chart":
        origin, rates = np.full(inputs, ZERO, dtype=object), np.full(inputs, ONE, dtype=object)
        return Chart(origin, np.ones(inputs, dtype=np.intp), np.arange(inputs), rates)

    @staticmethod
    def of_matrix(matrix: Array) -> "Chart":
        """From a row for each direction, and then the origin."""
        coordinates, moved = matrix[:-1].nonzero()
        sizes = np.bincount(coordinates, minlength=len(matrix) - 1)
        return Chart(matrix[-1], sizes, moved, matrix[coordinates, moved])

    def matrix(self) -> Array:
        """The point ``y`` stands for the inputs ``(y, 1) @ matrix``."""
        matrix = np.full((len(self.sizes) + 1, len(self.origin)), ZERO, dtype=object)
        matrix[run_indices(self.sizes), self.moved] = self.rates
        matrix[-1] = self.origin
        return matrix

    def inputs_at(self, point: Sequence[mpq]) -> Array:
        inputs = self.origin.copy()
        np.add.at(inputs, self.moved, self.rates * _repeated(point, self.sizes))
        return inputs

    def rescaled(self, centre: Sequence[mpq], units: Sequence[mpq]) -> "Chart":
        """The chart in which ``z`` stands for the point ``centre + units * z`` of this one."""
        rates = self.rates * _repeated(units, self.sizes)
        return self._replace(origin=self.inputs_at(centre), rates=rates)

    def along(self, axes: Sequence[int]) -> "Chart":
        """The chart with only these coordinates, and the others at zero."""
        chosen = np.array(axes, dtype=np.intp)
        entries = ranges(run_starts(self.sizes)[chosen], self.sizes[chosen])
        return Chart(self.origin, self.sizes[chosen], self.moved[entries], self.rates[entries])

    def pull_back(self, gradients: Array) -> Array:
        """Linear functions [function, input] as forms [function, coefficient] in the chart."""
        terms = gradients[:, self.moved] * self.rates
        if len(self.moved) > len(self.sizes):
            terms = np.add.reduceat(terms, run_starts(self.sizes), axis=1)
        return np.column_stack([terms, gradients @ self.origin])


def _repeated(numbers: Sequence[mpq], counts: Array) -> Array:
    return np.array(numbers, dtype=object).repeat(counts)
