"""Polynomial identities in a network's parameters, whose signs decide which patterns can occur.

Write each ReLU's sum as h - s, where h is its output and s is what it cut off. With the constant 1
and the inputs, these values solve one linear equation for each ReLU. The maximal minors of that
system are tied together in two ways. Any three products of a Grassmann-Pluecker relation sum to
zero. And by Cramer's rule, minors are the coefficients of the linear relations between the values.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import combinations, product
from operator import and_
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import mpq

from graphs.network import Free, Network, Value

Polynomial: TypeAlias = Any  # an element of one of sympy's sparse rings


class Summand(NamedTuple):
    """A number, times some ``factors``, times the absolute value of one ReLU's sum or of 1."""

    number: mpq
    factors: tuple[int, ...]
    relu: int | None = None


class Identity(NamedTuple):
    """Summands that add up to zero wherever the first ReLUs are on (1) and off (0) like this."""

    pattern: str
    summands: tuple[Summand, ...]


class Minors:
    """The system of one network, and its minors as products of a few irreducible ``factors``.

    Column 0 is the constant 1, and ReLU j has the columns 2j + 1 for h and 2j + 2 for s. Every
    minor also has the columns of the inputs, as many as are independent. The variables are the
    free parameters, but each ReLU has a bias of its own in place of the one that it was given.
    """

    def __init__(self, network: Network) -> None:
        from sympy import QQ
        from sympy.polys.rings import ring

        self.relus = len(network.indices("relu"))
        self.places = _places(network)
        self._ring, *symbols = ring([f"v{n}" for n in range(len(self.places))], QQ)
        self._rows = self._system(network, dict(zip(self.places, symbols, strict=True)))
        self._determinant = cache(self._expand)
        self.columns = range(2 * self.relus + 1)
        self._inputs = self._independent_inputs(len(network.indices("input")))
        self.size = self.relus - len(self._inputs)
        self.factors: list[Polynomial] = []
        minors = {
            chosen: self._determinant(chosen + self._inputs)
            for chosen in combinations(self.columns, self.size)
        }
        by_degree = sorted({minor.monic() for minor in minors.values() if minor}, key=_degree)
        factored = {minor: self._factored(minor) for minor in by_degree}
        self._minors = {
            chosen: Summand(mpq(minor.LC), factored[minor.monic()])
            for chosen, minor in minors.items()
            if minor
        }

    def of(self, common: Sequence[int], *more: int) -> Summand | None:
        """The minor with these columns, in this order, unless it is zero. Each part is sorted."""
        minor = self._minors.get(tuple(sorted((*common, *more))))
        swaps = sum(one > other for one in common for other in more)
        return minor and minor._replace(number=minor.number * (-1) ** swaps)

    def _system(
        self, network: Network, symbols: dict[Free | int, Polynomial]
    ) -> list[dict[int, Polynomial]]:
        """For each ReLU, its sum minus h plus s, by column. The inputs' columns come last."""

        def polynomial(value: Value) -> Polynomial:
            return symbols[value] if isinstance(value, Free) else self._ring(value)

        rows: list[dict[int, Polynomial]] = []
        forms: list[dict[int, Polynomial]] = []
        free_column = 2 * self.relus + 1
        for index, node in enumerate(network.nodes):
            form = {0: symbols[index] if node.kind == "relu" else polynomial(node.bias)}
            for source, weight in zip(node.sources, node.weights, strict=True):
                for column, entry in forms[source].items():
                    form[column] = form.get(column, 0) + polynomial(weight) * entry
            if node.kind == "input":
                form = {free_column: self._ring.one}
                free_column += 1
            elif node.kind == "relu":
                own = 2 * len(rows) + 1
                rows.append(form | {own: -self._ring.one, own + 1: self._ring.one})
                form = {own: self._ring.one}
            forms.append(form)
        return rows

    def _expand(self, columns: tuple[int, ...]) -> Polynomial:
        """The determinant of these columns in as many of the last rows."""
        if not columns:
            return self._ring.one
        row, total = self._rows[-len(columns)], self._ring.zero
        for place, column in enumerate(columns):
            if row.get(column):
                rest = self._determinant(columns[:place] + columns[place + 1 :])
                total += row[column] * rest * (-1) ** place
        return total

    def _independent_inputs(self, inputs: int) -> tuple[int, ...]:
        """The columns of some inputs that span those of all."""
        chosen: tuple[int, ...] = ()
        for column in range(len(self.columns), len(self.columns) + inputs):
            if len(chosen) < self.relus:
                units = combinations(self.columns[2::2], self.relus - len(chosen) - 1)
                if any(self._determinant((*some, *chosen, column)) for some in units):
                    chosen += (column,)
        return chosen

    def _factored(self, minor: Polynomial) -> tuple[int, ...]:
        """A monic polynomial as a product of the factors so far, and of one more if need be."""
        found = []
        degrees = minor.degrees()
        for number, factor in enumerate(self.factors):
            while all(a <= b for a, b in zip(_degrees(factor), degrees, strict=True)):
                quotient, remainder = minor.div(factor)
                if remainder:
                    break
                minor, degrees = quotient, quotient.degrees()
                found.append(number)
        if not minor.is_ground:
            found.append(len(self.factors))
            self.factors.append(minor)
        return tuple(found)


def _places(network: Network) -> dict[Free | int, tuple[int, int | None]]:
    """A node and a source, or none for the bias, of each variable. A ReLU stands for its bias."""
    places: dict[Free | int, tuple[int, int | None]] = {}
    for index, node in enumerate(network.nodes):
        if node.kind == "relu":
            places[index] = index, None
        elif isinstance(node.bias, Free):
            places[node.bias] = index, None
        for source, weight in zip(node.sources, node.weights, strict=True):
            if isinstance(weight, Free):
                places[weight] = index, source
    return places


def _degree(polynomial: Polynomial) -> tuple[int, list[tuple[int, ...]]]:
    return max(map(sum, polynomial)), sorted(polynomial)


@cache
def _degrees(polynomial: Polynomial) -> tuple[int, ...]:
    return tuple(polynomial.degrees())


def identities(minors: Minors) -> list[Identity]:
    """Those among the minors, and those that hold on a pattern, each once."""
    return list(dict.fromkeys([*_among_minors(minors), *_on_patterns(minors)]))


def _among_minors(minors: Minors) -> Iterator[Identity]:
    """[ab][cd] - [ac][bd] + [ad][bc] = 0, where all six minors have their other columns alike."""
    if minors.size < 2:
        return
    for common in combinations(minors.columns, minors.size - 2):
        others = [column for column in minors.columns if column not in common]
        pairs = {pair: minors.of(common, *pair) for pair in combinations(others, 2)}
        for a, b, c, d in combinations(others, 4):
            products = [(1, (a, b), (c, d)), (-1, (a, c), (b, d)), (1, (a, d), (b, c))]
            summands = [
                Summand(sign * one.number * other.number, one.factors + other.factors)
                for sign, first, second in products
                if (one := pairs[first]) and (other := pairs[second])
            ]
            if len({tuple(sorted(each.factors)) for each in summands}) > 1:
                yield _reduced(summands, "")


def _on_patterns(minors: Minors) -> Iterator[Identity]:
    """The linear relations between the values that a pattern makes positive."""
    if minors.size < 1:
        return
    for pattern in map("".join, product("01", repeat=minors.relus)):
        positive = [0, *(2 * j + 2 - int(state) for j, state in enumerate(pattern))]
        for common in combinations(positive, minors.size - 1):
            summands = [
                minor._replace(relu=(column - 1) // 2 if column else None)
                for column in positive
                if column not in common and (minor := minors.of(common, column))
            ]
            if summands:
                last = max(each.relu or 0 for each in summands)
                yield _reduced(summands, pattern[: last + 1])


def _reduced(summands: list[Summand], pattern: str) -> Identity:
    """The identity without the factors that all its summands have, in a standard form."""
    shared = reduce(and_, (Counter(each.factors) for each in summands))
    rest = [
        each._replace(factors=tuple(sorted((Counter(each.factors) - shared).elements())))
        for each in summands
    ]
    rest.sort(key=lambda each: (each.factors, -1 if each.relu is None else each.relu))
    unit = rest[0].number
    return Identity(pattern, tuple(each._replace(number=each.number / unit) for each in rest))
