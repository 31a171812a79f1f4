"""The proofs about regions, as the verifier's rules read them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from theorems.language.proofs import Concrete, Proof, Steps, Theorem, Witness
from theorems.language.statements import Count
from theorems.language.terms import ONE, Term

Point = tuple[Fraction, ...]


@dataclass(frozen=True)
class AtPoints(Witness):
    """The network has another pattern, or another affine map, at each of the points."""

    points: Sequence[Point]


@dataclass(frozen=True)
class Partition(AtPoints):
    """A point in each activation region, and the ``seams`` that join them into linear regions."""

    RULE = "partition"
    seams: Sequence[tuple[int, int, Point]] = ()


@dataclass(frozen=True)
class Ranks(Proof):
    """The tally of regions by rank. A ``potential`` carries it over any number of layers.

    With ``termwise``, the claim is a sum, and is compared summand by summand.
    """

    RULE = "ranks"
    potential: Term | None = None
    termwise: bool = False
    ratio: Term = ONE


@dataclass(frozen=True)
class Folds(Proof):
    """A ``fold`` on each of so many ``axes``, and ``copies`` of a ``block`` in the last layer."""

    RULE = "folds"
    axes: Term
    fold: Theorem[Count] | None = None
    block: Concrete | None = None
    copies: Term = ONE
    termwise: bool = False
    steps: Steps = ()
