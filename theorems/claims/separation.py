"""Claims that some architectures compute a function which another cannot."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from graphs.errors import InputError, located
from theorems.claim import Claim, Evidence, Json, Lemmas
from theorems.language import formulas
from theorems.language.families import Family, full_condition
from theorems.provers.counting import lower, outcomes, upper
from theorems.provers.counting.ranges import Range


class Use(NamedTuple):
    """Another claim, read with formulas for its letters."""

    claim: Claim
    at: Mapping[str, str]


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
    where: str | None = None
    when: str | None = None
    _: KW_ONLY
    domain: Literal["line", "interval"] = "line"
    sawtooth: str | None = None
    members: Sequence[Use] = ()
    bound: Use | None = None

    def __post_init__(self) -> None:
        used = [use.claim for use in (*self.members, self.bound) if use]
        cited = {claim.id: claim for claim in (*self.rests_on, *used)}
        object.__setattr__(self, "rests_on", tuple(cited.values()))
        with located(f"claim {self.id}"):
            if self.domain not in ("line", "interval"):
                raise InputError('the domain is "line" or "interval"')
            self.statement()

    @cached_property
    def _ranges(self) -> tuple[list[Range], Range]:
        texts = [self.within] if isinstance(self.within, str) else self.within
        families, rival = [Family.parse(text) for text in texts], Family.parse(self.outside)
        where = full_condition(self.where, families)
        both = full_condition(f"({where}) and ({self.when or True})", [rival])
        return [Range(family, where) for family in families], Range(rival, both)

    def statement(self) -> Json:
        within, rival = self._ranges
        statement = {"kind": "separation", "within": [str(scope.family) for scope in within]}
        statement |= {"outside": str(rival.family), "domain": self.domain}
        statement |= {"where": within[0].where, "when": rival.where}
        return statement | (
            {"sawtooth": formulas.normalise(self.sawtooth)} if self.sawtooth else {}
        )

    def words(self) -> str:
        within, rival = self._ranges
        names = " and ".join(str(scope.family) for scope in within)
        when = "" if rival.where == "True" else f", whenever ${formulas.latex(rival.where)}$"
        return self.text or f"Some function of {names} is no function of {rival.family}{when}."

    def _constructions(self, lemmas: Lemmas) -> Iterator[list[Json]]:
        if self.members:
            yield [_citation(use, lemmas) for use in self.members]
            return
        for kind in ("attains", "sawtooth"):
            yield [lower.derived(scope, kind) for scope in self._ranges[0]]

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        within, rival = self._ranges
        yield outcomes.ill_posed(self.statement(), [flaw for s in within for flaw in s.flaws])
        bound = _citation(self.bound, lemmas) if self.bound else upper.derived(rival)
        for members in self._constructions(lemmas):
            if bound and all(members):
                proof = {"rule": "separation", "members": members, "bound": bound}
                if self.domain == "line" and len(within) > 1:
                    proof["ceiling"] = upper.derived(within[0])
                yield [Evidence(self.statement(), proof, _words(members[0], bound, rival.family))]


def _citation(use: Use, lemmas: Lemmas) -> Json | None:
    at = {letter: formulas.normalise(text) for letter, text in use.at.items()}
    lemma = lemmas.get(use.claim.id)
    return {**lemma, "at": at} if lemma else None


def _count(citation: Json) -> str:
    statement = citation["statement"]
    layers = Family.parse(statement["architecture"]).layers
    return f"${formulas.latex(str(statement['pieces']), citation.get('at'), layers)}$"


def _words(member: Json, bound: Json, rival: Family) -> str:
    sawtooth = member["statement"]["kind"] == "sawtooth"
    built = "is a sawtooth of {} laps and a level foot" if sawtooth else "has {} pieces"
    return (
        f"The function {built.format(_count(member))}. A network of {rival} has at most "
        f"{_count(bound)} pieces, which is fewer at every size that is ruled out."
    )
