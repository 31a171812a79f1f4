"""Testing a count on the members of a family, from the smallest up."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

import sympy

from graphs.architecture import Architecture
from graphs.formats.nodelink import from_node_link, to_node_link
from graphs.network import Network
from theorems.claim import Json, theorem_in
from theorems.constructions.stacking import nested
from theorems.language.formulas import value
from theorems.maxima.answers import search
from theorems.maxima.problem import layers_of
from theorems.provers.counting.blocks import LARGEST_BLOCK, Block, found_block
from theorems.provers.counting.ranges import Member, Range, about, by_architecture, graph_bound

LARGEST_RECOUNT = 5_000  # pieces; a larger witness is certified block by block
SEARCHES_A_PASS = 5
SECONDS_TO_SHRINK = 15


class Answer(NamedTuple):
    """Whether a member can have some number of pieces, with the theorem that says so."""

    member: Member
    theorem: Json
    witness: Network | None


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
    proof: Json = {"rule": "product", "lemmas": [block.theorem for block in blocks]}
    if count <= LARGEST_RECOUNT:
        proof = {"rule": "witness", "network": to_node_link(witness)}
    return Answer(member, about(architecture, "attains", count, proof), witness)


def _answer(member: Member, theorem: Json) -> Answer:
    network = theorem["proof"].get("network")
    return Answer(member, theorem, from_node_link(network) if network else None)


def threshold(kind: str, formula: str, member: Member) -> int:
    """The fewest pieces that break an upper bound, or that meet a lower one."""
    stated = value(formula, member.values)
    return int(sympy.floor(stated) + 1 if kind == "at-most" else sympy.ceiling(stated))


@dataclass
class Sweep:
    """Asks of each member whether it reaches the pieces that would settle the claim there."""

    scope: Range
    kind: str
    formula: str
    known: list[Json]
    held: list[Answer] = field(default_factory=list)

    def _ask(self, member: Member, seconds: float, depth: int) -> Answer | None:
        architecture, pieces = member.architecture, threshold(self.kind, self.formula, member)
        if (bound := graph_bound(architecture)) < pieces:
            return Answer(member, about(architecture, "at-most", bound, {"rule": "forms"}), None)
        for kind, reaches in (("attains", True), ("at-most", False)):
            theorem = by_architecture(self.known, kind).get(architecture)
            if theorem and (int(theorem["statement"]["pieces"]) >= pieces) == reaches:
                return _answer(member, theorem)
        for size in range(1, depth + 1):
            if answer := _stacked(member, pieces, size):
                return answer
        if seconds <= 0 or pieces > LARGEST_RECOUNT:
            return None
        found = search(str(architecture), max(pieces, 1), timeout=seconds, jobs=1).certificate
        return _answer(member, theorem_in(found)) if found else None

    def counterexample(self, seconds: float, deadline: float, depth: int) -> Answer | None:
        """One pass, with ``seconds`` of search for each of the first few open members.

        With no seconds, the pass ends at the first member that stays open.
        """
        searches, settled = 0, [answer.member for answer in self.held]
        for member in self.scope.members if self.scope.family.inputs == "1" else []:
            if member in settled:
                continue
            if (left := deadline - time.monotonic()) <= 0:
                break
            answer = self._ask(member, min(seconds, left) * (searches < SEARCHES_A_PASS), depth)
            if answer and answer.theorem["statement"]["kind"] != self.kind:
                return answer
            if answer:
                self.held.append(answer)
            elif not seconds:
                break
            else:
                searches += 1
        return None

    def open_before(self, member: Member) -> list[Member]:
        """The smaller members at which the claim has not been seen to hold."""
        settled = [answer.member for answer in self.held]
        earlier = self.scope.members[: self.scope.members.index(member)]
        return [other for other in earlier if other not in settled]

    def shrunk(self, found: Answer, deadline: float) -> Answer:
        """A smaller counterexample, if a longer look at the first open members gives one."""
        for member in self.open_before(found.member)[:2]:
            answer = self._ask(member, min(SECONDS_TO_SHRINK, deadline - time.monotonic()), 0)
            if answer and answer.theorem["statement"]["kind"] != self.kind:
                return answer
            self.held += [answer] if answer else []
        return found
