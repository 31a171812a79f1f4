"""Sets of comparisons between points, held as bits so that a whole set is one operation."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

Points = set[int]


class Order(NamedTuple):
    """The pairs (p, q) at which a function is no lower at p than at q, and the same reversed."""

    pairs: int = 0
    reverse: int = 0

    def __bool__(self) -> bool:
        return self.pairs != 0

    def __and__(self, other: Order) -> Order:
        return Order(self.pairs & other.pairs, self.reverse & other.reverse)

    def __or__(self, other: Order) -> Order:
        return Order(self.pairs | other.pairs, self.reverse | other.reverse)

    def times(self, sign: int) -> Order:
        """The order of the function, or of its negative."""
        return self if sign > 0 else Order(self.reverse, self.pairs)


class Grid:
    """The pairs of some ``points`` from 0 on. The pair (p, q) is bit q of row p."""

    def __init__(self, points: Points) -> None:
        self.points, self.width = points, max(points, default=0) + 1
        self.first_row, self.first_column = self._row(points), self._column(points)
        self.all = self.between(points, points)
        self.same = self.each((p, p) for p in points)

    def _row(self, points: Points) -> int:
        return sum(1 << q for q in points)

    def _column(self, points: Points) -> int:
        return sum(1 << p * self.width for p in points)

    def between(self, highs: Points, lows: Points) -> Order:
        """No high point is below a low one. A column times a row is the set of all their pairs."""
        return Order(self._column(highs) * self._row(lows), self._column(lows) * self._row(highs))

    def each(self, comparisons: Iterable[tuple[int, int]]) -> Order:
        """These comparisons, without those that leave the points."""
        pairs = reverse = 0
        for p, q in comparisons:
            if p in self.points and q in self.points:
                pairs, reverse = pairs | 1 << p * self.width + q, reverse | 1 << q * self.width + p
        return Order(pairs, reverse)

    def moved(self, order: Order, step: int) -> Order:
        """Each (p, q) as (p + step, q + step). Both of those must be points."""
        bits = step * (self.width + 1)
        return Order(*(half << bits if bits > 0 else half >> -bits for half in order))

    def chained(self, order: Order) -> Order:
        """With all that follows from chains of comparisons, by Warshall's algorithm."""
        return Order(self._chained(order.pairs), self._chained(order.reverse))

    def _chained(self, pairs: int) -> int:
        for middle in self.points:
            highs = pairs >> middle & self.first_column
            lows = pairs >> middle * self.width & self.first_row
            pairs |= highs * lows
        return pairs
