"""Claims that some architectures compute a function which another cannot."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from graphs.errors import InputError
from theorems.claim import Claim, Evidence, Inquiry, Rounds
from theorems.claims import regions
from theorems.language.families import Family, full_condition, refuse_stray_letters
from theorems.language.proofs import Proof, Theorem
from theorems.language.reading import condition, formula
from theorems.language.statements import Count, Separation, Statement
from theorems.language.terms import ONE, TRUE, Condition, Letter, Term, all_of, letters_of
from theorems.language.values import latex
from theorems.provers.counting import lower, outcomes, upper
from theorems.provers.counting.ranges import Range

Citation = Theorem[Statement]


class Use(NamedTuple):
    """Another claim, read with formulas for its letters."""

    claim: Claim
    at: Mapping[str, str | int | Term]

    def citation(self, inquiry: Inquiry) -> Citation | None:
        """The claim's theorem at these formulas, if it was proved."""
        lemma = inquiry.lemma_of(self.claim)
        at = {letter: formula(given) for letter, given in self.at.items()}
        return lemma.cited(at) if lemma else None


@dataclass(frozen=True)
class TooManyPieces(Proof):
    """The ``members`` compute one function, which has more pieces than the rival's ``bound``.

    On the whole line, ``ceiling`` bounds the function's pieces for the members that are universal.
    """

    RULE = "separation"
    members: Sequence[Citation]
    bound: Citation
    ceiling: Citation | None = None


@dataclass(frozen=True)
class Separates(Claim):
    """For all values in ``where``, one function is computed ``within`` and not ``outside``.

    ``within`` is a family, or several that all compute the function. ``outside`` may have letters
    of its own, and stands for all its members that meet ``when``. The function lives on the whole
    ``"line"`` or on an ``"interval"``. The proof is a construction, a bound and arithmetic: give
    a claim for each family within as ``members``, and one as ``bound``, or let them be derived.
    """

    within: str | Sequence[str]
    outside: str
    where: str | Condition | None = None
    when: str | Condition | None = None
    _: KW_ONLY
    domain: Literal["line", "interval"] = "line"
    sawtooth: str | Term | None = None
    members: Sequence[Use] = ()
    bound: Use | None = None

    def check(self) -> None:
        used = [use.claim for use in (*self.members, self.bound) if use]
        cited = {claim.id: claim for claim in (*self.rests_on, *used)}
        object.__setattr__(self, "rests_on", tuple(cited.values()))
        if self.domain not in ("line", "interval"):
            raise InputError('the domain is "line" or "interval"')
        self.statement()

    @cached_property
    def _laps(self) -> Term | None:
        return None if self.sawtooth is None else formula(self.sawtooth)

    @cached_property
    def _ranges(self) -> tuple[list[Range], Range]:
        texts = [self.within] if isinstance(self.within, str) else self.within
        if not texts:
            raise InputError("within names no family")
        families, rival = [Family.parse(text) for text in texts], Family.parse(self.outside)
        where, when = condition(self.where), condition(self.when)
        used = letters_of(self._laps, *(size for each in (*families, rival) for size in each.sizes))
        refuse_stray_letters(where, sorted({*used, *when.letters()}))
        refuse_stray_letters(when, sorted({*used, *where.letters()}))
        where = full_condition(where, families, *map(Letter, where.letters()))
        both = all_of([where, when])
        both = full_condition(both, [rival], *map(Letter, both.letters()))
        return [Range(family, where) for family in families], Range(rival, both)

    def statement(self) -> Separation:
        within, rival = self._ranges
        families = tuple(scope.family for scope in within)
        where = within[0].where
        return Separation(families, rival.family, self.domain, where, rival.where, self._laps)

    def words(self) -> str:
        within, rival = self._ranges
        names = " and ".join(str(scope.family) for scope in within)
        when = "" if rival.where == TRUE else f", whenever ${latex(rival.where)}$"
        return self.text or f"Some function of {names} is no function of {rival.family}{when}."

    def _constructions(self, inquiry: Inquiry) -> Iterator[Sequence[Citation | None]]:
        if self.members:
            yield [use.citation(inquiry) for use in self.members]
            return
        for kind in ("attains", "sawtooth"):
            each = (lower.bounds(scope, kind) for scope in self._ranges[0])
            for bounds in zip(*each, strict=False):
                yield [bound.theorem for bound in bounds]

    def evidence(self, inquiry: Inquiry) -> Rounds:
        within, rival = self._ranges
        yield outcomes.ill_posed(self.statement(), [flaw for s in within for flaw in s.flaws])
        inquiry.account.tried.append("a construction with more pieces than the rival's bound")
        if rival.family.inputs != ONE and not self.members and not self.bound:
            for built, most in regions.separating(within[0], rival, inquiry):
                words = _words(built, most, rival.family)
                yield [Evidence(self.statement(), TooManyPieces([built], most), words)]
            return
        bound = self.bound.citation(inquiry) if self.bound else upper.derived(rival)
        ceiling = upper.derived(within[0]) if self.domain == "line" and within[1:] else None
        for found in self._constructions(inquiry):
            if bound and all(found):
                members = list(filter(None, found))
                words = _words(members[0], bound, rival.family)
                yield [Evidence(self.statement(), TooManyPieces(members, bound, ceiling), words)]


def _count(citation: Citation) -> str:
    stated = citation.statement
    if not isinstance(stated, Count):
        return "some"
    family = stated.family.specialised(citation.at)
    return f"${latex(family.with_powers(stated.pieces.at(citation.at)))}$"


def _words(member: Citation, bound: Citation, rival: Family) -> str:
    sawtooth = isinstance(member.statement, Count) and member.statement.kind == "sawtooth"
    unit = "pieces" if rival.inputs == ONE else "linear regions"
    built = "is a sawtooth of {} laps and a level foot" if sawtooth else f"has {{}} {unit}"
    return (
        f"The function {built.format(_count(member))}. A network of {rival} has at most "
        f"{_count(bound)} {unit}, which is fewer at every size that is ruled out."
    )
