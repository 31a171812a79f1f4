"""Exact continuous piecewise-linear functions of one variable."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

from gmpy2 import mpq

from graphs.errors import InputError
from graphs.limits import MAX_PIECES, check_limit
from graphs.rationals import ONE, ZERO, Interval, rational, room

LINE: Interval = (None, None)


class Piece(NamedTuple):
    """``slope * x + intercept`` from ``start`` to ``end``. None is an infinite end."""

    start: mpq | None
    end: mpq | None
    slope: mpq
    intercept: mpq


@dataclass(frozen=True, repr=False)
class PiecewiseLinear:
    """A continuous function on a closed interval, a ray or the whole line.

    Make one with ``affine`` or ``through``. The form is canonical: breakpoints rise strictly and
    lie inside the domain, and neighbouring slopes differ. So ``==`` compares functions.

    >>> x = PiecewiseLinear.affine(1, 0)
    >>> (x.relu() - (-x).relu()).pieces
    1
    """

    breakpoints: tuple[mpq, ...]
    slopes: tuple[mpq, ...]
    intercepts: tuple[mpq, ...]
    domain: Interval = LINE

    @classmethod
    def affine(cls, slope: object, intercept: object, on: Sequence[Any] = LINE) -> PiecewiseLinear:
        """``slope * x + intercept``, on the interval ``on = (low, high)`` or everywhere."""
        return cls((), (rational(slope),), (rational(intercept),)).restrict(*on)

    @classmethod
    def through(
        cls, points: Iterable[Sequence[Any]], left_slope: object = None, right_slope: object = None
    ) -> PiecewiseLinear:
        """Join points ``(x, y)`` of rising x. A slope continues the function past that end."""
        exact = [(rational(x), rational(y)) for x, y in points]
        if not exact or any(a[0] >= b[0] for a, b in pairwise(exact)):
            raise InputError("give one or more points whose x rises strictly")
        rays = [ZERO if slope is None else rational(slope) for slope in (left_slope, right_slope)]
        slopes = [*((b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(exact)), rays[1]]
        lines = [(x, slope, y - slope * x) for (x, y), slope in zip(exact, slopes, strict=True)]
        whole = _joined([(None, rays[0], exact[0][1] - rays[0] * exact[0][0]), *lines], LINE)
        low = exact[0][0] if left_slope is None else None
        return whole.restrict(low, exact[-1][0] if right_slope is None else None)

    @property
    def pieces(self) -> int:
        """The number of maximal intervals on which the function is affine."""
        return len(self.slopes)

    def __iter__(self) -> Iterator[Piece]:
        return map(Piece._make, self._spans())

    def _spans(self) -> Iterator[tuple[Any, Any, mpq, mpq]]:
        starts = chain(self.domain[:1], self.breakpoints)
        ends = chain(self.breakpoints, self.domain[1:])
        return zip(starts, ends, self.slopes, self.intercepts, strict=True)

    def __call__(self, x: object) -> mpq:
        point, (low, high) = rational(x), self.domain
        if (low is not None and point < low) or (high is not None and point > high):
            raise InputError(f"{point} is outside the domain {interval_text(self.domain)}")
        index = bisect_left(self.breakpoints, point)
        return self.slopes[index] * point + self.intercepts[index]

    def __add__(self, other: object) -> PiecewiseLinear:
        return weighted_sum([self, _as_function(other)], [ONE, ONE])

    def __sub__(self, other: object) -> PiecewiseLinear:
        return weighted_sum([self, _as_function(other)], [ONE, -ONE])

    def __rsub__(self, other: object) -> PiecewiseLinear:
        return -self + other

    def __mul__(self, factor: object) -> PiecewiseLinear:
        return weighted_sum([self], [rational(factor)])

    def __truediv__(self, divisor: object) -> PiecewiseLinear:
        return weighted_sum([self], [1 / rational(divisor)])

    def __neg__(self) -> PiecewiseLinear:
        return self * -1

    def __abs__(self) -> PiecewiseLinear:
        return weighted_sum([self.relu(), self], [mpq(2), -ONE])

    __radd__ = __add__
    __rmul__ = __mul__

    def relu(self) -> PiecewiseLinear:
        """``max(f, 0)``."""
        return _joined(self._clipped_lines(), self.domain)

    def _clipped_lines(self) -> Iterator[tuple[Any, mpq, mpq]]:
        left = _value(self.domain[0], self.slopes[0], self.intercepts[0], -1)
        for start, end, slope, intercept in self._spans():
            right = _value(end, slope, intercept, 1)
            if left <= 0 and right <= 0:
                yield start, ZERO, ZERO
            elif left < 0:
                yield start, ZERO, ZERO
                yield -intercept / slope, slope, intercept
            else:
                yield start, slope, intercept
                if right < 0:
                    yield -intercept / slope, ZERO, ZERO
            left = right

    def compose(self, inner: PiecewiseLinear) -> PiecewiseLinear:
        """``x -> self(inner(x))``. The values of ``inner`` must lie in this function's domain."""
        if self.domain != LINE and _meet([self.domain, image := inner.image()]) != image:
            raise InputError(
                f"the inner function takes the values {interval_text(image)}, "
                f"which leave the outer one's domain {interval_text(self.domain)}"
            )
        count = sum(len(met) for *_, met in self._pieces_met(inner))
        check_limit(count, MAX_PIECES, "pieces")
        return _joined(self._composed_lines(inner), inner.domain)

    def _pieces_met(self, inner: PiecewiseLinear) -> Iterator[tuple[Any, mpq, mpq, range]]:
        """Each piece of ``inner``, with the pieces of this function that it runs through."""
        points = self.breakpoints
        left = _value(inner.domain[0], inner.slopes[0], inner.intercepts[0], -1)
        for start, end, slope, intercept in inner._spans():
            right = _value(end, slope, intercept, 1)
            if slope > 0:
                met = range(bisect_right(points, left), bisect_left(points, right) + 1)
            elif slope < 0:
                met = range(bisect_left(points, left), bisect_right(points, right) - 1, -1)
            else:
                met = range(index := bisect_left(points, left), index + 1)
            yield start, slope, intercept, met
            left = right

    def _composed_lines(self, inner: PiecewiseLinear) -> Iterator[tuple[Any, mpq, mpq]]:
        for start, slope, intercept, met in self._pieces_met(inner):
            for index in met:
                if index != met.start:
                    start = (self.breakpoints[index - (met.step > 0)] - intercept) / slope
                factor = self.slopes[index]
                yield start, factor * slope, factor * intercept + self.intercepts[index]

    def restrict(self, low: object, high: object) -> PiecewiseLinear:
        """The function on the part of its domain from ``low`` to ``high``. None is no bound."""
        start, end = (None if bound is None else rational(bound) for bound in (low, high))
        start, end = _meet([self.domain, (start, end)])
        if start is not None and end is not None and start >= end:
            raise InputError("a function needs a domain of positive length")
        first = 0 if start is None else bisect_right(self.breakpoints, start)
        last = self.pieces - 1 if end is None else bisect_left(self.breakpoints, end)
        kept = slice(first, last + 1)
        points = self.breakpoints[first:last]
        return PiecewiseLinear(points, self.slopes[kept], self.intercepts[kept], (start, end))

    def zeros(self) -> list[Interval]:
        """The maximal intervals on which the function is 0. A single zero z is ``(z, z)``."""
        found: list[Interval] = []
        for start, end, slope, intercept in self._spans():
            if slope:
                root = -intercept / slope
                if (start is not None and root < start) or (end is not None and root > end):
                    continue
                start = end = root
            elif intercept:
                continue
            if found and found[-1][1] == start:
                start = found.pop()[0]
            found.append((start, end))
        return found

    def image(self) -> Interval:
        """The least and the greatest value. None means unbounded."""
        values = [_value(self.domain[0], self.slopes[0], self.intercepts[0], -1)]
        values += (_value(end, slope, intercept, 1) for _, end, slope, intercept in self._spans())
        low, high = min(values), max(values)
        return None if isinstance(low, float) else low, None if isinstance(high, float) else high

    def sup_distance(self, other: object) -> mpq | float:
        """The supremum of ``|f - g|`` on the common domain. It may be ``math.inf``."""
        low, high = (self - other).image()
        return math.inf if low is None or high is None else max(-low, high)

    def l1_distance(self, other: object) -> mpq | float:
        """The integral of ``|f - g|`` over the common domain. It may be ``math.inf``."""
        return abs(self - other)._integral_of_power(1)

    def l2_distance_squared(self, other: object) -> mpq | float:
        """The integral of ``(f - g)**2`` over the common domain. It may be ``math.inf``."""
        return (self - other)._integral_of_power(2)

    def l2_distance(self, other: object) -> Any:
        """The square root of ``l2_distance_squared``, as an exact sympy number."""
        import sympy

        square = self.l2_distance_squared(other)
        if isinstance(square, float):
            return sympy.oo
        return sympy.sqrt(sympy.Rational(int(square.numerator), int(square.denominator)))

    def _integral_of_power(self, power: int) -> mpq | float:
        """The integral of ``f**power``, which must be nowhere negative."""
        total = ZERO
        for start, end, slope, intercept in self._spans():
            if not slope and not intercept:
                continue
            if start is None or end is None:
                return math.inf
            left, right = slope * start + intercept, slope * end + intercept
            mean = sum(left**k * right ** (power - k) for k in range(power + 1)) / (power + 1)
            total += (end - start) * mean
        return total

    def __repr__(self) -> str:
        count = f"{self.pieces} piece{'s' * (self.pieces != 1)}"
        return f"<PiecewiseLinear: {count} on {interval_text(self.domain)}>"

    def _repr_svg_(self) -> str:
        from graphs.drawing.pictures import function_figure, svg_text

        return svg_text(function_figure(self))


def weighted_sum(
    functions: Sequence[PiecewiseLinear], weights: Sequence[mpq], bias: mpq = ZERO
) -> PiecewiseLinear:
    """``bias + sum(weight * function)``, on the common domain."""
    domain = _meet([function.domain for function in functions])
    slope, intercept = ZERO, bias
    points: list[mpq] = []
    jumps: list[mpq] = []
    for function, weight in zip(functions, weights, strict=True):
        part = function if function.domain == domain else function.restrict(*domain)
        slope += weight * part.slopes[0]
        intercept += weight * part.intercepts[0]
        points += part.breakpoints
        jumps += [weight * (after - before) for before, after in pairwise(part.slopes)]
    return from_kinks(slope, intercept, _merged(points, jumps), domain)


def from_kinks(
    slope: mpq, intercept: mpq, kinks: Iterable[tuple[mpq, mpq]], domain: Interval
) -> PiecewiseLinear:
    """The function with this first line whose slope jumps by so much at each rising point."""
    points, slopes, intercepts = [], [slope], [intercept]
    for point, jump in kinks:
        if jump:
            points.append(point)
            slopes.append(slope := slope + jump)
            intercepts.append(intercept := intercept - jump * point)
            if not len(points) % 64:  # unlike denominators make a long sum's numbers grow
                check_limit(len(points) * max(room(slope), room(intercept)), MAX_PIECES, "pieces")
    return PiecewiseLinear(tuple(points), tuple(slopes), tuple(intercepts), domain)


def interval_text(interval: Interval) -> str:
    """``[0, 1]`` or ``(-inf, 1]``."""
    low, high = interval
    return f"{'(-inf' if low is None else f'[{low}'}, {'inf)' if high is None else f'{high}]'}"


def _merged(points: list[mpq], jumps: list[mpq]) -> Iterator[tuple[mpq, mpq]]:
    """The distinct points in rising order, each with the sum of its jumps."""
    point, total = None, ZERO
    for index in sorted(range(len(points)), key=points.__getitem__):
        if points[index] == point:
            total += jumps[index]
        else:
            if point is not None:
                yield point, total
            point, total = points[index], jumps[index]
    if point is not None:
        yield point, total


def _joined(lines: Iterable[tuple[Any, mpq, mpq]], domain: Interval) -> PiecewiseLinear:
    """Join ``(start, slope, intercept)``. By continuity, neighbours of one slope are one line."""
    starts: list[mpq] = []
    slopes: list[mpq] = []
    intercepts: list[mpq] = []
    for start, slope, intercept in lines:
        if not slopes or slope != slopes[-1]:
            starts.append(start)
            slopes.append(slope)
            intercepts.append(intercept)
    return PiecewiseLinear(tuple(starts[1:]), tuple(slopes), tuple(intercepts), domain)


def _value(x: mpq | None, slope: mpq, intercept: mpq, side: int) -> mpq | float:
    """A line's value at x, or for None its limit towards ``side * infinity``."""
    if x is not None:
        return slope * x + intercept
    if not slope:
        return intercept
    return math.inf if slope * side > 0 else -math.inf


def _meet(intervals: Sequence[Interval]) -> Interval:
    lows = [low for low, _ in intervals if low is not None]
    highs = [high for _, high in intervals if high is not None]
    return max(lows, default=None), min(highs, default=None)


def _as_function(value: object) -> PiecewiseLinear:
    return value if isinstance(value, PiecewiseLinear) else PiecewiseLinear.affine(0, value)
