"""Separations by pieces: a function with more than the rival's bound. Inclusions refute them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from graphs.errors import InputError
from theorems.claim import Account, Evidence, Inquiry
from theorems.language.families import Family
from theorems.language.proofs import Counterexample, Proof, Steps, Theorem
from theorems.language.statements import (
    Count,
    CountKind,
    Denial,
    Inclusion,
    Separation,
    Statement,
    Universality,
)
from theorems.language.terms import ONE, TRUE, Term, term
from theorems.language.values import folded, holds, latex, value, values_text
from theorems.provers.approximation.teeth import few_enough
from theorems.provers.counting import lower, upper
from theorems.provers.counting.goals import counted_by
from theorems.provers.counting.ranges import Range
from theorems.provers.counting.searched import searched_bound
from theorems.provers.inclusions.including import Including, universal_arguments

Citation: TypeAlias = Theorem[Statement]

SECONDS_FOR_A_BOUND = 10
SIZES_INCLUDED = 60  # at which an inclusion is sought


@dataclass(frozen=True)
class TooManyPieces(Proof):
    """The ``members`` compute one function, which has more pieces than the rival's ``bound``.

    On the whole line, ``ceiling`` bounds the function's pieces for the members that are universal.
    """

    RULE = "separation"
    members: Sequence[Citation]
    bound: Citation
    ceiling: Citation | None = None
    steps: Steps = ()


def _pieces(construction: Theorem[Count]) -> Term:
    """A sawtooth has a level foot beside its laps."""
    return counted_by(construction) + int(construction.statement.kind == "sawtooth")


@dataclass(frozen=True)
class Separating:
    """The provers of one separation. The range of the ``rival`` has the letters of both sides."""

    stated: Separation
    within: Sequence[Range]
    rival: Range
    inquiry: Inquiry

    @cached_property
    def least_bound(self) -> Theorem[Count]:
        """The best bound on the rival's pieces. One that has no letters is searched."""
        *_, sharpest = (bound.theorem for bound in upper.bounds(self.rival))
        seconds = self.inquiry.seconds_left(SECONDS_FOR_A_BOUND)
        if self.rival.family.letters() or not seconds:
            return sharpest
        searched = searched_bound(self.rival.family.at({}), seconds)
        return min(sharpest, searched, key=lambda bound: value(counted_by(bound), {}))

    @cached_property
    def bounds(self) -> list[Theorem[Count]]:
        """Bounds on the rival's pieces. The last has no sums, for the sake of logarithms."""
        plain, rounded = (upper.by_forms(self.rival, rounded=each) for each in (False, True))
        found = (plain.theorem, self.least_bound, rounded.theorem)
        return [*{counted_by(bound): bound for bound in found}.values()]

    def constructions(self) -> Iterator[Theorem[Count]]:
        """Networks of the first family with many pieces.

        The shortest formulas come first, since the solver may spend long on the others.
        """
        scope, kinds = self.within[0], list[CountKind](["attains", "sawtooth"])
        kinds = kinds[1:] if self.stated.sawtooth or self.stated.error else kinds
        plain = [bound for kind in kinds for bound in lower.bounds(scope, kind, search=False)]
        plain.sort(key=lambda bound: len([*bound.pieces.walk()]))
        yield from (bound.theorem for bound in plain)
        if "attains" in kinds:
            found = lower.bounds(scope, "attains")
            yield from (bound.theorem for bound in found if bound not in plain)

    def needed(self, bound: Theorem[Count]) -> Term | None:
        """The pieces that would do, in the letters that the function may depend on."""
        pieces, own = counted_by(bound) + 1, self.within[0].letters
        if pieces.letters() <= set(own):
            return folded(pieces)
        if own or not self.rival.members:
            return None
        return term(int(max(value(pieces, values) for values, _ in self.rival.members)))

    def beaten_by(self, construction: Theorem[Count]) -> list[Theorem[Count]]:
        """The bounds that the construction exceeds at each small size."""

        def is_beaten(bound: Theorem[Count]) -> bool:
            too_few = _pieces(construction) <= counted_by(bound)
            return not any(holds(too_few, values) for values, _ in self.rival.members)

        return [*filter(is_beaten, self.bounds)]

    def members(self, construction: Theorem[Count]) -> list[Citation | None]:
        """That each family computes the function: as the same sawtooth, or as any function."""
        return [construction, *(self._sharing(scope, construction) for scope in self.within[1:])]

    def _sharing(self, scope: Range, construction: Theorem[Count]) -> Citation | None:
        line = self.stated.domain == "line"
        if construction.statement.kind == "sawtooth" and not line:
            for bound in lower.bounds(scope, "sawtooth"):
                same = bound.pieces.equals(counted_by(construction))
                if all(holds(same, values) for values, _ in scope.members):
                    return bound.theorem
        pieces = counted_by(upper.derived(self.within[0])) if line else _pieces(construction)
        stated = Universality(scope.family, pieces, scope.where, "line" if line else None)
        return next((Theorem(stated, each.proof) for each in universal_arguments(stated)), None)

    def offered(self, members: Sequence[Citation | None], bound: Citation | None) -> list[Evidence]:
        """The proof from these theorems, if none is missing."""
        found = [member for member in members if member]
        if not bound or len(found) < len(members):
            return []
        needs_ceiling = self.stated.domain == "line" and self.within[1:]
        ceiling = upper.derived(self.within[0]) if needs_ceiling else None
        words = _words(found[0], bound, self.rival.family)
        proof = TooManyPieces(found, bound, ceiling)
        if self.stated.error is None:
            return [Evidence(self.stated, proof, words)]
        words += " So it is a line on most teeth, and misses each of those."
        laps, pieces = _formula(found[0]), _formula(bound)
        helps = few_enough(pieces, laps / 2, self.stated.error, self.stated.norm)
        return [Evidence(self.stated, replace(proof, steps=steps), words) for steps in helps]

    def refutation(self) -> list[Evidence]:
        """The first size at which the rival computes every function of the first family."""
        quiet = replace(self.inquiry, account=Account())
        for values, rival in self.rival.members[:SIZES_INCLUDED]:
            if not self.inquiry.seconds_left():
                self.inquiry.account.ran_out_of_time = True
                break
            with suppress(InputError):
                inner = self.within[0].family.at(values)
                stated = Inclusion(Family.of(inner), Family.of(rival), TRUE)
                for proof, words, _ in Including(stated, quiet).arguments(search=False):
                    if quiet.accepts(lemma := Theorem(stated, proof)):
                        opening = f"At {values_text(values)}," if values else "In fact"
                        words = f"{opening} {rival} computes all that {inner} does. {words}"
                        return [Evidence(Denial(self.stated), Counterexample(values, lemma), words)]
        return []


def _formula(citation: Citation) -> Term:
    """The count of a lemma, where it is cited."""
    stated = citation.statement
    if not isinstance(stated, Count):
        return ONE
    return stated.family.specialised(citation.at).with_powers(stated.pieces.at(citation.at))


def _count(citation: Citation) -> str:
    return f"${latex(_formula(citation))}$" if isinstance(citation.statement, Count) else "some"


def _words(member: Citation, bound: Citation, rival: Family) -> str:
    sawtooth = isinstance(member.statement, Count) and member.statement.kind == "sawtooth"
    unit = "pieces" if rival.inputs == ONE else "linear regions"
    built = "is a sawtooth of {} laps and a level foot" if sawtooth else f"has {{}} {unit}"
    return (
        f"The function {built.format(_count(member))}. A network of {rival} has at most "
        f"{_count(bound)} {unit}, which is fewer at every size that is ruled out."
    )
