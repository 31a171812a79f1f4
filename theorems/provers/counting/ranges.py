"""The range of a claim: a family, a condition on its letters, and its smallest members."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from graphs.architecture import Architecture
from graphs.errors import InputError
from theorems.claim import Json
from theorems.language.families import Family, candidates
from theorems.language.formulas import UndefinedError, Values, value
from theorems.maxima.problem import stating
from theorems.provers.bounds import piece_bound

LARGEST_MEMBER = 400  # neurons


class Member(NamedTuple):
    """One architecture of a family, and the values of the letters that give it."""

    values: Values
    architecture: Architecture


class Flaw(NamedTuple):
    """Values that a claim covers, at which it has no meaning."""

    values: Values
    reason: str


@dataclass(frozen=True)
class Range:
    """All members of ``family`` that meet ``where``. Each ``formula`` must have a value there."""

    family: Family
    where: str
    formulas: tuple[str, ...] = ()

    @cached_property
    def _listed(self) -> tuple[list[Member], list[Flaw]]:
        members, flaws = [], []
        for values in candidates(self.family, self.where):
            try:
                for formula in self.formulas:
                    value(formula, values)
                members.append(Member(values, self.family.at(values)))
            except UndefinedError as error:
                flaws.append(Flaw(values, str(error)))
            except InputError:
                continue  # too large to list
        members.sort(key=lambda member: sum(member.architecture.widths))
        small = [member for member in members if sum(member.architecture.widths) <= LARGEST_MEMBER]
        return small or members[:1], flaws

    @property
    def members(self) -> list[Member]:
        """The small members, fewest neurons first."""
        return self._listed[0]

    @property
    def flaws(self) -> list[Flaw]:
        """The small values at which a size or a formula has no meaning."""
        return self._listed[1]

    def statement(self, kind: str, pieces: str) -> Json:
        """A count for every member."""
        where = {} if self.where == "True" else {"where": self.where}
        return {"kind": kind, "architecture": str(self.family), "pieces": pieces, **where}


@cache
def graph_bound(architecture: Architecture) -> int:
    """The bound on pieces that counting forms gives."""
    return piece_bound(architecture.network())


def about(architecture: Architecture, kind: str, pieces: int, proof: Json) -> Json:
    """A theorem on one architecture."""
    return stating(str(architecture), kind, pieces, proof)


def by_architecture(theorems: list[Json], kind: str) -> dict[Architecture, Json]:
    """Those of one kind that give a whole number for one named architecture."""
    return {
        Architecture.parse(statement["architecture"]): theorem
        for theorem in theorems
        if (statement := theorem["statement"])["kind"] == kind
        and isinstance(statement["architecture"], str)
        and "where" not in statement
        and str(statement["pieces"]).isdigit()
    }
