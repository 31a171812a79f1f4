"""Testing a count on the members of a family, from the smallest up."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from math import prod
from typing import NamedTuple

import sympy

from graphs.architecture import Architecture
from graphs.errors import InputError
from graphs.network import Network
from theorems.claim import Inquiry
from theorems.language.families import Family, varies
from theorems.language.proofs import Part, Proof, Stack, Theorem, Witness, counted, following_from
from theorems.language.statements import Count, CountKind
from theorems.language.terms import TRUE, Letter, term
from theorems.language.values import Values, holds, value
from theorems.maxima.answers import search
from theorems.maxima.problem import layers_of
from theorems.provers.counting import lower, upper
from theorems.provers.counting.blocks import LARGEST_BLOCK, Block, found_block
from theorems.provers.counting.ranges import Member, Range, bound_from_graph, by_architecture
from theorems.provers.stacking import nested

LARGEST_RECOUNT = 5_000  # pieces; a larger witness is certified block by block
LARGEST_COUNT = 10**1000  # that is written out in a certificate
SEARCHES_A_PASS = 5
SECONDS_TO_SHRINK = 15


class Answer(NamedTuple):
    """Whether a member can have some number of pieces, with the theorem that says so."""

    member: Member
    theorem: Theorem[Count]
    witness: Network | None = None

    @classmethod
    def of(cls, member: Member, theorem: Theorem[Count]) -> Answer:
        """The answer with the witness that its proof holds, if it holds one."""
        proof = theorem.proof
        return cls(member, theorem, proof.network if isinstance(proof, Witness) else None)


def _blocks(architecture: Architecture, depth: int) -> list[Block] | None:
    count = len(architecture.widths)
    parts = [layers_of(architecture, slice(at, at + depth)) for at in range(0, count, depth)]
    if max(sum(part.widths) for part in parts) > LARGEST_BLOCK:
        return None
    return [found_block(part) for part in parts]


def _stacked(member: Member, pieces: int, depth: int) -> Answer | None:
    """A witness made of blocks, if their crossings multiply to enough."""
    architecture = member.architecture
    blocks = _blocks(architecture, depth)
    if not blocks or (count := prod(block.crossings for block in blocks)) < pieces:
        return None
    witness = nested([block.network for block in blocks], architecture)
    proof: Proof = Witness(witness)
    if count > LARGEST_RECOUNT:
        proof = Stack([Part(block.theorem) for block in blocks])
    return Answer(member, Theorem(Count.of("attains", architecture, count), proof), witness)


def threshold(claimed: Count, member: Member) -> int:
    """The fewest pieces that break an upper bound, or that meet a lower one."""
    stated = value(claimed.family.with_powers(claimed.pieces), member.values)
    return int(sympy.floor(stated) + 1 if claimed.kind == "at-most" else sympy.ceiling(stated))


@dataclass
class Trials:
    """Asks of each member whether it reaches the pieces that would settle the claim there.

    ``held`` collects the members at which the claim was seen to hold.
    """

    scope: Range
    claimed: Count
    inquiry: Inquiry
    held: list[Answer] = field(default_factory=list)

    def ask(self, member: Member, seconds: float, depth: int) -> Answer | None:
        """By the graph's bound, a lemma, blocks of up to ``depth`` layers, and then the search."""
        architecture, pieces = member.architecture, threshold(self.claimed, member)
        if (bound := bound_from_graph(architecture)).statement.number < pieces:
            return Answer(member, bound)
        reached = by_architecture(self.inquiry.counts(), "attains").get(architecture)
        if reached and reached.statement.number >= pieces:
            return Answer.of(member, reached)
        bounded = by_architecture(self.inquiry.counts(), "at-most").get(architecture)
        if bounded and bounded.statement.number < pieces:
            return Answer(member, bounded)
        if answer := self._derived(member, "at-most"):
            return answer
        for size in range(1, depth + 1):
            if answer := _stacked(member, pieces, size):
                return answer
        if (
            depth
            and max(architecture.widths) > LARGEST_BLOCK
            and (answer := self._derived(member, "attains"))
        ):
            return answer
        if (seconds := self.inquiry.seconds_left(seconds)) <= 0 or pieces > LARGEST_RECOUNT:
            return None
        found = search(str(architecture), max(pieces, 1), timeout=seconds, jobs=1).certificate
        if not found:
            self.inquiry.account.ran_out_of_time = True
        return Answer.of(member, counted(found)) if found else None

    def family_of(self, member: Member) -> Family:
        """The member as a family, with one run for its repeated layers where they are alike."""
        if varies(*self.scope.family.sizes):
            return Family.of(member.architecture)
        numbers = {name: n for name, n in member.values.items() if isinstance(n, int)}
        return self.scope.family.specialised(numbers)

    def _derived(self, member: Member, kind: CountKind) -> Answer | None:
        """By the bounds of this kind that hold for all sizes. They serve where no search ends."""
        pieces, family = threshold(self.claimed, member), self.family_of(member)
        alone = Range(family, TRUE)
        for bound in upper.bounds(alone) if kind == "at-most" else lower.bounds(alone, kind):
            weaker = sympy.ceiling if kind == "at-most" else sympy.floor  # as the verifier compares
            count = int(weaker(value(bound.pieces, {})))
            if (count < pieces) == (kind == "at-most"):
                stated = Count(kind, family, term(count))
                return Answer(member, Theorem(stated, following_from(bound.theorem)))
        return None

    def against_the_bounds(self) -> Answer | None:
        """The first size, small or distant, at which the bounds for all sizes refute the claim."""
        small = (values for values, _ in self.scope.members)
        for values in chain(small, self.scope.distant_values()):
            if not self.inquiry.seconds_left():
                self.inquiry.account.ran_out_of_time = True
                break
            if answer := self._refuted_at(values):
                return self._nearer(answer)
        return None

    def _refuted_at(self, values: Values) -> Answer | None:
        with suppress(InputError):  # too large
            member = Member(values, self.scope.family.at(values))
            if threshold(self.claimed, member) < LARGEST_COUNT:
                opposite: CountKind = "attains" if self.claimed.kind == "at-most" else "at-most"
                answer = self._derived(member, opposite)
                return (
                    answer if answer and answer.theorem.statement.number < LARGEST_COUNT else None
                )
        return None

    def _nearer(self, found: Answer) -> Answer:
        """A distant counterexample with each letter made smaller, by bisection."""
        if found.member in self.scope.members:
            return found
        for name in 2 * [*found.member.values]:  # one letter may hold another up
            low = 0
            while (high := int(value(Letter(name), found.member.values))) - low > 1:
                values = {**found.member.values, name: (low + high) // 2}
                if holds(self.scope.where, values) and (answer := self._refuted_at(values)):
                    found = answer
                else:
                    low = (low + high) // 2
        return found

    def refutes(self, answer: Answer) -> bool:
        return answer.theorem.statement.kind != self.claimed.kind

    def counterexample(self, seconds: float, depth: int) -> Answer | None:
        """One pass, with ``seconds`` of search for each of the first few open members.

        With no seconds, the pass ends at the first member that stays open.
        """
        searches = 0
        for member in self.open_members():
            if seconds and not self.inquiry.seconds_left():
                self.inquiry.account.ran_out_of_time = True
                break
            answer = self.ask(member, seconds if searches < SEARCHES_A_PASS else 0, depth)
            if answer and self.refutes(answer):
                return answer
            if answer:
                self.held.append(answer)
            elif not seconds:
                break
            else:
                searches += 1
        return None

    def open_members(self, before: Member | None = None) -> list[Member]:
        """The members, or those before one, at which the claim has not been seen to hold."""
        settled, members = [answer.member for answer in self.held], self.scope.members
        earlier = members[: members.index(before)] if before else members
        return [member for member in earlier if member not in settled]

    def is_smallest(self, member: Member) -> bool:
        """Whether the claim was seen to hold at each member with fewer neurons."""
        return member in self.scope.members and not self.open_members(member)

    def shrunk(self, found: Answer) -> Answer:
        """A smaller counterexample, if a longer look at the first open members gives one."""
        for member in self.open_members(found.member)[:2]:
            if answer := self.ask(member, SECONDS_TO_SHRINK, 0):
                if self.refutes(answer):
                    return answer
                self.held.append(answer)
        return found
