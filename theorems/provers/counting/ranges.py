"""The range of a claim: a family, a condition on its letters, and its smallest members."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from graphs.architecture import Architecture
from graphs.errors import InputError
from theorems.language.families import Family, varies
from theorems.language.proofs import Forms, Theorem
from theorems.language.statements import Count, CountKind
from theorems.language.terms import (
    ONE,
    TRUE,
    Condition,
    Letter,
    Number,
    Numeric,
    Term,
    all_of,
    letters_of,
)
from theorems.language.values import UndefinedError, Values, each_layer, folded, holds, value
from theorems.provers.bounds import piece_bound

LARGEST_MEMBER = 400  # neurons
LARGEST_CONSTANT = 9_999  # in a condition, near which sizes are listed

# How far each letter runs when sizes are listed, by the number of letters.
_REACH = {0: 0, 1: 64, 2: 12, 3: 5, 4: 3, 5: 2, 6: 2}

# Multiples of 12 keep the usual conditions on remainders.
_SPREAD, MOST_SPREAD = (2, 3, 7, 12), 4  # values of a letter, and letters
_DISTANT_STEPS = [12 * 2**doublings for doublings in range(13)]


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
    where: Condition
    formulas: tuple[Term, ...] = ()
    wider: Range | None = field(default=None, compare=False)  # whose members need only be sifted

    @cached_property
    def _listed(self) -> tuple[list[Member], list[Flaw]]:
        if self.wider and (kept := [m for m in self.wider.members if holds(self.where, m.values)]):
            return kept, []
        members, flaws = list[Member](), list[Flaw]()
        for values in candidates(self.family, self.where):
            try:
                for formula in self.formulas:
                    value(formula, values)
                if not (members and is_deep(self.family, values)):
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

    def statement(self, kind: CountKind, pieces: Term) -> Count:
        """A count for every member."""
        return Count(kind, self.family, pieces, self.where)

    def at(self, formulas: Mapping[str, Numeric]) -> Range:
        """The range with these formulas in place of some of its letters."""
        bare = (size >= 1 for size in self.family.sizes if isinstance(size, Letter))
        parts = all_of([self.where, *bare]).at(formulas).conjuncts()
        where = all_of(folded(part) for part in parts if part.letters() or not holds(part, {}))
        terms = tuple(folded(formula.at(formulas)) for formula in self.formulas)
        return Range(self.family.specialised(formulas), where, terms)

    def also(self, condition: Condition) -> Range:
        """The members that meet one more condition."""
        return replace(self, where=self.where & condition, wider=self)

    def values_of(self, size: Term) -> list[int]:
        """The values that a whole-number formula takes in the small members, in order."""
        rows = (row for values, _ in self.members for row in each_layer(values) or [values])
        return sorted({int(value(size, row)) for row in rows})

    def distant_values(self) -> Iterator[Values]:
        """Values beyond the small members: each letter by itself, and all, in growing steps."""
        if not self.members or varies(*self.family.sizes):
            return
        first = {name: int(value(Letter(name), self.members[0].values)) for name in self.letters}
        yield from self.spread_values()
        groups = dict.fromkeys([*((name,) for name in first), tuple(first)])
        for step, group, others in product(_DISTANT_STEPS, groups, (0, 4, 12)):
            values = {name: n + (step if name in group else others) for name, n in first.items()}
            if (group != tuple(first) or (group and not others)) and holds(self.where, values):
                yield values

    def spread_values(self) -> list[Values]:
        """Values with several inputs, which lie further apart than those of the small members."""
        names = self.letters
        if self.family.inputs == ONE or varies(*self.family.sizes) or len(names) > MOST_SPREAD:
            return []
        rows = sorted(product(_SPREAD, repeat=len(names)), key=sum)
        spread: list[Values] = [dict(zip(names, row, strict=True)) for row in rows]
        covered = (each for each in spread if holds(self.where, each))
        return [each for each in covered if value(self.family.inputs, each) in (2, 3)]

    @property
    def letters(self) -> list[str]:
        """The letters of its sizes and of its condition."""
        return letters_of(self.where, *self.family.sizes)


def is_deep(family: Family, values: Values) -> bool:
    """Whether a member has so many layers that it is not worth building."""
    depth = value(family.depth, values)
    return bool(depth.is_Integer and depth > LARGEST_MEMBER)


def candidates(family: Family, where: Condition) -> Iterator[Values]:
    """Small values of the letters that meet the condition, and those near its constants."""
    names = letters_of(where, *family.sizes)
    lists = [name for name in names if varies(Letter(name))]
    fixed = [name for name in names if name not in lists]
    constants = {part.value for part in where.walk() if isinstance(part, Number)}
    near = {n + step for n in constants if n <= LARGEST_CONSTANT for step in (-1, 0, 1, 2)}
    span = sorted({*range(_REACH.get(len(names), 1) + 1), *sorted(near)[-8:]} - {-1})
    positive = [n for n in span if n > 0]
    for numbers in product(*(positive if Letter(name) in family.sizes else span for name in fixed)):
        base: Values = dict(zip(fixed, numbers, strict=True))
        for sequences in _sequences(family, base, lists, positive):
            if holds(where, values := {**base, **sequences}):
                yield values


def _sequences(family: Family, base: Values, names: list[str], span: list[int]) -> Iterator[Values]:
    """Lists for the varying letters: all short ones of small numbers, and constant ones."""
    if not names:
        yield {}
        return
    repeats = value(family.repeats, base)
    if repeats not in range(1, 5):
        return
    rows = list(product(span, repeat=len(names)))
    chosen = {(row,) * repeats for row in rows}
    if len(rows) ** repeats <= 50:
        chosen |= set(product(rows, repeat=repeats))
    for layers in sorted(chosen):
        yield {name: [row[place] for row in layers] for place, name in enumerate(names)}


@cache
def graph_bound(architecture: Architecture) -> int:
    """The bound on pieces that counting forms gives."""
    return piece_bound(architecture.network())


def bound_from_graph(architecture: Architecture) -> Theorem[Count]:
    """That bound as a theorem."""
    return Theorem(Count.of("at-most", architecture, graph_bound(architecture)), Forms())


def by_architecture(
    theorems: Iterable[Theorem[Count]], kind: CountKind
) -> dict[Architecture, Theorem[Count]]:
    """Those of one kind that give a whole number for one named architecture, with no condition."""
    found: dict[Architecture, Theorem[Count]] = {}
    for theorem in theorems:
        family, pieces = theorem.statement.architecture, theorem.statement.pieces
        is_plain = theorem.statement == Count(kind, family, pieces, TRUE)
        if is_plain and isinstance(family, Family) and isinstance(pieces, Number):
            found |= {} if family.letters() else {family.at({}): theorem}
    return found
