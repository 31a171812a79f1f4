"""Sums, maxima and sorting along the axes of a traced tensor."""

import math
from collections.abc import Callable, Mapping, Sequence
from operator import add, sub
from typing import TypeAlias

import numpy as np
from gmpy2 import mpq
from numpy.lib.array_utils import normalize_axis_tuple

from graphs.errors import InputError
from graphs.formats.tracing.affine import Tensor, exact
from graphs.formats.tracing.layers import leaky_relu, maximum, minimum
from graphs.formats.tracing.tracer import Tracer
from graphs.rationals import ONE

# Makes a new axis in place of an old one: an entry for each group of positions on the old.
Pooling: TypeAlias = Callable[[Tracer, Tensor, int, Sequence[Sequence[int]]], Tensor]


def weighted(tracer: Tracer, x: Tensor, axis: int, rows: Sequence[Mapping[int, mpq]]) -> Tensor:
    """A linear map along one axis. Each row gives the weights of some positions."""
    last = np.moveaxis(x, axis, -1)
    tracer.reserve([*last.shape[:-1], len(rows)])
    result = np.empty((*last.shape[:-1], len(rows)), dtype=object)
    for position, row in enumerate(rows):
        weights = np.array(list(row.values()), dtype=object)
        result[..., position] = tracer.matmul(last[..., list(row)], weights)
    return np.moveaxis(result, -1, axis)


def sums(tracer: Tracer, x: Tensor, axis: int, groups: Sequence[Sequence[int]]) -> Tensor:
    return weighted(tracer, x, axis, [dict.fromkeys(group, ONE) for group in groups])


def means(tracer: Tracer, x: Tensor, axis: int, groups: Sequence[Sequence[int]]) -> Tensor:
    _require_entries(groups)
    return weighted(tracer, x, axis, [dict.fromkeys(group, ONE / len(group)) for group in groups])


def absolute_sums(tracer: Tracer, x: Tensor, axis: int, groups: Sequence[Sequence[int]]) -> Tensor:
    return sums(tracer, leaky_relu(tracer, x, -1), axis, groups)


def maxima(tracer: Tracer, x: Tensor, axis: int, groups: Sequence[Sequence[int]]) -> Tensor:
    return _knockout(maximum, tracer, x, axis, groups)


def minima(tracer: Tracer, x: Tensor, axis: int, groups: Sequence[Sequence[int]]) -> Tensor:
    return _knockout(minimum, tracer, x, axis, groups)


def _knockout(
    match: Callable[[Tracer, Tensor, Tensor], Tensor],
    tracer: Tracer,
    x: Tensor,
    axis: int,
    groups: Sequence[Sequence[int]],
) -> Tensor:
    """Neighbours meet in pairs, then the winners do: n values take n - 1 neurons in log n rounds.

    A pair that meets in several groups has one neuron.
    """
    _require_entries(groups)
    values = exact(np.moveaxis(x, axis, 0))
    while any(len(group) > 1 for group in groups):
        pairings = [list(zip(group[::2], group[1::2], strict=False)) for group in groups]
        pairs = list(dict.fromkeys(pair for pairing in pairings for pair in pairing))
        winner = {pair: len(values) + number for number, pair in enumerate(pairs)}
        tracer.reserve([len(values) + len(pairs), *values.shape[1:]])
        first, second = np.transpose(pairs)
        values = np.concatenate([values, match(tracer, values[second], values[first])])
        groups = [
            [*(winner[pair] for pair in pairing), *group[2 * len(pairing) :]]
            for group, pairing in zip(groups, pairings, strict=True)
        ]
    return np.moveaxis(values[[group[0] for group in groups]], 0, axis)


def _require_entries(groups: Sequence[Sequence[int]]) -> None:
    if not all(groups):
        raise InputError("it takes the mean, maximum or minimum of no values")


def reduced(
    pooling: Pooling, tracer: Tracer, x: Tensor, axes: Sequence[int], keep_axes: bool
) -> Tensor:
    """Pool all entries along the axes, which are taken together in row-major order."""
    axes = sorted(normalize_axis_tuple(axes, x.ndim))
    others = [side for axis, side in enumerate(x.shape) if axis not in axes]
    count = math.prod(x.shape[axis] for axis in axes)
    rows = np.moveaxis(x, axes, range(len(others), x.ndim)).reshape(*others, count)
    result = pooling(tracer, rows, -1, [range(count)])[..., 0]
    return np.expand_dims(result, tuple(axes)) if keep_axes else result


def running_sums(tracer: Tracer, x: Tensor, axis: int) -> Tensor:
    side = x.shape[axis]
    tracer.reserve([side, side])
    return sums(tracer, x, axis, [range(end + 1) for end in range(side)])


def in_order(tracer: Tracer, x: Tensor, axis: int, descending: bool) -> Tensor:
    """Sort by odd-even transposition: n rounds of swaps of neighbours, with a neuron a swap."""
    values = exact(np.moveaxis(x, axis, 0)).copy()
    for turn in range(len(values)):
        left = np.arange(turn % 2, len(values) - 1, 2)
        excess = tracer.relu(tracer.apply(sub, values[left], values[left + 1]))
        values[left] = tracer.apply(sub, values[left], excess)
        values[left + 1] = tracer.apply(add, values[left + 1], excess)
    return np.moveaxis(values[::-1] if descending else values, 0, axis)
