"""Blocks that reproduce: layers whose output crosses a level so often that stacking multiplies it.

A block of any width is a first few neurons and a tooth that repeats. A block of one size comes
from the float search.
"""

from __future__ import annotations

import time
from dataclasses import dataclass
from fractions import Fraction as F
from functools import cache
from itertools import count
from typing import NamedTuple

from graphs.architecture import Architecture
from graphs.functions.evaluate import output_function
from graphs.network import Network
from theorems.language.encoding import Record
from theorems.language.families import Family
from theorems.language.proofs import Proof, Theorem, Witness
from theorems.language.statements import Count, CountKind
from theorems.language.terms import Letter, Term
from theorems.provers.annealing.exact import count_crossings
from theorems.provers.annealing.search import WitnessSearch
from theorems.provers.bounds import piece_bound
from theorems.provers.stacking import Neuron, Number, at_best_level, layer

ROUNDS_A_LAYER = 6
LARGEST_BLOCK = 8  # neurons in a block that is searched

W = Letter("w")


class Block(NamedTuple):
    """One concrete network, and the theorem that it crosses zero so often."""

    network: Network
    architecture: Architecture
    crossings: int

    @classmethod
    def of(cls, network: Network, architecture: Architecture) -> Block:
        """The network at the level that it crosses most."""
        network = at_best_level(network)
        return cls(network, architecture, count_crossings(output_function(network)))

    @property
    def theorem(self) -> Theorem[Count]:
        stated = Count.of("crossings", self.architecture, self.crossings)
        return Theorem(stated, Witness(self.network))


@cache
def found_block(architecture: Architecture, wanted: int = 0, seconds: float = 0) -> Block:
    """The best of a fixed amount of search, which goes on for ``seconds`` to reach ``wanted``."""
    network, deadline = architecture.network(), time.monotonic() + seconds
    finder = WitnessSearch(network, "crossings", piece_bound(network), seed=0)
    for done in count():
        goes_on = finder.count < wanted and time.monotonic() < deadline
        if finder.finished() or not (goes_on or done < ROUNDS_A_LAYER * len(architecture.widths)):
            break
        finder.step()
    return Block.of(finder.network(), architecture)


@dataclass(frozen=True)
class Part(Record):
    """A concrete network within a proof, with its architecture."""

    architecture: Architecture
    network: Network


@dataclass(frozen=True)
class Periodic(Proof):
    """A layer of any width: ``start``, and from ``cut`` on a ``tooth`` after each ``shift``."""

    RULE = "periodic"
    start: Part
    tooth: Part
    cut: F
    shift: F


@dataclass(frozen=True)
class Orbit(Proof):
    """A ``start``, then one ``block`` again and again, which multiplies corners by ``growth``."""

    RULE = "orbit"
    start: Part
    block: Part
    growth: int


class _Pattern(NamedTuple):
    """One layer on one input. Its last group of neurons is the first tooth."""

    kind: str
    neurons: list[Neuron]
    cut: int
    shift: int

    def theorem(self, kind: CountKind, pieces: Term, bias: Number) -> Theorem[Count]:
        """The count for each width that is made of the start and whole teeth."""
        group = 2 if self.kind == "linked" else 1
        start, tooth = (
            Part(Architecture(self.kind, (len(some),)), layer(self.kind, some, constant, group))
            for some, constant in ((self.neurons[:-group], bias), (self.neurons[-group:], 0))
        )
        where = len(self.neurons) - group <= W
        if group > 1:
            where &= (W % group).equals(0)
        proof = Periodic(start, tooth, F(self.cut), F(self.shift))
        return Theorem(Count(kind, Family(self.kind, (W,)), pieces, where), proof)


@cache
def any_width() -> list[Theorem[Count]]:
    """Theorems on one layer of width w, each kind's strongest first."""
    laps: list[Neuron] = [(1, 1, 1), (1, -1, -2)]
    plain = _Pattern("feedforward", laps, 0, 1)
    plain_ends = _Pattern("feedforward", [(-1, -2, 1), *laps], 0, 1)
    zigzag: list[Neuron] = [(-2, 0, 1), (1, 3, 1), (F(-3, 2), F(-3, 2), -1), (2, -2, -1)]
    plain_zigzag = _Pattern("feedforward", zigzag, 0, 1)

    laps = [(3, -3, F(1, 3)), (1, 1, 1), (4, -16, F(-1, 2)), (2, -6, -1)]
    linked = _Pattern("linked", laps, 3, 3)
    linked_ends = _Pattern("linked", [(-2, -8, 2), (-1, -3, 1), *laps], 3, 3)
    zigzag = [(F(-9, 2), -27, F(-2, 9)), (F(-3, 2), 0, -1), (2, 4, F(1, 2)), (1, 3, 1)]
    zigzag += [(F(7, 2), F(-7, 4), F(-4, 7)), (2, 8, -1), (5, F(-125, 2), F(2, 5)), (2, -19, 1)]
    linked_zigzag = _Pattern("linked", zigzag, 7, 9)
    return [
        plain_zigzag.theorem("crossings", W + 1, F(-7, 2)),
        plain_ends.theorem("sloped", W + 1, 0),
        plain.theorem("crossings", W, F(-3, 2)),
        plain.theorem("sawtooth", W, -1),
        linked_zigzag.theorem("crossings", 3 * W / 2 + 1, F(25, 4)),
        linked_ends.theorem("sloped", 3 * W / 2 + 1, 0),
        linked.theorem("crossings", 3 * W / 2, F(-3, 2)),
        linked.theorem("sawtooth", 3 * W / 2, -1),
    ]
