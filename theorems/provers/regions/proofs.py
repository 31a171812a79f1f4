"""The proofs about regions, as the verifier's rules read them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from graphs.network import Network
from theorems.language.proofs import Proof
from theorems.language.terms import Condition, Term

Point = tuple[Fraction, ...]
Steps = Sequence[Sequence[Condition]]


@dataclass(frozen=True)
class AtPoints(Proof):
    """The network has another pattern, or another affine map, at each of the points."""

    RULE = "evaluate"
    points: Sequence[Point]
    network: Network


@dataclass(frozen=True)
class Partition(Proof):
    """A point in each activation region, and the ``seams`` that join them into linear regions."""

    RULE = "partition"
    points: Sequence[Point]
    network: Network
    seams: Sequence[tuple[int, int, Point]] = ()


@dataclass(frozen=True)
class Ranks(Proof):
    """The tally of regions by rank. A ``potential`` carries it over any number of layers."""

    RULE = "ranks"
    potential: Term | None = None
    termwise: bool = False
    ratio: Term | None = None
    steps: Steps = ()
