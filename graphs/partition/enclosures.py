"""Floating-point forms and points with rigorous error bounds. See also `reduced` and `tracing`.

It assumes IEEE double precision, and sums taken in any order, with or without fused multiply-add.
A dot product of n terms then errs by less than ``slack(n) / 2`` times the sum of their sizes,
which leaves room for rounding the data and the bounds themselves. A bound is either zero, for a
form that is exactly zero, or at least TINY, which covers underflow. Overflow gives inf or nan,
and then no sign is decided.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.partition.arrays import Array

TINY = 2.0**-400
_LARGEST = mpq(2**1000)
_WORST_RESIDUAL = 2.0**-10


def slack(terms: int) -> float:
    return (terms + 8) * 2.0**-52


def to_floats(numbers: Sequence[mpq] | Array) -> tuple[Array, Array]:
    """The nearest floats, and their sizes: zero for exact zeros, else at least TINY."""
    try:
        floats = np.fromiter(map(float, numbers), float, len(numbers))
    except OverflowError:
        floats = np.array([float(q) if abs(q) < _LARGEST else np.nan for q in numbers])
    sizes = np.maximum(np.abs(floats), TINY)
    sizes[[index for index in (floats == 0).nonzero()[0].tolist() if not numbers[index]]] = 0
    return floats, sizes


class Forms(NamedTuple):
    """Forms by cell and node. ``errors`` bounds the 1-norm of the distance to the true form."""

    values: Array  # [cell, coefficient, node]
    errors: Array  # [cell, node]

    @staticmethod
    def rounded(exact: Array) -> "Forms":
        """One cell's forms, from a rational matrix [coefficient, node]."""
        floats, sizes = (
            part.reshape(1, *exact.shape) for part in to_floats(exact.ravel().tolist())
        )
        return Forms(floats, above_tiny(slack(len(exact)) * sizes.sum(axis=1)))

    def of_cells(self, cells: Array) -> "Forms":
        return Forms(self.values.take(cells, axis=0), self.errors.take(cells, axis=0))

    def of_nodes(self, nodes: Array | slice) -> "Forms":
        return Forms(self.values[:, :, nodes], self.errors[:, nodes])

    def norms(self) -> Array:
        norms: Array = np.einsum("icn->in", np.abs(self.values))
        return norms

    def digests(self) -> Array:
        """An interval for each cell. Those of cells with the same true forms overlap."""
        cells, size, nodes = self.values.shape
        centres = self.values.reshape(cells, -1) @ np.cos(np.arange(size * nodes))
        radii = 2 * (self.errors + slack(size * nodes) * self.norms()).sum(axis=1)
        intervals = np.column_stack([centres - radii, centres + radii])
        intervals[~np.isfinite(intervals).all(axis=1)] = -np.inf, np.inf
        return intervals


class AffineMap(NamedTuple):
    """Rounded weights [source, node] and biases, with their sizes from `to_floats`."""

    weights: Array
    weight_sizes: Array
    biases: Array
    bias_sizes: Array

    def __call__(self, forms: Forms) -> Forms:
        weights, weight_sizes = self.weights, self.weight_sizes
        non_zero = np.flatnonzero(forms.errors.any(axis=0))
        # Nearby cells have many ReLUs off in common.
        if isinstance(weights, np.ndarray) and 4 * len(non_zero) < 3 * len(weights):
            forms = Forms(*(part.take(non_zero, axis=-1) for part in forms))
            weights, weight_sizes = weights[non_zero], weight_sizes[non_zero]
        cells, size, sources = forms.values.shape
        values = forms.values.reshape(cells * size, sources) @ weights
        values = values.reshape(cells, size, len(self.biases))
        values[:, -1] += self.biases
        gamma = slack(sources + size)
        errors = (forms.errors + gamma * forms.norms()) @ weight_sizes
        errors += gamma * self.bias_sizes
        errors *= 1 + gamma
        return Forms(values, above_tiny(errors))


def above_tiny(errors: Array) -> Array:
    """Raise, in place, the bounds that are not zero to at least TINY."""
    errors += TINY * (errors != 0)
    return errors


def sizes_of(floats: Array) -> Array:
    """Sizes that are zero or at least TINY, so that the bounds made from them cover underflow."""
    return above_tiny(np.abs(floats))


def as_planes(values: Array, errors: Array) -> Array:
    """Non-zero forms [plane, coefficient] scaled to 1-norm 1, each followed by its error bound."""
    gamma = slack(values.shape[1])
    norms = np.abs(values).sum(axis=1)
    planes: Array = np.concatenate([values, errors[:, None]], axis=1) / norms[:, None]
    planes[:, -1] = np.where(norms < np.inf, planes[:, -1] * (1 + gamma) + gamma, np.nan)
    return planes


def intersections(systems: Array) -> Array:
    """For each system of planes, the point where the first is positive and the others are zero.

    A point has max-norm 1 and is followed by its radius: some positive multiple of the true point
    is that near in max-norm, with room for the rounding of `signs`. The radius is nan if nothing
    was proved. If M is the true matrix and |I - R M| <= a < 1 for some R, then the solution of
    M p = e_1 is within a / (1 - a) |R e_1| of R e_1.
    """
    matrices, errors = systems[:, :, :-1], systems[:, :, -1:]
    size = matrices.shape[1]
    identity, gamma = np.eye(size), slack(size)
    transposes = matrices.transpose(0, 2, 1)  # solving from this side keeps I - R M small
    try:
        inverses = np.linalg.inv(transposes).transpose(0, 2, 1)
    except np.linalg.LinAlgError:
        regular = np.abs(np.linalg.det(transposes)) > 0
        inverses = np.linalg.inv(np.where(regular[:, None, None], transposes, identity))
        inverses = inverses.transpose(0, 2, 1)
    residuals = np.abs(inverses @ matrices - identity) @ np.ones((size, 1))
    residuals += np.abs(inverses) @ (errors + gamma)
    worst = residuals.max(axis=1)
    points = inverses[:, :, 0]
    radii = np.where(worst < _WORST_RESIDUAL, 2 * worst + 2 * gamma, np.nan)
    return np.concatenate([points / np.abs(points).max(axis=1, keepdims=True), radii], axis=1)


def rounded_point(exact: Sequence[mpq] | Array) -> list[float]:
    """An exact point in the form that `intersections` gives."""
    largest = max(map(abs, exact))
    return [*(float(mpq(value) / largest) for value in exact), 2 * slack(len(exact))]


def signs(forms: Array, errors: Array, points: Array) -> tuple[Array, Array, Array]:
    """Is each form at its point surely positive, surely negative, or undecided? Else it is zero."""
    values = np.einsum("ic,ic->i", points[:, :-1], forms)
    tolerance = points[:, -1] * np.einsum("ic->i", np.abs(forms)) + 2 * errors
    positive, negative = values > tolerance, values < -tolerance
    return positive, negative, ~(positive | negative | (errors == 0))


def clear_signs(forms: Forms, points: Array) -> tuple[Array, Array]:
    """A quick first pass of `signs` over all forms of a cell, with one tolerance for them all."""
    values = np.einsum("ic,icn->in", points[:, :-1], forms.values)
    squares = np.einsum("icn,icn->i", forms.values, forms.values)
    largest_norm = np.sqrt(points.shape[1] * squares)
    tolerance = (points[:, -1] * largest_norm + 2 * forms.errors.max(axis=1))[:, None]
    return values > tolerance, values < -tolerance


def positive_at(planes: Array, points: Array) -> Array:
    """Is each of the planes [problem, plane] surely positive at its problem's point of the cube?"""
    values = (planes[:, :, :-2] @ points[:, :, None])[:, :, 0] + planes[:, :, -2]
    is_positive: Array = values > 2 * planes[:, :, -1]
    return is_positive


def highest(planes: Array, multipliers: Array) -> Array:
    """An upper bound over the cube on each sum of planes with multipliers that are not negative."""
    sums = (multipliers[:, None, :] @ planes)[:, 0]
    rounding = slack(planes.shape[1] + planes.shape[2]) * multipliers.sum(axis=1) + TINY
    bounds: Array = np.abs(sums[:, :-2]).sum(axis=1) + sums[:, -2] + 2 * (sums[:, -1] + rounding)
    return bounds
