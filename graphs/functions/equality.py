"""Whether two concrete networks compute the same function."""

import random
from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from graphs.combine import difference
from graphs.errors import InputError
from graphs.functions.evaluate import evaluate, propagate
from graphs.functions.pwl import LINE, PiecewiseLinear
from graphs.network import Network
from graphs.partition.budget import Budget
from graphs.rationals import ZERO, Interval

_REACH = 4  # how far simple points go along an infinite side


def differing_input(
    first: Network,
    second: Network,
    box: Sequence[Interval] = (LINE,),
    budget: Budget | None = None,
) -> list[mpq] | None:
    """A point of the box where an output differs, or None if there is none.

    The box has one interval for each input, or one for all. Raises ``StoppedError`` when the
    budget runs out.
    """
    gap = difference(first, second)
    inputs = len(gap.indices("input"))
    if len(box) not in (1, inputs):
        raise InputError(f"give one interval, or one for each input ({inputs}), not {len(box)}")
    sides = list(box) * (inputs // len(box))
    if not any(node.sources or node.bias for node in gap.nodes):
        return None
    for point in _simple_points(sides):
        if evaluate(first, point) != evaluate(second, point):
            return point
    found = _nonzero_point(gap, sides, budget or Budget())
    if found is not None and evaluate(first, found) == evaluate(second, found):
        raise RuntimeError("two evaluations of the networks disagree")
    return found


def _simple_points(sides: Sequence[Interval]) -> Iterator[list[mpq]]:
    """Networks that differ mostly do so nearly everywhere, and a short point reads best."""
    finite = list(map(_finite_part, sides))
    yield [(low + high) / 2 for low, high in finite]
    chance = random.Random(0)
    for steps in (8, 8, 8, 8, 80, 800):
        yield [low + (high - low) * chance.randint(0, steps) / steps for low, high in finite]


def _finite_part(side: Interval) -> tuple[mpq, mpq]:
    low, high = side
    if low is None:
        low = mpq(-_REACH) if high is None else high - 2 * _REACH
    return low, low + 2 * _REACH if high is None else high


def _nonzero_point(gap: Network, sides: list[Interval], budget: Budget) -> list[mpq] | None:
    if len(sides) > 1:
        from graphs.partition.domain import Domain
        from graphs.partition.nonzero import nonzero_point

        return nonzero_point(gap, Domain.box(len(sides), sides), budget)
    low, high = sides[0]
    if low is not None and low == high:
        return None  # the only point was among the simple ones
    functions = propagate(gap, [PiecewiseLinear.affine(1, 0, sides[0])], budget.check)
    return next(([x] for function in functions for x in _corners(function) if function(x)), None)


def _corners(function: PiecewiseLinear) -> list[mpq]:
    """Two points of every piece."""
    low, high = function.domain
    marks = [x for x in (low, *function.breakpoints, high) if x is not None] or [ZERO]
    return marks + [marks[0] - 1] * (low is None) + [marks[-1] + 1] * (high is None)
