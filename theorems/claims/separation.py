"""Claims that some architectures compute a function which another cannot."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from graphs.errors import InputError
from theorems.claim import Claim, Inquiry, Rounds, check_timeout
from theorems.claims import regions
from theorems.claims.counts import Attains
from theorems.language.families import Family, full_condition, refuse_stray_letters
from theorems.language.proofs import Theorem
from theorems.language.reading import condition, formula
from theorems.language.statements import Denial, Separation
from theorems.language.terms import ONE, TRUE, Condition, Letter, Term, all_of, letters_of
from theorems.language.values import latex
from theorems.provers.approximation.targets import read_norm
from theorems.provers.counting import outcomes
from theorems.provers.counting.ranges import Range
from theorems.provers.separating import Citation, Separating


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
class Separates(Claim):
    """For all values in ``where``, one function is computed ``within`` and not ``outside``.

    ``within`` is a family, or several that all compute the function. ``outside`` may have letters
    of its own, and stands for all its members that meet ``when``. The function lives on the whole
    ``"line"`` or on an ``"interval"``. The proof is a construction, a bound and arithmetic: give
    a claim for each family within as ``members``, and one as ``bound``, or let them be derived.
    It is refuted if at some size the rival includes the first family.

    With an ``error``, the function maps [0, 1] into itself, and no network outside is closer than
    that to it in the ``norm``, which is sup, l1 or l2.
    """

    within: str | Sequence[str]
    outside: str
    where: str | Condition | None = None
    when: str | Condition | None = None
    _: KW_ONLY
    domain: Literal["line", "interval"] | None = None
    error: str | int | Term | None = None
    norm: str | None = None
    sawtooth: str | Term | None = None
    members: Sequence[Use] = ()
    bound: Use | None = None
    timeout: float = 30

    def check(self) -> None:
        check_timeout(self.timeout)
        used = [use.claim for use in (*self.members, self.bound) if use]
        cited = {claim.id: claim for claim in (*self.rests_on, *used)}
        object.__setattr__(self, "rests_on", tuple(cited.values()))
        if self.error is None and self.norm is not None:
            raise InputError("a norm needs an error")
        if self.error is not None and (self.domain == "line" or self.sawtooth is not None):
            raise InputError("an error is measured on [0, 1], and takes no line and no sawtooth")
        if self.domain is None:
            object.__setattr__(self, "domain", "line" if self.error is None else "interval")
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
        domain = self.domain or "line"
        stated = Separation(families, rival.family, domain, where, rival.where, self._laps)
        if self.error is None:
            return stated
        if any(family.inputs != ONE for family in (*families, rival.family)):
            raise InputError("an error is measured for one input")
        if stray := formula(self.error).letters() - set(rival.letters):
            raise InputError(f"the error has the letter {min(stray)}, which is no size")
        return replace(stated, error=formula(self.error), norm=read_norm(self.norm or "sup"))

    def words(self) -> str:
        within, rival = self._ranges
        names = " and ".join(str(scope.family) for scope in within)
        when = "" if rival.where == TRUE else f", whenever ${latex(rival.where)}$"
        if self.error is not None:
            far = f"${latex(formula(self.error))}$ or more, in the {self.statement().norm} norm"
            opening = f"Some function of {names} from $[0, 1]$ to $[0, 1]$ is at a distance of"
            return self.text or f"{opening} {far}, from each of {rival.family}{when}."
        return self.text or f"Some function of {names} is no function of {rival.family}{when}."

    def evidence(self, inquiry: Inquiry) -> Rounds:
        (within, rival), stated = self._ranges, self.statement()
        inquiry = inquiry.within(self.timeout)
        separating = Separating(stated, within, rival, inquiry)
        yield outcomes.ill_posed(stated, [flaw for scope in within for flaw in scope.flaws])
        inquiry.account.tried.append("a construction with more pieces than the rival's bound")
        inquiry.account.out_of_scope.append(
            "Functions are told apart by the number of their pieces only."
        )
        if rival.family.inputs != ONE and not self.members and not self.bound:
            for built, most in regions.separating(within[0], rival, inquiry):
                yield separating.offered([built], most)
            return
        cited = [use.citation(inquiry) for use in self.members]
        bounds: Sequence[Citation | None]
        own_bound = self.bound.citation(inquiry) if self.bound else None
        if self.members:
            bounds = [own_bound] if self.bound else separating.bounds
            yield from (separating.offered(cited, bound) for bound in bounds)
        for construction in [] if self.members else separating.constructions():
            bounds = [own_bound] if self.bound else separating.beaten_by(construction)
            yield from (separating.offered(separating.members(construction), b) for b in bounds)
        inquiry.account.tried.append("an inclusion at small sizes, which would refute it")
        yield separating.refutation()
        if not (self.members or self.bound or self.sawtooth or stated.error):
            yield from self._with_just_enough_pieces(separating)

    def _with_just_enough_pieces(self, separating: Separating) -> Rounds:
        """Asks the provers of counts, with their cases and searches, to beat the least bound."""
        scope, bound = separating.within[0], separating.least_bound
        if not (pieces := separating.needed(bound)):
            return
        reaching = Attains(self.id, str(scope.family), pieces, scope.where, timeout=self.timeout)
        for evidence in chain.from_iterable(reaching.evidence(separating.inquiry)):
            if isinstance(evidence.statement, Denial):
                return
            if evidence.statement == reaching.statement():
                construction = Theorem(reaching.statement(), evidence.proof)
                yield separating.offered(separating.members(construction), bound)
