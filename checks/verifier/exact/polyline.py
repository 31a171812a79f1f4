"""Continuous piecewise-linear functions on the whole line, in exact fractions."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from checks.verifier.errors import require

MAX_PIECES = 2_000_000
ZERO, ONE = Fraction(0), Fraction(1)

Line = tuple[Fraction, Fraction]  # slope, intercept
Interval = tuple[Fraction | None, Fraction | None]  # None is an infinite end
LINE: Interval = (None, None)


class Polyline(NamedTuple):
    """``lines[i]`` holds between ``breaks[i - 1]`` and ``breaks[i]``. Neighbours differ."""

    breaks: tuple[Fraction, ...]
    lines: tuple[Line, ...]

    def line_before(self, x: Fraction) -> Line:
        """The line just to the left of x."""
        return self.lines[bisect_left(self.breaks, x)]

    def line_after(self, x: Fraction) -> Line:
        """The line just to the right of x."""
        return self.lines[bisect_right(self.breaks, x)]

    def at(self, x: Fraction) -> Fraction:
        """The value at x."""
        slope, intercept = self.line_after(x)
        return slope * x + intercept

    def shifted(self, by: Fraction) -> Polyline:
        """The graph moved to the right."""
        lines = tuple((slope, intercept - slope * by) for slope, intercept in self.lines)
        return Polyline(tuple(x + by for x in self.breaks), lines)

    def on(self, interval: Interval) -> Polyline:
        """The pieces that meet the inside of the interval. The outer two go on for ever."""
        low, high = interval
        first = 0 if low is None else bisect_right(self.breaks, low)
        last = len(self.breaks) if high is None else bisect_left(self.breaks, high)
        return Polyline(self.breaks[first:last], self.lines[first : last + 1])

    def heights(self, low: Fraction, high: Fraction) -> list[Fraction]:
        """The values at two points, and at the breakpoints between them, from left to right."""
        return [*map(self.at, (low, *self.on((low, high)).breaks, high))]

    def kinks(self) -> list[Fraction]:
        """The change of slope at each breakpoint."""
        return [right[0] - left[0] for left, right in pairwise(self.lines)]

    def pieces(self) -> int:
        """The number of maximal intervals on which the function is affine."""
        return len(self.lines)

    def sloped_pieces(self) -> int:
        """The pieces from the first to the last that is not constant."""
        sloped = [index for index, (slope, _) in enumerate(self.lines) if slope]
        return sloped[-1] - sloped[0] + 1 if sloped else 0

    def laps(self) -> int:
        """For how many unit steps from 0 it runs 0, 1, 0, ..., if left of 0 it is max(x, -1)."""
        if self.breaks[:1] != (-ONE,) or self.lines[:2] != ((ZERO, -ONE), (ONE, ZERO)):
            return 0
        laps = 0
        for (slope, _), end in zip(self.lines[1:], [*self.breaks[1:], None], strict=True):
            if slope != (-1) ** laps or (end is not None and end < laps + 1):
                break
            laps += 1
            if end != laps:
                break
        return laps

    def sign_changes(self) -> int:
        """How often the function passes from strictly one sign to strictly the other."""
        (first_slope, first), (last_slope, last) = self.lines[0], self.lines[-1]
        values = [-first_slope or first, *map(self.at, self.breaks), last_slope or last]
        return sum(a != b for a, b in pairwise(value > 0 for value in values if value))


IDENTITY = Polyline((), ((ONE, ZERO),))


def _joined(first: Line, rest: Iterable[tuple[Fraction, Line]]) -> Polyline:
    breaks, lines = [], [first]
    for x, line in rest:
        if line != lines[-1]:
            breaks.append(x)
            lines.append(line)
    require(len(lines) <= MAX_PIECES, f"a witness has more than {MAX_PIECES} pieces")
    return Polyline(tuple(breaks), tuple(lines))


def mix(terms: Iterable[tuple[Fraction, Polyline]], bias: Fraction = ZERO) -> Polyline:
    """A weighted sum, plus a constant."""
    slope, intercept = ZERO, bias
    bends: dict[Fraction, Fraction] = {}
    for weight, function in terms:
        slope += weight * function.lines[0][0]
        intercept += weight * function.lines[0][1]
        for x, kink in zip(function.breaks, function.kinks(), strict=True):
            bends[x] = bends.get(x, ZERO) + weight * kink
    first, rest = (slope, intercept), []
    for x in sorted(bends):
        slope, intercept = slope + bends[x], intercept - bends[x] * x
        rest.append((x, (slope, intercept)))
    return _joined(first, rest)


def relu(function: Polyline) -> Polyline:
    """The positive part."""
    zeros = (-intercept / slope for slope, intercept in function.lines if slope)
    cuts = sorted({*function.breaks, *(x for x in zeros if function.at(x) == 0), ZERO})
    inside = [cuts[0] - 1, *((a + b) / 2 for a, b in pairwise(cuts)), cuts[-1] + 1]
    lines = [function.line_after(x) if function.at(x) > 0 else (ZERO, ZERO) for x in inside]
    return _joined(lines[0], zip(cuts, lines[1:], strict=True))


def composed(outer: Polyline, inner: Polyline) -> Polyline:
    """One function after another. The outer is its first line and a hinge at each breakpoint."""
    slope, intercept = outer.lines[0]
    hinges = (relu(mix([(ONE, inner)], -x)) for x in outer.breaks)
    return mix([(slope, inner), *zip(outer.kinks(), hinges, strict=True)], intercept)
