"""A condition on whole numbers and reals, such as an identity or an inequality."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import sympy

from graphs.errors import InputError, shown
from theorems.claim import Claim, Evidence, Inquiry, Rounds
from theorems.language.families import refuse_stray_letters
from theorems.language.proofs import AtValues, BySolver
from theorems.language.reading import condition
from theorems.language.statements import Arithmetic, Denial, IllPosed
from theorems.language.terms import TRUE, Comparison, Condition, OverLayers, letters_of
from theorems.language.values import UndefinedError, holds, latex, truth, value
from theorems.provers.points import Point, fails, shrunk, simplest_points, solved_points

FIRST_POINTS = 60  # tried before a proof is
ALL_POINTS = 4_000
SOLVER_SECONDS = 10


@dataclass(frozen=True)
class Holds(Claim):
    """``holds`` is true at all values of its letters that meet ``where``.

    Letters are whole numbers, of either sign, unless ``reals`` names them:

        Holds("powers-win", "2**k >= k**2", where="k >= 4")
        Holds("means", "x*y <= ((x + y)/2)**2", reals="x y")
    """

    holds: str | Condition
    where: str | Condition = "True"
    reals: str | Sequence[str] = ()

    @cached_property
    def _stated(self) -> Arithmetic:
        claimed, where = condition(self.holds), condition(self.where)
        if any(isinstance(part, OverLayers) for part in (*claimed.walk(), *where.walk())):
            raise InputError("prod runs over the layers of a family, and here there is none")
        refuse_stray_letters(where, _tied_letters(claimed, where))
        return Arithmetic(claimed, where, real_letters(self.reals, letters_of(claimed, where)))

    def statement(self) -> Arithmetic:
        return self._stated

    def words(self) -> str:
        stated = self._stated
        if self.text or not stated.holds.letters():
            return self.text or str(stated.holds)
        where = "" if stated.where == TRUE else f" whenever ${latex(stated.where)}$"
        return f"${latex(stated.holds)}${where}{self._ranges()}."

    def evidence(self, inquiry: Inquiry) -> Rounds:
        stated = self._stated
        yield self._first_failure(islice(simplest_points(stated), FIRST_POINTS))
        how = "by the solver" if stated.holds.letters() else "by exact evaluation"
        words = f"Shown {how}{self._ranges()}."
        if not any(holds(stated.where, p) for p in islice(simplest_points(stated), ALL_POINTS)):
            words += " No values that meet its condition were found, so it may say nothing."
        yield [Evidence(stated, BySolver(), words)]
        inquiry.account.tried += [
            "a proof by the solver and by induction",
            f"a counterexample among the {ALL_POINTS:,} simplest points, and from the solver",
        ]
        yield self._first_failure(islice(simplest_points(stated), FIRST_POINTS, ALL_POINTS))
        yield self._first_failure(solved_points(stated, inquiry.seconds_left(SOLVER_SECONDS)))

    def _ranges(self) -> str:
        stated = self._stated
        wholes = [
            name for name in letters_of(stated.holds, stated.where) if name not in stated.reals
        ]
        groups = {"whole": wholes, "real": stated.reals}
        parts = [f"all {kind} ${', '.join(group)}$" for kind, group in groups.items() if group]
        return f", for {' and '.join(parts)}" if parts else ""

    def _first_failure(self, points: Iterable[Point]) -> list[Evidence]:
        point = next((point for point in points if fails(self._stated, point)), None)
        return [] if point is None else [self._against(shrunk(self._stated, point))]

    def _against(self, point: Point) -> Evidence:
        stated = self._stated
        place = ", ".join(f"{letter} = {number}" for letter, number in point.items())
        place = f" at ${place}$" if place else ""
        try:
            truth(stated.holds, point)
        except UndefinedError as error:
            words = f"It has no meaning{place}: {error}."
            return Evidence(IllPosed(stated), AtValues(point), words)
        words = f"It fails{place}{_sides(stated.holds, point)}."
        return Evidence(Denial(stated), AtValues(point), words)


def real_letters(given: str | Sequence[str], letters: Sequence[str]) -> tuple[str, ...]:
    """The letters that a claim declares real, which must be among its own."""
    names = given.replace(",", " ").split() if isinstance(given, str) else map(str, given)
    reals = tuple(sorted(set(names)))
    for name in reals:
        if name not in letters:
            raise InputError(f"reals names {shown(name)}, which is in no formula")
    return reals


def _tied_letters(claimed: Condition, where: Condition) -> list[str]:
    """The claim's letters, and those that a chain of the conditions ties to them."""
    tied, groups = claimed.letters(), [part.letters() for part in where.conjuncts()]
    while joining := [group for group in groups if group & tied and group - tied]:
        tied = tied.union(*joining)
    return sorted(tied)


def _sides(claimed: Condition, point: Point) -> str:
    """The two sides of the first comparison that fails, for the reader."""
    match next(part for part in claimed.conjuncts() if not holds(part, point)):
        case Comparison((left, right)):
            one, other = value(left, point), value(right, point)
            if one == other:
                return ": the two sides are equal"
            if max(abs(one), abs(other)) < 10**30:
                return f": one side is ${sympy.latex(one)}$ and the other ${sympy.latex(other)}$"
    return ""
