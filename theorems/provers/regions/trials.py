"""Testing a count of regions on single architectures: by the tally, by folds, and by search."""

from __future__ import annotations

from dataclasses import replace

from graphs.network import Network
from theorems.claim import Inquiry
from theorems.language.families import Family
from theorems.language.proofs import Recorded, Theorem, following_from
from theorems.language.statements import Count, CountKind
from theorems.language.terms import TRUE, term
from theorems.language.values import value
from theorems.maxima.driver import Settings
from theorems.maxima.regional import Regional
from theorems.maxima.regions import narrow_regions
from theorems.maxima.workers import InProcess
from theorems.provers.counting.ranges import LARGEST_MEMBER, Member, Range
from theorems.provers.counting.trials import Answer, Trials, threshold
from theorems.provers.regions import lower, upper
from theorems.provers.regions.signs import MOST_RELUS
from theorems.provers.regions.witness import Witness, at_least, most_provable

QUICK_SIGNS = 6  # ReLUs, up to which the minors are listed too quickly to need a worker
WORKER_SECONDS = 24  # for less, it does not pay to start one
SMALL_WITNESS = 100  # regions, up to which a network is sought before a construction is cited


def reaching(architecture: Family | Network, witness: Witness, linear: bool) -> Theorem[Count]:
    """The theorem that an exactly counted network shows."""
    network, regions = witness
    stated = Count("attains", architecture, term(regions), count="linear" if linear else None)
    return Theorem(stated, at_least(network, linear, regions))


def searched(
    problem: Regional, regions: int, inquiry: Inquiry, seconds: float
) -> Theorem[Count] | None:
    """The theorem that so many regions can be had, or that they cannot."""
    network, named = problem.network, problem.architecture
    if not (seconds := inquiry.seconds_left(seconds)):
        inquiry.account.ran_out_of_time = True
        return None
    regions, relus = max(regions, 1), len(network.indices("relu"))
    uses_worker = QUICK_SIGNS < relus <= MOST_RELUS and seconds >= WORKER_SECONDS
    here = Settings(seconds / 4 if uses_worker else seconds, 1)
    found = narrow_regions(problem, regions, here, InProcess(), QUICK_SIGNS)
    if uses_worker and found.lower < regions <= found.upper:
        found = narrow_regions(problem, regions, Settings(seconds - here.timeout, 1, seed=1))
    architecture = Family.of(named) if named else network
    if found.witness and found.lower >= regions:
        return reaching(architecture, Witness(found.witness, found.lower), problem.linear)
    if found.upper < regions:
        stated = Count("at-most", architecture, term(found.upper))
        return Theorem(stated, Recorded(found.bound["proof"]))
    inquiry.account.ran_out_of_time = True
    return None


class RegionTrials(Trials):
    """Members with one input are asked about their pieces, as ever."""

    def ask(self, member: Member, seconds: float, depth: int) -> Answer | None:
        architecture, regions = member.architecture, threshold(self.claimed, member)
        if architecture.inputs == 1:
            return super().ask(member, seconds, depth)
        if answer := self._derived(member, "at-most") or self._known(member, regions):
            return answer
        is_shown = self.claimed.kind == "at-most" or not self.scope.letters
        prefers_network = is_shown and regions <= SMALL_WITNESS
        if not prefers_network and (answer := self._derived(member, "attains")):
            return answer
        if not seconds:
            return None
        problem = Regional(architecture.network(), architecture, self.claimed.count == "linear")
        if regions <= most_provable(problem.network, seconds) and (
            theorem := searched(problem, regions, self.inquiry, seconds)
        ):
            return Answer.of(member, theorem)
        return self._derived(member, "attains") if prefers_network else None

    def is_above_a_tally(self) -> bool:
        """Whether some small member cannot have the regions that are claimed."""
        members = self.scope.members[: upper.MEMBERS_TALLIED]
        return any(self._derived(member, "at-most") for member in members)

    def _known(self, member: Member, regions: int) -> Answer | None:
        """By a lemma on this very architecture, which counts what is asked or says more."""
        for lemma in self.inquiry.counts():
            stated, asked = lemma.statement, self.claimed.count
            plain = Count(stated.kind, Family.of(member.architecture), stated.pieces)
            if replace(stated, count=None) != plain or stated.pieces.letters():
                continue
            is_enough = bool(value(stated.pieces, {}) >= regions)
            if stated.kind == "attains" and is_enough and (stated.count or not asked):
                return Answer.of(member, lemma)
            if stated.kind == "at-most" and not is_enough and (asked or not stated.count):
                return Answer(member, lemma)
        return None

    def _derived(self, member: Member, kind: CountKind) -> Answer | None:
        architecture, regions = member.architecture, threshold(self.claimed, member)
        if architecture.inputs == 1:
            return super()._derived(member, kind)
        if kind == "at-most":
            is_small = max(sum(architecture.widths), architecture.inputs) <= LARGEST_MEMBER
            bound = upper.tallied(architecture) if is_small else None
            return Answer(member, bound) if bound and bound.statement.number < regions else None
        for each in lower.bounds(Range(self.family_of(member), TRUE), bool(self.claimed.count)):
            if (count := int(value(each.pieces, {}))) >= regions:
                stated = replace(each.theorem.statement, pieces=term(count))
                return Answer(member, Theorem(stated, following_from(each.theorem)))
        return None
