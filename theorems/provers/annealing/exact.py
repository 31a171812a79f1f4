"""Exact counts, short rationals, and the exact composition of two witnesses."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Network
from graphs.rationals import ONE, ZERO
from theorems.provers.annealing.blocks import Cut, join
from theorems.provers.annealing.plan import Floats


class Witness(NamedTuple):
    """Exact parameters of a block, and the function that it then computes."""

    values: tuple[mpq, ...]
    function: PiecewiseLinear
    pieces: int
    crossings: int


def count_crossings(function: PiecewiseLinear) -> int:
    """How often a function on the whole line passes through zero with a slope other than zero."""
    return sum(a * b < 0 for a, b in pairwise(_heights(function)))


def recounted(block: Network, values: Sequence[mpq]) -> Witness:
    function = output_function(
        assign(block, dict(zip(block.free_parameters(), values, strict=True)))
    )
    return Witness(tuple(values), function, function.pieces, count_crossings(function))


def roundings(values: Floats) -> Iterator[list[mpq]]:
    """The values as ever longer decimals: to so many places, then to so many significant digits.

    Nothing is rounded to zero, which could take a neuron's kinks with it.
    """
    for digits in range(1, 18):
        least = mpq(1, 10**digits)
        yield [mpq(f"{v:.{digits}f}") or (least if v > 0 else -least) for v in values]
        if digits > 3:
            yield [mpq(f"{value:.{digits - 1}e}") for value in values]


def composed(block: Network, at: Cut, head: Witness, tail: Witness) -> Witness:
    """Stretch a thin band around the head's zeros over all that happens in the tail.

    Each crossing of the head then repeats every kink and every crossing of the tail.
    """
    band = min((abs(y) for y in map(head.function, head.function.breakpoints) if y), default=ONE)
    events = [*tail.function.breakpoints, *_zeros(tail.function)]
    reach = max((abs(x) for x in events), default=ONE) or ONE
    return _joined(block, at, head, _power_of_two_above(reach / band), ZERO, tail.values)


def carried(block: Network, at: Cut, head: Witness) -> Witness:
    """Try to pass the head's pieces unchanged through the rest of the block.

    With all its parameters 1, a tail rises for large inputs. Where the cut has no tail, the later
    layers are switched off, which leaves the skip connections.
    """
    if at.tail is None:
        hidden = head.values[: -len(at.live) - 1]
        last = block.nodes[-1].weights
        rest = block.free_parameters()[len(hidden) :]
        return recounted(block, [*hidden, *(ONE if free in last else ZERO for free in rest)])
    tail = recounted(at.tail, [ONE] * len(at.tail.free_parameters()))
    lowest = min(map(head.function, head.function.breakpoints), default=ZERO)
    shift = _power_of_two_above(max(tail.function.breakpoints, default=ZERO) - lowest)
    return _joined(block, at, head, ONE, shift, tail.values)


def _joined(
    block: Network, at: Cut, head: Witness, gain: mpq, shift: mpq, tail: Sequence[mpq]
) -> Witness:
    hidden = len(head.values) - len(at.live) - 1
    values = [*head.values[:hidden], *(gain * value for value in head.values[hidden:])]
    values[-1] += shift
    return recounted(block, join(block, at, values, tail))


def _power_of_two_above(number: mpq) -> mpq:
    return mpq(2) ** (number.numerator.bit_length() - number.denominator.bit_length() + 1)


def _heights(function: PiecewiseLinear) -> list[mpq]:
    """Numbers with the function's sign at minus infinity, at each breakpoint, and at infinity."""
    lines = zip(function.breakpoints, function.slopes, function.intercepts, strict=False)
    return [
        -function.slopes[0] or function.intercepts[0],
        *(slope * x + intercept for x, slope, intercept in lines),
        function.slopes[-1] or function.intercepts[-1],
    ]


def _zeros(function: PiecewiseLinear) -> list[mpq]:
    lines = zip(pairwise(_heights(function)), function.slopes, function.intercepts, strict=True)
    return [-intercept / slope for (a, b), slope, intercept in lines if a * b < 0]
