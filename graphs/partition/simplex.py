"""Strict feasibility and maxima, by the exact simplex method with bounded variables."""

from collections.abc import Sequence

import numpy as np
from gmpy2 import mpq

from graphs.partition.arrays import Array
from graphs.partition.budget import Budget
from graphs.rationals import ONE, ZERO, Interval


def find_point(
    forms: Sequence[Array],
    bounds: Sequence[Interval],
    budget: Budget,
    start: Sequence[mpq] | None = None,
) -> list[mpq] | None:
    """A point within the bounds where every form is positive, or None if there is none."""
    point = list(map(_point_in, bounds) if start is None else start)
    if not forms:
        return point
    rows = np.array([form / mpq(abs(form).max() or 1) for form in forms])
    tableau = _Tableau(rows, np.full(len(rows), ONE, dtype=object), bounds, point, ONE)
    while tableau.margin <= 0:
        if not tableau.improve(budget):
            return None
    return tableau.values[: len(point)]


def inner_point(forms: Sequence[Array], bounds: Sequence[Interval], budget: Budget) -> list[mpq]:
    """As `find_point` if there is a point, and off the ends of each interval that is not flat."""
    found = find_point(forms, bounds, budget)
    assert found is not None
    point, middle = (np.array([*p, ONE], dtype=object) for p in (found, map(_point_in, bounds)))
    share = ONE / 2
    for form in forms:
        here, there = form @ point, form @ middle
        while here + share * (there - here) <= 0:
            share /= 2
    return list(point + share * (middle - point))[:-1]


def maximum(
    objective: Array, forms: Sequence[Array], bounds: Sequence[Interval], budget: Budget
) -> tuple[mpq, list[mpq]] | None:
    """The largest value where no form is negative, and a point with it. None if it is unbounded.

    The forms must all be positive somewhere within the bounds.
    """
    start = find_point(forms, bounds, budget)
    assert start is not None
    shares = np.array([ONE, *[ZERO] * len(forms)], dtype=object)
    tableau = _Tableau(np.array([objective, *forms]) * ONE, shares, bounds, start, None)
    try:
        while tableau.improve(budget):
            pass
    except _UnboundedError:
        return None
    return tableau.margin, tableau.values[: len(start)]


def _point_in(ends: Interval) -> mpq:
    low, high = ends
    if low is None:
        return ZERO if high is None else high - 1
    return low + 1 if high is None else (low + high) / 2


class _UnboundedError(Exception):
    """Nothing stops the margin."""


class _Tableau:
    """Maximise a margin, up to ``cap``, such that no form is below its share of it: 1 or 0.

    The variables are the coordinates, the margin, and each form's excess over its share. A row
    gives the rates of a basic variable against the others; the last row gives those of the margin.
    """

    def __init__(
        self,
        forms: Array,
        shares: Array,
        bounds: Sequence[Interval],
        point: list[mpq],
        cap: "mpq | None",
    ) -> None:
        count, size = len(forms), len(point)
        at_point = forms @ np.array([*point, ONE], dtype=object)
        least = at_point[shares != 0].min()
        self.values: list[mpq] = [*point, least, *(at_point - least * shares)]
        self._bounds = [*bounds, (None, cap), *[(ZERO, None)] * count]
        self._outside = list(range(size + 1))
        self._basic = list(range(size + 1, size + 1 + count))
        self._rates = np.vstack([forms, [ZERO] * size + [ONE]])
        self._rates[:-1, -1] = -shares
        self._stalled = False

    @property
    def margin(self) -> mpq:
        return self.values[len(self._outside) - 1]

    def improve(self, budget: Budget) -> bool:
        """Move variables to their bounds until the basis changes, unless none raises the margin."""
        gains = self._rates[-1].tolist()
        columns = [
            column
            for column, (variable, gain) in enumerate(zip(self._outside, gains, strict=True))
            if gain and self.values[variable] != self._bounds[variable][gain > 0]
        ]
        if self._stalled:  # Bland's rule, which cannot cycle
            columns.sort(key=self._outside.__getitem__)
        else:
            columns.sort(key=lambda column: -abs(gains[column]))
        for column in columns:
            budget.check()
            leaving = self._move(column, 1 if gains[column] > 0 else -1)
            if leaving != self._outside[column]:
                self._pivot(self._basic.index(leaving), column)
                break
        return bool(columns)

    def _move(self, column: int, sign: int) -> int:
        """Move a variable as far as it can go, and give the variable that stops it."""
        moving = dict(zip(self._basic, (sign * self._rates[:-1, column]).tolist(), strict=True))
        moving[self._outside[column]] = sign
        stops = [
            ((end - self.values[variable]) / rate, variable)
            for variable, rate in moving.items()
            if rate and (end := self._bounds[variable][rate > 0]) is not None
        ]
        if not stops:
            raise _UnboundedError
        distance, leaving = min(stops)
        for variable, rate in moving.items():
            self.values[variable] += rate * distance
        self._stalled = distance == 0
        return leaving

    def _pivot(self, row: int, column: int) -> None:
        rates = self._rates
        factors, solved = rates[:, column].copy(), rates[row] / -rates[row, column]
        solved[column] = 1 / factors[row]
        rates[:, column] = ZERO
        rates += np.outer(factors, solved)
        rates[row] = solved
        self._basic[row], self._outside[column] = self._outside[column], self._basic[row]
