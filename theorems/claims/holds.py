"""A condition on whole numbers and reals, such as an identity or an inequality."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice

import sympy

from graphs.errors import InputError, located, shown
from theorems.claim import Claim, Evidence, Json, Lemmas, denial
from theorems.language import formulas
from theorems.language.formulas import TooLargeError, UndefinedError

Point = dict[str, Fraction]

FIRST_POINTS = 60  # tried before a proof is
ALL_POINTS = 4_000
MAX_MISSES = 2_000  # values of one letter that its own conditions may reject


@dataclass(frozen=True)
class Holds(Claim):
    """``holds`` is true at all values of its letters that meet ``where``.

    Letters are whole numbers, of either sign, unless ``reals`` names them:

        Holds("powers-win", "2**k >= k**2", where="k >= 4")
        Holds("means", "x*y <= ((x + y)/2)**2", reals="x y")
    """

    holds: str
    where: str = "True"
    reals: str | Sequence[str] = ()

    def __post_init__(self) -> None:
        with located(f"claim {shown(self.id)}"):
            for name in ("holds", "where"):
                plain = formulas.normalise(getattr(self, name), condition=True)
                object.__setattr__(self, name, plain)
            if re.search(r"\bprod\(", self.holds + " " + self.where):
                raise InputError("prod runs over the layers of a family, and here there is none")
            given = self.reals
            reals = given.replace(",", " ").split() if isinstance(given, str) else map(str, given)
            object.__setattr__(self, "reals", tuple(sorted(set(reals))))
            for letter in self.reals:
                if letter not in formulas.letters(self.holds, self.where):
                    raise InputError(f"reals names {shown(letter)}, which is in no formula")

    def statement(self) -> Json:
        parts = {"holds": self.holds, "where": self.where, "reals": list(self.reals)}
        return {"kind": "arithmetic", **parts}

    def words(self) -> str:
        if self.text or not self._letters():
            return self.text or self.holds
        where = "" if self.where == "True" else f" whenever ${formulas.latex(self.where)}$"
        return f"${formulas.latex(self.holds)}${where}{self._ranges()}."

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        yield self._first_failure(islice(self._points(), FIRST_POINTS))
        how = "by the solver" if self._letters() else "by exact evaluation"
        words = f"Shown {how}{self._ranges()}."
        if not any(_meets(self.where, point) for point in islice(self._points(), ALL_POINTS)):
            words += " No values that meet its condition were found, so it may say nothing."
        yield [Evidence(self.statement(), {"rule": "arithmetic"}, words)]
        yield self._first_failure(islice(self._points(), FIRST_POINTS, ALL_POINTS))

    def _letters(self) -> list[str]:
        return formulas.letters(self.holds, self.where)

    def _ranges(self) -> str:
        wholes = [letter for letter in self._letters() if letter not in self.reals]
        groups = {"whole": wholes, "real": self.reals}
        parts = [f"all {kind} ${', '.join(group)}$" for kind, group in groups.items() if group]
        return f", for {' and '.join(parts)}" if parts else ""

    def _points(self) -> Iterator[Point]:
        """Points from the simplest up: by the sum of each value's place in its letter's order."""
        letters = self._letters()
        sources = [self._candidates(letter) for letter in letters]
        columns: list[list[Fraction]] = [[] for _ in letters]
        for total in count():
            for column, source in zip(columns, sources, strict=True):
                column.extend(islice(source, 1))
            if not all(columns) or total > sum(len(column) - 1 for column in columns):
                return
            for values in _with_places_summing_to(total, columns):
                yield dict(zip(letters, values, strict=True))

    def _candidates(self, letter: str) -> Iterator[Fraction]:
        """The letter's values that pass those parts of ``where`` in which it stands alone."""
        parts = [part for part in _conjuncts(self.where) if formulas.letters(part) == [letter]]
        misses = 0
        for value in _simplest_first(_constants(self.holds, self.where), letter in self.reals):
            if all(_meets(part, {letter: value}) for part in parts):
                yield value
            elif (misses := misses + 1) > MAX_MISSES:
                return

    def _fails(self, point: Point) -> bool:
        """Whether the claim covers the point, and is false or has no value there."""
        try:
            return _meets(self.where, point) and formulas.value(self.holds, point) == sympy.false
        except InputError as error:
            return isinstance(error, UndefinedError)

    def _shrunk(self, point: Point) -> Point:
        """A failing point with each whole value moved towards 0, by bisection."""
        for letter in sorted(point.keys() - set(self.reals)):
            near = Fraction(0)
            while abs(point[letter] - near) > 1:
                trial = {**point, letter: Fraction((point[letter] + near) // 2)}
                point, near = (trial, near) if self._fails(trial) else (point, trial[letter])
        return point

    def _first_failure(self, points: Iterator[Point]) -> list[Evidence]:
        point = next(filter(self._fails, points), None)
        return [] if point is None else [self._against(self._shrunk(point))]

    def _against(self, point: Point) -> Evidence:
        values = {letter: str(value) for letter, value in point.items()}
        place = ", ".join(f"{letter} = {value}" for letter, value in values.items())
        place = f" at ${place}$" if place else ""
        try:
            formulas.value(self.holds, point)
        except UndefinedError as error:
            statement = {"kind": "ill-posed", "of": self.statement()}
            proof = {"rule": "meaningless", "values": values}
            return Evidence(statement, proof, f"It has no meaning{place}: {error}.")
        words = f"It fails{place}{_sides(self.holds, point)}."
        return Evidence(
            denial(self.statement()), {"rule": "counterexample", "values": values}, words
        )


def _meets(condition: str, point: Point) -> bool:
    with suppress(UndefinedError, TooLargeError):
        return bool(formulas.value(condition, point) == sympy.true)
    return False


def _conjuncts(condition: str) -> list[str]:
    match ast.parse(condition, mode="eval").body:
        case ast.BoolOp(ast.And(), parts):
            return [text for part in parts for text in _conjuncts(ast.unparse(part))]
    return [condition]


def _constants(*texts: str) -> list[Fraction]:
    """The rational values of the formulas' parts without letters. A claim may turn at these."""
    found = set()
    for node in (node for text in texts for node in ast.walk(ast.parse(text, mode="eval"))):
        if isinstance(node, ast.Constant | ast.BinOp) and not formulas.letters(ast.unparse(node)):
            with suppress(InputError):
                if (value := formulas.value(ast.unparse(node), {})) in sympy.Rationals:
                    found.add(abs(Fraction(value.p, value.q)))
    return sorted(found)


def _simplest_first(constants: list[Fraction], real: bool) -> Iterator[Fraction]:
    """Numbers by their height, of both signs. After the first few, also those near constants."""
    seen = set()
    for height in count():
        sizes = [Fraction(height)]
        if real:
            sizes += [Fraction(part, height) for part in range(1, height)]
            sizes += [Fraction(height, part) for part in range(2, height)]
        if height >= (4 if real else 32):
            step = Fraction(1, 2**height) if real and height < 64 else height % 32
            sizes += [constant + sign * step for constant in constants for sign in (-1, 1)]
            sizes += constants
        for value in (sign * size for size in sizes for sign in (1, -1)):
            if value not in seen and (real or value.denominator == 1):
                seen.add(value)
                yield value


def _with_places_summing_to(total: int, columns: list[list[Fraction]]) -> Iterator[list[Fraction]]:
    """One value of each column, in every way that their places add up to the total."""
    if not columns:
        yield []
        return
    first, *rest = columns
    least = max(0, total - sum(len(column) - 1 for column in rest))
    for place in range(least, min(total + 1, len(first))):
        for others in _with_places_summing_to(total - place, rest):
            yield [first[place], *others]


def _sides(condition: str, point: Point) -> str:
    """The two sides of the first comparison that fails, for the reader."""
    failed = next(part for part in _conjuncts(condition) if not _meets(part, point))
    match ast.parse(failed, mode="eval").body:
        case ast.Compare(left, [_], [right]):
            one, other = (formulas.value(ast.unparse(side), point) for side in (left, right))
            if one == other:
                return ": the two sides are equal"
            if max(abs(one), abs(other)) < 10**30:
                return f": one side is ${sympy.latex(one)}$ and the other ${sympy.latex(other)}$"
    return ""
